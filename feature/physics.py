"""Estimates of a game's signal, roads and drivers. The platform's are unknown, so the agent measures them in play."""

import statistics

from feature.road import LAWFUL, Road
from feature.yellow import YellowResponse

STEP = 0.667  # s
REACTION, SPACING = 1.2, 7.5  # s and m between vehicles that leave a queue


class Physics:
    """Each figure starts as a guess."""

    def __init__(self) -> None:
        self.yellow = 4.0  # s that a switch takes beyond the green that was asked for
        self.zero_lasts = STEP  # s for which a duration of 0 extends a green
        self.top_speed = 5.0
        self.sight = 100.0  # m to the furthest vehicle so far
        self.acceleration = 3.0
        self.deceleration = 3.0  # the hardest braking that a frame has shown
        self._starts_seen, self._yellows_seen = 1.0, 0
        self._launches: list[float] = []
        self._response = YellowResponse()
        # How hard drivers will brake to stop for a yellow. It is low if they run the yellow, or the lights are late.
        self.braking = self._response.braking(self.top_speed, self.deceleration)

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
        self.braking = self._response.braking(self.top_speed, self.deceleration)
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
        self._response.see(distance, speed, stopped)
