"""What the Gymnasium environment asks of a worker that holds a package."""

import dataclasses
from typing import Any

import numpy as np

from signalkit.arena.env import Env
from signalkit.arena.metrics import ScoreWeights
from signalkit.arena.scenario import Scenario
from signalkit.training.jobs import module, the_agent

_episode: Any = None


def observation_size() -> int:
    the_agent()  # reports a mistake in the recipe
    return int(module("feature.definition").WIDTHS["obs"])


def begin(scenario: Scenario, seed: int) -> np.ndarray:
    global _episode
    if _episode:
        _episode.env.close()
    env = Env([(scenario, seed)], trips=True)
    _episode = module("workflow.episode").Episode(env, the_agent(), None, the_agent().logger)
    return np.asarray(_episode.observe().feature)


def decide(phase: int, seconds: int, weights: ScoreWeights) -> tuple[np.ndarray, float, dict[str, Any] | None]:
    """Play on to the next gate: its features, the reward since, and the result if the game is over."""
    act_data = module("feature.definition").ActData(junction_id=0, phase_index=phase, duration=seconds)
    rewards = _episode.advance(the_agent().action_process(act_data))
    features, game = np.asarray(_episode.observe().feature), _episode.env.game
    if not _episode.over:
        return features, sum(rewards), None
    if game.timed_out:
        rewards += rewards[-1:] * (game.stage.steps - game.steps)  # or gridlock would be a way out of the costs
    with game:
        result = game.finish()
    scores = {"score": result.score(weights), "platform_score": result.platform_score}
    return features, sum(rewards), dataclasses.asdict(result) | scores
