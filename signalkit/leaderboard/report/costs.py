"""The moments of a game in which one entry lost most points to another."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from signalkit.arena.metrics import HALF_MARKS_AT, SHORT_SWITCH_COST, ScoreWeights

WINDOW_SECONDS = 20
MOST_MOMENTS = 3
LEAST_POINTS = 0.05
Measured = Mapping[str, Sequence[float]]  # each term at every step


@dataclass(frozen=True)
class CostlyMoment:
    start: int  # steps
    end: int
    points: float
    term: str  # the one that cost most


def points_lost(own: Measured, rival: Measured, score: str, weights: ScoreWeights) -> dict[str, np.ndarray]:
    """By term and step. If both finish in as many steps, these add up to the rival's score minus our own."""
    steps = min(len(own["queue"]), len(rival["queue"]))
    terms = dict(weights) if score == "score" else dict.fromkeys([*HALF_MARKS_AT, "short_switches"], 1)
    lost = {}
    for term, weight in terms.items():
        ours, theirs = np.array(own[term][:steps]), np.array(rival[term][:steps])
        if half := HALF_MARKS_AT.get(term):  # the slope of the term's marks, between the two entries' means
            slope = 1000 * half / (half + ours.mean()) / (half + theirs.mean()) / steps
        else:
            slope = -1000 / steps if term == "speed" else SHORT_SWITCH_COST
        lost[term] = weight * slope * (ours - theirs)
    return lost


def costly_moments(lost: Mapping[str, np.ndarray], step_seconds: float) -> list[CostlyMoment]:
    """The worst windows of time, worst first. They are kept apart, so that one jam is listed once."""
    total = np.sum(list(lost.values()), axis=0)
    width = min(len(total), round(WINDOW_SECONDS / step_seconds))
    windows, moments = np.convolve(total, np.ones(width), "valid"), list[CostlyMoment]()
    while len(moments) < MOST_MOMENTS and windows.max() >= LEAST_POINTS:
        start = int(windows.argmax())
        by_term = {term: each[start : start + width].sum() for term, each in lost.items()}
        moments.append(CostlyMoment(start, start + width, float(windows[start]), max(by_term, key=by_term.__getitem__)))
        windows[max(0, start - 2 * width) : start + 2 * width] = -np.inf
    return moments
