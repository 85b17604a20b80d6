"""One game of training. The platform's workflow and local training both play through it."""

import os
from typing import Any

from agent.agent import NO_ACTION
from agent.workflow.game_log import GameLog
from feature import kaiwu
from feature.definition import reward_shaping, sample_process

SMOKE_TEST_DECISIONS = 5


def run_episode(
    env: Any, agent: Any, usr_conf: Any, logger: Any, game_log: GameLog | None = None, teacher: Any = None
) -> tuple[list[Any], float]:
    """One game's samples and its total reward. There are none if the platform asks to restart the game."""
    smoke_test = os.environ.get("is_train_test", "").lower() == "true"  # noqa: SIM112
    env_obs = kaiwu.reset_game(env, usr_conf, logger)
    if env_obs is None:
        return [], 0.0
    agent.reset(env_obs)
    decisions: list[Any] = []
    total_reward = 0.0
    while not (env_obs["terminated"] or env_obs["truncated"] or (smoke_test and len(decisions) > SMOKE_TEST_DECISIONS)):
        obs, extra_info, act = env_obs["observation"], env_obs["extra_info"], list(NO_ACTION)
        if obs["legal_action"][0]:
            obs_data = agent.observation_process(obs, extra_info)
            act_data = agent.predict(list_obs_data=[obs_data])[0]
            advice = teacher(obs, act_data) if teacher else None  # in the first games it also overrules act_data
            act = agent.action_process(act_data)
            agent.costs = []  # reward_shaping adds a row for each step until the next decision
            decisions.append(
                kaiwu.Frame(
                    obs=obs_data.feature,
                    act=[0, int(act_data.phase_index), int(act_data.duration)],  # as chosen, not as sent
                    advice=advice,
                    explored=act_data.explored,
                    costs=agent.costs,
                    gridlock=False,
                )
            )
        if game_log:
            game_log.see(obs, extra_info, act)
        env_obs = kaiwu.step_game(env, act, logger)
        if env_obs is None:
            return [], 0.0
        if decisions:
            total_reward += reward_shaping(env_obs["observation"], decisions[-1].act, agent)[0]
            decisions[-1].gridlock = bool(env_obs["truncated"])  # the platform's word for its timeout
    if game_log:
        game_log.see(env_obs["observation"], env_obs["extra_info"], None)
    return sample_process(decisions) if decisions else [], total_reward
