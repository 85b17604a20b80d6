from typing import Annotated

import typer

from signalkit.cli.game_options import Csv, Games, Json, RankBy, Ranking, Scenarios, Seed, Signal, Suite
from signalkit.console import say
from signalkit.errors import UserError


def leaderboard(
    suite: Suite = None,
    scenario: Scenarios = None,
    signal: Signal = None,
    games: Games = None,
    seed: Seed = 1,
    rank_by: Ranking = RankBy.SCORE,
    rename: Annotated[tuple[str, str] | None, typer.Option(metavar="NAME NEW", help="Rename an entry.")] = None,
    note: Annotated[
        tuple[str, float] | None, typer.Option(metavar="NAME SCORE", help="Note an entry's score on the real platform.")
    ] = None,
    remove: Annotated[
        str | None, typer.Option(metavar="NAME", help="Forget an entry's results. Its files stay.")
    ] = None,
    json: Json = None,
    csv: Csv = None,
) -> None:
    """Rank every entry evaluated so far, from the kept results. Nothing is played."""
    from signalkit.arena.metrics import FULL_MARKS
    from signalkit.arena.selection import select_scenarios
    from signalkit.leaderboard import evaluation, export, tables
    from signalkit.leaderboard.games import schedule
    from signalkit.leaderboard.standings import MEASURES
    from signalkit.leaderboard.store import PATH, open_store
    from signalkit.outputs import RESULTS_CSV, RESULTS_JSON, check_outputs

    if note and not abs(note[1]) <= FULL_MARKS:
        raise UserError(f"--note {note[0]} {note[1]:g}: a platform score is at most {FULL_MARKS:g}")
    check_outputs(("--json", json, RESULTS_JSON), ("--csv", csv, RESULTS_CSV), inputs=[PATH])
    if not PATH.exists():
        raise UserError(f"{PATH}: no results are kept here yet; run `signalkit evaluate` first")
    scheduled = schedule(select_scenarios(suite, scenario, signal), games, seed)
    with open_store() as store:
        if note:
            store.note(*note)
            say(f"Noted {note[1]:g} beside {note[0]}.")
        if rename:
            store.rename(*rename)
            say(f"Renamed {rename[0]} to {rename[1]} on the leaderboard. Its files keep their names.")
        if remove:
            store.remove(remove)
            say(f"Removed {remove}.")
        if (note or rename or remove) and not (json or csv):
            return
        board, others = evaluation.recall(store, store.listings(), scheduled, MEASURES[rank_by])
    export.write_files(board, json, csv)
    if board.standings:
        tables.show(board)
    if others:
        tables.show_unranked(others, len(scheduled))
    if not (board.standings or others):
        say("The leaderboard is empty.")
