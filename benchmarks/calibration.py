"""Calibrate from the logs of arenas with hidden settings. Prints the table in docs/calibration.md."""

import re
from concurrent.futures import Executor
from operator import attrgetter
from typing import Any
from unittest import mock

import numpy as np
import typer
from scipy.stats import geom, poisson

from signalkit.arena import demand
from signalkit.arena.conditions import Conditions
from signalkit.arena.game import junction_of, play
from signalkit.arena.scenario import STEP_SECONDS, Scenario, load_scenario
from signalkit.baselines import load_baseline
from signalkit.calibration.calibrate import BASE, calibrate
from signalkit.calibration.findings import Findings
from signalkit.calibration.local import logged_lines, new_game_log
from signalkit.calibration.logs import parse
from signalkit.files import nest
from signalkit.framework.package import Package
from signalkit.leaderboard.statistics import estimate
from signalkit.seeds import TRAINING, leaderboard_seeds
from signalkit.training.shipped import load_shipped
from signalkit.workers import Worker, open_executor

AIMS = {3: 6, 10: 3}  # logged games: the error of the score, in percent
# The arenas take turns: the scenario that each is drawn from, and what is changed in it.
KINDS: list[tuple[str, str, dict[str, Any]]] = [
    ("video game", "platform-ranges", {"rules.action_delay": [1, 2], "rules.min_green": [0]}),
    ("ordinary", "ranges", {"demand.vehicles_per_hour": [500, 1700]}),
    ("video game, heavy", "platform-ranges", {"demand.vehicles_per_hour": [1700, 2400], "rules.min_green": [2, 3, 4]}),
    ("ordinary, heavy", "ranges", {"demand.vehicles_per_hour": [1700, 2400]}),
]


def hidden_arena(seed: int) -> Scenario:
    """One draw from a scenario's ranges, kept for every game."""
    _, name, changes = KINDS[seed % len(KINDS)]
    ranges = load_scenario(name).changed(nest(changes))
    drawn, rng = Conditions(ranges, seed), np.random.default_rng(seed)
    pinned: dict[str, object] = {}
    for table in ("roads", "demand", "drivers"):
        keys = [f"{table}.{name}" for name, value in getattr(ranges, table) if isinstance(value, tuple)]
        pinned |= {key: drawn.draw(key) for key in keys}
    for key in ("roads.free_turn", "drivers.lane_changing", "rules.cut_integers"):
        pinned[key] = int(drawn.happens(key))
    for key in (
        "drivers.following",
        "rules.zero_seconds",
        "rules.action_delay",
        "rules.min_green",
        "rules.min_extension",
    ):
        pinned[key] = [rng.choice(attrgetter(key)(ranges)).item()]
    flows = demand.lane_flows(Conditions(ranges.changed({"demand": {"drift": 0}}), seed), np.zeros(1))
    pinned |= {
        "demand.unevenness": 0,
        "demand.split": dict(zip(ranges.junction.lanes, flows[:, 0].tolist(), strict=True)),
        "drivers.mix": {kind: rng.uniform(*span) for kind, span in ranges.drivers.mix.items()},
    }
    return ranges.changed(nest(pinned))


def agent_lines(scenario: Scenario, seed: int, shows_lights: bool) -> list[str]:
    """Runs in the shipped agent's worker. The real frames may have no lights that we can read."""
    from signalkit.framework.runtime import evaluation_player

    agent = evaluation_player(seed)

    def player(observation: Any, extra_info: Any) -> Any:
        if not shows_lights:
            observation["frame_state"]["phases"][0]["lights"] = []
        return agent(observation, extra_info)

    return logged_lines(scenario, seed, player, new_game_log(junction_of(scenario).lanes, sample=False))


def log_games(agent: Package, seed: int) -> list[list[str]]:
    from benchmarks import calibration  # by this name, since a worker cannot import __main__

    worker, hidden, shows_lights = Worker(agent), hidden_arena(seed), seed // len(KINDS) % 2 == 0
    try:
        games = TRAINING[seed * 100 :][: max(AIMS)]
        return [worker.call(calibration.agent_lines, hidden, game, shows_lights) for game in games]
    finally:
        worker.close()


