"""`signalkit timing`: plans for flows, schedules for counts, and their programmes in SUMO."""

import itertools
import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread

from signalkit.arena import sumo
from signalkit.arena.crossroads import network_of
from signalkit.arena.scenario import load_scenario
from signalkit.cli import main
from signalkit.errors import UserError
from signalkit.timing import model
from signalkit.timing.counts import Interval
from signalkit.timing.library import SHIPPED, library_path, read_library
from signalkit.timing.plans import choose_plan
from signalkit.timing.schedule import make_schedule
from signalkit.timing.settings import VARIANTS

SAMPLES = Path(__file__).parent / "samples"
LIBRARIES = [read_library(library_path(SHIPPED, variant)) for variant in VARIANTS]
LIBRARY = LIBRARIES[-1]
QUICK = ["--set", "learning.replicas=16"]
CLEAN = "time,ns,ew\n07:00,65,118\n07:15,70,120\n07:30,81,99\n"


@pytest.fixture
def timing(tmp_path, monkeypatch, capsys):
    """Runs the command in a folder with an awkward name, and gives its status and all it printed."""
    folder = tmp_path / "配时 plans"
    folder.mkdir()
    monkeypatch.chdir(folder)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["signalkit", "timing", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, "".join(capsys.readouterr())

    return run


def written(name="out.json"):
    return json.loads(Path(name).read_bytes())


def saved(text, folder=Path()):
    (folder / "counts.csv").write_bytes(text.encode() if isinstance(text, str) else text)
    return folder / "counts.csv"


@pytest.mark.parametrize(("cycle", "greens", "seconds"), [("variable", [10, 18], 38), ("fixed", [22, 38], 60)])
def test_flows_get_a_plan_with_even_saturations(timing, cycle, greens, seconds):
    status, output = timing("--flows", 260, 470, "--cycle", cycle, "--json", "out.json")
    plan = written()
    assert (status, plan["greens"], plan["cycle"]) == (0, greens, seconds)
    assert plan["saturations"] == pytest.approx([260 * seconds / 1600 / greens[0], 470 * seconds / 1600 / greens[1]])
    assert f"{greens[0]}, {greens[1]} s" in output


@settings(derandomize=True, deadline=None, max_examples=150, database=None)
@given(st.sampled_from(LIBRARIES), st.floats(0, 600), st.floats(0, 600), st.none() | st.integers(30, 110))
def test_any_flows_in_range_get_a_library_plan_that_clears_them(library, first, second, near_cycle):
    plan = choose_plan(library, (first, second), near_cycle)
    assert (plan.fault, plan.from_library) == (None, True)
    assert max(plan.shown_saturations) < 1


@pytest.mark.parametrize("library", LIBRARIES, ids=lambda library: library.variant.name)
def test_the_library_loses_little_against_trying_every_plan(library):
    greens, shares = model.actions(library.settings, library.variant.cycle), []
    for flows in itertools.product(range(25, 600, 50), repeat=2):
        rewards = model.rewards(library.settings, library.variant, np.array(flows), greens)
        shares.append(rewards[greens.tolist().index(choose_plan(library, flows).greens)] / rewards.max())
    assert np.mean(shares) > 0.98


def test_among_near_equals_the_cycle_nearest_a_neighbours_wins(timing):
    cycles = []
    for near_cycle in (30, 42, 110):
        timing("--flows", 260, 470, "--near-cycle", near_cycle, "--json", "out.json")
        cycles.append(written()["cycle"])
        assert min(written()["saturations"]) > 0.85 * max(written()["saturations"])
    assert cycles[0] < cycles[1] == 42 < cycles[2] < 60


def test_a_schedule_keeps_its_cycle_while_flows_barely_move():
    intervals = [Interval(0, 900, [260, 470 + wobble]) for wobble in (0, 40, -40, 30, -30)]
    assert len({choose_plan(LIBRARY, each.flows).cycle for each in intervals}) > 1
    assert len({period.plan.cycle for period in make_schedule(LIBRARY, intervals)}) == 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--flows 700 100", "--set most_flow=800"),
        ("--flows 900 900", "over capacity"),
        ("--flows 500 500 --set saturation_flow=1000 --set learning.replicas=16", "over capacity"),
        # The paper's formula gives 0.94 here, but the yellows leave too little green.
        ("--flows 750 750 --cycle fixed --set most_flow=1200", "over capacity"),
        ("--flows -1 100", "0 or more"),
        ("--flows nan 100", "0 or more"),
        ("--flows 1 1 --net . --phase a", "--net"),
        ("--set fixed_cycle=61", "fixed_cycle"),
        ("--set reward.band=[0.9,0.8]", "reward.band"),
        ("--set yellow=10", "yellow"),
        ("--set learning.rate=0.000001", "too much work"),
        ("--set learning.replica=3", "did you mean 'replicas'"),
    ],
)
def test_what_cannot_be_planned_is_refused_with_its_cause(timing, arguments, cause):
    status, output = timing(*arguments.split(), "--json", "out.json")
    assert status == 2
    assert cause in output
    assert not Path("out.json").exists()


