"""`submit.py`, and how the agent plays once it is inside the zip."""

import copy
import dataclasses
import io
import itertools
import json
import shutil
import subprocess
import sys
import tomllib
import types
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from small_package import activated, small_package

from signalkit import project
from signalkit.arena.game import junction_of
from signalkit.errors import UserError
from signalkit.framework.archive import zip_bytes
from signalkit.framework.loading import has_weights, load_package
from signalkit.framework.standins.evaluation import EvaluationPlayer
from signalkit.framework.standins.log import Log
from signalkit.framework.standins.rehearsal import Replay, at_gate
from signalkit.framework.standins.slot import ALGO_CONF, APP_CONF, TASK_CONF
from signalkit.framework.standins.task import Task
from signalkit.submission.choice import choose
from signalkit.submission.readme import README
from signalkit.submission.recording import contest_scenario, record
from signalkit.submission.upload import build, write_upload
from signalkit.training.model_file import Model, join_weights
from signalkit.training.recipe import load_recipe
from signalkit.training.run import create_run, load_trained
from signalkit.training.source import build_package, copy_source
from signalkit.training.trained import Trained


def untrained(folder, changes=None, members=3):
    recipe, junction = load_recipe("default", changes).model_dump(mode="json"), junction_of(contest_scenario())
    score_weights = {"queue": 1, "delay": 1, "speed": 1}
    history = [{"teacher": None, "objective": "platform", "score_weights": score_weights, "started_from": None}]
    with activated(build_package(copy_source(), recipe, junction, score_weights=score_weights), folder) as slot:
        slot.seed(0)
        weights = [slot.agent_class()().weights for _ in range(members)]
    return Model(join_weights(weights), recipe, junction, history=history)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return untrained(tmp_path_factory.mktemp("untrained"))


def make_run(name, model, validation=2000.0):
    """A run in ./runs, unfinished if it has no validation score."""
    run = create_run(project.RUNS / name, load_recipe(), [contest_scenario()], games=1)
    run.model_file.write_bytes(model.to_bytes())
    if validation:
        run.result_file.write_text(json.dumps({"format": 1, "validation": validation}), encoding="utf-8")
    return run


def submit(*args, cwd):
    command = [sys.executable, "-X", "utf8", project.STARTER / "submit.py", *args]
    return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", timeout=600)


