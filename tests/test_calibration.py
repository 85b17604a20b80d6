import csv
import io
import json
import runpy
import subprocess
import sys
import textwrap
from pathlib import Path

import numpy as np
import pytest

from signalkit.arena.game import Game, junction_of
from signalkit.arena.scenario import load_scenario
from signalkit.baselines import load_baseline
from signalkit.calibration import logs
from signalkit.calibration.calibrate import calibrate, check_destination
from signalkit.calibration.driving import game_log_file, logged_lines
from signalkit.calibration.rules import check_rules, extensions_are_switches
from signalkit.calibration.settings import Estimates
from signalkit.errors import UserError

SAMPLE = Path(__file__).parent / "samples" / "game-log-1.txt"
LINES = SAMPLE.read_text(encoding="utf-8").splitlines()
GAMES, _ = logs.read_logs([SAMPLE])
GameLog = runpy.run_path(str(game_log_file()))["GameLog"]
DEFAULT = load_scenario("default")


def run_calibrate(folder, *arguments):
    command = [sys.executable, "-X", "utf8", "-m", "signalkit", "calibrate", *arguments, "--cores", "1"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=900, check=False)


def test_a_hidden_arena_is_recovered_from_its_log(tmp_path):
    hidden = DEFAULT.changed(
        {
            "env_conf": {"speed_limit": 13},
            "roads": {"lane_length": 220, "yellow": 4.5, "free_turn": 1},
            "demand": {"vehicles_per_hour": 1200, "bunching": 0.4},
            "drivers": {"acceleration": 2, "startup_delay": 1, "lane_changing": 0, "mix": {"car": 9, "truck": 1}},
            "rules": {"extensions_are_switches": True, "zero_seconds": [2]},
        }
    )
    player = load_baseline("max-pressure")
    lines = [line for seed in range(10) for line in logged_lines(game_log_file(), hidden, seed, player)]
    (tmp_path / "训练 日志.log").write_text("".join(f"12:00 INFO {line}\n" for line in lines), encoding="utf-8")

    done = run_calibrate(tmp_path, "训练 日志.log")

    assert done.returncode == 0, done.stderr
    found = load_scenario(tmp_path / "calibrated.yaml")
    assert found.demand.vehicles_per_hour[0] == pytest.approx(1200, rel=0.1)
    assert found.demand.bunching[0] == pytest.approx(0.4, abs=0.1)
    assert found.demand.split[8] > 2 * found.demand.split[9]
    assert found.roads.yellow[0] == 4.66  # 4.5 s takes seven steps
    assert (found.roads.lane_length[0], found.roads.free_turn, found.env_conf.speed_limit) == (220, 1, 13)
    assert found.drivers.acceleration[0] == pytest.approx(2, rel=0.15)
    assert found.drivers.startup_delay[0] == pytest.approx(1, abs=0.4)
    assert found.drivers.mix["truck"][0] == pytest.approx(10, abs=3)
    assert found.drivers.lane_changing == 0
    assert found.rules.extensions_are_switches
    assert found.rules.zero_seconds == [2]
    (disagreement,) = [line for line in done.stdout.splitlines() if "DISAGREES" in line]
    assert "extensions are charged" in disagreement
    check_destination(tmp_path / "calibrated.yaml")  # its own file may be written again


def test_the_log_needs_nothing_that_the_platform_may_withhold():
    scenario = DEFAULT.changed({"env_conf": {"max_step": 200}})
    junction = junction_of(scenario)
    told_all, told_little = GameLog(junction.lanes), GameLog(junction.lanes)
    player = load_baseline("fixed").player(junction, 0)
    with Game(scenario, 1) as game:
        while True:
            observation, extra_info = game.observe()
            action = None if game.over else player(observation, extra_info)
            told_all.see(observation, extra_info, action)
            frame = {key: observation["frame_state"][key] for key in ("frame_time", "vehicles")}
            known = ["score_info"] if game.over else [] if game.steps else ["init_state"]
            told_little.see(observation | {"frame_state": frame}, {key: extra_info[key] for key in known}, action)
            if game.over:
                break
            game.step(action)
        result = game.finish()
    assert told_little.lines() == told_all.lines()
    (logged,), _ = logs.parse("\n".join(told_little.lines()).encode(), "log")
    assert logged.ours[1:] == pytest.approx((result.delay, result.wait), abs=0.001)
    assert logged.short_switches[0] == result.short_switches
    assert GameLog(junction.lanes).lines() == []


@pytest.mark.parametrize("patience", [70, None])
def test_the_log_shows_whether_drivers_give_up(patience):
    scenario = DEFAULT.changed({"env_conf": {"max_step": 400}, "drivers": {"patience": patience}})
    games, _ = logs.parse("".join(logged_lines(game_log_file(), scenario, 1, load_baseline("hold"))).encode(), "log")
    found = Estimates(games, DEFAULT)
    assert found.changes["drivers.patience"] == patience
    assert "roads.yellow" not in found.changes
    assert any("never changed" in note for note in found.notes)


