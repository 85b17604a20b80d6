"""What the network sees. To add a feature, write one function here and name it in the recipe's `features`."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np

from feature.memory import RED, SHORT_SWITCH_SECONDS, Memory
from feature.road import Road
from feature.settings import EXITS, LANE_INDEX, LANES, PHASES, SERVICE

Feature = Callable[[Road, Memory], Any]
Scope = Literal["lane", "phase", "junction"]
FEATURES: dict[str, tuple[Scope, Feature]] = {}

ONE_PHASE = np.eye(PHASES)
OWN_LANES = set(LANE_INDEX).union(*EXITS)
PAUSES = np.array([0, 3, 6.5, 11, 17, 25, 38])  # s from now until the switch to a phase


class Timeline:
    """Shares each vehicle between the two moments nearest its time. The last moment takes what is out of reach."""

    TICK = 0.05  # s

    def __init__(self, moments: list[float]) -> None:
        self._start, ticks = moments[0], np.arange(moments[0], moments[-1] + self.TICK, self.TICK)
        self._shares = np.array([np.interp(ticks, moments, one) for one in np.eye(len(moments))[:-1]]).T.copy()

    def __call__(self, seconds: np.ndarray) -> np.ndarray:
        """[vehicle, moment]"""
        return self._shares.take(((seconds - self._start) / self.TICK).astype(np.intp), axis=0, mode="clip")


AHEAD = Timeline([0, 1, 2, 3, 4.5, 6, 8, 11, 15, 21, 30, 45])
SOON = Timeline([-1, -0.33, 0.33, 1, 1.67, 2.33, 3, 3.67, 4.33])


def feature(scope: Scope) -> Callable[[Feature], Feature]:
    """The function returns numbers for each lane, for each phase, or for the whole junction."""

    def register(function: Feature) -> Feature:
        FEATURES[function.__name__] = scope, function
        return function

    return register


def grid(road: Road, values: np.ndarray) -> np.ndarray:
    """Sums of the vehicles' values, [lane, cell]."""
    return road.by_lane(road.cells * values[:, None])


@feature("lane")
def position(road: Road, memory: Memory) -> np.ndarray:
    """How many vehicles are in each cell."""
    return grid(road, np.ones(road.count))


@feature("lane")
def speed(road: Road, memory: Memory) -> np.ndarray:
    """Their speeds, as shares of the top speed."""
    return grid(road, road.speed / memory.top_speed)


@feature("lane")
def acceleration(road: Road, memory: Memory) -> np.ndarray:
    """Their accelerations."""
    return grid(road, road.acceleration / 3)


@feature("lane")
def waiting(road: Road, memory: Memory) -> np.ndarray:
    """How long they have stood."""
    return grid(road, road.wait / 20)


@feature("lane")
def arrivals(road: Road, memory: Memory) -> np.ndarray:
    """When the moving vehicles that need a green reach the line."""
    return road.by_lane(AHEAD(road.distance / memory.top_speed) * ~(road.standing | memory.passing)[:, None])


@feature("lane")
def departures(road: Road, memory: Memory) -> np.ndarray:
    """When vehicles would cross the line if their green began now, and how much mean delay would go with them."""
    shares = AHEAD(memory.departure) * memory.helped[:, None]
    return road.by_lane(np.concatenate([shares, shares * (road.delay / (road.count + 1))[:, None]], axis=1))


@feature("lane")
def stopping(road: Road, memory: Memory) -> np.ndarray:
    """When the moving vehicles pass the point beyond which a yellow would not stop them."""
    seconds = memory.stopping_room / np.maximum(road.speed, 1)
    return road.by_lane(SOON(seconds) * (memory.helped & road.moving)[:, None])


@feature("phase")
def postponing(road: Road, memory: Memory) -> np.ndarray:
    """What a switch to the phase after each of PAUSES would cost, and how much green its queue would then need.

    The running phase is taken to end now. The last column counts its vehicles that would still get through.
    """
    through = (memory.stopping_room < 0) & ~RED[memory.phase][road.lane]
    held = memory.helped & ~through
    queueing = road.count_ahead(held) * memory.headway
    late = np.maximum((queueing - memory.departure)[:, None] + (PAUSES + (memory.yellow + memory.start_loss)), 0)
    late *= held[:, None]
    slowed = np.minimum(late / 3.5, 1)
    stood = np.maximum(late - memory.start_loss, 0)
    share, moving = slowed / (2 * road.count + 2), road.moving[:, None]
    costs = (
        late / (PAUSES + 5),
        slowed * moving,
        np.minimum(stood / 2, 1) * moving,
        (road.delay[:, None] + late) * share,
        (road.wait[:, None] + stood) * share,
        through[:, None],
    )
    serves = SERVICE.take(road.lane, axis=1)
    green = serves[:, :, None] * (slowed * ((queueing + memory.headway) / 5)[:, None])
    return np.concatenate([np.maximum.reduce(green, axis=1, initial=0), serves.dot(np.concatenate(costs, axis=1))], 1)


