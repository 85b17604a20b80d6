"""SOAP (Vyas et al., 2024): Adam, in the eigenbasis of each layer's gradients.

The features are strongly correlated, and Adam alone is slow to learn the small differences between them.
"""

from typing import Any

import torch

MOMENTUM, MEMORY = 0.9, 0.99
WARM_UP = 50  # steps
NEW_BASIS_EVERY = 40  # steps
WIDEST = 300  # a layer with a longer side gets plain Adam: its eigenvectors would cost more than they save


class Soap:
    """Used like torch's optimisers, but not their subclass, which would spend a second importing torch's compiler."""

    def __init__(self, vector: torch.Tensor, layers: list[tuple[int, int]], lr: float) -> None:
        """`vector` holds a matrix for each of `layers`, one after the other."""
        self.vector, self.layers = vector, layers
        self.param_groups = [{"lr": lr}]
        self.state: dict[torch.Tensor, dict[str, Any]] = {vector: {}}

    def _matrices(self, vector: torch.Tensor) -> list[torch.Tensor]:
        parts = vector.split([rows * columns for rows, columns in self.layers])
        return [part.view(shape) for part, shape in zip(parts, self.layers, strict=True)]

    @torch.no_grad()
    def step(self) -> None:
        assert self.vector.grad is not None
        state, gradient = self.state[self.vector], self.vector.grad
        if not state:
            state |= {"step": 0, "mean": torch.zeros_like(gradient), "square": torch.zeros_like(gradient)}
        step = state["step"] = int(state["step"]) + 1
        rate = self.param_groups[0]["lr"] * min(1, step / WARM_UP) * (1 - MEMORY**step) ** 0.5
        state["mean"].lerp_(gradient, 1 - MOMENTUM)
        layers = zip(*map(self._matrices, (self.vector, gradient, state["mean"], state["square"])), strict=True)
        for layer, (weights, slope, mean, square) in enumerate(layers):
            if max(weights.shape) > WIDEST:
                weights.sub_(_adam(slope, mean, square), alpha=rate)
                continue
            left, right = _basis(state, f"left{layer}", slope), _basis(state, f"right{layer}", slope.T)
            turned = _adam(left.T @ slope @ right, left.T @ mean @ right, square)
            weights.addmm_(left @ turned, right.T, alpha=-rate)


def _adam(slope: torch.Tensor, mean: torch.Tensor, square: torch.Tensor) -> torch.Tensor:
    square.lerp_(slope.square(), 1 - MEMORY)
    return mean / square.sqrt().add_(1e-9)


def _basis(state: dict[str, Any], side: str, slope: torch.Tensor) -> torch.Tensor:
    """The eigenvectors of the running covariance of the slope's rows."""
    if side not in state:
        state[side] = torch.zeros(len(slope), len(slope))
    covariance = state[side].addmm_(slope, slope.T, beta=MEMORY, alpha=1 - MEMORY)
    if state["step"] % NEW_BASIS_EVERY == 1 or state["step"] in (3, 10):
        # A loss that has diverged is reported by the trainer, which says more than eigh would.
        steady = covariance.nan_to_num(0, 0, 0).double() + 1e-12 * torch.eye(len(slope))
        state[f"{side}-basis"] = torch.linalg.eigh(steady)[1].float().contiguous()
    basis: torch.Tensor = state[f"{side}-basis"]
    return basis
