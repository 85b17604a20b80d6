"""The contest's names: the three kinds of data, the reward, and samples."""

import math
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from feature.encoding import observation_shape
from feature.kaiwu import attached, create_cls
from feature.rewards import Step
from feature.road import Record
from feature.settings import DURATIONS, RECIPE
from feature.weighting import CHOSEN, WEIGHTS

OBSERVATION_SHAPE = observation_shape()
DISCOUNT = RECIPE["learner"]["discount"]  # for each step, not each decision
WIDTHS = {
    "obs": math.prod(OBSERVATION_SHAPE),
    "_obs": math.prod(OBSERVATION_SHAPE),
    "act": 2,  # the phase, and the duration's place in the recipe's list
    "advice": 2,  # the same for what a teacher would have done; -1 without one
    "costs": len(CHOSEN),  # each term's discounted sum from obs to _obs
    "steps": 1,
    "done": 1,
}
COLUMNS = {name: slice(*ends) for name, ends in zip(WIDTHS, pairwise([0, *accumulate(WIDTHS.values())]), strict=True)}

ObsData = create_cls("ObsData", feature=None, frame_no=None, overdue=None)
ActData = create_cls("ActData", junction_id=None, phase_index=None, duration=None, explored=None)
SampleData = create_cls("SampleData", **WIDTHS)


def reward_shaping(_obs: Record, act: list[Any], agent: Any) -> tuple[float, float]:
    """One step's (phase reward, duration reward). Its terms are kept in `agent.costs` for the samples."""
    agent.last_step = Step(_obs, agent.memory, agent.last_step)
    costs = [function(agent.last_step) for function in CHOSEN.values()]
    agent.costs.append(costs)
    phase_reward, duration_reward = (WEIGHTS @ costs).tolist()
    return -phase_reward, -duration_reward


@attached
def sample_process(list_game_data: list[Any]) -> list[Any]:
    """A game's samples, from its decisions: Frames of obs, act, advice, explored, costs (by step) and gridlock.

    A sample spans up to `learner.multi_step` decisions, and stops before a random one. The step limit is not
    a terminal state, so the last decision gives no sample, unless gridlock ended the game.
    """
    frames, last = list_game_data, len(list_game_data) - 1
    samples = []
    for start in range(last + frames[last].gridlock):
        end, furthest = start + 1, min(start + RECIPE["learner"]["multi_step"], last)
        while end < furthest and not frames[end].explored:
            end += 1
        costs = np.array([row for frame in frames[start:end] for row in frame.costs])
        total = DISCOUNT ** np.arange(len(costs)) @ costs
        if done := end > last:
            total += costs[-1] * DISCOUNT ** len(costs) / (1 - DISCOUNT)  # the jam is charged for as if it went on
        samples.append(
            SampleData(
                obs=frames[start].obs,
                _obs=frames[min(end, last)].obs,
                act=_indices(frames[start].act),
                advice=_indices(frames[start].advice) if frames[start].advice else [-1, -1],
                costs=total,
                steps=len(costs),
                done=int(done),
            )
        )
    return samples


def _indices(act: list[int]) -> list[int]:
    _, phase, duration = act
    return [phase, min(range(len(DURATIONS)), key=lambda index: abs(DURATIONS[index] - duration))]


@attached
def SampleData2NumpyData(g_data: Any) -> np.ndarray:
    return np.concatenate([np.asarray(getattr(g_data, name), dtype=np.float32) for name in WIDTHS], axis=None)


@attached
def NumpyData2SampleData(s_data: np.ndarray) -> Any:
    return SampleData(**{name: s_data[columns] for name, columns in COLUMNS.items()})
