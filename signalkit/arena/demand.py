"""A game's vehicles. All are drawn before it starts, so every player meets the same traffic."""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from signalkit.arena.conditions import Conditions
from signalkit.arena.scenario import STEP_SECONDS
from signalkit.arena.site import Lane, Site

ARMS = {"north": (0, 1), "east": (1, 0), "south": (0, -1), "west": (-1, 0)}
WRECK, RULE_BREAKER = "wreck", "rule-breaker"  # prefixes of SUMO type names
FASTEST = 50.0
BUNCH_HEADWAY = 2.0


class Kind(NamedTuple):
    length: float
    top_speed: float
    acceleration: float  # as a share of a car's
    sumo_class: str


KINDS = {
    "car": Kind(5, 50, 1, "passenger"),
    "bus": Kind(12, 25, 0.55, "bus"),
    "truck": Kind(8, 25, 0.6, "truck"),
    "motorcycle": Kind(2, 50, 1.3, "motorcycle"),
    "bicycle": Kind(2, 6, 0.6, "bicycle"),
}


def exit_arm(arm: str, turn: str) -> str:
    arms = list(ARMS)
    return arms[(arms.index(arm) + {"l": 1, "s": 2, "r": 3}[turn]) % 4]


def wreck_name(number: int) -> str:
    return f"{WRECK}-{number}"


def lane_flows(conditions: Conditions, seconds: np.ndarray) -> np.ndarray:
    """Vehicles per second, [lane, second]."""
    layout, demand = conditions.scenario.junction, conditions.scenario.demand
    rng = conditions.rng("flows")
    arm_of = [number for number, arm in enumerate(layout.arms.values()) for _ in arm]
    phase_of = [next(number for number, phase in enumerate(layout.phases) if lane in phase) for lane in layout.lanes]
    noise = rng.normal(size=len(layout.phases))[phase_of] + rng.normal(0, 0.6, 4)[arm_of]
    noise += rng.normal(0, 0.4, len(layout.lanes))
    shares = np.array([demand.split.get(lane, 0) if demand.split else 1 for lane in layout.lanes])
    shares = shares * np.exp(conditions.draw("demand.unevenness") * noise)
    period, start = rng.uniform(150, 900, (4, 1))[arm_of], rng.uniform(0, 2 * np.pi, (4, 1))[arm_of]
    flows = 1 + conditions.draw("demand.drift") * np.sin(2 * np.pi * seconds / period + start)
    if changes := sorted(demand.changes, key=lambda change: change.second):
        times = [change.second for change in changes]
        flows *= [np.interp(seconds, times, [each.factors.get(lane, 1) for each in changes]) for lane in layout.lanes]
    total = conditions.draw("demand.vehicles_per_hour") * (demand.rush_factor if conditions.setting("rush_hour") else 1)
    return flows * (total / 3600 * shares / shares.sum())[:, None]


def arrivals(conditions: Conditions) -> list[tuple[float, int]]:
    """(second, lane) in order of time: Poisson bunches of geometric size."""
    seconds = np.arange(int(conditions.scenario.step_limit * STEP_SECONDS))
    bunching, rng = conditions.draw("demand.bunching"), conditions.rng("arrivals")
    bunches = rng.poisson(lane_flows(conditions, seconds) * (1 - bunching))
    lanes, starts = (np.repeat(index, bunches[bunches > 0]) for index in np.nonzero(bunches))
    sizes, ids = rng.geometric(1 - bunching, len(starts)), conditions.scenario.junction.lanes
    return sorted(
        (float(start + place * BUNCH_HEADWAY), ids[lane])
        for lane, start, size in zip(lanes, starts + rng.random(len(starts)), sizes, strict=True)
        for place in range(size)
    )


