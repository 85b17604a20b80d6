"""Writes the .pth file of `pip install -e .` in ASCII.

Hatchling writes it in UTF-8, but Python 3.11 reads it in the system's code page. On a Chinese Windows, a checkout with
Chinese in its path is then not found, or Python does not start at all.
"""

import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class EditablePathHook(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            self._folder = tempfile.TemporaryDirectory()
            file = Path(self._folder.name, "_signalkit.pth")
            root = str(Path(self.root).resolve())
            file.write_text(root if root.isascii() else f"import sys; sys.path.append({root!a})", encoding="ascii")
            build_data["force_include_editable"] = {str(file): file.name}

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        if version == "editable":
            self._folder.cleanup()
