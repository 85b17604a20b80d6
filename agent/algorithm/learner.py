"""What every learner shares: the batch, the optimiser's step, and the target and averaged networks."""

import copy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from agent.algorithm.imitation import Imitation
from agent.algorithm.soap import Soap
from agent.algorithm.value_rescaling import ValueRescaling
from agent.model.q_network import Arrays, Output, QNetwork, to_choices
from feature.definition import COLUMNS, ENCODER
from feature.weighting import CHOSEN, Balancing

OPTIMIZERS: dict[str, Any] = {"soap": Soap, "adam": torch.optim.Adam, "rmsprop": torch.optim.RMSprop}
MAX_GRADIENT_NORM = 10.0


@dataclass(frozen=True, kw_only=True)
class LearnerSettings:
    """The recipe's `learner` table. conf/recipes/default.yaml explains each setting."""

    name: str
    discount: float
    multi_step: int
    batch: int
    optimizer: str
    rate: float
    rate_decay: float
    weight_decay: float
    averaging: float
    squash: bool
    target: str
    tau: float
    hard_update_every: int
    gap: float
    huber: float
    entropy: float
    clip: float
    gae_lambda: float


class Batch(NamedTuple):
    obs: Tensor
    next_obs: Tensor
    actions: list[Tensor]  # each head's choice, [batch, 1]
    rewards: list[Tensor]  # each head's reward, [batch, 1]
    discount: Tensor  # [batch, 1]: the factor on the next state's value; 0 after a terminal step
    advice: Tensor  # [batch, actions]: the teacher's probabilities
    old_log_prob: Tensor  # this and the next two are for on-policy learners, [batch, 1]
    advantage: Tensor
    value_target: Tensor


class Learner:
    """Trains one member. A subclass only has to define `loss`."""

    on_policy = False  # if True, it gets only its own latest games, and the teacher never plays for it

    def __init__(self, network: QNetwork, settings: LearnerSettings, imitation: Imitation) -> None:
        self.settings, self.imitation = settings, imitation
        self.online = copy.deepcopy(network)
        self.target = copy.deepcopy(network).requires_grad_(False)
        self.average = copy.deepcopy(network).requires_grad_(False)  # steadier than `online`, so this one is kept
        self.optimizer = OPTIMIZERS[settings.optimizer](self.online.parameters(), lr=settings.rate)
        self.rescaling = ValueRescaling(settings.squash)
        self.balancing = Balancing()
        self.updates = 0
        networks = self.online, self.target, self.average
        self._online, self._target, self._average = (list(each.state_dict().values()) for each in networks)

    def loss(self, batch: Batch, output: Output) -> Tensor:
        """`output` is the online network's, for `batch.obs`."""
        raise NotImplementedError

    @staticmethod
    def explore(output: Output, epsilon: float, rng: np.random.Generator) -> tuple[list[int], float, bool]:
        """In a training game: each head's choice, its log-probability, and whether it was random. Epsilon-greedy."""
        if rng.random() < epsilon:
            return [int(rng.integers(head.shape[1])) for head in output.advantages], 0.0, True
        return [int(head.argmax()) for head in output.advantages], 0.0, False

    @staticmethod
    def complete(samples: list[Any], decisions: list[Any], network: QNetwork, settings: LearnerSettings) -> None:
        """Fill in the fields that need the whole game, in order."""

    def learn(self, rows: np.ndarray, progress: float = 1.0) -> dict[str, float]:
        """One gradient step on a matrix of flattened samples. `progress` goes from 0 to 1 during training."""
        table = torch.from_numpy(rows).float()
        output = self.online.train()(table[:, COLUMNS["obs"]].reshape(-1, *ENCODER.shape).contiguous())
        self.online.eval()
        batch = self.batch(table, heads=len(output.advantages))
        loss = self.loss(batch, output) + self.imitation.loss(output, batch.advice, progress, self.updates)

        learning_rate = self.settings.rate * (1 - progress * self.settings.rate_decay)
        self.optimizer.param_groups[0]["lr"] = learning_rate
        self.optimizer.zero_grad()
        loss.backward()
        parameters = self.optimizer.param_groups[0]["params"]
        nn.utils.clip_grad_norm_(parameters, MAX_GRADIENT_NORM)
        self.optimizer.step()
        self.updates += 1
        for parameter in parameters:  # decoupled weight decay, as in AdamW
            parameter.data.mul_(1 - learning_rate * self.settings.weight_decay * parameter.requires_grad)
        self._follow_online()
        return {"loss": loss.item(), "q_value": self.best_value(output).mean().item()}

    def best_value(self, output: Output) -> Tensor:
        """For the learning curves."""
        return output.q_values[0].amax(1)

    def batch(self, table: Tensor, heads: int) -> Batch:
        field = {name: table[:, columns] for name, columns in COLUMNS.items()}
        balance = self.balancing.update((field["costs"].abs() / field["steps"]).mean(0).numpy(), self.updates)
        costs = field["costs"] * torch.from_numpy(balance).float()
        rewards = [-(costs * weights).sum(1, keepdim=True) for weights in field["weights"].split(len(CHOSEN), dim=1)]
        phase, duration_index = field["act"].long().split(1, dim=1)
        return Batch(
            obs=field["obs"].reshape(-1, *ENCODER.shape),
            next_obs=field["_obs"].reshape(-1, *ENCODER.shape).contiguous(),
            actions=to_choices(phase, duration_index, heads),
            rewards=rewards[:heads],
            discount=self.settings.discount ** field["steps"] * (1 - field["done"]),
            advice=field["advice"],
            old_log_prob=field["log_prob"],
            advantage=field["advantage"],
            value_target=field["value_target"],
        )

    def _follow_online(self) -> None:
        polyak_update(self._average, self._online, max(self.settings.averaging, 10 / (self.updates + 10)))
        if not self.settings.hard_update_every:
            polyak_update(self._target, self._online, self.settings.tau)
        elif self.updates % self.settings.hard_update_every == 0:
            polyak_update(self._target, self._online, 1)

    def state(self) -> Arrays:
        """Everything that is needed to continue learning, as plain arrays."""
        arrays = {"updates": np.array(self.updates)} | {name: v.copy() for name, v in self.balancing.state.items()}
        for role, tensors in (("online", self._online), ("target", self._target), ("average", self._average)):
            arrays |= {f"{role}/{index}": tensor.numpy().copy() for index, tensor in enumerate(tensors)}
        for index, values in self.optimizer.state_dict()["state"].items():
            arrays |= {f"optimizer/{index}/{key}": torch.as_tensor(v).numpy().copy() for key, v in values.items()}
        return arrays

    def restore(self, state: Arrays) -> None:
        self.updates = int(state["updates"])
        self.balancing.state = {name: state[name].copy() for name in self.balancing.state}
        for role, tensors in (("online", self._online), ("target", self._target), ("average", self._average)):
            for index, tensor in enumerate(tensors):
                tensor.copy_(torch.tensor(state[f"{role}/{index}"]))
        parameters = self.optimizer.param_groups[0]["params"]
        for name, array in state.items():
            if name.startswith("optimizer/"):
                _, number, key = name.split("/")
                self.optimizer.state[parameters[int(number)]][key] = torch.tensor(array)


def polyak_update(followers: list[Tensor], leaders: list[Tensor], tau: float) -> None:
    """follower ← (1 - tau) · follower + tau · leader. Counters, such as batch norm's, are copied."""
    for follower, leader in zip(followers, leaders, strict=True):
        if follower.is_floating_point():
            follower.lerp_(leader, tau)
        else:
            follower.copy_(leader)
