"""One slot of an unpacked package: its classes, its settings and its checkpoint, found as the platform finds them."""

import importlib
import os
import pkgutil
import random
import re
import sys
import tomllib
import traceback
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np

from . import modules
from .log import Log, Monitor
from .routing import Host, PlatformFault

ALGO_CONF = "conf/algo_conf_intelligent_traffic_lights.toml"
APP_CONF = "conf/app_conf_intelligent_traffic_lights.toml"
TASK_CONF = "conf/configure_app.toml"
AGENT_KEY = {2026: "agent", 2025: "model"}  # ALGO_CONF says `learner_agent` or `learner_model`
TASK_DEFAULTS = {
    "replay_buffer_capacity": 4096,
    "preload_ratio": 0.0625,
    "reverb_remover": "reverb.selectors.Fifo",
    "reverb_sampler": "reverb.selectors.Uniform",
    "reverb_rate_limiter": "SampleToInsertRatio",
    "reverb_samples_per_insert": 8,
    "reverb_error_buffer": 8,
    "train_batch_size": 256,
    "dump_model_freq": 100,
    "model_file_sync_per_minutes": 1,
    "modelpool_max_save_model_count": 1,
    "preload_model": False,
    "preload_model_dir": "{agent_name}/ckpt",
    "preload_model_id": 1000,
}


def find_checkpoints(names: Iterable[str], slot: str) -> dict[int, str]:
    """Each checkpoint's folder by id. They are in the slot's ckpt/, or in a ckpt/ at the package's root."""
    found = {}
    for path in sorted(map(PurePosixPath, names), reverse=True):
        match = re.search(r"model\.ckpt-(\d+)", path.name)
        if match and str(path.parent) in ("ckpt", f"agent_{slot}/ckpt"):
            found[int(match[1])] = str(path.parent)
    return found


def make_runtime_warnings_fatal() -> None:
    """The platform does this after it has made the agent, so it overrules a filter that a package sets on import."""
    warnings.simplefilter("error", RuntimeWarning)
    warnings.filterwarnings("default", category=RuntimeWarning, module=r"signalkit\.")  # the arena is not the package


@dataclass(frozen=True)
class Slot:
    root: Path
    name: str
    edition: int

    def activate(self) -> None:
        modules.install(self.edition)
        os.chdir(self.root)
        sys.path.insert(0, str(self.root))

    def _table(self, file: str, table: str) -> dict[str, Any]:
        path = self.root / file
        return dict(tomllib.loads(path.read_text(encoding="utf-8-sig")).get(table, {})) if path.is_file() else {}

    def _named(self, key: str, usual: str) -> Any:
        paths = self._table(ALGO_CONF, self.name) if (self.root / ALGO_CONF).is_file() else {key: usual}
        if key not in paths:
            raise PlatformFault(f"{ALGO_CONF}: [{self.name}] needs `{key}` in the {self.edition} edition")
        return pkgutil.resolve_name(":".join(paths[key].rsplit(".", 1)))

    def agent_class(self, role: str = "aisrv") -> Any:
        return self._named(f"{role}_{AGENT_KEY[self.edition]}", f"agent_{self.name}.agent.Agent")

    def workflow(self) -> Any:
        return self._named("train_workflow", f"agent_{self.name}.workflow.train_workflow.workflow")

    def module(self, name: str) -> Any:
        return importlib.import_module(f"agent_{self.name}.{name}")

    def task_settings(self) -> dict[str, Any]:
        return TASK_DEFAULTS | self._table(TASK_CONF, "app")

    def checkpoint(self) -> tuple[Path, int] | None:
        """The folder and id of the checkpoint that the package preloads, or else of its latest."""
        files = [*self.root.glob("ckpt/*"), *self.root.glob(f"agent_{self.name}/ckpt/*")]
        found = find_checkpoints((file.relative_to(self.root).as_posix() for file in files), self.name)
        if not found:
            return None
        settings = self.task_settings()
        preloaded = settings["preload_model"] and settings["preload_model_id"] in found
        chosen = settings["preload_model_id"] if preloaded else max(found)
        return self.root / found[chosen], chosen

    def build_agent(self, host: Host, log: Log, role: str = "aisrv") -> Any:
        agent = host.build(self.agent_class(role), agent_type="player", device="cpu", logger=log, monitor=Monitor())
        make_runtime_warnings_fatal()
        return agent

    def seed(self, seed: int) -> None:
        self.agent_class()  # imports torch, if the package uses it
        random.seed(seed)
        np.random.seed(seed)
        if torch := sys.modules.get("torch"):
            torch.manual_seed(seed)

    def describe(self, error: BaseException) -> str:
        """The first cause in one line, with its place in the package. Workflows often hide it behind a catch-all."""
        while cause := error.__cause__ or (None if error.__suppress_context__ else error.__context__):
            error = cause
        places = [
            f"{Path(frame.filename).relative_to(self.root).as_posix()}, line {frame.lineno}: "
            for frame in traceback.extract_tb(error.__traceback__)
            if Path(frame.filename).is_relative_to(self.root)
        ]
        kind = "" if isinstance(error, PlatformFault) else f"{type(error).__name__}: "
        return "".join(places[-1:]) + kind + " ".join(str(error).split())[:400]
