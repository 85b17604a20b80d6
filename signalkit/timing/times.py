"""Times of day, ranges and durations as people write them, in English or Chinese.

dateutil reads each time. It knows neither ranges nor Chinese, so a cell is first rewritten and split for it.
Everything here raises ValueError for text that it cannot read.
"""

import re
from datetime import date, datetime
from typing import NamedTuple

from dateutil import parser

MINUTE, HOUR, HALF_DAY, DAY = 60, 3600, 43_200, 86_400

# Each word names twelve hours, from this hour on. So 中午11:30 is before noon, and 晚上12点 is midnight.
FIRST_HOURS = {
    r"(?<![a-z])(a\.? ?m|(?<=\d)a|(in the )?morning)\b\.?|凌晨|清晨|早晨|早上|上午|早": 0,
    r"\b(noon|midday)\b|中午|正午": 10,
    r"(?<![a-z])(p\.? ?m|(?<=\d)p|(in the )?(afternoon|evening))\b\.?|下午|午后|傍晚": 12,
    r"\b(at )?(mid)?night\b|[半午深]夜|[晚夜][上间間里裡晚]?": 17,
}
DAY_PART = re.compile("|".join(f"(?P<from{hour}>{words})" for words, hour in FIRST_HOURS.items()))
CLOCK = re.compile(r"(?<![\d:])(\d{1,2}):[0-5]\d(?!\d)")
TO = r"\s*(?:[-‐−–—~〜至到]+|\bto\b)\s*"
UNITS = {r"h(?:ours?|rs?)?|小时": HOUR, r"m(?:in(?:ute)?s?)?|分钟?": MINUTE, r"s(?:ec(?:ond)?s?)?|秒": 1}
UNIT = rf"(?:{'|'.join(UNITS)})(?![a-z])"

_DIGITS = dict(zip("零〇一二两三四五六七八九", "001223456789", strict=True))
_SPOKEN_MINUTES = {"半": "30", "1刻": "15", "3刻": "45"}
_AM_PM = r"\s*[ap]\.? ?m\b"
_REWRITES = [
    (r"""^['="]+|"$""", ""),  # Excel's ways to keep a time as text
    (r"(?<=\d)_|(?<=[a-z] \d\d) -(?= \d+:)|(?<=[a-z] \d) -(?= \d+:)", " "),  # between a date and its time
    (r" (utc|gmt|cet|[a-z]{1,2}[sd]t|uhr|hrs)([+-][\d:]+)?$", ""),  # times are taken as written, in any zone
    (r"(星期|周|礼拜)[一二三四五六日天]", " "),
    (f"[{''.join(_DIGITS)}]", lambda match: _DIGITS[match[0]]),
    (r"(\d?)十(\d?)", lambda match: (match[1] or "1") + (match[2] or "0")),
    (r"(\d+)\s*年\s*", r"\1/"),
    (r"(\d+)\s*月\s*(\d+)\s*[日号]", r"\1/\2 "),
    (
        r"(\d+)\s*[点點时時][整钟]?\s*(半|[13]刻|\d*)\s*分?(\d+秒)?",
        lambda match: f"{match[1]}:{_SPOKEN_MINUTES.get(match[2], match[2]):0>2}",
    ),
    (r"(?<![\d:])(\d{1,2})h(\d\d)\b", r"\1:\2"),
    (rf"(?<![\d:.])(\d{{1,2}})\.(\d\d)(?=({TO}[\d.]+)?{_AM_PM})", r"\1:\2"),
    (rf"(?<![\d:])(\d{{1,2}})(\s*o'clock|(?={_AM_PM}|\s*(noon|midnight)))", r"\1:00"),
    (rf"(?<![\d:/.-])(\d{{1,2}})(?={TO}\d{{1,2}}:)", r"\1:00"),  # 4-5 PM
    (rf"(^|{TO})(noon|midday|midnight)\b", r"\g<1>12:00 \2"),
    (r"(\d[t ]\d\d:\d\d:[\d.]+|\dt\d\d:\d\d) ?[+-]\d\d:?(00|30|45)$", r"\1"),  # a UTC offset is not the end of a range
]


