"""Following each vehicle along the entry lanes. SUMO's own counters forget, so waits and delays are kept here."""

import sys
from dataclasses import dataclass
from typing import Any

from signalkit.arena.demand import KINDS, RULE_BREAKER, WRECK
from signalkit.arena.site import Lane, Stage

STANDING = 0.1  # m/s
NORMAL, CRASHED, BREAKS_RULES = 0, 1, 2
CONFIG_IDS = {kind.sumo_class: number for number, kind in enumerate(KINDS.values(), start=1)}


def unwrapped(getter: Any) -> Any:
    """The compiled function behind a getter of libsumo's, which saves one Python call. traci's stay as they are."""
    return getattr(sys.modules.get("libsumo._libsumo"), getter.__qualname__.replace(".", "_"), getter)


@dataclass(slots=True)
class Vehicle:
    name: str
    id: int
    config: int
    status: int
    top_speed: float
    lane: Lane
    speed: float
    delay: float = 0.0
    wait: float = 0.0
    off_road: float = 0.0  # s since it gave up


class Traffic:
    """The vehicles on the entry lanes at this step, and the contest's measures of them."""

    def __init__(self, simulation: Any, stage: Stage) -> None:
        self._simulation = simulation
        self._step_seconds = stage.step_seconds
        self._entries = [lane for lane in stage.site.lanes.values() if lane.role == "entry"]
        self._on_lane = unwrapped(simulation.lane.getLastStepVehicleIDs)
        self._speed_of = unwrapped(simulation.vehicle.getSpeed)
        self._pending = unwrapped(simulation.simulation.getPendingVehicles)
        self._has_wrecks = bool(stage.removals)
        self.in_view = simulation.vehicle.getIDList  # the vehicles that a frame lists
        self.along = unwrapped(simulation.vehicle.getLanePosition)
        self.seen: dict[str, Vehicle] = {}
        self.approaching: list[Vehicle] = []
        self.gave_up: list[Vehicle] = []
        self.queue, self.delay, self.wait, self.speed = 0, 0.0, 0.0, 1.0

    def admit(self, name: str, lane: Lane) -> Vehicle:
        ask = self._simulation.vehicle
        kind = ask.getTypeID(name)
        vehicle = self.seen[name] = Vehicle(
            name=name,
            id=len(self.seen) + 1,
            config=CONFIG_IDS.get(ask.getVehicleClass(name), 1),
            status=CRASHED if kind == WRECK else BREAKS_RULES if kind.startswith(RULE_BREAKER) else NORMAL,
            top_speed=min(ask.getMaxSpeed(name), lane.speed_limit * ask.getSpeedFactor(name)),
            lane=lane,
            speed=ask.getSpeed(name),
        )
        return vehicle

    def update(self) -> None:
        # This loop runs for every vehicle at every step, so it keeps to local names and one question to SUMO.
        on_lane, speed_of = self._on_lane, self._speed_of
        find, seconds = self.seen.get, self._step_seconds
        approaching = self.approaching = []
        queue, delay, wait, relative_speed = 0, 0.0, 0.0, 0.0
        for lane in self._entries:
            for name in on_lane(lane.name):
                vehicle = find(name)
                if vehicle is None:
                    vehicle = self.admit(name, lane)
                    speed = vehicle.speed
                    queue += speed <= STANDING
                else:
                    speed = vehicle.speed = speed_of(name)
                    vehicle.lane = lane
                    if speed < vehicle.top_speed:
                        vehicle.delay += seconds - seconds * speed / vehicle.top_speed
                    if speed <= STANDING:
                        vehicle.wait += seconds
                        queue += 1
                    delay += vehicle.delay
                    wait += vehicle.wait
                relative_speed += speed / lane.speed_limit if speed < lane.speed_limit else 1.0
                approaching.append(vehicle)
        count = len(approaching)
        self.queue = queue
        self.delay, self.wait, self.speed = (
            (delay / count, wait / count, relative_speed / count) if count else (0, 0, 1)
        )

    def lose_patience(self, patience: float) -> None:
        """Whoever has stood so long leaves the road, and waits out the game in the backlog."""
        for vehicle in self.approaching:
            if vehicle.wait >= patience and vehicle.status != CRASHED:
                self._simulation.vehicle.remove(vehicle.name)
                self.gave_up.append(vehicle)
        for vehicle in self.gave_up:
            vehicle.wait += self._step_seconds
            vehicle.off_road += self._step_seconds

    def backlog(self) -> int:
        """Vehicles that are due but have no room to appear, and those that gave up."""
        pending = self._pending()
        wrecks = sum(name.startswith(WRECK) for name in pending) if self._has_wrecks else 0
        return len(pending) - wrecks + len(self.gave_up)

    def standing(self) -> int:
        """On the entry lanes, wrecks aside."""
        return sum(vehicle.speed <= STANDING and vehicle.status != CRASHED for vehicle in self.approaching)
