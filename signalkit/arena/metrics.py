"""What a game came to, and the two scores."""

from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

from pydantic import Field

from signalkit import project
from signalkit.arena.demand import WRECK
from signalkit.files import Settings, read_settings, validate

FULL_MARKS = 3000.0
HALF_MARKS_AT = {"delay": 9.0, "queue": 10.0, "wait": 8.0}
SHORT_SWITCH_COST = 1.5


class ScoreWeights(Settings):
    delay: float = Field(1, ge=0)
    queue: float = Field(1, ge=0)
    speed: float = Field(1, ge=0)


def load_score_weights() -> ScoreWeights:
    path = project.conf_file("score.yaml")
    return validate(ScoreWeights, read_settings(path), path)


def marks(term: str, value: float) -> float:
    return 1000 * (1 / (1 + value / HALF_MARKS_AT[term]))


def platform_score(delay: float, queue: float, wait: float, short_switches: int) -> float:
    return marks("delay", delay) + marks("queue", queue) + marks("wait", wait) - SHORT_SWITCH_COST * short_switches


@dataclass(frozen=True)
class Result:
    """`queue`, `delay`, `wait`, `speed` and `backlog` are means over the game's steps."""

    queue: float
    delay: float
    wait: float
    speed: float
    short_switches: int
    timed_out: bool
    steps: int
    backlog: float = 0.0
    longest_wait: float = 0.0
    trip_delay: float | None = None

    def marks(self, term: str) -> float:
        """Out of 1000, for delay, queue, wait or speed."""
        return 1000 * self.speed if term == "speed" else marks(term, getattr(self, term))

    def score(self, weights: ScoreWeights) -> float:
        return 0.0 if self.timed_out else sum(weight * self.marks(term) for term, weight in weights)

    @property
    def platform_score(self) -> float:
        return 0.0 if self.timed_out else platform_score(self.delay, self.queue, self.wait, self.short_switches)


def mean_trip_delay(tripinfo: Path, off_road: float = 0.0) -> float:
    """SUMO's timeLoss + departDelay over every trip that was due: finished, unfinished or never begun.

    `off_road` is the time, unknown to SUMO, for which drivers who gave up have been waiting since.
    """
    delays = [
        float(trip.attrib["timeLoss"]) + float(trip.attrib["departDelay"])
        for trip in ElementTree.parse(tripinfo).iter("tripinfo")
        if trip.attrib["vType"] != WRECK
    ]
    return (sum(delays) + off_road) / len(delays) if delays else 0.0
