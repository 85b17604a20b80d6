"""The rule for every command's outputs: a file is replaced only if it is an earlier output of the same kind.

A command calls `check_outputs` before its work, and `write_output` after it. Files are recognised by their content.
Each kind must also recognise what earlier releases wrote.
"""

import itertools
import json
import os
import re
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from signalkit.console import warn
from signalkit.errors import UserError
from signalkit.files.writing import FileInUseError, remove_file, retry_while_in_use, temporary_name, write_atomically

Recogniser = Callable[[Path], bool]
HEAD_BYTES = 1 << 16
UPLOAD_MARK = b"Written by signalkit submit"  # the zip's comment


@dataclass(frozen=True)
class Kind:
    name: str  # completes the sentence "This file is not ..."
    recognises: Recogniser
    suffixes: tuple[str, ...] = ()  # the file's name must end in one of these, if any are given


def starts_with(pattern: str) -> Recogniser:
    """A regular expression for the file's first 64 kB, in which `.` also matches a line break."""
    expression = re.compile(pattern, re.DOTALL)

    def recognises(path: Path) -> bool:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return bool(expression.match(file.read(HEAD_BYTES)))

    return recognises


def contains(mark: str) -> Recogniser:
    """For a mark near the start, such as an HTML or LaTeX comment, or a picture's metadata."""
    return starts_with(".*?" + re.escape(mark))


def json_with(*keys: str) -> Recogniser:
    """A JSON object that has all of these keys."""

    def recognises(path: Path) -> bool:
        try:
            return starts_with(r"\s*\{")(path) and json.loads(path.read_bytes()).keys() >= set(keys)
        except (ValueError, RecursionError):
            return False

    return recognises


def _is_upload(path: Path) -> bool:
    """`submit` stores no dates, so a package that someone edited and zipped again is not taken for its output."""
    try:
        with zipfile.ZipFile(path) as archive:
            dates = {entry.filename: entry.date_time for entry in archive.infolist()}
            marked = archive.comment == UPLOAD_MARK or "agent_diy/conf/recipe.json" in dates  # 0.1 has no comment
    except (zipfile.BadZipFile, ValueError, NotImplementedError):
        return False
    return marked and set(dates.values()) == {(1980, 1, 1, 0, 0, 0)}


def _is_timing_json(path: Path) -> bool:
    plan, tables = json_with("flows", "shown_greens", "from_library"), json_with("fixed-plain", "variable-graded")
    return plan(path) or tables(path) or starts_with(r'\{\s*"schedule": \[.*"from_library"')(path)


def _is_timing_picture(path: Path) -> bool:
    """By its mark. Release 0.1 wrote none, so its pictures are recognised by their software and exact sizes."""
    from PIL import Image

    try:
        with Image.open(path) as picture:
            software, size = picture.info.get("Software", ""), picture.size
    except OSError:
        return False
    old_sizes = (630, 270), (630, 360), (1080, 765), (900, 837)
    return software == "signalkit timing" or (software.startswith("Matplotlib") and size in old_sizes)


YAML = (".yaml", ".yml")
TUNED_HEADER = "# Written by signalkit tune."
_TUNED, _CONTROLLER = re.escape(TUNED_HEADER), r".*\ncontroller:"
_OLD_REPORT = "default-src 'none'.*<title>(Traffic signal leaderboard|交通信号控制排行榜)</title>"  # release 0.1

RESULTS_JSON = Kind("a JSON file of results", json_with("version", "arena", "ranked_by", "entries"))
RESULTS_CSV = Kind("a CSV file of results", starts_with(r"rank,name,scenario,seed,[^\n]*platform_score"))
REPORT = Kind("a report", starts_with(rf'\s*<!doctype html>.*(content="signalkit report"|{_OLD_REPORT})'))
UPLOAD = Kind("a zip from `submit`", _is_upload, (".zip",))
CALIBRATION = Kind("a scenario from `calibrate`", starts_with("# Written by `signalkit calibrate`"), YAML)
TUNED_BASELINE = Kind("a baseline from `tune`", starts_with(f"{_TUNED}(?={_CONTROLLER})"), YAML)
TUNED_RECIPE = Kind("a recipe from `tune`", starts_with(f"{_TUNED}(?!{_CONTROLLER})"), YAML)
TIMING_JSON = Kind("a JSON file from `timing`", _is_timing_json)
TIMING_LIBRARY = Kind("a library of timing plans", json_with("version", "variant", "settings", "plans"))
TIMING_PROGRAMME = Kind(
    "a signal programme from `timing`",
    starts_with(r'<additional>\n  <tlLogic id="[^"]*" type="static" programID="\d+:\d\d[^"]*" offset='),
)
TIMING_NETWORK = Kind(
    "the network from `timing`", starts_with(r'<\?xml.*<node-files value="nodes.xml"/>.*<edge id=":centre_0"')
)
TIMING_PICTURE = Kind("a picture from `timing`", _is_timing_picture)


def check_outputs(*outputs: tuple[str, Path | None, Kind], inputs: Iterable[Path | None] = ()) -> None:
    """Each output is (its option, its path or None, its kind). `inputs` may not be written, whatever their kind."""
    taken = {path.resolve(): "is an input, and would be lost" for path in inputs if path}
    for option, path, kind in outputs:
        if path is None:
            continue
        target = path.resolve()
        if kind.suffixes and path.suffix.lower() not in kind.suffixes:
            raise UserError(f"{option} {path}: the name must end in {kind.suffixes[0]}")
        for other, reason in taken.items():
            if other == target:
                raise UserError(f"{option} {path}: this file {reason}. Choose another name")
            if other in target.parents or target in other.parents:
                raise UserError(f"{option} {path}: one name cannot be a file and a folder (see {other})")
        if not _may_replace(path, kind):
            raise UserError(
                f"{option} {path}: this file is not {kind.name}, so signalkit will not replace it. "
                "Choose another name, or move the file away"
            )
        _check_writable(option, path)
        taken[target] = f"is written by {option} too"


def _may_replace(path: Path, kind: Kind) -> bool:
    """An empty file has nothing to lose, and scripts often make one to reserve a name."""
    if not path.is_file():
        return not path.exists()
    return path.stat().st_size == 0 or retry_while_in_use(path, lambda: kind.recognises(path))


def _check_writable(option: str, path: Path) -> None:
    """Makes a temporary file, since on Windows nothing else shows whether a folder and a name can be used."""
    folder = next((parent for parent in path.resolve().parents if parent.exists()), path.parent)
    if folder.is_file():
        raise UserError(f"{option} {path}: {folder} is a file, not a folder")
    probe = temporary_name(folder / path.name)
    try:
        probe.touch()
    except OSError as error:
        raise UserError(f"{option} {path}: cannot write this file ({error.strerror}). Choose another name") from None
    remove_file(probe)
    if path.exists():
        retry_while_in_use(path, lambda: path.open("r+b").close())


def write_output(path: Path, kind: Kind, content: bytes | str) -> Path:
    """Returns the path written. The work is already done, so if `path` cannot be replaced now, a free name is used."""
    try:
        if _may_replace(path, kind):
            write_atomically(path.resolve() if path.is_symlink() else path, content)
            return path
        reason = f"it is not {kind.name}"
    except FileInUseError:
        reason = "it is open in another program"
    names = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    free = next(name for name in names if not os.path.lexists(name))
    write_atomically(free, content)
    warn(f"{path} was not replaced, because {reason}. The new result is in {free}")
    return free
