"""The replay pool: a ring of flattened samples in one file, which every worker reads and a resumed run still has."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from signalkit.errors import UserError
from signalkit.files.writing import retry_while_in_use

ROW_TYPE = np.dtype(np.float16)


def compact(rows: np.ndarray) -> np.ndarray:
    largest = np.finfo(ROW_TYPE).max
    return rows.clip(-largest, largest).astype(ROW_TYPE)


@dataclass(frozen=True)
class Replay:
    path: Path
    capacity: int
    width: int = 0
    added: int = 0

    def add(self, rows: np.ndarray) -> "Replay":
        rows = rows[-self.capacity :]
        start = self.added % self.capacity
        try:
            mode = "r+b" if self.path.exists() else "wb"
            # Not through a memory map, where a full disk would be a crash.
            with retry_while_in_use(self.path, lambda: self.path.open(mode)) as file:
                for place, part in ((start, rows[: self.capacity - start]), (0, rows[self.capacity - start :])):
                    file.seek(place * rows.shape[1] * ROW_TYPE.itemsize)
                    file.write(part.tobytes())
        except OSError as error:
            raise UserError(f"cannot write {self.path}: {error.strerror}") from None
        return Replay(self.path, self.capacity, rows.shape[1], self.added + len(rows))

    def rows(self) -> np.ndarray:
        shape = min(self.added, self.capacity), self.width
        return np.asarray(retry_while_in_use(self.path, lambda: np.memmap(self.path, ROW_TYPE, "r", shape=shape)))

    @property
    def is_whole(self) -> bool:
        needed = min(self.added, self.capacity) * self.width * ROW_TYPE.itemsize
        return self.path.exists() and self.path.stat().st_size >= needed
