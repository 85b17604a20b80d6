"""`evaluate_local.py`: the ranking, its statistics, and packages that misbehave."""

import contextlib
import csv
import dataclasses
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from leaderboard_helpers import ONE_SCENARIO, TWO_SCENARIOS, evaluate, furnish, signalkit
from scipy import stats
from small_package import small_package

from signalkit import project
from signalkit.arena.game import junction_of, play
from signalkit.arena.metrics import Result, ScoreWeights
from signalkit.arena.scenario import load_scenario, load_suite
from signalkit.baselines import load_baseline
from signalkit.framework.archive import zip_bytes
from signalkit.framework.standins.slot import ALGO_CONF
from signalkit.leaderboard.games import schedule
from signalkit.leaderboard.outcome import Outcome, split_of
from signalkit.leaderboard.standings import rank
from signalkit.leaderboard.statistics import estimate, games_to_tell, paired_difference
from signalkit.leaderboard.store import Listing

CHOICE = 'return [0, obs["frame_state"]["frame_no"] // 70 % 4, 2]'
ORDINARY = Result(queue=4, delay=6, wait=3, speed=0.7, short_switches=2, timed_out=False, steps=1000, trip_delay=20)


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    with contextlib.chdir(furnish(tmp_path_factory.mktemp("排行 榜"))):
        for name in ("=1+1", "[bold]孪生"):
            Path(f"{name}.yaml").write_text("controller: actuated\n", encoding="utf-8")
        entries = ("hold", "=1+1.yaml", "advanced-max-pressure", "[bold]孪生.yaml")
        return *evaluate(*entries, *TWO_SCENARIOS, "--seed", "5", "--csv", "out.csv"), Path.cwd()


def board_of(measure, **results):
    games = schedule([load_scenario("default")], len(next(iter(results.values()))))
    outcomes = [[Outcome(each, error=None if each else "crash") for each in own] for own in results.values()]
    return rank([Listing(name, name, "package") for name in results], games, outcomes, ScoreWeights(), measure)


def test_entries_come_best_first_with_the_promised_keys(ranked):
    entries = list(ranked[0].values())
    assert [each["score"] for each in entries] == sorted((each["score"] for each in entries), reverse=True)
    assert entries[-1]["name"] == "hold"
    for key in ("score", "platform_score", "queue", "delay", "speed", "wait", "short_switches", "trip_delay"):
        assert entries[0][key] == pytest.approx(np.mean([game[key] for game in entries[0]["results"]]))
    assert (entries[0]["games"], entries[0]["timeouts"]) == (4, 0)


def test_a_listed_game_is_the_arenas_own_result_for_that_seed(ranked):
    games = ranked[0]["advanced-max-pressure"]["results"]
    assert [(game["scenario"], game["seed"]) for game in games] == [("calm", 5), ("busy", 6), ("calm", 7), ("busy", 8)]
    busy = load_suite("two.yaml")[1]
    result = play(busy, 8, load_baseline("advanced-max-pressure").player(junction_of(busy), 8))
    assert (games[3]["platform_score"], games[3]["trip_delay"]) == (result.platform_score, result.trip_delay)
    by_scenario = ranked[0]["advanced-max-pressure"]["scenarios"]
    assert by_scenario["busy"]["score"] == pytest.approx((games[1]["score"] + games[3]["score"]) / 2)


def test_equal_entries_are_too_close_to_call_and_names_stay_text(ranked):
    entries, printed, _ = ranked
    assert entries["=1+1"]["ahead_of_next"] == {"mean": 0, "margin": 0, "clear": False}
    assert "[bold]孪生" in printed
    assert "~ 0 ±0" in printed
    assert "signalkit experiment" not in printed  # no model was trained


def test_the_tables_fit_80_columns_uncut(ranked):
    entries, printed, _ = ranked
    assert max(map(len, printed.splitlines())) <= 80
    assert "…" not in printed
    best = entries["advanced-max-pressure"]
    assert any(f"{best['score']:.0f} ±" in line and best["name"] in line for line in printed.splitlines())


