"""When each row of counts starts, and how long it lasts."""

import itertools
import re
from typing import NamedTuple

from signalkit.timing.table import NUMBER, Row, Table
from signalkit.timing.times import (
    DAY,
    DAY_PART,
    HALF_DAY,
    HOUR,
    MINUTE,
    UNIT,
    Time,
    clock,
    day_parts,
    has_time,
    in_day_part,
    read_duration,
    read_times,
    span,
)

SHORTEST_INTERVAL = 300  # s; a plan must run for a few cycles
END_NAME = re.compile(r"(?<!week)(end(ing|time)?|stop|finish)(?![a-z])|^(time.?)?(to|until)(.?time)?$|结束|止")
START_NAME = re.compile(r"start|begin|from|开始|起")
DURATION_NAME = re.compile(r"duration|时长|持续|历时")
# These may also be the names of a column of times, or of row numbers.
LENGTH_NAME = re.compile(
    r"(count |time |统计|时间|采样)?(interval|period|length|间隔|周期)([ _]?length)?|min(utes|s)|seconds|分钟数?"
)
NAMED_UNIT = re.compile(rf"(?<![a-z])({UNIT})")
WRITE_AFTERNOON = "Write every time on the 24-hour clock, or with AM or PM"


class TimeColumns(NamedTuple):
    times: list[int]  # one, or the start and the end
    duration: int | None
    day_part: int | None  # AM or PM, in a column of its own


class TimedRow(NamedTuple):
    row: Row
    text: str  # its time, as written
    time: Time
    is_end: bool  # whether that time is the end of the interval, and not its start
    seconds: int | None  # None if the row does not say

    @property
    def length(self) -> int:
        return self.seconds or 0

    def from_its_start(self) -> "TimedRow":
        if not self.is_end:
            return self
        return self._replace(time=Time((self.time.second - self.length) % DAY, True), is_end=False)


def time_columns(table: Table) -> TimeColumns:
    numbers = range(len(table.header))
    times = [each for each in numbers if _mostly_times(table.column(each))]
    duration = next((each for each in numbers if [each] != times and _holds_durations(table, each)), None)
    times = [each for each in times if each != duration]
    if not 0 < len(times) < 3:
        found = ", ".join(repr(table.header[each]) for each in times) or "none"
        raise table.error(table.rows[0], f"expected one column of times, or a start and an end, but found {found}")
    parts = (each for each in numbers if each not in times and DAY_PART.fullmatch(table.column(each)[0].lower()))
    return TimeColumns(sorted(times, key=lambda each: _is_end(table.header[each])), duration, next(parts, None))


def read_intervals(table: Table, columns: TimeColumns) -> list[tuple[Row, int, int]]:
    """Each row with its start and end, from first to last. The seconds go past DAY after midnight."""
    rows = [_timed(table, columns, row) for row in table.rows]
    _check_afternoon(table, rows)
    rows, steps = _by_start(table, rows)
    if len(rows) == 1 and rows[0].seconds is None:
        raise table.error(rows[0].row, "one row does not show how long an interval is. Write it like 07:00-07:15")
    rows = [each._replace(seconds=min(steps)) if each.seconds is None else each for each in rows]
    rows, steps = _by_start(table, [each.from_its_start() for each in rows])
    # The counts begin after the longest time without any. A whole day begins with its earliest row.
    last = max(reversed(range(len(rows))), key=lambda number: steps[number] - rows[number].length)
    rows, steps = rows[last + 1 :] + rows[: last + 1], steps[last + 1 :] + steps[: last + 1]
    _check_continuous(table, rows, steps)
    bounds = itertools.accumulate((each.length for each in rows), initial=rows[0].time.second)
    return [(each.row, *pair) for each, pair in zip(rows, itertools.pairwise(bounds), strict=True)]


def _by_start(table: Table, rows: list[TimedRow]) -> tuple[list[TimedRow], list[int]]:
    """The rows from midnight on, and the seconds from each to the next. The first follows the last."""
    rows = sorted(rows, key=lambda each: each.time.second)
    for before, after in itertools.pairwise(rows):
        if before.time.second == after.time.second:
            raise table.error(
                after.row,
                f"{clock(after.time.second)} is given twice (see line {before.row.line}). "
                f"Keep one day, with one row for each interval. {WRITE_AFTERNOON}",
            )
    seconds = [each.time.second for each in rows]
    return rows, [after - before for before, after in itertools.pairwise([*seconds, seconds[0] + DAY])]


def _mostly_times(cells: list[str]) -> bool:
    return 2 * sum(map(has_time, cells)) >= len(cells)


def _is_end(name: str) -> bool:
    return bool(END_NAME.search(name.lower())) and not START_NAME.search(name.lower())


