"""One entry's game, as a worker process plays it."""

import contextlib
import copy
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from signalkit.arena.frames import Record
from signalkit.arena.game import OWN_PROGRAMME, Action, Player, junction_of, play
from signalkit.arena.metrics import Result
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError

if TYPE_CHECKING:
    from signalkit.baselines import Baseline

Vote = tuple[int, int]  # phase, seconds


@dataclass(frozen=True)
class Outcome:
    """A game's result, or the traceback that lost it."""

    result: Result | None
    votes: dict[str, int] = field(default_factory=dict)  # how many decisions went "3-0", "2-1", "1-1-1"
    error: str | None = None
    load_error: str | None = None  # the platform only logs a checkpoint that fails to load, and plays on


class Decision(NamedTuple):
    second: float
    action: Action
    votes: list[Vote]


class RecordingPlayer:
    """A player that notes each decision, and the votes behind it if the agent tells them."""

    def __init__(self, baseline: "Baseline | None", scenario: Scenario, seed: int) -> None:
        """With no baseline, the worker's package plays."""
        self._player: Player
        self.load_error: str | None = None
        if baseline:
            self._player = baseline.player(junction_of(scenario), seed)
        else:
            from signalkit.framework.runtime import evaluation_player

            try:
                self._player = player = evaluation_player(seed)
            except UserError as refusal:  # of this package alone: the other entries go on
                raise RuntimeError(str(refusal)) from None
            self.load_error = next(iter(player.log.errors), None)
        self.decisions: list[Decision] = []

    def __call__(self, observation: Record, extra_info: Record) -> Action:
        at_gate, second = observation["legal_action"][0], observation["frame_state"]["frame_time"] / 1000
        action = self._player(observation, extra_info)
        if at_gate and action is not OWN_PROGRAMME:
            self.decisions.append(Decision(second, copy.copy(action), self._votes()))
        return action

    def _votes(self) -> list[Vote]:
        player: Any = self._player
        with contextlib.suppress(AttributeError, TypeError, ValueError):  # only signalkit's agents are sure to tell
            return [(int(phase), int(seconds)) for phase, seconds in player.agent.last_votes]
        return []


def split_of(votes: Sequence[Vote]) -> str:
    counts = [count for _, count in Counter(phase for phase, _ in votes).most_common()]
    return "-".join(map(str, counts if len(counts) > 1 else [*counts, 0]))


def play_outcome(baseline: "Baseline | None", scenario: Scenario, seed: int, every_step: bool, **how: Any) -> Outcome:
    player = RecordingPlayer(baseline, scenario, seed)
    result = play(scenario, seed, player, every_step=every_step, **how)
    splits = Counter(split_of(each.votes) for each in player.decisions if len(each.votes) > 1)
    return Outcome(result, dict(splits), load_error=player.load_error)
