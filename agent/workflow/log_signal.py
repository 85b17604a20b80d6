"""For the game log: how long the signal takes to do what the player asks."""

import math
import statistics
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from agent.workflow.log_trips import Record, median, summary

SHORT_SWITCH_SECONDS = 8


class Request(NamedTuple):
    step: int
    old_phase: int
    phase: int
    seconds: int

    @property
    def is_switch(self) -> bool:
        return self.phase != self.old_phase


class SignalLog:
    def __init__(self) -> None:
        self._requests: list[Request] = []
        self._yellow: list[bool] = []  # for each step: whether any light is yellow
        self._greens: list[list[int]] = []  # for each step: every light's green mask

    def see(self, observation: Record, action: Sequence[Any] | None) -> None:
        if action is not None and observation["legal_action"][0]:
            old_phase = self._requests[-1].phase if self._requests else 0
            self._requests.append(Request(len(self._yellow), old_phase, action[1], action[2]))
        try:
            lights = observation["frame_state"]["phases"][0]["lights"]
            yellow, greens = any(each["yellow_mask"] for each in lights), [int(each["green_mask"]) for each in lights]
        except (LookupError, TypeError, ValueError):  # nobody has seen real lights; the vehicles also show the timing
            yellow, greens = False, []
        self._yellow.append(yellow)
        self._greens.append(greens)

    def switches(self) -> list[Request]:
        return [request for request in self._requests if request.is_switch]

    def figures(self, step_seconds: float) -> Record:
        """A request takes the steps from its gate to the next. Its spare steps are those that it did not ask for."""
        taken = [(request, following.step - request.step) for request, following in pairwise(self._requests)]
        spare = [
            (request, steps - math.ceil(request.seconds / step_seconds - 0.05))
            for request, steps in taken
            if request.seconds
        ]
        switches = [(request.seconds, steps) for request, steps in taken if request.is_switch and request.seconds]
        extensions = [(request.seconds, steps) for request, steps in taken if not request.is_switch and request.seconds]
        yellow = median([steps for request, steps in spare if request.is_switch and request.step])
        return {
            "yellow_steps": yellow,
            "extension_steps": summary([steps for request, steps in spare if not request.is_switch]),
            "zero_steps": summary([steps for request, steps in taken if not (request.is_switch or request.seconds)]),
            "shortest_switch": _shortest(switches),
            "shortest_extension": _shortest(extensions),
            "short_switches": [
                self._count_short(requests, yellow[0] if yellow else 0, step_seconds)
                for requests in (self.switches(), self._requests)
            ],
            **self._lights(),
        }

    def _count_short(self, requests: list[Request], yellow: float, step_seconds: float) -> int:
        starts = [0, *(request.step + yellow * request.is_switch for request in requests)]
        last_step = len(self._yellow) - 1
        return sum((b - a) * step_seconds < SHORT_SWITCH_SECONDS for a, b in pairwise(starts) if b < last_step)

    def _lights(self) -> Record:
        """The steps by which the yellow comes late, and the steps from then until another light turns green."""
        steps = range(1, len(self._yellow))
        yellows = [step for step in steps if self._yellow[step] and not self._yellow[step - 1]]
        greens = [
            step
            for step in steps
            if any(new & ~old for old, new in zip(self._greens[step - 1], self._greens[step], strict=False))
        ]
        late, lasting = [], []
        for switch in self.switches():
            yellow = next((step for step in yellows if step > switch.step), math.inf)
            if green := next((step for step in greens if step > yellow), None):
                late.append(yellow - switch.step - 1)
                lasting.append(green - yellow)
        return {"lights_late": summary(late), "lights_yellow": summary(lasting)}


def _shortest(requests: list[tuple[int, int]]) -> list[float]:
    """Of (seconds asked for, steps taken): the fewest seconds, and the steps that they usually took."""
    if not requests:
        return []
    fewest = min(requests)[0]
    return [fewest, statistics.median(steps for seconds, steps in requests if seconds == fewest)]
