"""Advantage learning (Bellemare et al., 2016). The recipe calls its α `learner.gap`."""

from torch import Tensor


def gap_penalty(q_values: Tensor, action: Tensor, alpha: float) -> Tensor:
    """α · (max Q - Q(a)), to subtract from the target. It widens the gap between the best action and the others,
    so that small errors in Q change fewer decisions. With α = 0 it does nothing.
    """
    return alpha * (q_values.amax(1, keepdim=True) - q_values.gather(1, action)).detach()
