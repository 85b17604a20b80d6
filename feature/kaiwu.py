"""Everything taken from the platform, in one shape for both editions. `submit.py --edition` rewrites EDITION."""

# ruff: noqa: F401
# mypy: disable-error-code="no-redef"

import os
from types import SimpleNamespace
from typing import Any

EDITION = 2026
SAMPLES_PER_CALL = 32  # one of the platform's transports drops a call with more than 126

# In a run or a zip this file is agent_diy.feature.kaiwu, so there a missing platform module is always an error.
IN_PACKAGE = __name__ != "feature.kaiwu"


def _unchanged(definition: Any) -> Any:
    return definition


attached = predict_wrapper = exploit_wrapper = learn_wrapper = save_model_wrapper = load_model_wrapper = _unchanged

if IN_PACKAGE and EDITION == 2025:
    from kaiwu_agent.agent.base_agent import (
        BaseAgent,
        exploit_wrapper,
        learn_wrapper,
        load_model_wrapper,
        predict_wrapper,
        save_model_wrapper,
    )
    from kaiwu_agent.utils.common_func import Frame, attached, create_cls
elif IN_PACKAGE:
    from common_python.utils.common_func import Frame, create_cls
    from kaiwudrl.interface.agent import BaseAgent
else:  # your own folder, a notebook or pytest, with no platform
    Frame = SimpleNamespace

    def create_cls(cls_name: str, **fields: Any) -> type:
        return type(cls_name, (SimpleNamespace,), dict.fromkeys(fields))

    class BaseAgent:
        def __init__(self, *args: Any) -> None:
            pass


EnvObs = dict[str, Any]  # frame_no, observation, terminated, truncated, extra_info


class EnvironmentFailed(RuntimeError):
    """The platform says that its simulator cannot go on."""


def is_smoke_test() -> bool:
    """Whether train_test.py is running, which wants short games."""
    return os.environ.get("is_train_test", "").lower() == "true"  # noqa: SIM112


def reset_game(env: Any, usr_conf: dict[str, Any], logger: Any) -> EnvObs | None:
    """The first frame, or None if the platform asks for the game to be restarted."""
    answer = env.reset(usr_conf=usr_conf)
    return _unless_restarted(_env_obs(0, answer[0], False, False, answer[1]) if EDITION == 2025 else answer, logger)


def step_game(env: Any, action: Any, logger: Any) -> EnvObs | None:
    """The next frame, or None if the platform asks for the game to be restarted."""
    answer = env.step(action)
    return _unless_restarted(_env_obs(*answer) if EDITION == 2025 else answer[1], logger)


def send_samples(agent: Any, samples: list[Any]) -> None:
    send = agent.learn if EDITION == 2025 else agent.send_sample_data
    for start in range(0, len(samples), SAMPLES_PER_CALL):
        send(samples[start : start + SAMPLES_PER_CALL])


def monitor_config_builder() -> Any:
    """2026 only."""
    from kaiwudrl.common.monitor.monitor_config_builder import MonitorConfigBuilder

    return MonitorConfigBuilder()


def _env_obs(*values: Any) -> EnvObs:
    return dict(zip(("frame_no", "observation", "terminated", "truncated", "extra_info"), values, strict=True))


def _unless_restarted(env_obs: EnvObs, logger: Any) -> EnvObs | None:
    extra_info = env_obs.get("extra_info") or {}
    code, message = extra_info.get("result_code", 0), extra_info.get("result_message", "")
    if code < 0:
        raise EnvironmentFailed(f"the environment failed with code {code}: {message}")
    if code > 0:
        logger.warning(f"the platform restarts the game, with code {code}: {message}")
        return None
    return env_obs
