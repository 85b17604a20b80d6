"""Imitation of a teacher, as in DAgger (Ross et al., 2011): the teacher labels the student's own games."""

from dataclasses import dataclass

from torch import Tensor
from torch.nn import functional

from agent.model.q_network import Output
from feature.settings import PHASES


@dataclass(frozen=True, kw_only=True)
class Imitation:
    """The fields are those of the recipe's `teacher` table."""

    weight: float
    temperature: float
    advises: float
    updates: int

    def loss(self, output: Output, advice: Tensor, progress: float, updates: int) -> Tensor | float:
        """The cross-entropy between the teacher's choice and the network's. Its weight fades to 0."""
        faded = min(progress / self.advises, (updates + 1) / self.updates)
        if faded >= 1 or not advice.any():
            return 0.0
        table = advice.reshape(len(advice), PHASES, -1)
        labels = [advice] if len(output.advantages) == 1 else [table.sum(2), table.sum(1)]
        heads = zip(output.advantages, labels, strict=True)
        cross_entropy = sum(functional.cross_entropy(head / self.temperature, label) for head, label in heads)
        return self.weight * (1 - faded) * cross_entropy
