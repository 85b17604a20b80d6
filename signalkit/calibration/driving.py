"""How drivers start, stop and follow. The platform is not SUMO, so we adjust these until local games log the same."""

import math
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from signalkit import seeds
from signalkit.arena.scenario import STEP_SECONDS, Scenario, limits
from signalkit.baselines import load_baseline
from signalkit.calibration.findings import FEWEST_SAMPLES, Z95, Findings, allowed
from signalkit.calibration.local import play_logged
from signalkit.calibration.logs import LoggedGame, Mean, pooled

ROUNDS, GAMES = 4, 2
HALF_STEP = STEP_SECONDS / 2
SOFTEST_BRAKING = 2  # m/s²; drivers who lose more time than this in stopping creep up to the line, as IDM's do


class Parameter(NamedTuple):
    key: str
    figures: list[str]  # the logged figures that show it best
    probe: float  # a change that is large enough to see in one game
    inverted: bool = False  # the time lost in starting or stopping grows with 1 / value, so that is fitted

    def scaled(self, value: float) -> float:
        """From the setting's value to the fitted one, and back."""
        return 1 / max(value, 1e-3) if self.inverted else value


HEADWAYS = ("headway_1", "headway_2", "headway_3")
PARAMETERS = [
    Parameter("acceleration", ["start_loss"], 0.04, inverted=True),
    Parameter("imperfection", ["cruise_loss"], 0.1),
    Parameter("braking", ["stop_loss", "hardest_braking"], 0.04, inverted=True),
    Parameter("startup_delay", ["launch"], 0.3),
    Parameter("headway", [*HEADWAYS, "discharge"], 0.25),
]
# The first cars of a queue move in whole steps, which makes these figures uncertain by so many seconds.
STEP_ERRORS = {"launch": 0.08, "headway_1": 0.2, "headway_2": 0.06, "discharge": 0.2}


def match_driving(games: Sequence[LoggedGame], scenario: Scenario, executor: Executor, found: Findings) -> None:
    scenario, stop = _test_track(scenario, games), pooled(games, "stop_loss")
    (following,) = scenario.drivers.following
    if stop.samples >= FEWEST_SAMPLES:
        found.set("drivers.following", [following], f"cars lose {stop.value:.1f} s in stopping", following)
    parameters = []
    for parameter in PARAMETERS:
        if sum(pooled(games, name).samples for name in parameter.figures) < FEWEST_SAMPLES:
            found.missing(f"drivers.{parameter.key}", "the log has too few cars that show it")
        elif (parameter.key, following) != ("imperfection", "IDM"):  # IDM has no such setting
            parameters.append(parameter)
    if parameters:
        for parameter, value, error in zip(parameters, *_fit(games, scenario, parameters, executor), strict=True):
            low, middle, high = sorted(parameter.scaled(value + side * Z95 * error) for side in (-1, 0, 1))
            if parameter.inverted and high * STEP_SECONDS > 0.9 * scenario.env_conf.speed_limit:
                high = math.inf  # cars start or stop within one step, so any higher value looks the same
            found.estimate(f"drivers.{parameter.key}", middle, low, high)
    find_yellow_running(games, scenario, found)


def _test_track(scenario: Scenario, games: Sequence[LoggedGame]) -> Scenario:
    """The same roads with no ranges, traffic that gives many samples, and a first guess at the drivers."""
    roads, drivers = (
        {name: sum(span) / 2 for name, span in table if isinstance(span, tuple)}
        for table in (scenario.roads, scenario.drivers)
    )
    # Identical cars would all reach the line at the same moment of a step, and the figures would jump.
    drivers["speed_spread"] = max(drivers["speed_spread"], 0.03)
    speed = scenario.env_conf.speed_limit
    start, cruise, hardest = (pooled(games, name) for name in ("start_loss", "cruise_loss", "hardest_braking"))
    if start.samples:
        drivers["acceleration"] = allowed("drivers.acceleration", speed / 2 / (abs(start.value) + HALF_STEP))
    if cruise.samples:  # it takes imperfection · acceleration · half a step off the speed
        imperfection = cruise.value * speed / (drivers["acceleration"] * HALF_STEP)
        drivers["imperfection"] = allowed("drivers.imperfection", imperfection)
    if hardest.samples:
        drivers["braking"] = allowed("drivers.braking", 1.1 * hardest.value)
    following = (
        "IDM" if pooled(games, "stop_loss").value > speed / (2 * SOFTEST_BRAKING) + 4 * cruise.value else "Krauss"
    )
    demand = {"vehicles_per_hour": 900, "split": {}, "drift": 0, "bunching": 0.5, "changes": [], "most_vehicles": None}
    plain = {"following": [following], "mix": {"car": 1}, "patience": None, "yellow_running": 0}
    return scenario.changed(
        {"roads": roads, "demand": demand, "drivers": drivers | plain, "env_conf": {"speeding_cars_rate": 0}}
    )


