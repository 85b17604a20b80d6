"""Real games played by a run, kept frame by frame so that a process with no SUMO can be shown them."""

import contextlib
import copy
import dataclasses
import itertools
from collections.abc import Callable
from typing import Any

from signalkit import seeds, workers
from signalkit.arena.env import Env
from signalkit.arena.game import Player
from signalkit.arena.scenario import EnvConf, Scenario, load_scenario
from signalkit.errors import UserError
from signalkit.framework.package import Package
from signalkit.framework.runtime import active_slot, evaluation_player
from signalkit.framework.standins.evaluation import EvaluationPlayer
from signalkit.framework.standins.rehearsal import Game, at_gate, legal

PATIENCE_SECONDS = 600
CONDITIONS: tuple[dict[str, object], ...] = (
    {},
    {"weather": 2, "rush_hour": 1, "speeding_cars_rate": 3, "traffic_accidents": {"random_count": 1}},
)


@dataclasses.dataclass(frozen=True)
class Recording:
    games: list[Game]
    actions: list[list[list[int]]]  # [game][gate]
    fault: str = ""  # why the package could not play them itself

    @property
    def phases_used(self) -> set[int]:
        return {phase for game in self.actions for _, phase, _ in game}


def contest_scenario() -> Scenario:
    """The default traffic, with the platform's default game settings."""
    return load_scenario("default").changed({"junction": "contest", "steps": None, "env_conf": EnvConf().model_dump()})


def record(package: Package, steps: int = 250) -> Recording:
    """If the package cannot finish a game, a fixed cycle plays instead, so that the other stages can still run."""
    scenarios = [contest_scenario().changed({"env_conf": each | {"max_step": steps}}) for each in CONDITIONS]
    with workers.open_executor(1) as executor:
        try:
            return executor.submit(workers.in_worker, package, _record, scenarios, timeout=PATIENCE_SECONDS).result()
        except workers.CallFailed as failure:
            fault = str(failure).splitlines()[0]
        except UserError as failure:
            fault = str(failure)
        stand_in = executor.submit(workers.in_worker, None, _play, scenarios, _fixed_cycle).result()
    return dataclasses.replace(stand_in, fault=fault)


def _record(scenarios: list[Scenario]) -> Recording:
    try:
        return _play(scenarios, lambda: _legal_player(evaluation_player(0)))
    except (Exception, SystemExit) as error:
        raise UserError(active_slot().describe(error)) from None


def _legal_player(player: EvaluationPlayer) -> Player:
    return lambda observation, extra_info: legal(player(observation, extra_info), player.agent.exploit)


def _fixed_cycle() -> Player:
    phases = itertools.cycle(range(4))
    return lambda observation, extra_info: [0, next(phases), 6]


def _play(scenarios: list[Scenario], new_player: Callable[[], Player]) -> Recording:
    """Each game has a new player, which is asked only at gates."""
    recording = Recording([], [])
    with contextlib.closing(Env(zip(scenarios, seeds.VALIDATION, strict=False))) as env:
        for _ in scenarios:
            player, game, actions = new_player(), [env.reset()], list[Any]()
            while not (game[-1]["terminated"] or game[-1]["truncated"]):
                if at_gate(game[-1]):
                    shown = copy.deepcopy(game[-1])  # an agent may change what it is given
                    actions.append(player(shown["observation"], shown["extra_info"]))
                game.append(env.step(actions[-1] if at_gate(game[-1]) else [None] * 3)[1])
            recording.games.append(game)
            recording.actions.append(actions)
    return recording
