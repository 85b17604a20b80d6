"""The SOAP optimiser (Vyas et al., 2024): Adam, in the eigenbasis of each layer's gradients.

The features are strongly correlated, and Adam alone is slow to learn the small differences between them.
"""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

BETA1, BETA2 = 0.9, 0.99
WARM_UP_STEPS = 50
NEW_BASIS_EVERY = 40  # steps
WIDEST = 300  # a layer with a longer side gets plain Adam: its eigenvectors would cost more time than they save


class Soap(torch.optim.Optimizer):
    def __init__(self, params: Iterable[Tensor], lr: float) -> None:
        super().__init__(params, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        loss = torch.enable_grad()(closure)() if closure else None
        for group in self.param_groups:
            for parameter in group["params"]:
                if parameter.grad is not None:
                    self._update(parameter, parameter.grad, group["lr"])
        return loss

    def _update(self, parameter: Tensor, gradient: Tensor, lr: float) -> None:
        state = self.state[parameter]
        if gradient.ndim > 2:  # a convolution's kernel is treated as a matrix
            gradient = gradient.flatten(1)
        if not state:
            state.update(step=0, exp_avg=torch.zeros_like(gradient), exp_avg_sq=torch.zeros_like(gradient))
        step = state["step"] = int(state["step"]) + 1
        mean = state["exp_avg"].lerp_(gradient, 1 - BETA1)
        if gradient.ndim < 2 or max(gradient.shape) > WIDEST:
            update = _adam(gradient, mean, state["exp_avg_sq"])
        else:
            left, right = _basis(state, "left", gradient), _basis(state, "right", gradient.T)
            update = left @ _adam(left.T @ gradient @ right, left.T @ mean @ right, state["exp_avg_sq"]) @ right.T
        step_size = lr * min(1, step / WARM_UP_STEPS) * (1 - BETA2**step) ** 0.5
        parameter.sub_(update.view_as(parameter), alpha=step_size)


def _adam(gradient: Tensor, mean: Tensor, mean_square: Tensor) -> Tensor:
    mean_square.lerp_(gradient.square(), 1 - BETA2)
    return mean / mean_square.sqrt().add_(1e-9)


def _basis(state: dict[str, Any], side: str, gradient: Tensor) -> Tensor:
    """The eigenvectors of the running covariance of the gradient's rows."""
    if side not in state:
        state[side] = gradient.new_zeros(len(gradient), len(gradient))
    covariance = state[side].addmm_(gradient, gradient.T, beta=BETA2, alpha=1 - BETA2)
    if state["step"] % NEW_BASIS_EVERY == 1 or state["step"] in (3, 10):
        # The trainer reports a loss that has diverged, with a clearer message than eigh's.
        finite = covariance.nan_to_num(0, 0, 0).double() + 1e-12 * torch.eye(len(gradient), device=gradient.device)
        state[f"{side}_basis"] = torch.linalg.eigh(finite)[1].to(gradient.dtype).contiguous()
    basis: Tensor = state[f"{side}_basis"]
    return basis
