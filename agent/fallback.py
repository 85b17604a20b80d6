"""The rule that plays when the agent's own code fails, so that a surprise costs points and not the whole game.

It reads only each vehicle's lane, distance and speed, and it skips a vehicle that it cannot read.
"""

import contextlib
from typing import Any

from feature.settings import LANE_INDEX, PHASES, SERVICE

CALLS_WITHIN, HOLDS_WITHIN = 6.0, 2.5  # s from the line at which a vehicle asks for a green, or keeps one
QUEUE_REACH = 60  # m within which a slow vehicle is in the queue
SLOW = 3  # m/s
NEW_GREEN, EXTENSION, LONGEST_GREEN = 3, 1, 25  # s
BLIND_GREEN = 10  # s for each phase in turn, when no vehicle can be read


class Fallback:
    """Actuated control: a green stays while vehicles use it, and then the phase with most demand is next."""

    def __init__(self) -> None:
        self.phase, self._clock = 0, 0
        self._green_since = 0
        self._last_green = [0] * PHASES

    def note(self, phase: int, seconds: int) -> None:
        """Call this with every action that is sent. The frames' own clock may be what is broken."""
        if phase != self.phase:
            self.phase, self._green_since = phase, self._clock
        self._clock += max(seconds, 1)
        self._last_green[phase] = self._clock

    def decide(self, observation: Any) -> tuple[int, int]:
        vehicles = _read(observation)
        if vehicles is None:
            return (self.phase + 1) % PHASES, BLIND_GREEN
        demand, in_use = [0.0] * PHASES, False
        for lane, distance, speed in vehicles:
            seconds = 0 if speed < SLOW and distance < QUEUE_REACH else distance / max(speed, SLOW)
            in_use |= bool(SERVICE[self.phase, lane]) and seconds < HOLDS_WITHIN
            for phase in range(PHASES):
                if phase != self.phase and seconds < CALLS_WITHIN:
                    demand[phase] += SERVICE[phase, lane] * (10 + self._clock - self._last_green[phase])
        if not any(demand) or (in_use and self._clock - self._green_since < LONGEST_GREEN):
            return self.phase, EXTENSION
        return demand.index(max(demand)), NEW_GREEN


def _read(observation: Any) -> list[tuple[int, float, float]] | None:
    """(lane index, distance, speed) for each vehicle on an entry lane. None if the frame cannot be read at all."""
    try:
        listed = list(observation["frame_state"]["vehicles"])
    except Exception:
        return None
    vehicles = []
    for vehicle in listed:
        with contextlib.suppress(Exception):
            lane = LANE_INDEX.get(int(vehicle["lane"]), -1) if vehicle.get("target_junction") != -1 else -1
            vehicles.append((lane, float(vehicle["position_in_lane"]["y"]), float(vehicle.get("speed", SLOW * 3))))
    return [vehicle for vehicle in vehicles if vehicle[0] >= 0] if vehicles or not listed else None
