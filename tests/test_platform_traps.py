"""What would fail on the platform fails here. Each trap is one edit to a package that otherwise passes."""

import contextlib
import dataclasses
import json
import re
import types
import warnings

import numpy as np
import pytest
from small_package import activated, small_package

from signalkit.framework.archive import zip_bytes
from signalkit.framework.standins import modules, rehearsal
from signalkit.framework.standins.evaluation import EvaluationPlayer
from signalkit.framework.standins.log import Log
from signalkit.framework.standins.routing import PlatformFault
from signalkit.framework.standins.task import Task
from signalkit.submission.check import CheckFailed, check_zip
from signalkit.submission.recording import record

EXPLOIT = 'return self.choose(observation["obs"])'
SUPER = "super().__init__(agent_type, device, logger, monitor)"
FIRST = "from pathlib import Path"
SAVE = "        agent.save_model()\n"


@pytest.fixture(scope="module")
def recording():
    return record(small_package(), steps=100)


@pytest.fixture
def install(tmp_path):
    with contextlib.ExitStack() as stack:
        yield lambda *args, **kwargs: stack.enter_context(
            activated(small_package(*args, **kwargs), tmp_path / "package")
        )


def rehearse(slot, recording):
    """The check's parts, in this process. Their reports are joined."""
    folder, joined = slot.root.parent, {"faults": {}, "problems": []}
    for name, part in rehearsal.PARTS.items():
        report = part(slot, recording.games, folder)
        (folder / f"{name}.json").write_text(json.dumps(report), encoding="utf-8")
        faults, problems = joined["faults"] | report.get("faults", {}), joined["problems"] + report["problems"]
        joined |= report | {"faults": faults, "problems": problems}
    return types.SimpleNamespace(**joined)


@pytest.mark.parametrize("edition", [2026, 2025])
def test_a_sound_package_trains_saves_loads_and_plays(install, recording, edition):
    report = rehearse(install(edition), recording)
    assert report.checkpoint > 0
    assert (report.faults, report.problems) == ({}, [])
    assert list(report.actions.values()) == [recording.actions] * 3


