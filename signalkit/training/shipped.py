"""The ensemble that comes with the kit: weights and a recipe, played with the contestant's present code.

`python -m signalkit.training.shipped RUN` makes a run the shipped one. With no RUN, it records the probes again.
"""

import dataclasses
import gzip
import json
import sys
from pathlib import Path
from typing import Any

import numpy as np

from signalkit.arena.frames import Record
from signalkit.arena.game import play
from signalkit.arena.scenario import Scenario, load_scenario
from signalkit.errors import UserError
from signalkit.files import merge, write_atomically
from signalkit.framework.runtime import make_agent
from signalkit.training import jobs
from signalkit.training.model_file import read_model
from signalkit.training.recipe import load_recipe
from signalkit.training.source import check_trainable, copy_source, own_paths
from signalkit.training.trained import Trained
from signalkit.workers import CallFailed, Worker

MODEL = Path(__file__).parent.parent / "shipped" / "model.npz"
PROBES = MODEL.with_name("probes.json.gz")


def record_probes(scenario: Scenario) -> list[Record]:
    """Every eighth gate of a game with rule-breakers, accidents and closures."""
    gates = []

    def player(observation: Record, extra_info: Record) -> Any:
        gates.append(observation)
        return jobs.exploit(observation, extra_info)

    incidents = {"random_count": 4}
    busy = {"max_step": 400, "speeding_cars_rate": 1, "traffic_accidents": incidents, "traffic_control": incidents}
    play(scenario.changed({"env_conf": busy, "demand": {"vehicles_per_hour": 1600}}), 0, player)
    return gates[::8]


def answer_probes(observations: list[Record]) -> tuple[list[Any], list[Any]]:
    """The members' Q-values and the action, for each observation."""
    agent, q_values, actions = make_agent(), [], []
    for observation in observations:
        actions.append(agent.exploit({"obs": observation, "extra_info": {}}))
        q_values.append(jobs.module("explain").q_values(agent, agent.last_decision.obs_data).round(5).tolist())
    return q_values, actions


def _ask(trained: Trained, function: Any, *args: Any) -> Any:
    worker = Worker(trained.package())
    try:
        return worker.call(function, *args, timeout=120, on_output=lambda text: None)
    finally:
        worker.close()


def load_shipped() -> Trained:
    """Refused if the contestant's edits change its answers to the probe frames: it would no longer play as trained."""
    probes = json.loads(gzip.decompress(PROBES.read_bytes()))
    trained = Trained("shipped", copy_source(), read_model(MODEL), probes["validation"])
    if trained.digest == probes["digest"]:  # nothing was edited
        return trained
    check_trainable(trained.source)
    try:
        q_values, actions = _ask(trained, answer_probes, probes["observations"])
    except (CallFailed, UserError) as error:
        lines = own_paths(str(error)).strip().splitlines()
        cause = [
            *[line.strip() for line in lines if line.startswith(('  File "agent', '  File "feature'))][-1:],
            lines[-1],
        ]
        raise UserError(f"shipped does not run with your agent/ and feature/: {': '.join(cause)}") from None
    same_shape = np.shape(q_values) == np.shape(probes["q_values"])
    if not (same_shape and np.allclose(q_values, probes["q_values"], atol=1e-3) and actions == probes["actions"]):
        raise UserError("your edits to agent/ or feature/ change what shipped does. Undo them, or train your own run")
    return trained


def ship(model_file: Path, validation: float | None) -> None:
    model = read_model(model_file)
    validating = {"training": {"validations": load_recipe().training.validations}}  # `--from shipped` inherits it
    trained = Trained("shipped", copy_source(), dataclasses.replace(model, recipe=merge(model.recipe, validating)))
    observations = _ask(trained, record_probes, load_scenario("ranges"))
    q_values, actions = _ask(trained, answer_probes, observations)
    answers = {"observations": observations, "q_values": q_values, "actions": actions}
    probes = {"digest": trained.digest, "validation": validation} | answers
    write_atomically(MODEL, trained.model.to_bytes())
    write_atomically(PROBES, gzip.compress(json.dumps(probes).encode(), mtime=0))


if __name__ == "__main__":
    from signalkit.training import shipped  # under its own name, so that a worker can import its functions
    from signalkit.training.run import find_run

    if sys.argv[1:]:
        run = find_run(sys.argv[1])
        shipped.ship(run.model_file, run.validation)
    else:
        shipped.ship(MODEL, json.loads(gzip.decompress(PROBES.read_bytes()))["validation"])
