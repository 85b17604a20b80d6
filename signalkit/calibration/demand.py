"""How many vehicles arrive, in which lanes, and how that changes during a game."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtrc

from signalkit.arena.conditions import Conditions
from signalkit.arena.demand import BUNCH_HEADWAY, lane_flows
from signalkit.arena.scenario import STEP_SECONDS, Scenario, limits
from signalkit.calibration.findings import Z95, Findings, total
from signalkit.calibration.logs import LoggedGame, pooled

BUNCH_SECONDS = 6.5 * STEP_SECONDS  # the log's six steps, and half a step for rounding
RARELY = 0.001  # a pattern that chance gives less often than this is taken as real


def measure_demand(games: Sequence[LoggedGame], base: Scenario, found: Findings) -> None:
    arrivals = total(games, "arrivals")
    count = int(arrivals.sum())
    lead_time = _lead_time(games, found)
    seconds = np.array([max(1, game.duration[1] - lead_time) for game in games])
    flows = arrivals / seconds.sum()
    unbunched = 1 - total(games, "bunched")[0] / count
    bunching, error = _bunching(flows, unbunched, count)
    found.about("demand.bunching", bunching, Z95 * error)
    dispersion = (1 + bunching) / (1 - bunching)  # the variance of a count, divided by its mean
    variance = dispersion / count  # of the measured demand, relative to its square
    steps = max(game.duration[0] for game in games)
    if counted := [game for game in games if game.arrivals_by_part and game.duration[0] > 0.95 * steps]:
        profile = _Profile(counted, base, lead_time, dispersion, 2 * error / (1 - bunching) ** 2)
        profile.measure(found)
        variance += profile.variance_of_total / len(games)
    else:
        found.missing("demand.drift", "release 0.1 did not log it")
    rates = np.array([sum(game.arrivals) for game in games]) / seconds
    scatter = float(np.sum((rates / flows.sum() - 1) ** 2)) / (variance * len(games))
    if len(games) > 1 and chdtrc(len(games) - 1, scatter) < RARELY:
        variance *= scatter / (len(games) - 1)
        found.notes.append("Demand differs between games, so its mean is used. Log games with a fixed rush_hour.")
    per_hour = 3600 * flows.sum()
    found.about("demand.vehicles_per_hour", per_hour, Z95 * per_hour * math.sqrt(variance))
    margin = Z95 * math.sqrt(dispersion / max(1, np.median(arrivals)))
    split = dict(zip(games[0].lanes, arrivals.tolist(), strict=True))
    found.set("demand.split", split, f"a typical lane is within {margin:.0%}", f"{count} vehicles")
    found.changes["demand.unevenness"] = 0  # the split replaces it
    _limits_on_arrivals(games, count, found)


def _lead_time(games: Sequence[LoggedGame], found: Findings) -> float:
    """If frames list only the vehicles near the line, none is seen in a game's first seconds."""
    if "roads.sight" not in found.changes or "roads.lane_length" not in found.changes:
        return 0.0
    hidden: float = found.changes["roads.lane_length"] - found.changes["roads.sight"]
    return hidden / pooled(games, "entry_speed").value


def _bunching(flows: np.ndarray, unbunched: float, count: int) -> tuple[float, float]:
    """With its standard error. A vehicle is unbunched if it leads a bunch, and the lane's last bunch is long gone."""

    def clear(bunching: float) -> float:
        busy = flows * ((1 - bunching) * BUNCH_SECONDS + bunching * BUNCH_HEADWAY)
        return float(np.average(np.exp(-busy), weights=flows))

    def surplus(bunching: float) -> float:
        return (1 - bunching) * clear(bunching) - unbunched

    least, most = limits("demand.bunching")
    bunching = least if surplus(least) <= 0 else most if surplus(most) >= 0 else brentq(surplus, least, most)
    slope = (surplus(bunching) - surplus(bunching + 0.01)) / 0.01
    return bunching, math.sqrt(unbunched * (1 - unbunched) / count) / abs(slope)


