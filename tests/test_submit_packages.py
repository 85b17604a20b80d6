"""`submit.py PATH`: a contestant's own package, or one that `train.py --package` has trained."""

import tomllib
import zipfile

import pytest
from small_package import small_package

from signalkit import project
from signalkit.arena.game import junction_of
from signalkit.cli.submit import submit
from signalkit.errors import UserError
from signalkit.framework.package import Package
from signalkit.framework.runs import RECORD
from signalkit.framework.selection import selected_slot, smoke_tested_slots
from signalkit.framework.standins.slot import ALGO_CONF, APP_CONF, TASK_CONF
from signalkit.framework.training import train_package
from signalkit.leaderboard.entries import load_entry
from signalkit.leaderboard.history import show_runs
from signalkit.outputs import UPLOAD
from signalkit.submission.check import CheckFailed
from signalkit.submission.choice import find_package
from signalkit.submission.packages import prepare
from signalkit.submission.recording import contest_scenario

COMMENT = "# 我的设置\r\n".encode()


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def two_slots(folder, changes=None):
    """A package with comments and files of its own, whose settings select diy. It also has the slot ppo."""
    files = small_package().files
    ppo = small_package(edits={"agent_diy": "agent_ppo", "[diy]": "[ppo]"}).files
    files |= {name.replace("_diy", "_ppo"): content for name, content in ppo.items() if name.startswith("agent_")}
    files[ALGO_CONF] += ppo[ALGO_CONF]
    files |= {name: COMMENT + files[name] for name in (APP_CONF, TASK_CONF, "train_test.py")}
    files |= dict.fromkeys(["notes/a.md", "tools/stop.sh", "conf/kaiwudrl/a.toml", "conf/mine.toml"], b"")
    Package({name: content for name, content in (files | (changes or {})).items() if content is not None}).unpack(
        folder
    )
    return folder


def preloads(files):
    settings = tomllib.loads(files[TASK_CONF].decode())["app"]
    return settings["preload_model"] and (settings["preload_model_dir"], settings["preload_model_id"])


def test_a_package_run_is_listed_ranked_and_submitted_by_name_in_its_own_slot(tmp_path, capsys):
    done = train_package(two_slots(tmp_path / "mine"), "ppo", games=3, out=project.RUNS / "theirs")
    show_runs([], None)
    assert "slot ppo" in capsys.readouterr().out
    assert find_package([]) == done.folder.relative_to(tmp_path)

    submit(["theirs"])
    [path] = (tmp_path / "dist").iterdir()
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    assert (selected_slot(files), smoke_tested_slots(files)) == ("ppo", {"ppo"})
    assert b'algorithm_name_list = ["ppo", "diy"]' in files["train_test.py"]
    assert preloads(files) == ("{agent_name}/ckpt", 2)
    assert {"agent_ppo/ckpt/model.ckpt-2.pkl", "agent_diy/agent.py", "conf/mine.toml"} <= files.keys()
    assert all(files[name].startswith(COMMENT) for name in (APP_CONF, TASK_CONF, "train_test.py"))
    assert "algorithm `ppo`" in capsys.readouterr().out
    assert UPLOAD.recognises(path)

    (done.folder / RECORD).unlink()  # as release 0.1 left it
    entry = load_entry("theirs", junction_of(contest_scenario()))
    assert (entry.content.slot, entry.without_weights) == ("ppo", False)
    assert prepare(find_package(["theirs"])).package.files == files


def test_what_is_left_out_is_named_and_what_is_missing_is_added(tmp_path):
    prepared = prepare(two_slots(tmp_path / "mine", {"kaiwu.json": None, "agent_diy/feature/__init__.py": None}))
    assert "Left out, because the platform does not take them: conf/kaiwudrl/, notes/, tools/." in prepared.notes
    assert "Added, because the package had none: kaiwu.json." in prepared.notes
    assert {"kaiwu.json", "agent_diy/feature/__init__.py"} <= prepared.package.files.keys()
    assert not any(name.startswith(("conf/kaiwudrl", "tools")) for name in prepared.package.files)


