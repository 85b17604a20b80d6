"""DQN (Mnih et al., 2015) and Double DQN (van Hasselt et al., 2016)."""

import torch
from torch import Tensor
from torch.nn import functional

from agent.algorithm.advantage_learning import gap_penalty
from agent.algorithm.learner import Batch, Learner
from agent.model.q_network import Output


class DQN(Learner):
    """Learns Q(s, a) towards r + γ · max Q(s', a'), where Q(s', a') comes from a target network."""

    def loss(self, batch: Batch, output: Output) -> Tensor:
        loss = torch.zeros(())
        heads = zip(output.q_values, batch.actions, batch.rewards, self.next_values(batch.next_obs), strict=True)
        for q_values, action, reward, next_value in heads:
            td_target = self.rescaling.apply(reward + batch.discount * self.rescaling.undo(next_value))
            td_target -= gap_penalty(q_values, action, self.settings.gap)
            loss += functional.huber_loss(q_values.gather(1, action), td_target, delta=self.settings.huber)
        return loss

    @torch.no_grad()
    def next_values(self, next_obs: Tensor) -> list[Tensor]:
        """In Double DQN the online network chooses the next action, and the target network gives its value."""
        evaluator = self.online if self.settings.target == "none" else self.target
        values = evaluator(next_obs).q_values
        choosing = self.online(next_obs).q_values if self.settings.target == "double" else values
        return [q.gather(1, chooser.argmax(1, keepdim=True)) for q, chooser in zip(values, choosing, strict=True)]
