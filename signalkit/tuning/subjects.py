"""The two things that can be tuned. Each turns a trial's changes into an entry that plays games."""

import contextlib
import hashlib
import statistics
import tempfile
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from signalkit.arena.scenario import Scenario
from signalkit.arena.selection import Purpose
from signalkit.baselines import load_baseline
from signalkit.errors import UserError
from signalkit.experiment.variants import Side
from signalkit.files import merge, nest, validate
from signalkit.framework.package import Package
from signalkit.leaderboard.entries import Entry
from signalkit.training.recipe import Objective, Recipe, load_recipe
from signalkit.training.run import create_run
from signalkit.training.source import Source, copy_source
from signalkit.training.trainer import Progress, train
from signalkit.tuning.space import Space
from signalkit.workers import InlineExecutor

Changes = dict[str, Any]  # by dotted key
CURVES_BEFORE_PRUNING = 3
WARM_UP = 1 / 3  # of training. Earlier validations say little about how it will end


class Candidate(NamedTuple):
    entry: Entry | None  # None if it failed, or was pruned in training
    curve: list[float]
    error: str | None = None


class Subject(Protocol):
    name: str
    digest: str  # of the starting point's code and settings
    suite: str  # the default
    purpose: Purpose
    objective: Objective

    def settings(self, changes: Changes, source: object) -> dict[str, Any]:
        """The checked content of a file that holds the starting point with these changes."""

    def prepare(
        self, trials: list[Changes], scenarios: list[Scenario], seed: int, curves: list[list[float]], executor: Executor
    ) -> list[Candidate]:
        """`curves` are those of earlier trials, for pruning."""


def load_subject(space: Space) -> Subject:
    return BaselineSubject(space) if space.baseline else RecipeSubject(space)


class BaselineSubject:
    suite = "training"
    purpose: Purpose = "tuning"

    def __init__(self, space: Space) -> None:
        assert space.baseline
        self._start = load_baseline(space.baseline)
        self.objective: Objective = space.objective or "platform"
        self.name, self.digest = self._start.name, self._start.digest

    def settings(self, changes: Changes, source: object) -> dict[str, Any]:
        changed = self._start.changed(nest(changes), source)
        return {"controller": changed.controller, **changed.settings.model_dump(mode="json")}

    def prepare(
        self, trials: list[Changes], scenarios: list[Scenario], seed: int, curves: list[list[float]], executor: Executor
    ) -> list[Candidate]:
        return [Candidate(Entry(self.name, self.name, self._start.changed(nest(each))), []) for each in trials]


class RecipeSubject:
    """The contestant's code is copied once, so editing it does not disturb a search under way."""

    purpose: Purpose = "training"

    def __init__(self, space: Space) -> None:
        assert space.recipe
        self._start = load_recipe(space.recipe, {"objective": space.objective} if space.objective else {})
        self.objective: Objective = self._start.objective
        self._games = space.training_games
        self._source = copy_source()
        self.name, self.suite = Path(space.recipe).stem, self._start.training.suite
        described = f"{Package(self._source).digest}/{self._games}/{self._start.model_dump_json()}"
        self.digest = hashlib.sha256(described.encode()).hexdigest()

    def _recipe(self, changes: Changes, source: object = "recipe") -> Recipe:
        return validate(Recipe, merge(self._start.model_dump(), nest(changes)), source)

    def settings(self, changes: Changes, source: object) -> dict[str, Any]:
        return self._recipe(changes, source).model_dump(mode="json")

    def side(self, name: str, changes: Changes, scenarios: list[Scenario]) -> Side:
        return Side(name, self._recipe(changes), self._source, scenarios)

    def prepare(
        self, trials: list[Changes], scenarios: list[Scenario], seed: int, curves: list[list[float]], executor: Executor
    ) -> list[Candidate]:
        floors = median_curve(curves)
        recipes = [self._recipe({"training.members": 1} | changes) for changes in trials]
        jobs = [executor.submit(_train, self._source, each, scenarios, seed, self._games, floors) for each in recipes]
        return [job.result() for job in jobs]


def median_curve(curves: Sequence[Sequence[float]]) -> list[float]:
    """At each validation that enough trials reached, the score under which a trial is stopped."""
    longest = max(map(len, curves), default=0)
    columns = ([curve[step] for curve in curves if step < len(curve)] for step in range(longest))
    return [statistics.median(column) for column in columns if len(column) >= CURVES_BEFORE_PRUNING]


class _Pruned(Exception):
    pass


def _train(
    source: Source, recipe: Recipe, scenarios: list[Scenario], seed: int, games: int, floors: list[float]
) -> Candidate:
    """A whole training as one task, so that its process is started once and its files stay on one machine."""
    curve: list[float] = []

    def watch(progress: Progress) -> None:
        if progress.validation is None or progress.validations == len(curve):
            return
        curve.extend([progress.validation] * (progress.validations - len(curve)))
        if WARM_UP <= progress.fraction < 1 and len(curve) <= len(floors) and curve[-1] < floors[len(curve) - 1]:
            raise _Pruned

    with tempfile.TemporaryDirectory(prefix="signalkit-", ignore_cleanup_errors=True) as folder:
        run = create_run(Path(folder), recipe, scenarios, seed=seed, games=games, source=source)
        try:
            with contextlib.suppress(_Pruned):
                train(run, InlineExecutor(), watch)
                return Candidate(Entry("trial", "trial", run.trained().package()), curve)
        except UserError as error:
            return Candidate(None, curve, str(error))
    return Candidate(None, curve)
