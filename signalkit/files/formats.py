"""The one reader of format versions, for everything that signalkit stores."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from signalkit.errors import UserError

Content = dict[str, Any]


@dataclass(frozen=True)
class Format:
    name: str  # such as "model file"
    version: int  # the one that this release writes
    remedy: str  # a sentence that says what to do about a damaged file
    key: str = "format"  # where the content holds its version
    migrations: Mapping[int, Callable[[Content], Content]] = field(default_factory=dict)  # from version N to N + 1

    def damaged(self, source: object) -> UserError:
        return UserError(f"{source}: this is not a {self.name}, or it is cut off or damaged. {self.remedy}")

    def check(self, version: object, source: object) -> int:
        """Returns the version if this release can read it."""
        if type(version) is not int or version < 1:
            raise self.damaged(source)
        if version > self.version:
            raise UserError(
                f"{source}: this {self.name} was written by a newer signalkit (format {version}). Upgrade signalkit"
            )
        return version

    def migrate(self, content: object, source: object) -> Content:
        """Parsed content of any readable version, in the newest version's form."""
        if not isinstance(content, dict):
            raise self.damaged(source)
        migrated: Content = content
        for version in range(self.check(content.get(self.key), source), self.version):
            if version in self.migrations:
                migrated = self.migrations[version](migrated)
        return migrated | {self.key: self.version}

    def read(self, path: Path) -> Content:
        """A JSON file, migrated."""
        try:
            content = json.loads(path.read_bytes())
        except ValueError:
            raise self.damaged(path) from None
        return self.migrate(content, path)
