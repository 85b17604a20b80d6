"""The greens that a player may choose at a signal, and the safety times that its programme puts between them."""

import itertools
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from signalkit.arena.programme import Phase, Programme
from signalkit.arena.site import GREEN, Clearance

USUAL_YELLOW = 3.0  # s, for a programme that has none
USUAL_MIN_GREEN = 5.0  # s, SUMO's own default
USUAL_WALK_END = 5.0  # s, likewise
LONGEST_YELLOW = 10.0  # s
LONGEST_WALK_END = 30.0  # s; any more is green time for vehicles, and no longer time to clear a crossing
STRONGEST_FIRST = "GOgosyur"


@dataclass(frozen=True)
class Green:
    state: str
    minimum: float
    yellow: float
    clearance: Clearance
    name: str = ""  # its NEMA phases, such as 2+6


def greens_of(programme: Programme, crossings: Collection[int]) -> list[Green]:
    greens = _paired_greens(programme) if programme.kind == "NEMA" else _staged_greens(programme.phases, crossings)
    distinct: dict[str, Green] = {}
    for green in greens:
        distinct.setdefault(green.state, green)
    return list(distinct.values())


def lit(state: str) -> set[int]:
    return {link for link, light in enumerate(state) if light in GREEN}


def _paired_greens(programme: Programme) -> Iterator[Green]:
    """A NEMA controller runs one phase of each ring at a time, and both are on the same side of the barrier."""
    for first, second in programme.rings_by_side():
        for pair in itertools.product(first, second):
            states = zip(*(phase.state for phase in pair), strict=True)
            yield Green(
                state="".join(min(lights, key=STRONGEST_FIRST.index) for lights in states),
                minimum=max(map(_minimum, pair)),
                yellow=max(phase.yellow for phase in pair) or USUAL_YELLOW,
                clearance=Clearance(USUAL_WALK_END, max(phase.red for phase in pair)),
                name="+".join(dict.fromkeys(phase.name for phase in pair)),
            )


def _staged_greens(phases: Sequence[Phase], crossings: Collection[int]) -> Iterator[Green]:
    """Each green for vehicles, with what the programme shows between it and the next."""
    following = _sequence(phases)
    # A turn that is never stopped, or a yellow that always flashes, says nothing about the kind of a phase.
    columns = list(enumerate(zip(*(phases[number].state for number in following), strict=True)))
    free = {link for link, lights in columns if set(lights) <= set(GREEN)}
    flashing = {link for link, lights in columns if set(lights) == {"y"}}
    shown = [phase._replace(state=turned_red(phase.state, flashing)) for phase in phases]
    starts = [
        number
        for number in following
        if any(
            _is_green(shown[number], shown[before], crossings, free)
            for before, after in following.items()
            if number in after or (number == 0 and not any(0 in each for each in following.values()))
        )
    ]
    times = []
    for start in starts:
        ways = [[shown[number] for number in gap] for gap in _gaps(start, following, starts)]
        each_way = [_safety_times(shown[start].state, gap, crossings, free) for gap in ways]
        times.append(max(each_way, key=lambda way: way[0] + way[1].all_red))
    # A green that the programme only ever widens has no times of its own, yet a player may end it.
    longest_yellow = max((yellow for yellow, _ in times), default=0) or USUAL_YELLOW
    longest_red = max((clearance.all_red for _, clearance in times), default=0)
    walk_end = max((clearance.walk_end for _, clearance in times), default=0) or USUAL_WALK_END
    for start, (yellow, clearance) in zip(starts, times, strict=True):
        state, walks = phases[start].state, clearance.walks
        if walks and lit(walks[-1][0]) - free:  # a head start for walkers, into a green that the player may not choose
            walks += ((turned_red(walks[-1][0], crossings), walk_end),)
        clearance = Clearance(clearance.walk_end or walk_end, clearance.all_red if yellow else longest_red, walks)
        yield Green(state, _minimum(phases[start]), yellow or longest_yellow, clearance)


def turned_red(state: str, links: Collection[int]) -> str:
    return "".join("r" if link in links else light for link, light in enumerate(state))


def _minimum(phase: Phase) -> float:
    if phase.min_duration is None or phase.min_duration < 0:  # -1 leaves it to a formula
        return min(phase.duration, USUAL_MIN_GREEN)
    return phase.min_duration


def _sequence(phases: Sequence[Phase]) -> dict[int, list[int]]:
    """The phases that the programme can reach, in the order in which it does, each with those that may follow it."""
    following: dict[int, list[int]] = {}
    waiting = [0]
    while waiting:
        if (number := waiting.pop()) not in following:
            others = [each for each in phases[number].next if each != number]
            following[number] = others or [(number + 1) % len(phases)]
            waiting += reversed(following[number])
    return following


def _gaps(start: int, following: dict[int, list[int]], greens: Collection[int]) -> Iterator[list[int]]:
    """The phases on each way from one green to a next one. Ways that join are followed only once."""
    seen = set(greens)
    waiting = [[start]]
    while waiting:
        way = waiting.pop()
        for number in following[way[-1]]:
            if number in seen:
                yield way[1:]
            else:
                seen.add(number)
                waiting.append([*way, number])


def _is_green(phase: Phase, before: Phase, crossings: Collection[int], free: set[int]) -> bool:
    served = lit(phase.state).difference(crossings)
    if set(phase.state) & set("yu") or not served:
        return False
    changes = {link: (old, new) for link, (old, new) in enumerate(zip(before.state, phase.state, strict=True))}
    if any(new in GREEN and old not in ("G", "O", new) for old, new in changes.values()):
        return True
    # Nothing gains by it. It only clears the crossings or the junction, unless it is long enough to serve traffic.
    vehicles_change = any(old != new for link, (old, new) in changes.items() if link not in crossings)
    is_long = phase.duration > USUAL_MIN_GREEN or phase.min_duration is not None
    return vehicles_change and is_long and not served <= free


def _safety_times(green: str, gap: list[Phase], crossings: Collection[int], free: set[int]) -> tuple[float, Clearance]:
    walk_end = yellow = all_red = 0.0
    walks: list[tuple[str, float]] = []
    for phase in gap:
        going = lit(phase.state) - free
        if "y" in phase.state:
            yellow += phase.duration
        elif walks or (going and going.issubset(crossings)):
            walks.append((phase.state.replace("u", "r"), phase.duration))
        elif yellow or not going:
            all_red += phase.duration
        elif phase.state != green:
            walk_end += phase.duration
    if yellow > LONGEST_YELLOW:  # links that end one after another do not each need the sum of their yellows
        longest = max(sum(each.duration for each in gap if each.state[link] == "y") for link in range(len(green)))
        yellow, all_red = longest, all_red + yellow - longest
    return yellow, Clearance(min(walk_end, LONGEST_WALK_END), all_red, tuple(walks))
