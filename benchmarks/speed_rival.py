"""sumo-rl with Stable-Baselines3's DQN on libsumo, at the arena's junction and with its traffic."""

import os

os.environ["LIBSUMO_AS_TRACI"] = "quiet"  # read when traci is imported

import itertools
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import gymnasium
import numpy as np
import torch
import traci
from stable_baselines3 import DQN

from benchmarks.speed_jobs import GREEN_SECONDS, RATE_STEPS, YELLOW_STEPS, ScheduledGame, cycle, stopwatch, tree_seconds
from signalkit import seeds
from signalkit.arena import sumo  # sets SUMO_HOME, without which sumo_rl does not import
from signalkit.arena.conditions import Conditions
from signalkit.arena.crossroads import network_of, stage_crossroads
from signalkit.arena.game import Game
from signalkit.arena.scenario import Scenario

# isort: split
from sumo_rl import SumoEnvironment
from sumo_rl.environment.observations import DefaultObservationFunction

assert traci.isLibsumo()


class Scaled(DefaultObservationFunction):
    """Its own observation. A lane here holds 140 cars, so one car would otherwise be a density of 0.007."""

    def __call__(self) -> np.ndarray:
        observation = super().__call__()
        observation[self.ts.num_green_phases + 1 :] *= 35
        return observation


class Near(DefaultObservationFunction):
    """Each lane's standing vehicles, and its vehicles in three bands before the line."""

    BANDS = (30, 60, 110)  # m

    def __call__(self) -> np.ndarray:
        signal, ask = self.ts, self.ts.sumo
        counts = np.zeros((len(signal.lanes), len(self.BANDS) + 1), np.float32)
        for row, lane in zip(counts, signal.lanes, strict=True):
            row[-1] = ask.lane.getLastStepHaltingNumber(lane)
            for vehicle in reversed(ask.lane.getLastStepVehicleIDs(lane)):  # nearest first
                distance = signal.lanes_length[lane] - ask.vehicle.getLanePosition(vehicle)
                if distance >= self.BANDS[-1]:
                    break
                row[sum(distance >= end for end in self.BANDS)] += 1
        state = [signal.green_phase == phase for phase in range(signal.num_green_phases)]
        state.append(signal.time_since_last_phase_change >= signal.min_green + signal.yellow_time)
        return np.concatenate([state, counts.ravel() / 2], dtype=np.float32)

    def observation_space(self) -> gymnasium.spaces.Box:
        size = self.ts.num_green_phases + 1 + (len(self.BANDS) + 1) * len(self.ts.lanes)
        return gymnasium.spaces.Box(0, np.inf, (size,))


OBSERVATIONS = {"default": DefaultObservationFunction, "scaled": Scaled, "near": Near}


class Rival(SumoEnvironment):
    """sumo-rl takes a step to be a second, so here all its times are in the arena's steps."""

    def __init__(self, games: Iterable[ScheduledGame], settings: dict[str, Any], info: bool = False) -> None:
        self.games, self.steps = iter(games), 0
        self.game = next(self.games)
        self.scratch = tempfile.TemporaryDirectory()
        network = Path(self.scratch.name, "net.xml")
        network.write_bytes(network_of(self.game[0].junction))
        super().__init__(
            str(network),
            "",
            num_seconds=self.game[0].step_limit,
            delta_time=settings["steps"],
            yellow_time=YELLOW_STEPS,
            min_green=settings["min_green"],
            single_agent=True,
            reward_fn=settings["reward"],
            observation_class=OBSERVATIONS[settings["observation"]],
            add_system_info=info,
            add_per_agent_info=info,
        )
        self.games = itertools.chain([self.game], [self.game], self.games)
        self.reset()  # its spaces follow from the phases, which a game sets

    @property
    def sim_step(self) -> int:
        return self.steps

    def _start_simulation(self) -> None:
        self.steps = 0
        self._open(*next(self.games))
        lights, site = self.sumo.trafficlight, self.stage.site
        logic = lights.getAllProgramLogics(site.signal)[0]
        logic.phases = [lights.Phase(60, state) for state in site.greens]
        lights.setProgramLogic(site.signal, logic)

    def _open(self, scenario: Scenario, seed: int) -> None:
        folder = Path(self.scratch.name)
        self.stage = stage_crossroads(Conditions(scenario, seed), folder)
        self.sumo = sumo.start([*self.stage.options, "--seed", str(seed), "--waiting-time-memory", "1000"], folder)

    def _sumo_step(self) -> None:
        for lane, limit in self.stage.speed_limits.get(self.steps, ()):
            self.sumo.lane.setMaxSpeed(lane, limit)
        for wreck in self.stage.removals.get(self.steps, ()):
            self.sumo.vehicle.remove(wreck)
        self.sumo.simulationStep()
        self.steps += 1

    def close(self) -> None:
        if self.sumo:
            self.sumo.close()
        self.sumo = None


