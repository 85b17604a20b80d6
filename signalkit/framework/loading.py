"""Anyone's code package, cut down to what the platform would pick up."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from signalkit.errors import UserError, suggest
from signalkit.framework.archive import read_files
from signalkit.framework.package import Package
from signalkit.framework.runs import GAMES, LOG, RECORD
from signalkit.framework.selection import checkpoint_of
from signalkit.framework.standins.slot import ALGO_CONF, APP_CONF

TEMPLATE_SLOTS = ("diy", "dqn", "target_dqn", "ppo", "dynamic_webster")
PLATFORMS_OWN = ("conf/kaiwudrl/", "tools/")  # an upload must never overwrite these


def _picked_up(name: str, slot: str) -> bool:
    tops = {"conf", "ckpt", "kaiwu.json", "train_test.py", *(f"agent_{each}" for each in (slot, *TEMPLATE_SLOTS))}
    return name.split("/")[0] in tops and not name.startswith(PLATFORMS_OWN)


@dataclass(frozen=True)
class Survey:
    """All that a package's folder or zip holds, apart from hidden files."""

    names: list[str]
    settings: dict[str, bytes]  # only the file that selects a slot

    @property
    def slots(self) -> list[str]:
        return sorted(match[1] for name in self.names if (match := re.fullmatch(r"agent_(\w+)/agent\.py", name)))

    def left_out(self, slot: str) -> list[str]:
        """The top folders and files that `load_package` does not take."""
        names = [name for name in self.names if not _picked_up(name, slot) and name not in (RECORD, LOG, GAMES)]
        return sorted({re.sub(r"^((?:conf/)?[^/]+/).*", r"\1", name) for name in names})


def survey(path: Path) -> Survey:
    names: list[str] = []

    def wanted(name: str) -> bool:
        names.append(name)
        return name == APP_CONF

    return Survey(names, read_files(path, wanted))


def load_package(path: str | Path, slot: str = "diy") -> Package:
    """From a folder or a zip."""
    files = read_files(Path(path), lambda name: _picked_up(name, slot))
    if f"agent_{slot}/agent.py" not in files:
        raise UserError(f"{path}: has no agent_{slot}/agent.py; for --slot, {suggest(slot, survey(Path(path)).slots)}")
    return Package(files, slot, edition_of(files, slot))


def edition_of(files: Mapping[str, bytes], slot: str = "diy") -> int:
    """The keys in conf/ tell. A slot's folder on its own tells by its imports."""
    if keys := re.search(rb"^\s*(?:actor|learner|aisrv)_(agent|model)\s*=", files.get(ALGO_CONF, b""), re.MULTILINE):
        return 2026 if keys[1] == b"agent" else 2025
    source = files.get(f"agent_{slot}/agent.py", b"") + b"\n" + files.get(f"agent_{slot}/feature/kaiwu.py", b"")
    return 2025 if re.search(rb"^((from|import) kaiwu_agent|EDITION = 2025)", source, re.MULTILINE) else 2026


def has_weights(package: Package) -> bool:
    """Whether it holds a checkpoint, or weights inside its code as signalkit's zips do."""
    embedded = b'\nWEIGHTS = """' in package.files.get(f"agent_{package.slot}/model/weights.py", b"")
    return embedded or checkpoint_of(package) is not None