def paired_arrivals(conditions: Conditions) -> list[tuple[float, int]]:
    """The same distribution as the arena's, drawn so that two similar demands share most of their vehicles."""
    seconds = np.arange(int(conditions.scenario.step_limit * STEP_SECONDS))
    bunching, lanes = conditions.draw("demand.bunching"), conditions.scenario.junction.lanes
    rates = demand.lane_flows(conditions, seconds) * (1 - bunching)
    chances = conditions.rng("arrivals").random(rates.shape)
    coming = []
    for lane, second in zip(*np.nonzero(chances > np.exp(-rates)), strict=True):
        rng = conditions.rng(f"{lane}/{second}")
        for _ in range(int(poisson.ppf(chances[lane, second], rates[lane, second]))):
            start, size = second + rng.random(), int(geom.ppf(rng.random(), 1 - max(bunching, 1e-9)))
            coming += [(float(start + place * demand.BUNCH_HEADWAY), lanes[lane]) for place in range(size)]
    return sorted(coming)


def scores(scenario: Scenario, judge: str, games: int) -> np.ndarray:
    baseline, junction = load_baseline(judge), junction_of(scenario)
    with mock.patch.object(demand, "arrivals", paired_arrivals):
        results = [play(scenario, seed, baseline.player(junction, seed)) for seed in leaderboard_seeds(1, games)]
    return np.array([result.platform_score for result in results])


def calibrated(logged: list[list[str]], executor: Executor) -> tuple[Scenario, Findings]:
    found = calibrate(parse("\n".join(line for game in logged for line in game).encode(), "log").games, executor)
    return load_scenario(BASE).changed(nest(found.changes)), found


def intervals_held(hidden: Scenario, found: Findings) -> list[bool]:
    """For each interval that `calibrate` printed, whether the hidden value lies in it."""
    spans = {key: re.fullmatch(r"([\d.]+) to ([\d.]+)", certainty) for key, (_, certainty) in found.rows.items()}
    return [float(span[1]) <= attrgetter(key)(hidden)[0] <= float(span[2]) for key, span in spans.items() if span]


def main(first: int = 104, arenas: int = 16, games: int = 16, heavy_games: int = 32, judge: str = "actuated") -> None:
    """The shipped agent plays the logged games. `judge` plays other games in each arena, hidden and calibrated.

    Where the aim is missed, `judge` also plays the hidden arena with only its demand replaced by the logged counts.
    """
    agent, held = load_shipped().package(), []
    print("| arena | kind | vehicles/h | score |", *(f"{count} games: demand, % | score, % |" for count in AIMS))
    print("|---" * (4 + 2 * len(AIMS)) + "|")
    with open_executor(1) as executor:
        for seed in range(first, first + arenas):
            hidden, logged, kind = hidden_arena(seed), log_games(agent, seed), KINDS[seed % len(KINDS)][0]
            true = scores(hidden, judge, heavy_games if "heavy" in kind else games)
            per_hour = hidden.demand.vehicles_per_hour[0]
            cells = [str(seed), kind, f"{per_hour:.0f}", f"{true.mean():.0f}"]
            for count, aim in AIMS.items():
                scenario, found = calibrated(logged[:count], executor)
                held += intervals_held(hidden, found)
                counted = {
                    "vehicles_per_hour": np.mean(scenario.demand.vehicles_per_hour),
                    "split": scenario.demand.split,
                }
                error = estimate(100 * (scores(scenario, judge, len(true)) - true) / true.mean())
                cells += [f"{100 * (counted['vehicles_per_hour'] / per_hour - 1):+.1f}", f"{error:+.1f}"]
                if abs(error.mean) > aim:
                    only_counts = scores(hidden.changed({"demand": counted}), judge, len(true))
                    cells[-1] = (
                        f"**{cells[-1]}** (counts alone: {estimate(100 * (only_counts - true) / true.mean()):+.1f})"
                    )
            print("|", " | ".join(cells), "|", flush=True)
    print(f"{sum(held)} of {len(held)} printed intervals hold the hidden value.")


if __name__ == "__main__":
    typer.run(main)
