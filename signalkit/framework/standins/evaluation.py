"""The platform's evaluation at its least helpful: it loads the checkpoint, calls `exploit`, and never calls `reset`."""

import logging
from pathlib import Path
from typing import Any

from .log import Log
from .routing import Host
from .slot import Slot


class EvaluationPlayer:
    def __init__(self, slot: Slot, seed: int, checkpoint: tuple[Path, int] | None, log: Log | None = None) -> None:
        slot.seed(seed)
        self.log = log or Log(level=logging.WARNING)
        self.load_error: Exception | None = None
        host = Host(slot.edition, self.log)
        self.agent = slot.build_agent(host)
        try:
            if checkpoint:
                host.call("load_model", path=str(checkpoint[0]), id=str(checkpoint[1]))
        except Exception as error:  # the platform only logs it, and plays on with whatever weights are there
            self.load_error = error
            self.log.exception(f"load_model failed on checkpoint {checkpoint and checkpoint[1]}: {error!r}")
        self.log.level = logging.INFO  # what it logs while it plays is shown, but not its start-up in every game

    def __call__(self, observation: dict[str, Any], extra_info: dict[str, Any]) -> Any:
        return self.agent.exploit({"obs": observation, "extra_info": extra_info})
