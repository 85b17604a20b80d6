"""How much is left to win: entries beside a planner that knows each game's physics (docs/baselines.md).

python benchmarks/ceiling.py [--suite platform-like] [--games N] [--objective platform] [ENTRY]...
"""

import dataclasses
from typing import Annotated, Literal

import numpy as np
import typer

from signalkit.arena.game import junction_of
from signalkit.arena.metrics import FULL_MARKS, Result, ScoreWeights
from signalkit.arena.selection import select_scenarios
from signalkit.console import say, table
from signalkit.leaderboard.entries import load_entries
from signalkit.leaderboard.games import play_games, schedule
from signalkit.leaderboard.statistics import Estimate, estimate, paired_difference
from signalkit.planner import Effort, play_planned
from signalkit.workers import in_worker, open_executor

MEASURES = {"queue": "queue", "delay": "delay", "wait": "wait", "short": "short_switches"}


def lost_points(results: list[Result], objective: str) -> np.ndarray:
    scores = [each.platform_score if objective == "platform" else each.score(ScoreWeights()) for each in results]
    return FULL_MARKS - np.array(scores)


def ratio_of_means(top: np.ndarray, bottom: np.ndarray) -> Estimate:
    """For paired games. The interval comes from the delta method."""
    ratio = top.mean() / bottom.mean()
    return dataclasses.replace(estimate((top - ratio * bottom) / bottom.mean()), mean=ratio)


def main(
    entries: Annotated[list[str] | None, typer.Argument(help="Entries to compare. The default is shipped.")] = None,
    suite: str | None = None,
    scenario: list[str] | None = None,
    games: Annotated[int | None, typer.Option(help="For each scenario.")] = None,
    objective: Literal["platform", "score"] = "platform",
    beam: Annotated[int, typer.Option(min=1, help="Plans kept at each step.")] = 200,
    cores: int | None = None,
) -> None:
    scenarios = select_scenarios(suite, scenario, default_suite="platform-like")
    fixtures = schedule(scenarios, games)
    rivals = load_entries(entries or ["shipped"], junction_of(scenarios[0]))
    with open_executor(cores) as executor:
        effort = Effort(beam=beam)
        planning = [executor.submit(in_worker, None, play_planned, *game, objective, effort) for game in fixtures]
        results = {"planner": [game.result() for game in planning]}
        for rival, outcomes in zip(rivals, play_games(rivals, fixtures, executor), strict=True):
            if errors := [outcome.error for outcome in outcomes if not outcome.result]:
                raise SystemExit(f"{rival.name} could not play {len(errors)} games: {errors[0]}")
            results[rival.name] = [outcome.result for outcome in outcomes if outcome.result]
    ceiling, rows = lost_points(results["planner"], objective), []
    for name, played in results.items():
        lost = lost_points(played, objective)
        means = [f"{np.mean([getattr(each, measure) for each in played]):.2f}" for measure in MEASURES.values()]
        compared = [f"{paired_difference(lost, ceiling):+.1f}", f"{ratio_of_means(ceiling, lost):.3f}"]
        rows.append([name, *means, f"{estimate(lost):.1f}", *(compared if rows else ["", ""])])
    say(f"{len(fixtures)} games, with 95% intervals. The objective is `{objective}`.")
    say(table(["", *MEASURES, "lost points", "gap", "ratio"], rows))
    say("short: short switches. gap: lost points minus the planner's. ratio: the planner's lost points over these.")


if __name__ == "__main__":
    typer.run(main)
