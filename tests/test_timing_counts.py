"""Count files, as people and spreadsheets write them."""

from pathlib import Path

import pytest

from signalkit.errors import UserError
from signalkit.timing.counts import read_counts
from signalkit.timing.times import clock

SAMPLES = Path(__file__).parent / "samples"
CLEAN = "time,ns,ew\n07:00,65,118\n07:15,70,120\n07:30,81,99\n"


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (tmp_path / "counts.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path / "counts.csv"

    return save


def table(times, header="time"):
    """`times` holds each row's cells of time, with | between rows."""
    return f"{header},ns,ew\n" + "".join(f"{cells},60,120\n" for cells in times.split("|"))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("65", "65,0"),
        CLEAN.replace(",", "\t").replace("65", "6.5E+01"),
        "Main St, 4 March\n\n" + CLEAN + ",,\nTotal,216,337\nSource: loops\n",
        CLEAN.replace("ew\n", "ew\n,veh,veh\n"),
        CLEAN.partition("\n")[2],
        CLEAN.replace(",", "，").replace("65", "６５"),
        "# Exported: 2026-03-04\n" + CLEAN.replace("ns,ew", "1,2"),
        "Main St, east side, day 1\n" + CLEAN.replace(",", ";").replace("65;118", "65,0;118,0"),
        "time,ns,ew\n7:30 AM,81,99\n7:15 AM,70,120\n7:00 AM,65,118\n",
        CLEAN.replace("\n0", "\n2026-03-04T0"),
        "时段,南北,东西\n07:00-07:15,65,118\n07:15-07:30,70,120\n07:30-07:45,81,99\n",
    ],
)
def test_counts_read_the_same_however_they_were_saved(saved, text):
    assert read_counts(saved(text)).intervals == [
        (25200, 26100, [260, 472]),
        (26100, 27000, [280, 480]),
        (27000, 27900, [324, 396]),
    ]


def test_the_busiest_lane_gives_a_phases_flow_and_counts_may_cross_midnight(saved):
    path = saved("Time,N,E,S,W\n23:00,10,20,30,5\n00:00,9,2,3,4\n")
    counts = read_counts(path, [["n", "S"], ["E", "W"]])
    assert counts == ([["N", "S"], ["E", "W"]], [(82800, 86400, [30, 20]), (86400, 90000, [9, 4])])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("70", ""), "line 3: 'ns' is ''"),
        (CLEAN.replace("70", "-70"), "line 3: 'ns' is '-70'"),
        (CLEAN.replace("65,118", "n/a,n/a"), "line 2: 'ns' is 'n/a'"),
        (CLEAN.replace("07:00,65,118", "2026-03-04 07:00,?,?"), "line 2: 'ns' is '[?]'"),
        (CLEAN.replace("65,118", ","), "line 2: 'ns' is ''"),
        (CLEAN.replace("70", "1.070"), "thousands"),
        (CLEAN.replace("70", "1,070"), "line 3: 4 cells for 3 columns"),
        (CLEAN.replace("07:15", "27:15"), "line 3: '27:15' is not a time"),
        (CLEAN.replace("07:30", "07:15"), "line 4: 07:15 is given twice"),
        (CLEAN.replace("07:30", "07:45"), "no row for 07:30"),
        ((SAMPLES / "counts.csv").read_text("utf-8").replace("\n09:00", "\n#09:00"), "no row for 09:00"),
        (CLEAN.replace("07:15", "07:01"), "add them up"),
        (CLEAN.replace("\n", ",7\n"), "--phase"),
        ("time,ns,ew\n07:00,1,2\n", "one row"),
        ("", "no row with a time"),
        (CLEAN.replace("ns", "南北").encode("gbk"), "UTF-8"),
        (CLEAN * 10_000, "over 100,000 cells"),
        (CLEAN * 110_000, "over 5 MB"),
    ],
    ids=lambda value: ascii(value[-24:]),
)
def test_faulty_counts_are_refused_with_their_cause(saved, text, cause):
    with pytest.raises(UserError, match=cause):
        read_counts(saved(text))


