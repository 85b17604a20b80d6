"""A contest package held in memory, so that it can be hashed, zipped or sent to another machine."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path


@dataclass(frozen=True)
class Package:
    files: dict[str, bytes] = field(repr=False)  # by POSIX path from the package's root
    slot: str = "diy"
    edition: int = 2026
    fatal_warnings: bool = True  # a RuntimeWarning ends the game, as on the platform

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(f"{self.slot}/{self.edition}".encode())
        for name, content in sorted(self.files.items()):
            digest.update(f"\0{name}\0{len(content)}\0".encode() + content)
        return digest.hexdigest()

    def unpack(self, root: Path) -> None:
        for name, content in self.files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content)

    def activate(self, root: Path) -> None:
        """Make this package importable in this process, in place of any earlier one. None of its code runs yet."""
        from signalkit.framework.standins.slot import Slot

        self.unpack(root)
        Slot(root.resolve(), self.slot, self.edition, self.fatal_warnings).activate()
