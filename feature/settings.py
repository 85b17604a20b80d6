"""The recipe and the junction. In a run or a zip, signalkit has written them into conf/recipe.json."""

import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")

if __package__ == "feature":  # imported from your own folder: in a script, a notebook or pytest
    from feature.checkout import SETTINGS
else:
    SETTINGS = json.loads((Path(__file__).parent.parent / "conf" / "recipe.json").read_text(encoding="utf-8"))

RECIPE: dict[str, Any] = SETTINGS["recipe"]
DURATIONS: list[int] = RECIPE["durations"]
LANE_INDEX: dict[int, int] = {lane: index for index, lane in enumerate(SETTINGS["junction"]["lanes"])}
EXITS: list[list[int]] = SETTINGS["junction"]["exits"]
SERVICE = np.array(SETTINGS["junction"]["service"])  # [phase, lane]: 1 where the phase lets the lane go
RED = SERVICE == 0
PHASES, LANES = SERVICE.shape


class RecipeError(ValueError):
    """The recipe asks for something that this code cannot do."""


def pick(table: dict[str, T], name: str, key: str) -> T:
    """What the recipe's `key` names."""
    if name not in table:
        raise RecipeError(f"{key}: nothing is called '{name}'; choose from: {', '.join(table)}")
    return table[name]
