"""Turns the options of `train` into a new run, or into a stopped run that is to continue."""

from dataclasses import dataclass
from pathlib import Path

from signalkit.arena.scenario import Scenario
from signalkit.arena.selection import select_scenarios
from signalkit.errors import UserError
from signalkit.training.model_file import read_model
from signalkit.training.recipe import Recipe, assign, load_recipe
from signalkit.training.run import Run, create_run, find_run, list_runs, load_trained
from signalkit.training.trainer import check_resumable, locked


@dataclass(frozen=True)
class Request:
    recipe: str | None
    assignments: list[str]
    suite: str | None
    scenarios: list[str] | None
    signal: str | None
    seed: int | None
    minutes: float | None
    games: int | None
    start: str | None
    own_code: bool

    def _scenarios(self, recipe: Recipe) -> list[Scenario]:
        default = recipe.training.suite
        return select_scenarios(self.suite, self.scenarios, self.signal, purpose="training", default_suite=default)

    def new_run(self, folder: Path | None) -> Run:
        start = load_trained(self.start) if self.start else None
        base = start.model.settings if start and not self.recipe else load_recipe(self.recipe or "default")
        recipe = assign(base, self.assignments)
        if start and self.own_code and start.model.format == 1:
            raise UserError(f"--own-code: the code of {start.name} is from signalkit 0.1. Train it with today's code")
        source = start.source if start and self.own_code else None
        return create_run(
            folder,
            recipe,
            self._scenarios(recipe),
            seed=self.seed or 0,
            start=start,
            source=source,
            minutes=self.minutes,
            games=self.games,
        )

    def resumed_run(self, folder: Path | None) -> Run:
        run = find_run(folder) if folder else next((run for run in list_runs() if not run.finished), None)
        if run is None:
            raise UserError("--resume: runs/ holds no unfinished run; name one elsewhere with --out")
        check_resumable(run)
        plan = run.plan
        if not self._is_how_it_began(run):
            raise UserError(
                f"--resume keeps {run.name}'s own settings, and only its length can change. "
                f'To change the others, use --from "{run.folder}"'
            )
        if (self.minutes, self.games) not in ((None, None), (plan.minutes, plan.games)):
            with locked(run):
                run.change_length(self.minutes, self.games)
        return run

    def _is_how_it_began(self, run: Run) -> bool:
        """The first command with --resume added must work, and it must not apply its += a second time."""
        plan = run.plan
        edits = [each for each in self.assignments if each.partition("=")[0].endswith(("+", "-"))]
        if self.recipe or edits:
            start = read_model(run.start_file).settings if plan.started_from and not self.recipe else None
            base = start or load_recipe(self.recipe or "default")
        else:
            base = plan.recipe
        same_games = not (self.suite or self.scenarios) or self._scenarios(plan.recipe) == plan.scenarios
        same_start = not self.start or Path(self.start).name == plan.started_from
        return (
            assign(base, self.assignments) == plan.recipe
            and same_games
            and same_start
            and self.seed in (None, plan.seed)
        )