@feature("phase")
def exchange(road: Road, memory: Memory) -> np.ndarray:
    """The departures that a switch to the phase would add, and those it would cut off. For phases that overlap."""
    change = (SERVICE - SERVICE[memory.phase]).take(road.lane, axis=1)
    shares = AHEAD(memory.departure)
    return np.concatenate([np.maximum(change, 0).dot(shares), np.maximum(-change, 0).dot(shares)], axis=1)


@feature("junction")
def each_lane(road: Road, memory: Memory) -> np.ndarray:
    """Every lane apart: its queue, its next arrivals and its first vehicle. It ties a model to one junction."""
    first = (road.place == 0) / (1 + road.distance / 15)
    soon = np.maximum(1 - memory.departure[:, None] / [5, 12], 0).T
    return road.by_lane(np.array([road.standing / 2, *soon, first, first * road.speed / memory.top_speed]).T)


@feature("lane")
def queues(road: Road, memory: Memory) -> np.ndarray:
    """Moving, standing and blocked vehicles, and their share of the mean wait and delay."""
    share = 1 / (road.count + 1)
    columns = (
        road.moving / 4,
        road.standing,
        road.standing * road.place / 4,  # tells one long queue from several short ones
        road.wait * share,
        road.delay * share,
        memory.blocked,
        memory.blocked * road.wait * share,
    )
    return road.by_lane(np.array(columns).T)


@feature("lane")
def lanes(road: Road, memory: Memory) -> np.ndarray:
    """The platform's own lane records."""
    records = np.zeros((LANES, 3))
    for lane in road.frame["lanes"]:
        if lane["lane_id"] in LANE_INDEX:
            records[LANE_INDEX[lane["lane_id"]]] = lane["v_count"] / 5, lane["congestion"], lane["queue_length"] / 5
    return records


@feature("junction")
def junction(road: Road, memory: Memory) -> list[float]:
    """The mean delay, the queue, the traffic, and how much one vehicle counts in a mean."""
    count = max(road.count, 1)
    return [
        sum(road.delay.tolist()) / count / 10,
        np.count_nonzero(road.standing) / 5,
        road.count / 15,
        4 / (count + 1),
    ]


@feature("junction")
def inside(road: Road, memory: Memory) -> list[float]:
    """Vehicles in the junction, and the slow ones among them: turns that give way wait there."""
    speeds = [v["speed"] for v in road.frame["vehicles"] if v["junction"] != -1]
    return [len(speeds) / 4, sum([speed <= 2 for speed in speeds]) / 2]


@feature("junction")
def bystanders(road: Road, memory: Memory) -> list[float]:
    """Vehicles on other roads, the slow ones among them, and their longest delay: a queue can block a side road."""
    others = [v for v in road.frame["vehicles"] if v["junction"] == -1 and v["lane"] not in OWN_LANES]
    slow = [v["delay"] for v in others if v["speed"] <= 2]
    return [len(others) / 3, len(slow) / 2, max(slow, default=0) / 15]


@feature("phase")
def signal(road: Road, memory: Memory) -> np.ndarray:
    """Which phase is green, for how long, and whether leaving it now would be a short switch."""
    too_soon = max(SHORT_SWITCH_SECONDS - memory.since_switch, 0)
    return ONE_PHASE[memory.phase][:, None] * [1, min(memory.since_switch, 60) / 10, too_soon / 2, too_soon > 0]


@feature("junction")
def physics(road: Road, memory: Memory) -> list[float]:
    """What this game has shown so far of its signal, roads and drivers."""
    timing = [memory.yellow - 4, memory.zero_lasts > 0.9]
    return [*timing, (memory.top_speed - 10) / 3, memory.acceleration - 2, memory.sight / 200 - 1.5]


@feature("phase")
def identity(road: Road, memory: Memory) -> np.ndarray:
    """Which phase is which. It ties a model to junctions with as many phases."""
    return ONE_PHASE
