"""Names for a junction's lanes and phases, such as "north–south left", worked out from its shape."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from signalkit.arena.site import GREEN, TURN_MASKS, Site
from signalkit.leaderboard.report.wording import Words

ARMS = ("north", "south", "east", "west")
TURNS = {"s": "straight", "l": "left", "r": "right", "t": "u_turn"}


@dataclass(frozen=True)
class Names:
    arms: dict[int, str]  # by entry lane, in the junction's order
    turns: dict[int, str]
    phases: list[str]


def arms_of(site: Site, simulation: Any) -> dict[int, str]:
    """The compass point from which each entry lane comes."""
    arms = {}
    for lane in site.lanes.values():
        if lane.role == "entry":
            (from_x, from_y), (x, y) = simulation.lane.getShape(lane.name)[-2:]
            east, north = from_x - x, from_y - y
            arms[lane.id] = ARMS[north < 0] if abs(north) >= abs(east) else ARMS[2 + (east < 0)]
    return {lane: arms[lane] for lane in site.junction.lanes}


def names_of(site: Site, arms: Mapping[int, str], words: Words) -> Names:
    links = list(zip(site.link_lanes, site.link_turns, strict=True))
    turns = {lane: _turn_names((turn for own, turn in links if own == lane), words) for lane in arms}
    phases = [_phase_name(links, state, arms, words) for state in site.greens]
    return Names({lane: words[arm] for lane, arm in arms.items()}, turns, phases)


def _turn_names(masks: Iterable[int], words: Words) -> str:
    present = set(masks)
    return "+".join(words[name] for letter, name in TURNS.items() if TURN_MASKS[letter] in present)


def _phase_name(links: list[tuple[int, int]], state: str, arms: Mapping[int, str], words: Words) -> str:
    """By its main movements: right turns, U-turns and turns that give way count only if it has no others."""
    going = [
        (arms[lane], turn, light == "G" and turn in (TURN_MASKS["s"], TURN_MASKS["l"]))
        for (lane, turn), light in zip(links, state, strict=True)
        if light in GREEN and lane in arms
    ]
    main = [each for each in going if each[2]] or going
    by_turns: dict[str, list[str]] = {}
    for arm in ARMS:
        if turns := _turn_names((turn for own, turn, _ in main if own == arm), words):
            by_turns.setdefault(turns, []).append(arm)
    return words["comma"].join(
        words("movement", arms=words.get("-".join(own), "–".join(words[arm] for arm in own)), turns=turns)
        for turns, own in by_turns.items()
    )
