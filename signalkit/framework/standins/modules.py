"""The modules that each edition lets a package import. Those of the other edition stay missing."""

import contextlib
import functools
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

from .log import Log, MonitorConfigBuilder
from .routing import BaseAgent2025, BaseAgent2026, PlatformFault, routed
from .samples import Frame, attached, create_cls_2025, create_cls_2026


def read_usr_conf(path: str, logger: Log) -> dict[str, Any] | None:
    try:
        return tomllib.loads(Path(path).read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        logger.error(f"{path}: {error}")
        return None


def handle_disaster_recovery(env_obs: dict[str, Any], logger: Log) -> bool:
    """Whether the game must be restarted."""
    code, message = env_obs["extra_info"]["result_code"], env_obs["extra_info"]["result_message"]
    if code < 0:
        raise PlatformFault(f"the environment failed with code {code}: {message}")
    return bool(code > 0)


_TOOLS: dict[str, dict[str, Any]] = {
    "tools.train_env_conf_validate": {"read_usr_conf": read_usr_conf},
    "tools.metrics_utils": {"get_training_metrics": dict},
}
_WRAPPERS = {
    f"{name}_wrapper": functools.partial(routed, name)
    for name in ("predict", "exploit", "learn", "save_model", "load_model")
}
MODULES: dict[int, dict[str, dict[str, Any]]] = {
    2026: {
        "kaiwudrl.interface.agent": {"BaseAgent": BaseAgent2026},
        "kaiwudrl.common.monitor.monitor_config_builder": {"MonitorConfigBuilder": MonitorConfigBuilder},
        "common_python.utils.common_func": {"Frame": Frame, "create_cls": create_cls_2026, "attached": attached},
        "common_python.utils.workflow_disaster_recovery": {"handle_disaster_recovery": handle_disaster_recovery},
        **_TOOLS,
    },
    2025: {
        "kaiwu_agent.agent.base_agent": {"BaseAgent": BaseAgent2025, **_WRAPPERS},
        "kaiwu_agent.utils.common_func": {"Frame": Frame, "create_cls": create_cls_2025, "attached": attached},
        **_TOOLS,
    },
}


def install(edition: int) -> None:
    for name, contents in MODULES[edition].items():
        vars(_module(name)).update(contents)


@contextlib.contextmanager
def without_tools() -> Iterator[None]:
    """Only a workflow is known to have `tools`, so the learner may not import it."""
    hidden = {name: sys.modules[name] for name in ("tools", *_TOOLS)}
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]  # None blocks an import
    try:
        yield
    finally:
        sys.modules.update(hidden)


def _module(name: str) -> ModuleType:
    if name not in sys.modules:
        module = sys.modules[name] = ModuleType(name)
        module.__path__ = []
        parent, _, child = name.rpartition(".")
        if parent:
            setattr(_module(parent), child, module)
    return sys.modules[name]
