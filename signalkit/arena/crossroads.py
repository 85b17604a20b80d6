"""Building a scenario's crossroads, and setting it up for one game."""

import dataclasses
import functools
import tempfile
from collections import defaultdict
from pathlib import Path

import sumolib

from signalkit.arena import sumo
from signalkit.arena.conditions import Conditions
from signalkit.arena.demand import ARMS, exit_arm, wreck_name, write_routes
from signalkit.arena.scenario import LONGEST_LANE, STEP_SECONDS, Layout
from signalkit.arena.site import Site, Stage, links_of, survey
from signalkit.errors import UserError

SIGNAL = "centre"
EXIT_REACH = 70.0
# One network serves every lane length: vehicles appear part of the way along its long arms.
ENTRY_REACH = LONGEST_LANE + 50


def site_of(layout: Layout) -> Site:
    return _build(layout.model_dump_json())[0]


def network_of(layout: Layout) -> bytes:
    """The content of its .net.xml file."""
    return _build(layout.model_dump_json())[1]


@functools.lru_cache(maxsize=4)
def _build(layout_json: str) -> tuple[Site, bytes]:
    layout = Layout.model_validate_json(layout_json)
    with tempfile.TemporaryDirectory() as folder:
        for kind, lines in _plain_network(layout).items():
            Path(folder, f"{kind}.xml").write_text(f"<{kind}>{''.join(lines)}</{kind}>", encoding="utf-8")
        options = ["-n", "nodes.xml", "-e", "edges.xml", "-x", "connections.xml", "-o", "net.xml"]
        options += ["--no-turnarounds", "--offset.disable-normalization", "--xml-validation", "never"]
        if fault := sumo.run("netconvert", options, Path(folder)):
            raise UserError(f"junction {layout.name} cannot be built: {fault}")
        network = sumolib.net.readNet(str(Path(folder, "net.xml")), withInternal=True)
        content = Path(folder, "net.xml").read_bytes()
    entries = {f"{arm}_{index}": lane for arm, lanes in layout.arms.items() for index, lane in enumerate(lanes)}
    links = links_of(network, SIGNAL)
    greens = []
    for phase in layout.phases:
        going = [link for link in links if entries[link.getFromLane().getID()] in phase]
        greens.append("".join("r" if link not in going else "g" if _gives_way(link, going) else "G" for link in links))
    return survey(network, layout.name, SIGNAL, entries, greens), content


def _gives_way(link: sumolib.net.connection.Connection, going: list[sumolib.net.connection.Connection]) -> bool:
    return any(link.getJunction().forbids(other, link) for other in going)


def _plain_network(layout: Layout) -> dict[str, list[str]]:
    nodes, edges, connections = [f'<node id="{SIGNAL}" x="0" y="0" type="traffic_light"/>'], [], []
    widths = dict.fromkeys(ARMS, 1)
    for arm, lanes in layout.arms.items():
        widths[exit_arm(arm, "s")] = max(min(2, len(lanes)), sum("s" in turns for turns in lanes.values()))
    for end, (x, y) in ARMS.items():
        nodes.append(f'<node id="{end}-end" x="{x * EXIT_REACH}" y="{y * EXIT_REACH}"/>')
        edges.append(f'<edge id="{end}-exit" from="{SIGNAL}" to="{end}-end" numLanes="{widths[end]}" speed="17"/>')
    for arm, lanes in layout.arms.items():
        x, y = ARMS[arm]
        nodes.append(f'<node id="{arm}-start" x="{x * ENTRY_REACH}" y="{y * ENTRY_REACH}"/>')
        edges.append(f'<edge id="{arm}" from="{arm}-start" to="{SIGNAL}" numLanes="{len(lanes)}" speed="17"/>')
        straight = 0
        for index, turns in enumerate(lanes.values()):
            for turn in turns:
                to = exit_arm(arm, turn)
                to_lane = {"r": 0, "s": straight, "l": widths[to] - 1}[turn]
                connections.append(f'<connection from="{arm}" to="{to}-exit" fromLane="{index}" toLane="{to_lane}"/>')
            straight += "s" in turns
    return {"nodes": nodes, "edges": edges, "connections": connections}


def stage_crossroads(conditions: Conditions, folder: Path) -> Stage:
    """Write one game's files into `folder`."""
    layout = conditions.scenario.junction
    site, network = _build(layout.model_dump_json())
    site = _as_drawn(site, conditions)
    (folder / "net.xml").write_bytes(network)
    write_routes(conditions, site, folder / "routes.xml")
    removals = defaultdict(list)
    for number, accident in enumerate(conditions.incidents("traffic_accidents")):
        if accident.end_time > accident.start_time:
            removals[accident.end_time].append(wreck_name(number))
    options = ["-n", "net.xml", "-r", "routes.xml", "--step-length", str(STEP_SECONDS), "--route-steps", "0"]
    options += ["--eager-insert", str(bool(removals))]  # a wreck that waits for room must not hold up its lane
    if conditions.scenario.demand.most_vehicles:
        options += ["--max-num-vehicles", str(round(conditions.draw("demand.most_vehicles")))]
    return Stage(
        site=site,
        options=options,
        step_seconds=STEP_SECONDS,
        steps=conditions.scenario.step_limit,
        yellows=[conditions.draw("roads.yellow")] * len(site.greens),
        min_greens=[conditions.pick("rules.min_green")] * len(site.greens),
        timeout=(conditions.setting("max_waiting_cars"), conditions.setting("max_waiting_cars_duration")),
        cut_integers=conditions.happens("rules.cut_integers"),
        extensions_are_switches=conditions.scenario.rules.extensions_are_switches,
        zero_seconds=int(conditions.rng("zero").choice(conditions.scenario.rules.zero_seconds)),
        min_extension=conditions.pick("rules.min_extension"),
        action_delay=int(conditions.pick("rules.action_delay")),
        sight=conditions.draw("roads.sight"),
        patience=conditions.scenario.drivers.patience,
        speed_limits=_speed_limits(site, conditions),
        removals=dict(removals),
    )


def _as_drawn(site: Site, conditions: Conditions) -> Site:
    limit, length = conditions.setting("speed_limit"), conditions.draw("roads.lane_length")
    turning = min(limit, conditions.draw("roads.turn_speed"))
    lanes = {
        name: dataclasses.replace(
            lane,
            length=length if lane.role == "entry" else lane.length,
            speed_limit=turning if lane.speed_limit < 17 else limit,  # netconvert slows only the turns
        )
        for name, lane in site.lanes.items()
    }
    free = conditions.scenario.junction.free_turns if conditions.happens("roads.free_turn") else []
    greens = [
        "".join(
            "g" if lane in free and light == "r" else light for lane, light in zip(site.link_lanes, state, strict=True)
        )
        for state in site.greens
    ]
    return dataclasses.replace(site, lanes=lanes, greens=greens)


def _speed_limits(site: Site, conditions: Conditions) -> dict[int, list[tuple[str, float]]]:
    """A closed lane has a limit of 0, which keeps its vehicles; forbidding the lane would drop them."""
    limits = defaultdict(list, {0: [(name, lane.speed_limit) for name, lane in site.lanes.items()]})
    closures = conditions.incidents("traffic_control")
    for closure in closures:
        lane = next(lane for lane in site.lanes.values() if lane.id == closure.lane)
        for step in (closure.start_time, closure.end_time):
            closed = any(each.lane == lane.id and each.start_time <= step < each.end_time for each in closures)
            limits[step].append((lane.name, 0 if closed else lane.speed_limit))
    return dict(limits)
