"""A code package's files, from a folder or a zip. Nothing is written and no code runs."""

import io
import os
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath, PureWindowsPath

from signalkit.errors import UserError

MOST_BYTES = 256 * 2**20  # unpacked
MOST_FILES = 10_000
_LITTER = {"__pycache__", "__MACOSX", "Thumbs.db"}


def read_files(path: Path, wanted: Callable[[str], bool] = lambda name: True) -> dict[str, bytes]:
    """By POSIX path from the package's root, which may lie some folders down. Hidden files are left out."""
    if path.is_dir():
        sizes = {name: (path / name).stat().st_size for name in _few(_walk(path), path)}
        return {name: (path / full).read_bytes() for name, full in _select(sizes, wanted, path).items()}
    if not path.is_file():
        raise UserError(f"{path}: no such folder or zip")
    _check_size(path.stat().st_size, path)
    try:
        with zipfile.ZipFile(path) as archive:
            _few(archive.namelist(), path)
            entries = {_safe(entry.filename, path): entry for entry in archive.infolist() if not entry.is_dir()}
            sizes = {name: entry.file_size for name, entry in entries.items() if not _is_litter(name)}
            chosen = {name: entries[full] for name, full in _select(sizes, wanted, path).items()}
            # Bounded reads, in case an entry is larger than it claims.
            return {name: archive.open(entry).read(entry.file_size + 1) for name, entry in chosen.items()}
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError) as error:
        raise UserError(f"{path}: not a readable zip ({error}); download or zip it again, with no password") from None


def zip_bytes(files: Mapping[str, bytes], comment: bytes = b"") -> bytes:
    """The same files always give the same bytes, whatever the day or the system."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _is_litter(name: str) -> bool:
    return any(part.startswith(".") or part in _LITTER for part in name.split("/"))


def _walk(root: Path) -> Iterator[str]:
    for folder, folders, files in os.walk(root):
        folders[:] = [
            name for name in folders if not _is_litter(name) and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        for name in files:
            if not _is_litter(name) and Path(folder, name).is_file():
                yield Path(folder, name).relative_to(root).as_posix()


def _few(names: Iterable[str], source: Path) -> list[str]:
    kept = []
    for name in names:
        kept.append(name)
        if len(kept) > MOST_FILES:
            raise UserError(f"{source}: more than {MOST_FILES:,} files; name the code package alone")
    return kept


def _check_size(size: int, source: Path) -> None:
    if size > MOST_BYTES:
        raise UserError(f"{source}: larger than {MOST_BYTES >> 20} MB unpacked; remove old checkpoints and data")


def _safe(name: str, source: Path) -> str:
    """Read as Windows would, since that takes both kinds of slash, and drives."""
    path = PureWindowsPath(name)
    if path.anchor or any(":" in part or not part.strip(". ") for part in path.parts):
        raise UserError(f"{source}: the entry {name!r} points outside the zip; zip the package's folder again")
    return path.as_posix()


def _select(sizes: Mapping[str, int], wanted: Callable[[str], bool], source: Path) -> dict[str, str]:
    """The wanted files' full names, by their names from the shallowest folder that holds an agent_*/agent.py."""
    roots = {path.parent.parent.parts for path in map(PurePosixPath, sizes) if path.match("agent_*/agent.py")}
    if not roots:
        raise UserError(f"{source}: not a contest code package: it has no agent_diy/agent.py, nor any other slot")
    prefixes = sorted("".join(f"{part}/" for part in root) for root in roots if len(root) == min(map(len, roots)))
    if len(prefixes) > 1:
        raise UserError(f"{source}: holds several packages ({prefixes[0]}, {prefixes[1]}); name one of them")
    names = {full.removeprefix(prefixes[0]): full for full in sizes if full.startswith(prefixes[0])}
    names = {name: full for name, full in names.items() if wanted(name)}
    _check_size(sum(sizes[full] for full in names.values()), source)
    if clash := names.keys() & {str(parent) for name in names for parent in PurePosixPath(name).parents}:
        raise UserError(f"{source}: {min(clash)} is both a file and a folder; zip the package's folder again")
    return names
