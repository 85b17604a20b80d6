"""Answers the questions of docs/questions.md, and writes that page.

python benchmarks/questions.py [--seconds 30] [--games 20] [--out runs/questions]
"""

import argparse
import dataclasses
import statistics
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from signalkit.arena.game import junction_of
from signalkit.arena.metrics import ScoreWeights
from signalkit.arena.scenario import load_scenario
from signalkit.files import nest, write_atomically
from signalkit.leaderboard.entries import Entry, load_entry
from signalkit.leaderboard.games import play_games, schedule
from signalkit.leaderboard.statistics import Estimate, estimate, paired_difference
from signalkit.training.model_file import join_models
from signalkit.training.recipe import load_recipe
from signalkit.training.run import Run, create_run, is_run
from signalkit.training.trained import Trained
from signalkit.training.trainer import train
from signalkit.workers import core_count, open_executor

PAGE = Path(__file__).parent.parent / "docs" / "questions.md"
SEEDS = (1, 2, 3)
GRID = ["position", "speed", "acceleration", "waiting", "signal"]
COMMON = {
    "features": GRID,
    "durations": [2, 5, 8],
    "teacher.name": None,
    "exploration.start": 0.3,
    "reward.terms": {"queue": 0.05, "delay": 0.05, "wait": 0.05, "speed": 0, "short_switch": 0, "decision": 0},
    "training.members": 1,
    "training.validations": 1,
    "training.validation_games": 1,
    # With no teacher and only seconds to learn in, the default learner is erratic. These settings are steadier.
    "longest_red": None,
    "network.activation": "relu",
    "exploration.end": 0.02,
    "learner.optimizer": "adam",
    "learner.rate": 0.002,
    "learner.weight_decay": 0,
    "learner.batch": 256,
    "learner.discount": 0.98,
}
FOR_DQN = {
    "learner.multi_step": 4,
    "learner.tau": 0.02,
    "learner.gap": 0.7,
    "learner.averaging": 0.005,
    "training.replay_ratio": 8,
}
DUELING = FOR_DQN | {"learner.target": "double"}
BASE = "Dueling Double DQN"
VARIANTS = {
    BASE: ("default", DUELING),
    "without acceleration and waiting time": ("default", DUELING | {"features": ["position", "speed", "signal"]}),
    "with lane and junction features": ("default", DUELING | {"features": [*GRID, "lanes", "junction"]}),
    "with pressure in the reward": ("default", DUELING | {"reward.terms.pressure": 0.025}),
    "Double DQN": ("double-dqn", FOR_DQN),
    "target DQN": ("target-dqn", FOR_DQN | {"learner.hard_update_every": 50}),
    "DQN": ("dqn", FOR_DQN),
    "A2C": ("a2c", {}),
}
QUESTIONS = [  # each with the variants that must be ahead of, and behind, each other for a yes
    ("Do acceleration and waiting time help?", [(BASE, "without acceleration and waiting time")]),
    ("Do lane and junction features hurt, as the 2024 write-up found?", [(BASE, "with lane and junction features")]),
    ("Is Dueling the best of the learners?", [(BASE, other) for other in ("Double DQN", "target DQN", "DQN", "A2C")]),
    ("Does pressure help the reward?", [("with pressure in the reward", BASE)]),
]
SCENARIO = load_scenario("ranges").changed(
    {"roads": {"lane_length": [100, 250]}, "demand": {"vehicles_per_hour": [500, 1500]}}
)


def trained(folder: Path, variant: str, seed: int, seconds: float) -> Trained:
    name, changes = VARIANTS[variant]
    folder /= f"{list(VARIANTS).index(variant)}-{seed}"
    recipe = load_recipe(name, nest(COMMON | changes))
    run = Run(folder) if is_run(folder) else create_run(folder, recipe, [SCENARIO], seed=seed, minutes=seconds / 60)
    if not run.finished:
        with open_executor(1) as executor:
            train(run, executor)
    return run.trained()


