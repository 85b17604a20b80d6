"""The package that this worker process holds."""

from typing import Any

from signalkit.framework.standins.evaluation import EvaluationPlayer
from signalkit.framework.standins.log import Log, Monitor
from signalkit.framework.standins.slot import Slot


def active_slot() -> Slot:
    if Slot.active is None:
        raise RuntimeError("this process holds no package: pass one to workers.in_worker")
    return Slot.active


def make_agent() -> Any:
    """A fresh agent whose methods run directly, with none of the platform's rerouting."""
    agent_class = active_slot().agent_class()
    agent = agent_class(agent_type="player", device="cpu", logger=Log(), monitor=Monitor())
    active_slot().filter_warnings()
    return agent


def evaluation_player(seed: int) -> EvaluationPlayer:
    """A fresh agent with the package's checkpoint, if it has one. `.log.errors` tells of a load that failed."""
    slot = active_slot()
    return EvaluationPlayer(slot, seed, slot.checkpoint())
