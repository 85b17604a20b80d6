"""One decision of one game, opened up: `signalkit.moment` and `signalkit explain`."""

import contextlib
import functools
import os
import pickle
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from signalkit import project, seeds
from signalkit.arena.frames import Record
from signalkit.arena.game import Game, junction_of, play
from signalkit.arena.scenario import Scenario, load_suite
from signalkit.arena.selection import select_scenarios
from signalkit.errors import UserError, suggest
from signalkit.framework.package import Package
from signalkit.leaderboard.entries import load_entry
from signalkit.leaderboard.games import PlayOptions, submit_game
from signalkit.leaderboard.probe import Explanation, Probe, agent_module
from signalkit.leaderboard.report.naming import Names, arms_of, names_of
from signalkit.leaderboard.report.wording import load_words
from signalkit.training.source import SLOT, own_paths
from signalkit.workers import CallFailed, open_executor

if TYPE_CHECKING:
    from signalkit.baselines import Baseline


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Moment(Explanation):
    """What a player saw and chose at one decision. Baselines and other people's packages give only the observation."""

    observation: Record
    names: Names  # of the lanes and phases
    features: dict[str, np.ndarray] = field(default_factory=dict)  # [lane, column], [phase, column] or [1, column]
    columns: dict[str, list[str]] = field(default_factory=dict)  # the names of each feature's columns
    memory: Any = None  # as the features saw it, before the action
    road: Any = None

    def __repr__(self) -> str:
        return f"Moment(step={self.step}, phase={self.phase}, seconds={self.seconds}, votes={self.votes})"


def moment(
    entry: str | os.PathLike[str],
    *,
    scenario: str | os.PathLike[str] | None = None,
    seed: int = 1,
    step: int = 0,
    suite: str | None = None,
    signal: str | None = None,
    slot: str | None = None,
    every_step: bool = False,
) -> Moment:
    """Play `entry` in the leaderboard's game (`scenario`, `seed`), and return its last decision at or before `step`."""
    world = _find_scenario(os.fspath(scenario) if scenario else None, suite, signal)
    seeds.leaderboard_seeds(seed, 1)
    if not 0 <= step < world.step_limit:
        raise UserError(f"step {step}: a game of {world.name} has the steps 0 to {world.step_limit - 1}")
    player = load_entry(os.fspath(entry), junction_of(world), slot)
    with open_executor(1) as executor:
        call = functools.partial(_play_until, step=step)
        try:
            found, seen = submit_game(executor, call, player, (world, seed), PlayOptions(every_step)).result()
        except CallFailed as failure:
            raise UserError(f"{player.name} failed before step {step}:\n{own_paths(str(failure))}") from None
    if seen and isinstance(player.content, Package):
        with _importable(player.content):
            found |= pickle.loads(seen)
    return Moment(**found)


def _find_scenario(name: str | None, suite: str | None, signal: str | None) -> Scenario:
    """A file, a name in conf/scenarios, or a scenario of a suite. The default suite is searched first."""
    known: dict[str, Scenario] = {each.name: each for each in select_scenarios(suite, None)}
    if name is None or name in known:
        return known[name or next(iter(known))]
    if not suite:
        if Path(name).suffix or name in project.conf_names("scenarios"):
            return select_scenarios(None, [name], signal)[0]
        for other in ("contest", "transfer"):
            known = {each.name: each for each in load_suite(other)} | known
    if name not in known:
        raise UserError(f"there is no scenario '{name}' in {suite or 'the suites'}; {suggest(name, known)}")
    return known[name]


@contextlib.contextmanager
def _importable(package: Package) -> Iterator[None]:
    """Every run's code has the same module names. So they are forgotten afterwards; objects keep their classes."""

    def take_modules() -> dict[str, Any]:
        return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] == SLOT}

    earlier = take_modules()
    with tempfile.TemporaryDirectory(prefix="signalkit-") as folder:
        package.unpack(Path(folder))
        sys.path.insert(0, folder)
        try:
            yield
        finally:
            sys.path.remove(folder)
            take_modules()
            sys.modules.update(earlier)


class _Reached(Exception):
    pass


class _RememberingProbe(Probe):
    memory = b""

    def _observe(self, *args: Any, **kwargs: Any) -> Any:
        obs_data = super()._observe(*args, **kwargs)
        self.memory = pickle.dumps(self.agent.memory)  # the action is about to change it
        return obs_data


def _play_until(
    baseline: "Baseline | None", scenario: Scenario, seed: int, every_step: bool, step: int
) -> tuple[dict[str, Any], bytes]:
    """In the worker. The objects of the entry's own classes come apart, since they need its code to be unpickled."""
    probe, found = _RememberingProbe(baseline, scenario, seed), dict[str, Any]()

    def watch(game: Game) -> None:
        if game.steps > step:
            site = game.stage.site
            found["names"] = names_of(site, arms_of(site, game.simulation), load_words("en"))
            raise _Reached

    with contextlib.suppress(_Reached):
        result = play(scenario, seed, probe, every_step=every_step, watch=watch)
        raise UserError(f"step {step}: this game ended after {result.steps} steps")
    if not probe.decisions:
        raise UserError("this entry makes no decisions: the junction's own programme controls the lights")
    found |= vars(probe.explain()) | {"observation": probe.observation}
    if not probe.memory:
        return found, b""
    memory, road = pickle.loads(probe.memory), agent_module("feature.road").Road(probe.observation["frame_state"])
    return found | _features(road, memory), pickle.dumps({"memory": memory, "road": road})


def _features(road: Any, memory: Any) -> dict[str, Any]:
    if encoder := getattr(agent_module("feature.definition"), "ENCODER", None):
        return {"features": encoder.by_name(road, memory), "columns": encoder.columns}
    old = agent_module("feature.encoding")  # release 0.1, whose columns have no names
    features = {each.__name__: np.reshape(each(road, memory), (old.ROWS[scope], -1)) for scope, each in old.CHOSEN}
    return {"features": features, "columns": {name: list(map(str, range(len(x.T)))) for name, x in features.items()}}
