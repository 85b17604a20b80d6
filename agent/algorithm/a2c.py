"""Advantage actor-critic (Mnih et al., 2016)."""

import torch
from torch import Tensor
from torch.nn import functional

from agent.algorithm.learner import Batch
from agent.algorithm.policy import PolicyLearner, log_prob_and_entropy, standardise
from agent.model.q_network import Output


class A2C(PolicyLearner):
    """Makes an action more likely if its n-step return was higher than the critic expected."""

    def loss(self, batch: Batch, output: Output) -> Tensor:
        with torch.no_grad():
            next_value = self.rescaling.undo(self.online(batch.next_obs).value)
            returns = self.rescaling.apply(torch.stack(batch.rewards).mean(0) + batch.discount * next_value)
            advantage = standardise(returns - output.value)
        log_prob, entropy = log_prob_and_entropy(output, batch.actions)
        policy_loss = -(log_prob * advantage).mean()
        value_loss = functional.huber_loss(output.value, returns)
        return policy_loss + value_loss - self.settings.entropy * entropy