def test_the_csv_has_every_game_and_no_formula(ranked):
    entries, _, folder = ranked
    rows = list(csv.DictReader((folder / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert {row["name"] for row in rows} == {"hold", "'=1+1", "advanced-max-pressure", "[bold]孪生"}
    assert [float(row["score"]) for row in rows] == [game["score"] for e in entries.values() for game in e["results"]]


def test_intervals_agree_with_scipy():
    first, second = np.random.default_rng(0).normal(2000, 300, (2, 9))
    for own, test in (
        (estimate(first), stats.ttest_1samp(first, 0)),
        (paired_difference(first, second), stats.ttest_rel(first, second)),
    ):
        assert (own.mean - own.margin, own.mean + own.margin) == pytest.approx(tuple(test.confidence_interval()))
    assert not estimate([5.0]).clear_of_zero


def test_the_games_needed_are_the_fewest_that_would_tell():
    gaps = np.array([30.0, -20, 45, -35, 10, 25])
    needed = games_to_tell(estimate(gaps))
    margins = [stats.t.ppf(0.975, n - 1) * gaps.std(ddof=1) / n**0.5 for n in (needed - 1, needed)]
    assert margins[0] >= gaps.mean() > margins[1]


def test_pairing_tells_a_small_steady_gap_through_very_different_traffic():
    worse = [dataclasses.replace(ORDINARY, queue=queue) for queue in (1, 10, 30, 80)]
    better = [dataclasses.replace(each, speed=0.71) for each in worse]
    first, second = board_of("score", worse=worse, better=better).to_json()["entries"]
    assert first["name"] == "better"
    assert first["margins"]["score"] > 100
    assert first["ahead_of_next"]["clear"]
    assert second["behind_leader"]["score"]["mean"] == pytest.approx(10)


@pytest.mark.parametrize(("measure", "best"), [("score", "fast"), ("platform_score", "fair"), ("trip_delay", "brief")])
def test_each_measure_has_its_own_winner(measure, best):
    changes = {"fast": {"speed": 0.9}, "fair": {"wait": 1}, "brief": {"trip_delay": 10}}
    board = board_of(measure, **{name: [dataclasses.replace(ORDINARY, **each)] for name, each in changes.items()})
    assert board.standings[0].entry.name == best
    assert board.gaps_to_next()[0].mean > 0


@pytest.mark.parametrize("lost", [None, dataclasses.replace(ORDINARY, timed_out=True, trip_delay=1)])
def test_losing_a_hard_game_never_improves_a_rank_by_trip_delay(lost):
    hard = dataclasses.replace(ORDINARY, trip_delay=200)
    board = board_of("trip_delay", quitter=[ORDINARY, lost], finisher=[ORDINARY, hard])
    assert board.standings[0].entry.name == "finisher"


def test_lost_points_and_the_score_add_up_to_full_marks():
    timed_out = dataclasses.replace(ORDINARY, timed_out=True)
    (entry,) = board_of("score", mixed=[ORDINARY, timed_out, None]).to_json()["entries"]
    for score, terms in entry["lost_points"].items():
        assert entry[score] + sum(terms.values()) == pytest.approx(3000)
    assert (entry["timeouts"], entry["failures"]) == (1, 1)


def test_votes_are_counted_by_phase_alone():
    ballots = [(2, 1), (2, 5), (2, 8)], [(0, 1), (3, 1), (3, 8)], [(0, 1), (1, 1), (2, 1)]
    assert list(map(split_of, ballots)) == ["3-0", "2-1", "1-1-1"]


@pytest.mark.parametrize(
    ("fault", "trace"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("return [0, 9, 2.5]", "IllegalAction"),
        ("__import__('os')._exit(3)", "died (status 3)"),
        ("__import__('time').sleep(1e4)", "gave no answer"),
    ],
)
def test_a_package_that_fails_loses_that_game_only(fault, trace, tmp_path):
    mark = f"Path({str(tmp_path / 'failed once')!r})"
    once = f"if not {mark}.exists():\n            {mark}.touch()\n            {fault}\n        {CHOICE}"
    small_package(edits={CHOICE: once}).unpack(tmp_path / "faulty")
    limit = ("--time-limit", "30") if "sleep" in fault else ()
    entries, printed = evaluate("faulty", "fixed", *ONE_SCENARIO, *limit)
    lost, played = entries["faulty"]["results"]
    assert (lost["score"], lost["platform_score"], entries["faulty"]["failures"]) == (0, 0, 1)
    assert min(played["score"], entries["fixed"]["score"]) > 1000
    assert trace in lost["error"]
    assert lost["error"] in Path(printed.split("Tracebacks: ")[1].strip()).read_text(encoding="utf-8")


def test_a_package_is_marked_unless_its_checkpoint_loads(tmp_path):
    small_package(2025).unpack(tmp_path / "bare")
    for name, checkpoint in (("whole", "5"), ("spoilt", "not a number")):
        files = small_package(files={"agent_diy/ckpt/model.ckpt-5.pkl": checkpoint}).files
        Path(f"{name}.zip").write_bytes(zip_bytes(files))
    entries, printed = evaluate("bare", "whole.zip", "spoilt.zip", "--scenario", "short.yaml", "--games", "1")
    assert {name for name, entry in entries.items() if entry["without_weights"]} == {"bare", "spoilt"}
    assert "bare has no checkpoint" in printed
    assert "load_model failed" in printed


def test_each_package_may_play_from_its_own_slot(tmp_path):
    holding = small_package(edits={CHOICE: "return [0, 0, 5]", "diy": "ppo"}).files
    other = {name.replace("diy", "ppo"): text.decode() for name, text in holding.items() if "agent_diy" in name}
    slots = (small_package().files[ALGO_CONF] + holding[ALGO_CONF]).decode()
    small_package(files=other | {ALGO_CONF: slots}).unpack(tmp_path / "two")
    entries, _ = evaluate("two", "two#ppo", "hold", "--scenario", "short.yaml", "--games", "1")
    assert entries["two#ppo"]["score"] == entries["hold"]["score"] != entries["two"]["score"]


def test_every_step_reaches_the_player_and_is_not_answered_from_gate_only_games(tmp_path):
    small_package(edits={CHOICE: f'assert obs["legal_action"][0]; {CHOICE}'}).unpack(tmp_path / "fussy")
    failures = [evaluate("fussy", *ONE_SCENARIO, *how)[0]["fussy"]["failures"] for how in ((), ("--every-step",))]
    assert failures == [0, 2]


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["max-presure"], "did you mean 'max-pressure'"),
        (["fixed", "--suite", "contest", "--scenario", "short.yaml"], "not both"),
        (["fixed", "--seed", "-1"], "leaderboard seeds run from"),
        (["fixed", "--games", "999999"], "at most 100000 games"),
        (["fixed", "--replay", "rain:1"], "--report FILE or --gui"),
        (["fixed", "--report", "r.html", "--replay", "rain"], "SCENARIO:SEED"),
        (["fixed", "--report", "r.html", "--replay", "nromal:1"], "did you mean 'normal'"),
        (["--gui"], "named entries"),
    ],
)
def test_a_mistake_gets_one_line(args, message):
    (line,) = signalkit("evaluate", *args, status=2).splitlines()
    assert message in line


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="needs xvfb-run for a display")
def test_a_game_in_sumo_gui_is_the_same_game():
    Path("brief.yaml").write_text("steps: 40\ndemand: {vehicles_per_hour: 3000}\n", encoding="utf-8")
    command = [sys.executable, project.STARTER / "evaluate_local.py", "fixed", "--scenario", "brief.yaml", "--gui"]
    subprocess.run(["xvfb-run", "-a", *command, "--replay", "brief:4", "--csv", "gui.csv"], check=True, timeout=300)
    evaluate("fixed", "--scenario", "brief.yaml", "--games", "1", "--seed", "4", "--csv", "plain.csv")
    assert Path("gui.csv").read_bytes() == Path("plain.csv").read_bytes()


@pytest.mark.skipif(os.name == "nt", reason="Windows always has a display")
def test_the_gui_without_a_display_says_so(monkeypatch):
    monkeypatch.delenv("DISPLAY", raising=False)
    assert "DISPLAY is not set" in signalkit("evaluate", "fixed", "--gui", status=2)
