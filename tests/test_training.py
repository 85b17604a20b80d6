"""`train.py` as a user runs it, and what it survives."""

import itertools
import os
import random
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import numpy as np
import psutil
import pytest
from leaderboard_helpers import ONE_SCENARIO, evaluate, furnish, signalkit
from training_helpers import QUICK, append

from signalkit import project, seeds
from signalkit.arena.scenario import load_scenario
from signalkit.errors import UserError
from signalkit.training import trainer
from signalkit.training.model_file import pack, read_model
from signalkit.training.recipe import load_recipe
from signalkit.training.replay import Replay, compact
from signalkit.training.run import Run, create_run, load_trained
from signalkit.training.source import rewrite_imports
from signalkit.training.state import State
from signalkit.training.validation import Validation
from signalkit.workers import open_executor


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    folder = furnish(tmp_path_factory.mktemp("训练 1"))
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        signalkit("train", *QUICK, "--games", "5", "--seed", "3", "--cores", "2", "--out", "first", "--tensorboard")
    return Run(folder / "first")


def short_run(changes=None, **length):
    recipe = load_recipe("default", {"training": {"members": 1, "validation_games": 1}} | (changes or {}))
    return create_run(None, recipe, [load_scenario("short.yaml")], **length)


def test_a_run_holds_its_settings_curves_and_three_different_models(trained):
    model = read_model(trained.model_file)
    assert (trained.finished, trained.plan.recipe.learner.batch, model.members) == (True, 16, 3)
    assert len({array.tobytes() for array in model.weights["input.weight"]}) == 3
    assert [point["games"] for point in trained.curves() if point["validation"]] == [0, 1, 2, 3, 4, 5]
    assert not trained.replay_file.exists()
    logged = next(trained.folder.glob("tensorboard/*")).read_bytes()
    assert all(name in logged for name in (b"validation", b"baseline", b"q_value", b"exploration", b"reward/queue"))


def test_games_and_a_seed_give_the_same_run_on_any_number_of_cores(trained, workspace):
    signalkit("train", *QUICK, "--games", "5", "--seed", "3", "--cores", "1", "--out", "again")
    assert Run(Path("again")).model_file.read_bytes() == trained.model_file.read_bytes()


def test_training_from_a_run_keeps_its_weights_when_later_ones_are_worse(trained, workspace):
    ruin = ("--set", "learner.rate=0.5", "--members", "1", "--debug")
    with pytest.MonkeyPatch.context() as patch:
        scores = itertools.count(2000.0, -1)
        patch.setattr(Validation, "_score", lambda self, games: next(scores))
        printed = signalkit("train", *QUICK, *ruin, "--games", "5", "--from", str(trained.folder), "--out", "more")
    assert "Nothing validated better than first" in printed
    kept, start = read_model(Path("more/model.npz")), read_model(trained.model_file).member(0)
    assert all(np.array_equal(kept.weights[name], array) for name, array in start.weights.items())
    assert Run(Path("more")).curves()[-1]["updates"] > 0


def test_an_existing_run_is_never_overwritten(trained, workspace):
    before = trained.model_file.read_bytes()
    assert "never overwritten" in signalkit("train", *QUICK, "--out", str(trained.folder), status=2)
    assert "is finished" in signalkit("train", "--resume", "--out", str(trained.folder), status=2)
    assert trained.model_file.read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--set", "learner.rtae=1"), "learner.rtae: unknown key; did you mean 'rate'"),
        (("--set", "learner.discount=1.5"), "learner.discount: Input should be less than 1"),
        (("--set", "features=[sped]"), "features: nothing is called 'sped'"),
        (("--set", "reward.terms.que=1"), "reward.terms: nothing is called 'que'"),
        (("--set", "teacher.name=fixed"), "fixed cannot teach"),
        (("--recipe", "grid-duelling"), "did you mean 'grid-dueling'"),
        (("--from", "nowhere"), "nowhere: no such run"),
        (("--minutes", "0"), "minutes: Input should be greater than 0"),
        (("--resume",), "no unfinished run"),
        (("--set", "features-=sped"), "features has no 'sped'"),
        (("--set", "features+=queues"), "'queues' is listed twice"),
        (("--set", "reward.terms.pressure=auto"), "give it a number"),
        (("--set", "reward.duration_terms={wait: 1}"), "no separate head for the duration"),
        (("--from", "shipped", "--set", "network.activation=relu"), "its network.activation is silu"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_no_run(workspace, arguments, message):
    assert message in signalkit("train", *QUICK, "--debug", *arguments, status=2).splitlines()[-1]
    assert not list(Path().glob("runs/*"))


def test_a_recipe_as_windows_saves_it_or_a_web_page_gives_it_reads_like_a_clean_one_and_a_repeated_key_is_named(
    workspace,
):
    Path("clean.yaml").write_text("learner:\n  rate: 0.001\n", encoding="utf-8")
    for encoding in ("utf-8-sig", "utf-16"):
        Path("saved.yaml").write_text("# 学习率\nlearner:\n\xa0 rate:\xa01e-3\n", encoding=encoding, newline="\r\n")
        assert load_recipe("saved.yaml") == load_recipe("clean.yaml") != load_recipe()
    append("clean.yaml", "learner:\n  tau: 0.1\n")
    with pytest.raises(UserError, match="line 3: 'learner' is given twice"):
        load_recipe("clean.yaml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("learner:\n\u3000rate: 0.001\n", "line 2: has a full-width space"),
        ("learner:\n  rate\uff1a0.001\n\n  tau: 0.1\n", "line 2: has a full-width colon"),
        ("own: {alpha\uff1a0.5}\n", "line 1: has a full-width colon"),
        ("learner:\n\trate: 0.001\n", "line 2: has a tab"),
        ("durations\uff1a [1, 2]\n", "a plain colon and a space"),
        ("learner:  # 注意\uff1a\n  rate: 0.001: 2\n", "line 2: mapping values are not allowed"),
    ],
)
def test_a_space_or_colon_that_only_looks_plain_is_named(tmp_path, text, message):
    (tmp_path / "pasted.yaml").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=message):
        load_recipe(tmp_path / "pasted.yaml")


