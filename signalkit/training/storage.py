"""Writes a run's files during training. On Windows, a file that another program has open cannot be replaced."""

import contextlib
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

from signalkit.files import FileInUseError, remove_file, write_atomically
from signalkit.training.curves import curves_csv
from signalkit.training.model_file import Model
from signalkit.training.run import RESULT, Run
from signalkit.training.state import State

SECONDS_BETWEEN_SAVES = 15
SECONDS_TO_WAIT_AT_THE_END = 60
LARGEST_LOG = 50 << 20  # bytes


class Storage:
    """A file that is in use is left as it is, and written again at the next save."""

    def __init__(self, run: Run) -> None:
        self._run, self._saved_at = run, time.monotonic()
        self._model: Model | None = None  # waiting to be written
        self._samples: list[np.ndarray] = []

    @property
    def due(self) -> bool:
        return time.monotonic() - self._saved_at > SECONDS_BETWEEN_SAVES

    def add_samples(self, state: State, rows: np.ndarray) -> None:
        self._samples = [*self._samples[-100:], rows]
        with contextlib.suppress(FileInUseError):
            state.replay, self._samples = state.replay.add(np.concatenate(self._samples)), []

    def save(self, state: State, model: Model | None = None) -> None:
        self._model = model or self._model
        if self._model and _try_to_write(self._run.model_file, self._model.to_bytes()):
            self._model = None
        _try_to_write(self._run.state_file, state.to_bytes())
        _try_to_write(self._run.curves_file, curves_csv(state.curves))
        self._saved_at = time.monotonic()

    def finish(self, state: State, model: Model, result: dict[str, Any]) -> None:
        run, deadline = self._run, time.monotonic() + SECONDS_TO_WAIT_AT_THE_END
        while not _try_to_write(run.model_file, model.to_bytes()):
            if time.monotonic() > deadline:
                raise FileInUseError(f"cannot write {run.model_file}: close the program that has it open")
        if not _try_to_write(run.curves_file, curves_csv(state.curves)):
            write_atomically(run.spare_curves_file, curves_csv(state.curves), make_folders=False)
        write_atomically(run.result_file, json.dumps({"format": RESULT.version} | result), make_folders=False)
        for path in (run.state_file, run.replay_file):
            with contextlib.suppress(FileInUseError):
                remove_file(path)


def _try_to_write(path: Path, content: bytes | str) -> bool:
    try:
        write_atomically(path, content, make_folders=False)
    except FileInUseError:
        return False
    return True


def append_to_log(path: Path, text: str) -> None:
    with contextlib.suppress(OSError), path.open("a", encoding="utf-8") as log:  # a log is no reason to stop training
        if log.tell() < LARGEST_LOG:
            log.write(text)
