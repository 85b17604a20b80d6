"""A board as files: JSON, CSV, and the tracebacks of lost games."""

import csv
import io
import json
from pathlib import Path
from typing import Any

from signalkit import project
from signalkit.errors import UserError
from signalkit.files import write_atomically
from signalkit.leaderboard.standings import Board, Standing
from signalkit.leaderboard.store import ID_LENGTH
from signalkit.outputs import RESULTS_CSV, RESULTS_JSON, write_output

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def write_files(board: Board, json_path: Path | None, csv_path: Path | None) -> None:
    if (json_path or csv_path) and not board.standings:
        raise UserError(f"{json_path or csv_path}: not written, since no entry has played all of these games")
    if json_path:
        write_output(json_path, RESULTS_JSON, json.dumps(board.to_json(), indent=1) + "\n")
    if csv_path:
        write_output(csv_path, RESULTS_CSV, _csv(board).encode("utf-8-sig"))  # Excel needs the mark to read Chinese


def _csv(board: Board) -> str:
    """One line for each game of each entry."""
    rows = [
        {"rank": rank, "name": standing.entry.name} | row
        for rank, standing in enumerate(board.standings, start=1)
        for row in standing.rows
    ]
    text = io.StringIO()
    csv.writer(text).writerows([list(rows[0]), *(map(inert, row.values()) for row in rows)])
    return text.getvalue()


def inert(cell: Any) -> Any:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip(" \n").startswith(FORMULA_STARTS) else cell


def write_failures(standing: Standing) -> Path:
    path = project.FAILURES / f"{standing.entry.digest[:ID_LENGTH]}.txt"
    failed = [row for row in standing.rows if row["error"]]
    reports = [f"{standing.entry.name}, {row['scenario']}, seed {row['seed']}\n{row['error']}\n" for row in failed]
    write_atomically(path, "\n".join(reports))
    return path
