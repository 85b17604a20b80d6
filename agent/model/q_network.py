"""Builds the recipe's network, and turns its outputs into Q-values and actions."""

import inspect
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agent.model import model  # noqa: F401 (importing it registers the networks)
from agent.model.registry import NETWORKS
from feature.settings import DURATIONS, PHASES, RECIPE, RecipeError, pick

Arrays = dict[str, np.ndarray]
SETTINGS = RECIPE["network"]
NETWORK = pick(NETWORKS, SETTINGS["name"], "network.name")
READS: str = SETTINGS["reads"] or NETWORK.reads
ACTIVATIONS = {"relu": nn.ReLU, "silu": nn.SiLU, "tanh": nn.Tanh, "gelu": nn.GELU}


class Output(NamedTuple):
    value: Tensor  # [batch, 1]
    advantages: list[Tensor]  # for each head, [batch, choices]. A single head has one choice for each action

    @property
    def q_values(self) -> list[Tensor]:
        """Dueling DQN (Wang et al., 2016): Q = V + A - mean A."""
        if not SETTINGS["dueling"]:
            return self.advantages
        return [self.value + head - head.mean(1, keepdim=True) for head in self.advantages]


def build_module(features: int, durations: int = len(DURATIONS)) -> nn.Module:
    activation = pick(ACTIVATIONS, SETTINGS["activation"], "network.activation")()
    offered = {"hidden": SETTINGS["hidden"], "activation": activation}
    wanted = inspect.signature(NETWORK.module).parameters
    return NETWORK.module(PHASES, features, durations, **{key: offered[key] for key in offered if key in wanted})


class QNetwork(nn.Module):
    """One member of the ensemble. It starts in evaluation mode, with dropout off."""

    def __init__(self, shape: tuple[int, ...], arrays: Arrays | None = None) -> None:
        super().__init__()
        self.module = build_module(shape[1])
        if arrays:
            self.module.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})
        self.eval()

    def forward(self, obs: Tensor) -> Output:
        value, advantages = self.module(obs)
        return Output(value, [advantages.flatten(1)] if isinstance(advantages, Tensor) else list(advantages))

    def arrays(self) -> Arrays:
        return {name: tensor.cpu().numpy().copy() for name, tensor in self.module.state_dict().items()}

    @torch.no_grad()
    def check(self, shape: tuple[int, ...]) -> None:
        """Wrong shapes can broadcast without an error, and then training learns nothing."""
        batch, name = 5, NETWORK.module.__name__
        returned = self.module(torch.zeros(batch, *shape))
        one_head = [(batch, 1), (batch, PHASES, len(DURATIONS))]
        two_heads = [(batch, 1), [(batch, PHASES), (batch, len(DURATIONS))]]
        if _shapes(returned) not in (one_head, two_heads):
            raise RecipeError(
                f"network: {name}.forward must return (value, advantages), with the shapes {one_head} for "
                f"obs {(batch, *shape)}. It returned {_shapes(returned)}"
            )
        if _shapes(returned) == one_head and RECIPE["reward"]["duration_terms"]:
            raise RecipeError(
                f"reward.duration_terms: {name} has no separate head for the duration. "
                "Remove this setting, or use a network with two heads"
            )


def _shapes(returned: object) -> object:
    if isinstance(returned, tuple | list):
        return [_shapes(each) for each in returned]
    return tuple(returned.shape) if isinstance(returned, Tensor) else returned


def to_action(choices: list[int]) -> tuple[int, int]:
    """The heads' choices as (phase, seconds)."""
    phase, duration_index = divmod(choices[0], len(DURATIONS)) if len(choices) == 1 else choices
    return phase, DURATIONS[duration_index]


def to_choices(phase: Tensor, duration_index: Tensor, heads: int) -> list[Tensor]:
    """A batch of actions as each head's choice."""
    return [phase * len(DURATIONS) + duration_index] if heads == 1 else [phase, duration_index]
