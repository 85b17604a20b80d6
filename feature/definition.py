"""The contest's names: the three kinds of data, the reward, and samples."""

import math
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from agent.model.q_network import READS
from feature.encoding import Encoder, locate
from feature.kaiwu import attached, create_cls
from feature.rewards import Step
from feature.road import Record
from feature.settings import DURATIONS, PHASES, RECIPE
from feature.weighting import CHOSEN, HEAD_WEIGHTS

ENCODER = Encoder(RECIPE["features"], READS)
DISCOUNT = RECIPE["learner"]["discount"]  # for each step, not each decision
WIDTHS = {
    "obs": math.prod(ENCODER.shape),
    "_obs": math.prod(ENCODER.shape),
    "act": 2,  # the phase, and the duration's place in the recipe's list
    "advice": PHASES * len(DURATIONS),  # the teacher's probability for each action; all 0 without a teacher
    "costs": len(CHOSEN),  # each term's discounted sum from obs to _obs
    "weights": len(HEAD_WEIGHTS) * len(CHOSEN),  # what each term counts for the phase, and for the duration
    "steps": 1,  # from obs to _obs
    "done": 1,
    "log_prob": 1,  # these three are for on-policy learners: the action's log-probability when it was taken,
    "advantage": 1,  # how much better than expected it turned out,
    "value_target": 1,  # and the return that followed
}
COLUMNS = {name: slice(*ends) for name, ends in zip(WIDTHS, pairwise([0, *accumulate(WIDTHS.values())]), strict=True)}
SAMPLE_WIDTH = sum(WIDTHS.values())

ObsData = create_cls("ObsData", feature=None, frame_no=None, overdue=None)
ActData = create_cls("ActData", junction_id=None, phase_index=None, duration=None, explored=None, log_prob=None)
SampleData = create_cls("SampleData", **WIDTHS)


def reward_shaping(_obs: Record, act: list[Any], agent: Any) -> tuple[float, float]:
    """One step's (phase reward, duration reward). Its terms are kept in `agent.costs` for the samples."""
    agent.last_step = Step(_obs, agent.memory, agent.last_step)
    costs = []
    for term in CHOSEN.values():
        costs.append(term(agent.last_step))
        if not math.isfinite(costs[-1]):
            raise ValueError(f"the reward term {locate(term)} returned {costs[-1]}")
    agent.costs.append(costs)
    phase_cost, duration_cost = agent.term_weights.dot(costs).tolist()
    return -phase_cost, -duration_cost


@attached
def sample_process(list_game_data: list[Any]) -> list[Any]:
    """A game's samples, from the Frames that agent/workflow/episode.py made of its decisions.

    A sample spans up to `learner.multi_step` decisions, and stops before a random one. The step limit is not
    a terminal state, so the last decision gives no sample, unless gridlock ended the game.
    """
    frames, last = list_game_data, len(list_game_data) - 1
    samples = []
    for start in range(last + frames[last].gridlock):
        first, end, furthest = frames[start], start + 1, min(start + RECIPE["learner"]["multi_step"], last)
        while end < furthest and not frames[end].explored:
            end += 1
        costs = np.array([row for frame in frames[start:end] for row in frame.costs])
        total = DISCOUNT ** np.arange(len(costs)) @ costs
        if done := end > last:
            total += costs[-1] * DISCOUNT ** len(costs) / (1 - DISCOUNT)  # the jam is charged for as if it went on
        samples.append(
            SampleData(
                obs=first.obs,
                _obs=frames[min(end, last)].obs,
                act=[first.phase, min(range(len(DURATIONS)), key=lambda i: abs(DURATIONS[i] - first.duration))],
                advice=first.advice,
                costs=total,
                weights=first.weights.ravel(),
                steps=len(costs),
                done=int(done),
                log_prob=first.log_prob,
                advantage=0.0,
                value_target=0.0,
            )
        )
    return samples


@attached
def SampleData2NumpyData(g_data: Any) -> np.ndarray:
    row = np.empty(SAMPLE_WIDTH, dtype=np.float32)
    for name, columns in COLUMNS.items():
        value = getattr(g_data, name)
        row[columns] = value.detach().cpu().numpy() if hasattr(value, "cpu") else value  # a tensor may be on a GPU
    return row


@attached
def NumpyData2SampleData(s_data: np.ndarray) -> Any:
    return SampleData(**{name: s_data[columns] for name, columns in COLUMNS.items()})
