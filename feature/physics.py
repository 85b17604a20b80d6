"""What a game has shown so far of its signal, roads and drivers. The platform's are unknown."""

from typing import Any

import numpy as np

from feature.road import LAWFUL, Road

REACTION, SPACING = 1.2, 7.5  # s and m between vehicles that leave a queue
HALF_STEP = 0.33  # s of driving by which a stop is shorter than it would be in continuous time
BRAKINGS = np.geomspace(1, 40, 160)  # m/s²: from drivers who use all of a yellow to those who stop dead
USUAL_BRAKING = 4.6
CAUTION = 0.72  # the quantile of belief to act on: a green cut too soon costs more than one cut too late
FLUKE = 0.03  # the chance that a vehicle stops or goes on for another reason than the yellow


def stopping_room(distance: Any, speed: Any, braking: Any) -> np.ndarray:
    """Metres before a vehicle must brake to stop at the line. Below 0, a yellow no longer stops it."""
    return distance - speed * (speed / (2 * braking) - HALF_STEP)


class Physics:
    """Each figure starts as a guess."""

    def __init__(self) -> None:
        self.yellow = 4.0  # s
        self.zero_lasts = 2 * HALF_STEP  # s for which a duration of 0 extends a green
        self.top_speed = 5.0
        self.sight = 100.0
        self.acceleration = 2.0
        self.braking = USUAL_BRAKING  # the hardest that drivers will, to stop for a yellow
        self._starts_seen, self._yellows_seen = 2.0, 0
        self._belief = (1 + (np.log(BRAKINGS / USUAL_BRAKING) / 0.45) ** 2) ** -2.5  # in each of BRAKINGS

    @property
    def headway(self) -> float:
        """Seconds between vehicles that leave a queue."""
        return REACTION + SPACING / self.top_speed

    @property
    def start_loss(self) -> float:
        """Seconds lost in getting up to speed."""
        return self.top_speed / (2 * self.acceleration)

    def measure_driving(self, road: Road) -> None:
        self.top_speed = max([self.top_speed, *road.speed[road.status == LAWFUL].tolist()])
        self.sight = max([self.sight, *road.distance.tolist()])
        starting = [each for each in road.acceleration[road.speed < self.top_speed / 2].tolist() if each > 0]
        self._starts_seen += len(starting)
        self.acceleration += (sum(starting) - len(starting) * self.acceleration) / self._starts_seen

    def measure_yellow(self, seconds: float) -> None:
        self._yellows_seen += 1
        self.yellow += (seconds - self.yellow) / self._yellows_seen

    def measure_braking(self, distance: float, speed: float, stopped: bool) -> None:
        """Bayes' rule, on whether a vehicle that was so far away and so fast stopped for a yellow."""
        rounding = 0.5 + 0.4 * speed / BRAKINGS  # m, since frames hold whole numbers
        surely = np.tanh(stopping_room(distance, speed, BRAKINGS) / rounding)
        self._belief *= 1 + (1 - 2 * FLUKE) * (surely if stopped else -surely)
        self._belief /= self._belief.sum()
        self.braking = float(BRAKINGS[self._belief.cumsum().searchsorted(CAUTION)])
