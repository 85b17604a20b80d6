"""The lights. Whatever is asked of them, a link that loses green shows yellow and no green is under its minimum."""

import functools
import math
from collections import deque

from signalkit.arena.site import GREEN, Clearance, Stage

SHORT_SWITCH_SECONDS = 8.0


def transition(old: str, new: str) -> str:
    """The state between two greens, link by link."""
    return "".join(
        before if before not in GREEN else "y" if after not in GREEN else after if after in "go" else before
        for before, after in zip(old, new, strict=True)
    )


class Signal:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self.phase = 0
        self.state = stage.site.greens[0]
        self.duration = 0
        self.short_switches = 0
        self.on_programme = False  # left to the network's own plan
        self._coming: deque[tuple[str, bool]] = deque()  # for each step: its state, and whether a green starts
        self._delayed = deque([self.state] * stage.action_delay)  # states that are due, but not shown yet
        self._steps_since_green = 0
        self._clearing = functools.cache(self._states_between)

    @property
    def gate(self) -> bool:
        return not (self._coming or self.on_programme)

    @property
    def remaining_seconds(self) -> float:
        return min(self.duration, len(self._coming) * self._stage.step_seconds)

    def _steps(self, seconds: float) -> int:
        return math.ceil(round(seconds / self._stage.step_seconds, 6))

    def request(self, phase: int, duration: int) -> None:
        stage, changes = self._stage, phase != self.phase
        old, new = stage.site.greens[self.phase], stage.site.greens[phase]
        duration = duration or stage.zero_seconds
        if changes:
            self._coming += [(old, False)] * (self._steps(stage.min_greens[self.phase]) - self._steps_since_green)
            for state, seconds in self._clearing(self.phase, new):
                self._coming += [(state, False)] * self._steps(seconds)
        if stage.decide_every:
            duration = max(0, round(stage.decide_every - len(self._coming) * stage.step_seconds))
        shortest = stage.min_greens[phase] if changes else stage.min_extension
        green = min(self._steps(max(duration, shortest)), stage.steps)
        self._coming += [(new, changes or stage.extensions_are_switches)] + [(new, False)] * (green - 1)
        self.phase, self.duration = phase, duration

    def _states_between(self, phase: int, new: str) -> list[tuple[str, float]]:
        """The states between two greens, with their seconds. None are needed if no link loses anything."""
        stage, old = self._stage, self._stage.site.greens[phase]
        clearance = stage.clearances.get(phase, Clearance())
        between = transition(old, "r" * len(new) if clearance.walks else new)
        if between == old:
            return []
        closing = {link for link in stage.crossings if between[link] == "y"}
        last_green, yellow = (
            "".join("r" if link in closing else light for link, light in enumerate(state)) for state in (old, between)
        )
        return [
            (last_green, clearance.walk_end if closing else 0),
            (yellow, stage.yellows[phase]),
            (yellow.replace("y", "r"), clearance.all_red),
            *clearance.walks,
        ]

    def advance(self) -> None:
        self._show(*self._coming.popleft())

    def follow(self, state: str) -> None:
        """Keep up with what the network's own programme shows."""
        greens = self._stage.site.greens
        links = len(greens[0])  # another programme of the signal may have unused letters
        state = state.replace("Y", "y")[:links].ljust(links, "r")
        green_starts = state in greens and state != greens[self.phase]
        if green_starts:
            self.phase = greens.index(state)
        self._show(state, green_starts)

    def _show(self, state: str, green_starts: bool) -> None:
        self._delayed.append(state)
        self.state = self._delayed.popleft()
        if green_starts:
            self.short_switches += self._steps_since_green * self._stage.step_seconds < SHORT_SWITCH_SECONDS
            self._steps_since_green = 0
        self._steps_since_green += 1
