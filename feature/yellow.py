"""Finds out how close to the line a vehicle must be, to go on when the yellow starts.

The sooner a green may end, the less everyone else waits. But an agent that always holds the green for a near vehicle
never learns that the vehicle would have got through. So, once drivers prove to be abrupt, the estimate becomes hopeful:
it says that such a vehicle will go on. The network then ends a green in front of one, and we see what happens.
"""

from typing import Any

import numpy as np

HALF_STEP = 0.33  # s of driving by which a stop is shorter than it would be in continuous time
BRAKINGS = np.geomspace(0.8, 40, 160)  # m/s²: the candidates, from drivers who use all of a yellow to a dead stop
OUTLIERS = 0.01  # the chance that a vehicle stops or goes on for a reason other than the yellow

# The prior. Either drivers stop whenever they can, or they have a grace: they ignore the yellow for some seconds.
USUAL_BRAKING = 5.0  # m/s², unless harder braking was seen
SPREAD = 0.2  # s
LONGEST_GRACE = 2.8  # s
ABRUPT = 6.5  # m/s²: only a video game's drivers brake harder than this, and they often have a grace
GRACE_CHANCE = {"abrupt": 0.5, "realistic": 0.15}

CAUTIOUS, HOPEFUL = 0.2, 0.85  # quantiles of the belief
WORTH_TRYING = 0.8  # s of doubt. A failed try stops a vehicle, so we do not try in order to gain less


def stopping_room(distance: Any, speed: Any, braking: Any) -> np.ndarray:
    """Metres before a vehicle must brake to stop at the line: its distance minus v²/2b. Below 0, it cannot stop."""
    return distance - speed * (speed / (2 * braking) - HALF_STEP)


class YellowResponse:
    """Bayes' rule over BRAKINGS. Late lights and drivers who run the yellow both look like gentle braking."""

    def __init__(self) -> None:
        self._likelihood = np.ones(len(BRAKINGS))
        self._estimates: dict[tuple[float, float], float] = {}  # kept until there is new evidence

    def see(self, distance: float, speed: float, stopped: bool) -> None:
        """A vehicle was at this distance and speed when its green ended. Candidates that predict what it did gain."""
        rounding = 0.5 + 0.4 * speed / BRAKINGS  # m, since frames hold whole numbers
        should_stop = np.tanh(stopping_room(distance, speed, BRAKINGS) / rounding)  # from -1 (no) to 1 (yes)
        self._likelihood *= 1 + (1 - 2 * OUTLIERS) * (should_stop if stopped else -should_stop)
        self._likelihood /= self._likelihood.max()
        self._estimates = {}

    def braking(self, top_speed: float, hardest_seen: float) -> float:
        """The candidate to act on: a hopeful one while the belief is wide, and a cautious one after that."""
        if (top_speed, hardest_seen) not in self._estimates:
            seconds = top_speed / (2 * BRAKINGS)  # each candidate's braking distance, as seconds of driving
            belief = _prior(seconds, top_speed, hardest_seen) * self._likelihood
            at_least = belief.cumsum() / belief.sum()  # the chance of so many seconds or more
            hopeful, cautious = seconds[at_least.searchsorted([1 - HOPEFUL, 1 - CAUTIOUS])]
            chosen = max(cautious, hopeful - WORTH_TRYING)
            self._estimates[top_speed, hardest_seen] = float(top_speed / (2 * chosen))
        return self._estimates[top_speed, hardest_seen]


def _prior(seconds: np.ndarray, top_speed: float, hardest_seen: float) -> np.ndarray:
    grace = seconds - top_speed / (2 * max(hardest_seen, USUAL_BRAKING))
    # The candidates are further apart where `seconds` is large, so each one counts for more there.
    stop_if_they_can = seconds * (1 + (grace / SPREAD) ** 2) ** -2.5  # Student's t, with 4 degrees of freedom
    go_on = seconds * ((grace > 0) & (grace < LONGEST_GRACE))
    chance = GRACE_CHANCE["abrupt" if hardest_seen > ABRUPT else "realistic"]
    return (1 - chance) * stop_if_they_can / stop_if_they_can.sum() + chance * go_on / go_on.sum()
