"""What an experiment found: each variant's gain, and each side's learning curve."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any

from signalkit.arena.metrics import Result, ScoreWeights
from signalkit.experiment.design import Design
from signalkit.experiment.running import Records
from signalkit.experiment.statistics import Gain
from signalkit.experiment.variants import Side
from signalkit.leaderboard.statistics import Estimate, estimate
from signalkit.training.recipe import Objective
from signalkit.training.validation import objective_value

TIMEOUT_DELAY = 3600.0  # the trip delay of a game that timed out, since its own would look too good


def game_value(result: Result, objective: Objective, weights: ScoreWeights) -> float:
    """More is better."""
    if objective == "trip-delay" and (result.timed_out or result.trip_delay is None):
        return -TIMEOUT_DELAY
    return objective_value(result, objective, weights)


@dataclass(frozen=True)
class Row:
    variant: Side
    base: str  # the name of the arm that it is compared with
    gain: Gain


@dataclass(frozen=True)
class Findings:
    design: Design
    records: Records
    weights: ScoreWeights

    def _mean(self, results: list[Result]) -> float:
        return fmean(game_value(result, self.design.objective, self.weights) for result in results)

    def by_seed(self, name: str) -> list[float]:
        return [self._mean(record.checkpoints[-1].results) for record in self.records[name]]

    def shown(self, value: float) -> float:
        """Trip delay is negative inside, so that a gain is always good."""
        return -value if self.design.objective == "trip-delay" else value

    def mean(self, name: str) -> float:
        return self.shown(fmean(self.by_seed(name)))

    def timeouts(self, name: str) -> int:
        return sum(result.timed_out for record in self.records[name] for result in record.checkpoints[-1].results)

    @cached_property
    def rows(self) -> list[Row]:
        rows, pairs = [], self.design.pairs
        for base, variant in pairs:
            both = zip(self.by_seed(variant.name), self.by_seed(base.name), strict=True)
            rows.append(Row(variant.side, base.name, Gain([ours - theirs for ours, theirs in both], len(pairs))))
        return rows

    @property
    def winner(self) -> Row | None:
        better = [row for row in self.rows if row.gain.verdict == "better"]
        return max(better, key=lambda row: row.gain.mean, default=None)

    def curve(self, name: str) -> dict[int, Estimate]:
        """By training games. A checkpoint plays only a few games, so it is measured by its gap to the final model."""
        points = {}
        *earlier, finals = zip(*(record.checkpoints for record in self.records[name]), strict=True)
        for checkpoints in earlier:
            points[checkpoints[0].trained_games] = estimate(
                self.shown(self._mean(final.results) + self._mean(each.results) - self._mean(final.results[:count]))
                for each, final in zip(checkpoints, finals, strict=True)
                for count in [len(each.results)]
            )
        return points | {finals[0].trained_games: estimate(map(self.shown, self.by_seed(name)))}

    def to_json(self) -> dict[str, Any]:
        design = self.design
        variants = [
            {"name": row.variant.name, "gain": row.gain.mean, "margin": row.gain.margin, "verdict": row.gain.verdict}
            | {"mean": self.mean(row.variant.name), "base_mean": self.mean(row.base), "by_seed": row.gain.differences}
            for row in self.rows
        ]
        sizes = {"seeds": design.seeds, "training_games": design.games, "test_games": design.test_games}
        return {"objective": design.objective, **sizes, "variants": variants}
