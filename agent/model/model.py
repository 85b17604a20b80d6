"""The networks. To add one, write an nn.Module here, and train with `--set network.name=NAME`.

A network is built with three sizes: `phases`, `features` and `durations`. If it also has an argument called `hidden`
or `activation`, it gets that setting from the recipe. It takes obs [batch, phases, features], and returns the value
[batch, 1] and the advantages [batch, phases, durations]. A network with two heads returns a pair of advantages
instead: [batch, phases] and [batch, durations].
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

from agent.model.registry import network

PAIR_WIDTH = 32


def linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    """A layer with LeCun's initialisation. A small gain on the last layers starts the Q-values near 0."""
    layer = nn.Linear(inputs, outputs)
    nn.init.normal_(layer.weight, std=gain / inputs**0.5)
    nn.init.zeros_(layer.bias)
    return layer


@network("phase-shared", any_phases=True, traceable=True)
class PhaseShared(nn.Module):
    """One small network scores every phase, each time with a summary of all the phases. It suits any junction."""

    def __init__(self, phases: int, features: int, durations: int, hidden: list[int], activation: nn.Module) -> None:
        super().__init__()
        self.activation = activation
        self.input = linear(features, hidden[0])
        self.own = nn.ModuleList(linear(*sizes) for sizes in pairwise(hidden))
        self.summary = nn.ModuleList(linear(*sizes) for sizes in pairwise(hidden))
        self.value = linear(hidden[-1], 1, gain=0.1)
        self.advantage = linear(hidden[-1], durations, gain=0.1)

    def embed(self, obs: Tensor) -> Tensor:
        return self.activation(self.input(obs))

    def encode(self, obs: Tensor) -> Tensor:
        x = self.embed(obs)  # [batch, phases, hidden]
        for own, summary in zip(self.own, self.summary, strict=True):
            all_phases = x.sum(1, keepdim=True) / 4  # a sum, at about the size of a mean
            x = self.activation(own(x) + summary(all_phases))
        return x

    def forward(self, obs: Tensor) -> tuple[Tensor, Tensor | tuple[Tensor, Tensor]]:
        x = self.encode(obs)
        return self.value(x).sum(1), self.advantage(x)


@network("pairwise", any_phases=True, traceable=True)
class Pairwise(PhaseShared):
    """The phase-shared network, which first compares each phase with every other one, as a relation network does."""

    def __init__(self, phases: int, features: int, durations: int, hidden: list[int], activation: nn.Module) -> None:
        super().__init__(phases, features, durations, hidden, activation)
        self.pair = linear(hidden[0], 2 * PAIR_WIDTH)
        self.relation = linear(PAIR_WIDTH, hidden[0])

    def embed(self, obs: Tensor) -> Tensor:
        x = super().embed(obs)
        this, other = self.pair(x).chunk(2, dim=2)
        pairs = self.activation(this.unsqueeze(2) + other.unsqueeze(1))  # [batch, phases, phases, PAIR_WIDTH]
        return x + self.relation(pairs.mean(2))


@network("two-heads", any_phases=True, traceable=True)
class TwoHeads(PhaseShared):
    """The phase-shared network, with one head for the phase and one for the duration."""

    def __init__(self, phases: int, features: int, durations: int, hidden: list[int], activation: nn.Module) -> None:
        super().__init__(phases, features, durations, hidden, activation)
        self.advantage_phase = linear(hidden[-1], 1, gain=0.1)

    def forward(self, obs: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        x = self.encode(obs)
        return self.value(x).sum(1), (self.advantage_phase(x).squeeze(2), self.advantage(x.sum(1)))


@network("dense", reads="lanes", traceable=True)
class Dense(nn.Module):
    """Fully connected over all the lanes, with one head for the phase and one for the duration."""

    def __init__(self, phases: int, features: int, durations: int, hidden: list[int], activation: nn.Module) -> None:
        super().__init__()
        self.activation = activation
        self.hidden = nn.ModuleList(linear(*sizes) for sizes in pairwise([features, *hidden]))
        self.value = linear(hidden[-1], 1, gain=0.1)
        self.advantage_phase = linear(hidden[-1], phases, gain=0.1)
        self.advantage_duration = linear(hidden[-1], durations, gain=0.1)

    def forward(self, obs: Tensor) -> tuple[Tensor, tuple[Tensor, Tensor]]:
        x = torch.flatten(obs, start_dim=1)
        for layer in self.hidden:
            x = self.activation(layer(x))
        return self.value(x), (self.advantage_phase(x), self.advantage_duration(x))
