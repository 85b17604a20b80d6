"""The signal programmes in a user's SUMO files, and which of them runs."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from sumolib.miscutils import parseTime

from signalkit.arena.inputs import Element, tag_of, walk
from signalkit.errors import UserError, suggest

LETTERS = "GgyYrusOo"
# All but NEMA list their stages one after another. They differ only in how long each lasts, which SUMO decides.
KINDS = ("static", "actuated", "delay_based", "NEMA", "swarm", "deterministic", "sotl_")
MOST_LISTED = 40


class Phase(NamedTuple):
    state: str
    duration: float
    min_duration: float | None = None
    next: tuple[int, ...] = ()
    name: str = ""
    yellow: float = 0.0  # these two are for NEMA, whose yellows and all-reds are not phases
    red: float = 0.0


@dataclass(frozen=True)
class Programme:
    phases: list[Phase]
    kind: str = "static"
    name: str = "0"
    file: Path = Path()
    rings: tuple[list[str], ...] = ()  # NEMA's phase numbers, with 0 for an empty place
    letters: frozenset[str] = frozenset()  # as written: in `phases`, Y has become y

    def rings_by_side(self) -> Iterator[list[list[Phase]]]:
        """For each side of the barrier, each ring's phases. As in SUMO, a ring has two places on each side."""
        named = {phase.name: phase for phase in reversed(self.phases)}
        for place in range(0, max(map(len, self.rings)), 2):
            sides = [[named[name] for name in ring[place : place + 2] if name != "0"] for ring in self.rings]
            yield [side or max(sides, key=len) for side in sides]


@dataclass(frozen=True)
class Timetable:
    """A signal's programmes."""

    signal: str
    programmes: list[Programme]  # the one that runs at the start comes first, then those that may run later
    remark: str = ""  # how the `programme` baseline differs from the first of them


def read_timetable(files: Sequence[Path], asked: str | None, begin: float = 0) -> Timetable:
    """`files` are the network, then the additional files. As in SUMO, the last programme that is loaded runs."""
    found = [each for file in files for each in walk(file, "net", "tlLogic", "WAUT", "wautJunction")]
    if not found or tag_of(found[0][1]) != "net":
        raise UserError(f"{files[0]}: not a SUMO network; make one from it with netconvert")
    logics = [(path, each) for path, each in found if tag_of(each) == "tlLogic"]
    signal = _chosen(sorted({each.get("id", "") for _, each in logics if _has_phases(each)}), asked, files[0])
    own = [(path, each) for path, each in logics if each.get("id") == signal]
    loaded = {each.get("programID", ""): (path, each) for path, each in own if _has_phases(each)}
    running = [each.get("programID", "") for _, each in own if _has_phases(each) or _is_off(each)][-1:]
    timetables = {each.get("id"): (path, each) for path, each in found if tag_of(each) == "WAUT"}
    for _, each in found:
        if each.get("junctionID") == signal and each.get("wautID") in timetables:
            running = _switched_to(*timetables[each.get("wautID")], begin)
    if programmes := [_programme(*loaded[name]) for name in running if name in loaded]:
        return Timetable(signal, programmes, "follows the WAUT's other programmes too" if len(running) > 1 else "")
    return Timetable(signal, [_programme(*list(loaded.values())[-1])], "leaves the signal off, as the files ask")


def _is_off(logic: Element) -> bool:
    return "off" in (logic.get("programID"), logic.get("type"))


def _has_phases(logic: Element) -> bool:
    return logic.find("{*}phase") is not None and not _is_off(logic)


def _chosen(signals: list[str], asked: str | None, network: Path) -> str:
    if not signals:
        raise UserError(
            f"{network}: the network has no traffic signal; add one in netedit, or with netconvert --tls.set JUNCTION"
        )
    if asked in signals or (asked is None and len(signals) == 1):
        return asked or signals[0]
    listed = ", ".join(signals[:MOST_LISTED]) + (", ..." if len(signals) > MOST_LISTED else "")
    trouble = f"has no signal {asked}" if asked else f"has {len(signals)} signals"
    hint = suggest(asked or "", signals)
    raise UserError(
        f"{network}: the network {trouble}; choose one with --signal: {listed}"
        + (f" ({hint})" if hint.endswith("?") else "")
    )


def _switched_to(path: Path, waut: Element, begin: float) -> list[str]:
    """The programmes that a WAUT runs, starting with the one at `begin`."""
    try:
        now, period = begin - parseTime(waut.get("refTime", 0)), parseTime(waut.get("period", 0))
        switches = [(parseTime(each.attrib["time"]), each.attrib["to"]) for each in waut.findall("{*}wautSwitch")]
        names = [waut.attrib["startProg"], *(name for _, name in switches)]
        past = sum(time <= (now % period if period > 0 else now) for time, _ in switches)
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path}: WAUT {waut.get('id')} has a missing or wrong value: {error}") from None
    return list(dict.fromkeys(names[past:] + names[:past]))


def _programme(path: Path, logic: Element) -> Programme:
    kind, name = logic.get("type", "static"), logic.get("programID", "")
    where = f"{path}: programme {name} of signal {logic.get('id')}"
    if not kind.startswith(KINDS):
        raise UserError(f"{where} has the type {kind}, which is not read; use static, actuated, delay_based or NEMA")
    written = logic.findall("{*}phase")
    try:
        phases = [_phase(phase, kind) for phase in written]
    except (KeyError, TypeError, ValueError) as error:
        raise UserError(f"{where} has a phase with a missing or wrong value: {error}") from None
    letters = frozenset("".join(phase.get("state") for phase in written))
    if unknown := letters - set(LETTERS):
        raise UserError(f"{where} has the state letter {min(unknown)!r}; SUMO's letters are {' '.join(LETTERS)}")
    if len({len(phase.state) for phase in phases}) > 1:
        raise UserError(f"{where} has states of different lengths; give each state one letter for every link")
    if any(not 0 <= number < len(phases) for phase in phases for number in phase.next):
        raise UserError(f"{where} has a `next` that names no phase; its phases are 0 to {len(phases) - 1}")
    programme = Programme(phases, kind, name, path, letters=letters)
    if kind != "NEMA":
        return programme
    settings = {each.get("key"): each.get("value", "") for each in logic.findall("{*}param")}
    rings = tuple([number.strip() for number in settings.get(ring, "").split(",")] for ring in ("ring1", "ring2"))
    if missing := {number for ring in rings for number in ring} - {"0", *(phase.name for phase in phases)}:
        raise UserError(f"{where} is NEMA, but has no phase named {min(missing)!r}; check its ring1 and ring2")
    return dataclasses.replace(programme, rings=rings)


def _phase(given: Element, kind: str) -> Phase:
    following = tuple(map(int, given.get("next", "").split()))
    return Phase(
        state=given.attrib["state"].replace("Y", "y"),  # a yellow with priority
        duration=float(parseTime(given.attrib["duration"])),
        min_duration=float(parseTime(given.get("minDur"))) if "minDur" in given.attrib else None,
        next=() if following[:1] == (-1,) else following if kind == "actuated" else following[:1],
        name=given.get("name", "").strip(),
        yellow=float(parseTime(given.get("yellow", 0))),
        red=float(parseTime(given.get("red", 0))),
    )
