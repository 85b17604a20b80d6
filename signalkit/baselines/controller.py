"""What all rule controllers share."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field

from signalkit.arena.frames import Record
from signalkit.arena.game import Action
from signalkit.arena.site import Junction
from signalkit.baselines.view import View
from signalkit.files import Settings

ONE_SECOND_LASTS = 1.5  # s at most, in whole steps
Seconds = Annotated[int, Field(ge=1, le=600)]
Amount = Annotated[float, Field(ge=0, le=10_000)]


class Controller(ABC):
    """A player for one game. A new one is a subclass, a line in CONTROLLERS and a file in conf/baselines."""

    Options: ClassVar[type[Settings]] = Settings

    def __init__(self, options: Any, junction: Junction, seed: int) -> None:
        self.options, self.junction, self.seed = options, junction, seed
        self.phases = range(len(junction.service))

    @classmethod
    def suits(cls, junction: Junction) -> bool:
        return True

    @classmethod
    def other_files(cls, options: Any) -> list[Path]:
        """Those outside this folder that decide its play, so that stored results go stale when they change."""
        return []

    def __call__(self, observation: Record, extra_info: Record) -> Action:
        if not observation["legal_action"][0]:
            return [None, None, None]
        return [0, *self.decide(observation["frame_state"])]

    @abstractmethod
    def decide(self, frame: Record) -> tuple[int, int]:
        """The next phase and its seconds."""


class Responsive(Controller):
    """A controller that looks at the traffic every few seconds, and lets no lane starve."""

    class Options(Settings):
        min_green: Seconds
        interval: int = Field(ge=0, le=600)
        max_red: Amount
        braking: float = Field(gt=0, le=1000)

    def __init__(self, options: Any, junction: Junction, seed: int) -> None:
        super().__init__(options, junction, seed)
        self.view = View(junction, options.braking)
        self._interval: int = options.interval

    def decide(self, frame: Record) -> tuple[int, int]:
        self.view.update(frame)
        return self.run(self.next_phase())

    def next_phase(self) -> int:
        starved = self.view.starved(self.options.max_red)
        return self.choose(self.view) if starved is None else starved

    def run(self, phase: int) -> tuple[int, int]:
        if self._interval == 0 and self.view.extension > ONE_SECOND_LASTS:  # here 0 is not the shortest
            self._interval = 1
        return self.view.commit(phase, self._interval if phase == self.view.phase else self.options.min_green)

    @abstractmethod
    def choose(self, view: View) -> int:
        """The phase to run next."""
