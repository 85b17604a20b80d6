"""Features that look ahead: when each vehicle will arrive, when it must brake, and what waiting would cost it.

A network could work these out from positions and speeds, but it would need hours of training instead of minutes.
"""

import numpy as np

from feature.memory import Memory
from feature.registry import feature
from feature.road import Road
from feature.settings import LANE_INDEX, RED, SERVICE
from feature.yellow import stopping_room


class Timeline:
    """A soft histogram of times: each vehicle is shared between the two moments that are nearest to its time.

    With moments 0, 2 and 4, a vehicle at 0.5 s counts 0.75 at 0 and 0.25 at 2. The last moment has no column, so
    vehicles beyond it count for nothing.
    """

    TICK = 0.05  # s: the shares are looked up in a table of this resolution

    def __init__(self, moments: list[float]) -> None:
        self.columns = [f"{moment:g}s" for moment in moments[:-1]]
        self._start, ticks = moments[0], np.arange(moments[0], moments[-1] + self.TICK, self.TICK)
        self._shares = np.array([np.interp(ticks, moments, one) for one in np.eye(len(moments))[:-1]]).T.copy()

    def __call__(self, seconds: np.ndarray) -> np.ndarray:
        """[vehicle, moment]"""
        return self._shares.take(((seconds - self._start) / self.TICK).astype(np.intp), axis=0, mode="clip")


AHEAD = Timeline([0, 1, 2, 3, 4.5, 6, 8, 11, 15, 21, 30, 45])
SOON = Timeline([-1, -0.33, 0.33, 1, 1.67, 2.33, 3, 3.67, 4.33])  # one column for each step of the game
IN_TIME = Timeline([-3, -1.67, -1, -0.33, 0.33, 1, 1.67, 2.67, 4, 5.33, 7])
PAUSES = np.array([0, 3, 6.5, 11, 17, 25, 38])  # s from now until the switch to a phase
HELD_UP_FULLY = 3.5  # s: a vehicle that is this late has lost all of its speed
STOOD_FULLY = 2.0  # s: a vehicle that stands this long counts as one whole stop


def named(kinds: list[str], columns: list[str]) -> list[str]:
    return [f"{kind}_{column}" for kind in kinds for column in columns]


@feature("lane", AHEAD.columns)
def arrivals(road: Road, memory: Memory) -> np.ndarray:
    """When the moving vehicles that need a green will reach the line."""
    return road.by_lane(AHEAD(road.distance / memory.top_speed) * ~(road.standing | memory.passing)[:, None])


@feature("lane", named(["vehicles", "delay"], AHEAD.columns))
def departures(road: Road, memory: Memory) -> np.ndarray:
    """When vehicles would cross the line if their green began now, and how much mean delay would leave with them."""
    vehicles = AHEAD(memory.departure) * memory.helped[:, None]
    delay = vehicles * (road.delay / (road.count + 1))[:, None]
    return road.by_lane(np.concatenate([vehicles, delay], axis=1))


@feature("lane", SOON.columns)
def stopping(road: Road, memory: Memory) -> np.ndarray:
    """When the moving vehicles will be too close to stop for a yellow. From then on, their green may end."""
    seconds = memory.stopping_room / np.maximum(road.speed, 1)
    return road.by_lane(SOON(seconds) * (memory.helped & road.moving)[:, None])


@feature("lane", IN_TIME.columns)
def slack(road: Road, memory: Memory) -> np.ndarray:
    """How long the switch to a lane can wait, before its moving vehicles have to brake for the red."""
    until_braking = stopping_room(road.distance, road.speed, memory.deceleration) / np.maximum(road.speed, 1)
    return road.by_lane(IN_TIME(until_braking - memory.launch) * (memory.helped & road.moving)[:, None])


_COSTS = ["green_needed", "lateness", "slowed", "stops", "mean_delay", "mean_wait"]


@feature("phase", [*named(_COSTS, [f"after_{pause:g}s" for pause in PAUSES]), "through"])
def postponing(road: Road, memory: Memory) -> np.ndarray:
    """What it would cost to switch to the phase after each of several pauses, if the running phase ended now.

    After a pause p, the first vehicle of a queue leaves at p + launch + start_loss, and each vehicle behind it one
    headway later. At green it would have left at `departure`. The difference is how late it is, and all the
    costs follow from that. The last column counts the vehicles that would still get through the yellow.
    """
    through = (memory.stopping_room < 0) & ~RED[memory.phase][road.lane]
    held = memory.helped & ~through
    queueing = road.count_ahead(held) * memory.headway
    first_leaves = PAUSES + (memory.launch + memory.start_loss)
    late = np.maximum((queueing - memory.departure)[:, None] + first_leaves, 0) * held[:, None]  # [vehicle, pause]
    slowed = np.minimum(late / HELD_UP_FULLY, 1)
    stood = np.maximum(late - memory.start_loss, 0)
    share_of_mean, moving = slowed / (2 * road.count + 2), road.moving[:, None]
    costs = (
        late / (PAUSES + 5),
        slowed * moving,
        np.minimum(stood / STOOD_FULLY, 1) * moving,
        (road.delay[:, None] + late) * share_of_mean,
        (road.wait[:, None] + stood) * share_of_mean,
        through[:, None],
    )
    serves = SERVICE.take(road.lane, axis=1)  # [phase, vehicle]
    until_gone = slowed * ((queueing + memory.headway) / 5)[:, None]
    green_needed = np.maximum.reduce(serves[:, :, None] * until_gone, axis=1, initial=0)
    return np.concatenate([green_needed, serves.dot(np.concatenate(costs, axis=1))], axis=1)


@feature("phase", named(["gained", "lost"], AHEAD.columns))
def exchange(road: Road, memory: Memory) -> np.ndarray:
    """The departures that a switch to the phase would add, and those it would cut off. For phases that overlap."""
    change = (SERVICE - SERVICE[memory.phase]).take(road.lane, axis=1)
    shares = AHEAD(memory.departure)
    return np.concatenate([np.maximum(change, 0).dot(shares), np.maximum(-change, 0).dot(shares)], axis=1)


_OF_A_LANE = ["standing", "within_5s", "within_12s", "first_near", "first_speed"]


@feature("junction", named([f"lane_{lane}" for lane in LANE_INDEX], _OF_A_LANE), tied_to="lanes")
def each_lane(road: Road, memory: Memory) -> np.ndarray:
    """Every lane separately: its queue, its next arrivals and its first vehicle."""
    first = (road.place == 0) / (1 + road.distance / 15)
    soon = np.maximum(1 - memory.departure[:, None] / [5, 12], 0).T
    return road.by_lane(np.array([road.standing / 2, *soon, first, first * road.speed / memory.top_speed]).T)
