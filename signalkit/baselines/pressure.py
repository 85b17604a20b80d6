"""Max-pressure (Varaiya, 2013) and its advanced form, which also weighs moving vehicles (Zhang et al., 2022)."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from signalkit.arena.site import Junction
from signalkit.baselines.controller import Amount, Responsive
from signalkit.baselines.view import Car, View


class _Pressure(Responsive):
    def __init__(self, options: Any, junction: Junction, seed: int) -> None:
        super().__init__(options, junction, seed)
        self._exits = dict(zip(junction.lanes, junction.exits, strict=True))

    def pressures(self, view: View, counts: Callable[[Car], bool]) -> list[float]:
        """For each phase, its lanes' counted vehicles minus the mean queue on the lanes they lead to."""
        queues = Counter(each["lane"] for each in view.leaving if not each["speed"])
        downstream = {
            lane: sum(map(queues.__getitem__, exits)) / len(exits)
            for lane, exits in self._exits.items()
            if queues and exits
        }
        return [
            sum(share * max(0, sum(map(counts, cars)) - downstream.get(lane, 0)) for lane, share, cars in approaches)
            for approaches in view.approaches
        ]


class MaxPressure(_Pressure):
    class Options(Responsive.Options):
        reach: Amount
        stay: Amount

    def choose(self, view: View) -> int:
        reach = self.options.reach * view.cruise
        pressures = self.pressures(view, lambda car: car.distance <= reach or (not car.speed and car.wait > 1))
        best = max(self.phases, key=pressures.__getitem__)
        return best if pressures[best] > self.options.stay * pressures[view.phase] else view.phase


class AdvancedMaxPressure(_Pressure):
    class Options(Responsive.Options):
        reach: Amount
        weight: Amount
        queue_reach: Amount

    def choose(self, view: View) -> int:
        reach, queue_reach = self.options.reach * view.cruise, self.options.queue_reach * view.cruise
        pressures = self.pressures(view, lambda car: car.distance <= queue_reach or (not car.speed and car.wait > 1))
        demand = sum(
            share * sum(car.distance <= reach for car in cars) for _, share, cars in view.approaches[view.phase]
        )
        pressures[view.phase] = self.options.weight * demand
        best = max(self.phases, key=pressures.__getitem__)
        return best if pressures[best] > pressures[view.phase] else view.phase
