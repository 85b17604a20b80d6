import contextlib
from pathlib import Path
from typing import Annotated

import typer

from signalkit.cli.game_options import Cluster, Cores, Games, RankBy, Ranking, Scenarios, Seed, Signal, Suite
from signalkit.console import say
from signalkit.errors import UserError


def runs(
    compare: Annotated[
        tuple[str, str] | None, typer.Option(metavar="A B", help="Say which of two entries is better, and where.")
    ] = None,
    delete: Annotated[
        list[str] | None, typer.Option(metavar="RUN", help="Delete a run. Repeat it for several.")
    ] = None,
    restore: Annotated[
        tuple[str, Path] | None, typer.Option(metavar="RUN DIR", help="Write a run's code and recipe to a new folder.")
    ] = None,
    suite: Suite = None,
    scenario: Scenarios = None,
    signal: Signal = None,
    games: Games = None,
    seed: Seed = 1,
    rank_by: Ranking = RankBy.SCORE,
    cores: Cores = None,
    cluster: Cluster = None,
) -> None:
    """List the runs, with their scores and what changed from one to the next. Only --compare plays games."""
    from signalkit.arena.game import junction_of
    from signalkit.arena.selection import select_scenarios
    from signalkit.leaderboard import comparison, evaluation, history
    from signalkit.leaderboard.entries import distinct, load_entry
    from signalkit.leaderboard.games import schedule
    from signalkit.leaderboard.standings import MEASURES
    from signalkit.leaderboard.store import PATH, open_store
    from signalkit.training import housekeeping
    from signalkit.workers import open_executor

    if sum(map(bool, (compare, delete, restore))) > 1:
        raise UserError("give only one of --compare, --delete and --restore")
    if delete:
        say("\n".join(housekeeping.delete_runs(delete)))
        return
    if restore:
        recipe = housekeeping.restore_code(*restore)
        say(
            f"Wrote the code of {restore[0]} to {restore[1]}. To train it there: python train.py --recipe {recipe.name}"
        )
        return
    scenarios = select_scenarios(suite, scenario, signal)
    scheduled, junction = schedule(scenarios, games, seed), junction_of(scenarios[0])
    if not compare:
        with open_store() if PATH.exists() else contextlib.nullcontext() as store:
            history.show_runs(scheduled, store)
        return
    entries = distinct([load_entry(text, junction) for text in compare])
    with open_store() as store, open_executor(cores, cluster) as executor:
        board = evaluation.evaluate(entries, scheduled, executor, store, MEASURES[rank_by])
    comparison.show_comparison(board)
    history.show_changes(*entries)
    evaluation.tell_failures(board)
