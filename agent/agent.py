"""The contest's Agent: each of its members names a phase and a duration, and then they vote.

The platform reroutes the hooks of this class, so no hook may call predict, exploit, learn, reset, save_model or
load_model.
"""

import base64
import contextlib
import functools
import io
import logging
from pathlib import Path
from typing import Any

import numpy as np
import torch

from agent.algorithm.algorithm import build_learner, learner_class
from agent.fallback import Fallback
from agent.model import weights as packed
from agent.model.ensemble import Voters
from agent.model.q_network import Arrays, QNetwork, to_action
from agent.vote import Decision, Vote, decide
from feature import kaiwu
from feature.definition import ENCODER, ActData, ObsData, SampleData2NumpyData
from feature.memory import Memory
from feature.rewards import Step
from feature.road import Record, Road
from feature.settings import RECIPE

NO_ACTION = (None, None, None)
RELIEF_SECONDS = 5  # the green for a lane that has waited too long: enough for the slowest start


@kaiwu.attached
class Agent(kaiwu.BaseAgent):
    def __init__(self, agent_type: str = "player", device: Any = None, logger: Any = None, monitor: Any = None) -> None:
        logger = logger or logging.getLogger(__name__)
        super().__init__(agent_type, device, logger, monitor)
        self.logger = logger
        # They stay on the CPU, which is faster for networks this small.
        self.voters = _packed_voters() if packed.WEIGHTS else Voters([QNetwork(ENCODER.shape)])
        if packed.WEIGHTS:
            self.logger.info(f"signalkit package {packed.ID} is loaded")
        self.rng = np.random.default_rng()
        self.exploration = RECIPE["exploration"]["end"] if RECIPE["platform"]["fine_tune"] else 0.0
        self.last_decision: Decision | None = None
        self._learners: list[Any] = []
        self._has_reported = False
        self._forget_game()

    def reset(self, env_obs: Record | None = None) -> None:
        self._forget_game()

    def _forget_game(self) -> None:
        self.memory: Memory | None = None
        self.fallback = Fallback()
        self.last_step: Step | None = None  # reward_shaping uses these three
        self.costs: list[list[float]] = []
        self.term_weights = np.zeros(0)

    # Acting

    @kaiwu.exploit_wrapper
    def exploit(self, observation: Record) -> list[Any]:
        try:
            if not observation["obs"]["legal_action"][0]:
                return list(NO_ACTION)
            obs_data = self.observation_process(observation["obs"], observation.get("extra_info"))
            return self.action_process(self._vote(obs_data))
        except Exception:
            self.report_surprise()
            return self.fall_back(observation.get("obs"))

    @kaiwu.predict_wrapper
    def predict(self, list_obs_data: list[Any]) -> list[Any]:
        choose = self._explore if self.exploration else self._vote
        return [choose(obs_data) for obs_data in list_obs_data]

    def observation_process(self, raw_obs: Record, extra_info: Record | None = None) -> Any:
        frame = raw_obs["frame_state"]
        if self.memory is None or frame["frame_no"] < self.memory.frame_no:  # evaluation may never call reset
            self.memory = Memory(frame)
        road = Road(frame)
        self.memory.see(road)
        feature = ENCODER.encode(road, self.memory).ravel()
        return ObsData(feature=feature, frame_no=frame["frame_no"], overdue=self.memory.overdue())

    def action_process(self, act_data: Any) -> list[int]:
        phase, duration = int(act_data.phase_index), int(act_data.duration)
        seconds = self.memory.act(phase, duration) if self.memory else duration
        self.fallback.note(phase, seconds)
        return [0, phase, seconds]

    def _vote(self, obs_data: Any) -> Any:
        votes = [to_action(choices) for choices in self.voters.choices(as_batch(obs_data))]
        (phase, duration), reason = decide(votes, seed=int(obs_data.frame_no))
        if obs_data.overdue is not None:
            phase, duration, reason = int(obs_data.overdue), RELIEF_SECONDS, "red cap"
        self.last_decision = Decision(phase, duration, reason, votes, obs_data)
        return ActData(junction_id=0, phase_index=phase, duration=duration, explored=reason == "red cap", log_prob=0.0)

    @torch.inference_mode()
    def _explore(self, obs_data: Any) -> Any:
        """In training the first member plays alone, and its learner says how to explore."""
        if obs_data.overdue is not None:
            return self._vote(obs_data)
        output = self.members[0](as_batch(obs_data))
        choices, log_prob, explored = learner_class().explore(output, self.exploration, self.rng)
        phase, duration = to_action(choices)
        return ActData(junction_id=0, phase_index=phase, duration=duration, explored=explored, log_prob=log_prob)

    @property
    def members(self) -> list[QNetwork]:
        return self.voters.members

    @property
    def last_votes(self) -> list[Vote]:
        """The votes that settled the last decision."""
        return self.last_decision.votes if self.last_decision and self.last_decision.reason != "red cap" else []

    # When something unexpected happens

    def report_surprise(self) -> None:
        """Call this inside `except`. On the platform it logs one traceback. signalkit stops here, to show the bug."""
        if not self._has_reported:
            self.logger.exception("signalkit-fallback: a plain rule now plays every decision that fails like this one")
            self._has_reported = True

    def fall_back(self, raw_obs: Any) -> list[int]:
        self.last_decision = None
        phase, seconds = self.fallback.decide(raw_obs)
        self.fallback.note(phase, seconds)
        with contextlib.suppress(Exception):
            if self.memory:
                self.memory.act(phase, seconds)
        return [0, phase, seconds]

    # Learning and checkpoints on the platform

    @kaiwu.learn_wrapper
    def learn(self, list_sample_data: list[Any]) -> None:
        """The platform takes too few steps to improve a trained model, so by default this changes nothing."""
        samples = [sample for sample in list_sample_data if sample.steps] if RECIPE["platform"]["fine_tune"] else []
        if len(samples) < 2:  # a sample of 0 steps is only there to make the platform's learner take a step
            return
        self._learners = self._learners or [build_learner(member) for member in self.members]
        rows = np.stack([SampleData2NumpyData(sample) for sample in samples])
        for learner in self._learners:
            learner.learn(rows)
        self.voters = Voters([learner.average for learner in self._learners])

    @property
    def weights(self) -> Arrays:
        """All the members' weights. The first axis of each array is the member."""
        return self.voters.weights()

    @weights.setter
    def weights(self, weights: Arrays) -> None:
        self.voters, self._learners = Voters.from_weights(ENCODER.shape, weights), []

    @kaiwu.save_model_wrapper
    def save_model(self, path: str | None = None, id: str = "1") -> None:
        with Path(f"{path}/model.ckpt-{id}.pkl").open("wb") as file:  # the platform's name; it holds no pickle
            np.savez(file, **self.weights)  # type: ignore[arg-type]
        self.logger.info(f"signalkit package {packed.ID} saved {file.name}")

    @kaiwu.load_model_wrapper
    def load_model(self, path: str | None = None, id: str = "1") -> None:
        file = Path(f"{path}/model.ckpt-{id}.pkl")
        if not file.exists():
            self.logger.info(f"no {file} yet; signalkit package {packed.ID} keeps its weights")
            return
        try:
            self.weights = _read_arrays(file.read_bytes())
        except Exception as error:
            self.logger.error(f"cannot load {file} ({error!r}); signalkit package {packed.ID} keeps its weights")
        else:
            self.logger.info(f"signalkit package {packed.ID} loaded {file}")


def as_batch(obs_data: Any) -> torch.Tensor:
    return torch.as_tensor(obs_data.feature, dtype=torch.float32, device="cpu").reshape(1, *ENCODER.shape)


@functools.cache
def _packed_voters() -> Voters:
    return Voters.from_weights(ENCODER.shape, _read_arrays(base64.b64decode(packed.WEIGHTS)))


def _read_arrays(content: bytes) -> Arrays:
    with np.load(io.BytesIO(content)) as stored:
        weights = {name: stored[name] for name in stored.files if name != "header"}
    if not weights:
        raise ValueError("it holds no weights")
    return weights
