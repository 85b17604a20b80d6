"""Controllers that count the traffic, and plan a whole cycle at a time."""

import math
from abc import abstractmethod
from collections import Counter, deque
from typing import Any

from pydantic import Field

from signalkit.arena.frames import Record
from signalkit.arena.site import Junction
from signalkit.baselines.controller import Controller, Seconds
from signalkit.errors import UserError
from signalkit.files import Settings

COUNT_EVERY = 6  # s; a longer green is asked for in parts, so that few vehicles pass uncounted


class ArrivalCounter:
    """Counts each vehicle once, when it first comes into sight, however long it then waits."""

    def __init__(self, memory: float) -> None:
        self._memory = memory
        self._looks: deque[tuple[float, set[int]]] = deque()  # each frame's time, and the vehicles new in it
        self._in_sight: set[int] = set()  # one of these may have waited for longer than `memory`
        self._lanes: dict[int, int] = {}  # each vehicle's latest lane, since it may change lanes to turn

    def update(self, frame: Record) -> None:
        now = frame["frame_time"] / 1000
        lanes = {each["v_id"]: each["lane"] for each in frame["vehicles"] if each["target_junction"] != -1}
        self._looks.append((now, lanes.keys() - self._in_sight - self._lanes.keys()))
        self._in_sight = set(lanes)
        while len(self._looks) > 2 and self._looks[1][0] <= now - self._memory:
            self._looks.popleft()
        self._lanes |= lanes
        self._lanes = {vehicle: self._lanes[vehicle] for _, new in self._looks for vehicle in new}

    def flows(self) -> dict[int, float]:
        """Vehicles an hour on each lane that had any, over about the last `memory` seconds."""
        (start, _), *later = self._looks  # the first frame's vehicles arrived before its time
        counts = Counter(self._lanes[vehicle] for _, new in later for vehicle in new)
        return {lane: count * 3600 / (later[-1][0] - start) for lane, count in counts.items()}


class Cyclic(Controller):
    class Options(Settings):
        saturation_flow: float = Field(ge=100, le=10_000)
        memory: Seconds

    def __init__(self, options: Any, junction: Junction, seed: int) -> None:
        super().__init__(options, junction, seed)
        self.arrivals = ArrivalCounter(options.memory)
        self._coming: deque[tuple[int, int]] = deque()

    def decide(self, frame: Record) -> tuple[int, int]:
        self.arrivals.update(frame)
        if not self._coming:
            self._plan_cycle()
        return self._coming.popleft()

    def _plan_cycle(self) -> None:
        flows, service = self.arrivals.flows(), self.junction.service
        # A lane that several phases serve divides its load among them.
        loads = [
            flows.get(lane, 0) / self.options.saturation_flow / (sum(shares) or 1)
            for lane, *shares in zip(self.junction.lanes, *service, strict=True)
        ]
        ratios = [max(load * share for load, share in zip(loads, row, strict=True)) for row in service]
        for phase, seconds in enumerate(self.greens(ratios)):
            parts = math.ceil(seconds / COUNT_EVERY)
            self._coming += [(phase, min(COUNT_EVERY, seconds - part * COUNT_EVERY)) for part in range(parts)]

    @abstractmethod
    def greens(self, ratios: list[float]) -> list[int]:
        """Each phase's seconds in the next cycle, from its busiest lane's flow over the saturation flow."""


class TwoPhase(Cyclic):
    def __init__(self, options: Any, junction: Junction, seed: int) -> None:
        if not self.suits(junction):
            raise UserError(
                f"td-plan and scats need two phases, but {junction.name} does not have two. Try --suite two-phase"
            )
        super().__init__(options, junction, seed)

    @classmethod
    def suits(cls, junction: Junction) -> bool:
        return len(junction.service) == 2