def test_a_log_of_format_1_still_opens():
    assert len(GAMES) == 2
    found = Estimates(GAMES, DEFAULT).changes
    assert (found["roads.lane_length"], found["roads.yellow"], found["env_conf.speed_limit"]) == (570, 3.33, 10)
    assert [check.agrees for check in check_rules(GAMES)] == [True] * 7


def as_csv(delimiter):
    text = io.StringIO()
    rows = [("时间", "内容"), *(("12:00", json.dumps({"message": line})) for line in LINES)]
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


SAVED_AS = {
    "prefixes and colours": "".join(f"\x1b[32m12:00 | INFO | aisrv:31 - {line}\x1b[0m 55\n" for line in LINES).encode(),
    "JSON in JSON": json.dumps([json.dumps({"log": line + "\n"}).replace("/", "\\/") for line in LINES]).encode(),
    "CSV with a BOM": as_csv(",").encode("utf-8-sig"),
    "semicolons in GBK": as_csv(";").encode("gbk"),
    "UTF-16": "\r\n".join(LINES).encode("utf-16"),
    "wrapped": "\n".join(textwrap.fill(line, 80) for line in LINES).encode(),
    "repeated, newest first": "\n".join(LINES[::-1] * 3).encode(),
    "cut, then whole": "\n".join([line[:90] for line in LINES] + LINES).encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_whatever_surrounds_the_lines_is_ignored(form):
    assert logs.parse(SAVED_AS[form], "log") == (GAMES, 0)


def test_a_cut_or_altered_line_loses_its_game_and_is_never_misread():
    first = LINES[0]
    for place in range(len(first)):
        for damaged in (first[:place], first[:place] + first[place + 1 :]):
            games, broken = logs.parse("\n".join([damaged, *LINES[1:]]).encode(), "log")
            assert (len(games), broken) == (1, 1)
            assert games[0] in GAMES


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line holds"),
        ("\n".join(line[:100] for line in LINES), "lines whole"),
        ("\n".join(LINES).replace("signalkit-game|1|", "signalkit-game|2|"), "newer signalkit"),
    ],
    ids=["empty", "cut", "newer"],
)
def test_a_useless_log_is_refused_with_the_cause(tmp_path, text, cause):
    (tmp_path / "task.log").write_text(text, encoding="utf-8")
    done = run_calibrate(tmp_path, "task.log")
    assert done.returncode == 2
    assert cause in done.stderr
    assert "task.log" in done.stderr
    assert not (tmp_path / "calibrated.yaml").exists()


def test_a_huge_log_is_refused(monkeypatch):
    monkeypatch.setattr(logs, "LARGEST_LOG", 100)
    with pytest.raises(UserError, match="keep only the lines"):
        logs.read_logs([SAMPLE])


def test_a_scenario_of_the_users_own_is_not_overwritten(tmp_path):
    (tmp_path / "mine.yaml").write_text("roads: {yellow: 4}", encoding="utf-8")
    done = run_calibrate(tmp_path, str(SAMPLE), "--out", "mine.yaml")
    assert done.returncode == 2
    assert (tmp_path / "mine.yaml").read_text(encoding="utf-8") == "roads: {yellow: 4}"


@pytest.mark.parametrize(
    ("changes", "cause"), [({"lanes": list(range(14))}, "junction"), ({"arrivals": [0] * 14}, "only 0 vehicles")]
)
def test_games_that_cannot_be_fitted_are_refused(changes, cause):
    with pytest.raises(UserError, match=cause):
        calibrate([game.model_copy(update=changes) for game in GAMES], executor=None)


def with_theirs(**factors):
    def changed(theirs):
        return theirs._replace(**{name: factor * getattr(theirs, name) for name, factor in factors.items()})

    return [game.model_copy(update={"theirs": changed(game.theirs)}) for game in GAMES]


@pytest.mark.parametrize(
    ("games", "words"),
    [
        (with_theirs(wait=0.5), "Mean wait"),
        (with_theirs(delay=0.5), "Mean delay"),
        (with_theirs(queue=2), "Mean queue"),
        (with_theirs(score=1.01), "formula"),
        (with_theirs(short_switches=100), "no reading that fits"),
        ([game.model_copy(update={"duration": (1000, 1000.0)}) for game in GAMES], "A step is 1.000 s"),
        ([game.model_copy(update={"extension_steps": logs.Mean(5, 20)}) for game in GAMES], "+5.0 steps"),
    ],
)
def test_another_reading_of_the_rules_is_reported(games, words):
    assert any(check.agrees is False and words in check.text for check in check_rules(games))
    assert not extensions_are_switches(games)


def test_games_with_no_score_leave_the_metrics_unchecked():
    assert [check.agrees for check in check_rules(with_theirs(score=0))] == [True, True, None]


def test_what_the_arena_cannot_show_is_noted():
    lengths = np.linspace(900, 3000, 14).tolist()
    busy = GAMES[1].model_copy(update={"length": lengths, "arrivals": [3 * count for count in GAMES[1].arrivals]})
    found = Estimates([GAMES[0], busy], DEFAULT)
    assert found.changes["roads.lane_length"] == 1000
    for words in ("nearest the arena offers", "900 to 3000 m", "Demand differs"):
        assert any(words in note for note in found.notes)
