"""One game's draw from a scenario's ranges."""

import math
import zlib
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from signalkit.arena.scenario import DRAWN, Incident, Incidents, Scenario, Weather


@dataclass(frozen=True)
class Conditions:
    """Each value has a random stream of its own, so changing one setting leaves the rest of a game as it was."""

    scenario: Scenario
    seed: int

    def rng(self, topic: str) -> np.random.Generator:
        return np.random.default_rng([self.seed, zlib.crc32(topic.encode())])

    def draw(self, key: str) -> float:
        """A value from a range of the scenario, such as "roads.yellow". A limit that is not set is infinite."""
        span = attrgetter(key)(self.scenario)
        return float(self.rng(key).uniform(*span)) if span else math.inf

    def pick(self, key: str) -> float:
        """An item from a list of the scenario, such as "rules.min_green"."""
        return float(self.rng(key).choice(attrgetter(key)(self.scenario)))

    def happens(self, key: str) -> bool:
        return bool(self.rng(key).random() < attrgetter(key)(self.scenario))

    def setting(self, key: str) -> int:
        """One of the platform's settings, drawn if it is -1."""
        value: int = getattr(self.scenario.env_conf, key)
        return int(self.rng(key).integers(*DRAWN[key], endpoint=True)) if value == -1 else value

    @property
    def weather(self) -> Weather:
        return self.scenario.weather[("sun", "rain", "snow", "fog")[self.setting("weather")]]

    def incidents(self, key: str) -> list[Incident]:
        """Random ones last a tenth to three tenths of the game."""
        asked: Incidents = getattr(self.scenario.env_conf, key)
        if asked.custom_configuration:
            return asked.custom_configuration
        rng, steps, lanes = self.rng(key), self.scenario.step_limit, self.scenario.junction.lanes
        drawn = []
        for lane in rng.permutation(lanes)[: asked.random_count]:
            start, length = rng.uniform(0.05, 0.7) * steps, rng.uniform(0.1, 0.3) * steps
            drawn.append(Incident(lane=int(lane), start_time=int(start), end_time=int(start + length)))
        return drawn
