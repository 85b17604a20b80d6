"""One slot of an unpacked package: its classes, its settings and its checkpoint, found as the platform finds them."""

import importlib
import inspect
import os
import pkgutil
import random
import re
import sys
import tomllib
import traceback
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, ClassVar

import numpy as np

from . import modules
from .log import Monitor
from .routing import Host, PlatformFault
from .samples import NeedsCpu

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


def preload_folder(settings: dict[str, Any], slot: str) -> str:
    return str(PurePosixPath(settings["preload_model_dir"].replace("{agent_name}", f"agent_{slot}")))


def find_checkpoints(names: Collection[str], slot: str) -> dict[int, str]:
    """Each checkpoint's folder by id. They are in the slot's ckpt/, or in a ckpt/ at the package's root."""
    return _checkpoints_in(names, "ckpt") | _checkpoints_in(names, f"agent_{slot}/ckpt")


def _checkpoints_in(names: Iterable[str], folder: str) -> dict[int, str]:
    matches = (re.fullmatch(rf"{re.escape(folder)}/[^/]*model\.ckpt-(\d+)[^/]*", name) for name in names)
    return {int(match[1]): folder for match in matches if match}


def choose_checkpoint(names: list[str], slot: str, settings: dict[str, Any]) -> tuple[str, int] | None:
    """The folder and id of the slot's checkpoint that the settings preload, or else of its latest."""
    found, folder = find_checkpoints(names, slot), preload_folder(settings, slot)
    if settings["preload_model"] and set(re.findall(r"agent_\w+", folder)) <= {f"agent_{slot}"}:
        preloadable, chosen = found | _checkpoints_in(names, folder), int(settings["preload_model_id"])
        if chosen in preloadable:
            return preloadable[chosen], chosen
    return (found[max(found)], max(found)) if found else None


@dataclass(frozen=True)
class Slot:
    root: Path
    name: str
    edition: int
    fatal_warnings: bool = True
    active: ClassVar["Slot | None"] = None  # the one that this process can import

    def activate(self) -> None:
        if earlier := Slot.active:
            guests = {f"agent_{earlier.name}", *(name.partition(".")[0] for name in modules.MODULES[earlier.edition])}
            for name in [name for name in sys.modules if name.partition(".")[0] in guests]:
                del sys.modules[name]
            sys.path[:] = [entry for entry in sys.path if entry != str(earlier.root)]
            importlib.invalidate_caches()
        Slot.active = self
        modules.install(self.edition)
        os.chdir(self.root)
        sys.path.insert(0, str(self.root))

    def _table(self, file: str, table: str) -> dict[str, Any]:
        path = self.root / file
        return dict(tomllib.loads(path.read_text(encoding="utf-8-sig")).get(table, {})) if path.is_file() else {}

    def _named(self, key: str, usual: str) -> Any:
        paths = self._table(ALGO_CONF, self.name) if (self.root / ALGO_CONF).is_file() else {key: usual}
        if key not in paths:
            raise PlatformFault(f"{ALGO_CONF}: [{self.name}] needs `{key}` in the {self.edition} edition; add it")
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
        names = [file.relative_to(self.root).as_posix() for file in self.root.rglob("*model.ckpt-*")]
        chosen = choose_checkpoint(names, self.name, self.task_settings())
        return (self.root / chosen[0], chosen[1]) if chosen else None

    def build_agent(self, host: Host, role: str = "aisrv") -> Any:
        agent_class = self.agent_class(role)
        device = torch.device("cpu") if (torch := sys.modules.get("torch")) else "cpu"
        agent = host.build(agent_class, agent_type=role, device=device, logger=host.log, monitor=Monitor())
        self.filter_warnings()
        return agent

    def filter_warnings(self) -> None:
        """The platform makes a RuntimeWarning fatal after it has made the agent, so a package cannot undo that."""
        warnings.simplefilter("error" if self.fatal_warnings else "default", RuntimeWarning)
        warnings.filterwarnings("default", category=RuntimeWarning, module=r"signalkit\.")  # the arena's are not fatal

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
        places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError) and error.filename:
            places.append((error.filename, error.lineno))
        if isinstance(error, PlatformFault) and (
            code := getattr(inspect.unwrap(error.culprit or str), "__code__", None)
        ):
            places.append((code.co_filename, code.co_firstlineno))
        own = [
            f"{Path(file).relative_to(self.root).as_posix()}, line {line}: "
            for file, line in places
            if Path(file).is_relative_to(self.root)
        ]
        kind = "" if isinstance(error, PlatformFault | NeedsCpu) else f"{type(error).__name__}: "
        return "".join(own[-1:]) + kind + " ".join(str(error).split())[:400]
