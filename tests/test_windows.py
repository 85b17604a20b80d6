"""What only Windows does: files that another program holds, Ctrl-C in a console, and pipes. `make wine` runs these."""

import contextlib
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from training_helpers import QUICK

from signalkit import console
from signalkit.training.run import Run

pytestmark = pytest.mark.skipif(os.name != "nt", reason="needs Windows or Wine")
TRAIN = [sys.executable, "-m", "signalkit", "train", "--out", "run", "--cores", "1"]
NEW = [*QUICK, "--members", "1"]
PRESS_CTRL_C = """
import ctypes, sys
kernel = ctypes.windll.kernel32
kernel.FreeConsole()
assert kernel.AttachConsole(int(sys.argv[1])) and kernel.SetConsoleCtrlHandler(None, True)
assert kernel.GenerateConsoleCtrlEvent(0, 0)
"""


@contextlib.contextmanager
def training(*arguments):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with psutil.Popen([*TRAIN, *arguments], creationflags=subprocess.CREATE_NO_WINDOW, **streams) as process:
        try:
            yield process
        finally:
            if process.is_running():
                process.kill()


def wait_for(condition, process):
    while not (found := condition()):
        assert process.poll() is None, process.stdout.read()
        time.sleep(0.02)
    return found


@contextlib.contextmanager
def held_as_excel_does(path, process):
    """Others may read the file, but cannot write, replace or delete it."""
    import _winapi

    def try_to_open():
        with contextlib.suppress(OSError):
            return _winapi.CreateFile(str(path), _winapi.GENERIC_READ, 1, 0, _winapi.OPEN_EXISTING, 0, 0)

    handle = wait_for(try_to_open, process)
    try:
        with pytest.raises(PermissionError):
            path.unlink()
        yield
    finally:
        _winapi.CloseHandle(handle)


def test_training_outlasts_a_program_that_holds_its_files(workspace):
    run = Run(Path("run"))
    with training(*NEW, "--games", "12") as process, contextlib.ExitStack() as to_the_end:
        for path in (run.state_file, run.curves_file):
            to_the_end.enter_context(held_as_excel_does(path, process))
        with held_as_excel_does(run.model_file, process), held_as_excel_does(run.replay_file, process):
            first_model = run.model_file.read_bytes()
            wait_for(lambda: "validation score" in process.stdout.readline(), process)
        printed = process.communicate()[0]
    assert process.returncode == 0, printed
    assert run.result["games"] == run.curves()[-1]["games"] == 12
    assert run.curves()[-1]["updates"]
    assert run.model_file.read_bytes() != first_model


def test_ctrl_c_keeps_the_models_and_leaves_no_process_and_the_run_resumes(workspace):
    run = Run(Path("run"))
    with training(*NEW, "--games", "3000") as process:
        wait_for(run.replay_file.exists, process)
        workers = [each for each in process.children(recursive=True) if "python" in each.cmdline()[0]]
        subprocess.run([sys.executable, "-c", PRESS_CTRL_C, str(process.pid)], check=True)
        printed = process.communicate(timeout=600)[0]
    assert process.returncode == 130, printed
    assert "The best models are kept" in printed
    assert "Traceback" not in printed
    assert workers
    assert not psutil.wait_procs(workers, timeout=60)[1]
    subprocess.run([*TRAIN, "--resume", "--games", "12"], check=True)
    assert run.finished


def test_a_table_in_a_pipe_has_all_80_columns(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    console.say(console.table(["entry"], [["x" * 80]]))
    assert "x" * 80 in capsys.readouterr().out
