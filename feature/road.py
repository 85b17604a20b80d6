"""A frame's vehicles as arrays, and what the agent remembers of the game so far."""

from typing import Any

import numpy as np

from feature.settings import LANE_INDEX, LANES, PHASES, RECIPE, SERVICE

Record = dict[str, Any]
STANDING = 0.1  # m/s
CRASHED, BREAKS_RULES = 1, 2
SHORT_SWITCH_SECONDS = 8.0
AT_THE_LINE = 10  # m
STALLED_AFTER, RETRY_AFTER = 6.0, 45.0  # s
REACTION, SPACING = 1.2, 7.5  # s and m between vehicles that leave a queue
BRAKING = 4.5  # m/s²
HALF_STEP = 0.33  # s of driving by which a stop is shorter than it would be in continuous time
CELL_ENDS = np.array(RECIPE["cells"], dtype=float)  # m from the stop line
ONE_CELL = np.eye(len(CELL_ENDS) + 1)[:, :-1]  # the last row is for whatever is beyond the grid
ONE_LANE = np.eye(LANES)
RED = SERVICE == 0  # [phase, lane]


def approaching(frame: Record) -> list[Record]:
    return [v for v in frame["vehicles"] if v["lane"] in LANE_INDEX and v["target_junction"] != -1]


