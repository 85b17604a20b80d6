"""The members that vote, and the fast way to ask them all."""

import contextlib
import warnings

import numpy as np
import torch
from torch import Tensor, nn

from agent.model.q_network import NETWORK, Arrays, QNetwork

TRACE_AFTER = 300  # decisions. Tracing takes as long as that, and halves the time of each later one


class Ensemble(nn.Module):
    def __init__(self, members: list[QNetwork]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, obs: Tensor) -> Tensor:
        """[member, head]: the choice with the highest advantage, which also has the highest Q-value."""
        choices = [head.argmax() for member in self.members for head in member(obs).advantages]
        return torch.stack(choices).view(len(self.members), -1)


class Voters:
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
            self._ensemble = torch.jit.trace(self._ensemble, obs, check_trace=False)
