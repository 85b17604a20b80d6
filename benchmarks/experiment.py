"""Is `signalkit experiment` fast and honest? The figures of docs/experiment.md.

python benchmarks/experiment.py [--out runs/honesty] [--cores N] [--real VARIANT]

Trainings are stored, so a stopped benchmark continues. The time is that of a whole experiment only in an empty --out.
"""

import argparse
import contextlib
import itertools
import os
import subprocess
import sys
from pathlib import Path

import numpy as np

from signalkit import project
from signalkit.experiment.findings import Findings
from signalkit.experiment.request import Request
from signalkit.experiment.session import find_out
from signalkit.experiment.statistics import Gain
from signalkit.training.recipe import load_recipe
from signalkit.workers import core_count, open_executor

ZERO = '\n\n@feature("junction")\ndef zero(road, memory):\n    return [0.0]\n'
REAL = "features-=postponing"
DRAWS = 4000
SMALL_EXPERIMENTS, SMALL_SEEDS, SMALL_GAMES = 14, 3, 4  # such short trainings vary most, which is hardest for the test


def add_zero_feature() -> None:
    project.write_starter(Path())
    features = Path("feature/features.py")
    features.write_text(features.read_text(encoding="utf-8").removesuffix(ZERO) + ZERO, encoding="utf-8")


def do_nothing() -> list[str]:
    """Each gives other models, which are no better and no worse."""
    recipe = load_recipe()
    reordered = ",".join(reversed(recipe.features))
    return ["features+=zero", f"features=[{reordered}]", f"learner.rate={recipe.learner.rate * 1.0001:g}"]


def time_the_command(cores: int) -> None:
    subprocess.run([sys.executable, "-m", "signalkit", "experiment", "features+=zero", f"--cores={cores}"], check=True)
    times = os.times()
    print(f"The command took {times.children_user + times.children_system:.0f} CPU seconds.\n")


def show(name: str, gain: Gain) -> None:
    print(f"  {name:<50.50} {gain.mean:+6.1f} ±{gain.margin:<5.1f} {gain.verdict}")


def false_alarms(pool: np.ndarray, variants: int, rng: np.random.Generator) -> float:
    """`pool` is [side, seed]. Its sides are equal, so with each seed any one of them may be the base."""
    draws = (rng.permuted(pool, axis=0) for _ in range(DRAWS))
    gains = ([Gain((each - base).tolist(), variants) for each in others[:variants]] for base, *others in draws)
    return sum(any(gain.verdict != "unclear" for gain in each) for each in gains) / DRAWS


def small_experiments(findings: Findings) -> None:
    """Each has seeds, trainings and test games of its own."""
    differences = np.array([row.gain.differences for row in findings.rows])
    experiments = np.split(differences, SMALL_EXPERIMENTS, axis=1)
    alone = [Gain(row.tolist()).verdict != "unclear" for each in experiments for row in each]
    together = [any(Gain(row.tolist(), len(each)).verdict != "unclear" for row in each) for each in experiments]
    print(f"False alarms in small experiments: {sum(alone)} of {len(alone)} changes taken alone,")
    print(f"  and {sum(together)} of {len(together)} experiments with {len(differences)} at once.")


def found(pool: np.ndarray, real: np.ndarray, rng: np.random.Generator) -> float:
    """A bootstrap: seeds are drawn with replacement, each with one of the equal sides as its base."""
    sides, seeds = pool.shape
    right = "better" if real.mean() > pool.mean() else "worse"
    draws = (rng.integers(seeds, size=seeds) for _ in range(DRAWS))
    gains = (Gain((real[drawn] - pool[rng.integers(sides, size=seeds), drawn]).tolist()) for drawn in draws)
    return sum(gain.verdict == right for gain in gains) / DRAWS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/honesty"))
    parser.add_argument("--cores", type=int, default=core_count())
    parser.add_argument("--real", default=REAL, help="a variant that changes the score by about 20 points")
    options = parser.parse_args()
    options.out.mkdir(parents=True, exist_ok=True)
    with contextlib.chdir(options.out):
        add_zero_feature()
        time_the_command(options.cores)
        equal = ["base", *do_nothing()]
        with open_executor(options.cores) as executor:
            findings = find_out(Request([*equal[1:], options.real]).design(), executor)
            small = Request(equal[1:], seeds=SMALL_EXPERIMENTS * SMALL_SEEDS, games=SMALL_GAMES, first_seed=100)
            small_experiments(find_out(small.design(), executor))
    pool, real = np.array([findings.by_seed(name) for name in equal]), np.array(findings.by_seed(options.real))
    rng = np.random.default_rng(0)

    print("Each pair of the equal sides, as it was trained:")
    for first, second in itertools.combinations(range(len(equal)), 2):
        show(f"{equal[second]:.22} minus {equal[first]}", Gain((pool[second] - pool[first]).tolist()))
    print(f"False alarms in {DRAWS} experiments that share these {pool.size} trainings:")
    for variants in (1, len(equal) - 1):
        print(f"  {variants} at once: {false_alarms(pool, variants, rng):.1%}")
    print("A real change, against the mean of the equal sides:")
    show(options.real, size := Gain((real - pool.mean(axis=0)).tolist()))
    shifted = real - size.mean + np.copysign(20, size.mean)
    print(f"  found: {found(pool, real, rng):.1%}; shifted to exactly 20 points: {found(pool, shifted, rng):.1%}")


if __name__ == "__main__":
    main()
