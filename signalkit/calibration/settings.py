"""The settings that follow from the logged games by arithmetic."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.optimize import brentq

from signalkit.arena.demand import KINDS
from signalkit.arena.scenario import DRAWN, LONGEST_LANE, STEP_SECONDS, Scenario
from signalkit.calibration.logs import LoggedGame, pooled

BUNCH_SECONDS = 6.5 * STEP_SECONDS  # the log's six steps, and half a step for rounding
FEWEST_SAMPLES = 5


class Estimates:
    """`changes` to the base scenario, by dotted key, and `notes` on what they leave out."""

    def __init__(self, games: Sequence[LoggedGame], base: Scenario) -> None:
        self._games, self._base, self._lanes = games, base, games[0].lanes
        self._arrivals = self._total("arrivals")
        self.changes: dict[str, Any] = {}
        self.notes: list[str] = []
        self._roads()
        self._zero()
        self._demand()
        self._drivers()
        self._speed()

    def _total(self, name: str) -> np.ndarray:
        return np.asarray(np.sum([getattr(game, name) for game in self._games], axis=0))

    def _set(self, key: str, value: float, least: float, most: float) -> None:
        self.changes[key] = round(float(np.clip(value, least, most)), 2)
        if not least <= value <= most:
            self.notes.append(
                f"{key}: the log gives {value:.4g}; the nearest the arena offers is {self.changes[key]:g}."
            )

    def _roads(self) -> None:
        lengths = np.max([game.length for game in self._games], axis=0)
        self._set("roads.lane_length", round(np.average(lengths, weights=self._arrivals)), 30, LONGEST_LANE)
        used = lengths[self._arrivals > 0]
        if used.max() > 1.25 * used.min():
            self.notes.append(
                f"Lanes are {used.min():g} to {used.max():g} m long; the arena gives all of them the mean."
            )
        yellow = pooled(self._games, "yellow_steps")
        if yellow.samples:
            steps, seconds = self._total("duration")
            own_steps = round(yellow.value * seconds / steps / STEP_SECONDS)
            self._set("roads.yellow", math.floor(own_steps * STEP_SECONDS * 100) / 100, 1, 10)
        else:
            self.notes.append("roads.yellow: the phase never changed, so the default is kept.")
        left, stopped = self._total("left"), self._total("stopped")
        free = np.isin(self._lanes, self._base.junction.free_turns)
        expected = left[free].sum() * stopped[~free].sum() / max(1, left[~free].sum())
        if expected >= FEWEST_SAMPLES:
            self.changes["roads.free_turn"] = int(stopped[free].sum() < expected / 4)
        else:
            self.notes.append("roads.free_turn: too few vehicles stopped to tell, so the default is kept.")

    def _zero(self) -> None:
        zero = pooled(self._games, "zero_steps")
        if zero.samples:
            self.changes["rules.zero_seconds"] = [min(60, int(round(zero.value) * STEP_SECONDS))]
        else:
            self.notes.append("rules.zero_seconds: no green was extended by 0 s, so the default is kept.")

    def _demand(self) -> None:
        count = self._arrivals.sum()
        flows = self._arrivals / self._total("duration")[1]
        self.changes["demand.vehicles_per_hour"] = round(3600 * flows.sum())
        self.changes["demand.split"] = dict(zip(self._lanes, self._arrivals.tolist(), strict=True))

        def surplus(bunching: float) -> float:
            """Of close arrivals in the log, over those that bunches and chance would give."""
            by_chance = np.average(1 - np.exp(-flows * (1 - bunching) * BUNCH_SECONDS), weights=self._arrivals)
            return float(self._total("bunched")[0] / count - bunching - (1 - bunching) * by_chance)

        bunching = 0 if surplus(0) <= 0 else 0.9 if surplus(0.9) >= 0 else brentq(surplus, 0, 0.9)
        self.changes["demand.bunching"] = round(bunching, 2)
        expected = np.array([game.duration[1] for game in self._games]) * flows.sum()
        variance = expected * (1 + bunching) / (1 - bunching)
        if np.mean((np.array([sum(game.arrivals) for game in self._games]) - expected) ** 2 / variance) > 2.5:
            self.notes.append("Demand differs between games, and the mean is used. Fix rush_hour to measure one level.")

    def _drivers(self) -> None:
        types, (lawful, crashed, breakers) = self._total("types"), self._total("statuses")
        self.changes["drivers.mix"] = {
            kind: round(float(100 * count / types.sum()), 1) for kind, count in zip(KINDS, types, strict=True) if count
        }
        self.changes["drivers.lane_changing"] = int(self._total("lane_changes")[0] > 0)
        self.changes["env_conf.speeding_cars_rate"] = min(4, round(10 * breakers / (lawful + breakers)))
        if crashed:
            self.notes.append("Some games had accidents, which distort the figures. Log games without incidents.")
        patience, longest = pooled(self._games, "patience"), max(game.longest_wait[0] for game in self._games)
        assumed = self._base.drivers.patience
        if patience.samples:
            self._set("drivers.patience", round(patience.value), 60, math.inf)
        elif assumed and longest > assumed + 1:
            self.changes["drivers.patience"] = None
        elif assumed:
            self.notes.append(f"drivers.patience: nobody stood over {longest:.0f} s, so the default is kept.")

    def _speed(self) -> None:
        """Top speed is the one that delay is counted against."""
        speeds = [game.cruise_speed.value for game in self._games if game.cruise_speed.samples]
        speed, loss = pooled(self._games, "cruise_speed"), pooled(self._games, "cruise_loss")
        if speed.samples < 20 * FEWEST_SAMPLES or loss.value > 0.5:
            self.notes.append("env_conf.speed_limit: too few vehicles ran freely to tell, so the default is kept.")
            return
        top = speed.value / (1 - loss.value)
        limit = self.changes["env_conf.speed_limit"] = int(np.clip(math.ceil(top - 0.15), *DRAWN["speed_limit"]))
        if top < 0.99 * limit:
            self._set("weather.sun.speed", top / limit, 0.2, 1)
        if max(speeds) > 1.15 * min(speeds):
            self.notes.append("Speeds differ between games, and the mean is used. Fix weather and speed_limit.")
