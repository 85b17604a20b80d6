"""Schedule-driven control, in the manner of SURTRAC: group the vehicles into platoons, and order the platoons."""

import math
from typing import NamedTuple

from pydantic import Field

from signalkit.arena.frames import JAM_SPACING
from signalkit.arena.signal import SHORT_SWITCH_SECONDS
from signalkit.baselines.controller import Amount, Responsive
from signalkit.baselines.view import Car, View

MOST_PLATOONS = 5  # of each phase; later vehicles join the last
STOPPED_BY = 3.0  # s; a vehicle held up this long has come to a stop
USUAL_LAG, USUAL_STOPPING = 2.0, 1.0  # s; `start_loss` and `yellow_use` are for such drivers


class Platoon(NamedTuple):
    start: float  # when its first vehicle would reach the line, were the light green all along
    end: float  # and its last
    busy: float  # how long it takes to leave from a standing queue
    weight: float  # the cost of holding it up for a second
    size: float
    moving: float  # how many of it have not stopped yet


class Plan(NamedTuple):
    bound: float  # the cost so far, and the least that the waiting platoons will add
    cost: float
    time: float  # when the line is free
    green_start: float
    first: int  # the phase that it serves first


class Lookahead(Responsive):
    class Options(Responsive.Options):
        horizon: Amount
        headway: Amount
        headway_per_lag: Amount
        start_loss: Amount
        start_loss_per_lag: Amount
        yellow_use: Amount
        yellow_use_per_stop: Amount
        platoon_gap: Amount
        ageing: Amount
        stop_cost: Amount
        switch_cost: Amount
        short_switch_cost: Amount
        early: Amount
        beam: int = Field(ge=1, le=1000)

    def choose(self, view: View) -> int:
        platoons = [self._platoons(view, phase) for phase in self.phases]
        waiting = [phase for phase in self.phases if platoons[phase]]
        # Switching no sooner than needed keeps the choice open.
        loss = self._start_loss(view)
        due = {phase for phase in waiting if platoons[phase][0].start - view.yellow - loss <= self.options.early}
        if due <= {view.phase}:
            return view.phase
        first = waiting[0] if len(waiting) == 1 else self._schedule(view, platoons)
        return first if first in due else view.phase

    def _start_loss(self, view: View) -> float:
        return max(0.0, self.options.start_loss + self.options.start_loss_per_lag * (view.start_lag - USUAL_LAG))

    def _yellow_use(self, view: View) -> float:
        stopping = min(view.yellow, view.cruise / (2 * view.braking))
        return max(0.0, self.options.yellow_use + self.options.yellow_use_per_stop * (stopping - USUAL_STOPPING))

    def _reach_line(self, car: Car, cruise: float, rate: float) -> float:
        """Seconds to the line for a vehicle that is free to speed up."""
        speed = min(car.speed, cruise)
        if car.distance * 2 * rate >= cruise**2 - speed**2:
            return (car.distance + (cruise - speed) ** 2 / (2 * rate)) / cruise
        return (math.sqrt(speed**2 + 2 * rate * max(0, car.distance)) - speed) / rate

    def _platoons(self, view: View, phase: int) -> list[Platoon]:
        if not view.approaches[phase]:
            return []
        options, cruise = self.options, view.cruise
        rate = cruise / (2 * view.start_lag + 1)
        headway = options.headway + options.headway_per_lag * view.start_lag + JAM_SPACING / cruise
        ageing = options.ageing / (view.count or 1)  # the scores take the mean of each vehicle's delay so far
        green = {} if phase == view.phase else {lane: share for lane, share, _ in view.approaches[view.phase]}
        arrivals = []
        for lane, share, cars in view.approaches[phase]:
            if share <= green.get(lane, 0):
                continue
            time = -math.inf
            for car in cars:
                free = self._reach_line(car, cruise, rate)
                if free > options.horizon and car.speed:
                    break
                time = max(free, time + headway)
                arrivals.append((time, lane, share, share * (1 + ageing * car.delay), car.speed > 1))
        groups: list[list[tuple[float, int, float, float, bool]]] = []
        for arrival in sorted(arrivals):
            if groups and (
                arrival[0] - groups[-1][-1][0] <= options.platoon_gap * headway or len(groups) == MOST_PLATOONS
            ):
                groups[-1].append(arrival)
            else:
                groups.append([arrival])
        platoons = []
        for group in groups:
            times, lanes, shares, weights, moving = zip(*group, strict=True)
            busy = headway * (max(map(lanes.count, set(lanes))) - 1)
            platoons.append(Platoon(times[0], times[-1], busy, sum(weights), sum(shares), sum(moving)))
        return platoons

    def _schedule(self, view: View, platoons: list[list[Platoon]]) -> int:
        """The first phase of the cheapest order: a beam search that serves one more platoon at each level."""
        options = self.options
        ageing = options.ageing / (view.count or 1) / 2
        start_loss, yellow_use = self._start_loss(view), self._yellow_use(view)
        lost, stop_cost = view.yellow + start_loss, options.stop_cost / STOPPED_BY

        def cost_of(platoon: Platoon, line_free: float) -> float:
            held = line_free - platoon.start
            if held <= 0:
                return 0.0
            stops = stop_cost * platoon.moving * (held if held < STOPPED_BY else STOPPED_BY)
            return held * (platoon.weight + ageing * platoon.size * held) + stops

        beam = [(((0,) * len(platoons), view.phase), Plan(0.0, 0.0, 0.0, -view.green_seconds, -1))]
        for _ in range(sum(map(len, platoons))):
            plans: dict[tuple[tuple[int, ...], int], Plan] = {}
            for (served, running), plan in beam:
                heads = [(phase, own[served[phase]]) for phase, own in enumerate(platoons) if served[phase] < len(own)]
                for phase, platoon in heads:
                    cost, free, green_start = plan.cost, plan.time, plan.green_start
                    if phase != running:
                        free = (max(0.0, free - yellow_use) if plan.first >= 0 else 0.0) + lost
                        start = max(free, platoon.start) - start_loss
                        cost += options.switch_cost
                        cost += options.short_switch_cost * (start - green_start < SHORT_SWITCH_SECONDS)
                        green_start = start
                    cost += cost_of(platoon, free)
                    done = max(platoon.end, free + platoon.busy)
                    if plan.first < 0 and phase == running:
                        done = max(done, view.extension + yellow_use)
                    bound, next_free = cost, done - yellow_use + lost
                    for other, _ in heads:
                        for waiting in platoons[other][served[other] :] if other != phase else ():
                            if waiting.start >= next_free:
                                break
                            bound += cost_of(waiting, next_free)
                    state = (*served[:phase], served[phase] + 1, *served[phase + 1 :]), phase
                    if state not in plans or bound < plans[state].bound:
                        plans[state] = Plan(bound, cost, done, green_start, phase if plan.first < 0 else plan.first)
            beam = sorted(plans.items(), key=lambda item: item[1].bound)[: options.beam]
            if len({plan.first for _, plan in beam}) == 1:
                break
        return beam[0][1].first
