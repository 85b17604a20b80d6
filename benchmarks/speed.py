"""The figures in docs/speed.md. Needs the `bench` extra."""

import contextlib
import enum
import functools
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import psutil
import typer

from benchmarks import speed_jobs as jobs
from signalkit import seeds
from signalkit.arena.game import junction_of
from signalkit.arena.metrics import FULL_MARKS
from signalkit.arena.scenario import STEP_SECONDS, load_scenario, load_suite
from signalkit.files import merge, write_atomically
from signalkit.framework.loading import load_package
from signalkit.leaderboard.entries import Entry, load_entry
from signalkit.leaderboard.games import play_games, schedule
from signalkit.leaderboard.statistics import estimate, paired_difference
from signalkit.training.run import load_trained
from signalkit.training.trained import Trained
from signalkit.workers import Worker, open_executor

FAMILY = load_suite("platform-like")
WORLD = load_scenario("default")  # for comparisons with sumo-rl, which cannot follow the other worlds' signal rules
VALIDATION = [(WORLD, seed) for seed in seeds.VALIDATION[:8]]
TUNING = [(WORLD, seed) for seed in seeds.TUNING[:8]]
LEADERBOARD = schedule([WORLD])
RIVAL_FILE = Path("build/speed-rival.json")
SHORT_RUN_MINUTES = 0.6  # with start-up, about a third of the default two minutes

# sumo-rl's own settings, with the DQN of its single-junction example. Its times are in steps.
RIVAL_START = {
    "observation": "default",
    "reward": "diff-waiting-time",
    "scale": 1,
    "steps": 8,
    "min_green": 8,
    "dqn": {"learning_rate": 1e-3, "learning_starts": 0, "train_freq": 1, "target_update_interval": 500},
}
# Each is tried on top of the best settings so far.
RIVAL_CHANGES = [
    {},
    {"observation": "scaled", "decay": True, "dqn": {"gamma": 0.9, "train_freq": 4, "batch_size": 128}},
    {"observation": "near"},
    {"reward": "queue", "scale": 0.1},
    {"steps": 6, "min_green": 0},
    {"dqn": {"learning_rate": 3e-3, "target_update_interval": 200}},
]
RIVAL_TUNED = functools.reduce(merge, RIVAL_CHANGES[:5], RIVAL_START)  # what `rival` kept, when it last tuned


