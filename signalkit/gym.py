"""The arena as a Gymnasium environment, seen through the contestant's own features and reward."""

import itertools
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from signalkit import seeds
from signalkit.arena.game import junction_of
from signalkit.arena.metrics import load_score_weights
from signalkit.arena.scenario import load_scenario, load_suite
from signalkit.errors import UserError, import_extra, suggest
from signalkit.training import gym_jobs
from signalkit.training.recipe import load_recipe
from signalkit.training.source import build_package, check_trainable, copy_source, own_paths
from signalkit.workers import CallFailed, Worker

if TYPE_CHECKING:
    import gymnasium
else:
    gymnasium = import_extra("gymnasium", "gym")

T = TypeVar("T")
FEATURE_BOUND = 90.0  # features pass through arcsinh, which takes no float32 further


class TrafficSignalEnv(gymnasium.Env[np.ndarray, Any]):
    """A step is one decision. Each environment has its own process, so any number can be open at once."""

    def __init__(
        self,
        recipe: str | Path = "default",
        changes: dict[str, Any] | None = None,
        *,
        suite: str | Path | None = None,
        scenario: str | Path | None = None,
        signal: str | None = None,
    ) -> None:
        if suite and scenario:
            raise UserError("give suite or scenario, not both")
        settings = load_recipe(recipe, changes)
        scenarios = (
            [load_scenario(scenario, signal=signal)] if scenario else load_suite(suite or settings.training.suite)
        )
        junction = junction_of(scenarios[0])
        self.scenarios = {each.name: each for each in scenarios}
        self.actions = list(itertools.product(range(len(junction.phases)), settings.durations))  # (phase, seconds)
        self._weights = load_score_weights()
        self._playing = False
        source, weights = copy_source(), self._weights.model_dump()
        check_trainable(source)
        self._worker = Worker(build_package(source, settings.model_dump(mode="json"), junction, score_weights=weights))
        self._close = weakref.finalize(self, self._worker.close)
        size = self._call(gym_jobs.observation_size)
        self.observation_space = gymnasium.spaces.Box(-FEATURE_BOUND, FEATURE_BOUND, (size,), np.float32)
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Draws a training game. `options` may name its "scenario" and its "game" seed instead."""
        super().reset(seed=seed)
        drawn = {
            "scenario": str(self.np_random.choice(list(self.scenarios))),
            "game": int(self.np_random.integers(seeds.TRAINING.start, seeds.TRAINING.stop)),
        }
        chosen: dict[str, Any] = drawn | (options or {})
        if unknown := chosen.keys() - drawn.keys():
            raise UserError(f"options: unknown key '{min(unknown)}'; {suggest(min(unknown), drawn)}")
        if (name := chosen["scenario"]) not in self.scenarios:
            raise UserError(f"options: no scenario '{name}'; {suggest(name, self.scenarios)}")
        observation = self._call(gym_jobs.begin, self.scenarios[name], chosen["game"])
        self._playing = True
        return observation, chosen

    def step(self, action: int) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """Gridlock terminates a game, and the step limit truncates it. Then `info` holds the game's result."""
        if not self._playing:
            raise gymnasium.error.ResetNeeded("no game is running: call reset first")
        if action not in self.action_space:
            raise gymnasium.error.InvalidAction(f"an action is a whole number below {len(self.actions)}: {action!r}")
        observation, reward, result = self._call(gym_jobs.decide, *self.actions[action], self._weights)
        if result is None:
            return observation, reward, False, False, {}
        self._playing = False
        return observation, reward, result["timed_out"], not result["timed_out"], result

    def close(self) -> None:
        self._close()

    def _call(self, function: Callable[..., T], *args: Any) -> T:
        if not self._close.alive:
            raise gymnasium.error.ClosedEnvironmentError("this environment is closed; make a new one")
        try:
            return self._worker.call(function, *args)
        except CallFailed as error:
            raise type(error)(own_paths(str(error))) from None


gymnasium.register("TrafficSignal-v0", entry_point="signalkit.gym:TrafficSignalEnv")
