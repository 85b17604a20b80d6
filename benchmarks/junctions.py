"""Trip delay at RESCO's two single junctions. Prints the tables in docs/junctions.md.

It runs the commands that a user would, in the folder `--work`, and skips whatever is already done there.
"""

import csv
import json
import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import fmean
from typing import Any

import typer

from signalkit.arena import sumo
from signalkit.arena.metrics import mean_trip_delay
from signalkit.files import write_atomically
from signalkit.leaderboard.statistics import estimate, paired_difference

SEEDS = range(1, 16)
TIMES = {"own": {}, "resco": {"decide_every": 10, "yellow": 3, "sight": 200}}
# With a decision every 10 s a duration means nothing, and a game gives a third as many samples.
EVERY_TEN = ["durations=[10]", "learner.batch=256", "training.replay_ratio=32"]
TRAINING = {  # games for each member, and changes to the recipe
    "cologne1": {"own": (72, []), "resco": (32, EVERY_TEN)},
    "ingolstadt1": {"own": (72, []), "resco": (32, EVERY_TEN)},
}

# The best rule controllers for each kind of decision times, with wider ranges than the contest needs.
RULES = {"resco": ["advanced-max-pressure", "max-pressure"]}
RULES["own"] = [*RULES["resco"], "pi-light", "lookahead"]
MAX_RED = {"max_red": [60, 120, 600]}
RANGES = {
    "max-pressure": {"reach": (3, 12), "stay": (0.7, 6), "braking": (4, 30)},
    "advanced-max-pressure": {"reach": (1.5, 7), "weight": (1, 20), "queue_reach": (3, 14), "braking": (4, 30)},
    "pi-light": {"priority.first.reach": (5, 16), "hold.first.weight": (3, 30), "hold.first.if_within": (1.5, 5)},
    "lookahead": {"headway": (0.3, 1.5), "start_loss": (1.5, 6), "ageing": (0.1, 5), "switch_cost": (1, 40)},
}


def signalkit(*arguments: object) -> float:
    """Returns the CPU seconds that the command took; Windows reports 0."""
    before = os.times()
    command = [sys.executable, "-m", "signalkit", *map(str, arguments), "--cores", "1"]
    subprocess.run(command, check=True, stdout=sys.stderr)
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system


def write_yaml(name: str, content: dict[str, Any]) -> str:
    write_atomically(Path(f"{name}.yaml"), json.dumps(content, ensure_ascii=False))
    return f"{name}.yaml"


def trained(scenario: str, run: Path, games: int, changes: list[str]) -> float:
    """The CPU seconds of its training."""
    note = Path(f"{run}-cpu.txt")
    if not note.exists():
        sets = [word for change in changes for word in ("--set", change)]
        seconds = signalkit(
            "train", "--recipe", "trip-delay", "--scenario", scenario, "--games", games, "--out", run, *sets
        )
        write_atomically(note, str(seconds))
    return float(note.read_text(encoding="utf-8"))


def tuned(scenario: str, rule: str) -> Path:
    out = Path(f"{Path(scenario).stem}-rules", f"{rule}.yaml")
    if not out.exists():
        ranges = {key: {"low": low, "high": high, "log": True} for key, (low, high) in RANGES[rule].items()}
        space = write_yaml(f"{rule}-space", {"baseline": rule, "parameters": ranges | MAX_RED})
        sizes = ["--trials", 24, "--games", 2, "--confirm-games", 4]
        signalkit("tune", space, "--scenario", scenario, "--objective", "trip-delay", "--out", out, *sizes)
    return out


def played(scenario: str, *entries: object) -> dict[str, list[dict[str, str]]]:
    """Each entry's games, in the order of their seeds."""
    games = ["--seed", SEEDS.start, "--games", len(SEEDS)]
    signalkit("evaluate", *entries, "--scenario", scenario, *games, "--rank-by", "trip-delay", "--csv", "games.csv")
    by_entry = defaultdict(list)
    with Path("games.csv").open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file):
            by_entry[row["name"]].append(row)
    return by_entry


def column(games: list[dict[str, str]], key: str = "trip_delay") -> list[float]:
    return [float(game[key]) for game in games]


def plain_sumo(config: Path, seed: int) -> float:
    options = ["-c", str(config), "--seed", str(seed), "--tripinfo-output", "trips.xml", "--precision", "4"]
    options += ["--tripinfo-output.write-unfinished", "--tripinfo-output.write-undeparted", *sumo.KEEP_EVERY_VEHICLE]
    if fault := sumo.run("sumo", options, Path()):
        sys.exit(fault)
    return mean_trip_delay(Path("trips.xml"))


def against_plain_sumo(config: Path, programme: list[float]) -> str:
    plain = [plain_sumo(config, seed) for seed in SEEDS]
    same = sum(abs(ours - theirs) < 1e-6 for ours, theirs in zip(programme, plain, strict=True))
    gap = paired_difference(programme, plain)
    return f"{config.stem}: plain sumo {estimate(plain):.2f} s; the programme {gap:+.2f} s, the same on {same} seeds"


def show(where: str, name: str, games: list[dict[str, str]], programme: list[float]) -> None:
    delay = estimate(column(games))
    share, wait = delay.mean / fmean(programme), fmean(column(games, "longest_wait"))
    print(f"| {where} | {name} | {delay:.2f} | {share:.2f} | {wait:.0f} |", flush=True)


def main(folder: Path, work: Path = Path("runs/junctions"), shipped: bool = False) -> None:
    """FOLDER holds RESCO's cologne1 and ingolstadt1. With --shipped, only the untrained contest ensemble plays."""
    folder = folder.resolve()
    work.mkdir(parents=True, exist_ok=True)
    os.chdir(work)
    notes = []
    print("| junction | times | player | trip delay, s | share | longest wait, s |\n|---|---|---|---|---|---|")
    for junction, training in TRAINING.items():
        config = folder / junction / f"{junction}.sumocfg"
        own = played(str(config), "programme")["programme"]
        programme = column(own)
        if not shipped:
            show(f"{junction} | ", "programme", own, programme)
            notes.append(against_plain_sumo(config, programme))
        for times, settings in TIMES.items():
            name, where = f"{junction}-{times}", f"{junction} | {times}"
            scenario = write_yaml(name, {"network": {"file": str(config), **settings}})
            if shipped:
                show(where, "shipped", played(scenario, "shipped")["shipped"], programme)
                continue
            seconds = trained(scenario, Path(name), *training[times])
            results = played(scenario, name, *(tuned(scenario, rule) for rule in RULES[times]))
            for entry, games in results.items():
                show(where, "ensemble" if entry == name else entry, games, programme)
            ensemble = column(results.pop(name))
            rule = min(map(column, results.values()), key=fmean)
            gap = paired_difference(ensemble, rule)
            notes.append(f"{name}: {gap:+.2f} s ({gap.mean / fmean(rule):+.1%}) on the best rule; {seconds:.0f} CPU s")
    print("", *notes, sep="\n")


if __name__ == "__main__":
    typer.run(main)
