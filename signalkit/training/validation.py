"""Validation: the ensemble plays the same few games again and again, while training goes on."""

import statistics
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from signalkit import seeds
from signalkit.arena.metrics import Result, ScoreWeights
from signalkit.baselines import Baseline
from signalkit.training import jobs
from signalkit.training.curves import Point
from signalkit.training.model_file import Arrays, join_weights
from signalkit.training.plan import Plan
from signalkit.training.recipe import Objective
from signalkit.training.state import State

FIRST_AFTER_GAMES = 8  # then at every doubling, so that a long run has a useful model early


def objective_value(result: Result, objective: Objective, weights: ScoreWeights) -> float:
    """More is better."""
    if objective == "trip-delay":
        assert result.trip_delay is not None
        return -result.trip_delay
    both = {"score": result.score(weights), "platform": result.platform_score}
    return statistics.fmean(both.values()) if objective == "scores" else both[objective]


class _Started(NamedTuple):
    point: Point
    weights: Arrays
    games: list[Future[Result]]


class Validation:
    def __init__(self, plan: Plan, state: State, submit: Callable[..., Future[Any]]) -> None:
        self._plan, self._state, self._submit = plan, state, submit
        self._started: deque[_Started] = deque()
        self._baseline: list[Future[Result]] = []
        self.wanted = plan.recipe.training.validations
        self._last_games: int | None = max((point["games"] for point in self.points), default=None)
        self._last_fraction: float | None = None

    @property
    def points(self) -> list[Point]:
        return [point for point in self._state.curves if point.get("validation") is not None]

    @property
    def is_up_to_date(self) -> bool:
        return not self.wanted or self._last_games == self._state.games

    def is_due(self, fraction: float) -> bool:
        if self._last_fraction is None:
            self._last_fraction = fraction
        if self.is_up_to_date or self._last_games is None:
            return not self.is_up_to_date
        on_schedule = int(fraction * self.wanted) > int(self._last_fraction * self.wanted)
        early = fraction < 0.5 / self.wanted and self._state.games >= max(FIRST_AFTER_GAMES, 2 * self._last_games)
        return fraction < 1 and (on_schedule or early)

    def start(self, point: Point, fraction: float) -> None:
        """`point` gets its score when the games are over."""
        weights = join_weights([member.average for member in self._state.members])
        self._started.append(_Started(point, weights, self._play(weights)))
        self._last_games, self._last_fraction = self._state.games, fraction
        if self._state.baseline_score is None and not self._baseline:
            self._baseline = self._play(self._rule())

    def collect(self, wait: bool) -> bool:
        """Take in the validations that are over. Returns whether there were any."""
        state, any_over = self._state, False
        while self._started and (wait or all(game.done() for game in self._started[0].games + self._baseline)):
            if state.baseline_score is None:
                state.baseline_score = self._score(self._baseline)
            score = self._score(self._started[0].games)
            point, weights, _ = self._started.popleft()
            point |= {"validation": score, "baseline": state.baseline_score}
            if state.best_score is None or score > state.best_score:
                state.best, state.best_score, state.best_games = weights, score, point["games"]
            any_over = True
        return any_over

    def test(self) -> dict[str, Any]:
        """The kept models and the baseline on other games. Choosing the best of many makes its validation look high."""
        games = [self._play(player, first=self._plan.validation_games) for player in (self._state.best, self._rule())]
        return {"games": self._plan.validation_games, "score": self._score(games[0]), "baseline": self._score(games[1])}

    def _rule(self) -> Baseline:
        assert self._plan.baseline
        return self._plan.baseline.baseline()

    def _play(self, player: Arrays | Baseline, first: int = 0) -> list[Future[Result]]:
        scenarios, trips = self._plan.scenarios, self._plan.recipe.objective == "trip-delay"
        return [
            self._submit(jobs.validate, player, scenarios[game % len(scenarios)], seeds.VALIDATION[first + game], trips)
            for game in range(self._plan.validation_games)
        ]

    def _score(self, games: list[Future[Result]]) -> float:
        objective, weights = self._plan.recipe.objective, self._plan.score_weights
        return round(statistics.fmean(objective_value(game.result(), objective, weights) for game in games), 3)
