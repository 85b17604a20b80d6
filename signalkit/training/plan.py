"""A run's plan: everything that was decided before training began. It is stored as run.json."""

import math
from datetime import datetime
from typing import Any

from pydantic import Field

from signalkit.arena.metrics import ScoreWeights, load_score_weights
from signalkit.arena.scenario import Scenario
from signalkit.baselines import CONTROLLERS, Baseline, load_baseline
from signalkit.files import Format, Settings, validate
from signalkit.training import format_1
from signalkit.training.recipe import Recipe

FORMAT = Format("run", 2, "Restore it from a copy", migrations={1: format_1.upgrade_plan})
PLANNER, PLANNER_SETTINGS = "planner", {"beam": 30}
USUAL_GAMES, USUAL_MINUTES, USUAL_VALIDATION_GAMES = 330, 2, 6  # of a default run, roughly


class Rule(Settings):
    """A baseline with its settings, so that later edits to conf/baselines do not change a run."""

    name: str
    controller: str
    settings: dict[str, Any]

    @classmethod
    def named(cls, name: str) -> "Rule":
        baseline = load_baseline(name)
        return cls(name=baseline.name, controller=baseline.controller, settings=baseline.settings.model_dump())

    def baseline(self) -> Baseline:
        options = validate(CONTROLLERS[self.controller].Options, self.settings, self.name)
        return Baseline(self.name, self.controller, options)


class Plan(Settings):
    format: int = FORMAT.version
    code_format: int = FORMAT.version  # of the run's copy of the code, which is never migrated
    created: datetime
    seed: int = Field(ge=0)
    minutes: float | None = Field(gt=0)
    games: int | None = Field(ge=1)  # for each member
    started_from: str | None
    recipe: Recipe
    scenarios: list[Scenario]
    teacher: Rule | None
    baseline: Rule | None  # it plays the validation games too, for comparison
    score_weights: ScoreWeights
    validation_games: int


def _teacher(name: str | None, scenarios: list[Scenario]) -> Rule | None:
    if name != PLANNER:
        return Rule.named(name) if name else None
    if any(scenario.network for scenario in scenarios):  # the planner knows only the physics of the built-in arena
        return Rule.named("lookahead")
    return Rule(name=PLANNER, controller=PLANNER, settings=PLANNER_SETTINGS)


def make_plan(
    recipe: Recipe,
    scenarios: list[Scenario],
    seed: int,
    minutes: float | None,
    games: int | None,
    started_from: str | None,
) -> Plan:
    training = recipe.training
    if minutes is None and games is None:
        minutes = training.seconds_per_member * training.members / 60
    length = games * training.members / USUAL_GAMES if games else (minutes or 0) / USUAL_MINUTES
    # A longer run must tell smaller differences apart, and it has the time to do so.
    enough = math.ceil(USUAL_VALIDATION_GAMES * math.sqrt(min(max(length, 1), 400)))
    content = {
        "created": datetime.now().astimezone(),
        "seed": seed,
        "minutes": minutes,
        "games": games,
        "started_from": started_from,
        "recipe": recipe,
        "scenarios": scenarios,
        "teacher": None if started_from else _teacher(recipe.teacher.name, scenarios),
        "baseline": Rule.named(training.baseline),
        "score_weights": load_score_weights(),
        "validation_games": training.validation_games or enough,
    }
    return validate(Plan, content, "the command line")
