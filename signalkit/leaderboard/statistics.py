"""Means and paired differences with Student's 95% intervals."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit


@dataclass(frozen=True)
class Estimate:
    mean: float
    margin: float | None  # half the interval's width; one game gives none
    count: int

    @property
    def clear_of_zero(self) -> bool:
        return self.margin is not None and abs(self.mean) > self.margin

    def __format__(self, spec: str) -> str:
        margin = "?" if self.margin is None else format(self.margin, spec.lstrip("+"))
        return f"{self.mean:{spec}} ±{margin}"


def figure(value: Estimate | float | None, spec: str) -> str:
    return "-" if value is None else format(value, spec)


def _margin(deviation: float, count: int) -> float:
    return float(stdtrit(count - 1, 0.975)) * deviation / math.sqrt(count)


def estimate(values: Iterable[float]) -> Estimate:
    sample = np.fromiter(values, float)
    margin = _margin(float(sample.std(ddof=1)), len(sample)) if len(sample) > 1 else None
    return Estimate(float(sample.mean()), margin, len(sample))


def paired_difference(first: Iterable[float], second: Iterable[float]) -> Estimate:
    """`first` minus `second`, game by game, so that luck with the traffic cancels."""
    return estimate(one - other for one, other in zip(first, second, strict=True))


def games_to_tell(gap: Estimate) -> int | None:
    """The number of games at which this gap would be clear of zero, if its mean and spread stayed as they are."""
    if gap.margin is None or not gap.mean:
        return None
    deviation = gap.margin / _margin(1, gap.count)
    count = max(2, math.floor((1.959 * deviation / gap.mean) ** 2))  # the normal approximation falls just short
    while _margin(deviation, count) >= abs(gap.mean):
        count += 1 + count // 10_000
    return count