def test_every_recipe_is_valid():
    assert all(load_recipe(name).features for name in project.conf_names("recipes"))


def test_a_cut_off_newer_or_pickled_model_file_is_refused(trained, tmp_path):
    path = tmp_path / "model.npz"
    pickled = pack({"weights": np.array([print], dtype=object)}, {})
    cases = (
        (trained.model_file.read_bytes()[:5000], "cut off"),
        (pack({}, {"format": 99}), "newer"),
        (pickled, "damaged"),
    )
    for content, message in cases:
        path.write_bytes(content)
        with pytest.raises(UserError, match=message):
            read_model(path)


def test_an_edit_changes_no_earlier_run_and_leaves_shipped_out_only_if_it_would_play_differently(trained, editable):
    before = trained.trained().package().digest
    append("feature/features.py", "\n# a note\n")
    assert load_trained("shipped").model.members == 3
    append("feature/forecasts.py", "\nPAUSES = PAUSES + 1\n")
    with pytest.raises(UserError, match="your edits"):
        load_trained("shipped")
    assert Run(trained.folder).trained().package().digest == before


@pytest.mark.parametrize("recipe", ["template", "grid-dueling", "ppo"])
def test_other_recipes_train_rank_and_submit(workspace, recipe):
    signalkit("train", "--recipe", recipe, *QUICK, "--games", "2", "--debug", "--out", "runs/it")
    assert Run(Path("runs/it")).curves()[-1]["updates"] > 0
    assert evaluate("it", *ONE_SCENARIO)[0]["it"]["timeouts"] == 0
    signalkit("submit", "--out", "it.zip")
    assert zipfile.is_zipfile("it.zip")


def test_an_error_in_a_feature_points_at_the_contestants_own_line(editable):
    append("feature/rewards.py", "\nTERMS['queue'] = lambda step: 1 / 0\n")
    line = len(Path("feature/rewards.py").read_text(encoding="utf-8").splitlines())
    assert f'rewards.py", line {line}' in signalkit("train", *QUICK, "--cores", "1", status=2)


@pytest.mark.parametrize(
    ("scope", "returned", "message"),
    [
        ("lane", "road.wait", "must return the same count"),
        ("junction", "[0.0] * (1 + (road.count > 2))", "must return the same count"),
        ("junction", "[float('nan') if road.count > 2 else 0]", "returned NaN"),
        ("lane", "np.where(n > 0, 1 / n, 0) if road.count else n", "an error on the platform"),
    ],
)
def test_a_faulty_feature_is_named_with_its_line(editable, scope, returned, message):
    line = len(Path("feature/features.py").read_text(encoding="utf-8").splitlines()) + 2
    body = f"    n = road.by_lane(np.ones(road.count))\n    return {returned}\n"
    append("feature/features.py", f"\n@feature('{scope}')\ndef mine(road, memory):\n{body}")
    printed = signalkit("train", *QUICK, "--debug", "--set", "features+=mine", status=2)
    assert f"mine (features.py, line {line})" in printed
    assert message in printed


def test_a_syntax_error_that_stops_shipped_is_located(editable):
    Path("feature/rewards.py").write_text("\ndef broken(:\n", encoding="utf-8")
    with pytest.raises(UserError, match=r'rewards\.py", line 2: SyntaxError'):
        load_trained("shipped")