def test_other_settings_are_learned_once_and_kept(timing):
    arguments = ["--flows", 900, 300, "--set", "most_flow=1200", *QUICK, "--json", "out.json"]
    assert timing(*arguments)[0] == 0
    assert max(written()["saturations"]) < 1
    kept = Path("dist/timing/variable-graded.json")
    learned_at = kept.stat().st_mtime_ns
    assert timing(*arguments, "--set", "near_equal=0")[0] == 0
    assert kept.stat().st_mtime_ns == learned_at


def test_learning_writes_four_libraries_and_the_pictures(timing):
    assert timing(*QUICK, "--set", "greens.step=10", "--out", "here", "--json", "out.json")[0] == 0
    for variant in VARIANTS:
        assert read_library(library_path(Path("here"), variant)).settings.greens.step == 10
    assert np.shape(written()["variable-graded"]["q"]) == (16, 25)
    for name in ("memberships", "convergence", "heat-maps", "panels-plain", "panels-graded"):
        assert imread(f"here/{name}.png").std() > 0.05


def test_the_first_library_format_still_opens_and_others_are_refused(tmp_path):
    sample = SAMPLES / "timing-library-1.json"
    assert choose_plan(read_library(sample), (400, 400)).greens == [30, 30]
    content = written(sample)
    for text, cause in [
        (json.dumps(content | {"version": 2}), "newer"),
        (json.dumps(content | {"plans": content["plans"] | {"1,1": [[1, 59]]}}), "learn it again"),
        ("[1, 2", "not a library"),
    ]:
        (tmp_path / "library.json").write_text(text, encoding="utf-8")
        with pytest.raises(UserError, match=cause):
            read_library(tmp_path / "library.json")


def test_columns_that_name_the_roads_may_come_in_either_order(timing):
    usual = timing("--counts", saved("time,north-south,east-west\n07:00,65,118\n07:15,70,120\n"))
    assert timing("--counts", saved("east-west,north-south,time\n118,65,07:00\n120,70,07:15\n")) == usual


def test_afternoon_counts_are_scheduled_in_the_afternoon(timing):
    status, output = timing("--counts", saved("time,ns,ew\n4:00-4:15 PM,65,118\n4:15-4:30 PM,70,120\n"), "--json", "o")
    assert status == 0
    assert [(row["start"], row["flows"]) for row in written("o")["schedule"]] == [
        ("16:00", [260, 472]),
        ("16:15", [280, 480]),
    ]
    assert "--begin 57600 --end 59400" in output


@pytest.mark.parametrize(
    ("arguments", "name"),
    [
        ("--counts counts.csv", "schedule.add.xml"),
        ("--counts counts.csv", "two-phase.net.xml"),
        ("--flows 1 1 --json mine/notes.json", "notes.json"),
        ("--flows 1 1 --set most_flow=700", "variable-graded.json"),
        ("", "panels-graded.png"),
        ("", "fixed-plain.json"),
    ],
)
def test_a_file_of_the_users_is_never_replaced(timing, arguments, name):
    saved(CLEAN)
    mine = Path("mine", name)
    mine.parent.mkdir()
    mine.write_bytes(b"my work")
    status, output = timing(*arguments.split(), "--out", "mine")
    assert (status, list(mine.parent.iterdir()), mine.read_bytes()) == (2, [mine], b"my work")
    assert name in output


