"""Turns the options of `experiment` into a design. Most mistakes are found here, before anything is trained."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from signalkit import project
from signalkit.arena.game import junction_of
from signalkit.arena.selection import select_scenarios
from signalkit.errors import UserError
from signalkit.experiment.design import DEFAULT_GAMES, DEFAULT_SEEDS, Design
from signalkit.experiment.trial import MOST_SEEDS
from signalkit.experiment.variants import Side, todays, vary
from signalkit.training.recipe import assign, load_recipe
from signalkit.training.run import load_trained


@dataclass(frozen=True)
class Request:
    variants: list[str]
    base: str | None = None
    changes: tuple[str, ...] = ()  # to the base and to every variant
    start: str | None = None
    suite: str | None = None
    scenarios: list[str] | None = None
    signal: str | None = None
    seeds: int | None = None
    games: int | None = None
    first_seed: int = 0

    def design(self) -> Design:
        seeds = self.seeds or DEFAULT_SEEDS
        if self.first_seed + seeds > MOST_SEEDS:
            raise UserError(f"--seeds {seeds} from --seed {self.first_seed}: the last seed is {MOST_SEEDS - 1}")
        start = load_trained(self.start) if self.start else None
        base = todays(start.model.settings if start else load_recipe())
        base = dataclasses.replace(vary(base, self.base), name="base") if self.base else base
        base = base.with_recipe(assign(base.recipe, self.changes))
        variants = [vary(base, text, self.changes) for text in self.variants]

        tests = select_scenarios(self.suite, self.scenarios, self.signal)
        if junction_of(tests[0]) != junction_of(base.scenarios[0]):
            if self.suite or self.scenarios:
                there = select_scenarios(self.suite, self.scenarios, self.signal, purpose="training")
                base, *variants = (dataclasses.replace(side, scenarios=there) for side in (base, *variants))
            else:
                tests = base.scenarios
        for variant in variants:
            if junction_of(variant.scenarios[0]) != junction_of(tests[0]):
                raise UserError(
                    f"{variant.name}: it trains at another junction, so it cannot be compared with the base"
                )
        names = ["base", *self.variants]
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise UserError(f"{twice}: two sides have this name. Give each variant once")
        return Design(base, variants, tests, start, seeds, self.games or DEFAULT_GAMES, self.first_seed)

    def full_run(self, winner: Side, recipe_file: Path) -> str:
        """The command that trains the winner at its usual length."""
        options = [("--recipe", recipe_file), ("--from", winner.code_of.folder if winner.code_of else self.start)]
        if junction_of(winner.scenarios[0]) != junction_of(todays(winner.recipe).scenarios[0]):
            options += [("--suite", self.suite), ("--signal", self.signal)]
            options += [("--scenario", name) for name in self.scenarios or ()]
        words = [f'{option} "{value}"' for option, value in options if value]
        return " ".join([project.command("train"), *words, *["--own-code"] * bool(winner.code_of)])
