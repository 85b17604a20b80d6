"""Training in rounds. In each, every member learns from the games so far while new ones are played.

What a round is given never depends on which task ended first, so a seed gives the same run on any number of cores.
"""

import contextlib
import json
import math
import statistics
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Executor, Future
from typing import Any, NamedTuple

import filelock
import numpy as np

from signalkit import seeds
from signalkit.arena.game import junction_of
from signalkit.arena.metrics import ScoreWeights
from signalkit.baselines import load_baseline
from signalkit.errors import UserError
from signalkit.files import write_atomically
from signalkit.framework.package import Package
from signalkit.training import jobs
from signalkit.training.model_file import FORMAT, Arrays, Model, join_weights, read_model
from signalkit.training.replay import Replay
from signalkit.training.run import Run
from signalkit.training.source import build_package, own_paths
from signalkit.training.state import State
from signalkit.training.teacher import Teacher
from signalkit.workers import CallFailed, WorkerLost, in_worker

SECONDS_BETWEEN_SAVES = 15
GAMES_PER_ROUND = 3
CURVE_POINTS = 100
FINAL_GAMES = 14  # the same for every recipe, so that runs can be compared
ATTEMPTS = 3


class Progress(NamedTuple):
    fraction: float
    games: int
    validation: float | None  # the mean of the members' best


def train(run: Run, executor: Executor, on_progress: Callable[[Progress], None] | None = None) -> None:
    """Train `run` to its end, from wherever it stopped. `on_progress` may raise to stop it."""
    try:
        with filelock.FileLock(run.folder / ".lock", timeout=0):
            if run.finished:
                raise UserError(f"{run.name} is finished. To train it further, use --from {run.folder}")
            for leftover in run.folder.glob(".*.partial"):
                leftover.unlink()
            _Trainer(run, executor).train(on_progress or (lambda progress: None))
    except filelock.Timeout:
        raise UserError(f"{run.name} is being trained by another process") from None
    except CallFailed as error:
        raise UserError(f"training stopped, because {_cause(error)}") from None


def _cause(error: CallFailed) -> str:
    if isinstance(error, WorkerLost):
        return f"a worker was lost {ATTEMPTS} times in a row; the last time, {error}"
    return f"of this error:\n{own_paths(str(error)).strip()}"


def _with_retries(package: Package, function: Callable[..., Any], *args: Any) -> Any:
    for _ in range(ATTEMPTS - 1):
        with contextlib.suppress(WorkerLost):
            return in_worker(package, function, *args, timeout=900)
    return in_worker(package, function, *args, timeout=900)


