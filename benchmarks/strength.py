"""A zip against the rule controllers, on games that neither was trained or tuned on.

python benchmarks/strength.py ZIP [PART]... [--run RUN] [--package PATH] [--earlier ZIP] [--cores N]

PART is contest, transfer, platform-like or extremes; by default all. RUN, the zip's source, adds its members alone.
PATH is the public 2025 package, and --earlier an earlier release's zip.
Games are kept in runs/leaderboard.sqlite, so a second call plays only new ones.
"""

import argparse
from collections import Counter

import numpy as np

from signalkit.arena.game import junction_of
from signalkit.arena.metrics import FULL_MARKS, ScoreWeights
from signalkit.arena.scenario import load_scenario, load_suite
from signalkit.leaderboard.entries import load_entries
from signalkit.leaderboard.games import play_games, schedule
from signalkit.leaderboard.statistics import estimate, paired_difference
from signalkit.leaderboard.store import open_store
from signalkit.workers import open_executor

FIRST_SEED = 100_000  # apart from the default leaderboard's games, which get looked at during development
RULES = ["lookahead", "actuated", "pi-light", "advanced-max-pressure", "max-pressure"]
WEAK = ["webster", "fixed", "random", "hold"]
GAMES = {"contest": 12, "transfer": 6, "platform-like": 12}  # for each scenario
FEWER_GAMES = {4: RULES[2:], 1: WEAK}  # for those that are further behind
MEASURES = {
    "score": (lambda result: result.score(ScoreWeights()), ".0f"),
    "platform score": (lambda result: result.platform_score, ".0f"),
    "queue": (lambda result: result.queue, ".2f"),
    "delay": (lambda result: result.delay, ".2f"),
    "speed": (lambda result: result.speed, ".3f"),
}


def values(outcomes, measure="platform score"):
    return np.array([MEASURES[measure][0](outcome.result) for outcome in outcomes])


def lost_ratio(ours, theirs):
    """Our lost points over theirs, with a 95% bootstrap interval over the paired games."""
    lost = FULL_MARKS - np.array([values(ours)[: len(theirs)], values(theirs)])
    draws = lost[:, np.random.default_rng(0).integers(len(theirs), size=(2000, len(theirs)))].sum(2)
    low, high = np.percentile(draws[0] / draws[1], [2.5, 97.5])
    return f"{lost[0].sum() / lost[1].sum():.2f} ({low:.2f}-{high:.2f})"


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|")


def compare(played, games):
    (_, ours), *others = played.items()
    print("\nzip:", ", ".join(f"{name} {estimate(values(ours, name)):{spec}}" for name, (_, spec) in MEASURES.items()))
    row("zip minus", "games", *MEASURES, "lost points, zip over it")
    for name, theirs in others:
        gaps = (
            format(paired_difference(values(ours, measure)[: len(theirs)], values(theirs, measure)), "+" + spec)
            for measure, (_, spec) in MEASURES.items()
        )
        row(name, len(theirs), *gaps, lost_ratio(ours, theirs))
    names = np.array([scenario.name for scenario, _ in games])
    for scenario in dict.fromkeys(names):
        scores = {name: values(played[name])[names == scenario] for name in RULES if len(played[name]) == len(ours)}
        best = max(scores, key=lambda name: scores[name].mean())
        row(scenario, best, format(paired_difference(values(ours)[names == scenario], scores[best]), "+.0f"))
    for name, outcomes in played.items():
        print(name, health(outcomes))
    votes = sum((Counter(outcome.votes) for outcome in ours), Counter())
    print("votes:", {split: f"{count / votes.total():.1%}" for split, count in votes.items()})


def responds_slowly(scenario):
    return any([*scenario.rules.action_delay, *scenario.rules.min_green, *scenario.rules.min_extension])


def health(outcomes):
    results = [outcome.result for outcome in outcomes]
    waits = [result.longest_wait for result in results]
    timeouts = sum(result.timed_out for result in results)
    return f"{timeouts} timeouts in {len(results)}; longest wait {max(waits):.0f} s (median {np.median(waits):.0f})"


def extremes():
    """A thousand games over every setting's whole range. One in ten has the strictest timeout and the most steps."""
    rng, ranges = np.random.default_rng(0), load_scenario("ranges")
    drawn = (
        "weather",
        "rush_hour",
        "speed_limit",
        "speeding_cars_rate",
        "max_waiting_cars",
        "max_waiting_cars_duration",
    )
    games = []
    for number in range(1000):
        settings = dict.fromkeys(drawn, -1) | {"max_step": round(np.exp(rng.uniform(np.log(100), np.log(2000))))}
        settings |= {kind: {"random_count": int(rng.integers(5))} for kind in ("traffic_accidents", "traffic_control")}
        if number % 10 == 0:
            settings |= {"max_waiting_cars": 150, "max_waiting_cars_duration": 80, "max_step": 2000}
        games.append((ranges.changed({"env_conf": settings}), 2 * FIRST_SEED + number))
    return games


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("zip")
    parser.add_argument("parts", nargs="*", default=[*GAMES, "extremes"])
    parser.add_argument("--run")
    parser.add_argument("--package")
    parser.add_argument("--earlier")
    parser.add_argument("--cores", type=int)
    options = parser.parse_args()
    junction = junction_of(load_scenario("default"))
    with open_executor(options.cores) as executor, open_store() as store:

        def play(names, games):
            return dict(zip(names, play_games(load_entries(names, junction), games, executor, store), strict=True))

        for part in options.parts:
            print(f"\n## {part}", flush=True)
            if part == "extremes":
                games = extremes()
                [ours] = play([options.zip], games).values()
                print("zip", health(ours))
                if lost := [game for game, outcome in zip(games, ours, strict=True) if outcome.result.timed_out]:
                    survived = [[not each.result.timed_out for each in row] for row in play(RULES, lost).values()]
                    print(
                        "of those, some rule controller survives", np.any(survived, axis=0).sum(), np.sum(survived, 1)
                    )
                continue
            scenarios, counts = load_suite(part), dict.fromkeys([options.zip, *RULES], GAMES[part])
            counts |= {name: count for count, names in FEWER_GAMES.items() for name in names}
            counts |= {options.earlier: GAMES[part]} if options.earlier else {}
            if part == "platform-like":
                counts |= {f"{options.run}#{member}": 6 for member in (1, 2, 3) if options.run}
                counts |= {options.package: 4} if options.package else {}
            played = {}
            for name, count in counts.items():
                played |= play([name], schedule(scenarios, count, FIRST_SEED))
            games = schedule(scenarios, GAMES[part], FIRST_SEED)
            compare(played, games)
            if part == "platform-like" and options.earlier:
                slow = [number for number, (scenario, _) in enumerate(games) if responds_slowly(scenario)]
                ours, theirs = ([played[name][number] for number in slow] for name in (options.zip, options.earlier))
                print(
                    f"late actions or a minimum green, {len(slow)} games, over the earlier zip:",
                    lost_ratio(ours, theirs),
                )


if __name__ == "__main__":
    main()
