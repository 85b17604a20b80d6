"""One signal of a user's network, as `evaluate`, `train` and `timing` all read it."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from signalkit.arena.greens import Green, greens_of, lit
from signalkit.arena.inputs import read_roads
from signalkit.arena.programme import Programme, read_timetable
from signalkit.arena.site import links_of
from signalkit.errors import UserError


@dataclass(frozen=True)
class Reading:
    signal: str
    programme: Programme
    greens: list[Green]
    crossings: frozenset[int]  # their places in a state
    roads: Any  # the sumolib network
    remark: str

    def roads_served(self, green: Green) -> list[str]:
        going = lit(green.state)
        links = links_of(self.roads, self.signal)
        return sorted({link.getFrom().getID() for link in links if link.getTLLinkIndex() in going})

    def describe(self) -> list[str]:
        programme = self.programme
        lines = [
            f"Signal {self.signal} has {len(self.greens)} greens, "
            f"read from the {programme.kind} programme '{programme.name}' in {programme.file.name}:"
        ]
        for number, green in enumerate(self.greens):
            clearance = green.clearance
            times = [f"minimum {green.minimum:g} s", f"yellow {green.yellow:g} s", f"all-red {clearance.all_red:g} s"]
            if lit(green.state) & self.crossings:
                times.append(f"crossings close {clearance.walk_end:g} s earlier")
            if clearance.walks:
                times.append(f"then {sum(seconds for _, seconds in clearance.walks):g} s for pedestrians")
            lines.append(f"  {number}  {green.state}  {f'NEMA {green.name}, ' * bool(green.name)}{', '.join(times)}")
        return lines


def read_signal(files: Sequence[Path], asked: str | None, begin: float = 0) -> Reading:
    """`files` are the network, then the additional files."""
    timetable = read_timetable(files, asked, begin)
    signal, roads = timetable.signal, read_roads(files[0])
    if signal not in {each.getID() for each in roads.getTrafficLights()}:
        raise UserError(f"{timetable.programmes[0].file}: signal {signal} controls no road of {files[0].name}")
    connections = roads.getTLS(signal).getConnections()
    for_vehicles = {link for entry, _, link in connections if entry.getPermissions() != {"pedestrian"}}
    for programme in timetable.programmes:  # a WAUT may start with one that only flashes
        where, letters = f"{programme.file}: signal {signal}", len(programme.phases[0].state)
        if (needed := max(for_vehicles, default=0) + 1) > letters:
            raise UserError(f"{where} has {needed} links, but its states have only {letters} letters")
        crossings = frozenset(range(letters)) - for_vehicles
        if len(greens := greens_of(programme, crossings)) >= 2:
            break
    else:
        raise UserError(f"{where} has fewer than two greens for vehicles, so there is no choice to make")
    served = set().union(*(lit(green.state) for green in greens))
    in_yellows = set().union(*(lit(phase.state) for phase in programme.phases if set(phase.state) & set("yu")))
    if unserved := in_yellows - served - crossings:
        raise UserError(f"{where} serves link {min(unserved)} only during a yellow; give it a green phase")
    return Reading(signal, programme, greens, crossings, roads, timetable.remark)
