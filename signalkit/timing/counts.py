"""A day's traffic counts, as each phase's flow in each interval."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from signalkit.errors import UserError, suggest
from signalkit.timing.intervals import read_intervals, time_columns
from signalkit.timing.table import NUMBER, Row, Table, plain, read_table
from signalkit.timing.times import HOUR, MINUTE, UNIT, unit_seconds

# Three digits after a point or a comma are left out, since they might be thousands.
COUNT = re.compile(r"\d{1,6}([.,](\d{1,2}|\d{4,}))?|\d([.,]\d+)?[eE]\+?0?\d")
PER_TIME = re.compile(rf"(?:(?:veh|vehicles?|pcus?|cars?|辆)\s*(?:/|per )|每)\s*(\d*)[ -]*({UNIT})|\b(?:v|pc)p(h)\b")


class Interval(NamedTuple):
    start: int  # s after midnight; more than a day when the counts run through the night
    end: int
    flows: list[float]  # each phase's critical flow, per hour


class Counts(NamedTuple):
    columns: list[list[str]]  # those read for each phase
    intervals: list[Interval]


def read_counts(path: Path, phases: Sequence[Sequence[str]] = ()) -> Counts:
    """`phases` names each phase's columns, one for each lane. The busiest lane gives the phase's flow."""
    table = read_table(path)
    when = time_columns(table)
    columns = _named_columns(table, phases) if phases else _only_columns(table, {*when.times, when.duration})
    intervals = [
        Interval(start, end, [max(_flow(table, row, lane, end - start) for lane in lanes) for lanes in columns])
        for row, start, end in read_intervals(table, when)
    ]
    return Counts([[table.header[lane] for lane in lanes] for lanes in columns], intervals)


def _only_columns(table: Table, skipped: set[int | None]) -> list[list[int]]:
    numbers = [each for each in range(len(table.header)) if each not in skipped]
    counted = [each for each in numbers if any(map(NUMBER.fullmatch, table.column(each)))]
    if len(counted) != 2:
        found = ", ".join(repr(table.header[each]) for each in counted)
        raise UserError(
            f"{table.path}: expected two columns of counts, but found {found or 'none'}. "
            "Name each phase's columns, like --phase north,south --phase east,west"
        )
    return [[each] for each in counted]


def _named_columns(table: Table, phases: Sequence[Sequence[str]]) -> list[list[int]]:
    names = [name.casefold() for name in table.header]
    for name in itertools.chain(*phases):
        if plain(name).casefold() not in names:
            raise UserError(f"{table.path}: there is no column {name!r}; {suggest(name, table.header)}")
        if names.count(plain(name).casefold()) > 1:
            raise UserError(f"{table.path}: two columns are named {name!r}. Rename one")
    return [[names.index(plain(name).casefold()) for name in lanes] for lanes in phases]


def _flow(table: Table, row: Row, column: int, seconds: int) -> float:
    name, cell = table.header[column], row.cells[column]
    if not COUNT.fullmatch(cell):
        raise table.error(
            row, f"{name!r:.40} is {cell!r:.40}. Write a count of 0 or more, without a thousands separator"
        )
    for heading in (cells[column] for cells in table.above[-2:] if len(cells) > column):
        per = PER_TIME.search(heading.lower())
        if per and int(per[1] or 1) * unit_seconds(per[2] or per[3]) != seconds:
            raise table.error(
                row,
                f"this row lasts {seconds / MINUTE:g} minutes, but its column says {heading!r:.40}. "
                "Give the number of vehicles in each row's own interval, and remove that unit",
            )
    return float(cell.replace(",", ".")) * HOUR / seconds
