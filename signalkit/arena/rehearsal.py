"""Running a user's simulation once on plain SUMO, to find its faults and its length before any game starts."""

import dataclasses
import math
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn
from xml.etree import ElementTree

from sumolib.miscutils import parseTime

from signalkit.arena import sumo
from signalkit.arena.inputs import Element, tag_of, walk
from signalkit.arena.scenario import MOST_STEPS
from signalkit.arena.sumocfg import RUN_COPY, Sumocfg
from signalkit.errors import UserError

REPORT_EVERY = 10  # steps
GRIDLOCK_SECONDS = 3600  # in which no vehicle moves
OVERLOAD_SECONDS = 900  # of traffic that is waiting to enter the network
LOADING_ORDER = ("net-file", "weight-files", "additional-files", "load-state", "route-files")


@dataclass(frozen=True)
class Rehearsal:
    seconds: float
    edges: frozenset[str]  # that any vehicle drove on


def rehearse(config: Sumocfg, end: float | None) -> Rehearsal:
    """SUMO finds a bad route only when its vehicle is due, so this runs until `end`, or until the roads are empty."""
    with tempfile.TemporaryDirectory(prefix="signalkit-") as folder:
        if fault := _run(config, end, Path(folder)):
            raise UserError(f"{_file_at_fault(config, end, fault)}: SUMO cannot run this file:\n{fault}")
        last_arrival, edges = config.begin, set[str]()
        for _, element in ElementTree.iterparse(Path(folder, "driven.xml")):
            last_arrival = max(last_arrival, float(element.get("arrival", 0)))
            edges.update(element.get("edges", "").split() if element.tag == "route" else ())
            element.clear()
    return Rehearsal(last_arrival - config.begin, frozenset(edges))


def _run(config: Sumocfg, end: float | None, folder: Path) -> str | None:
    originals = config.copy_into(folder).originals
    options = [*RUN_COPY, *config.validation, *sumo.QUIET, *sumo.KEEP_EVERY_VEHICLE]
    options += ["--vehroute-output", "driven.xml", "--vehroute-output.write-unfinished"]
    if end is None:
        options += ["--summary-output", "stdout", "--summary-output.period", str(REPORT_EVERY * config.step)]
    else:
        options += ["--end", str(end)]
    fault = sumo.run("sumo", options, folder, _EmptyingWatch(config) if end is None else None)
    for name, path in originals.items():
        fault = fault and fault.replace(str(folder / name), name).replace(name, path.name)
    return fault


def _file_at_fault(config: Sumocfg, end: float | None, fault: str) -> Path:
    """SUMO seldom names the file. So add them one at a time, in its order, until the same error comes again."""

    def fault_with(**changes: Any) -> str | None:
        with tempfile.TemporaryDirectory(prefix="signalkit-") as folder:
            return _run(dataclasses.replace(config, **changes), end, Path(folder))

    clock = {option: value for option, value in config.options.items() if option in ("begin", "end", "step-length")}
    if clock != config.options and not fault_with(options=clock):
        return config.path
    inputs: dict[str, list[Path]] = {}
    for option in LOADING_ORDER:
        for path in config.files(option):
            inputs.setdefault(option, []).append(path)
            if fault_with(inputs=inputs) == fault:
                return path
    return config.path


def _end_of(flow: Element) -> float:
    given = {**flow.getparent().attrib, **flow.attrib}  # an <interval> gives its times to its flows
    if "end" in given or "number" not in given:
        return float(parseTime(given.get("end", math.inf)))
    per_hour = given.get("vehsPerHour") or given.get("perHour")
    rate = float(per_hour) / 3600 if per_hour else float(given.get("probability", 0))
    period = 1 / rate if rate else parseTime(given.get("period"))
    return float(parseTime(given.get("begin", 0)) + int(given["number"]) * period)


class _EmptyingWatch:
    """Follows SUMO's summary of a simulation with no end, and refuses it once the roads cannot be empty in time."""

    def __init__(self, config: Sumocfg) -> None:
        self._config = config
        self._longest = MOST_STEPS * config.step
        self._last_moved = config.begin
        self._flows_last = max(self._flow_lengths(), default=0)

    def _flow_lengths(self) -> list[float]:
        """For each flow, the seconds from the start of the simulation until it ends."""
        lengths = []
        for file in self._config.files("additional-files", "route-files"):
            for path, flow in walk(file, "flow", "personFlow", "containerFlow"):
                if tag_of(flow.getparent()) == "calibrator":
                    continue
                try:
                    length = _end_of(flow) - self._config.begin
                except (TypeError, ValueError, ZeroDivisionError):
                    continue  # left to SUMO
                if length > self._longest:
                    trouble = "has no end" if length == math.inf else f"lasts more than {MOST_STEPS} steps"
                    self._refuse(f"flow {flow.get('id')} in {path.name} {trouble}")
                lengths.append(length)
        return lengths

    def __call__(self, line: bytes) -> None:
        if not line.lstrip().startswith(b"<step "):
            return
        now = {key: float(value) for key, value in ElementTree.fromstring(line).items()}
        elapsed = now["time"] - self._config.begin
        if now["meanSpeed"] != 0 or now["stopped"]:  # an empty network's mean speed is -1
            self._last_moved = now["time"]
        if now["time"] - self._last_moved > GRIDLOCK_SECONDS:
            self._refuse(f"no vehicle moves after second {self._last_moved:g}, and none is teleported")
        overloaded = elapsed > OVERLOAD_SECONDS and now["waiting"] * elapsed > OVERLOAD_SECONDS * now["inserted"]
        due = now["inserted"] + now["waiting"]
        if overloaded and self._flows_last * due > self._longest * now["inserted"]:
            self._refuse("far more vehicles come than the roads can take")
        if elapsed > self._longest:
            self._refuse(f"there is still traffic after {MOST_STEPS} steps")

    def _refuse(self, cause: str) -> NoReturn:
        raise UserError(
            f"{self._config.path}: it has no end, and the roads would not become empty: {cause}. "
            f'Add an end in seconds, such as <end value="{self._config.begin + 3600:g}"/>'
        )
