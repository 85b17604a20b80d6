"""The agent's own modules, built for a recipe and imported into the test's process."""

import contextlib
import types

import numpy as np
from small_package import activated

from signalkit.arena.game import junction_of
from signalkit.arena.scenario import load_scenario
from signalkit.files import nest
from signalkit.training.recipe import load_recipe
from signalkit.training.source import build_package, copy_source

MODULES = {
    "road": "feature.road",
    "memory": "feature.memory",
    "features": "feature.features",
    "forecasts": "feature.forecasts",
    "objective": "feature.objective",
    "rewards": "feature.rewards",
    "weighting": "feature.weighting",
    "definition": "feature.definition",
    "q_network": "model.q_network",
    "explain": "explain",
    "vote": "vote",
}


@contextlib.contextmanager
def built(folder, changes=None, recipe="default", terms=None, junction=None):
    settings = load_recipe(recipe, nest(changes or {})).model_dump(mode="json")
    settings["reward"]["terms"] = terms or settings["reward"]["terms"]
    package = build_package(copy_source(), settings, junction or junction_of(load_scenario("default")))
    with activated(package, folder) as slot:
        modules = {name: slot.module(path) for name, path in MODULES.items()}
        yield types.SimpleNamespace(slot=slot, agent=slot.agent_class()(), recipe=settings, **modules)


def car(lane=11, distance=20, speed=0, accel=0, wait=0.0, delay=0.0, status=0, v_id=None):
    return {
        "v_id": lane * 1000 + distance if v_id is None else v_id,
        "lane": lane,
        "target_junction": 0,
        "position_in_lane": {"x": 0, "y": distance},
        "speed": speed,
        "accel": accel,
        "waiting_time": wait,
        "delay": delay,
        "v_status": status,
    }


def gate(vehicles, second=0.0):
    frame = {"frame_no": 1 + round(second * 15), "frame_time": second * 1000, "vehicles": vehicles, "lanes": []}
    return {"frame_state": frame | {"phases": [{"phase_id": 0}]}, "legal_action": [1]}


def seen(agent, vehicles):
    agent.reset(None)
    return np.array(agent.observation_process(gate(vehicles), {}).feature)
