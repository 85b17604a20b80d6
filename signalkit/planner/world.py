"""What the planner is told about a game before it starts, and how it reads the vehicles in a frame."""

import math

import numpy as np

from signalkit.arena.conditions import Conditions
from signalkit.arena.demand import KINDS, lane_flows
from signalkit.arena.frames import Record
from signalkit.arena.scenario import STEP_SECONDS
from signalkit.arena.signal import SHORT_SWITCH_SECONDS
from signalkit.arena.traffic import BREAKS_RULES, CRASHED
from signalkit.planner.forecast import NO_LEADER, STARTUP_AFTER, STATE, STOP_LINE_GAP, TRAITS, Drivers
from signalkit.planner.search import Timing, Unseen

KIND_OF_CONFIG = dict(enumerate(KINDS.values(), start=1))


def steps_in(seconds: float) -> int:
    return math.ceil(round(seconds / STEP_SECONDS, 6))


class World:
    def __init__(self, conditions: Conditions) -> None:
        scenario, weather, draw = conditions.scenario, conditions.weather, conditions.draw
        layout = scenario.junction
        self.steps = scenario.step_limit
        self.speed_limit = conditions.setting("speed_limit")
        self.cruise = self.speed_limit * weather.speed * (1 - draw("drivers.speed_spread") / 2)
        self.acceleration = draw("drivers.acceleration") * weather.acceleration
        self.drivers = Drivers(
            braking=draw("drivers.braking"),
            headway=draw("drivers.headway") * weather.headway,
            gap=draw("drivers.gap"),
            startup_delay=draw("drivers.startup_delay"),
            imperfection=draw("drivers.imperfection"),
        )
        self.zero_seconds = int(conditions.rng("zero").choice(scenario.rules.zero_seconds))
        self.action_delay = int(conditions.pick("rules.action_delay"))
        self.timing = Timing(
            yellow=steps_in(draw("roads.yellow")),
            yellow_running=steps_in(round(draw("drivers.yellow_running"), 2)),
            min_green=max(1, steps_in(max(self.zero_seconds, conditions.pick("rules.min_green")))),
            min_extension=max(1, steps_in(max(self.zero_seconds, conditions.pick("rules.min_extension")))),
            short_switch=steps_in(SHORT_SWITCH_SECONDS),
        )
        self._lane_length = draw("roads.lane_length")
        self._cut = 0.5 * conditions.happens("rules.cut_integers")  # what an integer field has lost, on average
        self._closures = conditions.incidents("traffic_control")
        turns = {lane: turns for arm in layout.arms.values() for lane, turns in arm.items()}
        self._line_speed = {lane: math.inf if "s" in turns[lane] else draw("roads.turn_speed") for lane in turns}

        free = layout.free_turns if conditions.happens("roads.free_turn") else []
        green_in = {lane: tuple(lane in phase or lane in free for phase in layout.phases) for lane in layout.lanes}
        groups = list(dict.fromkeys(green_in.values()))
        self._group_of = {lane: groups.index(phases) for lane, phases in green_in.items()}
        self.greens = np.array(groups).T @ (1 << np.arange(len(groups)))
        self._groups = len(groups)

        flows = lane_flows(conditions, np.arange(0, self.steps * STEP_SECONDS, 10))
        each_step, metres_a_step = float(flows.sum(0).mean()) * STEP_SECONDS, self.cruise * STEP_SECONDS
        sight = min(self._lane_length, draw("roads.sight"))
        self.warning_steps = sight / metres_a_step  # from when a vehicle is first seen until it reaches the line
        self.unseen = Unseen(
            now=each_step * (self._lane_length - sight) / metres_a_step,
            each_step=each_step,
            most=each_step * self._lane_length / metres_a_step,
            delay=max(0.0, self.cruise / self.acceleration - STEP_SECONDS) / 2,
            cruise=self.cruise,
        )

    def read(self, frame: Record, step: int, lights: int, green_seconds: float) -> tuple[np.ndarray, ...]:
        """The `state`, `traits` and `bounds` of the search. The groups in `lights` have had `green_seconds`."""
        group_of, cut = self._group_of, self._cut
        cars = sorted(
            (group_of[car["lane"]], car["lane"], car["position_in_lane"]["y"], car["v_id"], car)
            for car in frame["vehicles"]
            if car["target_junction"] != -1 and car["lane"] in group_of
        )
        closed = [closure.lane for closure in self._closures if closure.start_time <= step < closure.end_time]
        rows: list[float] = []
        bounds = [0] * (self._groups + 1)
        last_lane, last_length, last_distance = None, NO_LEADER, 0.0
        for group, lane, distance, _, car in cars:
            kind, status = KIND_OF_CONFIG[car["v_config_id"]], car["v_status"]
            speed, delay, wait = car["speed"], car["delay"], car["waiting_time"]
            top = min(self.cruise, kind.top_speed)
            distance = self._exact(distance + cut, top, delay)
            speed = speed and speed + cut
            if status == CRASHED or lane in closed:
                top = 0.0
            elif status == BREAKS_RULES:
                top = max(speed, top)
            elif speed >= top - 0.5:
                speed = top
            leader = last_length if lane == last_lane else NO_LEADER
            in_queue = STOP_LINE_GAP if leader == NO_LEADER else last_distance + leader + self.drivers.gap
            if not speed and distance < in_queue + 1:  # or rounding would make it seem to creep forward
                distance = min(distance, in_queue)
            startup = 0.0 if speed or wait <= STARTUP_AFTER else self.drivers.startup_delay
            if leader == NO_LEADER and lights >> group & 1:
                startup -= green_seconds
            rows += distance, speed, delay, wait, startup
            rows += top, self.acceleration * kind.acceleration, self._line_speed[lane], leader, status != BREAKS_RULES
            bounds[group + 1] += 1
            last_lane, last_length, last_distance = lane, kind.length, distance
        table = np.array(rows, float).reshape(-1, len(STATE) + len(TRAITS))
        return table[:, : len(STATE)].copy(), table[:, len(STATE) :].copy(), np.array(bounds).cumsum()

    def _exact(self, distance: float, top_speed: float, delay: float) -> float:
        """Frames give whole metres. But a vehicle has driven at top speed for some whole steps, minus its delay."""
        steps = round(((self._lane_length - distance) / top_speed + delay) / STEP_SECONDS)
        exact = self._lane_length - top_speed * (steps * STEP_SECONDS - delay)
        return max(0.0, exact if abs(exact - distance) < 0.52 else distance)
