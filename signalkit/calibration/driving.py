"""How drivers start and follow. The platform is not SUMO, so these are adjusted until local games log the same."""

import runpy
from collections.abc import Sequence
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import numpy as np

from signalkit import project, seeds
from signalkit.arena.game import Game, junction_of
from signalkit.arena.scenario import STEP_SECONDS, Scenario
from signalkit.baselines import Baseline, load_baseline
from signalkit.calibration.logs import LoggedGame, parse, pooled
from signalkit.calibration.settings import FEWEST_SAMPLES
from signalkit.workers import in_worker

ROUNDS, GAMES = 4, 3
HALF_STEP = STEP_SECONDS / 2
SOFTEST_BRAKING = 2  # m/s²; drivers who lose more time than this in stopping creep up to the line, as IDM's do
# Each setting, the logged figure that shows it, and its limits.
KNOBS = {
    "acceleration": ("start_loss", 0.5, 10),
    "imperfection": ("cruise_loss", 0, 1),
    "braking": ("stop_loss", 2, 9),
    "startup_delay": ("launch", 0, 5),
    "headway": ("discharge", 0.7, 4),
}


def game_log_file() -> Path:
    return project.folder("agent") / "workflow" / "game_log.py"


def logged_lines(game_log: Path, scenario: Scenario, seed: int, baseline: Baseline) -> list[str]:
    """What the workflow would log of one game. Runs the contestant's file, so call it in a worker."""
    junction = junction_of(scenario)
    log, player = runpy.run_path(str(game_log))["GameLog"](junction.lanes), baseline.player(junction, seed)
    with Game(scenario, seed, trips=False) as game:
        while not game.over:
            observed = game.observe()
            action = player(*observed)
            log.see(*observed, action)
            game.step(action)
        log.see(*game.observe(), None)
    return list(log.lines())


def play_logged(scenario: Scenario, game_seeds: Sequence[int], baseline: Baseline, executor: Executor) -> list[str]:
    playing = [
        executor.submit(in_worker, None, logged_lines, game_log_file(), scenario, seed, baseline) for seed in game_seeds
    ]
    return [line for game in playing for line in game.result()]


def match_driving(games: Sequence[LoggedGame], scenario: Scenario, executor: Executor) -> dict[str, Any]:
    """The `drivers` settings that the log has enough samples for."""
    targets = {knob: pooled(games, figure) for knob, (figure, _, _) in KNOBS.items()}
    values = {knob: float(np.mean(getattr(scenario.drivers, knob))) for knob in KNOBS}
    measured = [knob for knob, target in targets.items() if target.samples >= FEWEST_SAMPLES]
    speed, following = scenario.env_conf.speed_limit, scenario.drivers.following
    if "acceleration" in measured:  # every other figure depends on it, so it must start near the mark
        values["acceleration"] = _limited("acceleration", speed / 2 / (abs(targets["acceleration"].value) + HALF_STEP))
    if "braking" in measured:
        following = ["IDM" if targets["braking"].value > speed / (2 * SOFTEST_BRAKING) else "Krauss"]
    scenario = scenario.changed({"drivers": {"following": following}})
    player = load_baseline("actuated").changed({"interval": 1})  # its queues are about as short as a trained agent's
    for _ in range(ROUNDS):
        lines = play_logged(scenario.changed({"drivers": values}), seeds.TUNING[:GAMES], player, executor)
        local, _ = parse("".join(lines).encode(), game_log_file())
        for knob in measured:
            if (here := pooled(local, KNOBS[knob][0])).samples:
                values[knob] = _limited(knob, _corrected(knob, values, here.value, targets[knob].value, speed))
    return {"following": following} | {knob: values[knob] for knob in measured}


def _limited(knob: str, value: float) -> float:
    _, least, most = KNOBS[knob]
    return round(float(np.clip(value, least, most)), 2)


def _corrected(knob: str, values: dict[str, float], here: float, target: float, speed: float) -> float:
    if knob == "acceleration":  # starting loses speed / (2 · acceleration), less half a step
        return values[knob] * (here + HALF_STEP) / (max(target, 0) + HALF_STEP)
    if knob == "imperfection":  # dawdling takes imperfection · acceleration · half a step off the speed
        return values[knob] + (target - here) * speed / (values["acceleration"] * HALF_STEP)
    if knob == "braking":  # stopping loses speed / (2 · braking)
        return 1 / max(1 / values[knob] + 2 * (target - here) / speed, 0.01)
    return values[knob] + 0.7 * (target - here)  # damped, since these times come in whole steps
