"""The platform's training loop."""

import os
import time
from typing import Any

from agent.conf.conf import ENV_CONF, SECONDS_BETWEEN_SAVES
from agent.workflow.episode import run_episode
from agent.workflow.game_log import GameLog
from feature import kaiwu
from feature.settings import LANE_INDEX


@kaiwu.attached
def workflow(envs: Any, agents: Any, logger: Any = None, monitor: Any = None, *args: Any, **kwargs: Any) -> None:
    env, agent = envs[0], agents[0]
    usr_conf = kaiwu.read_usr_conf(ENV_CONF, logger)
    if usr_conf is None:
        raise ValueError(f"the platform refuses {ENV_CONF}")
    saved_at = 0.0
    while True:
        agent.load_model(id="latest")
        game_log = GameLog(list(LANE_INDEX))
        samples, reward = run_episode(env, agent, usr_conf, logger, game_log)
        if not samples:
            continue
        for line in game_log.lines():
            logger.info(line)
        kaiwu.send_samples(agent, samples)
        if monitor:
            monitor.put_data({os.getpid(): {"reward": reward}})
        if time.time() - saved_at > SECONDS_BETWEEN_SAVES:
            agent.save_model()
            saved_at = time.time()