class Time(NamedTuple):
    second: int  # after midnight
    has_day_part: bool  # such as PM or 下午
    day: date | None = None

    @property
    def may_be_afternoon(self) -> bool:
        """Whether a 12-hour clock would show the same in the other half of the day."""
        return not self.has_day_part and HOUR <= self.second < 13 * HOUR


def clock(seconds: int) -> str:
    return f"{seconds % DAY // HOUR:02}:{seconds % HOUR // MINUTE:02}"


def has_time(cell: str) -> bool:
    return not cell.isdecimal() and bool(CLOCK.search(_rewritten(cell)))


def read_times(cell: str) -> list[Time]:
    """One time, or the start and end of a range."""
    text = _rewritten(cell)
    if first := CLOCK.search(text):
        if not (CLOCK.search(text, first.end()) or re.match(rf"[:\d]*{TO}", text[first.end() :])):
            return [_time(text)]
        rest, end = re.split(TO, text[first.end() :], maxsplit=1)
        return [_time(text[: first.end()] + rest), _time(end)]
    if re.fullmatch(r"\d+([-/.])\d+\1\d+", text):  # some programs write midnight as the date alone
        return [_time(f"{text} 0:00")]
    raise ValueError(cell)


def span(start: Time, end: Time) -> tuple[Time, int]:
    """A range's start and its seconds. One PM serves both ends, as in 4:00-4:15 PM and 11:45-12:00 PM."""
    seconds = (end.second - start.second) % DAY or DAY
    if start.has_day_part and end.may_be_afternoon:
        return start, seconds % HALF_DAY or HALF_DAY
    if end.has_day_part and start.may_be_afternoon:
        seconds = seconds % HALF_DAY or HALF_DAY
        return Time((end.second - seconds) % DAY, True, start.day), seconds
    return start, seconds


def day_parts(text: str) -> set[int]:
    """The first hour of each part of the day that the text names."""
    return {int(str(match.lastgroup).removeprefix("from")) for match in DAY_PART.finditer(text.lower())}


def in_day_part(second: int, first_hour: int) -> int:
    """This time, or the one twelve hours from it."""
    return (first_hour * HOUR + (second - first_hour * HOUR) % HALF_DAY) % DAY


def unit_seconds(unit: str) -> int:
    return next(seconds for pattern, seconds in UNITS.items() if re.fullmatch(pattern, unit))


def read_duration(cell: str, unit: str | None) -> int:
    """Seconds, from `15 min`, `0:15` or a number in the column's `unit`."""
    if CLOCK.match(cell):
        return _time(cell).second
    match = re.fullmatch(rf"(\d{{1,6}}(?:[.,]\d+)?)[ -]*({UNIT})?\.?", cell.lower())
    if not match:
        raise ValueError(cell)
    number = float(match[1].replace(",", "."))
    # Nobody counts for under 5 minutes or for 5 hours, so a number alone shows its unit.
    return round(number * unit_seconds(match[2] or unit or ("min" if number < 300 else "s")))


def _rewritten(cell: str) -> str:
    """Every time in the cell has the form H:MM. Very long text is not a time."""
    text = cell.lower() if len(cell) < 100 else ""
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)  # type: ignore[call-overload]
    return text


def _time(text: str) -> Time:
    first_hours = day_parts(text)
    text = DAY_PART.sub(" ", text)
    clocks = list(CLOCK.finditer(text))
    if len(clocks) != 1 or len(first_hours) > 1 or re.search(rf"\d\s*{UNIT}", text[clocks[0].end() :]):
        raise ValueError(text)
    before, time = text[: clocks[0].start()], re.sub("^24:", "00:", text[clocks[0].start() :])
    try:
        moment = parser.parse(before + time, default=datetime.min, ignoretz=True)
    except (ValueError, OverflowError):
        if not re.search(r"\d[t\W]*$", before) or len(time) > 20:
            raise ValueError(text) from None
        # Only the date is strange: it is in another language, or is Excel's 1900/1/0.
        moment = parser.parse(time, default=datetime.min, ignoretz=True)
    written = moment.hour * HOUR + moment.minute * MINUTE + moment.second
    second = in_day_part(written, *first_hours) if first_hours else written
    if moment.hour > 12 and second != written:  # 16:00 AM
        raise ValueError(text)
    return Time(second, bool(first_hours), moment.date() if moment.year > 1900 else None)