@pytest.mark.parametrize(
    ("times", "start", "minutes"),
    [
        ("4:00 PM|4:15 PM", "16:00", 15),
        ("4 p.m.|5 P.M.", "16:00", 60),
        ("4pm|4.30pm", "16:00", 30),
        ("4:00p|4:15p", "16:00", 15),
        ("PM 4:00|PM 4:15", "16:00", 15),
        ("16:00 PM|16:15 PM", "16:00", 15),
        ("4:00\u202fPM|4:15\xa0PM", "16:00", 15),
        ("4 o'clock in the afternoon|5 o'clock in the afternoon", "16:00", 60),
        ("11 am|noon|1 pm", "11:00", 60),
        ("11 pm|12 midnight|1 am", "23:00", 60),
        ("12:00 AM|12:15 AM", "00:00", 15),
        ("7:00 AM|7:15|7:30", "07:00", 15),
        ("12:00|11:45|11:30", "11:30", 15),
        ("23:45|24:00|0:15", "23:45", 15),
        ("16h00|16h15", "16:00", 15),
        ("0945|1000", "09:45", 15),
        ("下午4:00|下午 4:15", "16:00", 15),
        ("4:00:00 下午|4:15:00 下午", "16:00", 15),
        ("下午４：００|下午４：１５", "16:00", 15),
        ("４：００ＰＭ|４：１５ＰＭ", "16:00", 15),
        ("下午4点|下午4点一刻|下午四点半|下午4时45分00秒", "16:00", 15),
        ("十六时|十六时零五分|十六时十分|十六时十五分|十六时二十分", "16:00", 5),
        ("上午11点|中午12点|中午1点|下午两点", "11:00", 60),
        ("中午11:30|中午12:00", "11:30", 30),
        ("傍晚6:00|晚上7:00|晚8点", "18:00", 60),
        ("晚上11点|晚上12点|夜里1点|凌晨2点", "23:00", 60),
        ("凌晨12:00|凌晨0:15", "00:00", 15),
        ("早上7点|早7:30", "07:00", 30),
        ("4:00-4:15 PM|4:15-4:30 PM", "16:00", 15),
        ("4:00 PM – 4:15|4:15 PM to 4:30 PM", "16:00", 15),
        ("11:30-11:45 AM|11:45-12:00 PM|12:00-12:15 PM", "11:30", 15),
        ("11:45-12:00 AM|12:00-12:15 AM", "23:45", 15),
        ("12:45-1:00 PM", "12:45", 15),
        ("4-5 PM|5-6pm", "16:00", 60),
        ("下午4:00～4:15|下午4:15至4:30", "16:00", 15),
        ("下午4-5点|下午5点到6点", "16:00", 60),
        ("上午11:45-12:00|中午12:00—12:15", "11:45", 15),
        ("07:00-07:14|07:15:00-07:29:59", "07:00", 15),
        ("23:30-23:45|23:45-24:00", "23:30", 15),
        ("3/4/2026 4:00:00 PM|3/4/2026 4:15:00 PM", "16:00", 15),
        ('"Wed, March 4, 2026, 4:00 PM"|"March 4, 2026 at 4:15 PM"', "16:00", 15),
        ("Mi 4. März 2026 16:00|04.03.2026 16:15", "16:00", 15),
        ("2026年3月4日 星期三 下午4:00|2026年3月4日下午4点15分", "16:00", 15),
        ("March 04 - 16:00|2026-03-04_16:15|2026-03-04 16:30:00 UTC", "16:00", 15),
        ("3月4日16:00|3月4日 16:15", "16:00", 15),
        ("2026/3/4 下午 04:00:00|2026/3/4 下午 04:15:00", "16:00", 15),
        ("2026-03-04 4:00-4:15 PM|2026-03-04 16:15 - 2026-03-04 16:30", "16:00", 15),
        ("2026-03-04T16:00:00-05:00|2026-03-04 16:15:00.000-05:00", "16:00", 15),
        ("2026-03-04T16:00+08:00|2026-03-04T16:15:00Z", "16:00", 15),
        ("2026/3/4 23:45|2026/3/5|2026/3/5 0:15", "23:45", 15),
        ("2026/3/5|2026/3/5 0:15|2026/3/5 0:30", "00:00", 15),
        ("1900/1/0 16:00|1/0/1900 4:15 PM|1899-12-30 16:30:00", "16:00", 15),
        ("0.666666667|0.677083333|0.6875", "16:00", 15),
        ("46085.66667|46085.67708", "16:00", 15),
        ('="16:00"|="16:15"', "16:00", 15),
    ],
    ids=ascii,
)
def test_times_are_read_as_people_mean_them(saved, times, start, minutes):
    intervals = read_counts(saved(table(times))).intervals
    assert clock(intervals[0].start) == start
    assert [(each.end - each.start, each.flows[0]) for each in intervals] == [(60 * minutes, 3600 / minutes)] * len(
        times.split("|")
    )


