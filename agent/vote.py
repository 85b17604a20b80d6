"""How the members' choices become one action."""

import random
from typing import Any, NamedTuple

Vote = tuple[int, int]  # (phase, seconds)


class Decision(NamedTuple):
    phase: int
    duration: int
    reason: str  # "vote", "tie" or "red cap"
    votes: list[Vote]
    obs_data: Any


def decide(votes: list[Vote], seed: int) -> tuple[Vote, str]:
    """The majority's phase, for the mean of its voters' durations, rounded half up. A tie is settled by a draw."""
    durations: dict[int, list[int]] = {}
    for phase, duration in votes:
        durations.setdefault(phase, []).append(duration)
    most = max(map(len, durations.values()))
    leaders = [phase for phase, named in durations.items() if len(named) == most]
    phase = leaders[0] if len(leaders) == 1 else leaders[int(random.Random(seed).random() * len(leaders))]
    return (phase, (2 * sum(durations[phase]) + most) // (2 * most)), "vote" if len(leaders) == 1 else "tie"
