"""A variant's gain over the base, from one paired difference for each seed."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, stdev
from typing import Literal

from scipy.special import ndtri, stdtrit

FALSE_ALARMS = 0.05  # the chance of any wrong verdict in an experiment whose variants all do nothing
POWER = 0.8
Verdict = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Gain:
    """Student's t interval, with Bonferroni's correction for the number of variants."""

    differences: Sequence[float]  # variant minus base, by seed
    variants: int = 1

    @property
    def mean(self) -> float:
        return fmean(self.differences)

    @property
    def margin(self) -> float:
        return self._margin(len(self.differences))

    @property
    def verdict(self) -> Verdict:
        return "unclear" if abs(self.mean) <= self.margin else "better" if self.mean > 0 else "worse"

    @property
    def is_identical(self) -> bool:
        return not any(self.differences)

    def _margin(self, seeds: int, extra: float = 0) -> float:
        quantile = float(stdtrit(seeds - 1, 1 - FALSE_ALARMS / 2 / self.variants))
        return (quantile + extra) * stdev(self.differences) / math.sqrt(seeds)

    def seeds_to_find(self, size: float) -> int:
        """With this many seeds, a true gain of `size` gets a clear verdict four times in five."""
        counts = itertools.count(len(self.differences) + 1)
        return next(seeds for seeds in counts if self._margin(seeds, float(ndtri(POWER))) <= size)
