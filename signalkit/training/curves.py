"""A run's learning curves, as a CSV file with one row for each point."""

import csv
import io
import json
from pathlib import Path
from typing import Any

from signalkit.errors import UserError

Point = dict[str, Any]
COLUMNS = ("games", "seconds", "updates", "validation", "baseline", "loss", "q_value", "exploration")


def curves_csv(points: list[Point]) -> str:
    columns = dict.fromkeys([*COLUMNS, *(name for point in points for name in point)])  # and reward/TERM for each term
    table = io.StringIO()
    writer = csv.DictWriter(table, columns, lineterminator="\n")
    writer.writeheader()
    writer.writerows(points)
    return table.getvalue()


def read_curves(path: Path) -> list[Point]:
    if not path.exists():
        return []
    try:
        rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
        return [{"validation": None} | {key: json.loads(text or "null") for key, text in row.items()} for row in rows]
    except (ValueError, TypeError):
        raise UserError(f"{path}: changed or damaged; restore it, or delete it") from None
