import csv
import functools
import io
import itertools
import json
import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from arena_helpers import cycling, plain

from signalkit.arena.conditions import Conditions
from signalkit.arena.demand import arrivals
from signalkit.arena.game import Game
from signalkit.arena.scenario import STEP_SECONDS, load_scenario
from signalkit.baselines import load_baseline
from signalkit.calibration import fields, logs
from signalkit.calibration.calibrate import calibrate, measure
from signalkit.calibration.demand import measure_demand
from signalkit.calibration.driving import find_yellow_running
from signalkit.calibration.findings import Findings
from signalkit.calibration.local import baseline_lines, logged_lines, new_game_log
from signalkit.calibration.rules import check_rules, extensions_are_switches
from signalkit.errors import UserError
from signalkit.files import nest

SAMPLES = Path(__file__).parent / "samples"
SAMPLE = SAMPLES / "game-log-1.txt"
GAMES = logs.read_logs([SAMPLE]).games
LINES = (SAMPLES / "game-log-2.txt").read_text(encoding="utf-8").splitlines()
LOG = logs.read_logs([SAMPLES / "game-log-2.txt"])
BASE = load_scenario("ranges")
JUNCTION = BASE.junction
BRISK = {"acceleration": 7, "braking": 15, "headway": 0.8, "startup_delay": 0}
QUICK = load_baseline("advanced-max-pressure").changed({"min_green": 1, "interval": 0})  # it plays like our agent


def run_calibrate(folder, *arguments):
    command = [sys.executable, "-X", "utf8", "-m", "signalkit", "calibrate", *arguments, "--cores", "1"]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", timeout=900, check=False)


def parsed(lines):
    return logs.parse("\n".join(lines).encode(), "log")


def measured(scenario, baseline=QUICK):
    return measure(parsed(baseline_lines(scenario, 1, baseline)).games, BASE)


def test_a_hidden_arena_is_recovered_from_three_games(tmp_path):
    hidden = plain(
        env_conf={"speed_limit": 13},
        roads={"lane_length": 220, "yellow": 4.5, "free_turn": 1, "turn_speed": 7},
        demand={"vehicles_per_hour": 1200, "bunching": 0.4},
        drivers={"acceleration": 2, "braking": 5, "startup_delay": 1, "lane_changing": 0, "gap": 3},
        rules={"extensions_are_switches": True, "zero_seconds": [2], "action_delay": 1, "cut_integers": 1},
    ).changed({"drivers": {"mix": {"car": 9, "truck": 1}}})
    lines = [line for seed in range(3) for line in baseline_lines(hidden, seed, QUICK, sample=seed == 0)]
    (tmp_path / "训练 日志.log").write_text("".join(f"12:00 INFO {line}\n" for line in lines), encoding="utf-8")
    (tmp_path / "train.py").touch()
    (tmp_path / "calibrated.yaml").write_text("# Written by `signalkit calibrate`, earlier", encoding="utf-8")

    done = run_calibrate(tmp_path, "训练 日志.log")

    assert done.returncode == 0, done.stderr
    found = load_scenario(tmp_path / "calibrated.yaml")
    low, high = found.demand.vehicles_per_hour
    assert 900 < low < 1200 < high < 1500
    assert np.mean(found.demand.bunching) == pytest.approx(0.4, abs=0.1)
    assert found.roads.yellow[0] == 4.66  # 4.5 s takes seven steps
    assert (found.roads.lane_length[0], found.roads.free_turn, found.env_conf.speed_limit) == (220, 1, 13)
    assert found.roads.turn_speed[0] <= 7 <= found.roads.turn_speed[1] < 8.5
    for name in ("acceleration", "braking", "startup_delay", "gap"):
        assert np.mean(getattr(found.drivers, name)) == pytest.approx(getattr(hidden.drivers, name)[0], rel=0.15), name
    assert found.drivers.mix["truck"][0] == pytest.approx(10, abs=3)
    assert (found.drivers.lane_changing, found.drivers.patience) == (0, None)
    assert found.rules == hidden.rules
    (disagreement,) = [line for line in done.stdout.splitlines() if "DISAGREES" in line]
    assert "extensions are charged" in disagreement
    assert "Every field has the name, type and unit that we assumed" in done.stdout
    assert done.stdout.endswith("python train.py --from shipped --scenario calibrated.yaml\n")


