"""Asking a player why it decided as it did. This runs in the worker process that holds the player.

Our agents tell their votes, Q-values and features. Runs of release 0.1 tell less, and other players tell nothing.
"""

import contextlib
import sys
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from signalkit.arena.frames import FRAMES_PER_STEP, Record
from signalkit.arena.game import OWN_PROGRAMME, Action, junction_of
from signalkit.arena.scenario import Scenario
from signalkit.leaderboard.outcome import RecordingPlayer, Vote

if TYPE_CHECKING:
    from signalkit.baselines import Baseline


@dataclass(frozen=True)
class Explanation:
    """One decision: the phase and seconds that were sent, and what the player can tell about them."""

    step: int
    previous_phase: int
    phase: int
    seconds: int
    votes: list[Vote] = field(default_factory=list)  # each member's (phase, seconds)
    reason: str | None = None  # "vote", "tie" or "red cap"
    q_values: np.ndarray | None = None  # [member, phase], each phase at its best duration
    importance: dict[str, float] = field(default_factory=dict)  # by feature, the largest effect first


def agent_module(name: str) -> Any:
    from signalkit.framework.runtime import active_slot

    return active_slot().module(name)


class Probe(RecordingPlayer):
    """A player that can explain its latest decision."""

    def __init__(self, baseline: "Baseline | None", scenario: Scenario, seed: int) -> None:
        super().__init__(baseline, scenario, seed)
        self._phases = len(junction_of(scenario).phases)
        self.observation: Record = {}  # at the latest decision
        self.agent: Any = getattr(self._player, "agent", None) if "agent_diy.vote" in sys.modules else None
        if self.agent:  # listen in, since a second call would change the agent's memory
            self._observation_process, self.agent.observation_process = self.agent.observation_process, self._observe

    def _observe(self, *args: Any, **kwargs: Any) -> Any:
        self._obs_data = self._observation_process(*args, **kwargs)
        return self._obs_data

    def __call__(self, observation: Record, extra_info: Record) -> Action:
        action = super().__call__(observation, extra_info)
        if observation["legal_action"][0] and action is not OWN_PROGRAMME:
            self.observation = observation
        return action

    def explain(self) -> Explanation:
        latest = self.decisions[-1]
        previous = self.decisions[-2].action[1] if len(self.decisions) > 1 else 0
        told: dict[str, Any] = {"votes": latest.votes}
        if self.agent:
            with contextlib.suppress(Exception):  # the contestant's edits may break this, and the agent still plays
                told |= self._ask() if hasattr(self.agent, "last_decision") else self._ask_old_agent(latest.votes)
        step = self.observation["frame_state"]["frame_no"] // FRAMES_PER_STEP
        return Explanation(step, int(previous), int(latest.action[1]), int(latest.action[2]), **told)

    def _ask(self) -> dict[str, Any]:
        decision, explain = self.agent.last_decision, agent_module("explain")
        effects = explain.importance(self.agent, self._obs_data)
        return {
            "votes": [(int(phase), int(seconds)) for phase, seconds in decision.votes],
            "reason": decision.reason,
            "q_values": self._by_phase(explain.q_values(self.agent, self._obs_data)),
            "importance": dict(sorted(effects.items(), key=lambda pair: -abs(pair[1]))),
        }

    def _ask_old_agent(self, votes: list[Vote]) -> dict[str, Any]:
        """Release 0.1 keeps only its votes, and none under the red cap. Its network can be asked again."""
        counts = list(Counter(phase for phase, _ in votes).values())
        reason = "red cap" if not votes else "tie" if counts.count(max(counts)) > 1 else "vote"
        obs = self._obs_data.feature.reshape(1, *agent_module("feature.definition").OBSERVATION_SHAPE)
        return {"reason": reason, "q_values": self._by_phase(self.agent.network.q_values(self.agent.weights, obs)[0])}

    def _by_phase(self, q_values: np.ndarray) -> np.ndarray:
        return q_values.astype(float).reshape(len(q_values), self._phases, -1).max(-1)
