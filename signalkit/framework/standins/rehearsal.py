"""The platform's whole path on recorded games, in a process that has only what the platform has.

Run as `python -m standins.rehearsal PART` in a folder that `signalkit.submission.check` has laid out. Each part writes
a report, in which "faults" says what went wrong in each stage that failed.
"""

import contextlib
import copy
import itertools
import json
import numbers
import pickle
import sys
from collections.abc import Callable, Iterator
from importlib import metadata
from pathlib import Path
from typing import Any

from .evaluation import EvaluationPlayer
from .log import Log
from .routing import PlatformFault
from .samples import NeedsCpu, as_if_on_gpu
from .slot import TASK_CONF, Slot
from .task import Task, TaskOver

Game = list[dict[str, Any]]  # every env_obs, from reset to the end
KIT = ("signalkit", "agent", "feature")
NOT_ON_THE_PLATFORM = ("libsumo", "traci", "sumolib", "sumo", "scipy", "pydantic", "matplotlib", "rich", "typer")
MOST_GAMES = 100
WORKFLOWS = 4
QUICK_START = 64  # samples, after which the learner starts in this check
SAMPLES_AN_HOUR = 3500  # on the platform, with about 70 decisions in a game
Report = dict[str, Any]


def at_gate(env_obs: dict[str, Any]) -> bool:
    return bool(env_obs["observation"]["legal_action"][0])


def legal(action: Any, culprit: Any = None) -> list[int]:
    whole = hasattr(action, "__len__") and len(action) == 3 and all(isinstance(n, numbers.Integral) for n in action)
    if not (whole and action[0] == 0 and 0 <= action[1] < 4 and action[2] >= 0):
        raise PlatformFault(
            f"the action was {action!r}; at a gate, send [0, phase from 0 to 3, seconds] in whole numbers", culprit
        )
    return [int(number) for number in action]


