"""Migrations for what release 0.1 stored: recipes, plans and weights. Nothing else knows their old form."""

import re
from typing import Any

import numpy as np

from signalkit.files import merge

Content = dict[str, Any]
# How format 1 behaved where it had no setting. Early runs lack the first three.
_IMPLIED: Content = {
    "longest_red": None,
    "own": {},
    "network": {"activation": "relu"},
    "teacher": {"updates": 1},
    "learner": {"weight_decay": 0, "clip": 0.2, "gae_lambda": 0.9},
    "training": {"baseline": "lookahead"},
    "fine_tuning": {"rate_factor": 0.3, "warm_up": 0.15},
}


def upgrade_keys(recipe: Content) -> Content:
    """A recipe, or a part of one, in which `training.select_on` has become `objective`."""
    training = recipe.get("training")
    if not (isinstance(training, dict) and "select_on" in training):
        return recipe
    others = {key: value for key, value in training.items() if key != "select_on"}
    return {"objective": str(training["select_on"]).replace("_", "-")} | recipe | {"training": others}


def upgrade_recipe(recipe: Content) -> Content:
    upgraded = merge(_IMPLIED, upgrade_keys(recipe))
    if upgraded["network"].get("name") == "phase-shared":  # its one head ignored these, and now they are refused
        return merge(upgraded, {"reward": {"duration_terms": None}})
    return upgraded


def upgrade_plan(plan: Content) -> Content:
    unknown: Content = {"teacher": None, "baseline": None, "score_weights": {}, "validation_games": 0, "code_format": 1}
    return plan | unknown | ({"recipe": upgrade_recipe(plan["recipe"])} if isinstance(plan.get("recipe"), dict) else {})


def upgrade_weights(weights: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """As the state_dict of today's networks. Layers were [member, inputs, outputs], and biases [member, 1, outputs]."""
    upgraded = {}
    for name, array in weights.items():
        name = re.sub(r"^(own|summary)(\d+)", lambda match: f"{match[1]}.{int(match[2]) - 1}", name)
        name = re.sub(r"^hidden(\d+)", r"hidden.\1", name)
        upgraded[name] = array[:, 0] if name.endswith(".bias") else array.swapaxes(1, 2).copy()
    return upgraded


def ties(recipe: Content) -> dict[str, str]:
    """What keeps a model at junctions with the same lanes, or the same number of phases."""
    network, features = recipe["network"]["name"], recipe["features"]
    found = {"phases": "`identity` feature"} if "identity" in features else {}
    if "each_lane" in features:
        found["lanes"] = "`each_lane` feature"
    return found if network == "phase-shared" else found | {"lanes": f"{network} network"}


def history(recipe: Content) -> list[Content]:
    """Only the teacher was recorded."""
    return [{"teacher": recipe["teacher"]["name"], "objective": upgrade_keys(recipe)["objective"]}]


def latest_weights(state: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """From a stopped run's state.npz, where each member's averaged weights are called MEMBER:2:NAME."""
    members: dict[str, list[np.ndarray]] = {}
    for key, array in state.items():
        _, part, name = key.split(":")
        if part == "2":
            members.setdefault(name, []).append(array)
    return {name: np.concatenate(arrays) for name, arrays in members.items()}
