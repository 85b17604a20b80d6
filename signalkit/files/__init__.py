"""Reading settings and stored formats, and writing files safely."""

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
