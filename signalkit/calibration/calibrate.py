"""From logged games to a scenario file."""

from collections.abc import Sequence
from concurrent.futures import Executor

import yaml

from signalkit.arena.scenario import Scenario, load_scenario
from signalkit.calibration.demand import measure_demand
from signalkit.calibration.driving import match_driving
from signalkit.calibration.findings import Findings
from signalkit.calibration.logs import LoggedGame
from signalkit.calibration.rules import extensions_are_switches
from signalkit.calibration.settings import measure_roads, measure_rounding, measure_speeds, measure_vehicles
from signalkit.calibration.signal import measure_signal
from signalkit.errors import UserError
from signalkit.files import nest

BASE = "ranges"  # what is not measured stays unknown, and nobody gives up there
HEADER = f"""# Written by `signalkit calibrate`, which replaces any file that starts with this line.
# Each game draws a value from each [low, high]. Settings that were not measured come from `{BASE}`.
"""
ENOUGH_GAMES = 3
FEWEST_VEHICLES = 20


def measure(games: Sequence[LoggedGame], base: Scenario, source: object = "log") -> Findings:
    """The settings that need no local games."""
    if any(game.lanes != games[0].lanes for game in games) or set(games[0].lanes) != set(base.junction.lanes):
        raise UserError(f"{source}: every game must be at the contest's junction, with lanes {base.junction.lanes}")
    if (vehicles := sum(sum(game.arrivals) for game in games)) < FEWEST_VEHICLES:
        raise UserError(
            f"{source}: only {vehicles} vehicles arrived on the entry lanes. Log {ENOUGH_GAMES} full games. "
            "If you did, use --show-frame to check the lane numbers"
        )
    found = Findings()
    measure_roads(games, base, found)
    measure_vehicles(games, found)
    measure_rounding(games, found)
    measure_speeds(games, base, found)
    measure_demand(games, base, found)
    measure_signal(games, found)
    if extensions_are_switches(games):
        found.set("rules.extensions_are_switches", True, "only this fits the platform's count")
    if not any(game.arrivals_by_part for game in games):
        found.notes.append("Release 0.1 wrote this log. Its figures for drivers are rough; a new log is more exact.")
    if len(games) < ENOUGH_GAMES:
        found.notes.append(f"With fewer than {ENOUGH_GAMES} games, the demand is only a rough estimate.")
    return found


def calibrate(games: Sequence[LoggedGame], executor: Executor, source: object = "log") -> Findings:
    base = load_scenario(BASE)
    found = measure(games, base, source)
    match_driving(games, base.changed(nest(found.changes), source), executor, found)
    return found


def to_yaml(found: Findings) -> str:
    content = {"extends": BASE, **nest(dict(sorted(found.changes.items())))}
    return HEADER + yaml.safe_dump(content, sort_keys=False, default_flow_style=None, width=120)
