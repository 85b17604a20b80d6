"""Runs on the leaderboard, and `signalkit runs`."""

import dataclasses
import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
from leaderboard_helpers import ONE_SCENARIO, TWO_SCENARIOS, evaluate, furnish, signalkit

from signalkit import baselines, project
from signalkit.arena.game import junction_of
from signalkit.arena.scenario import load_scenario
from signalkit.leaderboard.entries import load_entry
from signalkit.training.model_file import read_model
from signalkit.training.recipe import load_recipe
from signalkit.training.run import create_run
from signalkit.training.shipped import MODEL


@pytest.fixture(autouse=True)
def beside_a_run(tmp_path, monkeypatch):
    """Its members are one of shipped's, ever more disturbed, which costs no training."""
    monkeypatch.chdir(furnish(tmp_path))
    sound, rng = read_model(MODEL).member(0), np.random.default_rng(0)
    weights = {
        name: np.concatenate([array + rng.normal(0, noise, array.shape).astype(array.dtype) for noise in (0, 0.05, 1)])
        for name, array in sound.weights.items()
    }
    run = create_run(Path("runs/old"), load_recipe(), [load_scenario("short.yaml")], games=1)
    run.model_file.write_bytes(dataclasses.replace(sound, weights=weights).to_bytes())


def later_run(name):
    folder = shutil.copytree("runs/old", Path("runs", name))
    plan = json.loads((folder / "run.json").read_bytes())
    plan["created"], plan["recipe"]["learner"]["rate"] = "2099-01-01T00:00:00Z", 0.5
    (folder / "run.json").write_text(json.dumps(plan), encoding="utf-8")
    return folder


def test_with_no_entries_the_newest_run_shipped_and_the_baselines_play():
    later_run("new")
    entries, printed = evaluate("--scenario", "short.yaml", "--games", "1")
    assert set(entries) == {"new", "shipped", *baselines.default_names(junction_of(load_scenario("default")))}
    assert not any(entry["failures"] or entry["without_weights"] for entry in entries.values())
    assert set() < set(entries["new"]["votes"]) <= {"3-0", "2-1", "1-1-1"}
    assert "Votes of new: " in printed
    assert "new has not finished training" in printed


def test_after_an_edit_shipped_is_left_out_and_an_earlier_run_ranks_as_before():
    before = evaluate("old", "--scenario", "short.yaml", "--games", "1", "--no-store")[0]["old"]
    features = shutil.copytree(project.STARTER / "feature", Path("feature")) / "features.py"
    features.write_text("raise NotImplementedError('half done')\n", encoding="utf-8")
    entries, printed = evaluate("--scenario", "short.yaml", "--games", "1")
    assert "shipped" not in entries
    assert re.search("Left out shipped: .*half done", printed)
    assert entries["old"]["results"] == before["results"]


def test_one_member_plays_alone():
    entries, _ = evaluate("runs/old#1", "old#3", *ONE_SCENARIO)
    assert entries["old#1"]["results"] != entries["old#3"]["results"]
    assert entries["old#1"]["votes"] == {}
    assert "#1 to #3" in signalkit("evaluate", "old#0", status=2)


def test_runs_of_one_name_are_told_apart():
    shutil.copytree("runs/old", "elsewhere/old")
    assert set(evaluate("runs/old", "elsewhere/old", *ONE_SCENARIO)[0]) == {"runs/old", "elsewhere/old"}


def test_runs_are_listed_with_scores_and_changes_and_no_code_runs(tmp_path):
    score = evaluate("old", *ONE_SCENARIO)[0]["old"]["score"]
    with (later_run("new") / "agent_diy/feature/rewards.py").open("a", encoding="utf-8") as code:
        code.write(f"open({str(tmp_path / 'ran')!r}, 'w')\n")
    (later_run("broken") / "model.npz").write_bytes(b"cut off")
    printed = signalkit("runs", *ONE_SCENARIO)
    load_entry("new", junction_of(load_scenario("default")))
    assert re.search(rf"^new .* - +-\nold .* {score:.0f} ±", printed, re.MULTILINE)
    assert re.search(r"From old to new:\n  learner.rate: \S+ -> 0.5\n  feature/rewards.py: \+1 -0 lines\n\n", printed)
    assert re.search("Left out: .*broken.*damaged", printed)
    assert not (tmp_path / "ran").exists()


def test_a_comparison_names_the_better_entry_or_the_games_it_would_take():
    few = signalkit("runs", "--compare", "hold", "actuated", "--suite", "two.yaml", "--games", "1", "--cores", "1")
    assert re.search(r"(?s)more games would tell them apart: --games \d+.*too close to call", few)
    many = signalkit("runs", "--compare", "hold", "actuated", "--suite", "two.yaml", "--games", "8", "--cores", "1")
    best = evaluate("hold", "actuated", "--suite", "two.yaml", "--games", "8")[0]["actuated"]
    assert f"On score, actuated is ahead of hold by {best['ahead_of_next']['mean']:.0f} ±" in many
    assert re.search(r"^calm .*\nbusy .*\nall ", many, re.MULTILINE)


def test_a_comparison_of_runs_shows_what_differs():
    later_run("new")
    printed = signalkit("runs", "--compare", "old", "new", *TWO_SCENARIOS, "--cores", "1")
    assert "On platform score, old and new are equal in every game." in printed
    assert re.search("(?s)only about the models that played.*signalkit experiment", printed)
    assert "-> 0.5" in printed
