"""No command replaces a file other than an earlier output of the same kind."""

import contextlib
import os
import shutil
import zipfile
from pathlib import Path
from unittest import mock

import pytest
from leaderboard_helpers import furnish, signalkit

from signalkit import outputs
from signalkit.errors import UserError
from signalkit.files import FileInUseError, FolderGoneError, remove_file, write_atomically, writing

SAMPLES = Path(__file__).parent / "samples"
OLD_OUTPUTS = {  # in samples/outputs-1.zip, as release 0.1 wrote them (the long ones are cut)
    "results.json": outputs.RESULTS_JSON,
    "results.csv": outputs.RESULTS_CSV,
    "report.html": outputs.REPORT,
    "upload.zip": outputs.UPLOAD,
    "calibrated.yaml": outputs.CALIBRATION,
    "baseline.yaml": outputs.TUNED_BASELINE,
    "recipe.yaml": outputs.TUNED_RECIPE,
    "plan.json": outputs.TIMING_JSON,
    "day.json": outputs.TIMING_JSON,
    "fixed-plain.json": outputs.TIMING_LIBRARY,
    "schedule.add.xml": outputs.TIMING_PROGRAMME,
    "two-phase.net.xml": outputs.TIMING_NETWORK,
    "memberships.png": outputs.TIMING_PICTURE,
}
EVALUATE = ("evaluate", "fixed", "--scenario", "short.yaml", "--games", "1", "--cores", "1")


@pytest.fixture(autouse=True)
def desk(tmp_path, monkeypatch):
    monkeypatch.chdir(furnish(tmp_path))
    monkeypatch.setattr(writing, "RETRY_DELAYS", [0] * len(writing.RETRY_DELAYS))


def files_here():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@contextlib.contextmanager
def held_open(name, times=1000):
    """As Windows behaves while another program has the file open."""
    refusals = iter(range(times))

    def guarded(action):
        def act(*paths, **options):
            if Path(paths[-1]).name == name and next(refusals, None) is not None:
                raise PermissionError(13, "Access is denied")
            return action(*paths, **options)

        return act

    with mock.patch("os.replace", guarded(os.replace)), mock.patch("os.unlink", guarded(os.unlink)):
        yield


def test_each_output_of_release_0_1_is_recognised_as_its_own_kind_only():
    shutil.unpack_archive(SAMPLES / "outputs-1.zip")
    for name, own in OLD_OUTPUTS.items():
        assert {kind for kind in OLD_OUTPUTS.values() if kind.recognises(Path(name))} == {own}, name


@pytest.mark.parametrize(
    "command",
    [
        (*EVALUATE, "--csv", "routes.xml"),
        (*EVALUATE, "--csv", "marks.csv"),
        (*EVALUATE, "--json", "runs/leaderboard.sqlite"),
        (*EVALUATE, "--json", "notes.json"),
        (*EVALUATE, "--report", "page.html"),
        (*EVALUATE, "--json", "new", "--csv", "runs/../new"),
        (*EVALUATE, "--json", "new", "--csv", "new/games.csv"),
        (*EVALUATE, "--json", "notes.json/new.json"),
        ("leaderboard", "--csv", "marks.csv"),
        ("tune", "actuated", "--out", "short.yaml"),
        ("submit", "shipped", "--out", "thesis.zip"),
        ("calibrate", str(SAMPLES / "game-log-1.txt"), "--out", "short.yaml"),
        ("timing", "--flows", "300", "300", "--json", "notes.json"),
        ("timing", "--counts", str(SAMPLES / "counts.csv"), "--out", "."),
        ("timing", "--out", "."),
    ],
    ids=lambda command: f"{command[0]} {command[-2]} {command[-1]}",
)
def test_a_users_file_is_refused_before_any_work(command):
    own = {
        "routes.xml": "<routes/>",
        "marks.csv": "rank,name\n1,Li\n",
        "notes.json": '{"version": 1, "entries": []}',
        "page.html": "<!doctype html><title>Mine</title>",
        "schedule.add.xml": '<additional>\n  <tlLogic id="a" type="static" programID="1" offset="0"/></additional>',
        "heat-maps.png": "mine",
    }
    for name, text in own.items():
        Path(name).write_text(text, encoding="utf-8")
    with zipfile.ZipFile("thesis.zip", "w") as thesis:
        thesis.writestr("agent_diy/conf/recipe.json", "{}")
    before = files_here()
    assert signalkit(*command, status=2).splitlines()[-1].startswith(f"error: {command[-2]} ")
    assert files_here() == before


def test_earlier_outputs_are_replaced_but_not_by_another_kind():
    shutil.unpack_archive(SAMPLES / "outputs-1.zip")
    names, before = ("results.json", "results.csv", "report.html"), files_here()
    for _ in range(2):  # over 0.1's files, and then over this release's
        assert "warning" not in signalkit(*EVALUATE, "--json", names[0], "--csv", names[1], "--report", names[2])
    assert all(Path(name).read_bytes() != before[Path(name)] for name in names)
    assert "is not a CSV file of results" in signalkit(*EVALUATE, "--csv", "results.json", status=2)


def test_a_result_is_kept_under_another_name_while_excel_holds_the_file():
    signalkit(*EVALUATE, "--csv", "games.csv")
    Path("games-2.csv").write_text("mine", encoding="utf-8")
    before = files_here()
    with held_open("games.csv"):
        assert "The new result is in games-3.csv" in signalkit(*EVALUATE, "--seed", "77", "--csv", "games.csv")
    assert ",short,77," in Path("games-3.csv").read_text(encoding="utf-8")
    assert all(path.read_bytes() == before[path] for path in map(Path, ("games.csv", "games-2.csv")))


def test_a_file_that_appears_during_the_work_is_not_replaced():
    outputs.check_outputs(("--csv", path := Path("games.csv"), outputs.RESULTS_CSV))
    path.write_text("mine", encoding="utf-8")
    assert outputs.write_output(path, outputs.RESULTS_CSV, "result").read_bytes() == b"result"
    assert path.read_bytes() == b"mine"


@pytest.mark.skipif(os.name == "nt", reason="needs links and named pipes")
def test_a_link_is_followed_and_a_pipe_is_refused():
    Path("link.csv").symlink_to("real.csv")
    outputs.write_output(Path("link.csv"), outputs.RESULTS_CSV, "result")
    assert Path("link.csv").is_symlink()
    assert Path("real.csv").read_bytes() == b"result"
    os.mkfifo("pipe")
    with pytest.raises(UserError, match="will not replace"):
        outputs.check_outputs(("--csv", Path("pipe"), outputs.RESULTS_CSV))


@pytest.mark.parametrize("change", [lambda path: write_atomically(path, "new"), remove_file], ids=["write", "remove"])
def test_a_file_in_use_is_waited_for_and_never_damaged(change):
    write_atomically(path := Path("state.npz"), "old")
    before = files_here()
    with held_open(path.name), pytest.raises(FileInUseError, match="open in another program"):
        change(path)
    assert files_here() == before
    with held_open(path.name, times=3):
        change(path)
    assert files_here().get(path) != b"old"


def test_a_folder_that_was_moved_away_is_not_made_again():
    with pytest.raises(FolderGoneError, match="moved or deleted"):
        write_atomically(Path("moved/state.npz"), "new", make_folders=False)
    assert not Path("moved").exists()
