"""The contest's Agent: its members each name a phase and a duration, and vote.

The platform reroutes the hooks of this class, so no hook calls another of predict, exploit, learn, reset,
save_model or load_model.
"""

import base64
import io
import logging
from pathlib import Path
from typing import Any

import numpy as np

from agent.model import weights as packed
from agent.model.model import Weights, build_network
from agent.vote import Vote, decide
from feature import kaiwu
from feature.definition import OBSERVATION_SHAPE, ActData, ObsData, SampleData2NumpyData
from feature.encoding import encode
from feature.memory import Memory
from feature.rewards import Step
from feature.road import Record, Road
from feature.settings import DURATIONS, PHASES, RECIPE

NO_ACTION = (None, None, None)
RELIEF_SECONDS = 5  # long enough for the slowest start


@kaiwu.attached
class Agent(kaiwu.BaseAgent):
    def __init__(self, agent_type: str = "player", device: Any = None, logger: Any = None, monitor: Any = None) -> None:
        self.logger = logger or logging.getLogger(__name__)
        self.network = build_network()
        self.rng = np.random.default_rng(0)
        self.weights = self.network.initial_weights(self.rng)
        if packed.WEIGHTS:
            self.weights = self._unpacked(base64.b64decode(packed.WEIGHTS))
        self.exploration = RECIPE["exploration"]["end"] if RECIPE["platform"]["fine_tune"] else 0.0
        self.last_votes: list[Vote] = []
        self._learners: list[Any] = []
        self._forget_game()
        self.logger.info(f"signalkit package {packed.ID} is loaded")
        super().__init__(agent_type, device, logger, monitor)

    def reset(self, env_obs: Record | None = None) -> None:
        self._forget_game()

    def _forget_game(self) -> None:
        self.memory: Memory | None = None
        self.last_step: Step | None = None  # this and `costs` are kept by reward_shaping
        self.costs: list[list[float]] = []

    def observation_process(self, raw_obs: Record, extra_info: Record | None = None) -> Any:
        frame = raw_obs["frame_state"]
        if self.memory is None or frame["frame_no"] < self.memory.frame_no:  # evaluation may never call reset
            self.memory = Memory(frame)
        road = Road(frame)
        self.memory.see(road)
        feature = encode(road, self.memory).ravel()
        return ObsData(feature=feature, frame_no=frame["frame_no"], overdue=self.memory.overdue())

    def action_process(self, act_data: Any) -> list[int]:
        phase, duration = int(act_data.phase_index), int(act_data.duration)
        return [0, phase, self.memory.act(phase, duration) if self.memory else duration]

    @kaiwu.predict_wrapper
    def predict(self, list_obs_data: list[Any]) -> list[Any]:
        return [self._choose(obs_data, explore=self.exploration > 0) for obs_data in list_obs_data]

    @kaiwu.exploit_wrapper
    def exploit(self, observation: Record) -> list[Any]:
        if not observation["obs"]["legal_action"][0]:
            return list(NO_ACTION)
        obs_data = self.observation_process(observation["obs"], observation.get("extra_info"))
        return self.action_process(self._choose(obs_data, explore=False))

    def _choose(self, obs_data: Any, explore: bool) -> Any:
        if obs_data.overdue is not None:  # no lane is starved, whatever the members think
            self.last_votes = []
            return ActData(junction_id=0, phase_index=int(obs_data.overdue), duration=RELIEF_SECONDS, explored=True)
        obs = np.asarray(obs_data.feature, dtype=np.float32).reshape(1, *OBSERVATION_SHAPE)
        _, heads = self.network.forward(self.weights, obs)  # the best advantage is the best Q-value
        if explore and RECIPE["learner"]["name"] == "a2c":
            heads = [logits + self.rng.gumbel(size=logits.shape) for logits in heads]  # a draw from the policy
        elif explore and self.rng.random() < self.exploration:
            phase, duration = int(self.rng.integers(PHASES)), int(self.rng.choice(DURATIONS))
            return ActData(junction_id=0, phase_index=phase, duration=duration, explored=True)
        by_member = zip(*(scores.argmax(1).tolist() for scores in heads), strict=True)
        self.last_votes = [self.network.action(list(choices)) for choices in by_member]
        phase, duration = decide(self.last_votes, seed=int(obs_data.frame_no))
        return ActData(junction_id=0, phase_index=phase, duration=duration, explored=False)

    @kaiwu.learn_wrapper
    def learn(self, list_sample_data: list[Any]) -> None:
        """The platform takes too few steps to improve a trained model, so by default this changes nothing."""
        if not RECIPE["platform"]["fine_tune"]:
            return
        from agent.algorithm.algorithm import build_learner  # torch takes seconds to import, and acting needs none

        if not self._learners:
            members = zip(*self.weights.values(), strict=True)
            each = [{name: array[None] for name, array in zip(self.weights, one, strict=True)} for one in members]
            self._learners = [build_learner(self.network, weights) for weights in each]
        rows = np.stack([SampleData2NumpyData(sample) for sample in list_sample_data])
        for learner in self._learners:
            learner.learn(rows)
        learned = [learner.weights(learner.average) for learner in self._learners]
        self.weights = {name: np.concatenate([one[name] for one in learned]) for name in self.weights}

    @kaiwu.save_model_wrapper
    def save_model(self, path: str | None = None, id: str = "1") -> None:
        with Path(f"{path}/model.ckpt-{id}.pkl").open("wb") as file:  # the platform's name; it holds no pickle
            np.savez(file, **self.weights)
        self.logger.info(f"signalkit package {packed.ID} saved {file.name}")

    @kaiwu.load_model_wrapper
    def load_model(self, path: str | None = None, id: str = "1") -> None:
        file = Path(f"{path}/model.ckpt-{id}.pkl")
        if not file.exists():  # as at the start of every training task
            self.logger.info(f"no {file} yet; signalkit package {packed.ID} keeps its weights")
            return
        try:
            self.weights, self._learners = self._unpacked(file.read_bytes()), []
        except Exception as error:
            self.logger.error(f"cannot load {file} ({error!r}); signalkit package {packed.ID} keeps its weights")
        else:
            self.logger.info(f"signalkit package {packed.ID} loaded {file}")

    def _unpacked(self, content: bytes) -> Weights:
        with np.load(io.BytesIO(content)) as arrays:
            weights = {name: arrays[name].astype(np.float32) for name in self.weights}
        for name, array in weights.items():
            if array.shape[1:] != self.weights[name].shape[1:] or not np.isfinite(array).all():
                raise ValueError(f"the weights of layer {name} do not fit this network")
        return weights