def _fit(
    games: Sequence[LoggedGame], scenario: Scenario, parameters: list[Parameter], executor: Executor
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted least squares by the Gauss-Newton method. Returns the scaled values and their standard errors."""
    targets = {
        name: pooled(games, name)
        for parameter in parameters
        for name in parameter.figures
        if pooled(games, name).samples
    }
    player = load_baseline("fixed").changed({"greens": [12] * len(scenario.junction.phases)})

    def play(values: np.ndarray, count: int) -> list[LoggedGame]:
        drivers = {
            parameter.key: allowed(f"drivers.{parameter.key}", parameter.scaled(value))
            for parameter, value in zip(parameters, values, strict=True)
        }
        return play_logged(scenario.changed({"drivers": drivers}), seeds.TUNING[:count], player, executor)

    def figures(played: Sequence[LoggedGame]) -> np.ndarray:
        return np.array([mean.value if (mean := _figure(played, name)).samples else np.nan for name in targets])

    values = np.array([parameter.scaled(getattr(scenario.drivers, parameter.key)[0]) for parameter in parameters])
    least, most = np.array(
        [sorted(map(parameter.scaled, limits(f"drivers.{parameter.key}"))) for parameter in parameters]
    ).T
    probes = np.array([parameter.probe for parameter in parameters])
    variances = 0 * values
    for number in range(ROUNDS):
        local = play(values, GAMES)
        if number % 2 == 0:  # slopes are expensive, and change little
            steps = probes if number else -probes
            steps = np.where((values + steps < least) | (values + steps > most), -steps, steps)
            changes = [figures(play(values + step, 1)) - figures(local[:1]) for step in np.diag(steps)]
            slopes = np.nan_to_num(np.transpose(changes) / steps)
        errors = np.array([_error(games, local, name) for name in targets])
        misses = np.nan_to_num(figures(games) - figures(local)) / errors
        # The extra rows keep a setting near its value if the figures say little about it.
        rows = np.vstack([slopes / errors[:, None], np.diag(1 / (3 * probes))])
        bounds = np.maximum(least - values, -3 * probes), np.minimum(most - values, 3 * probes)
        change = lsq_linear(rows, np.append(misses, 0 * values), bounds).x
        values = np.clip(values + change, least, most)
        variances = np.maximum(variances, np.diag(np.linalg.inv(rows.T @ rows)))  # a slope may be flat on one side
    misfit = max(1, np.mean((misses - rows[: len(misses)] @ change) ** 2))
    return values, np.sqrt(misfit * variances + change**2)


def _figure(games: Sequence[LoggedGame], name: str) -> Mean:
    return pooled(games, name, *HEADWAYS) if name == "discharge" else pooled(games, name)


def _error(games: Sequence[LoggedGame], local: Sequence[LoggedGame], name: str) -> float:
    """The standard error of the difference. Whole steps and whole numbers add about 1% even to an exact mean."""
    there, here = pooled(games, name), _figure(local, name)
    deviation = max(there.deviation, here.deviation)
    sampling = deviation * math.sqrt(1 / there.samples + 1 / (here.samples or 1))
    repeated = deviation - there.deviation  # identical cars repeat one sample, however many they are
    return math.hypot(sampling, repeated, 0.01 * there.value, STEP_ERRORS.get(name, 0.001))


def find_yellow_running(games: Sequence[LoggedGame], scenario: Scenario, found: Findings) -> None:
    """Cars that cannot stop always go on. Each step of yellow running lets cars one step farther away go on too."""
    key = "drivers.yellow_running"
    went_on = max((seconds for game in games for seconds in game.went_on), default=0)
    pulled_up = min((seconds for game in games for seconds in game.pulled_up), default=None)
    if pulled_up is None:
        found.missing(key, "the log does not show cars at a yellow light")
        return
    braking = np.mean(found.changes.get("drivers.braking", scenario.drivers.braking))
    stopping = max(0, scenario.env_conf.speed_limit / (2 * braking) - HALF_STEP)
    too_late = scenario.rules.action_delay[0] * STEP_SECONDS + stopping
    longest = max(0, math.floor((scenario.roads.yellow[0] - stopping) / STEP_SECONDS - 1))
    fewest = max(0, math.ceil((went_on - too_late - HALF_STEP) / STEP_SECONDS))
    most = max(fewest, min(longest, math.floor((pulled_up - too_late + 0.1) / STEP_SECONDS)))
    low, high = (found.nearest(key, math.floor(steps * STEP_SECONDS * 100) / 100) for steps in (fewest, most))
    if most - fewest > 1:  # a careful player never ends a green just in front of a car
        found.estimate(key, (low + high) / 2, low, high)
    else:
        needs_most = went_on > too_late + fewest * STEP_SECONDS + 0.1  # with `fewest`, that car would have stopped
        found.set(key, high if needs_most else low, f"{low:g} to {high:g}" if most > fewest else "within a step")
