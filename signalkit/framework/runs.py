"""The folders that `train.py --package` writes: a trained copy of the package, with a record of its training."""

import contextlib
import csv
import json
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from signalkit import project
from signalkit.errors import UserError
from signalkit.files import Format, write_atomically

RECORD, LOG, GAMES = "package-run.json", "training.log", "games.csv"
FORMAT = Format("record of a package run", 1, "Delete it, and the slot is found from the run's checkpoints")


@dataclass(frozen=True)
class PackageRun:
    folder: Path

    @property
    def name(self) -> str:
        return self.folder.resolve().name

    @property
    def slot(self) -> str:
        """Release 0.1 kept no record. The slot that it trained has the newest checkpoint."""
        if (self.folder / RECORD).is_file():
            return self._recorded("slot")
        checkpoints = [(file.stat().st_mtime, file) for file in self.folder.glob("agent_*/ckpt/*model.ckpt-*")]
        return max(checkpoints)[1].parent.parent.name.removeprefix("agent_") if checkpoints else "diy"

    @property
    def created(self) -> datetime:
        with contextlib.suppress(UserError, OSError, ValueError):
            return datetime.fromisoformat(self._recorded("created"))
        return datetime.fromtimestamp((self.folder / LOG).stat().st_mtime).astimezone()

    def _recorded(self, key: str) -> str:
        if isinstance(value := FORMAT.read(self.folder / RECORD).get(key), str):
            return value
        raise FORMAT.damaged(self.folder / RECORD)

    def games(self) -> list[dict[str, str]]:
        table = self.folder / GAMES
        return list(csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())) if table.is_file() else []

    def begin(self, slot: str, source: Path, seed: int) -> None:
        created = datetime.now().astimezone().isoformat()
        record = {"format": FORMAT.version, "created": created, "slot": slot, "package": source.name, "seed": seed}
        write_atomically(self.folder / RECORD, json.dumps(record, indent=1))
        for name in (LOG, GAMES):
            write_atomically(self.folder / name, "")


def is_package_run(path: Path) -> bool:
    return (path / LOG).is_file() and (path / GAMES).is_file() and any(path.glob("agent_*/agent.py"))


def find_package_run(text: str | Path) -> PackageRun | None:
    """By its folder, or by its name in runs/."""
    path = Path(text) if Path(text).exists() else project.RUNS / text
    return PackageRun(path) if is_package_run(path) else None


def list_package_runs() -> list[PackageRun]:
    return [PackageRun(folder) for folder in project.RUNS.glob("*") if is_package_run(folder)]
