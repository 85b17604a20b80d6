"""Starting SUMO: libsumo in this process, or traci for the GUI and wherever libsumo will not load."""

import contextlib
import functools
import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import sumo as installed

from signalkit.errors import UserError

os.environ["SUMO_HOME"] = installed.SUMO_HOME  # one left by another version turns off XML validation
QUIET = ["--no-step-log", "--no-warnings", "--duration-log.disable"]
KEEP_EVERY_VEHICLE = ["--time-to-teleport", "-1", "--collision.action", "warn"]
UNCHECKED = ["--xml-validation", "never", "--xml-validation.net", "never", "--xml-validation.routes", "never"]


def program(name: str) -> str:
    found = shutil.which(name, path=Path(installed.SUMO_HOME, "bin"))
    if not found:
        raise UserError(f"{name} is missing from the eclipse-sumo package; install signalkit again")
    return found


def _launch(command: list[str], folder: Path, **streams: Any) -> "subprocess.Popen[bytes]":
    """The program is killed when the result's `stdin` closes, so it never outlives this process."""
    guard = [sys.executable, "-I", "-S", str(Path(__file__).with_name("guard.py"))]
    return subprocess.Popen([*guard, *command], cwd=folder, stdin=subprocess.PIPE, **streams)


def run(name: str, options: list[str], folder: Path, watch: Callable[[bytes], None] | None = None) -> str | None:
    """Run one of SUMO's programs in `folder`. Returns its first error, if it failed.

    `watch` sees each line that the program prints, and may stop it by raising.
    """
    with tempfile.TemporaryFile() as errors:
        with _launch([program(name), *options], folder, stdout=subprocess.PIPE, stderr=errors) as process:
            assert process.stdout
            for line in process.stdout:
                if watch:
                    watch(line)
            status = process.wait()
        errors.seek(0)
        complaint = errors.read().decode(errors="replace").partition("Error: ")[2].partition("Error: ")[0]
    if not status:
        return None
    return " ".join(complaint.split()).removesuffix(" Quitting (on error).") or f"{name} ended with status {status}"


@functools.cache
def _libsumo() -> Any:
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            import libsumo
    except (ImportError, OSError):
        return None
    return libsumo


def start(options: list[str], folder: Path, gui: bool = False) -> Any:
    """A running simulation with TraCI's interface. The caller closes it.

    Files are named from `folder`, since SUMO misreads a comma, a colon or %20 anywhere in a path.
    """
    command = [program("sumo-gui" if gui else "sumo"), *options, *QUIET, *KEEP_EVERY_VEHICLE, *UNCHECKED]
    library = None if gui else _libsumo()
    if library is None:
        import traci

        library = traci
    if library.isLoaded():
        raise UserError("a game is already running in this process; close it first, or use one process for each")
    with contextlib.redirect_stdout(io.StringIO()), contextlib.chdir(folder):
        if library.__name__ == "traci":
            _connect(library, command, folder)
        else:
            library.start(command)
    return library


def _connect(traci: Any, command: list[str], folder: Path) -> None:
    """As `traci.start`, whose SUMO would wait for ever if this process were killed before it connects."""
    port = traci.getFreeSocketPort()
    process = _launch([*command, "--remote-port", str(port)], folder)
    traci.init(port, proc=process)