@pytest.mark.parametrize(
    ("folder", "checkpoint", "slot", "expected"),
    [
        ("{agent_name}/ckpt", "agent_diy/ckpt", "ppo", False),
        ("agent_diy/ckpt", "agent_diy/ckpt", "ppo", False),
        ("agent_diy/best", "agent_diy/best", None, ("{agent_name}/best", 7)),
        ("/data/projects/agent_diy/ckpt", "agent_diy/ckpt", None, ("{agent_name}/ckpt", 7)),
        ("ckpt", "ckpt", None, ("{agent_name}/ckpt", 7)),
        ("agent_diy/ckpt", "agent_ppo/ckpt", "ppo", ("{agent_name}/ckpt", 7)),
    ],
)
def test_the_preloaded_checkpoint_is_always_the_chosen_slots(tmp_path, folder, checkpoint, slot, expected):
    settings = f'[app]\npreload_model = true\npreload_model_dir = "{folder}"\npreload_model_id = 7\n'
    changes = {TASK_CONF: settings.encode(), f"{checkpoint}/model.ckpt-7.pkl": b"7"}
    package = prepare(two_slots(tmp_path / "mine", changes), slot).package
    assert preloads(package.files) == expected
    assert not expected or f"{expected[0].format(agent_name=f'agent_{package.slot}')}/model.ckpt-7.pkl" in package.files


@pytest.mark.parametrize(
    ("changes", "options", "reason"),
    [
        ({TASK_CONF: b"[app]\npreload_model = true"}, {}, "model.ckpt-1000.pkl, which is missing"),
        ({TASK_CONF: b"[app]\npreload_model = True"}, {}, "configure_app.toml is not valid TOML.*line 2"),
        ({APP_CONF: "# 设置".encode("gbk")}, {}, "save it again as UTF-8"),
        ({TASK_CONF: b"[app]\npreload_model_id = 'latest'"}, {}, "a whole number"),
        ({APP_CONF: None}, {}, "add --slot"),
        ({}, {"slot": "pop"}, "did you mean 'ppo'"),
        ({}, {"edition": 2025}, "written for the 2026 edition"),
    ],
)
def test_a_package_that_cannot_be_prepared_is_refused_with_the_reason(tmp_path, changes, options, reason):
    with pytest.raises(UserError, match=reason):
        prepare(two_slots(tmp_path / "mine", changes), **options)


def test_every_failed_stage_is_reported_with_its_line_and_its_remedy(tmp_path):
    edits = {
        "from pathlib": "import numpy as np\nfrom pathlib",
        'return self.choose(observation["obs"])': "return np.zeros(3) / 0",
        "sample.act.dim()": "sample.act.astype(int).ndim",
        'project_code": "int': 'project_code": "other_int',
    }
    small_package(edits=edits).unpack(tmp_path / "mine")
    with pytest.raises(CheckFailed) as failed:
        submit(["mine"])
    layout, playing, learning = (part.splitlines() for part in str(failed.value).split("\n\n")[1:])
    assert layout[0] == "Failed: layout"
    assert playing[0] == "Failed: game on SUMO, evaluation at gates, evaluation on every step"
    code = (tmp_path / "mine/agent_diy/agent.py").read_text(encoding="utf-8")
    line = code[: code.index("np.zeros(3) / 0")].count("\n") + 1
    assert playing[1].startswith(f"  agent_diy/agent.py, line {line}: RuntimeWarning")
    assert playing[2].strip() == "return np.zeros(3) / 0"
    assert "np.maximum" in playing[3]
    assert learning[0] == "Failed: smoke test, training task"
    assert "gets tensors" in learning[3]
    assert not (tmp_path / "dist").exists()


def test_another_zip_is_never_replaced(tmp_path):
    with zipfile.ZipFile("thesis.zip", "w") as archive:
        archive.writestr("thesis.tex", "")
    for names in ([str(two_slots(tmp_path / "mine"))], ["shipped"]):
        with pytest.raises(UserError, match="will not replace it"):
            submit(names, out=tmp_path / "thesis.zip")