class Replay:
    """An environment that shows recorded games over and over, until `enough(games started)` is true."""

    def __init__(self, games: list[Game], enough: Callable[[int], bool]) -> None:
        self._games = itertools.islice(itertools.cycle(games), MOST_GAMES)
        self._enough, self._started = enough, 0

    def reset(self, usr_conf: dict[str, Any] | None = None) -> dict[str, Any]:
        game = next(self._games, None)
        if game is None or self._enough(self._started):
            raise TaskOver
        self._started += 1
        self._frames = iter(game)
        self._shown = next(self._frames)
        return self._shown

    def step(self, action: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        if at_gate(self._shown):
            legal(action)
        self._shown = next(self._frames)
        return {"frame_no": self._shown["frame_no"], "reward": 0.0}, self._shown


@contextlib.contextmanager
def _stage(name: str, slot: Slot, report: Report, log: Log) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        report.setdefault("faults", {})[name] = slot.describe(error)
    report.setdefault("problems", []).extend([*log.warnings, *(f"it logged an error: {line}" for line in log.errors)])


def _require_learning(task: Task) -> None:
    if not task.learner.steps:
        logged = f" It logged: {task.log.errors[0]}" if task.log.errors else ""
        raise PlatformFault(
            f"the workflow sent only {len(task.learner.pool)} samples, so `learn` never ran and no model can be saved; "
            f"send each game's samples to the learner.{logged}",
            task.slot.workflow(),
        )


def smoke_test(slot: Slot, games: list[Game], folder: Path) -> Report:
    report, log = Report(), Log(sys.stdout)
    with _stage("smoke test", slot, report, log):
        task = Task(slot, log, folder / "smoke", smoke_test=True)
        task.play(Replay(games, lambda started: started > 0 and task.learner.steps > 0))
        _require_learning(task)
        try:
            task.learner.learn(as_if_on_gpu)
        except Exception as error:  # any other error may come from the pretended GPU itself
            if isinstance(error, NeedsCpu):
                log.warn_once(slot.describe(error))
    return report


def train(slot: Slot, games: list[Game], folder: Path) -> Report:
    report, log = Report(), Log(sys.stdout)
    with _stage("training task", slot, report, log):
        settings = slot.task_settings()
        capacity, ratio = settings["replay_buffer_capacity"], settings["preload_ratio"]
        if ratio > 1:
            raise PlatformFault(f"{TASK_CONF}: preload_ratio is above 1, so the learner never starts; make it smaller")
        if capacity * ratio > SAMPLES_AN_HOUR:
            log.warn_once(
                f"the learner waits for {capacity * ratio:.0f} samples, which may take over an hour; "
                f"lower preload_ratio in {TASK_CONF}"
            )
        task = Task(slot, log, folder / "saves", settings={"preload_ratio": min(ratio, QUICK_START / capacity)})
        learner, learning = task.learner, []

        def enough(started: int) -> bool:
            learning.append(learner.steps > 0)
            return started >= len(games) and learner.steps > 0 and (bool(learner.save_times) or sum(learning) > 3)

        task.play(Replay(games, enough))
        for process_index in range(1, WORKFLOWS):
            task.play(Replay(games, lambda started: started > 0), process_index)
        _require_learning(task)
        if not learner.save_times:
            log.warn_once(
                "the workflow saved no model soon after learning began, and the platform drops an earlier save. "
                "You get a model at the workflow's next save, or when you stop the task"
            )
        learner.save(folder / "saves")  # as the platform does when a task is stopped
        report["checkpoint"] = learner.checkpoint_id
    return report


def _least_known(env_obs: dict[str, Any], first: bool) -> dict[str, Any]:
    """The frame without what the platform is not known to send."""
    observation = copy.deepcopy(env_obs["observation"])
    for phase in observation["frame_state"]["phases"]:
        phase["lights"] = []
    extra_info = env_obs["extra_info"] | {"frame_state": observation["frame_state"], "score_info": {}}
    return {"observation": observation, "extra_info": extra_info if first else extra_info | {"init_state": {}}}


def _actions(player: EvaluationPlayer, game: Game, every_step: bool) -> list[list[int]]:
    actions = []
    for step, env_obs in enumerate(game[:-1]):
        if every_step or at_gate(env_obs):
            shown = env_obs if every_step else _least_known(env_obs, first=step == 0)
            action = player(shown["observation"], shown["extra_info"])
            if at_gate(env_obs):
                actions.append(legal(action, player.agent.exploit))
    return actions


def _loaded(slot: Slot, checkpoint: tuple[Path, int] | None, log: Log) -> EvaluationPlayer:
    player = EvaluationPlayer(slot, 0, checkpoint, log)
    if player.load_error:
        raise player.load_error
    if checkpoint and log.errors:
        raise PlatformFault(f"load_model logged an error; mend this: {log.errors[0]}", player.agent.load_model)
    return player


def evaluate(slot: Slot, games: list[Game], folder: Path) -> Report:
    """Each way of playing takes one agent through all the games, with no reset."""
    versions = {"Python": sys.version.split()[0]} | {name: metadata.version(name) for name in ("torch", "numpy")}
    report: Report = {"versions": versions, "actions": {}, "logged": []}
    log = Log(sys.stdout)
    with _stage("loading", slot, report, log):
        _loaded(slot, slot.checkpoint(), log)
    checkpoints = dict.fromkeys(["evaluation at gates", "evaluation on every step"], slot.checkpoint())
    if report.get("faults"):
        checkpoints = dict.fromkeys(checkpoints) if log.errors else {}  # errors: the agent was made, but did not load
    trained = folder / "train.json"
    if checkpoints and trained.is_file() and (saved := json.loads(trained.read_bytes()).get("checkpoint")):
        checkpoints["evaluation of the saved model"] = folder / "saves", saved
    for way, checkpoint in checkpoints.items():
        log = Log(sys.stdout)
        with _stage(way, slot, report, log):
            player = _loaded(slot, checkpoint, log)
            report["logged"] = list(log.lines)
            report["actions"][way] = [_actions(player, game, way.endswith("every step")) for game in games]
    return report


PARTS = {part.__name__: part for part in (smoke_test, train, evaluate)}


def main(part: str) -> None:
    folder = Path.cwd()
    brief = pickle.loads((folder / "brief.pickle").read_bytes())
    sys.path[:] = [entry for entry in sys.path if Path(entry).resolve() not in (folder, Path(brief["checkout"]))]
    sys.modules.update(dict.fromkeys(KIT + NOT_ON_THE_PLATFORM))  # type: ignore[arg-type]  # None blocks an import
    slot = Slot(folder / "package", brief["slot"], brief["edition"])
    slot.activate()
    report = PARTS[part](slot, brief["games"], folder)
    (folder / f"{part}.json").write_text(json.dumps(report), encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
