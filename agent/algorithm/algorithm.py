"""The learners, by the name that the recipe's `learner.name` uses.

To add one, write a subclass of Learner (dqn.py is the shortest example), and list it in LEARNERS.
"""

from agent.algorithm.a2c import A2C
from agent.algorithm.dqn import DQN
from agent.algorithm.imitation import Imitation
from agent.algorithm.learner import Learner, LearnerSettings
from agent.algorithm.ppo import PPO
from agent.model.q_network import QNetwork
from feature.settings import RECIPE, pick

LEARNERS: dict[str, type[Learner]] = {"dqn": DQN, "a2c": A2C, "ppo": PPO}

SETTINGS = LearnerSettings(**RECIPE["learner"])
IMITATION = Imitation(**{key: RECIPE["teacher"][key] for key in ("weight", "temperature", "advises", "updates")})


def learner_class() -> type[Learner]:
    return pick(LEARNERS, SETTINGS.name, "learner.name")


def build_learner(network: QNetwork, settings: LearnerSettings = SETTINGS) -> Learner:
    return learner_class()(network, settings, IMITATION)