class _Profile:
    """Arrivals by game, arm and part of the game. A pattern that all games share is `changes`; the rest is `drift`."""

    def __init__(
        self, games: Sequence[LoggedGame], base: Scenario, lead_time: float, dispersion: float, dispersion_error: float
    ) -> None:
        lanes, self._arms = games[0].lanes, list(base.junction.arms.values())
        by_lane = np.array([game.arrivals_by_part for game in games]).reshape(len(games), len(lanes), -1)
        counts = np.stack([by_lane[:, np.isin(lanes, list(arm))].sum(axis=1) for arm in self._arms], axis=1)
        seconds, parts = float(np.mean([game.duration[1] for game in games])), counts.shape[2]
        starts = np.arange(parts) * seconds / parts - lead_time
        seen = starts >= min(0, starts[-2])
        self._counts, self._middles = counts[..., seen], (starts[seen] + seconds / parts / 2).clip(0)
        self._dispersion, self._dispersion_error = dispersion, dispersion_error
        swings = _swings(base, np.linspace(0, seconds, 10 * parts)).reshape(-1, parts, 10).mean(axis=2)[:, seen]
        self._within_games, self._between_games = swings.var(axis=1).mean(), swings.mean(axis=1).var()
        self.variance_of_total = 0.0  # what drift adds to the relative variance of one game's arrivals

    def measure(self, found: Findings) -> None:
        expected = np.broadcast_to(self._counts.mean(axis=2, keepdims=True), self._counts.shape)
        if (factors := self._shared_pattern(expected)) is not None:
            expected = expected * factors
            changes = [
                {
                    "second": round(second),
                    "factors": {lane: factor for arm, factor in zip(self._arms, row, strict=True) for lane in arm},
                }
                for second, row in zip(self._middles.tolist(), factors.T.round(2).tolist(), strict=True)
            ]
            shown = f"{factors.min():.1f} to {factors.max():.1f} times"
            found.set("demand.changes", changes, "the games share this pattern", shown)
        square, error = self._squared_drift(expected)
        drift, low, high = np.sqrt(np.clip([square, square - Z95 * error, square + Z95 * error], 0, 1)).tolist()
        found.estimate("demand.drift", drift, low, high)
        shares = self._counts.sum(axis=(0, 2)) / max(1, self._counts.sum())
        self.variance_of_total = float(drift**2 * self._between_games * np.sum(shares**2))

    def _squared_drift(self, expected: np.ndarray) -> tuple[float, float]:
        """With its standard error: from the variance of the counts that chance and bunches do not explain."""
        by_chance = expected * (1 - 1 / expected.shape[2])
        excess = (self._counts - expected) ** 2 - self._dispersion * by_chance
        scale = self._within_games * max(1, np.sum(expected**2))
        error = math.hypot(excess.std() * math.sqrt(excess.size), self._dispersion_error * by_chance.sum())
        return excess.sum() / scale, error / scale

    def _shared_pattern(self, expected: np.ndarray) -> np.ndarray | None:
        """Factors by arm and part, if a chi-squared test finds a pattern in all arms together, or in each arm."""
        drift = max(0, self._squared_drift(expected)[0]) * self._within_games
        variance = self._dispersion * expected + drift * expected**2
        for axes in ((0, 1), (0,)):
            excess, mean, spread = (
                each.sum(axis=axes, keepdims=True)[0] for each in (self._counts - expected, expected, variance)
            )
            statistic, freedom = np.sum(excess**2 / spread.clip(1)), excess.size - len(excess)
            if chdtrc(freedom, statistic) < RARELY:
                real_share = 1 - freedom / statistic  # the rest of the pattern is noise
                return np.broadcast_to(1 + real_share * excess / mean.clip(1), expected.shape[1:])
        return None


def _swings(base: Scenario, seconds: np.ndarray) -> np.ndarray:
    """One lane's flow divided by its usual flow, in many games with a drift of 1: [game, second]."""
    steady, drifting = (base.changed({"demand": {"drift": drift}}) for drift in (0, 1))
    flows = [[lane_flows(Conditions(each, seed), seconds)[0] for seed in range(100)] for each in (drifting, steady)]
    return np.array(flows[0]) / np.array(flows[1])


def _limits_on_arrivals(games: Sequence[LoggedGame], count: int, found: Findings) -> None:
    most = max(game.most_listed[0] for game in games)
    full = sum(game.most_listed[1] for game in games if game.most_listed[0] == most) / total(games, "duration")[0]
    if full > 0.05:  # by chance, the highest count lasts only a few steps
        found.set(
            "demand.most_vehicles", found.nearest("demand.most_vehicles", most), f"reached in {full:.0%} of steps"
        )
        key = "demand.vehicles_per_hour"
        found.rows[key] = found.rows[key][0], "or more: the map was often full, so some vehicles could not appear"
    if total(games, "blocked")[0] > 0.02 * count:
        found.notes.append(
            "Queues reached the start of a lane, so the real demand may be higher than the measured one."
        )
