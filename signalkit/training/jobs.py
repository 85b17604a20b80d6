"""What training asks of a worker that holds the run's package. Each answer depends on its arguments alone."""

import functools
import importlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from signalkit.arena.env import Env
from signalkit.arena.frames import Record
from signalkit.arena.game import play
from signalkit.arena.metrics import Result
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError
from signalkit.framework.runtime import make_agent
from signalkit.training.model_file import Arrays
from signalkit.training.replay import Replay, compact
from signalkit.training.source import SLOT
from signalkit.training.teacher import Teacher


class Learned(NamedTuple):
    state: Arrays  # empty before the first update
    online: Arrays
    average: Arrays
    loss: float = 0.0

    @property
    def updates(self) -> int:
        return int(self.state.get("updates", 0))


def _module(name: str) -> Any:
    return importlib.import_module(f"{SLOT}.{name}")


def _built(build: Callable[..., Any], *args: Any) -> Any:
    try:
        return build(*args)
    except _module("feature.settings").RecipeError as error:
        raise UserError(f"the recipe's {error}") from None


@functools.cache
def _agent() -> Any:
    return _built(make_agent)


def initial_weights(seed: list[int]) -> Arrays:
    weights: Arrays = _agent().network.initial_weights(np.random.default_rng(seed))
    return weights


def collect(
    weights: Arrays,
    exploration: float,
    scenario: Scenario,
    seed: int,
    gridlock: tuple[int, int],
    teacher: Teacher | None,
) -> np.ndarray:
    """One game's samples, a row each."""
    agent, env = _agent(), Env([(scenario, seed)], gridlock)
    agent.weights, agent.exploration, agent.rng = weights, exploration, np.random.default_rng(seed)
    try:
        samples, _ = _module("workflow.train_workflow").run_episode(env, agent, None, agent.logger, teacher=teacher)
    finally:
        env.close()
    definition = _module("feature.definition")
    rows = np.array([definition.SampleData2NumpyData(sample) for sample in samples])
    return compact(rows.reshape(-1, sum(definition.WIDTHS.values())))


def learn(
    member: Learned, samples: Replay | np.ndarray, updates: int, batch: int, progress: float, seed: list[int]
) -> Learned:
    learner = _built(_module("algorithm.algorithm").build_learner, _agent().network, member.online)
    if member.state:
        learner.restore(member.state)
    rows, rng = samples.rows() if isinstance(samples, Replay) else samples, np.random.default_rng(seed)
    losses = [learner.learn(rows[rng.integers(len(rows), size=batch)], progress) for _ in range(updates)]
    online, average = learner.weights(learner.online), learner.weights(learner.average)
    return Learned(learner.state(), online, average, sum(losses) / updates)


def _exploit(observation: Record, extra_info: Record) -> Any:
    return _agent().exploit({"obs": observation, "extra_info": extra_info})


def validate(weights: Arrays, scenario: Scenario, seed: int) -> Result:
    _agent().weights = weights
    _agent().reset(None)
    return play(scenario, seed, _exploit)


def record_probes(scenario: Scenario) -> list[Record]:
    """Every eighth gate of a game with rule-breakers, accidents and closures."""
    gates = []

    def player(observation: Record, extra_info: Record) -> Any:
        gates.append(observation)
        return _exploit(observation, extra_info)

    incidents = {"random_count": 4}
    busy = {"max_step": 400, "speeding_cars_rate": 1, "traffic_accidents": incidents, "traffic_control": incidents}
    play(scenario.changed({"env_conf": busy, "demand": {"vehicles_per_hour": 1600}}), 0, player)
    return gates[::8]


def answer_probes(observations: list[Record]) -> tuple[list[Any], list[Any]]:
    """The members' Q-values and the action, for each observation."""
    looking, acting, q_values, actions = make_agent(), make_agent(), [], []
    definition = _module("feature.definition")
    for observation in observations:
        obs = looking.observation_process(observation, {}).feature.reshape(1, *definition.OBSERVATION_SHAPE)
        q_values.append(np.concatenate(looking.network.q_values(looking.weights, obs), axis=1).round(5).tolist())
        actions.append(acting.exploit({"obs": observation, "extra_info": {}}))
        looking.action_process(definition.ActData(phase_index=actions[-1][1], duration=actions[-1][2]))
    return q_values, actions
