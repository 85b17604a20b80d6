"""Looks inside a decision, for `signalkit explain` and the report. Playing does not need this file."""

from typing import Any

import numpy as np
import torch

from agent.agent import Agent, as_batch
from feature.definition import ENCODER
from feature.settings import PHASES


@torch.inference_mode()
def _q_table(agent: Agent, obs: torch.Tensor) -> np.ndarray:
    """[member, batch, phase, duration]. With two heads, a worse duration lowers its phase's value by the difference."""
    tables = []
    for member in agent.members:
        first, *others = member(obs).q_values
        shortfall = others[0] - others[0].amax(1, keepdim=True) if others else None
        table = first.reshape(len(obs), PHASES, -1)
        tables.append(table if shortfall is None else table + shortfall[:, None])
    return torch.stack(tables).numpy()


def q_values(agent: Agent, obs_data: Any) -> np.ndarray:
    """[member, phase, duration]"""
    return _q_table(agent, as_batch(obs_data))[:, 0]


def importance(agent: Agent, obs_data: Any) -> dict[str, float]:
    """By occlusion: how far the best phase's lead over the next one falls when a feature is set to 0."""
    owners = np.array([name.partition(".")[0] for name in ENCODER.inputs()])
    masks = np.array([np.ones(len(owners)), *[owners != name for name in ENCODER.features]], dtype=np.float32)
    by_phase = _q_table(agent, as_batch(obs_data) * torch.from_numpy(masks)[:, None]).max(3).mean(0)
    best = by_phase[0].argmax()
    leads = by_phase[:, best] - np.delete(by_phase, best, axis=1).max(1)
    return dict(zip(ENCODER.features, (leads[0] - leads[1:]).tolist(), strict=True))
