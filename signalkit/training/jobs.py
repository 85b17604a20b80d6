"""What training asks of a worker that holds the run's package. Each answer depends on its arguments alone."""

import contextlib
import dataclasses
import importlib
from collections.abc import Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from signalkit.arena.env import Env
from signalkit.arena.frames import Record
from signalkit.arena.game import junction_of, play
from signalkit.arena.metrics import Result
from signalkit.arena.scenario import Scenario
from signalkit.baselines import Baseline
from signalkit.errors import UserError
from signalkit.framework.runtime import make_agent
from signalkit.training import format_1
from signalkit.training.model_file import Arrays, Model
from signalkit.training.replay import Replay, compact
from signalkit.training.source import SLOT
from signalkit.training.teacher import Lesson
from signalkit.training.transfer import Shapes, other_code_hint, transfer

_agents: WeakKeyDictionary[Any, Any] = WeakKeyDictionary()


class Declared(NamedTuple):
    """What the package's parts say of themselves."""

    inputs: list[str]
    ties: dict[str, str]
    on_policy: bool


class Learned(NamedTuple):
    state: Arrays  # empty before the first update
    online: Arrays  # this and `average` are an ensemble of one
    average: Arrays
    metrics: dict[str, float] = {}

    @property
    def updates(self) -> int:
        return int(self.state.get("updates", 0))


class Played(NamedTuple):
    rows: np.ndarray  # a sample each
    rewards: dict[str, float]  # from each term, for 1,000 steps


def module(name: str) -> Any:
    return importlib.import_module(f"{SLOT}.{name}")


@contextlib.contextmanager
def _recipe_errors() -> Iterator[None]:
    try:
        yield
    except module("feature.settings").RecipeError as error:
        raise UserError(f"the recipe's {error}") from None


def the_agent() -> Any:
    """One agent serves every job of a package."""
    with _recipe_errors():
        key = module("agent")
        if key not in _agents:
            _agents[key] = make_agent()
    return _agents[key]


def _seed_torch(seed: list[int]) -> None:
    import torch

    torch.default_generator.manual_seed(int(np.random.default_rng(seed).integers(2**62)))


def declare() -> Declared:
    agent, encoder, q_network = the_agent(), module("feature.definition").ENCODER, module("model.q_network")
    with _recipe_errors():
        agent.members[0].check(encoder.shape)
        on_policy = module("algorithm.algorithm").learner_class().on_policy
    ties = {each.tied_to: f"`{name}` feature" for name, each in encoder.features.items() if each.tied_to}
    if q_network.READS == "lanes" or not q_network.NETWORK.any_phases:
        ties[q_network.READS] = f"{q_network.SETTINGS['name']} network"
    return Declared(encoder.inputs(), ties, on_policy)


def _ensemble_of_one(arrays: Arrays) -> Arrays:
    return {name: array[None] for name, array in arrays.items()}


def initial_weights(seed: list[int], start: Model | None = None) -> Arrays:
    """Random ones, or those of `start`, which has one member."""
    the_agent()
    encoder, q_network = module("feature.definition").ENCODER, module("model.q_network")
    _seed_torch(seed)
    fresh: Arrays = q_network.QNetwork(encoder.shape).arrays()
    if not start:
        return _ensemble_of_one(fresh)

    def shapes_for(features: int, durations: int) -> Shapes:
        return {name: tuple(v.shape) for name, v in q_network.build_module(features, durations).state_dict().items()}

    theirs, weights, inputs = start.settings, start.weights, start.inputs
    if start.format == 1:
        weights = format_1.upgrade_weights(weights)
        with _recipe_errors():
            inputs = type(encoder)(theirs.features, theirs.network.reads).inputs()
    if set(inputs).isdisjoint(encoder.inputs()):
        raise UserError("it has no input in common with this run. Keep its network.reads and some of its features")
    old = {name: array[0] for name, array in weights.items()}
    durations = theirs.durations, module("feature.settings").DURATIONS
    hint = other_code_hint(start)
    return _ensemble_of_one(transfer(old, fresh, shapes_for, (inputs, encoder.inputs()), durations, hint))


def collect(
    weights: Arrays, exploration: float, scenario: Scenario, seed: int, gridlock: tuple[int, int], lesson: Lesson | None
) -> Played:
    """One training game."""
    agent, env, definition = the_agent(), Env([(scenario, seed)], gridlock), module("feature.definition")
    agent.weights, agent.exploration, agent.rng = weights, exploration, np.random.default_rng(seed)
    teacher = lesson.teacher(scenario, seed) if lesson else None
    with contextlib.closing(env), _recipe_errors():
        samples, _ = module("workflow.episode").run_episode(env, agent, None, agent.logger, teacher=teacher)
    rows = np.array([definition.SampleData2NumpyData(sample) for sample in samples]).reshape(
        -1, definition.SAMPLE_WIDTH
    )
    costs, term_weights, steps = (rows[:, definition.COLUMNS[name]] for name in ("costs", "weights", "steps"))
    rewards = -1000 * (costs * term_weights[:, : costs.shape[1]]).sum(0) / max(steps.sum(), 1)
    return Played(compact(rows), dict(zip(definition.CHOSEN, rewards.tolist(), strict=True)))


def learn(
    member: Learned, samples: Replay | np.ndarray, updates: int, rate_factor: float, progress: float, seed: list[int]
) -> Learned:
    agent, algorithm = the_agent(), module("algorithm.algorithm")
    agent.weights = member.online
    settings = dataclasses.replace(algorithm.SETTINGS, rate=algorithm.SETTINGS.rate * rate_factor)
    learner = algorithm.build_learner(agent.members[0], settings)
    if member.state:
        learner.restore(member.state)
    _seed_torch(seed)
    rows, rng = samples.rows() if isinstance(samples, Replay) else samples, np.random.default_rng(seed)
    steps = [
        learner.learn(rows.take(rng.integers(len(rows), size=settings.batch), 0), progress) for _ in range(updates)
    ]
    online, average = (_ensemble_of_one(each.arrays()) for each in (learner.online, learner.average))
    return Learned(learner.state(), online, average, {name: sum(s[name] for s in steps) / updates for name in steps[0]})


def exploit(observation: Record, extra_info: Record) -> Any:
    return the_agent().exploit({"obs": observation, "extra_info": extra_info})


def validate(player: Arrays | Baseline, scenario: Scenario, seed: int, trips: bool) -> Result:
    if isinstance(player, Baseline):
        return play(scenario, seed, player.player(junction_of(scenario), seed), trips=trips)
    the_agent().weights = player
    the_agent().reset(None)
    return play(scenario, seed, exploit, trips=trips)