def verdict(gaps: list[Estimate]) -> str:
    if all(gap.clear_of_zero and gap.mean > 0 for gap in gaps):
        return "Yes"
    return "No" if any(gap.clear_of_zero and gap.mean < 0 for gap in gaps) else "Unclear"


def page(scores: dict[str, list[float]], fixed: float, vote: Estimate, seconds: float, games: int) -> str:
    answers = []
    for question, pairs in QUESTIONS:
        gaps = [paired_difference(scores[ahead], scores[behind]) for ahead, behind in pairs]
        told = "; ".join(f"{ahead} less {behind}: {gap:+.0f}" for (ahead, behind), gap in zip(pairs, gaps, strict=True))
        answers.append(f"| {question} | {verdict(gaps)} | {told} |")
    answers.append(f"| Does the vote beat its best member? | {verdict([vote])} | vote less best member: {vote:+.0f} |")
    rows = [
        f"| {name} | {estimate(each):.0f} | {', '.join(f'{score:.0f}' for score in each)} |"
        for name, each in scores.items()
    ]
    slow = [name for name, each in scores.items() if statistics.mean(each) <= fixed]
    beaten = f"These were still behind it: {', '.join(slow)}." if slow else "Every variant's mean was ahead of it."
    behind = sum(score <= fixed for each in scores.values() for score in each)
    beaten += f" Of the {len(scores) * len(SEEDS)} single models, {behind} were behind it."
    return "\n".join(
        [
            "# Which ideas help?",
            f"\n`python benchmarks/questions.py --seconds {seconds:g} --games {games}` makes this page.\n",
            "| question | answer | points, with 95% interval |\n|---|---|---|",
            *answers,
            "\n| variant | mean of the two scores | by seed |\n|---|---|---|",
            *rows,
            f"\n`fixed` scores {fixed:.0f} on the same games. {beaten}\n\n## Method\n",
            f"Each variant is one model, trained for {seconds:g} s on one core from each of three seeds. The base is "
            "the phase-shared network over the four-channel grid and the signal, with a reward of wait, queue and "
            "delay. It has no teacher, whose advice would hide the differences, and so its learner is a steadier one "
            "than the default's: Adam, a discount of 0.98 and samples of four decisions. Games come from `ranges`, "
            "kept to "
            f"lanes of 100-250 m and 500-1,500 vehicles/h. Every model plays the same {games} unseen games.\n",
            "Intervals are over the three seeds, paired by seed; an answer is unclear when one includes zero. The vote "
            "is that of the base's three models, against the one that scored best on these games, with an interval "
            "over the games. Short training favours whatever learns fastest, so the order may change with more.\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--cores", type=int, default=core_count())
    parser.add_argument("--out", type=Path, default=Path("runs/questions"))
    options = parser.parse_args()
    with ThreadPoolExecutor(options.cores) as pool:
        runs = {
            (variant, seed): pool.submit(trained, options.out, variant, seed, options.seconds)
            for seed in SEEDS
            for variant in VARIANTS
        }
    members = [runs[BASE, seed].result() for seed in SEEDS]
    team = dataclasses.replace(members[0], model=join_models([member.model for member in members]))
    players = [*(run.result() for run in runs.values()), team]
    entries = [Entry(each.name, each.name, each.package()) for each in players]
    with open_executor(options.cores) as executor:
        entries.append(load_entry("fixed", junction_of(SCENARIO)))
        outcomes = play_games(entries, schedule([SCENARIO], options.games), executor)
    *played, vote, fixed = (
        [(game.result.score(ScoreWeights()) + game.result.platform_score) / 2 for game in row] for row in outcomes
    )
    by_game = dict(zip(runs, played, strict=True))
    scores = {variant: [statistics.mean(by_game[variant, seed]) for seed in SEEDS] for variant in VARIANTS}
    best = max((by_game[BASE, seed] for seed in SEEDS), key=sum)
    text = page(scores, statistics.mean(fixed), paired_difference(vote, best), options.seconds, options.games)
    write_atomically(PAGE, text)
    print(text)


if __name__ == "__main__":
    main()
