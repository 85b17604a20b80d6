"""Setting up a game at one signal of a user's own SUMO network."""

import dataclasses
import functools
import math
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import sumolib

from signalkit.arena.greens import LONGEST_WALK_END, LONGEST_YELLOW, Green, lit
from signalkit.arena.programme import read_timetable
from signalkit.arena.reading import Reading, read_signal
from signalkit.arena.rehearsal import rehearse
from signalkit.arena.scenario import LONGEST_LANE, MOST_STEPS, Network, Scenario
from signalkit.arena.site import Site, Stage, links_of, survey
from signalkit.arena.sumocfg import RUN_COPY, Sumocfg, read_sumocfg
from signalkit.errors import UserError

DIGEST_LENGTH = 16
SHORTEST_YELLOW = 1.0  # s
LONGEST_ALL_RED = 15.0  # s
# With no end, a player that never empties the roads gets so many times the programme's seconds, and so many more.
PATIENCE_FACTOR, PATIENCE_SECONDS = 4, 600


@dataclasses.dataclass(frozen=True)
class _Surveyed:
    site: Site
    reading: Reading
    approaches: dict[str, dict[int, str]]
    feeders: frozenset[str]


def inspect(network: Network, steps: int | None = None) -> Network:
    """Check that the simulation can be played, and fill in its signal, its length and its digest.

    `steps` is a length that the scenario sets itself.
    """
    config = read_sumocfg(Path(network.file))
    with tempfile.TemporaryDirectory(prefix="signalkit-") as folder:
        files_digest = _copy(config, Path(folder))
    signal = read_timetable(_signal_files(config), network.signal, config.begin).signal
    if config.step <= 0:
        raise UserError(f"{config.path}: step-length must be more than 0")
    own_steps = None if config.end is None else _steps_in(config, config.end - config.begin)
    length = steps or own_steps
    if length is not None and not 0 < length <= MOST_STEPS:
        raise UserError(f"{config.path}: a game has 1 to {MOST_STEPS} steps, not {length}; change begin or end")
    rehearsal = rehearse(config, config.begin + steps * config.step if steps else config.end)
    surveyed = _survey_once(network.file, files_digest, signal, network.sight)
    _check_times(network, surveyed.reading)
    entries = [lane.name for lane in surveyed.site.lanes.values() if lane.role == "entry"]
    if rehearsal.edges.isdisjoint(map(sumolib.net.lane2edge, entries)):
        raise UserError(f"{config.path}: no vehicle comes to signal {signal}; check route-files, begin and end")
    most = own_steps or min(_steps_in(config, PATIENCE_FACTOR * rehearsal.seconds + PATIENCE_SECONDS), MOST_STEPS)
    digest = files_digest + _revision(surveyed.reading)
    return network.model_copy(update={"signal": signal, "digest": digest, "steps": most})


def _copy(config: Sumocfg, folder: Path) -> str:
    return config.copy_into(folder).digest.hexdigest()[:DIGEST_LENGTH]


def _revision(reading: Reading) -> str:
    """Ends the digest of a signal that release 0.1 misread, so that a run from then does not resume on other greens."""
    programme = reading.programme
    misread = programme.kind == "NEMA" or programme.letters & set("YOo") or any(each.next for each in programme.phases)
    return "-2" if misread else ""


def _signal_files(config: Sumocfg) -> list[Path]:
    return config.files("net-file", "additional-files")


def _steps_in(config: Sumocfg, seconds: float) -> int:
    return math.ceil(round(seconds / config.step, 6))


def _check_times(network: Network, reading: Reading) -> None:
    """A programme that a script controls often has placeholders for times, which players would have to sit through."""
    odd: dict[str, tuple[str, int]] = {}  # by the setting that mends it: the time, and a usual one
    for green in reading.greens:
        if network.yellow is None and not SHORTEST_YELLOW <= green.yellow <= LONGEST_YELLOW:
            odd["yellow"] = f"a {green.yellow:g} s yellow", 3
        reds = [seconds for state, seconds in green.clearance.walks if _is_placeholder(state, seconds, reading)]
        if network.all_red is None and (red := max([green.clearance.all_red, *reds])) > LONGEST_ALL_RED:
            odd["all_red"] = f"a {red:g} s all-red", 2
    if odd:
        example = ", ".join(f"{setting}: {usual}" for setting, (_, usual) in odd.items())
        raise UserError(
            f"{reading.programme.file}: signal {reading.signal} has {' and '.join(time for time, _ in odd.values())}, "
            f"which looks like a placeholder. Set {' and '.join(f'network.{setting}' for setting in odd)} "
            f"in a YAML file beside {Path(network.file).name}, and give that file to --scenario:\n"
            f"network: {{file: {Path(network.file).name}, {example}}}"
        )


def _is_placeholder(state: str, seconds: float, reading: Reading) -> bool:
    """For a part of a stage for pedestrians, whose all-red lasts as long as it takes to cross."""
    return seconds > LONGEST_WALK_END and not lit(state) & reading.crossings


