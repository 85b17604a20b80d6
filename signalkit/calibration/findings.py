"""The settings that a log gives, and how sure each one is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from signalkit.arena.scenario import limits
from signalkit.calibration.logs import LoggedGame

FEWEST_SAMPLES = 5
Z95 = 1.96  # standard errors on each side of a 95% interval


def total(games: Sequence[LoggedGame], name: str) -> np.ndarray:
    return np.asarray(np.sum([getattr(game, name) for game in games], axis=0))


def allowed(key: str, value: float) -> float:
    return float(np.clip(value, *limits(key)))


def _rounded(value: float) -> float:
    return round(value) if value >= 100 else float(f"{value:.3g}") if value >= 0.1 else round(value, 3)


@dataclass
class Findings:
    changes: dict[str, Any] = field(default_factory=dict)  # the scenario's settings, by dotted key
    rows: dict[str, tuple[str, str]] = field(default_factory=dict)  # for each key: its value, and how sure that is
    notes: list[str] = field(default_factory=list)

    def set(self, key: str, value: Any, certainty: str, shown: str | None = None) -> None:
        self.changes[key] = value
        self.rows[key] = (str(value) if shown is None else shown, certainty)

    def missing(self, key: str, reason: str) -> None:
        self.rows[key] = ("not measured", reason)

    def nearest(self, key: str, value: float) -> float:
        """The nearest value that the arena allows. A note says if that is far from the measured one."""
        nearest = allowed(key, value)
        if nearest and abs(value / nearest - 1) > 0.1:
            self.notes.append(f"{key}: the log gives {value:.4g}, but the arena's nearest value is {nearest:g}.")
        return _rounded(nearest)

    def estimate(self, key: str, value: float, low: float, high: float) -> None:
        """`low` to `high` is a 95% interval. The scenario gets the widest part of it that has `value` in its middle."""
        value, low, high = self.nearest(key, value), _rounded(allowed(key, low)), _rounded(allowed(key, high))
        margin = min(value - low, high - value)
        span = [_rounded(value - margin), _rounded(value + margin)] if margin > 0.01 * value else value
        self.set(key, span, f"{low:g} to {high:g}" if low < high else "no variation seen", f"{value:g}")

    def about(self, key: str, value: float, margin: float) -> None:
        self.estimate(key, value, value - margin, value + margin)
