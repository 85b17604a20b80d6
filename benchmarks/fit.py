"""How closely each world gives the results seen on the real platform. Prints the table in docs/scenarios.md."""

import random
from pathlib import Path

import typer

from signalkit.arena.game import play
from signalkit.arena.metrics import Result
from signalkit.arena.scenario import Scenario, load_suite
from signalkit.framework.loading import load_package
from signalkit.framework.runtime import evaluation_player
from signalkit.leaderboard.statistics import estimate
from signalkit.seeds import leaderboard_seeds
from signalkit.workers import in_worker, open_executor

MEASURES = ("platform_score", "queue", "delay", "wait")
# A mean of games, or the middle of a range. Dashboards round down, so 0.5 is added to the figures read from them.
PLATFORM = {
    "2025 package": (2031, 3.7, 5.1, 4.0),
    "random, 0-19 s": (1410, 7.3, 12.5, 11.3),
    "random, 23 s": (1235, 8.3, 18.0, None),
    "always phase 0": (757, 10.0, 57.0, 54.5),
    "mostly phase 2": (790, 12.0, 47.0, 45.5),
}
BLIND_PLAYERS = {
    "random, 0-19 s": lambda rng: [0, rng.randrange(4), rng.randint(0, 19)],
    "random, 23 s": lambda rng: [0, rng.randrange(4), 23],
    "always phase 0": lambda rng: [0, 0, 10],
    "mostly phase 2": lambda rng: [0, 2 if rng.random() < 0.8 else rng.choice([0, 1, 3]), rng.randint(8, 19)],
}


def play_as(name: str, world: Scenario, seed: int) -> Result:
    rng = random.Random(seed)
    player = (lambda *_: BLIND_PLAYERS[name](rng)) if name in BLIND_PLAYERS else evaluation_player(seed)
    return play(world, seed, player, trips=False)


def cell(figures: tuple[float | None, ...]) -> str:
    score, *others = figures
    return f"{score:.0f}: " + "/".join("?" if each is None else f"{each:.1f}" for each in others)


def main(package: Path, suite: str = "platform-like", games: int = 50, cores: int = 1) -> None:
    """PACKAGE is a checkout of github.com/handsomeZR-netizen/nju-traffic-practicum-coursework. Its code is run."""
    code, results = load_package(package, "diy"), {name: [] for name in PLATFORM}
    widest = dict.fromkeys(MEASURES, 0.0)
    print(f"| score: queue/delay/wait | {' | '.join(PLATFORM)} |\n{'|---' * (1 + len(PLATFORM))}|")
    print(f"| platform | {' | '.join(map(cell, PLATFORM.values()))} |")
    with open_executor(cores) as executor:
        for world in load_suite(suite):
            cells = []
            for name in PLATFORM:
                playing = [
                    executor.submit(in_worker, code, play_as, name, world, seed) for seed in leaderboard_seeds(1, games)
                ]
                played = [game.result() for game in playing]
                results[name] += played
                found = {measure: estimate(getattr(result, measure) for result in played) for measure in MEASURES}
                widest = {measure: max(widest[measure], each.margin / each.mean) for measure, each in found.items()}
                cells.append(cell(tuple(each.mean for each in found.values())))
            print(f"| `{world.name}` | {' | '.join(cells)} |", flush=True)
    print("\nWidest 95% intervals:", ", ".join(f"{measure} ±{share:.0%}" for measure, share in widest.items()))
    for name, played in results.items():
        print(f"Short switches, {name}: {estimate(result.short_switches for result in played):.1f}")


if __name__ == "__main__":
    from benchmarks import fit  # workers cannot import functions from __main__

    typer.run(fit.main)
