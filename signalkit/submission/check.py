"""Checking a zip: it is unpacked and taken along the platform's whole path, away from the checkout and from SUMO."""

import json
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from signalkit import project
from signalkit.errors import UserError
from signalkit.framework import standins
from signalkit.framework.loading import load_package
from signalkit.framework.package import Package
from signalkit.submission.layout import layout_faults
from signalkit.submission.recording import PATIENCE_SECONDS, Recording
from signalkit.submission.remedies import explain
from signalkit.workers import ONE_THREAD

AT_GATES, EVERY_STEP, SAVED = "evaluation at gates", "evaluation on every step", "evaluation of the saved model"
PARTS = {"smoke_test": "smoke test", "train": "training task", "evaluate": "evaluation"}


class CheckFailed(UserError):
    def __init__(self, faults: Mapping[str, str], package: Package) -> None:
        """`faults` are by stage. One that fails several stages is reported once."""
        stages = defaultdict(list)
        for stage, fault in faults.items():
            stages[fault].append(stage)
        parts = [f"Failed: {', '.join(names)}\n{explain(fault, names, package)}" for fault, names in stages.items()]
        super().__init__("\n\n".join(["the zip failed its check, and was not written.", *parts]))


@dataclass(frozen=True)
class Checked:
    decisions: int
    versions: dict[str, str]
    logged_on_loading: list[str]
    warnings: list[str]


def check_zip(
    content: bytes,
    source: Recording,
    slot: str = "diy",
    *,
    must_match: tuple[str, ...] = (AT_GATES, EVERY_STEP, SAVED),
    python: str | None = None,
) -> Checked:
    """In the stages that `must_match`, the zip must act as `source` did. A saved model may have learned since."""
    program = _find_python(python or sys.executable)
    with tempfile.TemporaryDirectory(prefix="signalkit-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve()
        (folder / "upload.zip").write_bytes(content)
        package = load_package(folder / "upload.zip", slot)
        package.unpack(folder / "package")
        shutil.copytree(Path(standins.__file__).parent, folder / "standins")
        brief = {"slot": slot, "edition": package.edition, "games": source.games, "checkout": str(project.STARTER)}
        (folder / "brief.pickle").write_bytes(pickle.dumps(brief))
        with ThreadPoolExecutor(1) as executor:
            smoke_test = executor.submit(_rehearse, "smoke_test", folder, program)
            trained, evaluated = (_rehearse(part, folder, program) for part in ("train", "evaluate"))
            reports = smoke_test.result(), trained, evaluated
    faults = {"layout": "; ".join(layout_faults(package)), "game on SUMO": source.fault}
    faults |= {stage: fault for report in reports for stage, fault in report.get("faults", {}).items()}
    warnings = [problem for report in reports for problem in report.get("problems", [])]
    for way, actions in ({} if source.fault else evaluated.get("actions", {})).items():
        difference = _first_difference(source.actions, actions)
        if way in must_match:
            faults[way] = difference
        elif difference and way != SAVED:
            warnings.append(f"in {way}, {difference}")
    if faults := {stage: fault for stage, fault in faults.items() if fault}:
        raise CheckFailed(faults, package)
    if len(source.phases_used) == 1:
        warnings.append(
            f"the agent never changed phase: it held phase {min(source.phases_used)} the whole time. "
            "Train it for longer, and make sure that it treats legal_action as a gate and not as a mask over phases"
        )
    decisions = sum(map(len, source.actions))
    return Checked(decisions, evaluated["versions"], evaluated["logged"], list(dict.fromkeys(warnings)))


def _find_python(python: str) -> Path:
    program = Path(shutil.which(python) or python).absolute()  # not resolved: a virtual environment's is a link
    if not program.is_file():
        raise UserError(f"--python {python}: no such program")
    return program


def _rehearse(part: str, folder: Path, python: Path) -> dict[str, Any]:
    try:
        done = subprocess.run(
            [python, "-E", "-X", "utf8", "-m", "standins.rehearsal", part],
            cwd=folder,
            env=os.environ | ONE_THREAD | {"TMPDIR": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            timeout=PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return {"faults": {PARTS[part]: f"it did not end in {PATIENCE_SECONDS} s; look for a long sleep or a loop"}}
    if not (folder / f"{part}.json").is_file():
        last_words = "".join(done.stderr.splitlines()[-1:])
        return {"faults": {PARTS[part]: f"{python} ended with status {done.returncode}: {last_words}"}}
    report: dict[str, Any] = json.loads((folder / f"{part}.json").read_bytes())
    return report


def _first_difference(expected: list[list[list[int]]], played: list[list[list[int]]]) -> str:
    for game, pair in enumerate(zip(expected, played, strict=True), 1):
        for gate, (source, zipped) in enumerate(zip(*pair, strict=True), 1):
            if source != zipped:
                return (
                    f"with no reset, the agent chose {zipped} where a new agent on SUMO chose {source} (game {game}, "
                    f"gate {gate}); unless it acts at random, clear its memory when frame_no goes back, and let it "
                    "count only the calls at gates"
                )
    return ""
