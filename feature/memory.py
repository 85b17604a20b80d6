"""What the agent remembers of the game so far."""

import numpy as np

from feature.physics import BRAKINGS, Physics, stopping_room
from feature.road import BREAKS_RULES, CRASHED, LAWFUL, STANDING, Record, Road
from feature.settings import PHASES, RECIPE, SERVICE

SHORT_SWITCH_SECONDS = 8.0
AT_THE_LINE = 10  # m
STALLED_AFTER, RETRY_AFTER = 6.0, 45.0  # s
ONE_SECOND_LASTS = 1.5  # s at most, in whole steps
RED = SERVICE == 0  # [phase, lane]
RED_LANES = [set(np.flatnonzero(row).tolist()) for row in RED]


class Memory(Physics):
    """Fed by gate frames and the agent's own actions alone: evaluation may show it nothing else."""

    def __init__(self, frame: Record) -> None:
        super().__init__()
        shown = frame["phases"][0]["phase_id"] if frame["phases"] else 0
        self.phase: int = shown if 0 <= shown < PHASES else 0
        self.frame_no: int = frame["frame_no"]
        self.now = self.switched_at = frame["frame_time"] / 1000
        self.short_switches = 0
        self._road = Road({"vehicles": []})
        # These have an entry for each vehicle of the latest Road.
        self.blocked = np.zeros(0, dtype=bool)  # a green would not move it
        self.passing = self.blocked  # it needs no green: a rule-breaker, or on a free turn
        self.helped = self.blocked  # neither of those
        self.departure = np.zeros(0)  # s until it would cross the line, were its lane green from now on
        self.stopping_room = self.departure  # m before it must brake, to stop at the line
        self._asked: tuple[int, int] | None = None  # the phase before the last action, and the action's seconds
        self._free_lanes: set[int] = set()
        self._nearing_red: dict[int, int] = {}  # vehicle: lane
        self._stalled: dict[int, float] = {}  # vehicle: when it stood through a green
        self._last_run = [self.now] * PHASES
        self._stuck_since: dict[int, float] = {}  # lane: when its first vehicle was first seen standing
        self._stuck_now: list[int] = []

    @property
    def since_switch(self) -> float:
        return self.now - self.switched_at

    def see(self, road: Road) -> None:
        before, self.now, self.frame_no = self.now, road.frame["frame_time"] / 1000, road.frame["frame_no"]
        present = set(road.id.tolist())
        if self._asked:
            self._review_action(*self._asked, self.now - before, present)
        self._road, self._asked = road, None
        self.measure_driving(road)
        self._find_stuck_lanes(road)
        self._find_free_lanes(road, present)
        self._find_who_is_helped(road)
        shortfall = np.maximum(self.top_speed - road.speed, 0)
        alone = (road.distance + shortfall * shortfall / (2 * self.acceleration)) / self.top_speed
        spacing = road.place * self.headway
        self.departure = road.worst_ahead(alone - spacing) + spacing
        self.stopping_room = stopping_room(road.distance, road.speed, self.braking)

    def _review_action(self, old_phase: int, duration: int, took: float, present: set[float]) -> None:
        if old_phase == self.phase:
            self.zero_lasts = self.zero_lasts if duration else took
            return
        self.measure_yellow(took - duration)
        road, shown_yellow = self._road, RED_LANES[self.phase] - RED_LANES[old_phase]
        in_doubt = self.helped & road.moving & (stopping_room(road.distance, road.speed, BRAKINGS[0]) < 0)
        for index in in_doubt.nonzero()[0].tolist():
            if road.lane[index] in shown_yellow:
                self.measure_braking(road.distance[index], road.speed[index], stopped=road.id[index] in present)

    def _find_who_is_helped(self, road: Road) -> None:
        self.blocked = self.passing = np.zeros(road.count, dtype=bool)
        statuses, closed = road.status.tolist(), self._heads_of_closed_lanes(road)
        if closed or CRASHED in statuses:
            obstacles = road.status == CRASHED
            obstacles[closed] = True
            self.blocked = road.standing & (road.worst_ahead(obstacles) > 0)
        if self._free_lanes or BREAKS_RULES in statuses:
            free = road.status == BREAKS_RULES
            for lane in self._free_lanes:
                free |= road.lane == lane
            self.passing = free & (road.count_ahead(~free) == 0)
        self.helped = ~(self.blocked | self.passing)

    def _find_free_lanes(self, road: Road, present: set[float]) -> None:
        """A lane is outside the signal's control if a lawful vehicle drives off it at red, until one waits there."""
        self._free_lanes.update(lane for vehicle, lane in self._nearing_red.items() if vehicle not in present)
        self._nearing_red, red = {}, RED_LANES[self.phase]
        for first in road.leaders.values():
            if first.lane in red and first.status == LAWFUL:
                if first.speed > STANDING:
                    self._nearing_red[first.id] = first.lane
                elif first.wait > STALLED_AFTER:
                    self._free_lanes.discard(first.lane)

    def _heads_of_closed_lanes(self, road: Road) -> list[int]:
        """They stand short of the line, or stood through a green."""
        self._stalled = {vehicle: at for vehicle, at in self._stalled.items() if self.now - at < RETRY_AFTER}
        had_time, heads = self.since_switch > self.yellow + STALLED_AFTER, []
        for index, first in road.leaders.items():
            if first.speed <= STANDING and first.wait > 2:
                if had_time and SERVICE[self.phase, first.lane] == 1:
                    self._stalled[first.id] = self.now
                if first.distance > AT_THE_LINE or first.id in self._stalled:
                    heads.append(index)
        return heads

    def _find_stuck_lanes(self, road: Road) -> None:
        """A lane is stuck until it moves at green. A green alone is not enough: it may be for another of its turns."""
        self._last_run[self.phase], red = self.now, RED_LANES[self.phase]
        self._stuck_now = [v.lane for v in road.leaders.values() if v.speed <= STANDING and v.status != CRASHED]
        still = {lane: since for lane, since in self._stuck_since.items() if lane in red}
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

    def act(self, phase: int, duration: int) -> int:
        """Returns the seconds to ask for. What 0 does on the platform is unknown, so it is only used to extend a green,
        and only until it proves to last longer than 1.
        """
        if duration == 0 and (phase != self.phase or self.zero_lasts > ONE_SECOND_LASTS):
            duration = 1
        self._asked = self.phase, duration
        if phase != self.phase:
            self.short_switches += self.since_switch < SHORT_SWITCH_SECONDS
            self.phase, self.switched_at, self._nearing_red = phase, self.now, {}
        return duration