class Road:
    """One entry in each array for each vehicle on an entry lane, lane by lane and nearest first."""

    def __init__(self, frame: Record) -> None:
        self.frame = frame
        rows = [
            (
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
        rows.sort()
        columns = np.array(rows, dtype=float).reshape(-1, 8).T.copy()
        lane, distance, self.id, self.speed, self.acceleration, self.wait, self.delay, self.status = columns
        self.count = len(rows)
        self.lane = lane.astype(np.intp)
        self.distance = np.maximum(distance, 0)  # m to the stop line
        self.standing = self.speed <= STANDING
        self.moving, self.lawful = ~self.standing, self.status == 0
        self.stopping_room = self.distance - self.speed * (self.speed / (2 * BRAKING) - HALF_STEP)  # m before braking
        self.cells = ONE_CELL.take(CELL_ENDS.searchsorted(self.distance, "right"), axis=0)  # [vehicle, cell]
        self._first = self.lane.searchsorted(self.lane)
        self.place = np.arange(self.count) - self._first  # 0 for a lane's first vehicle
        self.leading = self.place == 0
        self.heads_queue = self.leading & self.standing
        self._on_lane = ONE_LANE.take(self.lane, axis=1)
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


class Memory:
    """Fed by gate frames and the agent's own actions alone: evaluation may show it nothing else."""

    def __init__(self, frame: Record) -> None:
        shown = frame["phases"][0]["phase_id"] if frame["phases"] else 0
        self.phase: int = shown if 0 <= shown < PHASES else 0
        self.frame_no: int = frame["frame_no"]
        self.now = self.switched_at = frame["frame_time"] / 1000
        self.short_switches = 0
        # The platform's physics are unknown, so these first guesses give way to what is seen.
        self.yellow = 4.0
        self.top_speed = 5.0
        self.sight = 100.0
        self.acceleration = 2.0
        # These have an entry for each vehicle of the latest Road.
        self.blocked = np.zeros(0, dtype=bool)  # a green would not move it
        self.passing = self.blocked  # it needs no green: a rule-breaker, or on a free turn
        self.helped = self.blocked  # neither of those
        self.departure = np.zeros(0)  # s until it would cross the line, were its lane green from now on
        self._free_lanes = np.zeros(LANES, dtype=bool)
        self._nearing_red: dict[float, int] = {}  # vehicle: lane
        self._starts_seen, self._yellows_seen = 2.0, 0
        self._green_asked: int | None = None
        self._stalled: dict[float, float] = {}  # vehicle: when it stood through a green
        self._last_run = [self.now] * PHASES
        self._stuck_since: dict[int, float] = {}  # lane: when its first vehicle was first seen standing
        self._stuck_now: list[int] = []

    @property
    def since_switch(self) -> float:
        return self.now - self.switched_at

    @property
    def headway(self) -> float:
        """Seconds between vehicles that leave a queue."""
        return REACTION + SPACING / self.top_speed

    @property
    def start_loss(self) -> float:
        """Seconds lost in getting up to speed."""
        return self.top_speed / (2 * self.acceleration)

    def see(self, road: Road) -> None:
        self.frame_no, self.now = road.frame["frame_no"], road.frame["frame_time"] / 1000
        self._find_stuck_lanes(road)
        self._measure_physics(road)
        self._find_free_lanes(road)
        self.blocked = self.passing = np.zeros(road.count, dtype=bool)
        if np.count_nonzero(road.standing):
            self.blocked = road.standing & (road.worst_ahead(self._obstacles(road)) > 0)
        if np.count_nonzero(free := self._free_lanes[road.lane] | (road.status == BREAKS_RULES)):
            self.passing = free & (road.count_ahead(~free) == 0)
        self.helped = ~(self.blocked | self.passing)
        shortfall = np.maximum(self.top_speed - road.speed, 0)
        alone = (road.distance + shortfall * shortfall / (2 * self.acceleration)) / self.top_speed
        spacing = road.place * self.headway
        self.departure = road.worst_ahead(alone - spacing) + spacing

    def _measure_physics(self, road: Road) -> None:
        if self._green_asked is not None:
            self._yellows_seen += 1
            self.yellow += (self.since_switch - self._green_asked - self.yellow) / self._yellows_seen
            self._green_asked = None
        self.top_speed = max([self.top_speed, *road.speed[road.lawful].tolist()])
        self.sight = max([self.sight, *road.distance.tolist()])
        starting = [each for each in road.acceleration[road.speed < self.top_speed / 2].tolist() if each > 0]
        self._starts_seen += len(starting)
        self.acceleration += (sum(starting) - len(starting) * self.acceleration) / self._starts_seen

    def _find_free_lanes(self, road: Road) -> None:
        """A lane is outside the signal's control if a lawful vehicle drives off it at red, until one waits there."""
        for vehicle in self._nearing_red.keys() - road.id.tolist():
            self._free_lanes[self._nearing_red[vehicle]] = True
        at_red = road.leading & road.lawful & RED[self.phase][road.lane]
        if np.count_nonzero(self._free_lanes):
            self._free_lanes[road.lane[at_red & road.standing & (road.wait > STALLED_AFTER)]] = False
        at_red &= road.moving
        self._nearing_red = dict(zip(road.id[at_red].tolist(), road.lane[at_red].tolist(), strict=True))

    def _obstacles(self, road: Road) -> np.ndarray:
        """Wrecks, and the first vehicles of closed lanes: they stand short of the line, or stood through a green."""
        leading = road.heads_queue & (road.wait > 2)
        if self.since_switch > self.yellow + STALLED_AFTER:
            self._stalled.update(dict.fromkeys(road.id[leading & (SERVICE[self.phase] == 1)[road.lane]], self.now))
        obstacles = (road.status == CRASHED) | leading & (road.distance > AT_THE_LINE)
        self._stalled = {vehicle: at for vehicle, at in self._stalled.items() if self.now - at < RETRY_AFTER}
        for vehicle in self._stalled:
            obstacles |= leading & (road.id == vehicle)
        return obstacles

    def _find_stuck_lanes(self, road: Road) -> None:
        """A lane is stuck until it moves at green. A green alone is not enough: it may be for another of its turns."""
        self._last_run[self.phase] = self.now
        self._stuck_now = road.lane[road.heads_queue & (road.status != CRASHED)].tolist()
        still = {lane: since for lane, since in self._stuck_since.items() if RED[self.phase, lane]}
        self._stuck_since = still | {lane: self._stuck_since.get(lane, self.now) for lane in self._stuck_now}

    def overdue(self) -> int | None:
        """A phase that has not run for `longest_red`, while one of its lanes was stuck. The longest wait is first."""
        before = self.now - (RECIPE["longest_red"] or np.inf)
        calls = [
            (max(self._stuck_since[lane], ran), -SERVICE[phase, lane], phase)
            for lane in self._stuck_now
            if self._stuck_since[lane] < before
            for phase, ran in enumerate(self._last_run)
            if ran < before and not RED[phase, lane]
        ]
        return min(calls)[2] if calls else None

    def act(self, phase: int, duration: int) -> None:
        if phase != self.phase:
            self.short_switches += self.since_switch < SHORT_SWITCH_SECONDS
            self.phase, self.switched_at, self._green_asked = phase, self.now, duration
            self._nearing_red = {}
