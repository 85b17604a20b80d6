"""The networks. To add one, write one class here, list it in NETWORKS, and name it in the recipe's `network.name`.

A network holds no weights: it is given them. It learns with torch tensors, and acts with numpy arrays, which are
several times faster for one frame and run every voter in one pass. So use only what both libraries spell alike.
"""

import math
from typing import Any

import numpy as np

from feature.definition import OBSERVATION_SHAPE
from feature.settings import DURATIONS, PHASES, RECIPE, RecipeError, pick

Array = Any  # numpy's or torch's
Weights = dict[str, Array]
SETTINGS = RECIPE["network"]


def dense(weights: Weights, layer: str, x: Array) -> Array:
    return x @ weights[f"{layer}.weight"] + weights[f"{layer}.bias"]


def relu(x: Array) -> Array:
    return np.maximum(x, 0) if isinstance(x, np.ndarray) else x.relu()


def silu(x: Array) -> Array:
    if isinstance(x, np.ndarray):
        half = x / 2
        return half + half * np.tanh(half)  # unlike exp, tanh cannot overflow
    from torch.nn import functional  # takes seconds to import, and acting needs none

    return functional.silu(x)


activate = pick({"relu": relu, "silu": silu}, SETTINGS["activation"], "network.activation")


class Network:
    layers: dict[str, tuple[int, int]]  # name: (inputs, outputs). `value` and `advantage...` are the last ones.
    heads: int  # 1 scores each (phase, duration) pair; 2 scores phases and durations apart

    def forward(self, weights: Weights, obs: Array) -> tuple[Array, list[Array]]:
        """From obs [batch, rows, features]: the value [batch, 1], and each head's advantages [batch, choices]."""
        raise NotImplementedError

    def q_values(self, weights: Weights, obs: Array) -> list[Array]:
        value, heads = self.forward(weights, obs)
        if not SETTINGS["dueling"]:
            return heads
        return [value + advantages - advantages.mean(-1)[:, None] for advantages in heads]

    def choices(self, phase: Array, duration_index: Array) -> list[Array]:
        """An action as each head's choice."""
        return [phase * len(DURATIONS) + duration_index] if self.heads == 1 else [phase, duration_index]

    def action(self, choices: list[int]) -> tuple[int, int]:
        """The heads' choices as (phase, seconds)."""
        phase, duration_index = divmod(choices[0], len(DURATIONS)) if self.heads == 1 else choices
        return phase, DURATIONS[duration_index]

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        """For one member, which is the first axis of every array."""
        weights = {}
        for layer, (inputs, outputs) in self.layers.items():
            gain = 0.1 if layer.startswith(("value", "advantage")) else 1.0
            weights[f"{layer}.weight"] = rng.normal(0, gain / math.sqrt(inputs), (1, inputs, outputs))
            weights[f"{layer}.bias"] = np.zeros((1, 1, outputs))
        return {name: array.astype(np.float32) for name, array in weights.items()}


class PhaseShared(Network):
    """One small net scores every phase, each beside a summary of them all. It serves any junction."""

    heads = 1

    def __init__(self) -> None:
        if SETTINGS["reads"] != "phases":
            raise RecipeError("network.reads: the phase-shared network reads phases")
        hidden = SETTINGS["hidden"]
        self.layers = {"input": (OBSERVATION_SHAPE[1], hidden[0])}
        for depth in range(1, len(hidden)):
            self.layers[f"own{depth}"] = self.layers[f"summary{depth}"] = (hidden[depth - 1], hidden[depth])
        self.layers |= {"value": (hidden[-1], 1), "advantage": (hidden[-1], len(DURATIONS))}

    def forward(self, weights: Weights, obs: Array) -> tuple[Array, list[Array]]:
        x = activate(dense(weights, "input", obs))
        for depth in range(1, len(SETTINGS["hidden"])):
            summary = dense(weights, f"summary{depth}", x.sum(1)[:, None] / 4)  # a sum, at about the size of a mean
            x = activate(dense(weights, f"own{depth}", x) + summary)
        return dense(weights, "value", x).sum(1), [dense(weights, "advantage", x).reshape(len(x), -1)]


class Dense(Network):
    """Fully connected over the whole grid, with one head for the phase and one for the duration."""

    heads = 2

    def __init__(self) -> None:
        sizes = [math.prod(OBSERVATION_SHAPE), *SETTINGS["hidden"]]
        self.layers = {f"hidden{depth}": (sizes[depth], sizes[depth + 1]) for depth in range(len(sizes) - 1)}
        outputs = {"value": 1, "advantage_phase": PHASES, "advantage_duration": len(DURATIONS)}
        self.layers |= {layer: (sizes[-1], size) for layer, size in outputs.items()}

    def forward(self, weights: Weights, obs: Array) -> tuple[Array, list[Array]]:
        x = obs.reshape(len(obs), 1, -1)
        for depth in range(len(SETTINGS["hidden"])):
            x = activate(dense(weights, f"hidden{depth}", x))
        value, *heads = (dense(weights, name, x)[:, 0] for name in ("value", "advantage_phase", "advantage_duration"))
        return value, heads


NETWORKS: dict[str, type[Network]] = {"phase-shared": PhaseShared, "dense": Dense}


def build_network() -> Network:
    return pick(NETWORKS, SETTINGS["name"], "network.name")()
