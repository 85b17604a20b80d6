"""What each step costs. To add a term, write one function here and give it a weight in `reward.terms`."""

from collections import Counter
from collections.abc import Callable

from feature.memory import Memory
from feature.road import CRASHED, STANDING, Record, approaching
from feature.settings import EXITS, LANE_INDEX


class Step:
    """One step's observation, beside the one before."""

    def __init__(self, observation: Record, memory: Memory, before: "Step | None") -> None:
        self.observation, self.memory = observation, memory
        # No signal can help a wreck, so it is left out.
        self.vehicles = [v for v in approaching(observation["frame_state"]) if v["v_status"] != CRASHED]
        self.listed: list[Record] = observation["frame_state"]["vehicles"]  # on any lane
        self.listed_before: list[Record] = before.listed if before else []
        self.time: float = observation["frame_state"]["frame_time"] / 1000
        self.seconds: float = self.time - before.time if before else 0.0
        self.short_switches: int = memory.short_switches
        self.short_switches_before: int = before.short_switches if before else 0

    def mean(self, values: list[float]) -> float:
        return sum(values) / len(values) if values else 0.0


Term = Callable[[Step], float]
TERMS: dict[str, Term] = {}


def term(function: Term) -> Term:
    """The function returns a cost: less is better."""
    TERMS[function.__name__] = function
    return function


@term
def queue(step: Step) -> float:
    """How many vehicles stand."""
    return sum([v["speed"] <= STANDING for v in step.vehicles])


@term
def delay(step: Step) -> float:
    """The mean of the seconds that each vehicle has lost so far."""
    return step.mean([v["delay"] for v in step.vehicles])


@term
def wait(step: Step) -> float:
    """The mean of the seconds that each vehicle has stood so far."""
    return step.mean([v["waiting_time"] for v in step.vehicles])


@term
def speed(step: Step) -> float:
    """The share of top speed that is lost."""
    top = step.memory.top_speed
    return step.mean([top - v["speed"] if v["speed"] < top else 0 for v in step.vehicles]) / top


@term
def short_switch(step: Step) -> float:
    """1 when a switch comes too soon after the last."""
    return step.short_switches - step.short_switches_before


@term
def decision(step: Step) -> float:
    """1 when a decision is due. A little of it favours the longer of two equal durations, so games run faster."""
    return bool(step.observation["legal_action"][0])


@term
def pressure(step: Step) -> float:
    """PressLight's: how far the entry lanes are, in all, from being as full as the lanes they lead to."""
    counts = Counter(v["lane"] for v in step.observation["frame_state"]["vehicles"])
    leaving = sum(counts[lane] / len(exits) for exits in EXITS for lane in exits)
    return abs(sum(counts[lane] for lane in LANE_INDEX) - leaving)


@term
def time_loss(step: Step) -> float:
    """Seconds lost in this step by everyone, with vehicles that have no room to appear. It adds up to trip delay."""
    before = {v["v_id"]: v["delay"] for v in step.listed_before}
    lost = sum([v["delay"] - before.get(v["v_id"], v["delay"]) for v in step.listed if v["v_status"] != CRASHED])
    return lost + step.observation.get("backlog", 0) * step.seconds
