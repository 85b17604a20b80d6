"""A training task: the package's own workflow, with its calls rerouted to a learner as the platform reroutes them."""

import contextlib
import copy
import inspect
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from .learner import Learner
from .log import Log, Monitor
from .routing import Host, Method, PlatformFault
from .slot import Slot

SECONDS_A_STEP = 0.26  # on the platform. Its limits on saving and logging are applied by this clock.
MOST_SAMPLES_A_CALL = 126
SMOKE_TEST = {"replay_buffer_capacity": 10, "preload_ratio": 0.2, "train_batch_size": 2, "dump_model_freq": 1}


class TaskOver(BaseException):
    """Raised by an environment to end the task. No Exception, so that a workflow's catch-all lets it through."""


class Task:
    """`settings` are laid over the package's own. The models that it saves go to `saves`."""

    def __init__(
        self,
        slot: Slot,
        log: Log,
        saves: Path,
        *,
        seed: int = 0,
        smoke_test: bool = False,
        settings: dict[str, Any] | None = None,
    ) -> None:
        os.environ["is_train_test"] = str(smoke_test)  # noqa: SIM112
        self.slot, self.log = slot, log
        self.env_steps = 0
        self.learner_fault: Exception | None = None
        self._strict = smoke_test and slot.edition == 2025
        settings = slot.task_settings() | (SMOKE_TEST if smoke_test else {}) | (settings or {})
        self.learner = Learner(slot, settings, log, seed, saves, self.seconds)

    def seconds(self) -> float:
        return self.env_steps * SECONDS_A_STEP

    def play(self, env: Any, process_index: int = 0) -> None:
        """Run one workflow on a 2026-shaped `env`, until it returns or `env` raises TaskOver."""
        slot = self.slot
        if slot.edition == 2026 and (slot.root / f"agent_{slot.name}/conf/monitor_builder.py").is_file():
            slot.module("conf.monitor_builder").build_monitor()
        agent, workflow = _Workflow(self, process_index).agent, slot.workflow()
        args = [_Env(self, env)], [agent], self.log, Monitor()
        kwargs = {"process_index": process_index} if slot.edition == 2026 else {}
        try:
            inspect.signature(workflow).bind(*args, **kwargs)
        except TypeError as error:
            remedy = "define it as workflow(envs, agents, logger=None, monitor=None, *args, **kwargs)"
            raise PlatformFault(f"the platform cannot call the workflow ({error}); {remedy}", workflow) from None
        slot.filter_warnings()
        self.log.clock = self.seconds
        with contextlib.suppress(TaskOver):
            workflow(*args, **kwargs)
        if self.learner_fault:
            raise self.learner_fault
        if self._strict and self.log.errors:
            raise PlatformFault(f"the 2025 smoke test fails on any error in the log; mend this: {self.log.errors[0]}")

    @contextlib.contextmanager
    def in_learner(self) -> Iterator[Learner]:
        """The platform's learner is another process, so the workflow cannot catch its errors."""
        try:
            yield self.learner
        except Exception as error:
            self.learner_fault = error
            raise TaskOver from None


class _Env:
    """Keeps the task's time, and answers in the edition's own shape."""

    def __init__(self, task: Task, env: Any) -> None:
        self._task, self._env = task, env

    def reset(self, usr_conf: dict[str, Any] | None = None) -> Any:
        env_obs = self._env.reset(usr_conf=usr_conf)
        return env_obs if self._task.slot.edition == 2026 else (env_obs["observation"], env_obs["extra_info"])

    def step(self, action: Any) -> tuple[Any, ...]:
        self._task.env_steps += 1
        reward, env_obs = self._env.step(action)
        if self._task.slot.edition == 2026:
            return reward, env_obs
        return tuple(env_obs[key] for key in ("frame_no", "observation", "terminated", "truncated", "extra_info"))


class _Workflow(Host):
    """Hosts a workflow's agent. In 2025 another agent, in another process, predicts for it and holds the weights."""

    def __init__(self, task: Task, process_index: int) -> None:
        super().__init__(task.slot.edition, task.log)
        self._task, self._process_index = task, process_index
        task.slot.build_agent(self)
        self._predictor: Host = self
        if self.edition == 2025:
            self._predictor = Host(self.edition, self.log)
            task.slot.build_agent(self._predictor)
        task.learner.preload(self._predictor)

    def serve(self, name: str, method: Method, *args: Any, **kwargs: Any) -> Any:
        if name == ("learn" if self.edition == 2025 else "send_sample_data"):
            self._send(next(iter([*args, *kwargs.values()])) or [])
        elif name == "learn":
            raise PlatformFault("a 2026 workflow hands over its samples with agent.send_sample_data, not agent.learn")
        elif name == "save_model":
            with self._task.in_learner() as learner:
                learner.ask_to_save(self._process_index)
        elif name == "load_model":
            if self._task.env_steps:  # the learner's first checkpoint takes a minute to reach the workflows
                learner = self._task.learner
                self._predictor.call("load_model", path=str(learner.shared), id=learner.shared_id)
        elif self._predictor is not self:
            return copy.deepcopy(self._predictor.call(name, *copy.deepcopy(args)))
        else:
            return super().serve(name, method, *args)
        return None

    def _send(self, samples: list[Any]) -> None:
        if len(samples) > MOST_SAMPLES_A_CALL:
            self.log.warn_once(
                f"one of the platform's transports drops a call with more than {MOST_SAMPLES_A_CALL} samples; "
                "send them in several smaller calls"
            )
        rows = [self._task.learner.rows.flatten(sample) for sample in samples]
        with self._task.in_learner() as learner:
            learner.receive(rows)