@pytest.mark.parametrize(
    ("header", "times", "expected"),
    [
        ("time", "07:00-07:15|07:15-08:00", "07:00-07:15 240, 07:15-08:00 80"),
        ("start,end", "07:00,07:15|07:15,07:45", "07:00-07:15 240, 07:15-07:45 120"),
        ("to,from", "4:15 PM,4:00|4:45 PM,4:15", "16:00-16:15 240, 16:15-16:45 120"),
        ("开始时间,结束时间", "下午4:00,下午4:30", "16:00-16:30 120"),
        ("time,duration", "07:00,15|07:15,30", "07:00-07:15 240, 07:15-07:45 120"),
        ("time,duration", "07:00,0:15|07:15,00:30:00", "07:00-07:15 240, 07:15-07:45 120"),
        ("time,interval_s", "07:00,900|07:15,1800", "07:00-07:15 240, 07:15-07:45 120"),
        ("time,minutes", "07:00,15|07:15,30", "07:00-07:15 240, 07:15-07:45 120"),
        ("time,interval", "07:00,15|07:15,15", "07:00-07:15 240, 07:15-07:30 240"),
        ("time,counted for", "07:00,15 min|07:15,1 h", "07:00-07:15 240, 07:15-08:15 60"),
        ("时间,时长（小时）", "07:00,0.5", "07:00-07:30 120"),
        ("interval ending", "07:15|07:30", "07:00-07:15 240, 07:15-07:30 240"),
        ("PeriodEnd,minutes", "07:15,15|07:45,30", "07:00-07:15 240, 07:15-07:45 120"),
        ("Duration", "07:00-07:15", "07:00-07:15 240"),
        ("Time (Mon to Fri)", "07:00|07:15", "07:00-07:15 240, 07:15-07:30 240"),
        ("end_time", "12:00|24:00", "00:00-12:00 5, 12:00-00:00 5"),
        ("date,time,half", "2026-03-04,4:00,PM|2026-03-04,4:15,PM", "16:00-16:15 240, 16:15-16:30 240"),
        ("Night count\ntime", "2:00|2:15", "02:00-02:15 240, 02:15-02:30 240"),
        ("Saved at 4:12 PM\ntime", "7:00|7:15", "07:00-07:15 240, 07:15-07:30 240"),
    ],
    ids=ascii,
)
def test_a_rows_own_interval_is_used(saved, header, times, expected):
    intervals = read_counts(saved(table(times, header))).intervals
    assert ", ".join(f"{clock(start)}-{clock(end)} {flows[0]:g}" for start, end, flows in intervals) == expected


@pytest.mark.parametrize(
    ("header", "times", "cause"),
    [
        ("time", "07:00-07:15|08:00-08:15|09:00-09:15", "line 3: there is no row for 07:15-08:00.*Add the missing"),
        ("start,end", "07:00,07:15|08:00,08:15", "line 3: there is no row for 07:15-08:00"),
        ("time,duration", "07:00,15|08:00,15", "line 3: there is no row for 07:15-08:00"),
        ("time", "07:00-08:00|07:15-08:15", "line 3: '07:15-08:15' starts before the 60 minutes of line 2 end"),
        ("time,duration", "07:00-07:15,30", "line 2: the duration '30' does not fit"),
        ("time,duration", "07:00,15|07:15,long", "line 3: 'long' is not a duration"),
        ("start,end", "07:00,07:15|07:15,", "line 3: '' is not a time"),
        ("time", "12:30|12:45|1:00", "line 4: '1:00' follows '12:45'. Does it mean 13:00"),
        ("time", "4:00 PM|4:15", "line 3: '4:15' follows '4:00 PM'. Does it mean 16:15"),
        ("time", "12:45-1:00", "line 2: '12:45-1:00' lasts 12.25 hours.*AM or PM"),
        ("time (PM)", "4:00|4:15", "line 2: '4:00' has no AM or PM"),
        ("晚高峰\n时间", "5:00|5:15", "line 3: '5:00' has no AM or PM, but the file says '晚高峰'"),
        ("time", "16:00 AM|16:15 AM", "line 2: '16:00 AM' is not a time"),
        ("time", "nachmittags 4:00|nachmittags 4:15", "line 2: 'nachmittags 4:00' is not a time"),
        ("time", "7:00 15 min|8:00 15 min", "line 2: '7:00 15 min' is not a time"),
        ("time", "7;00|7:15|7:30", "line 2: '7;00' is not a time"),
        ("time", "seven|7:15|7:30", "line 2: 'seven' is not a time"),
        ("time", "#####|7:15|7:30", "line 2: '#####' is not a time"),
        ("time", "7.15|7.30", "line 2: '7.15' is not clearly a time of day. Write it like 07:15"),
        ("time", "0|900|1800", "line 2: '0' is not clearly a time"),
        ("time", "2026-03-04 07:00|2026-03-05 07:15", "line 3: .* is not on the same day"),
    ],
    ids=ascii,
)
def test_unclear_times_are_refused_with_the_line_the_value_and_the_fix(saved, header, times, cause):
    with pytest.raises(UserError, match=cause):
        read_counts(saved(table(times, header)))


def test_a_columns_unit_must_fit_the_intervals(saved):
    assert read_counts(saved(CLEAN.replace("ns", "ns (veh/15 min)"))).intervals[0].flows == [260, 472]
    with pytest.raises(UserError, match=r"line 2: this row lasts 15 minutes, but its column says 'ns .veh/h.'"):
        read_counts(saved(CLEAN.replace("ns", "ns (veh/h)")))
