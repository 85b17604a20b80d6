"""The members that vote, and the fast way to ask them all."""

import contextlib
import copy
import warnings

import numpy as np
import torch
from torch import Tensor, nn

from agent.model.q_network import NETWORK, Arrays, QNetwork

TRACE_AFTER = 300  # decisions. Tracing makes decisions much faster, but it is not worth its cost for only a few


class Ensemble(nn.Module):
    def __init__(self, members: list[QNetwork]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, obs: Tensor) -> Tensor:
        """[member, head]: the choice with the highest advantage, which also has the highest Q-value."""
        choices = [head.argmax() for member in self.members for head in member(obs).advantages]
        return torch.stack(choices).view(len(self.members), -1)


class StackedLinear(nn.Module):
    """The same layer of every member. Row i of the batch goes through member i's weights."""

    def __init__(self, layers: list[nn.Linear]) -> None:
        super().__init__()
        self.weight = torch.stack([layer.weight.detach().T for layer in layers])
        self.bias = torch.stack([layer.bias.detach()[None] for layer in layers])

    def forward(self, x: Tensor) -> Tensor:
        if x.dim() == 3:
            return torch.baddbmm(self.bias, x, self.weight)
        return self.forward(x.reshape(x.shape[0], -1, x.shape[-1])).view(*x.shape[:-1], -1)


class StackedEnsemble(nn.Module):
    """Ensemble's answer in one pass. With networks this small, the time depends on the number of operations."""

    def __init__(self, members: list[QNetwork]) -> None:
        super().__init__()
        self.network, self.size = copy.deepcopy(members[0]), len(members)
        for name, layer in members[0].named_modules():
            if isinstance(layer, nn.Linear):
                parent, _, child = name.rpartition(".")
                stacked = StackedLinear([member.get_submodule(name) for member in members])  # type: ignore[misc]
                setattr(self.network.get_submodule(parent), child, stacked)

    @classmethod
    def suits(cls, members: list[QNetwork], obs: Tensor) -> bool:
        """Whether all the weights are in plain linear layers, and the rows of a batch do not affect each other."""
        layers = [layer for layer in members[0].modules() if type(layer) is nn.Linear and layer.bias is not None]
        if 2 * len(layers) != len(members[0].state_dict()):
            return False
        together = torch.cat(cls(members).network(obs.expand(len(members), -1, -1)).advantages, dim=1)
        alone = torch.cat([torch.cat(member(obs).advantages, dim=1) for member in members])
        return torch.allclose(together, alone, rtol=1e-4, atol=1e-5)

    def forward(self, obs: Tensor) -> Tensor:
        heads = self.network(obs.expand(self.size, -1, -1)).advantages
        return torch.stack([head.argmax(1) for head in heads], dim=1)


class Voters:
    """Asks the members one by one at first. Later it traces them, if their network is `traceable`."""

    def __init__(self, members: list[QNetwork]) -> None:
        self.members = members
        self._ensemble: nn.Module = Ensemble(members)
        self._decisions = 0

    @classmethod
    def from_weights(cls, shape: tuple[int, ...], weights: Arrays) -> "Voters":
        """The first axis of each array is the member."""
        if not all(np.isfinite(array).all() for array in weights.values()):
            raise ValueError("some of the weights are NaN or infinite")
        return cls(
            [QNetwork(shape, dict(zip(weights, one, strict=True))) for one in zip(*weights.values(), strict=True)]
        )

    def weights(self) -> Arrays:
        members = [member.arrays() for member in self.members]
        return {name: np.stack([member[name] for member in members]) for name in members[0]}

    @torch.inference_mode()
    def choices(self, obs: Tensor) -> list[list[int]]:
        self._decisions += 1
        if self._decisions == TRACE_AFTER and NETWORK.traceable:
            self._trace(obs)
        chosen: list[list[int]] = self._ensemble(obs).tolist()
        return chosen

    def _trace(self, obs: Tensor) -> None:
        """If tracing fails or warns, the plain modules go on playing."""
        with contextlib.suppress(Exception), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            warnings.simplefilter("error", torch.jit.TracerWarning)
            ensemble = StackedEnsemble(self.members) if StackedEnsemble.suits(self.members, obs) else self._ensemble
            traced = torch.jit.freeze(torch.jit.trace(ensemble.eval(), obs, check_trace=False))
            if traced(obs).equal(self._ensemble(obs)):
                self._ensemble = traced