@pytest.mark.parametrize(
    ("rules", "shows_lights"),
    [({"action_delay": 2}, False), ({"min_green": 4}, False), ({"action_delay": 2, "min_green": 4}, True)],
)
def test_late_actions_and_minimum_greens_are_told_apart_from_the_yellow(rules, shows_lights):
    scenario = plain(steps=500, roads={"yellow": 3}, drivers=BRISK, rules=rules)
    durations = itertools.cycle([(0, 0), (1, 1), (1, 0), (2, 1), (3, 1), (3, 0), (0, 1)])

    def player(observation, _):
        if not shows_lights:
            del observation["frame_state"]["phases"]
        return [0, *next(durations)] if observation["legal_action"][0] else [None] * 3

    log = parsed(logged_lines(scenario, 1, player, new_game_log(JUNCTION.lanes, sample=False)))
    found = measure(log.games, BASE).changes
    assert (found["roads.yellow"], found["rules.zero_seconds"]) == (3.33, 0)
    assert (found["rules.action_delay"], found["rules.min_green"]) == (
        rules.get("action_delay", 0),
        rules.get("min_green", 0),
    )


def test_a_minimum_extension_a_short_sight_and_a_full_map_are_found():
    roads = {"lane_length": 400, "sight": 120}
    found = measured(plain(steps=400, roads=roads, drivers=BRISK, rules={"min_extension": 2.6})).changes
    assert (found["roads.lane_length"], found["rules.min_extension"], found["rules.zero_seconds"]) == (400, 2.66, 0)
    assert found["roads.sight"] == pytest.approx(120, abs=5)
    assert "demand.most_vehicles" not in found
    assert measured(plain(steps=400, demand={"most_vehicles": 9})).changes["demand.most_vehicles"] == 9


def test_the_log_needs_nothing_that_the_platform_may_withhold():
    told_all, told_little = (new_game_log(JUNCTION.lanes, sample=False) for _ in range(2))
    player = cycling(6)
    with Game(plain(steps=200), 1) as game:
        while True:
            observation, extra_info = game.observe()
            action = None if game.over else player() if game.signal.gate else [None] * 3
            told_all.see(observation, extra_info, action)
            frame = {key: observation["frame_state"][key] for key in ("frame_time", "vehicles", "phases")}
            known = ["score_info"] if game.over else [] if game.steps else ["init_state"]
            told_little.see(observation | {"frame_state": frame}, {key: extra_info[key] for key in known}, action)
            if game.over:
                break
            game.step(action)
        result = game.finish()
    assert told_little.lines() == told_all.lines()
    (logged,) = parsed(told_little.lines()).games
    assert logged.ours[1:] == pytest.approx((result.delay, result.wait), abs=0.001)
    assert logged.short_switches[0] == result.short_switches
    assert new_game_log(JUNCTION.lanes, sample=True).lines() == []


@pytest.mark.parametrize("patience", [70, None])
def test_patience_is_written_only_if_drivers_gave_up(patience):
    found = measured(plain(steps=400, drivers={"patience": patience}), load_baseline("hold"))
    assert BASE.changed(nest(found.changes)).drivers.patience == patience
    assert "roads.yellow" not in found.changes
    assert found.rows["roads.yellow"] == ("not measured", "the phase never changed")