def _vehicle_types(conditions: Conditions) -> list[str]:
    weather, draw = conditions.weather, conditions.draw
    acceleration = draw("drivers.acceleration") * weather.acceleration
    braking = draw("drivers.braking")
    driving = (
        f'carFollowModel="{conditions.rng("following").choice(conditions.scenario.drivers.following)}" '
        f'decel="{braking:.2f}" emergencyDecel="{max(9, braking):.2f}" '
        f'tau="{draw("drivers.headway") * weather.headway:.2f}" '
        f'minGap="{draw("drivers.gap"):.2f}" sigma="{draw("drivers.imperfection"):.2f}" speedDev="0" '
        f'startupDelay="{draw("drivers.startup_delay"):.2f}" lcKeepRight="0" '
        f'lcSpeedGain="{int(conditions.happens("drivers.lane_changing"))}"'
    )
    # A driver who goes on must pass the line before red. Otherwise SUMO stops it at once, and the next one hits it.
    yellow = math.ceil(draw("roads.yellow") / STEP_SECONDS) * STEP_SECONDS
    latest = max(0, yellow - STEP_SECONDS - conditions.setting("speed_limit") / (2 * braking))
    lawful = f'jmDriveAfterYellowTime="{min(draw("drivers.yellow_running"), latest):.2f}"'
    ignoring = 'jmDriveAfterRedTime="1000000" jmDriveAfterYellowTime="1000000"'
    return [
        f'<vType id="{prefix}{name}" vClass="{kind.sumo_class}" length="{kind.length}" maxSpeed="{kind.top_speed}" '
        f'desiredMaxSpeed="1000" accel="{acceleration * kind.acceleration:.2f}" {driving} {manners}/>'
        for name, kind in KINDS.items()
        for prefix, manners in (("", lawful), (f"{RULE_BREAKER}-", ignoring))
    ] + [f'<vType id="{WRECK}" length="5" speedDev="0" color="red"/>']


def _departure(lane: Lane, second: float, distance: float) -> str:
    index = lane.name.rpartition("_")[2]
    return f'depart="{second:.3f}" departLane="{index}" departPos="{lane.end - distance:.2f}" departSpeed="0"'


def write_routes(conditions: Conditions, site: Site, path: Path) -> None:
    scenario = conditions.scenario
    lanes = {lane.id: lane for lane in site.lanes.values()}
    turns = {
        lane: (arm, turns) for arm, arm_lanes in scenario.junction.arms.items() for lane, turns in arm_lanes.items()
    }
    coming = arrivals(conditions)
    rng, count = conditions.rng("vehicles"), len(coming)
    mix = np.array([conditions.rng(kind).uniform(*span) for kind, span in scenario.drivers.mix.items()])
    kinds = rng.choice(list(scenario.drivers.mix), count, p=mix / mix.sum())
    limit = conditions.setting("speed_limit")
    breaks_rules = rng.random(count) < conditions.setting("speeding_cars_rate") / 10
    lawful = conditions.weather.speed * (1 - conditions.draw("drivers.speed_spread") * rng.random(count))
    speed_factors = np.where(breaks_rules, rng.uniform(1, FASTEST / limit, count), lawful)
    choices = rng.random(count)
    vehicles = []
    for number, (second, lane) in enumerate(coming):
        arm, options = turns[lane]
        weighted = options + "s" * ("s" in options)  # straight on is twice as likely as a turn
        turn = weighted[int(choices[number] * len(weighted))]
        kind = f"{RULE_BREAKER}-{kinds[number]}" if breaks_rules[number] else kinds[number]
        vehicles.append(
            (
                second,
                f'<vehicle id="{number}" type="{kind}" route="{arm}-{turn}" speedFactor="{speed_factors[number]:.3f}" '
                f"{_departure(lanes[lane], second, lanes[lane].length)}/>",
            )
        )
    for number, accident in enumerate(conditions.incidents("traffic_accidents")):
        if accident.end_time > accident.start_time:
            place, second = lanes[accident.lane], accident.start_time * STEP_SECONDS
            distance = conditions.rng(wreck_name(number)).uniform(15, 0.7 * place.length)
            vehicles.append(
                (
                    second,
                    f'<vehicle id="{wreck_name(number)}" type="{WRECK}" {_departure(place, second, distance)}>'
                    f'<route edges="{turns[accident.lane][0]}"/>'
                    f'<stop lane="{place.name}" endPos="{place.end - distance:.2f}" duration="1000000"/></vehicle>',
                )
            )
    routes = [
        f'<route id="{arm}-{turn}" edges="{arm} {exit_arm(arm, turn)}-exit"/>'
        for arm, arm_lanes in scenario.junction.arms.items()
        for turn in sorted(set("".join(arm_lanes.values())))
    ]
    lines = _vehicle_types(conditions) + routes + [line for _, line in sorted(vehicles, key=lambda each: each[0])]
    path.write_text("<routes>\n" + "\n".join(lines) + "\n</routes>", encoding="utf-8")
