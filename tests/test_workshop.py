"""Building on the kit: one's own network and learner, other runs, and those of release 0.1."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from agent_helpers import built
from leaderboard_helpers import ONE_SCENARIO, evaluate, signalkit
from training_helpers import QUICK, append

from signalkit import project
from signalkit.arena.scenario import load_scenario
from signalkit.files import merge, write_atomically
from signalkit.training import jobs
from signalkit.training.model_file import read_model
from signalkit.training.recipe import assign, load_recipe
from signalkit.training.run import Run
from signalkit.training.shipped import MODEL
from signalkit.training.source import check_trainable, copy_source, editable_files

SAMPLES = Path(__file__).parent / "samples"
TINY = (*QUICK, "--games", "4", "--members", "1", "--debug")
EVERY_KIND_OF_LAYER = """

@network("mine")
class Mine(nn.Module):
    def __init__(self, phases, features, durations):
        super().__init__()
        self.scale = nn.BatchNorm1d(features)
        self.convolution = nn.Conv1d(features, 16, 3, padding=1)
        self.attention = nn.MultiheadAttention(16, 2, batch_first=True)
        self.dropout = nn.Dropout(0.3)
        self.value, self.advantage = nn.Linear(16 * phases, 1), nn.Linear(16 * phases, phases * durations)

    def forward(self, obs):
        x = self.dropout(self.convolution(self.scale(obs.transpose(1, 2))).transpose(1, 2))
        x = (x + self.attention(x, x, x)[0]).flatten(1)
        return self.value(x), self.advantage(x).view(len(obs), obs.shape[1], -1)
