"""Every recipe at equal CPU time, beside tuned `max-pressure` on `platform-like`. Prints the table in docs/results.md.

python benchmarks/recipes.py [RECIPE]... [--seconds 60] [--seeds 1]
"""

import statistics
import tempfile
import time
from pathlib import Path
from typing import Annotated

import typer

from signalkit import project
from signalkit.arena.game import junction_of
from signalkit.arena.scenario import load_suite
from signalkit.arena.selection import select_scenarios
from signalkit.leaderboard.entries import load_entry
from signalkit.leaderboard.games import play_games, schedule
from signalkit.leaderboard.statistics import paired_difference
from signalkit.training.recipe import assign, load_recipe
from signalkit.training.run import create_run
from signalkit.training.trainer import train
from signalkit.workers import open_executor

FIRST_SEED = 300_000


def main(
    recipes: Annotated[list[str] | None, typer.Argument(help="By default all.")] = None,
    seconds: Annotated[float, typer.Option(help="CPU seconds for each training. The last weights are kept.")] = 60,
    seeds: int = 1,
    games: Annotated[int, typer.Option(help="In each world.")] = 4,
) -> None:
    worlds = load_suite("platform-like")
    # Everything runs in this process, so its CPU time is the training's, whatever else the machine does.
    with open_executor(debug=True) as executor, tempfile.TemporaryDirectory() as scratch:

        def scores(name: str) -> list[float]:
            entry = load_entry(name, junction_of(worlds[0]))
            [outcomes] = play_games([entry], schedule(worlds, games, FIRST_SEED), executor)
            return [outcome.result.platform_score for outcome in outcomes]

        rule = scores("max-pressure")
        print("| recipe | seed | games | platform score | minus `max-pressure` |\n|---|---|---|---|---|")
        for name in recipes or sorted(project.conf_names("recipes")):
            recipe = assign(load_recipe(name), ["training.validations=0"])
            scenarios = select_scenarios(recipe.training.suite, None, purpose="training")
            for seed in range(seeds):
                run = create_run(Path(scratch, f"{name}-{seed}"), recipe, scenarios, seed=seed, minutes=seconds / 60)
                train(run, executor, clock=time.process_time)
                ours, played = scores(str(run.folder)), run.result["games"] * recipe.training.members
                lead = paired_difference(ours, rule)
                print(f"| `{name}` | {seed} | {played} | {statistics.fmean(ours):.0f} | {lead:+.0f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
