"""Finding the table of counts in a CSV file, among its titles, units, totals and notes."""

import csv
import io
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

import clevercsv

from signalkit.errors import UserError
from signalkit.timing.times import DAY, MINUTE, clock, has_time

MOST_BYTES, MOST_CELLS = 5_000_000, 100_000  # a day has at most 288 rows
DIALECT_SAMPLE = 20_000  # characters
NUMBER = re.compile(r"\d+([.,]\d+)?([eE]\+?\d+)?")
TOTAL = re.compile(r"((grand )?totals?|sum|合计|总计):?", re.IGNORECASE)
TIME_NAME = re.compile(r"time|\b(start|begin|from|end|to|interval|period)\b|时[间段刻]|开始|结束", re.IGNORECASE)


class Row(NamedTuple):
    line: int
    cells: list[str]


class Table(NamedTuple):
    path: Path
    above: list[list[str]]  # the rows above the counts: titles, names and units
    header: list[str]
    rows: list[Row]  # all as wide as the header

    def column(self, number: int) -> list[str]:
        return [row.cells[number] for row in self.rows]

    def error(self, row: Row, message: str) -> UserError:
        return UserError(f"{self.path}, line {row.line}: {message}")


def read_table(path: Path) -> Table:
    rows = _read_rows(path)
    if not any(_holds_counts(row.cells) for row in rows):
        _restore_times(path, rows)
    first = next((number for number, row in enumerate(rows) if _holds_counts(row.cells)), None)
    if first is None:
        raise UserError(f"{path}: found no row with a time and two counts, such as 07:15,65,118")
    model = rows[first].cells
    while first and _ends_with_faulty_row([row.cells for row in rows[max(0, first - 2) : first]], model):
        first -= 1
    above = [row.cells for row in rows[:first]]
    # The names may have a row of units under them, or a title above.
    headings = [cells for cells in reversed(above[-2:]) if len(cells) >= len(model)]
    unnamed = [f"column {number + 1}" for number in range(len(model))]
    header = max(headings, key=lambda cells: len(set(cells[: len(model)]) - {""}), default=unnamed)
    body = [row for row in rows[first:] if row.cells != header and not any(map(TOTAL.fullmatch, row.cells))]
    while len(body) > 1 and sum(map(bool, body[-1].cells)) == 1 and not _starts_with_time("".join(body[-1].cells)):
        body.pop()  # a note under the table
    table = Table(path, above, header, [Row(line, cells + [""] * (len(header) - len(cells))) for line, cells in body])
    for row in table.rows:
        if len(row.cells) > len(header):
            raise table.error(row, f"{len(row.cells)} cells for {len(header)} columns. Is there a comma in a count?")
    return table


def plain(text: str) -> str:
    """Full-width digits, letters and spaces become ordinary ones."""
    return unicodedata.normalize("NFKC", text).strip()


def _read_rows(path: Path) -> list[Row]:
    too_much = "Keep one day's counts at one junction"
    if path.stat().st_size > MOST_BYTES:
        raise UserError(f"{path}: the file is over {MOST_BYTES // 1_000_000} MB. {too_much}")
    try:
        text = path.read_text(encoding="utf-8-sig")
        # Titles and notes say nothing about the separator. A row of counts has at least three numbers.
        sample = [line for line in text[:DIALECT_SAMPLE].splitlines() if len(re.findall(r"\d+", line)) > 2]
        dialect = clevercsv.Detector().detect("\n".join(sample), delimiters=list(",;\t|，"))
        reader = csv.reader(io.StringIO(text), delimiter=(dialect and dialect.delimiter) or ",", skipinitialspace=True)
        rows = [Row(reader.line_num, [plain(cell) for cell in cells]) for cells in reader]
    except (UnicodeDecodeError, csv.Error, clevercsv.Error):
        raise UserError(f'{path}: this is not a CSV file in UTF-8. Save it again as "CSV UTF-8"') from None
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    rows = [row for row in rows if row.cells and not re.match("#(?![#A-Z/]+[0!?]*$)", row.cells[0])]  # not Excel's #N/A
    if sum(len(row.cells) for row in rows) > MOST_CELLS:
        raise UserError(f"{path}: the file has over {MOST_CELLS:,} cells. {too_much}")
    return rows


def _holds_counts(cells: list[str]) -> bool:
    if len(cells) < 3 or any(map(TOTAL.fullmatch, cells)) or not any(map(NUMBER.fullmatch, cells)):
        return False
    return any(map(has_time, cells))


def _starts_with_time(cell: str) -> bool:
    return has_time(cell[:6]) and not cell[:1].isalpha()


def _ends_with_faulty_row(above: list[list[str]], model: list[str]) -> bool:
    """Whether the last row above the counts holds counts with a mistake. It must not be skipped as a title."""
    if len(above[-1]) != len(model):
        return any(map(_starts_with_time, above[-1]))
    column = next(number for number, cell in enumerate(model) if has_time(cell))
    time, over_it = above[-1][column], "".join(above[0][column : column + 1])
    if not any(map(NUMBER.fullmatch, above[-1])) or TIME_NAME.search(time):
        return has_time(time)
    return bool(re.search(r"[\d#]", time) or TIME_NAME.search(over_it))


def _restore_times(path: Path, rows: list[Row]) -> None:
    """Under a name such as `time`, numbers stand for times: 0715, or Excel's 0.302083 of a day."""
    for number, (_, names) in enumerate(rows):
        for column in (column for column, name in enumerate(names) if len(names) > 2 and TIME_NAME.search(name)):
            below = [row for row in rows[number + 1 :] if re.match(r"\d", "".join(row.cells[column : column + 1]))]
            for row, time in zip(below, _as_times([row.cells[column] for row in below]), strict=True):
                row.cells[column] = time
            if below and not any(has_time(cell) for cell in below[0].cells):
                raise UserError(
                    f"{path}, line {below[0].line}: {below[0].cells[column]!r:.40} is not clearly a time of day. "
                    "Write it like 07:15. In Excel, give the column the Time format"
                )


def _as_times(cells: list[str]) -> list[str]:
    """Unchanged if the numbers could mean something else, such as hours or seconds."""
    if all(re.fullmatch(r"[012]\d[0-5][05](-[012]\d[0-5]\d)?", cell) for cell in cells):
        return [re.sub(r"(\d\d)(\d\d)", r"\1:\2", cell) for cell in cells]
    if all(map(NUMBER.fullmatch, cells)) and any(re.fullmatch(r"(0|\d{5})[.,]\d{4,}", cell) for cell in cells):
        minutes = [float(cell.replace(",", ".")) % 1 * DAY / MINUTE for cell in cells]
        if all(min(each % 1, -each % 1) < 0.1 for each in minutes):
            return [clock(round(each) * MINUTE) for each in minutes]
    return cells
