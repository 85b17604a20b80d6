"""The platform's training loop. Four copies of it run at once, and send their samples to one learner."""

import os
import time
from collections.abc import Callable
from typing import Any

import numpy as np

from agent.conf import conf
from agent.workflow.episode import run_episode
from agent.workflow.game_log import GameLog
from feature import kaiwu
from feature.definition import WIDTHS, SampleData
from feature.settings import LANE_INDEX, RECIPE


@kaiwu.attached
def workflow(envs: Any, agents: Any, logger: Any = None, monitor: Any = None, *args: Any, **kwargs: Any) -> None:
    from tools.train_env_conf_validate import read_usr_conf  # only a workflow is sure to have `tools`

    usr_conf = read_usr_conf(conf.ENV_CONF, logger)
    if usr_conf is None:
        raise ValueError(f"the platform refuses {conf.ENV_CONF}")
    agent = agents[0]
    env = SavingEnv(envs[0], agent)
    if not (RECIPE["platform"]["fine_tune"] or kaiwu.is_smoke_test()):
        # No model is saved before the learner's first step. `learn` ignores its samples here, so blank ones will do.
        blank = SampleData(**{name: np.zeros(width, np.float32) for name, width in WIDTHS.items()})
        kaiwu.send_samples(agent, [blank] * conf.SAMPLES_TO_START_LEARNER)
    agent.save_model()
    while True:
        game_log: Any = SafeGameLog(logger)
        try:
            agent.load_model(id="latest")
            samples, reward = run_episode(env, agent, usr_conf, logger, game_log)
            kaiwu.send_samples(agent, samples)
            if monitor and samples:
                monitor.put_data({os.getpid(): {"reward": reward}})
        except kaiwu.EnvironmentFailed:
            raise
        except Exception:
            logger.exception("signalkit-fallback: this game failed, and the task goes on with the next one")
            time.sleep(5)
            env.count_steps(20)  # the same 5 seconds, so that models are saved even if every game fails
        finally:
            game_log.write()


class SavingEnv:
    """The platform's environment, which also asks for a model to be saved as the steps go by.

    The learner drops a request that comes before its first step, and does not say so. So we ask often at first.
    """

    def __init__(self, env: Any, agent: Any) -> None:
        self.env, self.agent = env, agent
        self.steps = self.asked_at = 0

    def reset(self, usr_conf: Any) -> Any:
        return self.env.reset(usr_conf=usr_conf)

    def step(self, action: Any) -> Any:
        self.count_steps(1)
        return self.env.step(action)

    def count_steps(self, steps: int) -> None:
        self.steps += steps
        wait = conf.STEPS_BETWEEN_EARLY_SAVES if self.steps <= conf.EARLY_STEPS else conf.STEPS_BETWEEN_SAVES
        if self.steps - self.asked_at >= wait:
            self.asked_at = self.steps
            self.agent.save_model()


class SafeGameLog:
    """A game's log, for `signalkit calibrate`. If the log fails, the game goes on."""

    def __init__(self, logger: Any) -> None:
        self.logger, self.failed = logger, False
        self._try(self._start)

    def see(self, obs: Any, extra_info: Any, act: Any) -> None:
        self._try(lambda: self.game_log.see(obs, extra_info, act))

    def write(self) -> None:
        self._try(self._write)

    def _start(self) -> None:
        self.game_log = GameLog(list(LANE_INDEX))

    def _write(self) -> None:
        for line in self.game_log.lines():
            self.logger.info(line)

    def _try(self, work: Callable[[], None]) -> None:
        try:
            if not self.failed:
                work()
        except Exception:
            self.failed = True
            self.logger.exception("signalkit-fallback: the game log failed, so calibrate cannot use this game")
