"""The cap on red: finds a phase that must run now, so that no lane waits for ever."""

import math

from feature.road import CRASHED, STANDING, Road
from feature.settings import PHASES, RECIPE, RED, SERVICE


class Starvation:
    def __init__(self, now: float) -> None:
        self._last_run = [now] * PHASES
        self._stuck_since: dict[int, float] = {}  # lane: when its first vehicle was first seen standing
        self._stuck_now: list[int] = []

    def see(self, road: Road, phase: int, now: float) -> None:
        """A lane is stuck until it moves at green. A green alone is not enough: it may be for another of its turns."""
        self._last_run[phase] = now
        self._stuck_now = [v.lane for v in road.leaders.values() if v.speed <= STANDING and v.status != CRASHED]
        still = {lane: since for lane, since in self._stuck_since.items() if RED[phase, lane]}
        self._stuck_since = still | {lane: self._stuck_since.get(lane, now) for lane in self._stuck_now}

    def overdue(self, now: float) -> int | None:
        """A phase that has not run for `longest_red`, while one of its lanes was stuck. The longest wait is first."""
        before = now - (RECIPE["longest_red"] or math.inf)
        calls = [
            (max(self._stuck_since[lane], ran), -SERVICE[phase, lane], phase)
            for lane in self._stuck_now
            if self._stuck_since[lane] < before
            for phase, ran in enumerate(self._last_run)
            if ran < before and not RED[phase, lane]
        ]
        return min(calls)[2] if calls else None
