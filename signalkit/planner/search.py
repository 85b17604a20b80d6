"""Beam search over single steps of the signal.

Lanes that always share a light form a group. A group's future depends only on its own light, so plans share forecasts:
a plan holds, for each group, a row of `states`, and each row is driven at most twice a step, at green and at red.

numba caches the compiled search until this file changes. After editing forecast.py, save this file too.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from signalkit.arena.scenario import STEP_SECONDS
from signalkit.planner.forecast import (
    COUNT,
    DELAYS,
    GONE,
    NEAREST,
    QUEUE,
    SPEEDS,
    TOTALS,
    WAITS,
    Drivers,
    add_up,
    drive,
)

# The columns of a plan. AGE is the steps since its green began, negative in the yellow before. FIRST is the phase that
# it chooses now, and HOLD the step at which it leaves that phase. KEY identifies its phase and the vehicles that have
# gone, and ROAD identifies all of its forecasts. Each group's row of `states` follows from ROWS on.
PHASE, PREVIOUS, AGE, FIRST, HOLD, KEY, ROAD, ROWS = range(8)


class Timing(NamedTuple):
    """All in steps."""

    yellow: int
    yellow_running: int
    min_green: int
    min_extension: int
    short_switch: int  # greens that start closer together than this cost points


class Prices(NamedTuple):
    """Points lost in one step for each unit of a measure, and for each switch."""

    queue: float
    delay: float
    wait: float
    speed: float  # for each m/s by which the mean speed is below `cruise`
    lost_speed: float  # the same for each vehicle's own speed
    short_switch: float
    switch: float
    left: float  # for each vehicle that has not crossed the line when the plan ends


class Unseen(NamedTuple):
    """Vehicles that are not in sight are known only as an average flow. They dilute the means."""

    now: float  # how many are on the entry lanes
    each_step: float
    most: float
    delay: float  # s that each lost in starting
    cruise: float


class Effort(NamedTuple):
    depth: int = 45  # steps
    beam: int = 60
    reserved: int = 2  # plans kept for each first choice, however bad
    momentum: float = 10.0  # plans are ranked as if their last step's cost went on for so many more steps
    early: int = 5  # steps by which a later green may start before its first vehicle reaches the line


@njit(inline="always")
def _lights(greens: np.ndarray, previous: int, phase: int, age: int, timing: Timing) -> int:
    """The groups whose drivers behave as at green."""
    if age >= 0:
        return greens[phase]
    if age + timing.yellow < timing.yellow_running:
        return greens[previous]
    return greens[previous] & greens[phase]


@njit
def _select(
    children: np.ndarray,
    child_costs: np.ndarray,
    order: np.ndarray,
    plans: np.ndarray,
    costs: np.ndarray,
    phases: int,
    timing: Timing,
    effort: Effort,
) -> int:
    """Copy the children that stay in the beam to `plans` and `costs`, and return how many there are."""
    size = general = 0
    kept_for = np.zeros(phases, np.int64)
    for child in order:
        first, age = children[child, FIRST], children[child, AGE]
        if general == effort.beam and kept_for[first] >= effort.reserved:
            continue
        # A plan is beaten by a cheaper one with the same phase, the same vehicles gone, and a green as old.
        # During the yellow, the younger plan may still let more vehicles through, unless their roads are the same.
        beaten = beaten_by_own = False
        for plan in range(size):
            if plans[plan, KEY] != children[child, KEY] or plans[plan, AGE] < age:
                continue
            same_road = plans[plan, ROAD] == children[child, ROAD] and age + timing.yellow >= timing.yellow_running
            if age >= 0 or plans[plan, AGE] == age or same_road:
                beaten = True
                beaten_by_own |= plans[plan, FIRST] == first
        if not beaten and general < effort.beam:
            general += 1
        elif beaten_by_own or kept_for[first] >= effort.reserved:
            continue
        kept_for[first] += 1
        costs[size] = child_costs[child]
        for column in range(plans.shape[1]):
            plans[size, column] = children[child, column]
        size += 1
    return size


@njit(cache=True, error_model="numpy")
def search(
    state: np.ndarray,
    traits: np.ndarray,
    bounds: np.ndarray,
    greens: np.ndarray,
    promised: np.ndarray,
    phase: int,
    age: int,
    drivers: Drivers,
    timing: Timing,
    prices: Prices,
    unseen: Unseen,
    effort: Effort,
) -> tuple[np.ndarray, np.ndarray]:
    """For each first choice of phase: its best plan's cost, and the step at which that plan leaves the phase.

    Group g has the vehicles from `bounds[g]` to `bounds[g + 1]`. `greens` has a bit mask of groups for each phase,
    and `promised` has one for each coming step whose lights are already fixed by earlier actions.
    """
    phases, groups = len(greens), len(bounds) - 1
    width = effort.beam + effort.reserved * phases
    half = 2 * width  # even and odd steps use the two halves of `states` in turn
    states = np.empty((2 * half, *state.shape))
    totals = np.empty((2 * half, groups, len(TOTALS)))
    successors = np.empty((2 * half, groups, 2), np.int64)
    used = np.empty(groups, np.int64)
    plans, children = np.zeros((width, ROWS + groups), np.int64), np.empty((width * phases, ROWS + groups), np.int64)
    costs, child_costs, ranks = np.zeros(width), np.empty(width * phases), np.empty(width * phases)
    order = np.empty(width * phases, np.int64)

    for car in range(len(state)):  # numba compiles loops much faster than slice assignments
        for column in range(state.shape[1]):
            states[0, car, column] = state[car, column]
    oldest = max(timing.min_green, timing.short_switch - timing.yellow)  # a greater age changes nothing
    plans[0, PHASE], plans[0, AGE] = phase, min(age, oldest)
    reach = unseen.cruise * STEP_SECONDS * (timing.yellow + effort.early)
    size, count = 1, 0
    for step in range(-len(promised), effort.depth):
        elapsed = step + len(promised) + 1
        others = min(unseen.most, unseen.now + unseen.each_step * elapsed)
        successors[:] = -1
        used[:] = half * (elapsed % 2)
        count = 0
        for plan in range(size):
            running, age = plans[plan, PHASE], plans[plan, AGE]
            may_switch = step == 0 or (
                step > 0 and age >= timing.min_green and (step >= timing.min_extension or plans[plan, FIRST] != phase)
            )
            wanted = 0  # the groups that have a vehicle near the line
            if may_switch and step:
                for group in range(groups):
                    wanted |= (totals[plans[plan, ROWS + group], group, NEAREST] < reach) << group
            for choice in range(phases):
                switches = choice != running
                if switches and not (step == 0 or wanted & greens[choice] & ~greens[running]):
                    continue
                cost, previous, new_age, hold = costs[plan], plans[plan, PREVIOUS], age, plans[plan, HOLD]
                if switches:
                    cost += prices.switch + prices.short_switch * (age + timing.yellow < timing.short_switch)
                    previous, new_age, hold = running, -timing.yellow, hold or step
                lights = promised[elapsed - 1] if step < 0 else _lights(greens, previous, choice, new_age, timing)

                cars = queue = delays = waits = speeds = gone = 0.0
                road = 0
                for group in range(groups):
                    old, green = plans[plan, ROWS + group], lights >> group & 1
                    new = successors[old, group, green]
                    if new < 0:
                        new = successors[old, group, green] = used[group]
                        used[group] += 1
                        if not drive(states, old, new, traits, bounds[group], bounds[group + 1], green == 1, drivers):
                            successors[old, group, 1 - green] = new
                        add_up(states, new, bounds[group], bounds[group + 1], totals, group)
                    children[count, ROWS + group] = new
                    road = road * 1021 + new
                    cars += totals[new, group, COUNT]
                    queue += totals[new, group, QUEUE]
                    delays += totals[new, group, DELAYS]
                    waits += totals[new, group, WAITS]
                    speeds += totals[new, group, SPEEDS]
                    gone += totals[new, group, GONE]
                lost_speed = cars * unseen.cruise - speeds
                delays += others * unseen.delay
                now = (prices.delay * delays + prices.wait * waits + prices.speed * lost_speed) / max(1, cars + others)
                now += prices.queue * queue + prices.lost_speed * lost_speed

                children[count, PHASE], children[count, PREVIOUS] = choice, previous
                children[count, AGE] = min(new_age + (step >= 0), oldest)
                children[count, FIRST], children[count, HOLD] = plans[plan, FIRST] if step else choice, hold
                children[count, KEY], children[count, ROAD] = int(gone) * phases + choice, road
                child_costs[count] = cost + now
                ranks[count] = child_costs[count] + effort.momentum * now + prices.left * cars
                place = count  # insertion sort: the parents are in order, so their children nearly are
                while place and ranks[order[place - 1]] > ranks[count]:
                    order[place] = order[place - 1]
                    place -= 1
                order[place] = count
                count += 1

        size = _select(children, child_costs, order[:count], plans, costs, phases, timing, effort)

    best, holds = np.full(phases, np.inf), np.zeros(phases, np.int64)
    for child in order[:count][::-1]:  # the best one of each first choice is written last
        first = children[child, FIRST]
        best[first], holds[first] = ranks[child], children[child, HOLD] or effort.depth
    return best, holds
