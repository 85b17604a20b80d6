"""Reading settings and stored formats, and writing files safely."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from signalkit.errors import UserError
from signalkit.files.formats import Format
from signalkit.files.settings import Settings, merge, nest, parse_assignments, parse_value, read_settings, validate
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
