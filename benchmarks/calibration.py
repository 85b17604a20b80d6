"""Calibrate from the logs of arenas with hidden settings. Prints the table in docs/calibration.md."""

import math
from concurrent.futures import Executor

import numpy as np
import typer

from signalkit.arena.conditions import Conditions
from signalkit.arena.demand import lane_flows
from signalkit.arena.scenario import STEP_SECONDS, Scenario, load_scenario
from signalkit.baselines import Baseline, load_baseline
from signalkit.calibration.calibrate import calibrate
from signalkit.calibration.driving import play_logged
from signalkit.calibration.logs import parse
from signalkit.files import nest
from signalkit.leaderboard.outcome import play_outcome
from signalkit.leaderboard.statistics import estimate
from signalkit.seeds import TRAINING, leaderboard_seeds
from signalkit.workers import in_worker, open_executor

LOGGED_GAMES = 10


def hidden_arena(seed: int) -> Scenario:
    """One draw from the training ranges, kept for every game. Odd ones charge extensions."""
    ranges = load_scenario("ranges")
    drawn, rng = Conditions(ranges.changed({"demand": {"drift": 0}}), seed), np.random.default_rng(seed)
    pinned: dict[str, object] = {}
    for table in ("roads", "demand", "drivers"):
        spans = [name for name, value in getattr(ranges, table) if isinstance(value, tuple)]
        pinned |= {f"{table}.{name}": Conditions(ranges, seed).draw(f"{table}.{name}") for name in spans}
    pinned |= {
        key: int(drawn.happens(key)) for key in ("roads.free_turn", "drivers.lane_changing", "rules.cut_integers")
    }
    pinned |= {
        "demand.unevenness": 0,
        "demand.split": dict(zip(ranges.junction.lanes, lane_flows(drawn, np.zeros(1))[:, 0], strict=True)),
        "drivers.following": [str(rng.choice(ranges.drivers.following))],
        "drivers.mix": {kind: rng.uniform(*span) for kind, span in ranges.drivers.mix.items()},
        "rules.extensions_are_switches": seed % 2 == 1,
    }
    return ranges.changed(nest(pinned))


def player_named(name: str) -> Baseline:
    """It extends by whole seconds, since half the arenas charge for each extension."""
    return load_baseline(name).changed({"interval": 1})


def scores(scenario: Scenario, baseline: str, games: int, executor: Executor) -> list[float]:
    player = player_named(baseline)
    playing = [
        executor.submit(in_worker, None, play_outcome, player, scenario, seed, False)
        for seed in leaderboard_seeds(1, games)
    ]
    return [game.result().result.platform_score for game in playing]


def main(
    first: int = 7,
    arenas: int = 6,
    games: int = 24,
    logger: str = "advanced-max-pressure",
    judge: str = "actuated",
    cores: int = 1,
) -> None:
    """`logger` plays the logged games. `judge` plays `games` others in each arena, hidden and calibrated."""
    default = load_scenario("default")
    print("| arena | drivers | vehicles/h | found | yellow, steps | found | extensions charged | found ", end="")
    print("| score | calibrated | error, % | default's error, % |\n" + "|---" * 12 + "|")
    with open_executor(cores) as executor:
        uncalibrated = np.mean(scores(default, judge, games, executor))
        for seed in range(first, first + arenas):
            hidden = hidden_arena(seed)
            lines = play_logged(hidden, TRAINING[seed * 100 :][:LOGGED_GAMES], player_named(logger), executor)
            logged, _ = parse("\n".join(lines).encode(), "log")
            found = default.changed(nest(calibrate(logged, executor).changes))
            true, local = (np.array(scores(each, judge, games, executor)) for each in (hidden, found))
            demand, found_demand = (each.demand.vehicles_per_hour[0] for each in (hidden, found))
            cells = [
                seed,
                f"{hidden.drivers.following[0]}, {hidden.roads.lane_length[0]:.0f} m",
                f"{demand:.0f}",
                f"{found_demand / demand - 1:+.1%}",
                *(math.ceil(each.roads.yellow[0] / STEP_SECONDS) for each in (hidden, found)),
                *("yes" if each.rules.extensions_are_switches else "no" for each in (hidden, found)),
                f"{true.mean():.0f}",
                f"{local.mean():.0f}",
                f"{estimate(100 * (local - true) / true.mean()):+.1f}",
                f"{100 * (uncalibrated / true.mean() - 1):+.0f}",
            ]
            print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    typer.run(main)
