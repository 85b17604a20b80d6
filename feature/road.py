"""A frame's vehicles as arrays."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from feature.settings import LANE_INDEX, LANES, RECIPE

Record = dict[str, Any]
STANDING = 0.1  # m/s
LAWFUL, CRASHED, BREAKS_RULES = 0, 1, 2
CELL_ENDS = np.array(RECIPE["cells"], dtype=float)  # m from the stop line
ONE_HOT_CELL = np.eye(len(CELL_ENDS) + 1)[:, :-1]  # the last row is for whatever is beyond the grid
ONE_HOT_LANE = np.eye(LANES)


class Vehicle(NamedTuple):
    lane: int
    distance: float
    id: int
    speed: float
    acceleration: float
    wait: float
    delay: float
    status: int


def approaching(frame: Record) -> list[Record]:
    return [v for v in frame["vehicles"] if v["lane"] in LANE_INDEX and v["target_junction"] != -1]


class Road:
    """One entry in each array for each vehicle on an entry lane, lane by lane and nearest first."""

    def __init__(self, frame: Record) -> None:
        self.frame = frame
        self.vehicles = [
            Vehicle(
                LANE_INDEX[v["lane"]],
                v["position_in_lane"]["y"],
                v["v_id"],
                v["speed"],
                v["accel"],
                v["waiting_time"],
                v["delay"],
                v["v_status"],
            )
            for v in approaching(frame)
        ]
        self.vehicles.sort()
        self.count = len(self.vehicles)
        self.ids = {vehicle.id for vehicle in self.vehicles}
        numbers = np.fromiter(chain.from_iterable(self.vehicles), dtype=float)
        columns = numbers.reshape(self.count, len(Vehicle._fields)).T.copy()
        lane, distance, self.id, self.speed, self.acceleration, self.wait, self.delay, self.status = columns
        self.lane = lane.astype(np.intp)
        self.distance = np.maximum(distance, 0)  # m to the stop line
        self.standing = self.speed <= STANDING
        self.moving = ~self.standing
        self.queue = int(np.count_nonzero(self.standing))
        self.mean_wait = sum(self.wait.tolist()) / max(self.count, 1)
        self.mean_delay = sum(self.delay.tolist()) / max(self.count, 1)
        self.cells = ONE_HOT_CELL.take(CELL_ENDS.searchsorted(self.distance, "right"), axis=0)  # [vehicle, cell]
        self._first = self.lane.searchsorted(self.lane)
        self.place = np.arange(self.count) - self._first  # 0 for a lane's first vehicle
        # Each lane's first, by its index in the arrays. They are so few that a loop beats numpy.
        self.leaders = {index: self.vehicles[index] for index in dict.fromkeys(self._first.tolist())}
        self._on_lane = ONE_HOT_LANE.take(self.lane, axis=1)
        self._apart = lane * 1e6  # lifts each lane above those before it, so one running maximum serves all

    def by_lane(self, values: np.ndarray) -> np.ndarray:
        """Each lane's sum of `values`, which has a number or a row for each vehicle."""
        return self._on_lane.dot(values)

    def worst_ahead(self, values: np.ndarray) -> np.ndarray:
        """For each vehicle, the largest value from the front of its lane back to itself."""
        return np.maximum.accumulate(values + self._apart) - self._apart

    def count_ahead(self, chosen: np.ndarray) -> np.ndarray:
        """For each vehicle, how many chosen ones are before it in its lane."""
        before = chosen.cumsum() - chosen
        return before - before[self._first]
