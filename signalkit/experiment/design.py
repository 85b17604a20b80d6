"""Which trials an experiment needs, so that each comparison is fair."""

import math
from dataclasses import dataclass

from signalkit.arena.game import junction_of
from signalkit.arena.scenario import Scenario
from signalkit.experiment.trial import MOST_TEST_GAMES, Trial
from signalkit.experiment.variants import Side, blaming
from signalkit.training.model_file import Model, join_models
from signalkit.training.plan import USUAL_GAMES, make_plan
from signalkit.training.recipe import Objective, change_recipe
from signalkit.training.trained import Trained
from signalkit.training.transfer import check_compatible

DEFAULT_SEEDS = 10
DEFAULT_GAMES = 36
TEST_GAMES_PER_TRAINING_GAME = 4 / 9


@dataclass(frozen=True)
class Arm:
    """A side as it is trained here."""

    name: str
    side: Side
    members: int


@dataclass(frozen=True)
class Design:
    base: Side
    variants: list[Side]
    test_scenarios: list[Scenario]
    start: Trained | None = None
    seeds: int = DEFAULT_SEEDS
    games: int = DEFAULT_GAMES  # in one training, for all of its members together
    first_seed: int = 0
    tests: int | None = None  # test games for each seed; by default, in proportion to `games`

    @property
    def objective(self) -> Objective:
        """Every side is measured by the base's, whatever it was trained for."""
        return self.base.recipe.objective

    @property
    def test_games(self) -> int:
        return min(self.tests or math.ceil(self.games * TEST_GAMES_PER_TRAINING_GAME), MOST_TEST_GAMES)

    @property
    def pairs(self) -> list[tuple[Arm, Arm]]:
        """(base, variant). One member stands for an ensemble, unless the two differ in their number of members."""
        pairs, own = [], self.base.recipe.training.members
        for variant in self.variants:
            theirs = variant.recipe.training.members
            members = (1, 1) if theirs == own else (own, theirs)
            name = "base" if members[0] == 1 else f"base ({own} members)"
            pairs.append((Arm(name, self.base, members[0]), Arm(variant.name, variant, members[1])))
        return pairs

    @property
    def arms(self) -> list[Arm]:
        """Each once, with the bases first."""
        bases = {base.name: base for base, _ in self.pairs}
        return [*bases.values(), *(variant for _, variant in self.pairs)]

    def trials(self, arm: Arm) -> list[Trial]:
        side, start = arm.side, self.start
        # The teacher must leave early, as it does in a full run. If it stayed, it would hide a new reward.
        updates = math.ceil(side.recipe.teacher.updates * min(self.games / USUAL_GAMES, 1))
        short = {"training": {"members": arm.members, "validations": 0}, "teacher": {"updates": updates}}
        recipe, games = change_recipe(side.recipe, short), max(round(self.games / arm.members), 1)
        with blaming(arm.name):
            if start:
                check_compatible(start, recipe, junction_of(side.scenarios[0]))
            plan = make_plan(recipe, side.scenarios, 0, None, games, start.name if start else None)
        return [
            Trial(
                plan.model_copy(update={"seed": seed}),
                side.source,
                _members_in_turn(start.model, seed, arm.members) if start else None,
                self.test_scenarios,
                self.test_games,
                trips=self.objective == "trip-delay",
            )
            for seed in range(self.first_seed, self.first_seed + self.seeds)
        ]


def _members_in_turn(model: Model, seed: int, count: int) -> Model:
    return join_models([model.member((seed + index) % model.members) for index in range(count)])