class _Trainer:
    def __init__(self, run: Run, executor: Executor) -> None:
        self.started = time.monotonic()
        self.run, self.plan, self.executor = run, run.plan, executor
        self.recipe, self.settings = run.plan.recipe, run.plan.recipe.training
        self.junction = junction_of(self.plan.scenarios[0])
        self.package = build_package(run.source(), self.recipe.model_dump(mode="json"), self.junction)
        taught = self.recipe.teacher.name if not self.plan.started_from else None
        self.baseline = load_baseline(taught) if taught else None
        self.state = State.load(run) if run.state_file.exists() else self._first_state()
        self.started -= self.state.seconds

    def _submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        return self.executor.submit(_with_retries, self.package, function, *args)

    def _first_state(self) -> State:
        indices = range(self.settings.members)
        weights = _results([self._submit(jobs.initial_weights, [self.plan.seed, index]) for index in indices])
        if self.plan.started_from:
            start = read_model(self.run.start_file)
            if _shapes(start.member(0).weights) != _shapes(weights[0]):
                raise UserError(
                    f"--from {self.plan.started_from}: its features, durations or network are not this run's"
                )
            weights = [start.member(index % start.members).weights for index in indices]
        members = [jobs.Learned({}, each, each) for each in weights]
        return State(members, weights, [None] * len(weights), Replay(self.run.replay_file, self.settings.replay))

    def _fraction(self, games: int) -> float:
        if self.plan.games:
            return games / self.plan.games
        return min(1.0, (time.monotonic() - self.started) / 60 / (self.plan.minutes or 1))

    def train(self, on_progress: Callable[[Progress], None]) -> None:
        state = self.state
        if self.plan.started_from and state.best_scores[0] is None:
            self._keep_best()  # so that more training cannot end worse than it began
        try:
            self._rounds(on_progress)
            self._keep_best()
            validation = self._score(self._validate(join_weights(state.best), FINAL_GAMES))
        finally:
            self._save()
        result = {"format": FORMAT, "validation": validation, "members": state.best_scores, "games": state.games}
        write_atomically(self.run.result_file, json.dumps(result | {"seconds": round(state.seconds, 1)}))
        self.run.state_file.unlink()
        self.run.replay_file.unlink(missing_ok=True)

    def _rounds(self, on_progress: Callable[[Progress], None]) -> None:
        state, saved_at = self.state, time.monotonic()
        playing: deque[list[list[Future[np.ndarray]]]] = deque()  # by round, member and game
        fresh: list[np.ndarray] = []  # the latest samples, by member
        dealt = state.games
        while True:
            fraction = self._fraction(state.games)
            learning = self._learn(fresh, fraction) if fresh else []
            # Two rounds are under way at once, so no core waits for the slowest task of a round.
            while len(playing) < 2 and self._fraction(dealt) < 1:
                games = min(math.ceil(GAMES_PER_ROUND / self.settings.members), (self.plan.games or 10**9) - dealt)
                playing.append(self._play(range(dealt, dealt + games), fraction))
                dealt += games
            if learning:
                self._accept(_results(learning), fraction)
            if not playing:
                return
            if state.validations + 1 <= fraction * self.settings.validations < self.settings.validations:
                self._keep_best()
                state.validations = int(fraction * self.settings.validations)
            finished = playing.popleft()
            fresh = [np.concatenate(_results(games)) for games in finished]
            state.replay = state.replay.add(np.concatenate(fresh))
            state.games += len(finished[0])
            if time.monotonic() - saved_at > SECONDS_BETWEEN_SAVES:
                self._save()
                saved_at = time.monotonic()
            best = [score for score in state.best_scores if score is not None]
            on_progress(Progress(self._fraction(state.games), state.games, statistics.mean(best) if best else None))

    def _play(self, games: range, fraction: float) -> list[list[Future[np.ndarray]]]:
        schedule, scenarios, members = self.recipe.exploration, self.plan.scenarios, self.state.members
        start = schedule.end if self.plan.started_from else schedule.start
        exploration = float(np.interp(fraction, [0, schedule.fraction], [start, schedule.end]))
        return [
            [
                self._submit(
                    jobs.collect,
                    member.online,
                    exploration,
                    scenarios[(game + index) % len(scenarios)],
                    seeds.training_seed(self.plan.seed, index, game),
                    self.settings.gridlock,
                    self._teacher(fraction),
                )
                for game in games
            ]
            for index, member in enumerate(members)
        ]

    def _teacher(self, fraction: float) -> Teacher | None:
        settings, updates = self.recipe.teacher, self.state.members[0].updates
        if not self.baseline or (fraction >= settings.advises and updates >= settings.updates):
            return None
        return Teacher(self.baseline, self.junction, self.recipe.durations, plays=fraction < settings.plays)

    def _learn(self, fresh: list[np.ndarray], fraction: float) -> list[Future[jobs.Learned]]:
        """A DQN learns from every member's games; A2C only from its own latest."""
        on_policy, batch = self.recipe.learner.name == "a2c", self.recipe.learner.batch
        if not all(map(len, fresh)):
            return []
        return [
            self._submit(
                jobs.learn,
                member,
                own if on_policy else self.state.replay,
                math.ceil((len(own) if on_policy else sum(map(len, fresh))) * self.settings.replay_ratio / batch),
                batch,
                fraction,
                [self.plan.seed, index, self.state.games],
            )
            for index, (member, own) in enumerate(zip(self.state.members, fresh, strict=True))
        ]

    def _accept(self, members: list[jobs.Learned], fraction: float) -> None:
        if not all(np.isfinite(member.state["online"]).all() and math.isfinite(member.loss) for member in members):
            raise UserError(
                "the loss is no longer a number: look for a feature or reward that is not finite, or lower learner.rate"
            )
        self.state.members = members
        if len(self.state.curves) <= fraction * CURVE_POINTS * len(members):
            self._note([None] * len(members))

    def _note(self, scores: Iterable[float | None]) -> None:
        self.state.curves += [
            {
                "member": index,
                "games": self.state.games,
                "seconds": round(time.monotonic() - self.started, 1),
                "updates": member.updates,
                "loss": round(member.loss, 6),
                "validation": score,
            }
            for index, (member, score) in enumerate(zip(self.state.members, scores, strict=True))
        ]

    def _validate(self, weights: Arrays, games: int) -> list[Future[Any]]:
        scenarios = self.plan.scenarios
        return [
            self._submit(jobs.validate, weights, scenarios[game % len(scenarios)], seeds.VALIDATION[game])
            for game in range(games)
        ]

    def _score(self, games: list[Future[Any]]) -> float:
        if self.settings.select_on == "trip_delay":
            return -round(statistics.fmean(result.trip_delay for result in _results(games)), 3)
        both = [result.score(ScoreWeights()) + result.platform_score for result in _results(games)]
        return round(statistics.fmean(both) / 2, 2)

    def _keep_best(self) -> None:
        state = self.state
        games = [self._validate(member.average, self.settings.validation_games) for member in state.members]
        scores = [self._score(each) for each in games]
        for index, (score, best) in enumerate(zip(scores, state.best_scores, strict=True)):
            if best is None or score > best:
                state.best[index], state.best_scores[index] = state.members[index].average, score
        self._note(scores)
        self._save()
        model = Model(join_weights(state.best), self.recipe.model_dump(mode="json"), self.junction)
        write_atomically(self.run.model_file, model.to_bytes())

    def _save(self) -> None:
        self.state.seconds = time.monotonic() - self.started
        self.state.save(self.run)


def _results(futures: list[Future[Any]]) -> list[Any]:
    return [future.result() for future in futures]


def _shapes(weights: Arrays) -> dict[str, tuple[int, ...]]:
    return {name: array.shape for name, array in weights.items()}
