"""What the network sees. To add a feature, write one function here, and train with `--set features+=NAME`.

These features describe the road as it is now. Those in forecasts.py say what will happen next.
"""

import numpy as np

from feature.memory import SHORT_SWITCH_SECONDS, Memory
from feature.objective import HALF_MARKS_AT, steepness
from feature.registry import feature
from feature.road import CELL_ENDS, Road
from feature.settings import EXITS, LANE_INDEX, LANES, PHASES

# The divisors in this file only bring typical values near to 1, where a network learns best.
CELLS = [f"to_{end:g}m" for end in CELL_ENDS]
ONE_HOT_PHASE = np.eye(PHASES)
OWN_LANES = set(LANE_INDEX).union(*EXITS)
SLOW = 2  # m/s


def grid(road: Road, values: np.ndarray) -> np.ndarray:
    """Sums of the vehicles' values, [lane, cell]."""
    return road.by_lane(road.cells * values[:, None])


@feature("lane", CELLS)
def position(road: Road, memory: Memory) -> np.ndarray:
    """How many vehicles are in each cell."""
    return grid(road, np.ones(road.count))


@feature("lane", CELLS)
def speed(road: Road, memory: Memory) -> np.ndarray:
    """The speeds in each cell, as shares of the top speed."""
    return grid(road, road.speed / memory.top_speed)


@feature("lane", CELLS)
def acceleration(road: Road, memory: Memory) -> np.ndarray:
    """The accelerations in each cell."""
    return grid(road, road.acceleration / 3)


@feature("lane", CELLS)
def waiting(road: Road, memory: Memory) -> np.ndarray:
    """How long the vehicles in each cell have waited."""
    return grid(road, road.wait / 20)


@feature("lane", ["moving", "standing", "depth", "wait", "delay", "blocked", "blocked_wait"])
def queues(road: Road, memory: Memory) -> np.ndarray:
    """Moving, standing and blocked vehicles, and their share of the mean wait and the mean delay."""
    share = 1 / (road.count + 1)
    columns = (
        road.moving / 4,
        road.standing,
        road.standing * road.place / 4,  # tells one long queue apart from several short ones
        road.wait * share,
        road.delay * share,
        memory.blocked,
        memory.blocked * road.wait * share,
    )
    return road.by_lane(np.array(columns).T)


@feature("lane", ["count", "congestion", "queue"])
def lanes(road: Road, memory: Memory) -> np.ndarray:
    """The platform's own lane records."""
    records = np.zeros((LANES, 3))
    for lane in road.frame["lanes"]:
        if lane["lane_id"] in LANE_INDEX:
            records[LANE_INDEX[lane["lane_id"]]] = lane["v_count"] / 5, lane["congestion"], lane["queue_length"] / 5
    return records


@feature("junction", ["delay", "queue", "vehicles", "share_of_one"])
def junction(road: Road, memory: Memory) -> list[float]:
    """The mean delay, the queue, the number of vehicles, and how much one vehicle counts in a mean."""
    return [road.mean_delay / 10, road.queue / 5, road.count / 15, 4 / (max(road.count, 1) + 1)]


@feature("phase", ["green", "green_for", "until_not_short", "would_be_short"])
def signal(road: Road, memory: Memory) -> np.ndarray:
    """Which phase is green, for how long, and whether leaving it now would be a short switch."""
    too_soon = max(SHORT_SWITCH_SECONDS - memory.since_switch, 0)
    return ONE_HOT_PHASE[memory.phase][:, None] * [1, min(memory.since_switch, 60) / 10, too_soon / 2, too_soon > 0]


@feature("junction", ["yellow", "zero_is_long", "top_speed", "acceleration", "sight"])
def physics(road: Road, memory: Memory) -> list[float]:
    """What this game has shown so far of its signal, roads and drivers."""
    return [
        memory.yellow - 4,
        memory.zero_lasts > 0.9,
        (memory.top_speed - 10) / 3,
        memory.acceleration - 2,
        memory.sight / 200 - 1.5,
    ]


@feature("junction", ["launch", "shortest_extension", "yellow_used", "braking_time"])
def timing(road: Road, memory: Memory) -> list[float]:
    """How late the lights and the drivers respond, and how much of a yellow the drivers use."""
    return [
        memory.launch - 4,
        memory.zero_lasts - 1,
        memory.seconds_to_stop(memory.braking),
        memory.seconds_to_stop(memory.deceleration),
    ]


@feature("junction", list(HALF_MARKS_AT))
def traffic_level(road: Road, memory: Memory) -> list[float]:
    """How steep the score is in this game: in light traffic, each second of delay costs more points."""
    return [2 * steepness(name, memory.level[name]) - 1 for name in HALF_MARKS_AT]


@feature("junction", ["vehicles", "slow"])
def inside(road: Road, memory: Memory) -> list[float]:
    """Vehicles inside the junction, and the slow ones among them: turns that give way wait there."""
    speeds = [v["speed"] for v in road.frame["vehicles"] if v["junction"] != -1]
    return [len(speeds) / 4, sum([speed <= SLOW for speed in speeds]) / 2]


@feature("junction", ["vehicles", "slow", "longest_delay"])
def bystanders(road: Road, memory: Memory) -> list[float]:
    """Vehicles on other roads, the slow ones among them, and their longest delay: a queue can block a side road."""
    others = [v for v in road.frame["vehicles"] if v["junction"] == -1 and v["lane"] not in OWN_LANES]
    slow = [v["delay"] for v in others if v["speed"] <= SLOW]
    return [len(others) / 3, len(slow) / 2, max(slow, default=0) / 15]


@feature("phase", [f"phase_{phase}" for phase in range(PHASES)], tied_to="phases")
def identity(road: Road, memory: Memory) -> np.ndarray:
    """Which phase is which."""
    return ONE_HOT_PHASE
