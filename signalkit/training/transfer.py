"""Starting from another model's weights, when the features or the durations have changed."""

from collections.abc import Callable
from typing import Any

import numpy as np

from signalkit.arena.site import Junction
from signalkit.errors import UserError
from signalkit.training.model_file import Arrays, Model
from signalkit.training.recipe import Recipe
from signalkit.training.trained import Trained

Shapes = dict[str, tuple[int, ...]]


def other_code_hint(start: Model) -> str:
    """What to do when the run in --from needs code that the contestant does not have."""
    if start.format == 1:  # its code cannot be trained
        return "The run in --from is from signalkit 0.1. Copy what it needs from its agent_diy/ (see CHANGELOG.md)"
    return "To use the code of the run in --from, add --own-code"


def check_compatible(start: Trained, recipe: Recipe, junction: Junction) -> None:
    """Weights mean nothing in a network that computes something else, even if their shapes fit."""
    theirs = start.model.settings
    for key in ("name", "hidden", "activation"):
        if (old := getattr(theirs.network, key)) != (new := getattr(recipe.network, key)):
            raise UserError(
                f"--from {start.name}: its network.{key} is {old}, and this run's is {new}. "
                "Use the same network, or train without --from"
            )
    if not start.model.inputs and theirs.cells != recipe.cells:
        raise UserError(f"--from {start.name}: keep its `cells`, because the model does not name its inputs")
    if reason := start.why_not_at(junction):
        raise UserError(f"--from {start.name}: {reason}, so it cannot be trained at {junction.name}")


def transfer(
    old: Arrays,
    fresh: Arrays,
    shapes_for: Callable[[int, int], Shapes],
    inputs: tuple[list[str], list[str]],
    durations: tuple[list[int], list[int]],
    hint: str,
) -> Arrays:
    """One member's `old` weights, in the shapes of `fresh`. `inputs` and `durations` are (old, new).

    A new input starts with weights of 0, and a new duration as a copy of the nearest old one, so the network plays as
    it did. Any module will do: `shapes_for(features, durations)` shows which axes belong to those two sizes.
    """
    old_sizes, new_sizes = (len(inputs[0]), len(durations[0])), (len(inputs[1]), len(durations[1]))
    if shapes_for(*old_sizes) != {name: array.shape for name, array in old.items()}:
        raise UserError(f"its weights do not fit the network and the features in your code. {hint}")
    places = {name: place for place, name in enumerate(inputs[0])}
    sources = (
        np.array([places.get(name, -1) for name in inputs[1]]),
        np.abs(np.subtract.outer(durations[1], durations[0])).argmin(axis=1),
    )
    weights = dict(old)
    for which, source in enumerate(sources):
        if not np.array_equal(source, np.arange(old_sizes[which])):
            # Doubling keeps a size divisible by whatever divided it, such as a number of attention heads.
            grown = shapes_for(*(size * 2 if index == which else size for index, size in enumerate(new_sizes)))
            for name, array in fresh.items():
                for axis in np.flatnonzero(np.not_equal(array.shape, grown[name])):
                    weights[name] = _rearranged(weights[name], int(axis), source, old_sizes[which], array, name)
    return weights


def _rearranged(array: Any, axis: int, source: np.ndarray, old_size: int, fresh: np.ndarray, name: str) -> np.ndarray:
    """The axis holds one or more whole blocks, such as one for each phase. A source of -1 is a new input."""
    blocks, left_over = divmod(array.shape[axis], old_size)
    if left_over or fresh.shape[axis] != blocks * len(source):
        raise UserError(f"the layer {name} mixes its inputs, so they cannot be matched. Train without --from")
    index = (np.arange(blocks)[:, None] * old_size + np.maximum(source, 0)).ravel()
    is_new = np.tile(source < 0, blocks).reshape([-1 if each == axis else 1 for each in range(array.ndim)])
    # A vector, such as batch norm's scale, keeps its usual start: at 0, no gradient would reach the new input.
    return np.where(is_new, fresh if array.ndim == 1 else 0, array.take(index, axis)).astype(array.dtype)