@pytest.fixture(scope="module")
def submitted(tmp_path_factory, model):
    """A contestant's folder, with private files in it, whose feature/ was broken after the run."""
    folder = tmp_path_factory.mktemp("我的 作业")
    for name in ("agent", "feature"):
        shutil.copytree(project.STARTER / name, folder / name)
    for name in ("agent/.env", "agent/notes.txt", "feature/.venv/site.py", "agent/conf/token.toml", "secret.py"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text("PRIVATE", encoding="utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        make_run("better", model.member(0), 2100.0)
        trained = make_run("newest", model).trained()
    (folder / "feature/features.py").write_text("raise SystemExit", encoding="utf-8")
    done = submit(cwd=folder)
    assert done.returncode == 0, done.stderr
    [path] = (folder / "dist").iterdir()
    return types.SimpleNamespace(folder=folder, trained=trained, said=done.stdout, path=path)


@pytest.fixture(scope="module")
def recording(submitted):
    return record(submitted.trained.package(), steps=100)


@pytest.fixture
def zipped(submitted, tmp_path):
    with activated(load_package(submitted.path), tmp_path / "package") as slot:
        yield slot


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def ask(player, env_obs):
    return player(env_obs["observation"], env_obs["extra_info"])


def gate_actions(player, game, every_step=False):
    answers = [(at_gate(frame), ask(player, frame)) for frame in game[:-1] if every_step or at_gate(frame)]
    return [action for gate, action in answers if gate]


def test_submit_says_what_it_took_what_validated_better_and_how_to_upload(submitted):
    assert submitted.path.name == f"newest-{submitted.trained.digest}-2026.zip"
    for words in ("Took newest, the newest run: 3 models", "better validated better", "To upload", "rules allow"):
        assert words in submitted.said
    assert "the agent logged" not in submitted.said


def test_the_zip_holds_the_agent_and_the_platforms_settings_and_nothing_else(submitted):
    with zipfile.ZipFile(submitted.path) as archive:
        assert {name.split("/")[0] for name in archive.namelist()} == {
            "agent_diy",
            "conf",
            "kaiwu.json",
            "train_test.py",
        }
        assert not any(b"PRIVATE" in archive.read(name) for name in archive.namelist())
    assert has_weights(load_package(submitted.path))


def test_the_same_run_gives_the_same_bytes_whatever_was_edited_since(submitted):
    assert zip_bytes(build(submitted.trained).files) == submitted.path.read_bytes()
    assert {entry.date_time[0] for entry in zipfile.ZipFile(io.BytesIO(submitted.path.read_bytes())).filelist} == {1980}


@pytest.mark.parametrize("edition", [2026, 2025])
def test_each_edition_has_its_own_version_and_a_smoke_test_that_compiles(submitted, edition):
    files = build(submitted.trained, edition).files
    assert json.loads(files["kaiwu.json"])["version"].startswith({2026: "73.1.1", 2025: "54.2.1"}[edition])
    assert "diy" in compile(files["train_test.py"], "train_test.py", "exec").co_consts
    assert f"EDITION = {edition}".encode() in files["agent_diy/feature/kaiwu.py"]


def test_a_failed_submit_leaves_the_previous_zip_whole(submitted, model, workspace, tmp_path):
    previous = shutil.copy(submitted.path, tmp_path / "upload.zip")
    with (make_run("needs-sumo", model).folder / "agent_diy/vote.py").open("a", encoding="utf-8") as code:
        code.write("import sumolib\n")
    done = submit("--out", "upload.zip", cwd=tmp_path)
    assert done.returncode == 2
    assert "agent_diy/vote.py" in done.stderr
    assert "sumolib" in done.stderr
    assert previous.read_bytes() == submitted.path.read_bytes()


def download(edition):
    edits = {'algo = "diy"': 'algo = "ppo"', 'name = "diy"': 'name = "ppo"', "model = false": "model = true"}
    extra = {"agent_ppo/agent.py": "theirs", "agent_diy/old.py": "", "tools/stop.sh": "", "conf/kaiwudrl/a.toml": ""}
    extra["kaiwu.json"] = '{"version": "54.9.9", "project_code": "intelligent_traffic_lights"}'
    return small_package(edition, edits, extra).files


def test_a_template_gives_its_edition_version_and_other_slots(model, tmp_path):
    """With fine-tuning on, so that the check takes real gradient steps."""
    template = tmp_path / "download.zip"
    template.write_bytes(zip_bytes(theirs := download(2025)))
    tuning = dataclasses.replace(model, recipe=model.recipe | {"platform": {"fine_tune": True}})
    upload = write_upload(Trained("tuning", copy_source(), tuning), tmp_path / "dist", template=template)
    with zipfile.ZipFile(upload.path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert upload.edition == 2025
    assert all(files[name] == theirs[name] for name in ("kaiwu.json", "agent_ppo/agent.py", ALGO_CONF))
    assert b'algo = "diy"' in files[APP_CONF]
    assert not tomllib.loads(files[TASK_CONF].decode())["app"]["preload_model"]
    assert not files.keys() & {"agent_diy/old.py", "tools/stop.sh", "conf/kaiwudrl/a.toml"}


def test_a_template_that_will_not_do_is_refused_with_the_reason(submitted, tmp_path):
    template = tmp_path / "download.zip"
    for changes, options, reason in [
        ({}, {"edition": 2025}, "is of the 2026 edition"),
        ({}, {"out": template}, "is an input, and would be lost"),
        ({"kaiwu.json": b'{"project_code": "hok1v1"}'}, {}, "it is for hok1v1"),
        ({"kaiwu.json": b"{"}, {}, "kaiwu.json is damaged"),
        ({APP_CONF: b"algo = = 1"}, {}, "app_conf.*line 1"),
        ({"train_test.py": None}, {}, "has no train_test.py"),
    ]:
        files = {name: content for name, content in (download(2026) | changes).items() if content is not None}
        template.write_bytes(zip_bytes(files))
        with pytest.raises(UserError, match=reason):
            write_upload(submitted.trained, **{"out": tmp_path, "template": template} | options)


def test_a_run_from_another_junction_gets_no_zip(model):
    elsewhere = model.junction.model_copy(update={"name": "cologne", "lanes": list(range(14))})
    with pytest.raises(UserError, match=r"trained at cologne.*only the contest's junction"):
        build(Trained("far", copy_source(), dataclasses.replace(model, junction=elsewhere)))


def test_an_unfinished_run_is_never_quietly_passed_over(model, workspace):
    make_run("old", model)
    make_run("stopped", model, validation=None)
    assert choose([]).trained.name == "stopped"
    assert "Passed over as unfinished: stopped." in choose(["old"]).notes
    assert "stopped is unfinished; these are its best models so far." in choose(["stopped"]).notes


def test_with_no_run_the_shipped_ensemble_is_taken(workspace):
    choice = choose([])
    assert choice.notes == ["Took shipped, since runs/ holds no run: 3 models."]
    assert choice.trained.digest == load_trained("shipped").digest


def test_three_one_model_runs_vote_together_if_their_code_and_features_match(model, workspace):
    for index, name in enumerate("abc"):
        make_run(name, model.member(index))
    assert choose(["a", "b", "c"]).trained.model.to_bytes() == model.to_bytes()
    make_run("three", model)
    make_run("slower", dataclasses.replace(model.member(2), recipe=model.recipe | {"durations": [9, 19, 29, 39]}))
    for name, change in {
        "own": {"own": {"eps": 1}},
        "red": {"longest_red": 7},
        "taught": {"teacher": {"name": None}},
    }.items():
        make_run(name, dataclasses.replace(model.member(2), recipe=model.recipe | change))
    assert choose(["a", "b", "taught"]).trained.model.members == 3
    (make_run("edited", model.member(2)).folder / "agent_diy/feature/road.py").write_text("", encoding="utf-8")
    for third, reason in {
        "three": "three has 3 models",
        "slower": "differ in `durations`",
        "own": "differ in `own`",
        "red": "differ in `longest_red`",
        "edited": "feature/road.py differs",
        "a": "the same model",
        "absent": "no such run",
    }.items():
        with pytest.raises(UserError, match=reason):
            choose(["a", "b", third])
    with pytest.raises(UserError, match="or three runs"):
        choose(["a", "b"])


def test_the_zip_plays_alike_with_no_reset_over_several_games_on_every_step_or_at_gates(zipped, recording):
    assert len(recording.phases_used) > 1
    for every_step in (False, True):
        player = EvaluationPlayer(zipped, 0, None)
        assert [gate_actions(player, game, every_step) for game in recording.games * 2] == recording.actions * 2


def test_the_zips_task_saves_a_model_before_its_first_game_and_keeps_within_the_limits(zipped, recording, tmp_path):
    task = Task(zipped, log := Log(), tmp_path / "saves")
    task.play(Replay(recording.games, enough=lambda started: started == 4))
    assert min(task.learner.save_times.values()) == 0
    assert len(task.learner.save_times) > 1
    assert not (log.warnings or log.errors)


class PlatformLog(Log):
    """Unlike the local log, the platform's does not turn a fallback into a failure."""

    def exception(self, msg):
        self.errors.append(msg)


@pytest.mark.parametrize("broken", ["GameLog", "run_episode"])
def test_a_failed_game_or_game_log_ends_the_task_here_but_not_on_the_platform(
    zipped, recording, tmp_path, monkeypatch, broken
):
    def fail(*args):
        if args[1:]:
            args[0].reset(usr_conf={})
        raise KeyError("surprise")

    monkeypatch.setattr(zipped.module("workflow.train_workflow"), broken, fail)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with pytest.raises(KeyError, match="surprise"):
        Task(zipped, Log(), tmp_path / "here").play(Replay(recording.games, lambda started: started == 2))
    Task(zipped, log := PlatformLog(), tmp_path / "there").play(Replay(recording.games, lambda started: started == 2))
    assert len(log.errors) >= 2
    assert all(line.startswith("signalkit-fallback") for line in log.errors)


def test_the_readme_says_in_both_languages_what_was_imitated_even_after_fine_tuning(model):
    def readme(*trainings):
        history = [{"teacher": None, "objective": "platform"} | each for each in trainings]
        return build(Trained("mine", copy_source(), dataclasses.replace(model, history=history))).files[README].decode()

    for words in ("imitating a planner", "模仿", "3 models vote", "`waiting`", "`queue`", "pairwise", "DQN"):
        assert words in readme({"teacher": "planner"}, {"started_from": "first"})
    assert "imitating" not in readme({})


def test_a_run_of_release_0_1_still_gets_a_zip(tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "samples/run-1.zip", tmp_path / "old")
    [plan] = (tmp_path / "old").rglob("run.json")
    assert write_upload(load_trained(plan.parent), tmp_path / "old.zip").path.is_file()


def with_vehicles(game, change):
    game = copy.deepcopy(game)
    for frame in game:
        state = frame["observation"]["frame_state"]
        state["vehicles"] = change(state["vehicles"])
    return game


def test_the_zip_plays_on_an_empty_road(zipped, recording):
    actions = gate_actions(EvaluationPlayer(zipped, 0, None), with_vehicles(recording.games[0], lambda vehicles: []))
    assert len(actions) == len(recording.actions[0])
    assert all(signal == 0 and phase in range(4) and seconds in range(9) for signal, phase, seconds in actions)
    assert all(seconds for (_, before, _), (_, phase, seconds) in itertools.pairwise(actions) if phase != before)


def test_vehicles_on_unknown_lanes_or_of_unknown_types_change_nothing(zipped, recording):
    def strange(vehicles):
        strays = [vehicle | {"v_id": 10**6 + vehicle["v_id"], "lane": 9999} for vehicle in vehicles]
        return strays + [vehicle | {"v_config_id": 77} for vehicle in vehicles]

    game = with_vehicles(recording.games[1], strange)
    assert gate_actions(EvaluationPlayer(zipped, 0, None), game) == recording.actions[1]


@pytest.mark.parametrize("damage", ["not a model", "cut off", "not finite"])
def test_a_bad_checkpoint_is_logged_and_the_zips_own_weights_play(zipped, recording, submitted, tmp_path, damage):
    model = submitted.trained.model
    broken = dataclasses.replace(model, weights={name: array * np.nan for name, array in model.weights.items()})
    content = {"not a model": b"junk", "cut off": model.to_bytes()[:-99], "not finite": broken.to_bytes()}[damage]
    (tmp_path / "model.ckpt-5.pkl").write_bytes(content)
    player = EvaluationPlayer(zipped, 0, (tmp_path, 5))
    assert gate_actions(player, recording.games[0]) == recording.actions[0]
    assert "model.ckpt-5.pkl" in player.log.errors[0]
    assert submitted.trained.digest in player.log.errors[0]


@pytest.mark.parametrize(
    ("votes", "outcomes"),
    [
        ([(2, 1), (2, 4), (2, 9)], {(2, 5)}),
        ([(3, 9), (1, 1), (1, 4)], {(1, 3)}),  # 2.5 is rounded up
        ([(0, 9), (3, 1), (2, 4)], {(0, 9), (3, 1), (2, 4)}),
    ],
    ids=["3-0", "2-1", "1-1-1"],
)
def test_the_vote_through_the_zip(tmp_path, recording, votes, outcomes):
    durations = [1, 4, 9]
    model = untrained(tmp_path / "dense", {"network": {"name": "dense", "hidden": [2]}, "durations": durations})
    weights = {name: np.zeros_like(array) for name, array in model.weights.items()}
    for member, (phase, seconds) in enumerate(votes):
        weights["advantage_phase.bias"][member, phase] = 1
        weights["advantage_duration.bias"][member, durations.index(seconds)] = 1
    trained = Trained("voters", copy_source(), dataclasses.replace(model, weights=weights))
    (tmp_path / "voters.zip").write_bytes(zip_bytes(build(trained).files))
    first = recording.games[0][0]
    state = first["observation"]["frame_state"]
    frames = [{"legal_action": [1], "frame_state": state | {"frame_no": 10 * step}} for step in range(300)]
    with activated(load_package(tmp_path / "voters.zip"), tmp_path / "package") as slot:
        players = EvaluationPlayer(slot, 1, None), EvaluationPlayer(slot, 2, None)
        actions, again = ([tuple(player(frame, first["extra_info"])[1:]) for frame in frames] for player in players)
    assert players[0].agent.last_votes == votes
    assert actions == again
    assert set(actions) == outcomes
    assert min(Counter(actions).values()) > 0.7 * len(frames) / len(outcomes)


@pytest.mark.parametrize("edition", [2026, 2025])
def test_the_adapters_restart_on_a_positive_result_code_and_raise_on_a_negative_one(submitted, tmp_path, edition):
    def env(code):
        extra_info = {"result_code": code, "result_message": "why"}
        if edition == 2025:
            start, step = ({}, extra_info), (10, {}, True, False, extra_info)
        else:
            start = {
                "frame_no": 10,
                "observation": {},
                "terminated": True,
                "truncated": False,
                "extra_info": extra_info,
            }
            step = {}, start
        return types.SimpleNamespace(reset=lambda usr_conf: start, step=lambda action: step)

    with activated(build(submitted.trained, edition), tmp_path) as slot:
        kaiwu = slot.module("feature.kaiwu")
    stepped = kaiwu.step_game(env(0), None, Log())
    assert (stepped["frame_no"], stepped["terminated"], stepped["truncated"]) == (10, True, False)
    for adapter in (kaiwu.reset_game, kaiwu.step_game):
        assert adapter(env(1), None, Log()) is None
        with pytest.raises(RuntimeError, match="why"):
            adapter(env(-1), None, Log())