class Part(enum.StrEnum):
    DECISION = "decision"
    SIMULATION = "simulation"
    RIVAL = "rival"
    RACE = "race"
    SEEDS = "seeds"
    RELEASE = "release"
    CORES = "cores"
    MEMORY = "memory"


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def table(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def worker(package: Any = None) -> contextlib.closing[Worker]:
    return contextlib.closing(Worker(package))


def ask_rival(process: Worker, function: str, *args: Any) -> Any:
    return process.call(jobs.by_name, f"benchmarks.speed_rival:{function}", *args)


def scores_of(player: Trained | str, games: list[jobs.ScheduledGame]) -> list[float]:
    is_named = isinstance(player, str)
    entry = load_entry(player, junction_of(WORLD)) if is_named else Entry(player.name, "", player.package())
    with open_executor(1) as executor:
        return [outcome.result.platform_score for outcome in play_games([entry], games, executor)[0]]


def signalkit(*args: object) -> list[str]:
    return [sys.executable, "-m", "signalkit", *map(str, args)]


def decision(run: str, template: Path) -> None:
    with worker(load_trained(run).package()) as ours, worker(load_package(template, "target_dqn")) as theirs:
        frames = ours.call(jobs.filling_road, [0, 10, 25, 50, 100, 200, 400])
        rounds = [[side.call(jobs.decision_seconds, frames, 20) for side in (ours, theirs)] for _ in range(18)]
    rounds = rounds[3:]  # the networks are traced during the first rounds
    table("vehicles", f"{run}, µs", "the template's one, µs", "ratio")
    for index, (observation, _) in enumerate(frames):
        own, other = ([each[side][index] * 1e6 for each in rounds] for side in (0, 1))
        ratio = estimate(one / two for one, two in zip(own, other, strict=True))
        medians = (f"{statistics.median(times):.0f}" for times in (own, other))
        row(len(observation["frame_state"]["vehicles"]), *medians, f"{ratio:.2f}")


def simulation(run: str) -> None:
    with worker(load_trained(run).package()) as ours, worker() as theirs:
        sides = {
            f"leaderboard, {run}": lambda game: ours.call(jobs.leaderboard_rate, game, "agent"),
            "leaderboard, its networks alone": lambda game: ours.call(jobs.leaderboard_rate, game, "networks"),
            "leaderboard, no model": lambda game: ours.call(jobs.leaderboard_rate, game, "none"),
            "sumo-rl, DQN, the contest's scoring": lambda game: ask_rival(theirs, "rate", game, True, False),
            "sumo-rl, DQN": lambda game: ask_rival(theirs, "rate", game, False, True),
            "sumo-rl, DQN, its metrics off": lambda game: ask_rival(theirs, "rate", game, False, False),
        }
        games = [{name: side(game) for name, side in sides.items()} for game in LEADERBOARD[:16]]
    table("", "simulated s for each CPU second", "times sumo-rl with DQN", "outside SUMO")
    for name in sides:
        total, inside, steps = (sum(getattr(game[name], key) for game in games) for key in ("total", "sumo", "steps"))
        ratio = estimate(game["sumo-rl, DQN"].total / game[name].total for game in games)
        row(name, f"{steps * STEP_SECONDS / total:.0f}", f"{ratio:.2f}", f"{1 - inside / total:.0%}")


def train_rival(settings: dict[str, Any], moments: list[float]) -> Any:
    """In a new process, so that its start-up counts."""
    with worker() as process:
        return ask_rival(process, "train", settings, [WORLD], moments)


def tune_rival(seconds: float) -> dict[str, Any]:
    best, best_score = RIVAL_START, -1.0
    table("change", "decisions", "platform score, tuning games", "kept")
    with worker() as scorer:
        for change in RIVAL_CHANGES:
            settings = merge(best, change)
            ((_, decisions, weights),) = train_rival(settings, [seconds])
            found = estimate(ask_rival(scorer, "platform_scores", settings, weights, TUNING))
            row(change or "none", decisions, f"{found:.0f}", "yes" if found.mean > best_score else "no")
            if found.mean > best_score:
                best, best_score = settings, found.mean
    return best


def rival(best: dict[str, Any], seconds: float, checkpoints: int) -> None:
    """Its checkpoints are scored off the clock."""
    kept = train_rival(best, [seconds * number / checkpoints for number in range(1, checkpoints + 1)])
    with worker() as scorer:
        score = functools.partial(ask_rival, scorer, "platform_scores")
        table("CPU seconds", "decisions", "platform score, validation games")
        validations = [statistics.fmean(score(best, weights, VALIDATION)) for *_, weights in kept]
        for (spent, decisions, _), validation in zip(kept, validations, strict=True):
            row(f"{spent:.0f}", decisions, f"{validation:.0f}")
        spent, _, weights = kept[validations.index(max(validations))]
        record = {"seconds": spent, "validation": max(validations), "scores": score(best, weights, LEADERBOARD)}
    write_atomically(RIVAL_FILE, json.dumps(record | {"settings": best}))
    print(f"\nIts best came at {spent:.0f} s, and scores {estimate(record['scores']):.0f} on leaderboard games.")


def timed_training(out: Path, *options: object) -> tuple[Trained, float]:
    """The whole command on one core, and its CPU seconds."""
    start = jobs.tree_seconds()
    subprocess.run(signalkit("train", *options, "--cores", 1, "--out", out), check=True, stdout=subprocess.DEVNULL)
    spent = jobs.tree_seconds() - start
    return load_trained(out), spent


def race(scratch: Path) -> None:
    """For three seeds: whole training commands, longer each time, until one validates as well as the rival's best."""
    best = json.loads(RIVAL_FILE.read_bytes())
    print(f"The rival's best validates at {best['validation']:.0f}.")
    table("seed", "games for each model", "CPU seconds", "share of its time", "validation", "lead on leaderboard games")
    unchosen = "--set", "training.validations=0"  # the last weights are kept
    for seed in range(3):
        for games in (4, 6, 8, 12, 16, 32, 64):
            options = "--scenario", "default", "--games", games, "--seed", seed, *unchosen
            trained, spent = timed_training(scratch / f"race-{seed}-{games}", *options)
            validation = statistics.fmean(scores_of(trained, VALIDATION))
            won = validation >= best["validation"]
            lead = f"{paired_difference(scores_of(trained, LEADERBOARD), best['scores']):+.0f}" if won else ""
            row(seed, games, f"{spent:.0f}", f"{spent / best['seconds']:.3f}", f"{validation:.0f}", lead)
            if won:
                break


def five_seeds(scratch: Path) -> None:
    """Default training, twice as long each time, until its lead over `actuated` is clear of zero."""
    table("seed", "games for each model", "CPU seconds", "platform score over `actuated`")
    scheduled = functools.cache(lambda games: schedule(FAMILY, first_seed=1000 * games))  # new ones for each attempt
    actuated = functools.cache(lambda games: scores_of("actuated", scheduled(games)))
    for seed in range(5):
        for games in (20, 40, 80):
            trained, spent = timed_training(scratch / f"seed-{seed}-{games}", "--seed", seed, "--games", games)
            lead = paired_difference(scores_of(trained, scheduled(games)), actuated(games))
            row(seed, games, f"{spent:.0f}", f"{lead:+.0f}")
            if lead.mean > lead.margin:
                break


def run_script(checkout: Path, folder: Path, script: str, *options: object) -> float:
    """The CPU seconds of one of a checkout's scripts, which uses that checkout's own code and settings."""
    start = jobs.tree_seconds()
    command = [sys.executable, str(checkout / script), *map(str, options)]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
    return jobs.tree_seconds() - start


def release(scratch: Path, earlier: Path, training_seeds: int) -> None:
    """This checkout beside an earlier release. The earlier one's models play here from its own zips."""
    here, earlier = Path(__file__).resolve().parent.parent, earlier.resolve()
    evaluations = [run_script(each, scratch, "evaluate_local.py", "--no-store") for each in (earlier, here)]
    table("", "earlier release, CPU s", "this checkout, CPU s", "ratio")
    row("evaluate_local.py", *(f"{each:.1f}" for each in evaluations), f"{evaluations[1] / evaluations[0]:.2f}")
    if not training_seeds:
        return

    def lost_points(checkout: Path, *options: object) -> tuple[float, float]:
        folder = Path(tempfile.mkdtemp(dir=scratch))
        spent = run_script(checkout, folder, "train.py", "--out", "run", *options)
        run_script(checkout, folder, "submit.py", "run", "--out", "upload.zip")
        return spent, FULL_MARKS - statistics.fmean(scores_of(str(folder / "upload.zip"), schedule(FAMILY, 6)))

    table("seed", "earlier default run, CPU s", "lost points", "short run here, CPU s", "lost points", "ratios")
    for seed in range(training_seeds):
        old_seconds, old_lost = lost_points(earlier, "--seed", seed)
        seconds, lost = lost_points(here, "--seed", seed, "--minutes", SHORT_RUN_MINUTES)
        ratios = f"time {seconds / old_seconds:.2f}, lost points {lost / old_lost:.3f}"
        row(seed, f"{old_seconds:.0f}", f"{old_lost:.0f}", f"{seconds:.0f}", f"{lost:.0f}", ratios)


def cores(scratch: Path, games: int) -> None:
    """By the wall clock, so the machine must be idle."""
    table("command", "one core, s", "two cores, s", "speed-up")
    for command in (("train", "--games", games), ("evaluate", "shipped", "--games", games // 2)):
        seconds = []
        for count in (1, 2):
            start = time.perf_counter()
            folder = tempfile.mkdtemp(dir=scratch)  # which remembers no earlier games
            subprocess.run(signalkit(*command, "--cores", count), cwd=folder, check=True, stdout=subprocess.DEVNULL)
            seconds.append(time.perf_counter() - start)
        row(" ".join(map(str, command)), *(f"{each:.1f}" for each in seconds), f"{seconds[0] / seconds[1]:.2f}")


def memory(scratch: Path, options: str) -> None:
    """PSS counts a shared page once over the whole tree. Only Linux reports it."""
    command = signalkit("train", *shlex.split(options), "--cores", 2)
    start, spent, sizes = time.monotonic(), jobs.tree_seconds(), []
    training = psutil.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL)
    while training.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            sizes.append(sum(each.memory_full_info().pss for each in (training, *training.children(recursive=True))))
        time.sleep(2)
    if training.returncode:
        raise subprocess.CalledProcessError(training.returncode, command)
    minutes = (time.monotonic() - start) / 60
    table("up to minute", "peak PSS, MB")
    for sixth, part in enumerate(np.array_split(sizes, 6), start=1):
        row(f"{minutes * sixth / 6:.3g}", f"{part.max(initial=0) / 1e6:.0f}")
    print(f"\n{(jobs.tree_seconds() - spent) / 60:.1f} CPU-minutes")


def main(
    parts: Annotated[list[Part] | None, typer.Argument(help="By default all. `race` reads what `rival` left.")] = None,
    template: Annotated[Path | None, typer.Option(help="The contest's untouched 2026 package.")] = None,
    run: Annotated[str, typer.Option(help="Whose decisions and games are timed.")] = "shipped",
    trial_seconds: Annotated[float, typer.Option(help="0 takes the rival's settings as last tuned.")] = 30,
    rival_seconds: float = 600,
    checkpoints: int = 20,
    earlier: Annotated[Path | None, typer.Option(help="A checkout of release 0.1, for `release`.")] = None,
    training_seeds: Annotated[int, typer.Option(help="Of `release`. 0 compares only the evaluation.")] = 3,
    cores_games: int = 40,
    memory_options: Annotated[str, typer.Option(help="Of the training that `memory` watches.")] = "--minutes 60",
) -> None:
    parts = parts or list(Part)
    if Part.DECISION in parts and not template:
        raise typer.BadParameter("`decision` needs --template")
    if Part.RELEASE in parts and not earlier:
        raise typer.BadParameter("`release` needs --earlier")
    if Part.RACE in parts and Part.RIVAL not in parts and not RIVAL_FILE.exists():
        raise typer.BadParameter("run `rival` before `race`")
    if {Part.DECISION, Part.SIMULATION} & set(parts):
        print(f"Models in {run}: {load_trained(run).model.members}")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        measures = {
            Part.DECISION: lambda: decision(run, template),
            Part.SIMULATION: lambda: simulation(run),
            Part.RIVAL: lambda: rival(
                tune_rival(trial_seconds) if trial_seconds else RIVAL_TUNED, rival_seconds, checkpoints
            ),
            Part.RACE: lambda: race(scratch),
            Part.SEEDS: lambda: five_seeds(scratch),
            Part.RELEASE: lambda: release(scratch, earlier, training_seeds),
            Part.CORES: lambda: cores(scratch, cores_games),
            Part.MEMORY: lambda: memory(scratch, memory_options),
        }
        for part in filter(parts.__contains__, Part):
            print(f"\n## {part}")
            measures[part]()


if __name__ == "__main__":
    typer.run(main)
