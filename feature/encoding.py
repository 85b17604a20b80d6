"""The recipe's features as the network's input."""

import numpy as np

from feature.features import FEATURES
from feature.memory import Memory
from feature.road import Road
from feature.settings import LANES, PHASES, RECIPE, SERVICE, RecipeError, pick

CHOSEN = [pick(FEATURES, name, "features") for name in RECIPE["features"]]
ROWS = {"lane": LANES, "phase": PHASES, "junction": 1}
EMPTY = {scope: np.zeros((rows, 0)) for scope, rows in ROWS.items()}


def encode(road: Road, memory: Memory) -> np.ndarray:
    """[phase, feature] for a network that reads phases; otherwise one row, with every lane apart."""
    blocks = {scope: [empty] for scope, empty in EMPTY.items()}
    for scope, function in CHOSEN:
        blocks[scope].append(np.asarray(function(road, memory)).reshape(ROWS[scope], -1))
    by_lane, by_phase, overall = (np.concatenate(each, axis=1) for each in blocks.values())
    if RECIPE["network"]["reads"] == "phases":
        rows = np.concatenate([SERVICE.dot(by_lane), by_phase, overall.repeat(PHASES, axis=0)], axis=1)
    else:
        rows = np.concatenate([by_lane, by_phase, overall], axis=None)[None]
    return np.arcsinh(rows.astype(np.float32))  # leaves small values alone, and tames a jam's


def observation_shape() -> tuple[int, ...]:
    frame = {"frame_no": 0, "frame_time": 0, "vehicles": [], "phases": [], "lanes": []}
    road, memory = Road(frame), Memory(frame)
    for scope, function in CHOSEN:  # an empty road shows the usual mistakes
        rows, values = pick(ROWS, scope, f"features: {function.__name__}'s scope"), np.asarray(function(road, memory))
        if not values.size or values.size % rows or not np.isfinite(values).all():
            raise RecipeError(
                f"features: {function.__name__} must give finite numbers, as many for each {scope} in every frame. "
                f"On an empty road it gives {values.tolist()!r:.60}"
            )
    return encode(road, memory).shape
