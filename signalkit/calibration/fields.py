"""The platform's data against the arena's: the name, type and unit of every field."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

from signalkit import seeds
from signalkit.arena.scenario import load_scenario
from signalkit.baselines import load_baseline
from signalkit.calibration.local import baseline_lines, local_log
from signalkit.calibration.logs import Field, Log, LoggedGame, pooled, step_seconds
from signalkit.workers import in_worker

FRAME, INIT = "observation.frame_state", "extra_info.init_state"
VEHICLE = f"{FRAME}.vehicles[]"
DISTANCE = f"{VEHICLE}.position_in_lane.y"
OPTIONAL = (INIT, "extra_info.score_info")  # we never assumed that these come with every step


class Unit(NamedTuple):
    name: str
    least: float  # that the field's largest value can be in this unit
    most: float


UNITS = {
    DISTANCE: Unit("metres", 10, 5000),
    f"{VEHICLE}.speed": Unit("m/s", 0, 60),
    f"{VEHICLE}.delay": Unit("seconds", 0, 2000),
    f"{VEHICLE}.waiting_time": Unit("seconds", 0, 2000),
    f"{VEHICLE}.accel": Unit("m/s²", 0, 200),
    f"{VEHICLE}.angle": Unit("degrees", 0, 360),
    f"{VEHICLE}.absolute_angle": Unit("degrees", 7, 360),
    f"{VEHICLE}.position.x": Unit("metres", 0, 10_000),
    f"{VEHICLE}.position.z": Unit("metres", 0, 10_000),
    f"{VEHICLE}.v_status": Unit("0, 1 or 2", 0, 2),
    f"{FRAME}.phases[].duration": Unit("seconds", 0, 600),
    f"{FRAME}.phases[].remaining_duration": Unit("seconds", 0, 600),
    f"{FRAME}.lanes[].congestion": Unit("0 to 1", 0, 1),
    f"{INIT}.lane_configs[].length": Unit("metres", 10, 5000),
    f"{INIT}.lane_configs[].width": Unit("metres", 1, 20),
    f"{INIT}.vehicle_configs[].length": Unit("metres", 1, 40),
    f"{INIT}.vehicle_configs[].max_speed": Unit("m/s", 2, 60),
    f"{INIT}.vehicle_configs[].v_type": Unit("1 to 5", 0, 5),
}
MEASURED = (DISTANCE, f"{VEHICLE}.speed", f"{VEHICLE}.delay", f"{VEHICLE}.waiting_time")
# Logged ratios that are 1 in our units.
RATIOS = {
    "pace": (f"{VEHICLE}.speed", "of 1 makes position_in_lane.y fall by {:.3g} each second; we assumed m/s"),
    "wait_rate": (f"{VEHICLE}.waiting_time", "grows by {:.3g} each second of standing; we assumed seconds"),
    "delay_rate": (f"{VEHICLE}.delay", "grows by {:.3g} each second of standing; we assumed seconds"),
}


class Mismatch(NamedTuple):
    path: str
    text: str
    spoils_figures: bool = False


def check_fields(log: Log, executor: Executor) -> list[Mismatch]:
    mismatches = _wrong_ratios(log.games) if log.games else []
    if log.sample:
        scenario = load_scenario("ranges").changed({"steps": 200})
        lines = executor.submit(
            in_worker, None, baseline_lines, scenario, seeds.TUNING[0], load_baseline("fixed"), True
        )
        ours = local_log(lines.result()).sample
        assert ours
        mismatches += _other_names_and_types(log.sample.fields, ours.fields) + _wrong_sizes(log.sample.fields)
    return sorted(mismatches)


def _parent(path: str) -> str:
    return path.removesuffix("[]") if path.endswith("[]") else path.rpartition(".")[0]


def _other_names_and_types(theirs: dict[str, Field], ours: dict[str, Field]) -> list[Mismatch]:
    """Only the outermost difference is named: a missing table says nothing about its fields."""
    mismatches = []
    for path in ours | theirs:
        tables = theirs[_parent(path)].types.get("dict", 0) if _parent(path) in theirs else 0
        if path not in theirs:
            if tables and not path.endswith("[]"):
                mismatches.append(Mismatch(path, "is missing"))
        elif path not in ours:
            if _parent(path) in ours and "dict" in ours[_parent(path)].types and not path.endswith("[]"):
                mismatches.append(Mismatch(path, f"is new to us ({' or '.join(theirs[path].types)})"))
        elif odd := theirs[path].types.keys() - ours[path].types.keys() - ({"NoneType"} if path in OPTIONAL else set()):
            mismatches.append(
                Mismatch(path, f"is {' or '.join(sorted(odd))}; we assumed {' or '.join(ours[path].types)}")
            )
        elif (seen := sum(theirs[path].types.values())) < tables and path not in OPTIONAL:
            mismatches.append(Mismatch(path, f"is missing in {tables - seen} of {tables} records"))
    return mismatches


def _wrong_sizes(fields: dict[str, Field]) -> list[Mismatch]:
    return [
        Mismatch(path, f"is at most {fields[path].largest:g}; we assumed {unit.name}", path in MEASURED)
        for path, unit in UNITS.items()
        if path in fields and fields[path].largest and not unit.least <= fields[path].largest <= unit.most
    ]


def _wrong_ratios(games: Sequence[LoggedGame]) -> list[Mismatch]:
    if not 0.1 < step_seconds(games) < 5:  # every other ratio depends on it
        text = f"grows by {1000 * step_seconds(games):.4g} each step; we assumed milliseconds"
        return [Mismatch(f"{FRAME}.frame_time", text, True)]
    return [
        Mismatch(path, text.format(ratio.value), True)
        for name, (path, text) in RATIOS.items()
        if (ratio := pooled(games, name)).samples and not math.isclose(ratio.value, 1, rel_tol=0.2)
    ]
