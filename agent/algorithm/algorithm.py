"""The learners. Each trains one member; a batch is a matrix whose rows are flattened samples."""

from typing import NamedTuple

import numpy as np
import torch
from torch.nn import functional

from agent.algorithm.soap import Soap
from agent.model.model import Network, Weights
from feature.definition import COLUMNS, DISCOUNT, OBSERVATION_SHAPE
from feature.settings import RECIPE, pick
from feature.weighting import Weighting

SETTINGS, TEACHER = RECIPE["learner"], RECIPE["teacher"]


class Batch(NamedTuple):
    obs: torch.Tensor
    next_obs: torch.Tensor
    choices: list[torch.Tensor]  # for each head, [batch, 1]
    advice: list[torch.Tensor]  # the same for the teacher's action; negative where there was none
    rewards: torch.Tensor  # [batch, head]
    discount: torch.Tensor  # [batch, 1]: on the next state's value; 0 at a terminal one


def squash(value: torch.Tensor) -> torch.Tensor:
    """Values are learned on a square-root scale, or a jam's would drown the small differences of light traffic."""
    return value.sign() * ((value.abs() + 1).sqrt() - 1) if SETTINGS["squash"] else value


def unsquash(value: torch.Tensor) -> torch.Tensor:
    return value * (value.abs() + 2) if SETTINGS["squash"] else value


class Learner:
    def __init__(self, network: Network, weights: Weights) -> None:
        self.network = network
        self.shapes = {name: array.shape for name, array in weights.items()}
        # All weights in one vector make the optimiser's step and each average a single operation.
        self.online = torch.cat([torch.tensor(array).flatten() for array in weights.values()]).requires_grad_()
        self.target, self.average = self.online.detach().clone(), self.online.detach().clone()
        self.optimizer = self._optimizer()
        self.weighting = Weighting()
        self.updates = 0
        self.imitation = 0.0

    def _optimizer(self) -> Soap | torch.optim.Optimizer:
        if SETTINGS["optimizer"] == "soap":  # a layer's bias follows its weights, as one more row
            layers = [(inputs + 1, outputs) for inputs, outputs in self.network.layers.values()]
            return Soap(self.online, layers, SETTINGS["rate"])
        kind = torch.optim.Adam if SETTINGS["optimizer"] == "adam" else torch.optim.RMSprop
        return kind([self.online], lr=SETTINGS["rate"])

    def loss(self, batch: Batch) -> torch.Tensor:
        raise NotImplementedError

    def imitation_loss(self, scores: torch.Tensor, advice: torch.Tensor) -> torch.Tensor | float:
        """Draws the best score towards the teacher's choice."""
        if not self.imitation:
            return 0.0
        losses = functional.cross_entropy(scores, advice[:, 0].clamp(min=-1), ignore_index=-1, reduction="none")
        return self.imitation * losses.mean()

    def named(self, vector: torch.Tensor) -> Weights:
        parts = vector.split([rows * columns for _, rows, columns in self.shapes.values()])
        return {name: part.view(shape[1:]) for (name, shape), part in zip(self.shapes.items(), parts, strict=True)}

    def weights(self, vector: torch.Tensor) -> Weights:
        """`online` or `average`, for acting."""
        return {name: part.numpy()[None].copy() for name, part in self.named(vector.detach()).items()}

    def batch(self, rows: np.ndarray) -> Batch:
        table = torch.from_numpy(rows).float()
        field = {name: table[:, columns] for name, columns in COLUMNS.items()}
        weights = self.weighting.update((field["costs"].abs() / field["steps"]).mean(0).numpy(), self.updates)
        return Batch(
            obs=field["obs"].reshape(-1, *OBSERVATION_SHAPE).contiguous(),
            next_obs=field["_obs"].reshape(-1, *OBSERVATION_SHAPE).contiguous(),
            choices=self.network.choices(*field["act"].long().split(1, dim=1)),
            advice=self.network.choices(*field["advice"].long().split(1, dim=1)),
            rewards=-field["costs"] @ torch.from_numpy(weights.T).float(),
            discount=DISCOUNT ** field["steps"] * (1 - field["done"]),
        )

    def learn(self, rows: np.ndarray, progress: float = 1.0) -> float:
        """One gradient step, `progress` of the way through training. Returns the loss."""
        rate = self.optimizer.param_groups[0]["lr"] = SETTINGS["rate"] * (1 - progress * SETTINGS["rate_decay"])
        weaned = min(progress / TEACHER["advises"], (self.updates + 1) / TEACHER["updates"], 1)
        self.imitation = TEACHER["weight"] * (1 - weaned)
        loss = self.loss(self.batch(rows))
        self.online.grad = None
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.online, 10.0, foreach=False)
        self.optimizer.step()
        self.updates += 1
        online = self.online.detach().mul_(1 - rate * SETTINGS["weight_decay"])
        self.average.lerp_(online, max(SETTINGS["averaging"], 10 / (self.updates + 10)))
        if not SETTINGS["hard_update_every"]:
            self.target.lerp_(online, SETTINGS["tau"])
        elif self.updates % SETTINGS["hard_update_every"] == 0:
            self.target.copy_(online)
        return loss.item()

    def state(self) -> dict[str, np.ndarray]:
        """All that is needed to go on learning."""
        tensors = {"online": self.online.detach(), "target": self.target, "average": self.average}
        tensors |= {f"optimizer/{name}": value for name, value in self.optimizer.state[self.online].items()}
        arrays = {name: np.array(value) for name, value in {**self.weighting.state, "updates": self.updates}.items()}
        return arrays | {name: torch.as_tensor(value).numpy().copy() for name, value in tensors.items()}

    def restore(self, state: dict[str, np.ndarray]) -> None:
        for name in ("online", "target", "average"):
            getattr(self, name).detach().copy_(torch.tensor(state[name]))
        self.optimizer.state[self.online] = {
            name.removeprefix("optimizer/"): torch.tensor(value) for name, value in state.items() if "/" in name
        }
        self.weighting.state = {name: state[name].copy() for name in self.weighting.state}
        self.updates = int(state["updates"])


