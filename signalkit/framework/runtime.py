"""The package that this worker process holds."""

import logging
from pathlib import Path
from typing import Any

from signalkit.framework.package import Package
from signalkit.framework.standins.evaluation import EvaluationPlayer
from signalkit.framework.standins.log import Log, Monitor
from signalkit.framework.standins.slot import Slot, make_runtime_warnings_fatal

_slot: Slot | None = None


def activate(package: Package, root: Path) -> None:
    """Make `package` importable here. None of its code runs yet."""
    global _slot
    package.unpack(root)
    _slot = Slot(root.resolve(), package.slot, package.edition)
    _slot.activate()


def active_slot() -> Slot:
    if _slot is None:
        raise RuntimeError("this process holds no package: pass one to workers.in_worker")
    return _slot


def make_agent() -> Any:
    """A fresh agent whose methods run directly, with none of the platform's rerouting."""
    agent_class = active_slot().agent_class()
    agent = agent_class(agent_type="player", device="cpu", logger=Log(level=logging.WARNING), monitor=Monitor())
    make_runtime_warnings_fatal()
    return agent


def evaluation_player(seed: int) -> EvaluationPlayer:
    """A fresh agent with the package's checkpoint, if it has one. `.log.errors` tells of a load that failed."""
    slot = active_slot()
    return EvaluationPlayer(slot, seed, slot.checkpoint())
