"""The signal's timing: the yellow, late actions, and the shortest greens."""

import math
import statistics
from collections.abc import Sequence

from signalkit.arena.scenario import STEP_SECONDS
from signalkit.calibration.findings import Findings, allowed
from signalkit.calibration.logs import LoggedGame, Request, pooled, step_seconds

FEWEST_STARTS = 3


def green_onset(games: Sequence[LoggedGame]) -> float | None:
    """The steps from asking for a change until cars move off. Cars that stand may also need time to react."""
    starts = [pooled(games, name) for name in ("green_rolling", "green_standing")]
    return min((start.value for start in starts if start.samples >= FEWEST_STARTS), default=None)


def shortest(games: Sequence[LoggedGame], name: str) -> Request | None:
    if not (requests := [request for game in games if (request := getattr(game, name))]):
        return None
    seconds = min(requests).seconds
    return Request(seconds, statistics.median(each.steps for each in requests if each.seconds == seconds))


def steps_for(seconds: float, games: Sequence[LoggedGame]) -> int:
    return math.ceil(seconds / step_seconds(games) - 0.05)


def measure_signal(games: Sequence[LoggedGame], found: Findings) -> None:
    def seconds(key: str, steps: float) -> float:
        """The longest time that the arena plays in so many steps."""
        own_steps = round(steps * step_seconds(games) / STEP_SECONDS)
        return found.nearest(key, math.floor(own_steps * STEP_SECONDS * 100) / 100)

    def minimum(key: str, request: Request | None, yellow: float = 0) -> bool:
        if request is None:
            found.missing(key, "the log does not show it")
        elif round(request.steps - yellow) > steps_for(request.seconds, games):
            value = seconds(key, request.steps - yellow)
            found.set(key, value, f"a request for {request.seconds:g} s took this long")
            return True
        else:
            found.set(key, 0, f"none above {request.seconds:g} s, the shortest request")
        return False

    switch = shortest(games, "shortest_switch")
    if (yellow := _yellow_steps(games, switch, found)) is None:
        found.missing("roads.yellow", "the phase never changed")
    else:
        steps, evidence = yellow
        found.set("roads.yellow", seconds("roads.yellow", steps), f"{round(steps)} steps, {evidence}")
        minimum("rules.min_green", switch, steps)
    has_minimum = minimum("rules.min_extension", shortest(games, "shortest_extension"))
    zero = pooled(games, "zero_steps")
    if zero.samples:
        value = 0 if has_minimum else int(allowed("rules.zero_seconds", round(zero.value) * STEP_SECONDS))
        found.set("rules.zero_seconds", value, f"from {zero.samples} extensions by 0 s")
    else:
        found.missing("rules.zero_seconds", "no green was extended by 0 s")


def _yellow_steps(games: Sequence[LoggedGame], switch: Request | None, found: Findings) -> tuple[float, str] | None:
    """With the evidence. This also finds the action delay.

    The gates show the yellow plus any minimum green. The cars show the yellow plus any delay. The lights show each.
    """
    key, lights, spare = "rules.action_delay", pooled(games, "lights_yellow"), pooled(games, "yellow_steps")
    if lights.samples:
        late = pooled(games, "lights_late")
        varies = f"; it varies by {late.deviation:.1f} steps" if late.deviation else ""
        found.set(key, round(allowed(key, late.value)), f"from the lights at {late.samples} switches{varies}")
        return lights.value, f"from the lights at {lights.samples} switches"
    if switch and (onset := green_onset(games)) is not None:
        gate = switch.steps - steps_for(switch.seconds, games)
        found.set(key, round(allowed(key, onset - gate)), "within a step, from when cars move off")
        found.notes.append("The frames show no yellow light. Without it, a delay and a minimum green hide each other.")
        return min(onset, gate), "within a step, from the gates and the cars"
    found.missing(key, "the log has no times of lights or of cars moving off")
    return (spare.value, f"from the gates at {spare.samples} switches") if spare.samples else None