def test_earlier_outputs_are_replaced(timing):
    for text in (CLEAN, CLEAN.replace("07:", "08:")):
        assert timing("--counts", saved(text), "--json", "out.json")[0] == 0
    assert written()["schedule"][0]["start"] == "08:00"
    assert 'programID="08:00"' in Path("dist/timing/schedule.add.xml").read_text("utf-8")


def test_intervals_that_no_plan_serves_are_marked_everywhere(timing):
    status, output = timing("--counts", saved(CLEAN.replace("70,120", "250,250").replace("81", "175")), "--json", "o")
    assert status == 1
    assert [row["fault"] for row in written("o")["schedule"]] == [None, "over capacity", "beyond the learned range"]
    assert all(text in output for text in ("OVER CAPACITY", "BEYOND THE LEARNED RANGE", "1 of 3 intervals"))
    assert 'programID="07:15-over-capacity"' in Path("dist/timing/schedule.add.xml").read_text("utf-8")


def lights_in_sumo(net, begin, end):
    """[(second, state)] at each change, as SUMO itself logs them."""
    log = '<additional><timedEvent type="SaveTLSSwitchStates" source="centre" dest="lights.xml"/></additional>'
    Path("log.add.xml").write_text(log, encoding="utf-8")
    command = [sumo.program("sumo"), "-n", net, "-a", "dist/timing/schedule.add.xml,log.add.xml", "--no-step-log"]
    run = subprocess.run([*command, "-b", str(begin), "-e", str(end)], capture_output=True, timeout=120, check=True)
    assert b"Warning" not in run.stderr
    lights = [(float(each.get("time")), each.get("state")) for each in ElementTree.parse("lights.xml").iter("tlsState")]
    return [next(same) for _, same in itertools.groupby(lights, lambda each: each[1])]


@pytest.mark.parametrize(
    ("counts", "cycle", "begin", "end", "between"),
    [
        ((SAMPLES / "counts.csv").read_text("utf-8"), "variable", 0, 86400, [("y", 3), ("r", 2)]),
        (CLEAN, "fixed", 25200, 27900, [("y", 3)]),
        (CLEAN, "variable", 25200, 27900, [("y", 3), ("r", 2)]),
    ],
    ids=["whole day", "fixed", "part of a day"],
)
def test_sumo_runs_every_cycle_of_the_schedule_whole(timing, counts, cycle, begin, end, between):
    assert timing("--counts", saved(counts), "--cycle", cycle, "--json", "out.json")[0] == 0
    schedule, lights = written()["schedule"], lights_in_sumo("dist/timing/two-phase.net.xml", begin, end)
    expected, second = [], begin
    while second < end:
        plan = schedule[(second - begin) * len(schedule) // (end - begin)]
        for state, green in zip(("GrGr", "rGrG"), plan["shown_greens"], strict=True):
            for light, seconds in [("G", green), *between]:
                expected.append((second, state.replace("G", light)))
                second += seconds
    assert lights == [each for each in expected if each[0] < end]


def test_a_programme_is_written_for_the_users_own_two_phase_signal_only(timing):
    Path("own.net.xml").write_bytes(network_of(load_scenario("two-phase").junction))
    Path("four.net.xml").write_bytes(network_of(load_scenario("ranges").junction))
    status, output = timing("--counts", saved(CLEAN), "--net", "own.net.xml", "--phase", "ew", "--phase", "ns")
    assert status == 0
    assert "Phase 1 takes its counts from 'ew', and serves north, south" in output
    assert lights_in_sumo("own.net.xml", 25200, 25220)[:2] == [(25200, "GrGr"), (25218, "yryr")]
    for options, cause in [
        ("--net four.net.xml", "timing plans are for two"),
        ("--net counts.csv", "not a SUMO network"),
        ("--net own.net.xml --signal center", "did you mean 'centre'"),
        ("--phase ns --phase ev", "no column 'ev'"),
    ]:
        status, output = timing("--counts", "counts.csv", *options.split())
        assert status == 2
        assert cause in output