class DQN(Learner):
    """`learner.target` says who judges the next state: the online net (none), the target net, or both (double)."""

    def loss(self, batch: Batch) -> torch.Tensor:
        q_values, online = self.network.q_values, self.named(self.online)
        with torch.no_grad():
            judged = q_values(online if SETTINGS["target"] == "none" else self.named(self.target), batch.next_obs)
            choosing = q_values(online, batch.next_obs) if SETTINGS["target"] == "double" else judged
        loss = torch.zeros(())
        for head, q in enumerate(q_values(online, batch.obs)):
            next_q = judged[head].gather(1, choosing[head].argmax(1, keepdim=True))
            target = squash(batch.rewards[:, head, None] + batch.discount * unsquash(next_q))
            taken = q.gather(1, batch.choices[head])
            # Advantage learning: widening the gap to the best action keeps errors in Q from changing the choice.
            target -= SETTINGS["gap"] * (q.amax(1, keepdim=True) - taken).detach()
            loss = loss + functional.huber_loss(taken, target, delta=SETTINGS["huber"])
            loss = loss + self.imitation_loss(q / TEACHER["temperature"], batch.advice[head])
        return loss


class A2C(Learner):
    """The network's advantages serve as the policy's logits, and its value as the critic."""

    def loss(self, batch: Batch) -> torch.Tensor:
        online = self.named(self.online)
        value, heads = self.network.forward(online, batch.obs)
        with torch.no_grad():
            next_value, _ = self.network.forward(online, batch.next_obs)
            returns = squash(batch.rewards[:, : len(heads)] + batch.discount * unsquash(next_value))
            advantages = returns - value
            advantages = (advantages - advantages.mean(0)) / (advantages.std(0, unbiased=False) + 1e-6)
        loss = functional.huber_loss(value, returns.mean(1, keepdim=True))
        for head, logits in enumerate(heads):
            log_policy = logits.log_softmax(1)
            entropy = -(log_policy.exp() * log_policy).sum(1).mean()
            gain = (log_policy.gather(1, batch.choices[head]) * advantages[:, head, None]).mean()
            loss = loss - gain - SETTINGS["entropy"] * entropy + self.imitation_loss(logits, batch.advice[head])
        return loss


LEARNERS: dict[str, type[Learner]] = {"dqn": DQN, "a2c": A2C}


def build_learner(network: Network, weights: Weights) -> Learner:
    return pick(LEARNERS, SETTINGS["name"], "learner.name")(network, weights)
