"""Local games, logged in the same way as games on the platform."""

import importlib
import sys
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from signalkit import project
from signalkit.arena.game import Game, Player, junction_of
from signalkit.arena.scenario import Scenario
from signalkit.baselines import Baseline
from signalkit.calibration.logs import Log, LoggedGame, parse
from signalkit.workers import in_worker


def new_game_log(lanes: Sequence[int], sample: bool) -> Any:
    """The kit's own GameLog, since the user's copy may be older. It imports `agent`, so call it in a worker."""
    if str(project.STARTER) not in sys.path:
        sys.path.insert(0, str(project.STARTER))
    game_log = importlib.import_module("agent.workflow.game_log").GameLog
    game_log.sample_is_logged = not sample
    return game_log(lanes)


def logged_lines(scenario: Scenario, seed: int, player: Player, log: Any) -> list[str]:
    with Game(scenario, seed, trips=False) as game:
        while not game.over:
            observed = game.observe()
            action = player(*observed)
            log.see(*observed, action)
            game.step(action)
        log.see(*game.observe(), None)
    return list(log.lines())


def baseline_lines(scenario: Scenario, seed: int, baseline: Baseline, sample: bool = False) -> list[str]:
    junction = junction_of(scenario)
    return logged_lines(scenario, seed, baseline.player(junction, seed), new_game_log(junction.lanes, sample))


def local_log(lines: list[str]) -> Log:
    log = parse("\n".join(lines).encode(), "a local game")
    if log.errors:
        raise RuntimeError(f"the game log failed in a local game: {log.errors[0]}")
    return log


def play_logged(scenario: Scenario, seeds: Sequence[int], baseline: Baseline, executor: Executor) -> list[LoggedGame]:
    playing = [executor.submit(in_worker, None, baseline_lines, scenario, seed, baseline) for seed in seeds]
    return [game for each in playing for game in local_log(each.result()).games]
