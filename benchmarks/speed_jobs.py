"""What speed.py measures inside a worker process."""

import contextlib
import pkgutil
import time
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any
from unittest import mock

import psutil

from signalkit.arena.frames import Record
from signalkit.arena.game import Game, junction_of, play
from signalkit.arena.scenario import Scenario, load_scenario
from signalkit.framework.runtime import evaluation_player
from signalkit.training.jobs import module

ScheduledGame = tuple[Scenario, int]
YELLOW_STEPS = 5
# Steps between decisions, and the arena's seconds of green that give them: (to go on, after a yellow).
GREEN_SECONDS = {6: (4, 0), 8: (5, 2), 11: (7, 4)}
RATE_STEPS = 8  # the nearest to sumo-rl's default of 5 s


def by_name(function: str, *args: Any) -> Any:
    """Lets the main process name a function without importing its module."""
    return pkgutil.resolve_name(function)(*args)


def tree_seconds() -> float:
    """CPU seconds of this process and all its descendants, since each started."""
    own, total = psutil.Process(), 0.0
    for process in (own, *own.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):  # then its parent's count has it
            total += sum(process.cpu_times()[:4])
    return total


def filling_road(sizes: list[int]) -> list[tuple[Record, Record]]:
    """For each size, the first frame with so many vehicles, in a game whose light never changes."""
    scenario = load_scenario("default").changed(
        {"demand": {"vehicles_per_hour": 4000}, "drivers": {"patience": None}, "env_conf": {"max_waiting_cars": 450}}
    )
    frames = []
    with Game(scenario, 1) as game:
        for size in sizes:
            while not (game.signal.gate and len(game.observe()[0]["frame_state"]["vehicles"]) >= size):
                game.step([0, 0, 0])
            frames.append(game.observe())
    return frames


def decision_seconds(frames: list[tuple[Record, Record]], repeats: int) -> list[float]:
    player, seconds = evaluation_player(0), []
    for frame in frames:
        player(*frame)
        start = time.process_time()
        for _ in range(repeats):
            player(*frame)
        seconds.append((time.process_time() - start) / repeats)
    return seconds


def cycle(decision: int) -> int:
    """The phase that both sides play while their rate is measured, so that their traffic is the same."""
    return decision // 2 % 4


@contextlib.contextmanager
def stopwatch() -> Iterator[SimpleNamespace]:
    """CPU seconds in all, and inside SUMO's loading, stepping and closing."""
    import libsumo

    spent = SimpleNamespace(total=0.0, sumo=0.0, steps=0)

    def timed(function: Callable[..., Any], steps: int) -> Callable[..., Any]:
        def call(*args: Any) -> Any:
            start = time.process_time()
            result = function(*args)
            spent.sumo += time.process_time() - start
            spent.steps += steps
            return result

        return call

    calls = {
        name: timed(getattr(libsumo, name), name == "simulationStep") for name in ("start", "simulationStep", "close")
    }
    with mock.patch.multiple(libsumo, **calls):
        start = time.process_time()
        yield spent
        spent.total = time.process_time() - start


def networks_alone() -> Callable[[Record, Record], Any]:
    """The three networks on an input that is always the same: what is left if features cost nothing."""
    import torch

    voters, shape = evaluation_player(0).agent.voters, module("feature.definition").ENCODER.shape
    obs = torch.ones(1, *shape)
    return lambda observation, extra_info: voters.choices(obs)


MODELS = {"none": lambda: None, "networks": networks_alone, "agent": lambda: evaluation_player(0)}


def leaderboard_rate(game: ScheduledGame, deciding: str) -> SimpleNamespace:
    junction_of(game[0])  # builds the network, once for each process
    model, phases = MODELS[deciding](), [0]

    def player(observation: Record, extra_info: Record) -> list[int]:
        if model:
            model(observation, extra_info)
        phases.append(cycle(len(phases) - 1))
        return [0, phases[-1], GREEN_SECONDS[RATE_STEPS][phases[-1] != phases[-2]]]

    with stopwatch() as spent:
        play(*game, player)
    return spent