MIXIN = {
    "class Agent(BaseAgent):": "class Saver:\n"
    "    def save_model(self, path=None, id='1'): Path(f'{path}/model.ckpt-{id}.pkl').write_text('0')\n"
    "class Agent(Saver, BaseAgent):",
    'def save_model(self, path=None, id="1")': "def unused(self, path=None, id=None)",
}
TRAPS = {
    "calls reset with no argument": (2026, {EXPLOIT: f"self.reset(); {EXPLOIT}"}, "reset needs one argument"),
    "calls its own predict in 2025": (
        2025,
        {EXPLOIT: 'return self.predict(observation["obs"])\n    predict = predict_wrapper(choose)'},
        "exploit calls self.predict",
    ),
    "loads in its constructor": (2026, {SUPER: "self.load_model('.', 1)"}, "__init__ calls self.load_model"),
    "inherits save_model from a mixin": (2026, MIXIN, r"line \d+: .*define it in the Agent class"),
    "leaves the wrapper off save_model": (2025, {"@save_model_wrapper": ""}, "put @save_model_wrapper on it"),
    "leaves @attached off a converter": (2025, {"@attached\ndef Numpy": "def Numpy"}, "cannot find NumpyData2"),
    "divides by zero in numpy": (
        2026,
        {
            FIRST: f"import numpy as np, warnings\nwarnings.simplefilter('ignore')\n{FIRST}",
            EXPLOIT: f"np.zeros(1) / 0; {EXPLOIT}",
        },
        r"agent.py, line \d+: RuntimeWarning",
    ),
    "falls back to a plain rule": (
        2026,
        {
            EXPLOIT: "try: {}['field']\n"
            f"        except KeyError: self.logger.exception('signalkit-fallback')\n        {EXPLOIT}"
        },
        r"agent.py, line \d+: KeyError: 'field'",
    ),
    "imports tools in the learner": (2026, {FIRST: f"import tools.metrics_utils\n{FIRST}"}, "ModuleNotFound.*tools"),
    "takes no process_index": (2026, {", *args, **kwargs):": "):"}, r"workflow.py, line \d+: .*process_index"),
    "fails in another workflow": (2026, {SAVE: SAVE + "        [0][kwargs['process_index']]\n"}, "IndexError"),
    "fills a field that it never declared": (2026, {"marker=7": "marker=7, extra=1"}, "SampleData has no field extra"),
    "treats the checkpoint's id as text": (
        2026,
        {".write_text(str(self.lessons))": ".write_text('' + id)"},
        "TypeError",
    ),
    "logs with the logging module's keywords": (
        2026,
        {SAVE: SAVE + "        logger.info(str({'a': 1}), exc_info=True)\n"},
        "KeyError",
    ),
    "needs reset before it can play": (
        2026,
        {"self.calls = 0\n": "self.ready = True\n", EXPLOIT: f"self.ready; {EXPLOIT}"},
        "no attribute 'ready'",
    ),
    "raises between gates": (2026, {EXPLOIT: f"1 / observation['obs']['legal_action'][0]; {EXPLOIT}"}, "ZeroDivision"),
    "reads init_state on later frames": (
        2026,
        {EXPLOIT: f"observation['extra_info']['init_state']['edges']; {EXPLOIT}"},
        "KeyError: 'edges'",
    ),
    "sends a fractional duration": (2026, {"% 4, 2]": "% 4, 2.5]"}, "whole numbers"),
    "leaves a sample field None": (2026, {"seen=[1, 2]": "seen=None"}, "ends before its field marker"),
    "expects arrays in learn": (2026, {"sample.act.dim()": "sample.act.astype(int).ndim"}, "'Tensor'.*'astype'"),
    "names its checkpoint otherwise": (2026, {"model.ckpt-": "weights-"}, "must contain model.ckpt-"),
    "fixes the checkpoint's id": (2026, {"ckpt-{id}": "ckpt-0"}, "must contain model.ckpt-[1-9]"),
    "cannot load what it saved": (2026, {"int(Path": "dict(Path"}, "line .*ValueError"),
    "never sends samples": (2026, {"send_sample_data(samples)": "calls"}, "`learn` never ran"),
    "sends samples the 2025 way": (2026, {"agent.send_sample_data": "agent.learn"}, "not agent.learn"),
    "sends samples the 2026 way": (2025, {"agent.learn(": "agent.send_sample_data("}, "no attribute 'send_sample"),
    "imports the other edition": (2025, {"kaiwu_agent.utils": "common_python.utils"}, "No module named 'common_py"),
    "has the other edition's keys": (2025, {"learner_model": "learner_agent"}, "needs `learner_model`"),
    "logs an error in the 2025 smoke test": (
        2025,
        {SAVE: "        logger.error('x')\n"},
        "fails on any error in the log",
    ),
    "preloads a checkpoint that it lacks": (2026, {"preload_model = false": "preload_model = true"}, "1000.pkl is"),
    "hides a failed learn behind a catch-all": (
        2026,
        {
            "self.lessons += 1": "raise ValueError('diverged')",
            "agent.send_sample_data(samples)": "try: agent.send_sample_data(samples)\n        except Exception: pass",
        },
        "agent_diy/agent.py, line .*diverged",
    ),
}


@pytest.mark.parametrize("trap", TRAPS)
def test_a_package_fails_if_it(install, recording, trap):
    edition, edits, reason = TRAPS[trap]
    assert re.search(reason, "\n".join(rehearse(install(edition, edits), recording).faults.values()))


@pytest.mark.parametrize(
    ("edition", "edits"),
    [
        (2025, {SUPER: f"self.reset(); {SUPER}"}),
        (2026, {EXPLOIT: 'return self.predict(observation["obs"])\n    predict = choose'}),
        (2026, {"def reset(": "def unused(", SAVE: SAVE + "        agent.reset(obs)\n"}),
        (2026, {SAVE: "", "self.lessons += 1": "self.lessons += 1; self.save_model()"}),
        (2025, {", *args, **kwargs):": "):"}),
    ],
    ids=["2025 reset", "2026 predict from exploit", "no reset", "saving from learn", "2025 process_index"],
)
def test_what_the_platform_allows_passes(install, recording, edition, edits):
    report = rehearse(install(edition, edits), recording)
    assert report.faults == {}
    assert list(report.actions.values()) == [recording.actions] * 3


