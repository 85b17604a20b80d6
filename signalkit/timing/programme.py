"""A schedule as a SUMO additional file: one programme for each change of plan, and the times to switch."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from signalkit.arena import reading
from signalkit.arena.greens import Green, lit, turned_red
from signalkit.arena.signal import transition
from signalkit.errors import UserError
from signalkit.timing.plans import Plan
from signalkit.timing.schedule import Period
from signalkit.timing.times import clock


class TwoPhaseSignal(NamedTuple):
    name: str
    greens: list[Green]
    roads: list[list[str]]  # the edges that each lets go
    crossings: frozenset[int]
    description: list[str]  # of what was read, for the user


def read_signal(net: Path, name: str | None = None) -> TwoPhaseSignal:
    """The two greens of the signal's own programme, in its order."""
    read = reading.read_signal([net], name)
    if len(read.greens) != 2:
        raise UserError("\n".join([f"{net}: timing plans are for two green phases.", *read.describe()]))
    in_walks = {link for green in read.greens for state, _ in green.clearance.walks for link in lit(state)}
    if in_walks - lit(read.greens[0].state) - lit(read.greens[1].state):
        raise UserError(
            f"{net}: signal {read.signal} has a phase for pedestrians alone, and a timing plan has no time for it; "
            "let the crossings be green together with the vehicles"
        )
    roads = [read.roads_served(green) for green in read.greens]
    description = [*read.describe(), "The schedule keeps these greens, but uses the times in conf/timing.yaml."]
    return TwoPhaseSignal(read.signal, read.greens, roads, read.crossings, description)


def programme_xml(schedule: Sequence[Period], signal: TwoPhaseSignal, yellow: int) -> str:
    """SUMO's second 0 is midnight. A plan takes over at the end of a cycle, so that no green or yellow is cut short."""
    root = ElementTree.Element("additional")
    timetable = ElementTree.Element("WAUT", id="schedule", refTime="0")
    start, cycle = schedule[0].start, 1
    for _, periods in itertools.groupby(schedule, lambda period: (period.plan.greens, period.plan.fault)):
        due, _, plan = next(periods)
        start += math.ceil((due - start) / cycle) * cycle
        cycle, name = plan.cycle, f"{clock(due)} {plan.fault or ''}".strip().replace(" ", "-")
        logic = ElementTree.SubElement(root, "tlLogic", id=signal.name, type="static", programID=name)
        logic.set("offset", str(start))
        for state, seconds in _phases(plan, signal, yellow):
            ElementTree.SubElement(logic, "phase", duration=f"{seconds:g}", state=state)
        if "startProg" in timetable.attrib:
            ElementTree.SubElement(timetable, "wautSwitch", time=str(start), to=name)
        timetable.attrib.setdefault("startProg", name)
    root.append(timetable)
    ElementTree.SubElement(root, "wautJunction", wautID="schedule", junctionID=signal.name)
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"


def _phases(plan: Plan, signal: TwoPhaseSignal, yellow: int) -> list[tuple[str, int]]:
    all_red = plan.cycle - sum(plan.shown_greens) - 2 * yellow
    reds = all_red // 2, all_red - all_red // 2
    phases = []
    for green, following, seconds, red in zip(signal.greens, signal.greens[::-1], plan.shown_greens, reds, strict=True):
        between = transition(green.state, following.state)
        closing = {link for link in signal.crossings if between[link] == "y"}  # a crossing has no yellow
        walk_end = min(math.ceil(green.clearance.walk_end), seconds) if closing else 0
        between = turned_red(between, closing)
        phases += [(green.state, seconds - walk_end), (turned_red(green.state, closing), walk_end)]
        phases += [(between, yellow), (between.replace("y", "r"), red)]
    return [(state, seconds) for state, seconds in phases if seconds]
