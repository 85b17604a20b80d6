"""What training aims for, as a weight for each reward term.

A score gives 1000 / (1 + x / h) points for a game's mean queue, delay or wait x. Its slope is
(1000 / h) / (1 + x / h)². A game has about 1000 steps, so one more unit of x for one step costs (1 / h) / (1 + x / h)²
points. That is the term's weight. It is largest in light traffic, so it follows each game's own level of x.
"""

from feature.settings import RECIPE, SETTINGS

HALF_MARKS_AT = {"queue": 10.0, "delay": 9.0, "wait": 8.0}  # h
HIGHEST_LEVEL = 0.75  # times h. Beyond it the weight stays the same, so that a jam never becomes cheap
# A short switch costs its points at once. The waiting that it saves comes later, when the discount has shrunk it to
# about this share. So the switch is shrunk as much, or the agent would avoid it too often. It suits a discount of 0.99.
SHORT_SWITCH_SHARE = 0.7

_PLATFORM = {"queue": 1.0, "delay": 1.0, "wait": 1.0, "short_switch": 1.5}
_SCORE: dict[str, float] = SETTINGS["score_weights"]  # queue, delay and speed, from conf/score.yaml
OBJECTIVES = {
    "platform": _PLATFORM,
    "score": _SCORE,
    "scores": {name: (_PLATFORM.get(name, 0) + _SCORE.get(name, 0)) / 2 for name in _PLATFORM | _SCORE},
    "trip-delay": {"time_loss": 0.03},  # only to bring the reward to a similar size
}
COUNTED = OBJECTIVES[RECIPE["objective"]]


def steepness(name: str, level: float) -> float:
    """The score's slope at this level of traffic, as a share of its slope on an empty road."""
    return (1 + min(level / HALF_MARKS_AT[name], HIGHEST_LEVEL)) ** -2


def automatic_weight(name: str, level: dict[str, float]) -> float:
    """The weight of a term that the recipe sets to `auto`."""
    weight = COUNTED.get(name, 0.0)
    if name == "short_switch":
        return weight * SHORT_SWITCH_SHARE
    return weight * steepness(name, level[name]) / HALF_MARKS_AT[name] if name in HALF_MARKS_AT else weight
