"""Estimates of a game's signal, roads and drivers. The platform's are unknown, so the agent measures them in play."""

import statistics
from typing import Any

import numpy as np

from feature.road import LAWFUL, Road

STEP = 0.667  # s
HALF_STEP = 0.33  # s of driving by which a stop is shorter than it would be in continuous time
REACTION, SPACING = 1.2, 7.5  # s and m between vehicles that leave a queue

BRAKINGS = np.geomspace(0.8, 40, 160)  # m/s²: from drivers who use all of a yellow to those who stop at once
USUAL_BRAKING, BRAKING_SPREAD = 5.0, 0.55  # the prior: a Student's t distribution over log(braking)
PRIOR = (1 + (np.log(BRAKINGS / USUAL_BRAKING) / BRAKING_SPREAD) ** 2) ** -2.5
QUANTILES = 0.2, 0.72  # we act on the high one: a green that ends too soon costs more than one that ends too late
OUTLIERS = 0.03  # the chance that a vehicle stops or goes on for a reason other than the yellow


def stopping_room(distance: Any, speed: Any, braking: Any) -> np.ndarray:
    """Metres before a vehicle must brake to stop at the line: its distance minus v²/2b. Below 0, it cannot stop."""
    return distance - speed * (speed / (2 * braking) - HALF_STEP)


class Physics:
    """Each figure starts as a guess."""

    def __init__(self) -> None:
        self.yellow = 4.0  # s that a switch takes beyond the green that was asked for
        self.zero_lasts = 2 * HALF_STEP  # s for which a duration of 0 extends a green
        self.top_speed = 5.0
        self.sight = 100.0  # m to the furthest vehicle so far
        self.acceleration = 3.0
        self.deceleration = 3.0  # the hardest braking that a frame has shown
        self._starts_seen, self._yellows_seen = 1.0, 0
        self._launches: list[float] = []
        self._believe(PRIOR)

    @property
    def launch(self) -> float:
        """Seconds from asking for a switch until a waiting vehicle moves. It includes any lateness of the lights."""
        return statistics.median(self._launches) if self._launches else self.yellow

    @property
    def headway(self) -> float:
        """Seconds between vehicles that leave a queue."""
        return REACTION + SPACING / self.top_speed

    @property
    def start_loss(self) -> float:
        """Seconds lost in getting up to speed."""
        return self.top_speed / (2 * self.acceleration)

    def seconds_to_stop(self, braking: float) -> float:
        """The braking distance from top speed, as seconds of driving."""
        return self.top_speed / (2 * braking)

    def measure_driving(self, road: Road) -> None:
        lawful = [(vehicle.speed, vehicle.acceleration) for vehicle in road.vehicles if vehicle.status == LAWFUL]
        self.top_speed = max([self.top_speed, *[speed for speed, _ in lawful]])
        self.deceleration = max([self.deceleration, *[-change for _, change in lawful]])
        self.sight = max([self.sight, *road.distance.tolist()])
        starting = [change for speed, change in lawful if change > 0 and speed - change * STEP < self.top_speed / 2]
        self._starts_seen += len(starting)
        self.acceleration += (sum(starting) - len(starting) * self.acceleration) / self._starts_seen

    def measure_yellow(self, seconds: float) -> None:
        self._yellows_seen += 1
        self.yellow += (seconds - self.yellow) / self._yellows_seen

    def measure_launch(self, seconds: float) -> None:
        self._launches = [*self._launches[-8:], seconds]

    def measure_braking(self, distance: float, speed: float, stopped: bool) -> None:
        """Bayes' rule, on whether a vehicle at this distance and speed stopped for a yellow.

        For each candidate in BRAKINGS, the vehicle should have stopped if it had room to. Candidates that predict
        what happened gain belief. Late lights and drivers who run the yellow both look like gentle braking.
        """
        rounding = 0.5 + 0.4 * speed / BRAKINGS  # m, since frames hold whole numbers
        should_stop = np.tanh(stopping_room(distance, speed, BRAKINGS) / rounding)  # from -1 (no) to 1 (yes)
        self._believe(self._belief * (1 + (1 - 2 * OUTLIERS) * (should_stop if stopped else -should_stop)))

    def _believe(self, weights: np.ndarray) -> None:
        self._belief: np.ndarray = weights / weights.sum()
        # `braking` is the hardest that drivers will brake to stop for a yellow.
        self.gentlest_braking, self.braking = BRAKINGS[self._belief.cumsum().searchsorted(QUANTILES)].tolist()
