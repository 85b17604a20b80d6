"""For the game log: each vehicle's trip along its entry lane, and the figures about demand and roads."""

import math
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

Record = dict[str, Any]
NORMAL, CRASHED, BREAKS_RULES = 0, 1, 2
CAR = 1
PARTS = 12  # of a game, in which arrivals are counted
BUNCHED = 6  # steps behind the lane's last arrival


class Point(NamedTuple):
    """One vehicle at one step."""

    step: int
    lane: int
    distance: float  # to the stop line
    speed: float
    delay: float
    wait: float
    spacing: float  # to the vehicle ahead; infinite for the first of a lane


@dataclass(eq=False)
class Trip:
    kind: int  # v_type
    status: int
    points: list[Point] = field(default_factory=list)
    crossed: int = 0  # the step in which it passed the stop line, if it did
    exit_speed: float = 0  # at the end of that step
    gave_up: bool = False  # it vanished while standing
    junction_speed: float = 0  # its highest speed inside the junction

    def at(self, step: int) -> Point | None:
        index = step - self.points[0].step
        return self.points[index] if 0 <= index < len(self.points) else None


def summary(values: Sequence[float]) -> list[float]:
    """The mean, the count and the standard deviation, so that games can be pooled."""
    return [statistics.fmean(values), len(values), statistics.pstdev(values)] if values else []


def median(values: Sequence[float]) -> list[float]:
    return [statistics.median(values), len(values)] if values else []


class TripLog:
    def __init__(self, lanes: Sequence[int]) -> None:
        self.lanes = list(lanes)
        self.trips: list[Trip] = []
        self._by_id: dict[int, Trip] = {}
        self._approaching: dict[int, Trip] = {}
        self._times: list[float] = []
        self._listed: list[int] = []  # the number of vehicles in each frame
        self._scored: list[list[float]] = []  # the queue, delay and wait of each step
        self._init_state: Record = {}

    @property
    def step(self) -> int:
        return len(self._times) - 1

    @property
    def step_seconds(self) -> float:
        return (self._times[-1] - self._times[0]) / self.step

    def see(self, frame: Record, init_state: Record) -> None:
        self._times.append(frame["frame_time"] / 1000)
        self._listed.append(len(frame["vehicles"]))
        self._init_state = self._init_state or init_state
        step, before, self._approaching = self.step, self._approaching, {}
        points, elsewhere = [], {}
        ahead: dict[int, float] = {}  # by lane: the distance of the last vehicle read
        for vehicle in sorted(frame["vehicles"], key=lambda each: each["position_in_lane"]["y"]):
            key, lane, distance = vehicle["v_id"], vehicle["lane"], vehicle["position_in_lane"]["y"]
            if lane not in self.lanes or vehicle["target_junction"] == -1:
                elsewhere[key] = vehicle
                continue
            spacing, ahead[lane] = distance - ahead.get(lane, -math.inf), distance
            points.append(
                Point(step, lane, distance, vehicle["speed"], vehicle["delay"], vehicle["waiting_time"], spacing)
            )
            trip = self._approaching[key] = before.pop(key) if key in before else self._begin(vehicle)
            trip.points.append(points[-1])
        for key, trip in before.items():
            self._end(trip, elsewhere.get(key))
        for key, vehicle in elsewhere.items():
            if key in self._by_id and vehicle.get("junction", -1) != -1:
                self._by_id[key].junction_speed = max(self._by_id[key].junction_speed, vehicle["speed"])
        if step:
            count = len(points) or 1
            delay, wait = sum(each.delay for each in points), sum(each.wait for each in points)
            self._scored.append([sum(each.speed <= 0.1 for each in points), delay / count, wait / count])

    def _configs(self, table: str, key: str, value: str) -> dict[Any, Any]:
        return {row.get(key): row[value] for row in self._init_state.get(table, []) if value in row}

    def _begin(self, vehicle: Record) -> Trip:
        kind = self._configs("vehicle_configs", "v_config_id", "v_type").get(vehicle.get("v_config_id"), CAR)
        trip = self._by_id[vehicle["v_id"]] = Trip(kind, vehicle.get("v_status", NORMAL))
        self.trips.append(trip)
        return trip

    def _end(self, trip: Trip, vehicle: Record | None) -> None:
        last = trip.points[-1]
        if vehicle is None and not last.speed:
            trip.gave_up = True
        else:
            trip.crossed, trip.exit_speed = self.step, vehicle["speed"] if vehicle else last.speed

    def figures(self) -> Record:
        arrived = [trip for trip in self.trips if trip.points[0].step]
        starts = [trip.points[0] for trip in arrived if trip.status != CRASHED]
        by_lane = [[point for point in starts if point.lane == lane] for lane in self.lanes]
        by_part = Counter((point.lane, (point.step - 1) * PARTS // self.step) for point in starts)
        lawful = [trip for trip in self.trips if trip.status == NORMAL]
        left = [[trip for trip in lawful if trip.crossed and trip.points[-1].lane == lane] for lane in self.lanes]
        lengths = self._configs("lane_configs", "l_id", "length")
        return {
            "lanes": self.lanes,
            "duration": [self.step, self._times[-1] - self._times[0]],
            "length": [max((point.distance for point in points), default=0) for points in by_lane],
            "stated_length": [lengths.get(lane, 0) for lane in self.lanes],
            "entry_speed": summary([point.speed for point in starts]),
            "arrivals": [len(points) for points in by_lane],
            "arrivals_by_part": [by_part[lane, part] for lane in self.lanes for part in range(PARTS)],
            "bunched": [sum(b.step - a.step <= BUNCHED for points in by_lane for a, b in pairwise(points))],
            "blocked": [sum(_had_to_stop_at_once(trip) for trip in lawful)],
            "most_listed": [max(self._listed), self._listed.count(max(self._listed))],
            "left": [len(trips) for trips in left],
            "stopped": [sum(trip.points[-1].wait > 4 for trip in trips) for trips in left],
            "junction_speed": [max((trip.junction_speed for trip in trips), default=0) for trips in left],
            "types": [sum(trip.kind == kind and trip.status != CRASHED for trip in arrived) for kind in range(1, 6)],
            "statuses": [sum(trip.status == status for trip in arrived) for status in (NORMAL, CRASHED, BREAKS_RULES)],
            "lane_changes": [sum(len({point.lane for point in trip.points}) > 1 for trip in self.trips)],
            "patience": summary([trip.points[-1].wait for trip in lawful if trip.gave_up]),
            "longest_wait": [max((trip.points[-1].wait for trip in lawful), default=0)],
            "ours": [statistics.fmean(column) for column in zip(*self._scored, strict=True)],
        }


def _had_to_stop_at_once(trip: Trip) -> bool:
    """Then the queue has reached the start of the lane, and later vehicles may have no room to appear."""
    start = trip.points[0]
    return any(point.wait > start.wait + 3 and point.distance > start.distance - 10 for point in trip.points)