def test_a_folder_of_runs_is_not_taken_for_a_package(trained):
    assert "folder of runs; name one of them: first" in signalkit("evaluate", str(trained.folder.parent), status=2)


@pytest.mark.parametrize(
    "arguments",
    [
        ("evaluate", "fixed", "--scenario", "short.yaml", "--json", "short.yaml"),
        ("evaluate", "fixed", "--json", "short.yaml", "--csv", "./short.yaml"),
        ("timing", "--counts", "short.yaml", "--json", "short.yaml"),
    ],
)
def test_an_output_never_replaces_an_input_or_another_output(workspace, arguments):
    before = Path("short.yaml").read_bytes()
    assert "Choose another name" in signalkit(*arguments, status=2)
    assert Path("short.yaml").read_bytes() == before


@pytest.mark.parametrize(
    ("file", "code", "message"),
    [
        (
            "feature/rewards.py",
            "@term\ndef queue(step):\n    return float('nan')",
            "reward term queue (rewards.py, line",
        ),
        ("agent/algorithm/dqn.py", "DQN.loss = lambda self, batch, out: out.value.sum() / 0", "no longer a number"),
    ],
)
def test_a_reward_or_a_loss_that_is_not_a_number_ends_in_a_clear_message(editable, file, code, message):
    append(file, f"\n{code}\n")
    assert message in signalkit("train", *QUICK, "--members", "1", "--debug", status=2)


def test_a_crash_of_a_worker_or_its_sumo_is_retried_and_then_reported(editable, workspace):
    crash = "\nimport os, pathlib\nif not (mark := pathlib.Path({!r})).exists():\n    mark.touch()\n    os.abort()\n"
    append("feature/rewards.py", crash.format(str(workspace / "crashed")))
    assert "Finished" in signalkit("train", *QUICK, "--games", "1", "--members", "1", "--cores", "1")
    assert Path("crashed").exists()
    append("feature/rewards.py", "\nos.abort()\n")
    assert "a worker was lost 3 times" in signalkit("train", *QUICK, "--cores", "1", status=2)
    assert not psutil.Process().children()


def test_a_full_disk_leaves_the_best_models_whole_and_the_run_resumes(workspace, monkeypatch):
    def no_space(_):
        raise OSError(28, "No space left on device")

    def fill_disk(progress):
        if progress.validation and not best:
            best.append(run.model_file.read_bytes())
            monkeypatch.setattr(os, "fsync", no_space)

    recipe, best = load_recipe("default", {"training": {"members": 1, "validation_games": 1}}), []
    run = create_run(None, recipe, [load_scenario("short.yaml")], games=12)
    with open_executor(1) as executor:
        with pytest.raises(UserError, match="No space left"):
            trainer.train(run, executor, fill_disk)
        assert [run.model_file.read_bytes()] == best
        monkeypatch.undo()
        trainer.train(run, executor)
    assert run.finished
    assert not list(run.folder.glob("*.partial"))


def test_training_killed_at_20_random_moments_resumes_each_time_with_no_damaged_file_or_process_left(workspace):
    """It saves in every round here, so kills land in the middle of saves."""

    def saved_at():
        return run.state_file.exists() and run.state_file.stat().st_mtime_ns

    eager = "from signalkit.training import storage; storage.SECONDS_BETWEEN_SAVES = 0; import signalkit.__main__"
    recipe = load_recipe("default", {"training": {"members": 1, "validation_games": 1, "validations": 1000}})
    run = create_run(None, recipe, [load_scenario("short.yaml")], games=3000)
    moments, games = random.Random(0), [0]
    for kill in range(20):
        saves = {saved_at()}
        process = psutil.Popen(
            [sys.executable, "-c", eager, "train", "--resume", "--cores", "1"], stdout=subprocess.PIPE
        )
        # Two new saves, since the first comes before any game, and on a slow machine long before.
        while kill % 4 and process.poll() is None and len(saves) < 3:
            saves.add(saved_at())
            time.sleep(0.01)
        time.sleep(moments.uniform(0, 0.3 if kill % 4 else 1.5))
        assert process.poll() is None
        workers = process.children(recursive=True)
        (process.terminate if kill % 5 == 4 else process.kill)()
        process.communicate()
        _, left = psutil.wait_procs(workers, timeout=30)
        assert not [each for each in left if each.status() != psutil.STATUS_ZOMBIE]
        if run.state_file.exists():
            games.append(State.load(run).games)
        if run.model_file.exists():
            assert run.trained().model.members == 1
    assert games == sorted(games)
    assert games[-1] >= 15
    assert run.model_file.exists()


