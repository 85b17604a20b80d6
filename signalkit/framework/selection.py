"""Making a package's settings, its smoke test and its preloaded checkpoint all select one slot. Comments are kept."""

import dataclasses
import re
import tomllib
from collections.abc import Mapping
from typing import Any

import tomlkit

from signalkit.errors import UserError
from signalkit.framework.package import Package
from signalkit.framework.standins.slot import APP_CONF, TASK_CONF, TASK_DEFAULTS, choose_checkpoint

PROJECT = "intelligent_traffic_lights"
SMOKE_TEST = "train_test.py"
_ALGORITHM = re.compile(rb"""(?m)^([ \t]*algorithm_name[ \t]*(?::[^=\n]*)?=[ \t]*["'])(\w*)""")
_ALGORITHMS = re.compile(rb"(?m)^([ \t]*algorithm_name_list[ \t]*(?::[^=\n]*)?=[ \t]*\[)([^\]]*)")


def read_toml(files: Mapping[str, bytes], name: str) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        return tomllib.loads(files.get(name, b"").decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{name} is not UTF-8 text; save it again as UTF-8") from None
    except ValueError as error:
        raise UserError(f"{name} is not valid TOML: {error}. Correct that line") from None


def with_settings(files: Mapping[str, bytes], name: str, table: str, values: Mapping[str, Any]) -> dict[str, bytes]:
    """`files`, with `values` set in one table of one TOML file. `table` is a dotted name."""
    read_toml(files, name)  # for its clear errors
    place: Any
    document = place = tomlkit.parse(files.get(name, b"").decode("utf-8-sig"))
    for key in table.split("."):
        if key not in place:
            place[key] = {}
        place = place[key]
    changes = {key: value for key, value in values.items() if place.get(key) != value}
    place.update(changes)
    return {**files, name: tomlkit.dumps(document).encode()} if changes else dict(files)


def task_settings(files: Mapping[str, bytes]) -> dict[str, Any]:
    settings: dict[str, Any] = TASK_DEFAULTS | read_toml(files, TASK_CONF).get("app", {})
    if not (isinstance(settings["preload_model_dir"], str) and str(settings["preload_model_id"]).isdecimal()):
        raise UserError(f"{TASK_CONF}: preload_model_dir must be a folder's name, and preload_model_id a whole number")
    return settings


def selected_slot(files: Mapping[str, bytes]) -> str | None:
    """The slot that a training task would run."""
    return read_toml(files, APP_CONF).get(PROJECT, {}).get("policies", {}).get("train_one", {}).get("algo")


def smoke_tested_slots(files: Mapping[str, bytes]) -> set[str]:
    return {match[2].decode() for match in _ALGORITHM.finditer(files.get(SMOKE_TEST, b""))}


def checkpoint_of(package: Package) -> tuple[str, int] | None:
    """The folder and id of the checkpoint that the package plays with."""
    return choose_checkpoint(list(package.files), package.slot, task_settings(package.files))


def preloading(files: Mapping[str, bytes], slot: str, checkpoint: tuple[str, int] | None) -> dict[str, bytes]:
    values: dict[str, Any] = {"preload_model": checkpoint is not None}
    if checkpoint:
        folder, number = checkpoint
        values |= {"preload_model_dir": folder.replace(f"agent_{slot}", "{agent_name}", 1), "preload_model_id": number}
    return with_settings(files, TASK_CONF, "app", values if TASK_CONF in files else TASK_DEFAULTS | values)


def select_slot(package: Package, checkpoint: tuple[str, int] | None) -> Package:
    files, slot = preloading(package.files, package.slot, checkpoint), package.slot.encode()
    if APP_CONF in files:
        files = with_settings(files, APP_CONF, f"{PROJECT}.policies.train_one", {"algo": package.slot})

    def listed(match: re.Match[bytes]) -> bytes:
        return match[0] if re.search(rb"""["']%s["']""" % slot, match[2]) else match[1] + b'"%s", ' % slot + match[2]

    if SMOKE_TEST in files:
        files[SMOKE_TEST] = _ALGORITHMS.sub(listed, _ALGORITHM.sub(lambda match: match[1] + slot, files[SMOKE_TEST]))
    return dataclasses.replace(package, files=files)