WARNINGS = {
    "declares a wrong width": ({"marker=1)": "marker=1, spare=4)"}, "SampleData.spare is declared 4 wide but is None"),
    "saves only before learning": (
        {SAVE: "", "    while True:": "    agent.save_model()\n    while True:"},
        "saved no model",
    ),
    "sends many samples at once": ({"data(samples)": "data(samples * 2)"}, "more than 126 samples"),
    "needs its tensors on the CPU": ({"sample.act.dim()": "sample.act.numpy().ndim"}, r"agent.py, line \d+: .*GPU"),
    "logs a long line": ({SAVE: SAVE + "        logger.info('x' * 1024)\n"}, "cuts a log message"),
    "logs on every step": ({"while not over:": "while not (over or logger.info('x')):"}, "drops log messages"),
    "waits for a large pool": ({"preload_ratio = 0.0625": "preload_ratio = 1.0"}, "waits for 4096 samples"),
}


@pytest.mark.parametrize("habit", WARNINGS)
def test_a_package_passes_with_a_warning_if_it(install, recording, habit):
    edits, warning = WARNINGS[habit]
    report = rehearse(install(2026, edits), recording)
    assert report.faults == {}
    assert re.search(warning, "\n".join(report.problems))


def test_the_arena_is_not_held_to_the_platforms_rule_on_warnings(install):
    EvaluationPlayer(install(), 0, None)
    with warnings.catch_warnings(record=True) as shown:
        warnings.warn_explicit("0/0", RuntimeWarning, "metrics.py", 1, module="signalkit.arena.metrics")
    assert len(shown) == 1
    with pytest.raises(RuntimeWarning):
        np.mean([])


def test_a_failed_load_is_only_logged_and_play_goes_on(install, recording):
    slot = install(files={"agent_diy/ckpt/model.ckpt-3.pkl": "damaged"})
    player, first = EvaluationPlayer(slot, 0, slot.checkpoint()), recording.games[0][0]
    assert player(first["observation"], first["extra_info"]) == recording.actions[0][0]
    assert "load_model failed on checkpoint 3" in player.log.errors[0]


def test_evaluation_loads_the_preloaded_checkpoint_or_else_the_latest(install):
    slot = install(files={f"agent_diy/ckpt/model.ckpt-{id}.pkl": str(id) for id in (9, 1000, 1200)})
    assert EvaluationPlayer(slot, 0, slot.checkpoint()).agent.lessons == 1200
    settings = slot.root / "conf/configure_app.toml"
    settings.write_bytes(settings.read_bytes().replace(b"preload_model = false", b"preload_model = true"))
    assert EvaluationPlayer(slot, 0, slot.checkpoint()).agent.lessons == 1000


ROW = np.array([1, 2, 0, 1, 2, 7], np.float32)


def test_saves_are_dropped_before_learning_for_an_old_id_and_from_a_second_workflow(install, tmp_path):
    learner = Task(install(), Log(), tmp_path / "saves").learner
    learner.receive([ROW] * 255)
    learner.ask_to_save(2)
    learner.receive([ROW])
    learner.ask_to_save(0)
    assert (learner.steps, learner.saved) == (1, set())
    learner.ask_to_save(2)
    learner.ask_to_save(2)
    assert (list(learner.save_times), learner.saved) == ([1], {tmp_path / "saves/model.ckpt-1.pkl"})
    learner.receive([ROW] * 64)  # 8 draws for each, in batches of 256
    assert learner.steps == 3


@pytest.mark.parametrize(("steps_apart", "allowed"), [(0, 2), (120, 200)])
def test_saves_are_limited_to_2_a_minute_and_200_a_task(install, tmp_path, steps_apart, allowed):
    task = Task(install(), log := Log(), tmp_path / "saves")
    for _ in range(210):
        task.learner.steps += 1
        task.env_steps += steps_apart
        task.learner.ask_to_save(0)
    assert len(task.learner.saved) == allowed
    assert "save_model ignored" in log.warnings[0]


