"""What A2C and PPO share. They use the network's advantages as the policy's logits, and its value as the critic."""

import numpy as np
from torch import Tensor

from agent.algorithm.learner import Learner
from agent.model.q_network import Output


class PolicyLearner(Learner):
    on_policy = True

    @staticmethod
    def explore(output: Output, epsilon: float, rng: np.random.Generator) -> tuple[list[int], float, bool]:
        """A draw from the policy, by the Gumbel-max trick."""
        heads = [logits[0].log_softmax(0).numpy() for logits in output.advantages]
        choices = [int(np.argmax(head + rng.gumbel(size=len(head)))) for head in heads]
        return choices, float(sum(head[choice] for head, choice in zip(heads, choices, strict=True))), False

    def best_value(self, output: Output) -> Tensor:
        return output.value


def log_prob_and_entropy(output: Output, actions: list[Tensor]) -> tuple[Tensor, Tensor]:
    """The log-probability of each action, [batch, 1], and the policy's mean entropy."""
    log_prob, entropy = output.value.new_zeros(()), output.value.new_zeros(())
    for logits, action in zip(output.advantages, actions, strict=True):
        log_policy = logits.log_softmax(1)
        log_prob = log_prob + log_policy.gather(1, action)
        entropy = entropy - (log_policy.exp() * log_policy).sum(1).mean()
    return log_prob, entropy


def standardise(advantage: Tensor) -> Tensor:
    return (advantage - advantage.mean()) / (advantage.std(unbiased=False) + 1e-6)
