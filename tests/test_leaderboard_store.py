"""What the leaderboard remembers."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from leaderboard_helpers import ONE_SCENARIO, SHORT, evaluate, furnish, signalkit
from small_package import small_package

from signalkit.leaderboard import games, store
from signalkit.leaderboard.store import PATH, GameKey, open_store

SAMPLE = Path(__file__).parent / "samples" / "leaderboard-1.sqlite"


@pytest.fixture(autouse=True)
def in_scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))


@pytest.fixture
def played(monkeypatch):
    """Evaluates, and returns the (entry, seed) of each game that was really played."""
    seen, submit = [], games.submit_game

    def noting(executor, function, entry, game, play_options):
        seen.append((entry.name, game[1]))
        return submit(executor, function, entry, game, play_options)

    def evaluating(*args, games=2):
        seen.clear()
        evaluate("--scenario", "short.yaml", "--games", str(games), *args)
        return seen

    monkeypatch.setattr(games, "submit_game", noting)
    return evaluating


def kept():
    signalkit("leaderboard", *ONE_SCENARIO, "--json", "kept.json")
    return {entry["name"]: entry for entry in json.loads(Path("kept.json").read_bytes())["entries"]}


def test_only_new_games_are_played_and_kept_ones_read_the_same(played):
    assert played("fixed") == [("fixed", 1), ("fixed", 2)]
    first = Path("out.json").read_bytes()
    assert played("fixed") == []
    assert Path("out.json").read_bytes() == first
    assert played("fixed", "hold", games=3) == [("fixed", 3), ("hold", 1), ("hold", 2), ("hold", 3)]
    assert len(played("fixed", "--no-store")) == 2


def test_a_changed_scenario_or_arena_is_played_again(played, monkeypatch):
    played("fixed")
    Path("short.yaml").write_text(SHORT + "drivers: {gap: 4}\n", encoding="utf-8")
    assert len(played("fixed")) == 2
    monkeypatch.setattr(store, "arena_version", lambda: "another")
    assert "0 of 2" in signalkit("leaderboard", *ONE_SCENARIO)
    assert len(played("fixed")) == 2


def test_the_arenas_version_follows_its_code(tmp_path, monkeypatch):
    kit = shutil.copytree(Path(store.__file__).parent.parent, tmp_path / "kit", ignore=shutil.ignore_patterns("*.pyc"))
    monkeypatch.setattr(store, "__file__", str(kit / "leaderboard" / "store.py"))
    before = store.arena_version.__wrapped__()
    (kit / "arena" / "signal.py").write_text("SHORT_SWITCH_SECONDS = 9\n", encoding="utf-8")
    assert store.arena_version.__wrapped__() != before


def test_an_edited_entry_never_shows_the_old_results_or_note(tmp_path):
    small_package().unpack(tmp_path / "mine")
    old = evaluate("mine", *ONE_SCENARIO)[0]["mine"]
    signalkit("leaderboard", "--note", "mine", "2017.5")
    small_package(edits={"// 70 % 4, 2]": "// 200 % 4, 9]"}).unpack(tmp_path / "mine")
    new = evaluate("mine", *ONE_SCENARIO)[0]["mine"]
    assert new["score"] != old["score"]
    shown = {name: (entry["score"], entry["noted_platform_score"]) for name, entry in kept().items()}
    assert shown == {"mine": (new["score"], None), f"mine@{old['id']}": (old["score"], 2017.5)}


def test_entries_can_be_renamed_noted_and_removed(played):
    played("fixed", "hold")
    signalkit("leaderboard", "--rename", "fixed", "定时'; --")
    signalkit("leaderboard", "--note", "定时'; --", "1874")
    assert "定时'; -- scored 1874 on the real platform" in evaluate("fixed", *ONE_SCENARIO)[1]
    assert "taken" in signalkit("leaderboard", "--rename", "hold", "定时'; --", status=2)
    assert "at most 3000" in signalkit("leaderboard", "--note", "hold", "nan", status=2)
    assert "did you mean 'hold'" in signalkit("leaderboard", "--remove", "hodl", status=2)
    signalkit("leaderboard", "--remove", "hold")
    assert list(kept()) == ["定时'; --"]
    assert played("fixed", "hold") == [("hold", 1), ("hold", 2)]


def test_two_evaluations_at_once_lose_nothing():
    command = [sys.executable, "-m", "signalkit", "evaluate", *ONE_SCENARIO, "--cores", "1", "fixed"]
    both = [subprocess.Popen([*command, other], stdout=subprocess.DEVNULL) for other in ("hold", "random")]
    assert [process.wait(300) for process in both] == [0, 0]
    assert {name: entry["games"] for name, entry in kept().items()} == {"fixed": 2, "hold": 2, "random": 2}


def test_the_first_format_still_opens():
    with open_store(Path(shutil.copy(SAMPLE, "old.sqlite"))) as old:
        entry = old.find("定时")
        (outcome,) = old.outcomes(entry.digest, [GameKey("e54e0132eba9937a", "71a5dee3de844821", 1, False)]).values()
    assert (entry.kind, entry.noted_score, outcome.result.steps) == ("baseline", 1874, 100)


def test_a_newer_or_damaged_file_is_refused_and_left_alone():
    PATH.parent.mkdir()
    with contextlib.closing(sqlite3.connect(PATH)) as database:
        database.execute("PRAGMA user_version = 2")
    for content, message in ((PATH.read_bytes(), "newer signalkit"), (SAMPLE.read_bytes()[:5000], "move the file")):
        PATH.write_bytes(content)
        assert message in signalkit("evaluate", "fixed", *ONE_SCENARIO, status=2)
        assert PATH.read_bytes() == content
