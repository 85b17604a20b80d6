"""The planner of one game: it keeps track of the signal, prices the measures, and turns plans into actions."""

from typing import NamedTuple

import numpy as np

from signalkit.arena.conditions import Conditions
from signalkit.arena.frames import Record
from signalkit.arena.game import Action, play
from signalkit.arena.metrics import HALF_MARKS_AT, SHORT_SWITCH_COST, Result
from signalkit.arena.scenario import STEP_SECONDS, Scenario
from signalkit.errors import UserError, suggest
from signalkit.planner.forecast import DELAY, SPEED, WAIT
from signalkit.planner.search import Effort, Prices, search
from signalkit.planner.world import World, steps_in

# How much of each term is in an objective.
OBJECTIVES = {
    "platform": {"wait": 1.0, "speed": 0.0, "trip": 0.0},
    "score": {"wait": 0.0, "speed": 1.0, "trip": 0.0},
    "scores": {"wait": 0.5, "speed": 0.5, "trip": 0.0},
    "trip-delay": {"wait": 0.0, "speed": 0.0, "trip": 1.0},
}
POINTS_PER_TRIP_SECOND = 0.15  # trip delay has no points of its own; this gives its costs about the same size
FIRST_LEVELS = {"queue": 2.0, "delay": 4.0, "wait": 3.0}  # the level of traffic, until the game has shown its own
FIRST_LEVELS_STEPS = 100  # they count as so many steps of the game
SWITCH_COST = 0.2  # points; of two equal plans, the one with fewer switches can react sooner
LEFT_STEPS = 45  # a vehicle that a plan leaves on the road costs as much as standing for so many steps
SURE_SHARE = 0.1  # of the time that a new vehicle needs to reach the line; for so long it would not change the plan


class Advice(NamedTuple):
    phase: int
    sure_steps: int  # of green, for which the plan keeps this phase and new vehicles are unlikely to change that
    seconds: int  # the duration to send
    costs: np.ndarray  # [phase]: the points that the best plan loses if it chooses that phase now


class Planner:
    """At each gate call `advise`, then `commit` the action that was really sent. It is also a player."""

    def __init__(
        self, scenario: Scenario, seed: int, objective: str = "platform", effort: Effort | None = None
    ) -> None:
        if scenario.network:
            raise UserError("the planner works only at the built-in crossroads, not on a SUMO network")
        if objective not in OBJECTIVES:
            raise UserError(f"there is no objective called '{objective}'; {suggest(objective, OBJECTIVES)}")
        self._world = World(Conditions(scenario, seed))
        self._shares, self._effort = OBJECTIVES[objective], effort or Effort()
        self._phase = self._green_start = self._step = 0
        # The groups that may go at each step so far. The road sees them `action_delay` steps late.
        self._lights = [int(self._world.greens[0])] * self._world.action_delay
        self._level_sums = {term: level * FIRST_LEVELS_STEPS for term, level in FIRST_LEVELS.items()}

    def __call__(self, observation: Record, extra_info: Record) -> Action:
        if not observation["legal_action"][0]:
            return [None, None, None]
        advice = self.advise(observation["frame_state"])
        self.commit(advice.phase, advice.seconds)
        return [0, advice.phase, advice.seconds]

    def advise(self, frame: Record) -> Advice:
        """`frame` is the `frame_state` of a gate."""
        world, timing = self._world, self._world.timing
        before, self._step = self._step, round(frame["frame_time"] / 1000 / STEP_SECONDS)
        step, lights = self._step, int(world.greens[self._phase])
        self._lights += [lights] * (step + world.action_delay - len(self._lights))
        age = step - self._green_start
        state, traits, bounds = world.read(frame, step, lights, max(0, age - world.action_delay) * STEP_SECONDS)
        self._update_levels(state, step - before)
        effort = self._effort
        if (left := world.steps - step - world.action_delay) < effort.depth:
            effort = effort._replace(depth=max(1, left), momentum=0.0)
        promised = np.array(self._lights[step : step + world.action_delay], np.int64)
        costs, holds = search(
            *(state, traits, bounds, world.greens, promised, self._phase, age),
            *(world.drivers, timing, self._prices(), world.unseen, effort),
        )
        phase = int(costs.argmin())
        switches = phase != self._phase
        planned = int(holds[phase]) - timing.yellow * switches
        shortest = timing.min_green if switches else timing.min_extension
        safe = int(SURE_SHARE * world.warning_steps) - timing.yellow * switches
        sure = max(shortest, min(planned, safe))
        return Advice(phase, sure, self._seconds(planned, sure, shortest), costs)

    def commit(self, phase: int, seconds: int) -> None:
        """Only the phase matters: the next frame's time shows how long the duration really was."""
        if phase != self._phase:
            timing, old, new = self._world.timing, self._world.greens[self._phase], self._world.greens[phase]
            self._lights += [old if step < timing.yellow_running else old & new for step in range(timing.yellow)]
            self._phase, self._green_start = phase, self._step + timing.yellow

    def level(self, term: str) -> float:
        """The game's mean queue, delay or wait, up to the last advice."""
        return self._level_sums[term] / (self._step + FIRST_LEVELS_STEPS)

    def _seconds(self, planned: int, sure: int, shortest: int) -> int:
        """The longest duration within `sure` steps that still allows a gate at the `planned` step."""
        world = self._world
        lengths = {
            seconds: max(shortest, steps_in(seconds or world.zero_seconds)) for seconds in range(max(sure, 3) + 1)
        }
        fitting = [
            seconds
            for seconds, steps in lengths.items()
            if steps == planned or steps <= planned - world.timing.min_extension
        ]
        if within := [seconds for seconds in fitting if lengths[seconds] <= sure]:
            return max(within, key=lengths.__getitem__)
        return min(fitting, default=0)

    def _update_levels(self, state: np.ndarray, steps: int) -> None:
        if len(state):
            sums, cars = state.sum(0).tolist(), len(state) + self._world.unseen.now
            self._level_sums["queue"] += steps * (len(state) - np.count_nonzero(state[:, SPEED]))
            self._level_sums["delay"] += steps * sums[DELAY] / cars
            self._level_sums["wait"] += steps * sums[WAIT] / cars

    def _prices(self) -> Prices:
        """The slope of the objective, at the level of traffic that this game has had so far."""
        world, shares = self._world, self._shares
        marks = 1000 / world.steps
        slope = {term: marks / half / (1 + self.level(term) / half) ** 2 for term, half in HALF_MARKS_AT.items()}
        queue, lost_speed = (
            (1 - shares["trip"]) * slope["queue"],
            shares["trip"] * POINTS_PER_TRIP_SECOND * STEP_SECONDS,
        )
        return Prices(
            queue=queue,
            delay=(1 - shares["trip"]) * slope["delay"],
            wait=shares["wait"] * slope["wait"],
            speed=shares["speed"] * marks / world.speed_limit,
            lost_speed=lost_speed / world.cruise,
            short_switch=shares["wait"] * SHORT_SWITCH_COST,
            switch=SWITCH_COST,
            left=LEFT_STEPS * (queue + lost_speed),
        )


def play_planned(scenario: Scenario, seed: int, objective: str = "platform", effort: Effort | None = None) -> Result:
    return play(scenario, seed, Planner(scenario, seed, objective, effort))