"""
MY_FEATURE = '\n\n@feature("lane")\ndef mine(road, memory):\n    return road.by_lane(road.distance)\n'


def test_a_module_with_any_layers_trains_plays_the_same_twice_takes_a_new_feature_and_is_submitted(editable):
    append("agent/model/model.py", EVERY_KIND_OF_LAYER)
    signalkit("train", *TINY, "--set", "network.name=mine", "--set", "training.validations=0", "--out", "runs/it")
    weights = read_model(Path("runs/it/model.npz")).weights
    assert weights["scale.num_batches_tracked"] > 0
    assert weights["scale.running_mean"].any()
    first, second = (evaluate("it", *ONE_SCENARIO, "--no-store")[0]["it"]["delay"] for _ in range(2))
    assert first == second
    signalkit("submit", "it", "--out", "it.zip")
    signalkit("train", *TINY, "--from", "it", "--set", "features+=speed", "--set", "durations+=9", "--out", "more")
    assert Run(Path("more")).curves()[-1]["updates"] > 0


def test_a_module_that_returns_the_wrong_shapes_is_told_the_right_ones(editable):
    append("agent/model/model.py", EVERY_KIND_OF_LAYER.replace("self.value(x),", "self.value(x)[:, 0],"))
    assert "Mine.forward must return" in signalkit("train", *TINY, "--set", "network.name=mine", status=2)


def test_a_learner_trains_the_same_under_any_name(editable):
    append("agent/algorithm/algorithm.py", '\nLEARNERS["mine"] = A2C\n')
    for name in ("a2c", "mine"):
        signalkit("train", *TINY, "--recipe", "a2c", "--set", f"learner.name={name}", "--out", name)
    theirs, mine = ([point["loss"] for point in Run(Path(name)).curves()] for name in ("a2c", "mine"))
    assert theirs == mine
    assert any(mine)


@pytest.mark.parametrize("change", ["reversed", "features+=speed", "durations+=12"])
def test_a_run_from_shipped_begins_by_playing_exactly_like_it(tmp_path, change):
    shipped, scenario = read_model(MODEL).member(0), load_scenario("default").changed({"steps": 300})
    with built(tmp_path / "same"):
        expected = jobs.validate(shipped.weights, scenario, 1, False)
    reordered = f"features={shipped.settings.features[::-1]}"
    recipe = assign(shipped.settings, [reordered if change == "reversed" else change])
    with built(tmp_path / "changed", {"features": recipe.features, "durations": recipe.durations}):
        assert jobs.validate(jobs.initial_weights([0], shipped), scenario, 1, False) == expected


def test_assignments_add_remove_and_set_in_order():
    changes = [
        "features-=waiting,slack",
        "features+=[waiting]",
        "durations+=1",
        "reward.terms-=decision",
        "own.eps=1e-3",
    ]
    recipe = assign(load_recipe(), changes)
    assert (recipe.features[-1], "slack" in recipe.features, "decision" in recipe.reward.terms) == ("waiting", 0, 0)
    assert (recipe.durations[:3], recipe.own) == ([0, 1, 2], {"eps": 0.001})


def test_a_teammates_run_goes_on_with_its_own_code_and_is_restored_and_deleted(editable, monkeypatch):
    original = Path("feature/features.py").read_bytes()
    append("feature/features.py", "\nimport feature.road as roads\n" + MY_FEATURE)
    theirs = copy_source()
    signalkit("train", *TINY, "--set", "features+=mine", "--out", "runs/theirs")
    Path("feature/features.py").write_bytes(original)
    assert "--own-code" in signalkit("train", *TINY, "--from", "theirs", status=2)
    signalkit("train", *TINY, "--from", "theirs", "--own-code", "--out", "runs/more")
    assert Run(Path("runs/more")).source() == theirs
    signalkit("runs", "--restore", "theirs", "copy")
    assert "not empty" in signalkit("runs", "--restore", "theirs", "copy", status=2)
    Path("runs/more/notes.txt").touch()
    signalkit("runs", "--delete", "theirs", "--delete", "more")
    assert [path.name for path in Path("runs").rglob("*")] == ["more", "notes.txt"]
    monkeypatch.chdir("copy")
    assert copy_source() == theirs
    assert "mine" in load_recipe("recipe.yaml").features


def test_what_a_feature_prints_is_kept_and_a_breakpoint_stops_there_with_debug(editable):
    append("feature/features.py", MY_FEATURE.replace("    return", "    print('车', road.count)\n    return"))
    options = (*QUICK, "--games", "1", "--members", "1", "--set", "features+=mine")
    assert "  车 0" in signalkit("train", *options, "--cores", "1", "--out", "run")
    assert Path("run/train.log").read_text(encoding="utf-8").count("车") > 20
    append("feature/features.py", MY_FEATURE.replace("    return", "    print('车')\n    breakpoint()\n    return"))
    assert "--debug" in signalkit("train", *options, "--cores", "1", status=2).splitlines()[-1]
    assert "车" in next(Path("runs/failures").iterdir()).read_text(encoding="utf-8")
    command = [sys.executable, str(project.STARTER / "train.py"), *options, "--debug"]
    done = subprocess.run(command, input="p memory.phase + 4200\nquit\n", capture_output=True, text=True)
    assert "(Pdb) 4200" in done.stdout
    assert "Traceback" not in done.stderr


@pytest.fixture
def old_run(workspace):
    zipfile.ZipFile(SAMPLES / "run-1.zip").extractall("runs")
    return Run(Path("runs/run-1"))


def test_a_run_of_format_1_opens_and_plays_exactly_as_it_did(old_run):
    assert (old_run.finished, old_run.plan.games, old_run.plan.recipe.objective) == (True, 4, "scores")
    assert old_run.curves()[-1]["validation"] > 0
    assert old_run.trained().package().digest.startswith("fb463149cd8e887d")  # as release 0.1 gives it
    assert evaluate("run-1", "--scenario", "ranges", "--games", "1")[0]["run-1"]["delay"] == pytest.approx(
        55.6203442940954
    )


def test_a_stopped_run_of_format_1_gives_its_latest_weights_and_goes_on_through_from(workspace):
    zipfile.ZipFile(SAMPLES / "stopped-run-1.zip").extractall("runs")
    stopped = Run(Path("runs/stopped-1"))
    assert not stopped.model_file.exists()
    assert evaluate("stopped-1", *ONE_SCENARIO)[0]["stopped-1"]["failures"] == 0
    assert "--from" in signalkit("train", "--resume", status=2)
    signalkit("train", *TINY, "--from", "stopped-1", "--set", "learner.rate=1e-9", "--members", "1", "--out", "more")
    with np.load(stopped.state_file) as state:
        latest = state["0:2:own1.weight"][0].T
    assert read_model(Path("more/model.npz")).weights["own.0.weight"][0] == pytest.approx(latest, abs=1e-5)


def test_a_recipe_written_for_0_1_still_loads(tmp_path):
    (tmp_path / "old.yaml").write_text("training: {select_on: trip_delay}\nnetwork: {name: dense}\n", encoding="utf-8")
    assert load_recipe(tmp_path / "old.yaml").objective == "trip-delay"


def test_an_objective_wins_over_select_on_in_a_default_recipe_of_0_1(workspace):
    default = Path("conf/recipes/default.yaml")
    default.parent.mkdir(parents=True, exist_ok=True)
    default.write_text("extends: null\ntraining: {select_on: scores}\n", encoding="utf-8")
    Path("mine.yaml").write_text("objective: score\n", encoding="utf-8")
    assert (load_recipe().objective, load_recipe("mine.yaml").objective) == ("scores", "score")
    append(default, "objective: trip-delay\n")
    assert load_recipe().objective == "trip-delay"


@pytest.mark.parametrize("folder", ["agent", "feature"])
def test_code_of_0_1_is_refused_with_the_upgrade_step_and_init_adds_nothing_to_it(old_run, folder):
    shutil.rmtree(folder, ignore_errors=True)
    for path, code in editable_files(old_run.source()).items():
        if path.startswith(folder):
            write_atomically(Path(path), code)
    before = set(Path(folder).rglob("*"))
    for command in (("init",), ("train", *TINY), ("submit", "shipped")):
        assert "from signalkit 0.1" in signalkit(*command, status=2)
    assert set(Path(folder).rglob("*")) == before
    Path(folder).rename("old")
    signalkit("init")
    check_trainable(copy_source())


def stopped_run_with(changes):
    zipfile.ZipFile(SAMPLES / "stopped-run-1.zip").extractall("runs")
    plan = Path("runs/stopped-1/run.json")
    plan.write_text(json.dumps(merge(json.loads(plan.read_bytes()), {"recipe": changes})), encoding="utf-8")


def test_a_run_of_format_1_goes_on_without_the_duration_terms_that_it_ignored(workspace):
    stopped_run_with({"reward": {"duration_terms": {"wait": 1}}})
    signalkit("train", *TINY, "--from", "stopped-1", "--out", "more")
    assert Run(Path("more")).plan.recipe.reward.duration_terms is None


def test_a_run_of_format_1_with_its_own_term_asks_for_a_copy_and_not_for_own_code(workspace):
    stopped_run_with({"reward": {"terms": {"long_waits": 1}}})
    refusal = signalkit("train", *TINY, "--from", "stopped-1", status=2)
    assert "long_waits" in refusal
    assert "agent_diy/" in refusal
    assert "--own-code" not in refusal


def test_a_run_of_format_1_still_plays_with_a_runtime_warning_but_gets_no_zip(old_run):
    warns = "\n_signal = FEATURES['signal'][1]\nFEATURES['signal'] = 'phase', lambda *a: (np.log(0), _signal(*a))[1]\n"
    before = evaluate("run-1", *ONE_SCENARIO)[0]["run-1"]
    append(old_run.folder / "agent_diy/feature/features.py", warns)
    after = evaluate("run-1", *ONE_SCENARIO)[0]["run-1"]
    assert after["id"] != before["id"]
    assert (after["failures"], after["results"]) == (0, before["results"])
    assert "RuntimeWarning" in signalkit("submit", "run-1", status=2)
