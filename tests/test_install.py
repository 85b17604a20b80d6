import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from hatchling.builders.wheel import WheelBuilder

from signalkit import project
from signalkit.cli import COMMANDS
from signalkit.errors import UserError
from signalkit.training.recipe import load_recipe
from signalkit.training.source import copy_source

CHECKOUT = Path(__file__).parent.parent


def build(folder, version, checkout=CHECKOUT):
    return zipfile.ZipFile(next(WheelBuilder(str(checkout)).build(directory=str(folder), versions=[version])))


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    with build(folder, "standard") as wheel:
        wheel.extractall(folder / "安装 目录")
    return folder / "安装 目录"


def installed(site, folder, *args):
    command = [sys.executable, "-m", "signalkit", *args]
    environment = os.environ | {"PYTHONPATH": str(site), "PYTHONIOENCODING": "cp1252"}  # a pipe on Windows
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, encoding="cp1252", timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_wheel_holds_the_whole_kit_under_one_import_name(site):
    (info,) = site.glob("*.dist-info")
    assert {path.name for path in site.iterdir()} == {"signalkit", info.name}
    assert (info / "licenses" / "LICENSE").is_file()
    held = files_in(site / "signalkit").keys()
    assert held >= {"shipped/model.npz", "shipped/probes.json.gz", *files_in(CHECKOUT / "signalkit")}
    assert held >= {f"starter/{name}/{file}" for name in project.EDITABLE for file in files_in(CHECKOUT / name)}


def test_an_editable_install_leaves_the_code_and_settings_in_the_checkout(tmp_path):
    with build(tmp_path, "editable") as wheel:
        wheel.extractall(tmp_path)
        script = "import site; site.addsitedir('.'); import signalkit; print(signalkit.__file__)"
        found = subprocess.check_output([sys.executable, "-I", "-S", "-X", "utf8", "-c", script], cwd=tmp_path)
        assert Path(found.decode().strip()).parent.parent == CHECKOUT.resolve()
        assert not [name for name in wheel.namelist() if "/agent/" in name or "/conf/" in name or "__init__" in name]


def test_an_editable_install_from_a_chinese_path_works_in_any_code_page(tmp_path):
    checkout = tmp_path / "我的 信号灯"
    checkout.mkdir()
    for name in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(CHECKOUT / name, checkout)
    (checkout / "in_the_checkout.py").touch()
    with build(tmp_path, "editable", checkout) as wheel:
        wheel.extractall(tmp_path / "site")
    (link,) = (tmp_path / "site").glob("*.pth")
    assert link.read_bytes().isascii()
    script = "import site; site.addsitedir('site'); import in_the_checkout"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)


def test_the_wheel_submits_shipped_and_writes_nothing_where_it_is_installed(site, tmp_path):
    before = files_in(site)
    installed(site, tmp_path, "submit", "shipped", "--out", "上 传.zip")
    with zipfile.ZipFile(tmp_path / "上 传.zip") as upload:
        assert "agent_diy/agent.py" in upload.namelist()
    assert files_in(site) == before


def test_init_writes_the_starter_and_never_overwrites(site, tmp_path, monkeypatch):
    own = tmp_path / "我的 项目"
    installed(site, tmp_path, "init", own.name)
    assert files_in(own) == files_in(site / "signalkit" / "starter")
    with (own / "agent" / "vote.py").open("a", encoding="utf-8") as file:
        file.write("# mine")
    (own / "feature" / "road.py").unlink()
    assert "Wrote 1 file" in installed(site, own, "init")
    monkeypatch.chdir(own)
    assert copy_source()["agent_diy/vote.py"].endswith(b"# mine")
    assert "agent_diy/feature/road.py" in copy_source()


def test_another_projects_folders_are_not_taken_for_the_contestants(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = copy_source(), load_recipe()
    for name in ("agent/__init__.py", "agent/chat.py", "feature/login.py", "conf/nginx.yaml"):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).touch()
    assert (copy_source(), load_recipe()) == expected
    Path("agent/agent.py").touch()
    with pytest.raises(UserError, match=r"has no workflow/train_workflow\.py.*signalkit init"):
        copy_source()


def test_help_imports_neither_torch_nor_sumo(tmp_path):
    script = f"""
import contextlib, sys
from signalkit.cli import main
for command in [[], *([name] for name in {list(COMMANDS)})]:
    sys.argv[1:] = [*command, "--help"]
    with contextlib.suppress(SystemExit):
        main()
print(sorted(sys.modules.keys() & {{"torch", "libsumo", "traci", "sumolib", "sumo", "scipy", "numpy"}}))
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.count("Usage:") > len(COMMANDS)
    assert done.stdout.splitlines()[-1] == "[]"