def test_training_outlasts_files_that_another_program_holds_open(workspace, monkeypatch):
    """As on Windows, where such a file cannot be replaced. The model is let go of just before the end."""
    held, replace = {"state.npz", "curves.csv", "model.npz"}, Path.replace

    def replace_unless_held(self, target):
        if target.name in held and target.exists():
            raise PermissionError(13, "Access is denied")
        return replace(self, target)

    def let_go(progress):
        if progress.fraction == 1:
            held.discard("model.npz")

    monkeypatch.setattr(Path, "replace", replace_unless_held)
    monkeypatch.setattr("signalkit.files.writing.RETRY_DELAYS", ())
    run = short_run(games=12)
    with open_executor(debug=True) as executor:
        trainer.train(run, executor, let_go)
    assert run.curves()[-1]["games"] == 12
    best = max(run.curves(), key=lambda point: point["validation"] or 0)
    assert run.trained().model.history[-1]["games"] == best["games"]


def test_a_run_folder_that_is_moved_gets_a_clear_error_and_resumes_in_its_new_place(workspace):
    run = short_run(games=12)
    with open_executor(debug=True) as executor:
        with pytest.raises(UserError, match="was moved"):
            trainer.train(run, executor, lambda progress: progress.games == 6 and shutil.move(run.folder, "moved"))
        assert not run.folder.exists()
        trainer.train(Run(Path("moved")), executor)
    assert Run(Path("moved")).result["games"] == 12


def test_a_long_run_has_a_model_at_once_keeps_its_latest_when_stopped_and_resumes_with_a_new_length(workspace):
    def interrupt(progress):
        assert run.trained().model.members == 1
        if progress.games == 6:
            raise KeyboardInterrupt

    run = short_run(minutes=480)
    with open_executor(debug=True) as executor, pytest.raises(KeyboardInterrupt):
        trainer.train(run, executor, interrupt)
    start, latest = [point for point in run.curves() if point["validation"]]
    assert (start["games"], latest["games"]) == (0, 6)
    assert run.trained().validation == max(start["validation"], latest["validation"])
    assert "only its length" in signalkit("train", "--resume", "--set", "learner.tau=0.5", status=2)
    assert "Finished" in signalkit("train", "--resume", "--games", "9", "--debug")
    assert run.result["games"] == 9


def test_a_run_keeps_its_teachers_settings_and_is_judged_with_the_score_weights_of_its_start(workspace):
    for name, text in (("baselines/actuated.yaml", "gap: 7\n"), ("score.yaml", "delay: 0\nqueue: 0\nspeed: 1\n")):
        Path("conf", name).parent.mkdir(exist_ok=True, parents=True)
        Path("conf", name).write_text(text, encoding="utf-8")
    run = short_run({"objective": "score", "teacher": {"name": "actuated"}}, games=1)
    shutil.rmtree("conf")
    signalkit("train", "--resume", "--debug")
    assert Run(run.folder).plan.teacher.baseline().settings.gap == 7
    assert 0 < run.result["validation"] <= 1000  # speed alone
    assert run.result["test"]["baseline"] != run.result["baseline"]  # from other games


def test_the_default_trainer_with_its_teacher_learns(workspace):
    printed = signalkit("train", "--games", "10", "--cores", "1", "--out", "run")
    run = Run(Path("run"))
    scores = [point["validation"] for point in run.curves() if point["validation"]]
    assert len(scores) >= 11
    assert scores[-1] > scores[0] + 200
    assert run.result["test"]["score"] > run.result["test"]["baseline"] - 100
    assert f"Finished: validation score {max(scores):.0f} (lookahead: " in printed


def test_the_replay_ring_keeps_the_latest_rows(tmp_path):
    replay = Replay(tmp_path / "replay.bin", capacity=5)
    for rows in np.array_split(np.arange(16.0).reshape(8, 2), 3):
        replay = replay.add(compact(rows))
    assert sorted(replay.rows()[:, 0]) == [6, 8, 10, 12, 14]


def test_imports_are_rewritten_line_for_line():
    code = b"from feature.road import Road\n  from agent import vote\nimport feature.road as r\nimport features\n"
    assert rewrite_imports(code).splitlines() == [
        b"from agent_diy.feature.road import Road",
        b"  from agent_diy import vote",
        b"import agent_diy.feature.road as r",
        b"import features",
    ]


def test_training_validation_tuning_and_leaderboard_seeds_never_meet():
    purposes = [seeds.LEADERBOARD, seeds.VALIDATION, seeds.TUNING, seeds.TRAINING]
    assert [each.start for each in purposes[1:]] == [each.stop for each in purposes[:-1]]
    assert all(seeds.training_seed(run, 2, 10**9) in seeds.TRAINING for run in range(100))
    with pytest.raises(UserError):
        seeds.leaderboard_seeds(seeds.VALIDATION.start - 1, 2)
