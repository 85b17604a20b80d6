"""Proximal policy optimisation (Schulman et al., 2017), with generalised advantage estimation (GAE)."""

from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from agent.algorithm.learner import Batch, LearnerSettings
from agent.algorithm.policy import PolicyLearner, log_prob_and_entropy, standardise
from agent.algorithm.value_rescaling import ValueRescaling
from agent.model.q_network import Output, QNetwork
from feature.definition import ENCODER
from feature.settings import RECIPE, RecipeError


class PPO(PolicyLearner):
    """Makes good actions more likely, but moves no probability far from the one that played the game."""

    def loss(self, batch: Batch, output: Output) -> Tensor:
        log_prob, entropy = log_prob_and_entropy(output, batch.actions)
        ratio = (log_prob - batch.old_log_prob).exp()
        advantage, clip = standardise(batch.advantage), self.settings.clip
        policy_loss = -torch.min(ratio * advantage, ratio.clamp(1 - clip, 1 + clip) * advantage).mean()
        value_loss = functional.huber_loss(output.value, self.rescaling.apply(batch.value_target))
        return policy_loss + value_loss - self.settings.entropy * entropy

    @staticmethod
    def complete(samples: list[Any], decisions: list[Any], network: QNetwork, settings: LearnerSettings) -> None:
        """GAE: A(t) = δ(t) + γλ · A(t + 1), where δ(t) = r + γ · V(s') - V(s)."""
        if settings.multi_step > 1 or RECIPE["reward"]["normalise"] or RECIPE["reward"]["adapt"]:
            raise RecipeError("learner.multi_step, reward.normalise and reward.adapt do not work with PPO's GAE")
        states = np.array([*[sample.obs for sample in samples], samples[-1]._obs]).reshape(-1, *ENCODER.shape)
        with torch.no_grad():
            values = ValueRescaling(settings.squash).undo(network(torch.from_numpy(states)).value)[:, 0].tolist()
        advantage = 0.0
        for t, sample in reversed(list(enumerate(samples))):
            reward = -float(decisions[t].weights.dot(sample.costs).mean())
            discount = settings.discount**sample.steps * (1 - sample.done)
            delta = reward + discount * values[t + 1] - values[t]
            advantage = delta + discount * settings.gae_lambda * advantage
            sample.value_target = values[t] + advantage
            sample.advantage = 0.0 if decisions[t].explored else advantage  # the policy did not choose that action
