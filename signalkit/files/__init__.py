"""Reading settings and stored formats, and writing files safely."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path

from signalkit.errors import UserError
from signalkit.files.formats import Format
from signalkit.files.settings import S, Settings, merge, nest, parse_assignments, parse_value, read_settings, validate
from signalkit.files.writing import FileInUseError, FolderGoneError, remove_file, write_atomically

__all__ = [
    "FileInUseError",
    "FolderGoneError",
    "Format",
    "Settings",
    "merge",
    "nest",
    "parse_assignments",
    "parse_value",
    "read_settings",
    "remove_file",
    "validate",
    "write_atomically",
]


def read_versioned(model: type[S], path: Path, key: str, newest: int, *, damaged: str, newer: str) -> S:
    """A stored JSON file whose `key` holds its format's version. The message `newer` may name that {version}."""
    try:
        content = json.loads(path.read_bytes())
        too_new = content[key] > newest
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path}: {damaged}") from None
    if too_new:
        raise UserError(f"{path}: {newer.format(version=content[key])}")
    return validate(model, content, path)


def keep_apart(outputs: Mapping[str, Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse an option whose file would replace an input, or another option's."""
    taken = {Path(path).resolve(): "is an input" for path in inputs if path and Path(path).is_file()}
    for option, path in outputs.items():
        if path and path.resolve() in taken:
            raise UserError(
                f"{option} {path}: that file {taken[path.resolve()]}, and would be lost; choose another name"
            )
        if path:
            taken[path.resolve()] = f"is written by {option}"
