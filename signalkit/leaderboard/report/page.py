"""The leaderboard's report."""

from collections.abc import Sequence
from pathlib import Path

from signalkit.errors import UserError
from signalkit.leaderboard.entries import Entry
from signalkit.leaderboard.report.curves import learning_curves
from signalkit.leaderboard.report.method import method_of
from signalkit.leaderboard.report.naming import names_of
from signalkit.leaderboard.report.rendering import render
from signalkit.leaderboard.report.replay import Replay
from signalkit.leaderboard.report.tables import View, formulas
from signalkit.leaderboard.report.wording import load_words
from signalkit.leaderboard.standings import MEASURES, Board
from signalkit.leaderboard.store import arena_version
from signalkit.outputs import REPORT, write_output

MOST_BYTES = 10_000_000


def write_report(board: Board, entries: Sequence[Entry], replay: Replay, path: Path, language: str = "en") -> Path:
    words = load_words(language)
    named = {standing.entry.name: entries[standing.index] for standing in board.standings}
    page = render(
        "report.html.j2",
        words,
        board=board,
        views=[View(board, measure) for measure in MEASURES.values()],
        formulas=formulas(board.weights, words),
        replay=replay,
        names=next((names_of(recording.site, recording.arms, words) for recording in replay.recordings), None),
        curves=learning_curves({name: entry.run for name, entry in named.items() if entry.run}, words),
        methods=[method_of(name, each.trained, each.run, words) for name, each in named.items() if each.trained],
        arena=arena_version(),
    )
    if len(page.encode()) >= MOST_BYTES:
        raise UserError(f"--report {path}: the page would be larger than 10 MB. Name fewer entries")
    return write_output(path, REPORT, page)