def _holds_durations(table: Table, number: int) -> bool:
    name, cells = table.header[number].lower(), table.column(number)
    if DURATION_NAME.search(name) or all(re.fullmatch(rf"[\d.]+[ -]*{UNIT}", cell.lower()) for cell in cells):
        return True
    if not LENGTH_NAME.fullmatch(re.sub(rf"[ _(\[/]+{UNIT}[)\]]?$", "", name)):
        return False
    if NAMED_UNIT.search(name):
        return bool(NUMBER.fullmatch(cells[0]))
    return len(cells) > 1 and len(set(cells)) == 1 and cells[0][:1].isdigit()


def _timed(table: Table, columns: TimeColumns, row: Row) -> TimedRow:
    cells = [row.cells[each] for each in columns.times]
    if columns.day_part is not None:
        cells[0] += f" {row.cells[columns.day_part]}"
    times, text = [], " to ".join(cells)
    for cell in cells:
        try:
            times += read_times(cell)
        except ValueError:
            raise table.error(
                row, f"{cell!r:.60} is not a time of day. Write it like 16:15, 4:15 PM or 16:15-16:30"
            ) from None
    start, seconds = span(times[0], times[-1]) if len(times) > 1 else (times[0], None)
    if seconds and HALF_DAY < seconds < DAY:
        raise table.error(row, f"{text!r} lasts {seconds / HOUR:g} hours. {WRITE_AFTERNOON}")
    is_end = not seconds and _is_end(table.header[columns.times[0]])
    if columns.duration is None:
        return TimedRow(row, text, start, is_end, seconds and _whole(seconds))

    cell, unit = row.cells[columns.duration], NAMED_UNIT.search(table.header[columns.duration].lower())
    try:
        duration = read_duration(cell, unit[1] if unit else None)
    except ValueError:
        raise table.error(row, f"{cell!r:.40} is not a duration. Write it like 15 min") from None
    if duration > DAY or (seconds and _whole(seconds) != duration):
        raise table.error(row, f"the duration {cell!r} does not fit the time {text!r}. Correct one of them")
    return TimedRow(row, text, start, is_end, duration)


def _whole(seconds: int) -> int:
    """07:00-07:14 and 07:00:00-07:14:59 include their last minute or second."""
    return next((seconds + last for last in (1, MINUTE) if (seconds + last) % SHORTEST_INTERVAL == 0), seconds)


def _check_afternoon(table: Table, rows: list[TimedRow]) -> None:
    """Refuses times without AM or PM where the file suggests that they are in the afternoon."""
    starts = {each.time.second for each in rows}
    for before, after in itertools.pairwise(rows):
        later = after.time.second + HALF_DAY
        if after.time.may_be_afternoon and 0 < later - before.time.second <= HOUR and later % DAY not in starts:
            raise table.error(
                after.row, f"{after.text!r} follows {before.text!r}. Does it mean {clock(later)}? {WRITE_AFTERNOON}"
            )
    # A label with a clock time in it, such as "Saved at 4:12 PM", is about something else.
    labels = [cell for cells in [*table.above, rows[0].row.cells] for cell in cells if not re.search(r"\d:\d", cell)]
    meanings = {in_day_part(min(starts), hour): label for label in labels for hour in day_parts(label)}
    if (
        meanings
        and min(starts) not in meanings
        and min(starts) < HALF_DAY
        and all(each.time.may_be_afternoon for each in rows)
    ):
        said = f"the file says {meanings.popitem()[1]!r:.60}"
        raise table.error(rows[0].row, f"{rows[0].text!r} has no AM or PM, but {said}. {WRITE_AFTERNOON}")


def _check_continuous(table: Table, rows: list[TimedRow], steps: list[int]) -> None:
    """Each interval must end where the next one starts."""
    for each in rows:
        if each.length < SHORTEST_INTERVAL:
            raise table.error(
                each.row,
                f"the interval at {each.text!r} lasts only {each.length} s. "
                f"Take several rows and add them up to {SHORTEST_INTERVAL // MINUTE} minutes or more",
            )
    uncounted = steps[-1] - rows[-1].length
    # A day that lacks just one row is more likely a mistake than a day that starts after that row.
    one_missing = len(rows) > 2 and uncounted == rows[-1].length and rows[0].time.second >= steps[-1]
    following = rows[1:] + rows[:1] if one_missing or uncounted < 0 else rows[1:]
    for before, step, after in zip(rows, steps, following, strict=False):
        if step < before.length:
            raise table.error(
                after.row,
                f"{after.text!r} starts before the {before.length / MINUTE:g} minutes of line {before.row.line} end. "
                "Give intervals that do not overlap",
            )
        if step > before.length:
            missing = before.time.second + before.length
            raise table.error(
                after.row,
                f"there is no row for {clock(missing)}-{clock(before.time.second + step)}, between {before.text!r} "
                f"and {after.text!r}. Add the missing rows. If your rows are samples, repeat them to fill the gaps",
            )
        days = {before.time.day, after.time.day} - {None}
        if uncounted and len(days) > 1 and 0 < before.time.second < after.time.second:
            raise table.error(after.row, f"{after.text!r} is not on the same day as {before.text!r}. Keep one day")
