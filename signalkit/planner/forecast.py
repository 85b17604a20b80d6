"""One step of driving, as the planner expects it: the Krauss model with SUMO's rules at a signal.

It is only a forecast: nobody arrives, changes lane or gives way. Games are always played in SUMO.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from signalkit.arena.scenario import STEP_SECONDS
from signalkit.arena.traffic import STANDING

# The columns of `state`, which changes at each step, and of `traits`, which does not. Each row is a vehicle.
DISTANCE, SPEED, DELAY, WAIT, STARTUP = STATE = tuple(range(5))
TOP_SPEED, ACCELERATION, LINE_SPEED, LEADER_LENGTH, OBEYS = TRAITS = tuple(range(5))
# Totals of the vehicles that have not crossed the line. GONE identifies the set of those that have.
COUNT, QUEUE, DELAYS, WAITS, SPEEDS, NEAREST, GONE = TOTALS = tuple(range(7))

NO_LEADER = -1.0
STOP_LINE_GAP = 1.0  # m before the line at which drivers stop, if they can
FORGOTTEN = -30.0  # m; this far past the line, a vehicle no longer slows the next one
STARTUP_AFTER = 2.0  # s of standing, after which a driver has a startup delay


class Drivers(NamedTuple):
    braking: float
    headway: float
    gap: float
    startup_delay: float
    imperfection: float


@njit(inline="always")
def braking_distance(speed: float, braking: float) -> float:
    each_step = braking * STEP_SECONDS
    steps = int(speed / each_step)
    return STEP_SECONDS * steps * (speed - each_step * (steps + 1) / 2)


@njit(inline="always")
def safe_speed(gap: float, braking: float, reaction: float) -> float:
    """The highest speed from which a driver can stop within `gap`, braking in whole steps after `reaction` seconds."""
    each_step = braking * STEP_SECONDS
    if gap <= each_step * reaction:
        return max(0.0, gap / reaction)
    offset = reaction / STEP_SECONDS - 0.5
    steps = int(math.sqrt(offset * offset + 2 * gap / (each_step * STEP_SECONDS)) - offset)
    covered = steps * each_step * ((steps - 1) * STEP_SECONDS / 2 + reaction)
    return steps * each_step + (gap - covered) / (steps * STEP_SECONDS + reaction)


@njit(inline="always")
def drive(
    states: np.ndarray, old: int, new: int, traits: np.ndarray, start: int, end: int, green: bool, drivers: Drivers
) -> bool:
    """Move vehicles `start` to `end` from `states[old]` to `states[new]`. Returns whether the light matters to any."""
    light_matters = False
    for car in range(start, end):
        distance, speed = states[old, car, DISTANCE], states[old, car, SPEED]
        if distance < FORGOTTEN:
            states[new, car, DISTANCE] = distance
            continue
        top, acceleration = traits[car, TOP_SPEED], traits[car, ACCELERATION]
        wanted = min(top, speed + acceleration * STEP_SECONDS)
        wanted = min(wanted, max(traits[car, LINE_SPEED], distance / STEP_SECONDS))
        if traits[car, LEADER_LENGTH] != NO_LEADER and states[old, car - 1, DISTANCE] >= FORGOTTEN:
            gap = distance - states[old, car - 1, DISTANCE] - traits[car, LEADER_LENGTH] - drivers.gap
            if gap < wanted * (drivers.headway + wanted / drivers.braking):
                gap += braking_distance(states[old, car - 1, SPEED], drivers.braking)
                wanted = min(wanted, safe_speed(gap, drivers.braking, drivers.headway))
        if traits[car, OBEYS] and 0 <= distance < STOP_LINE_GAP + wanted * (STEP_SECONDS + wanted / drivers.braking):
            needed = braking_distance(speed, drivers.braking)
            if distance >= needed:
                stopping = safe_speed(max(needed, distance - STOP_LINE_GAP), drivers.braking, STEP_SECONDS)
                if stopping < wanted:
                    light_matters = True
                    wanted = wanted if green else stopping
        wanted -= drivers.imperfection / 2 * STEP_SECONDS * min(wanted, acceleration)
        wait, startup = states[old, car, WAIT], states[old, car, STARTUP]
        if wanted <= STANDING:
            startup = drivers.startup_delay if wait > STARTUP_AFTER else 0.0
        elif startup > 0:
            wanted *= max(0.0, 1 - startup / STEP_SECONDS)
            startup -= STEP_SECONDS
        states[new, car, DISTANCE] = distance - wanted * STEP_SECONDS
        states[new, car, SPEED] = wanted
        states[new, car, DELAY] = states[old, car, DELAY] + STEP_SECONDS * (1 - wanted / top if top else 1.0)
        states[new, car, WAIT] = wait + STEP_SECONDS * (wanted <= STANDING)
        states[new, car, STARTUP] = startup
    return light_matters


@njit(inline="always")
def add_up(states: np.ndarray, row: int, start: int, end: int, totals: np.ndarray, group: int) -> None:
    count = queue = delays = waits = speeds = gone = 0.0
    nearest = math.inf
    for car in range(start, end):
        if states[row, car, DISTANCE] < 0:
            gone += (car + 7) ** 5 % 1_000_003  # a hash: sums of different sets rarely agree
        else:
            count += 1
            nearest = min(nearest, states[row, car, DISTANCE])
            queue += states[row, car, SPEED] <= STANDING
            delays += states[row, car, DELAY]
            waits += states[row, car, WAIT]
            speeds += states[row, car, SPEED]
    for column, value in enumerate((count, queue, delays, waits, speeds, nearest, gone)):
        totals[row, group, column] = value