def test_a_workflow_loads_only_the_checkpoints_that_the_learner_has_shared(install, recording, tmp_path):
    load = 'agent.load_model(id="latest")'
    slot = install(edits={load: f"agent.lessons = -1; {load}; logger.info(agent.lessons)", "freq = 100": "freq = 3"})
    task = Task(slot, log := Log(), tmp_path)
    task.play(rehearsal.Replay(recording.games, enough=lambda started: started == 4))
    assert (task.learner.steps, list(log.lines)) == (5, ["-1", "0", "0", "0", "3"])


def test_in_2025_another_agent_predicts_for_the_workflow(install, recording, tmp_path):
    edits = {
        EXPLOIT: f"{EXPLOIT}\n    predict = predict_wrapper(lambda self, data: self.calls)",
        SAVE: "        agent.calls = 9; logger.info(agent.predict([obs]))\n",
    }
    Task(install(2025, edits), log := Log(), tmp_path).play(rehearsal.Replay(recording.games, lambda games: games > 0))
    assert list(log.lines) == ["0"]


def test_a_fatal_result_code_raises_and_a_positive_one_asks_for_a_restart():
    def handle(code):
        return modules.handle_disaster_recovery({"extra_info": {"result_code": code, "result_message": "why"}}, Log())

    assert (handle(0), handle(1)) == (False, True)
    with pytest.raises(PlatformFault, match="why"):
        handle(-1)


UPLOAD_TRAPS = {
    "imports SUMO": ({FIRST: f"import libsumo\n{FIRST}"}, "libsumo"),
    "imports the kit": ({FIRST: f"import signalkit\n{FIRST}"}, "signalkit"),
    "imports from the checkout": ({FIRST: f"import evaluate_local\n{FIRST}"}, "evaluate_local"),
    "has a top-level folder of its own": ({FIRST: f"import helpers.lanes\n{FIRST}"}, "No module named 'helpers'"),
    "runs another slot": ({'algo = "diy"': 'algo = "ppo"'}, 'must say algo = "diy"'),
    "smoke-tests another slot": ({'algorithm_name = "diy"': 'algorithm_name = "ppo"'}, "train_test.py must say"),
    "sets torch's interop threads twice": (
        {FIRST: f"import torch\ntorch.set_num_interop_threads(1)\n{FIRST}", SUPER: "torch.set_num_interop_threads(2)"},
        "interop threads",
    ),
}


@pytest.mark.parametrize("trap", UPLOAD_TRAPS)
def test_a_zip_fails_its_check_if_it(recording, trap):
    edits, reason = UPLOAD_TRAPS[trap]
    package = small_package(edits=edits, files={"helpers/__init__.py": "", "helpers/lanes.py": ""})
    with pytest.raises(CheckFailed, match=reason):
        check_zip(zip_bytes(package.files), recording)


def test_a_zip_fails_its_check_without_an_init_file(recording):
    files = {name: content for name, content in small_package().files.items() if name != "conf/__init__.py"}
    with pytest.raises(CheckFailed, match=r"conf/__init__\.py is missing"):
        check_zip(zip_bytes(files), recording)


def test_a_zip_fails_its_check_if_one_game_leaks_into_the_next():
    package = small_package(edits={EXPLOIT: "self.calls += 1; return [0, min(self.calls // 4, 3), 2]"})
    with pytest.raises(CheckFailed, match=r"with no reset.*game 2, gate 1"):
        check_zip(zip_bytes(package.files), record(package, steps=100))


def test_the_check_notices_an_agent_that_never_changes_phase(recording):
    package = small_package(edits={EXPLOIT: "return [0, observation['obs']['legal_action'][0] - 1, 2]"})
    held = dataclasses.replace(recording, actions=[[[0, 0, 2]] * len(game) for game in recording.actions])
    assert "never changed phase: it held phase 0" in check_zip(zip_bytes(package.files), held).warnings[0]
