"""One game of training. The platform's workflow, local training and the Gymnasium environment all play through it."""

from typing import Any

import numpy as np

from agent.agent import NO_ACTION
from agent.algorithm.algorithm import SETTINGS, learner_class
from agent.workflow.game_log import GameLog
from feature import kaiwu
from feature.definition import WIDTHS, SampleData, reward_shaping, sample_process
from feature.weighting import term_weights

SMOKE_TEST_DECISIONS = 5
NO_ADVICE = np.zeros(WIDTHS["advice"])


class Episode:
    """A game, one decision at a time."""

    def __init__(self, env: Any, agent: Any, usr_conf: Any, logger: Any, game_log: GameLog | None = None) -> None:
        self.env, self.agent, self.logger, self.game_log = env, agent, logger, game_log
        self.env_obs: Any = kaiwu.reset_game(env, usr_conf, logger)  # None once the platform asks for a restart
        self.surprised = False  # whether the agent's code has failed in this game
        if self.env_obs:
            agent.reset(self.env_obs)
            if not self.at_gate:
                self.advance(list(NO_ACTION))

    @property
    def over(self) -> bool:
        return not self.env_obs or self.env_obs["terminated"] or self.env_obs["truncated"]

    @property
    def at_gate(self) -> bool:
        return bool(self.env_obs["observation"].get("legal_action", [1])[0])

    def observe(self) -> Any:
        return self.agent.observation_process(self.env_obs["observation"], self.env_obs["extra_info"])

    def advance(self, act: list[Any]) -> list[float]:
        """Send the action, and play on to the next gate. Returns each step's reward."""
        rewards, sent, self.agent.costs = [], act, []
        if self.agent.memory:
            self.agent.term_weights = term_weights(self.agent.memory.level)
        while not self.over and (sent is act or not self.at_gate):
            self._log(sent)
            self.env_obs, sent = kaiwu.step_game(self.env, sent, self.logger), list(NO_ACTION)
            if self.env_obs and self.agent.memory and not self.surprised:
                try:
                    rewards.append(reward_shaping(self.env_obs["observation"], act, self.agent)[0])
                except Exception:
                    self.note_surprise()
        if self.env_obs and self.over:
            self._log(None)
        return rewards

    def note_surprise(self) -> None:
        self.surprised = True
        self.agent.report_surprise()

    def _log(self, act: list[Any] | None) -> None:
        if self.game_log:
            self.game_log.see(self.env_obs["observation"], self.env_obs.get("extra_info"), act)


def run_episode(
    env: Any, agent: Any, usr_conf: Any, logger: Any, game_log: GameLog | None = None, teacher: Any = None
) -> tuple[list[Any], float]:
    """One game's samples and its total reward. There are no samples if the platform asks to restart the game."""
    episode, total_reward = Episode(env, agent, usr_conf, logger, game_log), 0.0
    decisions: list[Any] = []
    most_decisions = SMOKE_TEST_DECISIONS + 1 if kaiwu.is_smoke_test() else np.inf
    while not episode.over and len(decisions) < most_decisions:
        decision, act = _decide(episode, agent, teacher)
        total_reward += sum(episode.advance(act))
        decision.costs, decision.weights = agent.costs, agent.term_weights
        decision.gridlock = bool(episode.env_obs and episode.env_obs["truncated"])  # the platform's word for a timeout
        decisions.append(decision)
    if not (episode.env_obs and decisions):
        return [], 0.0
    if episode.surprised:  # these teach nothing, but the platform saves a model only after it has had samples
        return [SampleData(**{name: np.zeros(width) for name, width in WIDTHS.items()}) for _ in decisions], 0.0
    samples = sample_process(decisions)
    if samples:
        learner_class().complete(samples, decisions, agent.members[0], SETTINGS)
    return samples, total_reward


def _decide(episode: Episode, agent: Any, teacher: Any) -> tuple[Any, list[int]]:
    """The record of a decision, and the action to send."""
    observation = episode.env_obs["observation"]
    try:
        obs_data = episode.observe()
        act_data = agent.predict([obs_data])[0]
    except Exception:
        episode.note_surprise()
        return kaiwu.Frame(), agent.fall_back(observation)
    advice = teacher.advise(observation, act_data) if teacher else NO_ADVICE  # in the first games it also plays
    act = agent.action_process(act_data)
    if teacher:
        teacher.commit(act)
    chosen = {"phase": int(act_data.phase_index), "duration": int(act_data.duration), "log_prob": act_data.log_prob}
    return kaiwu.Frame(obs=obs_data.feature, advice=advice, explored=act_data.explored, **chosen), act
