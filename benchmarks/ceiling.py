"""How much is left to win: the shipped ensemble, improved by trying its options in exact copies of the game.

A copy is a fork of the process, so it knows every coming vehicle and every driver's whim; Windows has no fork. The
planner is not optimal, so its score is an estimate of the ceiling from below.

    python benchmarks/ceiling.py [--games 3] [--cores 1] [ENTRY]...
"""

import dataclasses
import os
import struct
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from signalkit.arena.game import Game, junction_of, play
from signalkit.arena.metrics import FULL_MARKS, Result, ScoreWeights
from signalkit.arena.scenario import Scenario, load_suite
from signalkit.framework.runtime import active_slot, make_agent
from signalkit.leaderboard.entries import load_entries
from signalkit.leaderboard.games import play_games, schedule
from signalkit.leaderboard.statistics import estimate, paired_difference
from signalkit.leaderboard.terminal import say, table
from signalkit.workers import in_worker, open_executor

HORIZON = 45  # steps that each option is played for; the ensemble's value stands for the rest
OPTIONS = 3  # at most, the ensemble's own among them
NEAR = 1.0  # a phase is an option if its Q-value is within this of the best


def both_scores(result: Result) -> float:
    return (result.score(ScoreWeights()) + result.platform_score) / 2


def slopes(result: Result) -> dict[str, float]:
    """The points that one more unit of each measure costs, for one step of a game like this one."""
    costs = {}
    for term in ("queue", "delay", "wait", "speed", "short_switches"):
        worse = dataclasses.replace(result, **{term: getattr(result, term) + 1e-3})
        costs[term] = (
            (both_scores(result) - both_scores(worse)) / 1e-3 / (1 if term == "short_switches" else result.steps)
        )
    return costs


class Planner:
    def __init__(self, unaided: Result) -> None:
        self.agent, self.definition = make_agent(), active_slot().module("feature.definition")
        self.costs = slopes(unaided)
        self.switch_cost = self.costs.pop("short_switches")
        levels = {term: getattr(unaided, term) - (term == "speed") for term in self.costs}
        weights = active_slot().module("feature.settings").RECIPE["reward"]["terms"]
        self.points_in_a_value = sum(self.costs[term] * level for term, level in levels.items()) / sum(
            weights[term] * abs(level) for term, level in levels.items()
        )

    def look(self, game: Game) -> tuple[Any, np.ndarray]:
        """What the ensemble would do, and its members' mean Q-values, [phase, duration]."""
        agent = self.agent
        obs_data = agent.observation_process(*game.observe())
        obs = obs_data.feature.reshape(1, *self.definition.OBSERVATION_SHAPE)
        q_values = agent.network.q_values(agent.weights, obs)[0].mean(0).reshape(len(obs[0]), -1)
        return agent.predict([obs_data])[0], q_values

    def lost_after(self, game: Game, act_data: Any) -> float:
        """Discounted points, from a copy of the game in which the ensemble plays on."""
        answer, reply = os.pipe()
        if not (child := os.fork()):
            try:
                os.write(reply, struct.pack("d", self._play_on(game, act_data)))
            finally:
                os._exit(0)
        os.close(reply)
        with os.fdopen(answer, "rb") as pipe:
            (lost,) = struct.unpack("d", pipe.read())
        os.waitpid(child, 0)
        return lost

    def _play_on(self, game: Game, act_data: Any) -> float:
        action, until = self.agent.action_process(act_data), game.steps + HORIZON
        lost, weight = 0.0, 1.0
        while not game.over:
            switches = game.signal.short_switches
            game.step(action)
            cost = sum(slope * (getattr(game.traffic, term) - (term == "speed")) for term, slope in self.costs.items())
            lost += weight * (cost + self.switch_cost * (game.signal.short_switches - switches))
            weight *= self.definition.DISCOUNT
            if game.signal.gate and game.steps >= until:
                value = self.look(game)[1].max()  # on the learner's square-root scale
                return lost - weight * value * (abs(value) + 2) * self.points_in_a_value
            if game.signal.gate:
                action = self.agent.exploit({"obs": game.observe()[0]})
        return lost

    def decide(self, game: Game) -> list[int]:
        own, q_values = self.look(game)
        best, durations = q_values.max(1), self.definition.DURATIONS
        others = [phase for phase in np.argsort(-best) if phase != own.phase_index and best[phase] > best.max() - NEAR]
        options = [own] + [
            self.definition.ActData(phase_index=phase, duration=durations[q_values[phase].argmax()])
            for phase in others[: OPTIONS - 1]
        ]
        chosen = min(options, key=lambda option: self.lost_after(game, option)) if others else own
        return self.agent.action_process(chosen)


def play_with_foresight(scenario: Scenario, seed: int) -> Result:
    agent = make_agent()
    planner = Planner(play(scenario, seed, lambda observation, _: agent.exploit({"obs": observation})))
    with Game(scenario, seed, trips=False) as game:
        while not game.over:
            game.step(planner.decide(game) if game.signal.gate else None)
        return game.finish()


def main(
    entries: Annotated[list[str] | None, typer.Argument(help="Entries to set beside it.")] = None,
    games: Annotated[int, typer.Option(help="For each scenario of the contest suite.")] = 3,
    cores: int | None = None,
) -> None:
    import ceiling  # workers find functions by their module's name, which cannot be __main__

    scenarios = load_suite("contest")
    fixtures = schedule(scenarios, games)
    rivals = load_entries(["shipped", *(entries or [])], junction_of(scenarios[0]))
    with open_executor(cores) as executor:
        package = rivals[0].content
        planning = [executor.submit(in_worker, package, ceiling.play_with_foresight, *game) for game in fixtures]
        results = {"foresight": [game.result() for game in planning]}
        for rival, outcomes in zip(rivals, play_games(rivals, fixtures, executor), strict=True):
            results[rival.name] = [outcome.result for outcome in outcomes if outcome.result]
    best = [result.platform_score for result in results["foresight"]]
    rows = []
    for name, played in results.items():
        platform = [result.platform_score for result in played]
        score = estimate(result.score(ScoreWeights()) for result in played)
        ratio = (FULL_MARKS - estimate(best).mean) / (FULL_MARKS - estimate(platform).mean)
        gap = paired_difference(best, platform)
        rows.append([name, f"{score:.0f}", f"{estimate(platform):.0f}", f"{gap:+.0f}", f"{ratio:.2f}"])
    say(f"{len(fixtures)} games of the contest suite, with 95% intervals.")
    say(table(["", "score", "platform score", "foresight's lead", "its share of lost points"], rows))


if __name__ == "__main__":
    os.environ["PYTHONPATH"] = str(Path(__file__).resolve().parent)  # for the workers
    typer.run(main)
