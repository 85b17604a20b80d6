"""Finds the vehicles that a green would not help: those that are blocked, and those that pass without one."""

import numpy as np

from feature.road import BREAKS_RULES, CRASHED, LAWFUL, STANDING, Road
from feature.settings import RED, SERVICE

AT_THE_LINE = 10  # m: a lane's first vehicle that stands further back is not waiting for the light
SETTLED_AFTER = 2.0  # s of standing
STALLED_AFTER = 6.0  # s of green in which a vehicle should have left
RETRY_AFTER = 45.0  # s, after which a lane that stalled is tried again


class Obstacles:
    def __init__(self) -> None:
        self._free_lanes: set[int] = set()
        self._nearing_red: dict[int, int] = {}  # vehicle: lane
        self._stalled: dict[int, float] = {}  # vehicle: when it stood through a green

    def note_switch(self) -> None:
        self._nearing_red = {}

    def blocked(self, road: Road, phase: int, now: float, green_seconds: float) -> np.ndarray:
        """For each vehicle, whether it stands behind a wreck or on a closed lane."""
        self._stalled = {vehicle: at for vehicle, at in self._stalled.items() if now - at < RETRY_AFTER}
        obstacles = road.status == CRASHED
        for index, first in road.leaders.items():
            if first.speed <= STANDING and first.wait > SETTLED_AFTER:
                if green_seconds > STALLED_AFTER and SERVICE[phase, first.lane] == 1:
                    self._stalled[first.id] = now
                if first.distance > AT_THE_LINE or first.id in self._stalled:
                    obstacles[index] = True
        return road.standing & (road.worst_ahead(obstacles) > 0) if obstacles.any() else obstacles

    def passing(self, road: Road, phase: int) -> np.ndarray:
        """For each vehicle, whether it needs no green: it breaks the rules, or its lane is a free turn."""
        self._find_free_lanes(road, phase)
        free = road.status == BREAKS_RULES
        for lane in self._free_lanes:
            free |= road.lane == lane
        return free & (road.count_ahead(~free) == 0) if free.any() else free

    def _find_free_lanes(self, road: Road, phase: int) -> None:
        """A lane is outside the signal's control if a lawful vehicle drives off it at red, until one waits there."""
        self._free_lanes.update(lane for vehicle, lane in self._nearing_red.items() if vehicle not in road.ids)
        self._nearing_red = {}
        for first in road.leaders.values():
            if first.status == LAWFUL and RED[phase, first.lane]:
                if first.speed > STANDING:
                    self._nearing_red[first.id] = first.lane
                elif first.wait > STALLED_AFTER:
                    self._free_lanes.discard(first.lane)