def _greens(network: Network, reading: Reading) -> list[Green]:
    """With the scenario's times in place of the programme's."""
    greens = []
    for green in reading.greens:
        clearance = green.clearance
        if (red := network.all_red) is not None:
            walks = tuple(
                (each, red if _is_placeholder(each, time, reading) else time) for each, time in clearance.walks
            )
            clearance = dataclasses.replace(clearance, all_red=red, walks=walks)
        greens.append(dataclasses.replace(green, yellow=network.yellow or green.yellow, clearance=clearance))
    return greens


def describe_networks(scenarios: Iterable[Scenario]) -> list[str]:
    """A few lines for the user on what was read from each SUMO simulation. The kit's own junctions have none."""
    descriptions = dict.fromkeys(_describe(each.network, each.step_limit) for each in scenarios if each.network)
    return [line for lines in descriptions for line in lines]


def _describe(network: Network, steps: int) -> tuple[str, ...]:
    config, reading = read_sumocfg(Path(network.file)), _survey(network).reading
    lines = dataclasses.replace(reading, greens=_greens(network, reading)).describe()
    if given := [f"network.{key}" for key in ("yellow", "all_red") if getattr(network, key) is not None]:
        lines.append(f"The times above include your {' and '.join(given)}.")
    if reading.remark:
        lines.append(f"The `programme` baseline {reading.remark}.")
    until = "until the roads are empty, or at most " if config.end is None else ""
    lines.append(f"A game starts at second {config.begin:g} and lasts {until}{steps} steps of {config.step:g} s.")
    if config.overridden:
        lines.append(f"So that every vehicle is measured, these options are not used: {', '.join(config.overridden)}.")
    return tuple(lines)


def site_at(network: Network) -> Site:
    return _survey(network).site


def _survey(network: Network) -> _Surveyed:
    return _survey_once(network.file, network.digest[:DIGEST_LENGTH], network.signal, network.sight)


@functools.lru_cache(maxsize=4)
def _survey_once(file: str, _digest: str, signal: str, sight: float) -> _Surveyed:
    config = read_sumocfg(Path(file))
    reading = read_signal(_signal_files(config), signal, config.begin)
    roads, links = reading.roads, links_of(reading.roads, signal)
    names = dict.fromkeys(link.getFromLane().getID() for link in links)
    entries = {name: number for number, name in enumerate(names, start=1)}
    site = survey(roads, f"{Path(file).stem}/{signal}", signal, entries, [green.state for green in reading.greens])
    lanes, approaches = dict(site.lanes), dict[str, dict[int, str]]()
    entry_edges = dict.fromkeys(link.getFrom() for link in links)
    for edge in entry_edges:
        upstream = _upstream(edge, sight, entry_edges)
        by_link = {link.getTLLinkIndex(): link.getFromLane().getID() for link in links if link.getFrom() is edge}
        for lane in (lane for each in upstream for lane in each.getLanes()):
            approaches.setdefault(lane.getID(), {}).update(by_link)
        reach = min(sight, max([edge.getLength(), *upstream.values()]))
        for name in names.keys() & {lane.getID() for lane in edge.getLanes()}:
            lanes[name] = dataclasses.replace(lanes[name], length=reach)
    junction = site.junction.model_copy(update={"has_programme": True})
    feeders = frozenset(each.getID() for edge in entry_edges for each in _upstream(edge, LONGEST_LANE, entry_edges))
    return _Surveyed(dataclasses.replace(site, junction=junction, lanes=lanes), reading, approaches, feeders)


def _upstream(entry: Any, sight: float, entries: dict[Any, None]) -> dict[Any, float]:
    """The edges in sight that lead to `entry`, each with the distance from its start to the stop line."""
    found: dict[Any, float] = {}
    open_ends = [(entry, entry.getLength())]
    while open_ends:
        edge, distance = open_ends.pop()
        for before, connections in edge.getIncoming().items():
            further = distance + before.getLength()
            turns_back = all(connection.getDirection() in "tT" for connection in connections)
            if distance < sight and not turns_back and before not in entries and further < found.get(before, math.inf):
                found[before] = further
                open_ends.append((before, further))
    return found


def stage_network(network: Network, steps: int, folder: Path) -> Stage:
    """Write one game's files into `folder`."""
    config = read_sumocfg(Path(network.file))
    if _copy(config, folder) != network.digest[:DIGEST_LENGTH]:
        raise UserError(f"{network.file}: it or its files have changed since this began; put them back, or start again")
    surveyed = _survey(network)
    if _revision(surveyed.reading) != network.digest[DIGEST_LENGTH:]:
        raise UserError(f"{network.file}: this began with a release that read the signal differently; start again")
    greens = _greens(network, surveyed.reading)
    return Stage(
        site=surveyed.site,
        options=list(RUN_COPY),
        step_seconds=config.step,
        steps=steps,
        until_empty=config.end is None,
        yellows=[green.yellow for green in greens],
        min_greens=[green.minimum for green in greens],
        timeout=(math.inf, 1),  # a game cut short would leave later trips out of its delay
        clearances={phase: green.clearance for phase, green in enumerate(greens)},
        crossings=surveyed.reading.crossings,
        decide_every=network.decide_every,
        sight=network.sight,
        approaches=surveyed.approaches,
        feeders=surveyed.feeders,
    )
