"""Writing files so that a kill, or another program that reads them, does no harm."""

import contextlib
import os
import time
import uuid
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from signalkit.errors import UserError

T = TypeVar("T")
RETRY_DELAYS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8)  # seconds


class FileInUseError(UserError):
    """Windows cannot replace or delete a file that another program has open. The file is unchanged."""


class FolderGoneError(UserError):
    """The folder was moved, renamed or deleted while the command was running."""


def retry_while_in_use(path: Path, action: Callable[[], T]) -> T:
    """Waits briefly, since a virus scanner or a sync program soon closes the file."""
    for delay in (0, *RETRY_DELAYS):
        time.sleep(delay)
        with contextlib.suppress(PermissionError):
            return action()
    raise FileInUseError(f"cannot change {path}: it is open in another program (close it there), or it is read-only")


def remove_file(path: Path) -> None:
    """The file need not exist."""
    retry_while_in_use(path, lambda: path.unlink(missing_ok=True))


def temporary_name(path: Path) -> Path:
    return path.with_name(f".{path.name[:40]}.{uuid.uuid4().hex[:8]}.partial")


def write_atomically(path: Path, content: bytes | str, *, make_folders: bool = True) -> None:
    """Afterwards `path` holds either what it held before or all of `content`."""
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise UserError(f"cannot write {path}: {blocking} is a file, not a folder")
    partial = temporary_name(path)
    try:
        if make_folders:
            path.parent.mkdir(parents=True, exist_ok=True)
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        retry_while_in_use(path, lambda: partial.replace(path))
    except OSError as error:
        if not (make_folders or path.parent.is_dir()):
            raise FolderGoneError(f"cannot write {path.name}: the folder {path.parent} was moved or deleted") from None
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()
