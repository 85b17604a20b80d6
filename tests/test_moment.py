"""`signalkit.moment` and `signalkit explain`."""

import contextlib
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from leaderboard_helpers import furnish
from leaderboard_helpers import signalkit as command
from small_package import small_package

import signalkit

GAME = {"suite": "two.yaml", "scenario": "busy", "seed": 2}


@pytest.fixture(scope="module", autouse=True)
def folder(tmp_path_factory):
    with contextlib.chdir(furnish(tmp_path_factory.mktemp("时刻 moment"))):
        zipfile.ZipFile(Path(__file__).parent / "samples/run-1.zip").extractall("runs")
        yield


@pytest.fixture(scope="module")
def moments(folder):
    """Of two versions of the code, in one process."""
    for name in [name for name in sys.modules if name.startswith("agent_diy")]:  # from other tests' --debug
        del sys.modules[name]
    return {name: signalkit.moment(name, step=70, **GAME) for name in ("shipped", "run-1")}


def test_importing_signalkit_imports_nothing_heavy():
    code = "import signalkit, sys; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"numpy", "torch", "pydantic"} & set(modules)


@pytest.mark.parametrize("name", ["shipped", "run-1"])
def test_a_moment_is_what_the_agent_saw_before_it_acted(moments, name):
    moment = moments[name]
    frame = moment.observation["frame_state"]
    assert moment.step <= 70
    assert frame["frame_time"] == moment.step * 667
    assert (moment.memory.frame_no, moment.memory.phase) == (frame["frame_no"], moment.previous_phase)
    assert moment.road.count > 0
    standing = moment.road.by_lane(moment.road.standing)
    assert np.array_equal(moment.features["queues"][:, 1], standing)
    assert [phase for phase, _ in moment.votes] == moment.q_values.argmax(1).tolist()


def test_a_feature_in_the_checkout_can_be_tried_on_a_moment(moments):
    from feature.forecasts import departures

    moment = moments["shipped"]
    assert np.array_equal(departures(moment.road, moment.memory), moment.features["departures"])
    assert moment.importance.keys() == moment.features.keys()


def test_each_run_keeps_its_own_classes_and_leaves_no_modules_behind(moments):
    assert type(moments["shipped"].memory) is not type(moments["run-1"].memory)
    assert not [name for name in sys.modules if name.startswith("agent_diy")]


def test_a_package_gives_its_observation_and_action(tmp_path):
    small_package().unpack(tmp_path)
    moment = signalkit.moment(tmp_path, scenario=Path("short.yaml"), step=30)
    assert moment.phase == moment.observation["frame_state"]["frame_no"] // 70 % 4
    assert (moment.votes, moment.q_values, moment.features, moment.road) == ([], None, {}, None)


def test_explain_prints_the_moment_in_80_columns(moments):
    options = [each for key, value in GAME.items() for each in (f"--{key}", str(value))]
    printed, moment = command("explain", "shipped", *options, "--step", "70", "--feature", "queues"), moments["shipped"]
    assert all(f"{value:.3f}" in printed for value in moment.q_values.flat)
    assert all(name in printed for name in (*moment.features, *moment.columns["queues"], "lane 163"))
    assert max(map(len, printed.splitlines())) <= 80


def test_a_scenario_of_any_of_the_kits_suites_is_found_by_name():
    assert "does not tell its Q-values" in command("explain", "fixed", "--scenario", "rush-hour", "--step", "20")


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--scenario", "rush-huor"], "did you mean 'rush-hour'"),
        (["--scenario", "short.yaml", "--step", "100"], "steps 0 to 99"),
        (["--seed", "-1"], "leaderboard seeds run from"),
        (["--feature", "queues"], "no such feature"),
    ],
)
def test_a_mistake_gets_one_line(args, message):
    (line,) = command("explain", "fixed", *args, status=2).splitlines()
    assert message in line