class Scored(Rival):
    """The same observations and decisions, in a real game of the arena's."""

    def _open(self, scenario: Scenario, seed: int) -> None:
        self.arena = Game(scenario, seed, trips=False)
        self.stage, self.sumo = self.arena.stage, self.arena.simulation

    def _apply_actions(self, action: int) -> None:
        assert self.arena.signal.gate or self.arena.over, "sumo-rl and the arena disagree on when to decide"
        super()._apply_actions(action)
        phase = self.traffic_signals[self.ts_ids[0]].green_phase
        self.action = [0, phase, GREEN_SECONDS[self.delta_time][phase != self.arena.signal.phase]]

    def _sumo_step(self) -> None:
        if not self.arena.over:
            self.arena.step(self.action)
        self.steps += 1

    def close(self) -> None:
        if self.sumo:
            self.arena.close()
        self.sumo = None


def _dqn(env: gymnasium.Env, settings: dict[str, Any]) -> DQN:
    return DQN("MlpPolicy", env, seed=0, **settings["dqn"])


def train(settings: dict[str, Any], scenarios: list[Scenario], moments: list[float]) -> list[tuple[float, int, Any]]:
    """At each of `moments`, in CPU seconds since this process started: the time, its decisions and its weights."""
    games = ((scenario, seeds.training_seed(0, 0, n)) for n, scenario in enumerate(itertools.cycle(scenarios)))
    env = Rival(games, settings)
    model = _dqn(gymnasium.wrappers.TransformReward(env, lambda reward: reward * settings["scale"]), settings)
    exploring = 0.2 * moments[-1]  # by time, since the number of decisions is not known beforehand
    model.exploration_schedule = lambda _: np.interp(time.process_time(), [0, exploring], [1, 0.02])
    if settings.get("decay"):
        model.lr_schedule = lambda _: model.learning_rate * max(0.05, 1 - time.process_time() / moments[-1])
    kept: list[tuple[float, int, Any]] = []

    def keep(*_: object) -> bool:
        if time.process_time() >= moments[len(kept)]:
            weights = {name: tensor.numpy().copy() for name, tensor in model.q_net.state_dict().items()}
            kept.append((tree_seconds(), model.num_timesteps, weights))
        return len(kept) < len(moments)

    model.learn(10**9, keep)
    env.close()
    return kept


def platform_scores(
    settings: dict[str, Any], weights: dict[str, np.ndarray], games: list[ScheduledGame]
) -> list[float]:
    env, scores = Scored(games, settings), []
    model = _dqn(env, settings)
    model.q_net.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    for _ in games:
        observation, _ = env.reset()
        while not env.arena.over:
            observation, *_ = env.step(model.predict(observation, deterministic=True)[0])
        scores.append(env.arena.finish().platform_score)
    env.close()
    return scores


def rate(game: ScheduledGame, scored: bool, info: bool) -> SimpleNamespace:
    settings = {"steps": RATE_STEPS, "min_green": 0, "reward": "diff-waiting-time", "observation": "default", "dqn": {}}
    env = (Scored if scored else Rival)([game], settings, info)
    model = _dqn(env, settings)
    env.close()
    with stopwatch() as spent:
        observation, _ = env.reset()
        for decision in range(game[0].step_limit // RATE_STEPS):
            model.predict(observation, deterministic=True)
            observation, *_ = env.step(cycle(decision))
        env.close()
    return spent
