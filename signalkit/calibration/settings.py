"""The settings of roads and vehicles that follow from the logged games by arithmetic."""

import math
from collections.abc import Sequence

import numpy as np

from signalkit.arena.demand import KINDS
from signalkit.arena.scenario import DRAWN, Scenario
from signalkit.calibration.findings import FEWEST_SAMPLES, Z95, Findings, allowed, total
from signalkit.calibration.logs import LoggedGame, pooled


def measure_roads(games: Sequence[LoggedGame], base: Scenario, found: Findings) -> None:
    arrivals = total(games, "arrivals")

    def length(key: str, name: str) -> None:
        lengths = np.max([getattr(game, name) for game in games if getattr(game, name)], axis=0)[arrivals > 0]
        if not lengths.all():
            found.missing(key, "init_state does not give it")
            return
        low, high, mean = lengths.min(), lengths.max(), np.average(lengths, weights=arrivals[arrivals > 0])
        certainty = "within 1 m" if high - low <= 2 else f"the mean of lanes from {low:g} to {high:g} m"
        found.set(key, found.nearest(key, round(mean)), certainty)

    if pooled(games, "entry_speed").value > pooled(games, "top_speed").value / 2 > 0:  # they started out of sight
        length("roads.sight", "length")
        length("roads.lane_length", "stated_length")
    else:
        length("roads.lane_length", "length")
    left, stopped = total(games, "left"), total(games, "stopped")
    free = np.isin(games[0].lanes, base.junction.free_turns)
    expected = left[free].sum() * stopped[~free].sum() / max(1, left[~free].sum())
    if expected >= FEWEST_SAMPLES:
        certainty = f"{stopped[free].sum()} vehicles waited there; a signal would stop about {expected:.0f}"
        found.set("roads.free_turn", int(stopped[free].sum() < expected / 8), certainty)
    else:
        found.missing("roads.free_turn", "too few vehicles waited")


def measure_vehicles(games: Sequence[LoggedGame], found: Findings) -> None:
    types, (lawful, crashed, breakers) = total(games, "types"), total(games, "statuses")
    count = max(1, types.sum())
    shares = dict(zip(KINDS, (types / count).tolist(), strict=True))
    margin = 100 * max(Z95 * math.sqrt(shares["car"] * (1 - shares["car"]) / count), 3 / count)
    mix = {kind: round(100 * share, 1) for kind, share in shares.items() if share}
    if mix:
        found.set("drivers.mix", mix, f"each share is within {margin:.1f} points", f"{shares['car']:.0%} cars")
    else:
        found.missing("drivers.mix", "no vehicle has a v_type from 1 to 5")
    changing = total(games, "lane_changes")[0]
    found.set("drivers.lane_changing", int(changing > 0), f"{changing} of {count} vehicles changed lanes")
    rate = min(DRAWN["speeding_cars_rate"][1], round(10 * breakers / max(1, lawful + breakers)))
    found.set("env_conf.speeding_cars_rate", rate, f"{breakers} of {count} vehicles broke the rules")
    if crashed:
        found.notes.append("Some games had accidents, which make the figures less exact. Log games without them.")
    spacing = pooled(games, "spacing")
    if spacing.samples >= FEWEST_SAMPLES:
        found.about("drivers.gap", spacing.value - KINDS["car"].length, Z95 * spacing.error + 0.1)
    else:
        found.missing("drivers.gap", "the log shows too few cars in a queue")
    patience, longest = pooled(games, "patience"), max(game.longest_wait[0] for game in games)
    if patience.samples:
        value = found.nearest("drivers.patience", round(patience.value))
        found.set("drivers.patience", value, f"{patience.samples} drivers gave up; training turns this off")
    else:
        found.missing("drivers.patience", f"nobody gave up; the longest wait was {longest:.0f} s")


def measure_speeds(games: Sequence[LoggedGame], base: Scenario, found: Findings) -> None:
    """In the arena, top speeds are spread evenly below the limit times the weather's factor."""
    speed = pooled(games, "top_speed")
    if speed.samples < FEWEST_SAMPLES or pooled(games, "cruise_loss").value > 0.5:
        found.missing("env_conf.speed_limit", "too few cars drove at their top speed")
        return
    spread = allowed("drivers.speed_spread", speed.deviation / (speed.value / math.sqrt(12) + speed.deviation / 2))
    spread *= spread > 0.005  # whole metres alone give nearly so much
    top = speed.value / (1 - spread / 2)
    limit = int(np.clip(math.ceil(top - 0.15), *DRAWN["speed_limit"]))
    found.set("env_conf.speed_limit", limit, f"from {speed.samples} cars; the fastest drive at {top:.1f} m/s")
    found.about("drivers.speed_spread", spread, spread * Z95 / math.sqrt(5 * speed.samples))
    if top < 0.99 * limit:
        found.set("weather.sun.speed", round(max(0.2, top / limit), 2), "cars stay below the limit")
    means = [game.top_speed.value for game in games if game.top_speed.samples]
    if max(means) > 1.15 * min(means):
        found.notes.append("Speeds differ between games. Log games with a fixed weather and speed_limit.")

    turns = {lane: turns for arm in base.junction.arms.values() for lane, turns in arm.items()}
    inside = [zip(game.lanes, game.junction_speed, strict=False) for game in games]
    turning = max((speed for pairs in inside for lane, speed in pairs if turns[lane] == "l"), default=0) * limit / top
    if not turning:
        found.missing("roads.turn_speed", "the log has no speeds inside the junction")
    elif turning > limit - 0.5:
        found.set("roads.turn_speed", limit, "or more: cars turn at the speed limit")
    else:  # the speed is a whole number
        found.about("roads.turn_speed", turning + found.changes.get("rules.cut_integers", 0.5) / 2, 0.5)


def measure_rounding(games: Sequence[LoggedGame], found: Findings) -> None:
    rising, falling = pooled(games, "cut_rising"), pooled(games, "cut_falling")
    if min(rising.samples, falling.samples) >= FEWEST_SAMPLES:
        offset = (rising.value + falling.value) / 2  # if `speed` lags or leads a little, the two errors cancel
        found.set("rules.cut_integers", int(offset > 0.25), f"`speed` is {abs(offset):.1f} too low; cutting gives 0.5")
    else:
        found.missing("rules.cut_integers", "the log has no exact speeds")
