"""Reading anyone's package from a folder or a zip, and training it with its own workflow."""

import csv
import subprocess
import sys
import tomllib
import zipfile

import pytest
from small_package import small_package

from signalkit import project
from signalkit.errors import UserError
from signalkit.framework import archive, training
from signalkit.framework.archive import zip_bytes
from signalkit.framework.loading import has_weights, load_package
from signalkit.framework.package import Package
from signalkit.framework.training import train_package


def zipped(tmp_path, files):
    (tmp_path / "我的 代码.zip").write_bytes(zip_bytes(files))
    return tmp_path / "我的 代码.zip"


@pytest.mark.parametrize("edition", [2026, 2025])
@pytest.mark.parametrize("style", ["{}", "download/code/{}", "backslashes"])
def test_a_folder_and_its_zip_are_one_package_however_it_was_zipped(tmp_path, edition, style):
    package = small_package(edition)
    litter = dict.fromkeys(["notes.md", ".env", "agent_diy/__pycache__/a.pyc", "__MACOSX/agent_diy/agent.py"], b"x")
    Package(package.files | litter).unpack(tmp_path / "folder")
    rename = (lambda name: name.replace("/", "\\")) if style == "backslashes" else style.format
    upload = zipped(tmp_path, {rename(name): content for name, content in (package.files | litter).items()})
    assert load_package(upload) == load_package(tmp_path / "folder") == package


@pytest.mark.parametrize("edition", [2026, 2025])
def test_a_slot_without_conf_shows_its_edition_by_its_imports(tmp_path, edition):
    files = {name: content for name, content in small_package(edition).files.items() if name.startswith("agent_")}
    assert load_package(zipped(tmp_path, files)).edition == edition


def test_weights_are_a_checkpoint_of_the_slot_that_plays():
    assert not has_weights(small_package(files={"agent_ppo/ckpt/model.ckpt-1.pkl": ""}))
    assert has_weights(small_package(files={"agent_diy/ckpt/model.ckpt-1.pkl": ""}))
    assert has_weights(small_package(files={"ckpt/model.ckpt-1.pkl": ""}))


@pytest.mark.parametrize(
    "name", ["../x.py", "agent_diy/../../x.py", "/x.py", "C:/x.py", "agent_diy\\..\\..\\x", "a/C:x"]
)
def test_an_entry_that_points_outside_the_zip_is_refused(tmp_path, name):
    with pytest.raises(UserError, match="points outside the zip"):
        load_package(zipped(tmp_path, small_package().files | {name: b""}))


def test_a_zip_past_the_limits_is_refused_before_it_is_read(tmp_path, monkeypatch):
    upload = zipped(tmp_path, small_package().files | {"agent_diy/zeros": bytes(2**21)})
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    monkeypatch.setattr(archive, "MOST_BYTES", 2**20)
    with pytest.raises(UserError, match="larger than 1 MB unpacked"):
        load_package(upload)
    monkeypatch.setattr(archive, "MOST_FILES", 5)
    with pytest.raises(UserError, match="more than 5 files"):
        load_package(upload)


def test_what_is_no_package_is_named_with_the_reason(tmp_path):
    files = small_package().files
    with pytest.raises(UserError, match="no such folder or zip"):
        load_package(tmp_path / "absent")
    with pytest.raises(UserError, match="not a contest code package"):
        load_package(tmp_path)
    with pytest.raises(UserError, match="did you mean 'diy'"):
        load_package(zipped(tmp_path, files), "dyi")
    with pytest.raises(UserError, match="several packages"):
        load_package(zipped(tmp_path, {f"{top}/{name}": files[name] for name in files for top in "ab"}))
    with pytest.raises(UserError, match="both a file and a folder"):
        load_package(zipped(tmp_path, files | {"agent_diy/feature": b""}))
    (tmp_path / "cut.zip").write_bytes(zip_bytes(files)[:-40])
    with pytest.raises(UserError, match="not a readable zip"):
        load_package(tmp_path / "cut.zip")


def test_training_leaves_a_copy_that_preloads_its_checkpoint_and_can_go_on(tmp_path):
    package = small_package(2025, files={"agent_diy/ckpt/model.ckpt-900.pkl": "900"})
    first = train_package(zipped(tmp_path, package.files), games=3, out=tmp_path / "first")
    settings = tomllib.loads((first.folder / "conf/configure_app.toml").read_text(encoding="utf-8"))["app"]
    assert (first.games, first.learning_steps, first.problems) == (3, 2, [])
    assert (settings["preload_model"], settings["preload_model_id"]) == (True, 2)
    assert sorted(file.name for file in first.checkpoint.parent.iterdir()) == ["model.ckpt-2.pkl"]
    rows = list(csv.DictReader((first.folder / "games.csv").read_text(encoding="utf-8").splitlines()))
    assert len({row["platform_score"] for row in rows}) == 3

    second = train_package(first.folder, games=1, out=tmp_path / "second")
    assert (second.checkpoint.name, second.checkpoint.read_text(encoding="utf-8")) == ("model.ckpt-2.pkl", "2")
    assert "`learn` never ran" in second.problems[0]
    with pytest.raises(UserError, match="never overwritten"):
        train_package(first.folder, games=1, out=second.folder)


@pytest.mark.parametrize(
    ("edits", "message", "logged"),
    [
        ({"% 4, 2]": "% 4, 2.5]"}, r"train_workflow.py, line \d+: IllegalAction", "Traceback"),
        ({"max_step = 100": "weather = 9"}, "env_conf.weather: must be from 0 to 3", "Traceback"),
        ({"agent.save_model()": "import os; os._exit(3)"}, "crashed", "status 3"),
        ({"agent.save_model()": "import time; time.sleep(600)"}, "started no game for", "train_workflow.py"),
    ],
)
def test_a_failing_workflow_is_reported_with_its_traceback_kept(tmp_path, monkeypatch, edits, message, logged):
    if "started no game" in message:
        monkeypatch.setattr(training, "LONGEST_GAME_SECONDS", 3)
    with pytest.raises(UserError, match=message):
        train_package(zipped(tmp_path, small_package(edits=edits).files), games=1, out=tmp_path / "out")
    assert logged in (tmp_path / "out" / "training.log").read_text(encoding="utf-8")


def test_train_py_runs_a_package_from_any_slot(tmp_path):
    files = small_package(edits={"agent_diy": "agent_ppo", "[diy]": "[ppo]"}).files
    upload = zipped(tmp_path, {name.replace("agent_diy", "agent_ppo"): content for name, content in files.items()})
    command = [sys.executable, project.STARTER / "train.py", "--package", upload, "--slot", "ppo", "--games", "1"]
    done = subprocess.run([*command, "--out", "out"], cwd=tmp_path, capture_output=True, timeout=600, check=True)
    assert b"Games: 1." in done.stdout
    assert has_weights(load_package(tmp_path / "out", "ppo"))
