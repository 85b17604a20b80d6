"""Traffic in a real network, where an entry lane may be a few metres long and its queue stands on the roads before."""

import functools
from typing import Any

from sumolib.net import lane2edge

from signalkit.arena.site import Stage
from signalkit.arena.traffic import Traffic, Vehicle


class ApproachTraffic(Traffic):
    """Every vehicle in sight that will meet the signal next counts as on the entry lane that it is heading for."""

    def __init__(self, simulation: Any, stage: Stage) -> None:
        super().__init__(simulation, stage)
        self._stage = stage
        self._beyond = {lane.name for lane in stage.site.lanes.values() if lane.role in ("inside", "exit")}
        self._others: list[Vehicle] = []  # past the line, or bystanders
        self._entry_edges = {lane2edge(lane.name) for lane in self._entries}
        self._edges_in_sight = set(map(lane2edge, stage.approaches))
        self._comes_here = functools.cache(self._route_comes_here)
        self._positions: dict[str, float] = {}  # along the entry lane; negative before its start
        self.in_view, self.along = self._in_view, self._along

    def update(self) -> None:
        ask, on_lane, stage = self._simulation.vehicle, self._simulation.lane.getLastStepVehicleIDs, self._stage
        queues: dict[str, list[str]] = {lane.name: [] for lane in self._entries}
        positions = self._positions = {}
        for lane in self._entries:
            for name in on_lane(lane.name):
                if lane.end - (position := ask.getLanePosition(name)) <= stage.sight:
                    queues[lane.name].append(name)
                    positions[name] = position
        bystanders = []  # they turn off before the signal, yet its queues can hold them up
        for upstream, entry_of in stage.approaches.items():
            for name in on_lane(upstream):
                ahead = ask.getNextTLS(name)
                if all(signal != stage.site.signal for signal, *_ in ahead):
                    bystanders.append(self.seen.get(name) or self.admit(name, stage.site.lanes[upstream]))
                for signal, link, distance, _ in ahead[:1]:
                    if signal == stage.site.signal and distance <= stage.sight and link in entry_of:
                        queues[entry_of[link]].append(name)
                        positions[name] = stage.site.lanes[entry_of[link]].end - distance
        for name in positions:
            if vehicle := self.seen.get(name):
                vehicle.top_speed = ask.getAllowedSpeed(name)  # the limit changes from road to road
        self._follow_others(bystanders)
        self._on_lane = queues.__getitem__
        super().update()

    def _follow_others(self, bystanders: list[Vehicle]) -> None:
        """Giving way inside the junction and getting back up to speed are part of a trip's delay too."""
        ask, seconds = self._simulation.vehicle, self._stage.step_seconds
        elsewhere = {*self._simulation.simulation.getArrivedIDList(), *self._positions, *(v.name for v in bystanders)}
        self._others = bystanders + [
            vehicle
            for vehicle in self._others + self.approaching
            if vehicle.name not in elsewhere and ask.getLaneID(vehicle.name) in self._beyond
        ]
        for vehicle in self._others:
            speed, top_speed = ask.getSpeed(vehicle.name), ask.getAllowedSpeed(vehicle.name)
            if speed < top_speed:
                vehicle.delay += seconds - seconds * speed / top_speed

    def _in_view(self) -> list[str]:
        return [vehicle.name for vehicle in self.approaching + self._others]

    def _along(self, name: str) -> float:
        return self._positions[name] if name in self._positions else self._simulation.vehicle.getLanePosition(name)

    def backlog(self) -> int:
        return sum(map(self._comes_here, self._simulation.simulation.getPendingVehicles()))

    def _route_comes_here(self, name: str) -> bool:
        route = self._simulation.vehicle.getRoute(name)
        # Until it first tries to depart, a trip has only its two ends. Asking SUMO to route it would draw from
        # SUMO's random numbers, and so change the traffic.
        may_come = len(route) == 2 and route[0] in self._stage.feeders
        return may_come or route[0] in self._edges_in_sight or not self._entry_edges.isdisjoint(route)
