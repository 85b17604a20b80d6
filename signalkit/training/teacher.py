"""A rule controller that gives training its start: it plays the first games, and then says what it would have done."""

from typing import Any

from signalkit.arena.frames import Record
from signalkit.arena.site import Junction
from signalkit.baselines import Baseline
from signalkit.baselines.controller import Responsive
from signalkit.errors import UserError

QUEUE_SECONDS = 2  # a standing queue needs so long anyway, and a pupil that decides less often plays faster


class Teacher:
    """For one game."""

    def __init__(self, baseline: Baseline, junction: Junction, durations: list[int], plays: bool) -> None:
        controller = baseline.player(junction, 0)
        if not isinstance(controller, Responsive):
            raise UserError(f"teacher.name: {baseline.name} cannot teach; name one that watches traffic, like actuated")
        self._controller, self._durations, self._plays = controller, durations, plays

    def __call__(self, observation: Record, act_data: Any) -> list[int]:
        view, options = self._controller.view, self._controller.options
        view.update(observation["frame_state"])
        phase = self._controller.next_phase()
        wanted = options.interval if phase == view.phase else options.min_green
        if any(not car.speed for approach in view.approaches[phase] for car in approach.cars):
            wanted = max(wanted, QUEUE_SECONDS)
        seconds = min(self._durations, key=lambda each: abs(each - wanted))
        if self._plays and not act_data.explored:
            act_data.phase_index, act_data.duration = phase, seconds
        view.commit(int(act_data.phase_index), max(int(act_data.duration), 1))  # a new green gets 1 s at least
        return [0, phase, seconds]