def counted_games(scenario, seeds):
    """Only the figures about arrivals, which need no simulation."""
    games = []
    for seed in seeds:
        coming = [each for each in arrivals(Conditions(scenario, seed)) if each[0] < 667]
        by_lane = [np.array([second for second, each in coming if each == lane]) for lane in JUNCTION.lanes]
        figures = {
            "duration": (1000, 667.0),
            "arrivals": [len(times) for times in by_lane],
            "arrivals_by_part": [count for times in by_lane for count in np.histogram(times, 12, (0, 667))[0]],
            "bunched": (sum(np.sum(np.diff(times // STEP_SECONDS) <= 6) for times in by_lane),),
        }
        games.append(GAMES[0].model_copy(update=figures))
    return games


def test_the_intervals_of_demand_hold_the_truth_about_as_often_as_they_say():
    truth = {"vehicles_per_hour": 1500, "bunching": 0.35, "drift": 0.5}
    held, widths, patterns = [], [], 0
    for trial in range(30):
        found = Findings()
        measure_demand(counted_games(plain(demand=truth), range(3 * trial, 3 * trial + 3)), BASE, found)
        spans = {name: [float(each) for each in found.rows[f"demand.{name}"][1].split(" to ")] for name in truth}
        held.append([spans[name][0] <= value <= spans[name][1] for name, value in truth.items()])
        patterns += "demand.changes" in found.changes
        widths.append(np.ptp(spans["vehicles_per_hour"]))
    assert np.mean(held, axis=0).min() >= 0.8
    assert np.median(widths) < 400
    assert patterns <= 1


def test_demand_that_rises_in_every_game_is_written_as_changes():
    changes = [
        {"second": at, "factors": dict.fromkeys(JUNCTION.lanes, factor)} for at, factor in ((0, 0.3), (667, 1.7))
    ]
    found = Findings()
    measure_demand(counted_games(plain(demand={"vehicles_per_hour": 1500, "changes": changes}), range(3)), BASE, found)
    first, *_, last = BASE.changed(nest(found.changes)).demand.changes
    assert (first.factors[8], last.factors[8]) == pytest.approx((0.36, 1.64), abs=0.3)


@functools.cache
def recorded_steps():
    steps, player = [], cycling(6)
    with Game(plain(steps=150), 1) as game:
        while not game.over:
            action = player() if game.signal.gate else [None] * 3
            steps.append((*game.observe(), action))
            game.step(action)
    return json.dumps(steps)


def lines_of_odd_game(change_vehicle=None, change_frame=None):
    log = new_game_log(JUNCTION.lanes, sample=True)
    for observation, extra_info, action in json.loads(recorded_steps()):
        for vehicle in observation["frame_state"]["vehicles"] if change_vehicle else []:
            change_vehicle(vehicle)
        if change_frame:
            change_frame(observation["frame_state"])
        log.see(observation, extra_info, action)
    return log.lines()


def scaled(name, factor):
    return lambda record: record.update({name: type(record[name])(record[name] * factor)})


@pytest.fixture(scope="module")
def in_this_process():
    with ThreadPoolExecutor(1) as executor, pytest.MonkeyPatch.context() as patch:
        patch.setattr(fields, "in_worker", lambda _, function, *arguments: function(*arguments))
        yield executor


@pytest.mark.parametrize(
    ("change_vehicle", "change_frame", "expected"),
    [
        (lambda each: each.update(wait=each.pop("waiting_time")), None, ["wait is new", "waiting_time is missing"]),
        (lambda each: each.update(speed=str(each["speed"])), None, ["speed is str; we assumed int"]),
        (lambda each: each.update(accel=np.int32(each["accel"])), None, ["accel is int32"]),
        (lambda each: each.update(position_in_lane=None), None, ["position_in_lane is NoneType"]),
        (lambda each: each["accel"] or each.pop("accel"), None, ["accel is missing in"]),
        (lambda each: each.update(delay=float("nan")), None, ["delay is nan"]),
        (scaled("speed", 3.6), None, ["speed of 1 makes"]),
        (scaled("waiting_time", 1.5), None, ["waiting_time grows by 1.5"]),
        (lambda each: scaled("y", 1000)(each["position_in_lane"]), None, ["y is at most", "speed of 1 makes"]),
        (None, scaled("frame_time", 0.001), ["frame_time grows by 0.66"]),
        (None, lambda frame: frame.update(vehicles=dict(enumerate(frame["vehicles"]))), ["vehicles is dict"]),
        (None, lambda frame: frame.pop("lanes"), ["lanes is missing"]),
    ],
)
def test_a_field_that_is_not_what_we_assumed_is_reported(in_this_process, change_vehicle, change_frame, expected):
    lines = lines_of_odd_game(change_vehicle, change_frame)
    mismatches = fields.check_fields(parsed(lines), in_this_process)
    assert len(mismatches) == len(expected), mismatches
    for mismatch, words in zip(mismatches, expected, strict=True):
        assert words in f"{mismatch.path} {mismatch.text}"


@pytest.mark.parametrize("change", [lambda each: each.pop("delay"), scaled("delay", 1000)], ids=["missing", "unit"])
def test_no_scenario_is_written_from_data_that_we_misread(tmp_path, change):
    (tmp_path / "task.log").write_text("\n".join(lines_of_odd_game(change)), encoding="utf-8")
    done = run_calibrate(tmp_path, "task.log")
    assert done.returncode == 2
    assert "vehicles[].delay " in done.stdout
    assert not (tmp_path / "calibrated.yaml").exists()


def test_the_real_frame_can_be_shown(tmp_path):
    shown = json.loads(run_calibrate(tmp_path, str(SAMPLES / "game-log-2.txt"), "--show-frame").stdout)
    assert shown["observation"]["frame_state"]["vehicles"][0]["v_id"]
    assert set(JUNCTION.lanes) <= {lane["l_id"] for lane in shown["init_state"]["lane_configs"]}


def test_the_sample_is_logged_once_and_keeps_to_the_platforms_limits():
    log, rng = new_game_log(JUNCTION.lanes, sample=True), np.random.default_rng(0)
    huge = {"lane_configs": [{"l_id": lane, "shape": rng.random(50).tolist()} for lane in range(500)]}
    log.see(None, {"init_state": huge}, None)
    lines = log.lines()
    assert len(lines) <= 25
    assert max(map(len, lines)) <= 1000
    assert parsed(lines).sample.init_state["lane_configs"]
    following = type(log)(JUNCTION.lanes)
    following.see(None, {"init_state": huge}, None)
    assert parsed(following.lines()).sample is None


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_log_still_opens(version):
    games = logs.read_logs([SAMPLES / f"game-log-{version}.txt"]).games
    found = measure(games, BASE).changes
    assert len(games) == 2
    assert (found["roads.lane_length"], found["roads.yellow"], found["env_conf.speed_limit"]) == (570, 3.33, 10)
    assert {check.agrees for check in check_rules(games, JUNCTION)} == {True}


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
    assert logs.parse(SAVED_AS[form], "log") == LOG


def test_a_cut_or_altered_line_loses_its_game_and_is_never_misread():
    *others, last = LINES[-4:]
    for place in range(len(last)):
        for damaged in (last[:place], last[:place] + last[place + 1 :]):
            log = parsed([damaged, *others])
            assert (len(log.games), log.incomplete) == (1, 1)
            assert log.games[0] in LOG.games


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no line contains"),
        ("\n".join(line[:100] for line in LINES), "cut or missing"),
        ("\n".join(LINES).replace("signalkit-game|2|", "signalkit-game|3|"), "newer signalkit"),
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
    with pytest.raises(UserError, match="Keep only the lines"):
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
        (with_theirs(short_switches=100), "Neither way"),
        ([game.model_copy(update={"duration": (1000, 1000.0)}) for game in GAMES], "A step is 1.000 s"),
        ([game.model_copy(update={"extension_steps": logs.Mean(5, 20)}) for game in GAMES], "+5.0 steps"),
        ([game.model_copy(update={"lane_phases": [0] * 14}) for game in GAMES], "lane 8 in phase 0"),
        ([game.model_copy(update={"lights_late": logs.Mean(4, 20)}) for game in LOG.games], "cars move off"),
    ],
)
def test_another_reading_of_the_rules_is_reported(games, words):
    assert any(check.agrees is False and words in check.text for check in check_rules(games, JUNCTION))
    assert not extensions_are_switches(games)


def test_games_with_no_score_leave_the_metrics_unchecked():
    assert [check.agrees for check in check_rules(with_theirs(score=0), JUNCTION)] == [True, True, None]


def test_what_the_arena_cannot_show_is_noted():
    lengths = np.linspace(900, 3000, 14).tolist()
    busy = GAMES[1].model_copy(update={"length": lengths, "arrivals": [3 * count for count in GAMES[1].arrivals]})
    found = measure([GAMES[0], busy], BASE)
    assert found.changes["roads.lane_length"] == 1000
    assert "900 to 3000 m" in found.rows["roads.lane_length"][1]
    for words in ("arena's nearest value", "Demand differs"):
        assert any(words in note for note in found.notes)


@pytest.mark.parametrize(("running", "lane_length"), [(0, 420), (0.66, 420), (1.33, 420), (0.66, 423), (1.33, 423)])
def test_yellow_running_is_found_to_the_step_though_braking_is_uncertain(running, lane_length):
    """An agent that is trained one step off ends every green too late, or too soon."""
    drivers = BRISK | {"acceleration": 7.5, "braking": 17, "yellow_running": running}
    roads = {"lane_length": lane_length, "yellow": 3}
    scenario = plain(roads=roads, drivers=drivers, demand={"vehicles_per_hour": 2400}, rules={"action_delay": 1})
    log = parsed(logged_lines(scenario, 1, cycling(3), new_game_log(JUNCTION.lanes, sample=False)))
    found = Findings({"drivers.braking": [6.4, 17.2]})
    find_yellow_running(log.games, scenario, found)
    assert found.changes["drivers.yellow_running"] == running
