"""What the agent remembers of the game so far."""

import numpy as np

from feature.obstacles import Obstacles
from feature.physics import Physics
from feature.road import LAWFUL, STANDING, Record, Road
from feature.settings import PHASES, RED
from feature.starvation import Starvation
from feature.yellow import BRAKINGS, stopping_room

SHORT_SWITCH_SECONDS = 8.0
ONE_SECOND_LASTS = 1.5  # s at most, in whole steps
LEVEL_SECONDS = 240.0  # how far back `level` looks


class Memory(Physics):
    """It uses only the frames at gates and the agent's own actions, because evaluation may show it nothing else."""

    def __init__(self, frame: Record) -> None:
        super().__init__()
        shown = frame["phases"][0]["phase_id"] if frame["phases"] else 0
        self.phase: int = shown if 0 <= shown < PHASES else 0
        self.frame_no: int = frame["frame_no"]
        self.now = self.switched_at = self._started_at = frame["frame_time"] / 1000
        self.short_switches = 0
        self.level = {"queue": 0.0, "delay": 0.0, "wait": 0.0}  # recent means of what the score counts
        self.road = Road({"vehicles": []})
        # These have an entry for each vehicle of `road`.
        self.blocked = np.zeros(0, dtype=bool)  # a green would not move it
        self.passing = self.blocked  # it needs no green: a rule-breaker, or on a free turn
        self.helped = self.blocked  # neither of those
        self.departure = np.zeros(0)  # s until it would cross the line, if its lane were green from now on
        self.stopping_room = self.departure  # m before it must brake, to stop at the line
        self._asked: tuple[int, int] | None = None  # the phase before the last action, and the action's seconds
        self._launching: dict[int, float] = {}  # a first vehicle that is getting a green: its wait at the switch
        self._obstacles, self._starvation = Obstacles(), Starvation(self.now)

    @property
    def since_switch(self) -> float:
        return self.now - self.switched_at

    def see(self, road: Road) -> None:
        before, self.now, self.frame_no = self.now, road.frame["frame_time"] / 1000, road.frame["frame_no"]
        if self._asked:
            self._review_action(*self._asked, self.now - before, road)
        self.road, self._asked = road, None
        self.measure_driving(road)
        self._time_launches(road.frame)
        self._follow_level(road, self.now - before)
        self._starvation.see(road, self.phase, self.now)
        self.blocked = self._obstacles.blocked(road, self.phase, self.now, self.since_switch - self.yellow)
        self.passing = self._obstacles.passing(road, self.phase)
        self.helped = ~(self.blocked | self.passing)
        self.departure = self._departures(road)
        self.stopping_room = stopping_room(road.distance, road.speed, self.braking)

    def overdue(self) -> int | None:
        """A phase that has been red for too long, if there is one."""
        return self._starvation.overdue(self.now)

    def act(self, phase: int, duration: int) -> int:
        """Returns the seconds to ask for. What 0 does on the platform is unknown, so it is only used to extend a green,
        and only until it proves to last longer than 1.
        """
        if duration == 0 and (phase != self.phase or self.zero_lasts > ONE_SECOND_LASTS):
            duration = 1
        self._asked = self.phase, duration
        if phase != self.phase:
            self._launching = {
                first.id: first.wait
                for first in self.road.leaders.values()
                if first.speed <= STANDING < first.wait and first.status == LAWFUL
                if RED[self.phase, first.lane] and not RED[phase, first.lane]
            }
            self.short_switches += self.since_switch < SHORT_SWITCH_SECONDS
            self.phase, self.switched_at = phase, self.now
            self._obstacles.note_switch()
        return duration

    def _departures(self, road: Road) -> np.ndarray:
        """Alone, a vehicle needs d/v, plus (v - speed)²/2av to get up to speed. Behind another, a headway more."""
        shortfall = np.maximum(self.top_speed - road.speed, 0)
        alone = (road.distance + shortfall * shortfall / (2 * self.acceleration)) / self.top_speed
        spacing = road.place * self.headway
        return road.worst_ahead(alone - spacing) + spacing

    def _review_action(self, old_phase: int, duration: int, took: float, road_now: Road) -> None:
        if old_phase == self.phase:
            self.zero_lasts = self.zero_lasts if duration else took
            return
        self.measure_yellow(took - duration)
        road = self.road  # as it was at the switch
        saw_yellow = (RED[self.phase] & ~RED[old_phase])[road.lane] & self.helped & road.moving
        in_doubt = saw_yellow & (stopping_room(road.distance, road.speed, BRAKINGS[0]) < 0)
        for index in in_doubt.nonzero()[0].tolist():
            self.measure_braking(road.distance[index], road.speed[index], stopped=road.id[index] in road_now.ids)

    def _time_launches(self, frame: Record) -> None:
        """A vehicle's waiting time stops growing when it moves, so it tells when that was, even between gates."""
        for vehicle in frame["vehicles"] if self._launching else ():
            if vehicle["v_id"] in self._launching and vehicle["speed"] > STANDING:
                waited = vehicle["waiting_time"] - self._launching.pop(vehicle["v_id"])
                if waited > 0:
                    self.measure_launch(waited)

    def _follow_level(self, road: Road, seconds: float) -> None:
        if seconds > 0:
            share = seconds / max(min(self.now - self._started_at, LEVEL_SECONDS), seconds)
            for name, value in (("queue", road.queue), ("delay", road.mean_delay), ("wait", road.mean_wait)):
                self.level[name] += share * (value - self.level[name])
