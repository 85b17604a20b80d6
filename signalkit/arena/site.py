"""A signalised junction in a SUMO network, described in the contest's terms."""

import math
from dataclasses import dataclass, field
from typing import Any, Literal

from signalkit.files import Settings

GREEN = "GgOo"  # O and o are lights that are off: vehicles go as on G and g
TURN_MASKS = {"s": 1, "l": 2, "r": 4, "t": 8}
SERVICE = {"G": 1.0, "g": 0.5, "O": 1.0, "o": 0.5}  # a turn that must give way is half served


class Junction(Settings):
    """All that a player is told beforehand. A model keeps the one it was trained for."""

    name: str
    lanes: list[int]
    service: list[list[float]]  # [phase][lane]: the share of the lane's turns that the phase lets go
    exits: list[list[int]]  # [lane]: the lanes it leads to
    has_programme: bool = False  # a plan of its own, as a SUMO network's signal has

    @property
    def phases(self) -> list[list[int]]:
        return [[lane for lane, share in zip(self.lanes, row, strict=True) if share] for row in self.service]


@dataclass(frozen=True, slots=True)
class Lane:
    name: str  # SUMO's
    id: int  # the contest's
    edge: int
    role: Literal["entry", "inside", "exit", "other"]
    end: float  # the position along it from which distances are given: an entry lane's stop line
    length: float
    width: float
    speed_limit: float
    turns: int = 0


@dataclass(frozen=True)
class Site:
    junction: Junction
    signal: str
    lanes: dict[str, Lane]  # every lane of the network
    greens: list[str]  # each phase as SUMO's state string
    link_lanes: list[int]  # the entry lane of each letter in a state; -1 for a crossing
    link_turns: list[int]
    centre: tuple[float, float]


@dataclass(frozen=True)
class Clearance:
    """What a real signal shows around the yellow that ends a green."""

    walk_end: float = 0.0  # s before the yellow, with the crossings already red
    all_red: float = 0.0  # s after it
    walks: tuple[tuple[str, float], ...] = ()  # then any stage for walkers alone: (state, seconds)


@dataclass
class Stage:
    """A site set up for one game."""

    site: Site
    options: list[str]  # SUMO's
    step_seconds: float
    steps: int
    yellows: list[float]  # after each phase
    min_greens: list[float]
    timeout: tuple[float, int]  # so many standing, for so many steps
    until_empty: bool = False  # it ends sooner if no vehicle is left, or still to come
    cut_integers: bool = False
    extensions_are_switches: bool = False
    zero_seconds: int = 0
    min_extension: float = 0.0  # s
    action_delay: int = 0  # steps by which the lights follow the player
    patience: float | None = None
    speed_limits: dict[int, list[tuple[str, float]]] = field(default_factory=dict)  # by step: (lane, limit)
    removals: dict[int, list[str]] = field(default_factory=dict)  # by step: wrecks to clear
    clearances: dict[int, Clearance] = field(default_factory=dict)  # by phase
    crossings: frozenset[int] = frozenset()  # their places in a state
    decide_every: float | None = None  # s between gates, whatever duration is asked for
    sight: float = math.inf  # m from the stop line
    approaches: dict[str, dict[int, str]] = field(default_factory=dict)  # lanes upstream: each link's entry lane
    feeders: frozenset[str] = frozenset()  # edges upstream, in sight or not


def links_of(network: Any, signal: str) -> list[Any]:
    """The signal's sumolib connections for vehicles, in the order of its state string."""
    links = [
        connection
        for entry, exit_, index in network.getTLS(signal).getConnections()
        for connection in entry.getOutgoing()
        if connection.getToLane() is exit_ and connection.getTLLinkIndex() == index and not entry.getEdge().isSpecial()
    ]
    return sorted(links, key=lambda link: link.getTLLinkIndex())


def survey(network: Any, name: str, signal: str, entries: dict[str, int], greens: list[str]) -> Site:
    """Describe a sumolib network, read with its internal lanes. `entries` numbers the signal's entry lanes."""
    links = links_of(network, signal)
    nodes = {link.getFrom().getToNode() for link in links}
    exits = {link.getToLane().getID() for link in links}
    own = {entry: [link for link in links if link.getFromLane().getID() == entry] for entry in entries}
    lanes: dict[str, Lane] = {}
    for number, edge in enumerate(network.getEdges()):
        for lane in edge.getLanes():
            key = lane.getID()
            role: Any = "entry" if key in entries else "exit" if key in exits else "other"
            lanes[key] = Lane(
                name=key,
                id=entries.get(key, max(entries.values()) + 100 + len(lanes)),
                edge=number,
                role="inside" if edge.isSpecial() and edge.getToNode() in nodes else role,
                end=lane.getLength(),
                length=lane.getLength(),
                width=lane.getWidth(),
                speed_limit=lane.getSpeed(),
                turns=sum({_turn(link) for link in own.get(key, [])}),
            )
    junction = Junction(
        name=name,
        lanes=list(entries.values()),
        service=[
            [sum(SERVICE.get(state[link.getTLLinkIndex()], 0) for link in each) / len(each) for each in own.values()]
            for state in greens
        ],
        exits=[sorted({lanes[link.getToLane().getID()].id for link in each}) for each in own.values()],
    )
    link_lanes, link_turns = [-1] * len(greens[0]), [0] * len(greens[0])
    for link in links:
        link_lanes[link.getTLLinkIndex()] = entries[link.getFromLane().getID()]
        link_turns[link.getTLLinkIndex()] = _turn(link)
    x, y = links[0].getFrom().getToNode().getCoord()
    return Site(junction, signal, lanes, greens, link_lanes, link_turns, (x, y))


def _turn(link: Any) -> int:
    return TURN_MASKS.get(link.getDirection().lower(), 0)
