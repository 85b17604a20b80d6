"""Training anyone's package with its own workflow and `learn`, against the arena."""

import concurrent.futures
import dataclasses
import datetime
import faulthandler
import itertools
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TextIO

from signalkit import project, seeds, workers
from signalkit.arena.env import Env
from signalkit.arena.frames import Record
from signalkit.arena.game import Action
from signalkit.arena.scenario import Scenario, load_scenario
from signalkit.errors import UserError
from signalkit.files import write_atomically
from signalkit.framework.loading import load_package
from signalkit.framework.package import Package
from signalkit.framework.runs import GAMES, LOG, PackageRun
from signalkit.framework.runtime import active_slot
from signalkit.framework.selection import checkpoint_of, preloading, select_slot, selected_slot, task_settings
from signalkit.framework.standins.log import Log
from signalkit.framework.standins.slot import TASK_CONF, find_checkpoints
from signalkit.framework.standins.task import Task, TaskOver

DEFAULT_MINUTES = 2.0
LONGEST_GAME_SECONDS = 600.0  # a workflow that starts no game for this long has hung
KEEP_EVERY_SECONDS = 60.0


@dataclasses.dataclass(frozen=True)
class TrainedPackage:
    folder: Path  # a copy of the package that preloads the checkpoint
    checkpoint: Path
    games: int
    learning_steps: int
    problems: list[str]


@dataclasses.dataclass(frozen=True)
class _Plan:
    scenario: Scenario
    seconds: float
    games: float
    seed: int
    out: Path
    patience: float


def usual_folder(path: str | Path, slot: str) -> Path:
    return project.RUNS / f"{Path(path).resolve().stem}-{slot}-{datetime.datetime.now():%Y%m%d-%H%M%S}"


def train_package(
    path: str | Path,
    slot: str = "diy",
    scenario: str | Path | Scenario | None = None,
    minutes: float | None = None,
    games: int | None = None,
    seed: int = 0,
    out: Path | None = None,
    on_progress: Callable[[float], None] = lambda fraction: None,
) -> TrainedPackage:
    """The package's own train_env_conf.toml is laid over `scenario`. Nothing at `path` is changed."""
    if minutes is not None and not minutes > 0:
        raise UserError(f"--minutes {minutes:g}: must be above 0")
    package = load_package(path, slot)
    if (checkpoint := checkpoint_of(package)) and task_settings(package.files)["preload_model"]:
        package = select_slot(package, checkpoint)
    elif selected_slot(package.files) not in (None, slot):  # what it preloads belongs to another slot
        package = select_slot(package, checkpoint=None)
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario or "default")
    out = out or usual_folder(path, slot)
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise UserError(f"{out} already exists, and is never overwritten; give --out a new folder")
    seconds = 60 * (minutes or (math.inf if games else DEFAULT_MINUTES))
    plan = _Plan(scenario, seconds, games or math.inf, seed, out.resolve(), LONGEST_GAME_SECONDS)
    select_slot(_without_checkpoints(package), checkpoint=None).unpack(out)
    PackageRun(out).begin(slot, Path(path).resolve(), seed)
    with workers.open_executor(1) as executor:
        future = executor.submit(workers.in_worker, package, _train, plan)
        while concurrent.futures.wait([future], timeout=0.5).not_done:
            on_progress(_fraction_done(plan))
        try:
            return future.result()
        except workers.CallFailed as failure:
            with (out / LOG).open("a", encoding="utf-8") as log:
                print(failure, file=log)
            cause = f"started no game for {plan.patience:g} s" if "Timeout (" in str(failure) else "crashed"
            raise UserError(f"{path}: the workflow {cause}; the traceback ends {out / LOG}") from None


def _without_checkpoints(package: Package) -> Package:
    """Old ones could outrank those of a task that starts again from id 0."""
    files = {name: content for name, content in package.files.items() if not find_checkpoints([name], package.slot)}
    return dataclasses.replace(package, files=files)


def _fraction_done(plan: _Plan) -> float:
    rows = PackageRun(plan.out).games()
    return max(len(rows) / plan.games, float(rows[-1]["seconds"] or 0) / plan.seconds) if rows else 0.0


def _train(plan: _Plan) -> TrainedPackage:
    slot = active_slot()
    saves = plan.out / f"agent_{slot.name}" / "ckpt"
    faulthandler.dump_traceback_later(plan.patience, exit=True)
    with (
        (plan.out / LOG).open("w", encoding="utf-8") as stream,
        (plan.out / GAMES).open("w", encoding="utf-8", buffering=1) as table,
    ):
        log = Log(stream)
        try:
            task = Task(slot, log, saves, seed=plan.seed)
            env = _TaskEnv(plan, task, saves, table)
            task.play(env)
            env.close()
            checkpoint = env.keep()
        except Exception as error:
            log.exception("the task failed")
            raise UserError(f"{slot.describe(error)}\nThe traceback ends {plan.out / LOG}") from None
    problems = [*log.errors, *log.warnings]
    if not task.learner.steps:
        problems.append("`learn` never ran, so the weights are unchanged: the pool needs more samples; train longer")
    return TrainedPackage(plan.out, checkpoint, env.finished, task.learner.steps, problems)


class _TaskEnv(Env):
    """Ends the task on time, records each game, and keeps a recent checkpoint in case of a kill."""

    def __init__(self, plan: _Plan, task: Task, saves: Path, table: TextIO) -> None:
        super().__init__(self._schedule())
        self._plan, self._task, self._saves, self._table = plan, task, saves, table
        self._started, self._kept = time.monotonic(), -math.inf
        self._stopgaps: set[Path] = set()
        self.finished = 0
        print("game,seconds,learning_steps,platform_score", file=table)

    def _schedule(self) -> Iterator[tuple[Scenario, int]]:
        for game in itertools.count():
            if game >= self._plan.games or time.monotonic() - self._started >= self._plan.seconds:
                break
            faulthandler.dump_traceback_later(self._plan.patience, exit=True)
            if time.monotonic() - self._kept >= KEEP_EVERY_SECONDS:
                self.keep()
            yield self._plan.scenario, seeds.training_seed(self._plan.seed, 0, game)
        raise TaskOver

    def step(self, action: Action) -> tuple[Record, Record]:
        reward, env_obs = super().step(action)
        if env_obs["terminated"] or env_obs["truncated"]:
            self.finished += 1
            seconds, score = time.monotonic() - self._started, env_obs["extra_info"]["score_info"]["score"]
            print(f"{self.finished},{seconds:.1f},{self._task.learner.steps},{score:.1f}", file=self._table)
        return reward, env_obs

    def keep(self) -> Path:
        """Save the learner's weights and set the copy to preload them. This replaces the last such save."""
        learner = self._task.learner
        files = learner.save(self._saves)
        checkpoint = next((file for file in files if file.suffix == ".pkl"), files[0])
        path, slot = self._plan.out / TASK_CONF, self._task.slot.name
        settings = preloading({TASK_CONF: path.read_bytes()}, slot, (f"agent_{slot}/ckpt", learner.checkpoint_id))
        write_atomically(path, settings[TASK_CONF])
        for old in self._stopgaps - set(files) - learner.saved:
            old.unlink()
        self._stopgaps = set(files)
        self._kept = time.monotonic()
        return checkpoint
