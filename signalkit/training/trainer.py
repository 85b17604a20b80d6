"""Training in rounds. In each, every member learns from the games so far while new ones are played.

What a round is given never depends on which task ended first, so a seed gives the same run on any number of cores.
"""

import contextlib
import functools
import math
import statistics
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any, NamedTuple

import filelock
import numpy as np

from signalkit import seeds
from signalkit.arena.game import junction_of
from signalkit.errors import UserError
from signalkit.files import FolderGoneError
from signalkit.framework.package import Package
from signalkit.training import jobs
from signalkit.training.curves import Point
from signalkit.training.model_file import Arrays, Model, join_weights, read_model
from signalkit.training.replay import Replay
from signalkit.training.run import Run
from signalkit.training.source import own_paths
from signalkit.training.state import State
from signalkit.training.storage import Storage, append_to_log
from signalkit.training.teacher import Lesson
from signalkit.training.transfer import other_code_hint
from signalkit.training.validation import Validation
from signalkit.workers import CallFailed, WorkerLost, in_worker

GAMES_PER_ROUND = 3
CURVE_POINTS = 40
ATTEMPTS = 3


class Progress(NamedTuple):
    fraction: float
    games: int
    validation: float | None  # the best so far
    baseline: float | None  # on the same games
    validations: int  # how many are over
    since_best: int  # how many of them came after the best one
    weights: Arrays  # the ensemble's latest


@contextlib.contextmanager
def locked(run: Run) -> Iterator[None]:
    try:
        with filelock.FileLock(run.lock_file, timeout=0):
            yield
    except filelock.Timeout:
        raise UserError(f"{run.name} is being trained by another process") from None


def check_resumable(run: Run) -> None:
    if run.finished or run.plan.code_format == 1:
        state = "is finished" if run.finished else "was stopped in signalkit 0.1, and cannot be resumed"
        raise UserError(f'{run.name} {state}. To train its models further, use --from "{run.folder}"')


def train(
    run: Run,
    executor: Executor,
    on_progress: Callable[[Progress], None] | None = None,
    clock: Callable[[], float] = time.monotonic,
) -> None:
    """Train `run` to its end, from wherever it stopped. `on_progress` may raise to stop it."""
    try:
        with locked(run):
            check_resumable(run)
            for leftover in run.folder.glob(".*.partial"):
                leftover.unlink()
            _Trainer(run, executor, clock).train(on_progress or (lambda progress: None))
    except (CallFailed, UserError) as error:
        if not run.plan_file.exists():
            raise FolderGoneError(
                f"training stopped, because {run.folder} was moved, renamed or deleted. "
                "If it was moved, continue with --resume --out NEW_FOLDER"
            ) from None
        if isinstance(error, WorkerLost):
            raise UserError(f"training stopped: a worker was lost {ATTEMPTS} times in a row. At last {error}") from None
        if isinstance(error, CallFailed):
            raise UserError(f"training stopped, because of this error:\n{own_paths(str(error)).strip()}") from None
        raise


def _with_retries(package: Package, log: Path, function: Callable[..., Any], *args: Any) -> Any:
    keep = functools.partial(append_to_log, log)
    for _ in range(ATTEMPTS - 1):
        with contextlib.suppress(WorkerLost):
            return in_worker(package, function, *args, timeout=900, on_output=keep)
    return in_worker(package, function, *args, timeout=900, on_output=keep)


class _Trainer:
    def __init__(self, run: Run, executor: Executor, clock: Callable[[], float]) -> None:
        self.clock, self.started = clock, clock()
        self.run, self.plan, self.executor, self.package = run, run.plan, executor, run.package()
        self.recipe, self.settings = run.plan.recipe, run.plan.recipe.training
        self.start = read_model(run.start_file) if self.plan.started_from else None
        declared = [self._submit(jobs.declare) for _ in range(2)]  # twice, so that two workers start at the same time
        try:
            self.declared: jobs.Declared = _results(declared)[0]
        except UserError as error:
            if self.start and "nothing is called" in str(error):
                raise UserError(f"{error}\n{other_code_hint(self.start)}") from None
            raise
        self.state = State.load(run) if run.state_file.exists() else self._first_state()
        self.started -= self.state.seconds
        self.storage, self.validation = Storage(run), Validation(self.plan, self.state, self._submit)
        self.playing: deque[list[list[Future[jobs.Played]]]] = deque()  # by round, member and game
        self.measured: dict[str, list[float]] = defaultdict(list)  # since the curves' last point
        self.noted_at = 0.0

    def _submit(self, function: Callable[..., Any], *args: Any) -> Future[Any]:
        return self.executor.submit(_with_retries, self.package, self.run.log_file, function, *args)

    def _first_state(self) -> State:
        indices, start = range(self.settings.members), self.start
        starts = [start.member(index % start.members) if start else None for index in indices]
        try:
            weights = _results([self._submit(jobs.initial_weights, [self.plan.seed, i], starts[i]) for i in indices])
        except UserError as error:
            raise UserError(f"--from {self.plan.started_from}: {error}") from None
        members = [jobs.Learned({}, each, each) for each in weights]
        return State(members, join_weights(weights), Replay(self.run.replay_file, self.settings.replay))

    def _fraction(self, games: int) -> float:
        if self.plan.games:
            return min(1.0, games / self.plan.games)
        return min(1.0, (self.clock() - self.started) / 60 / (self.plan.minutes or 1))

    def train(self, on_progress: Callable[[Progress], None]) -> None:
        state = self.state
        try:
            self._save(with_model=True)
            self._rounds(on_progress)
            self._validate_latest()
            test = self.validation.test() if self.validation.wanted else None
        except KeyboardInterrupt:
            for game in (game for a_round in self.playing for games in a_round for game in games):
                game.cancel()
            self._save()  # first, since a second Ctrl-C skips the validation
            self._validate_latest()
            raise
        finally:
            self._save(with_model=True)
        on_progress(self._progress())
        scores = {"validation": state.best_score, "baseline": state.baseline_score, "test": test}
        self.storage.finish(state, self._model(), scores | {"games": state.games, "seconds": round(state.seconds, 1)})

    def _rounds(self, on_progress: Callable[[Progress], None]) -> None:
        state, playing = self.state, self.playing
        fresh: list[np.ndarray] = []  # the latest samples, by member
        dealt = state.games
        while True:
            fraction = self._fraction(state.games)
            learning = self._learn(fresh, fraction) if fresh else []
            # Two rounds are under way at once, so no core waits for the slowest task of a round.
            while len(playing) < 2 and (self._fraction(dealt) < 1 or not dealt):
                games = min(math.ceil(GAMES_PER_ROUND / self.settings.members), (self.plan.games or 10**9) - dealt)
                playing.append(self._play(range(dealt, dealt + games), fraction))
                dealt += games
            self._accept(_results(learning))
            if not playing:
                return
            if self.validation.is_due(fraction):
                self.validation.start(self._note(fraction), fraction)
            elif fraction >= self.noted_at + 1 / CURVE_POINTS:
                self._note(fraction)
            fresh = self._take_in([_results(games) for games in playing[0]])
            playing.popleft()
            if (validated := self.validation.collect(wait=False)) or self.storage.due:
                self._save(with_model=validated or not self.validation.wanted)
            on_progress(self._progress())

    def _exploration(self, fraction: float) -> float:
        schedule = self.recipe.exploration
        start = schedule.end if self.start else schedule.start
        return float(np.interp(fraction, [0, schedule.fraction], [start, schedule.end]))

    def _play(self, games: range, fraction: float) -> list[list[Future[jobs.Played]]]:
        scenarios, lesson, members = self.plan.scenarios, self._lesson(fraction), self.state.members
        return [
            [
                self._submit(
                    jobs.collect,
                    member.online,
                    self._exploration(fraction),
                    scenarios[(game + index * (len(scenarios) // len(members) or 1)) % len(scenarios)],
                    seeds.training_seed(self.plan.seed, index, game),
                    self.settings.gridlock,
                    lesson,
                )
                for game in games
            ]
            for index, member in enumerate(members)
        ]

    def _lesson(self, fraction: float) -> Lesson | None:
        settings, updates = self.recipe.teacher, self.state.members[0].updates
        if not self.plan.teacher or (fraction >= settings.advises and updates >= settings.updates):
            return None
        plays = fraction < settings.plays and not self.declared.on_policy
        return Lesson(self.plan.teacher, self.recipe, plays, is_beginner=updates < settings.updates)

    def _take_in(self, by_member: list[list[jobs.Played]]) -> list[np.ndarray]:
        for game in (game for games in by_member for game in games):
            self._measure({f"reward/{term}": reward for term, reward in game.rewards.items()})
        fresh = [np.concatenate([game.rows for game in games]) for games in by_member]
        if not self.declared.on_policy:
            self.storage.add_samples(self.state, np.concatenate(fresh))
        self.state.games += len(by_member[0])
        return fresh

    def _learn(self, fresh: list[np.ndarray], fraction: float) -> list[Future[jobs.Learned]]:
        """An off-policy learner learns from every member's games; an on-policy one only from its own latest."""
        on_policy, tuning = self.declared.on_policy, self.recipe.fine_tuning
        # Learning from the first few games alone would make a trained model forget the rest.
        filling_pool = not on_policy and (not self.state.replay.added or (self.start and fraction < tuning.warm_up))
        if filling_pool or not all(map(len, fresh)):
            return []
        per_sample = self.settings.replay_ratio / self.recipe.learner.batch
        return [
            self._submit(
                jobs.learn,
                member,
                own if on_policy else self.state.replay,
                math.ceil((len(own) if on_policy else sum(map(len, fresh))) * per_sample),
                tuning.rate_factor if self.start else 1.0,
                fraction,
                [self.plan.seed, index, self.state.games],
            )
            for index, (member, own) in enumerate(zip(self.state.members, fresh, strict=True))
        ]

    def _accept(self, members: list[jobs.Learned]) -> None:
        for member in members:
            values: list[Any] = [*member.online.values(), *member.metrics.values()]
            if not all(np.isfinite(each).all() for each in values):
                raise UserError("the loss is no longer a number. Lower learner.rate, or the size of your rewards")
            self._measure(member.metrics)
        self.state.members = members or self.state.members

    def _measure(self, values: dict[str, float]) -> None:
        for name, value in values.items():
            self.measured[name].append(value)

    def _note(self, fraction: float) -> Point:
        """Add a point to the curves."""
        point = {
            "games": self.state.games,
            "seconds": round(self.clock() - self.started, 1),
            "updates": self.state.members[0].updates,
            "exploration": None if self.declared.on_policy else round(self._exploration(fraction), 4),
        } | {name: round(statistics.fmean(values), 6) for name, values in self.measured.items()}
        self.state.curves.append(point)
        self.measured.clear()
        self.noted_at = fraction
        return point

    def _validate_latest(self) -> None:
        if not self.validation.is_up_to_date:
            fraction = self._fraction(self.state.games)
            self.validation.start(self._note(fraction), fraction)
        self.validation.collect(wait=True)

    def _progress(self) -> Progress:
        state, points = self.state, self.validation.points
        since_best = sum(point["games"] > state.best_games for point in points)
        fraction, latest = self._fraction(state.games), join_weights([member.average for member in state.members])
        return Progress(fraction, state.games, state.best_score, state.baseline_score, len(points), since_best, latest)

    def _model(self) -> Model:
        plan, state = self.plan, self.state
        if not self.validation.wanted:
            state.best, state.best_games = join_weights([member.average for member in state.members]), state.games
        this_training = {
            "objective": self.recipe.objective,
            "score_weights": plan.score_weights.model_dump(),
            "teacher": plan.teacher.name if plan.teacher else None,
            "started_from": plan.started_from,
            "scenarios": [scenario.name for scenario in plan.scenarios],
            "games": state.best_games,
            "seed": plan.seed,
        }
        history = [*(self.start.history if self.start else []), this_training]
        recipe, junction = self.recipe.model_dump(mode="json"), junction_of(plan.scenarios[0])
        return Model(state.best, recipe, junction, self.declared.inputs, self.declared.ties, history)

    def _save(self, with_model: bool = False) -> None:
        self.state.seconds = self.clock() - self.started
        self.storage.save(self.state, self._model() if with_model else None)


def _results(futures: list[Future[Any]]) -> list[Any]:
    return [future.result() for future in futures]
