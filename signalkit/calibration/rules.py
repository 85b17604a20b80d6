"""The platform's own figures against our reading of its rules."""

from collections.abc import Sequence
from statistics import mode
from typing import NamedTuple

import numpy as np

from signalkit.arena.metrics import Result
from signalkit.arena.scenario import STEP_SECONDS, Layout
from signalkit.calibration.logs import LoggedGame, pooled, step_seconds
from signalkit.calibration.signal import green_onset, shortest, steps_for


class Check(NamedTuple):
    agrees: bool | None  # None if the log cannot tell
    text: str


def _scored(games: Sequence[LoggedGame]) -> list[LoggedGame]:
    return [game for game in games if game.theirs.score]  # a timeout scores 0, and its figures mean little


def _switch_readings(games: Sequence[LoggedGame]) -> list[bool]:
    """Whether the platform's count fits ours without extensions, and with them. The first green may count or not."""
    theirs = np.array([[game.theirs.short_switches] for game in games])
    errors = np.abs(theirs - [game.short_switches for game in games]).mean(axis=0)
    return list((errors <= 1.5 + 0.05 * theirs.mean()).tolist())


def extensions_are_switches(games: Sequence[LoggedGame]) -> bool:
    return bool(scored := _scored(games)) and _switch_readings(scored) == [False, True]


def check_rules(games: Sequence[LoggedGame], junction: Layout) -> list[Check]:
    step = step_seconds(games)
    checks = [
        Check(abs(step / STEP_SECONDS - 1) <= 0.03, f"A step is {step:.3f} s. In the arena it is {STEP_SECONDS} s.")
    ]
    spare = pooled(games, "extension_steps")
    if spare.samples:
        text = f"Naming the running phase takes {spare.value:+.1f} steps more than was asked for. We expect 0."
        checks.append(Check(abs(spare.value) <= 0.5, text))
    else:
        checks.append(Check(None, "The running phase was never extended by 1 s or more."))
    checks += [*_phases(games, junction), *_lights(games)]
    if not (scored := _scored(games)):
        return [*checks, Check(None, "No game has a score from the platform, so the metrics are not checked.")]
    return [*checks, *_metrics(scored), _switches(scored), _formula(scored)]


def _phases(games: Sequence[LoggedGame], junction: Layout) -> list[Check]:
    seen: dict[int, list[int]] = {}
    for game in games:
        for lane, phase in zip(game.lanes, game.lane_phases, strict=False):
            if phase >= 0 and lane not in junction.free_turns:
                seen.setdefault(lane, []).append(phase)
    expected = {lane: phase for phase, lanes in enumerate(junction.phases) for lane in lanes}
    if wrong := [f"lane {lane} in phase {mode(seen[lane])}" for lane in seen if expected[lane] not in seen[lane]]:
        return [Check(False, f"Some lanes move in another phase than we expect: {', '.join(wrong)}.")]
    return [Check(True, f"{len(seen)} lanes were seen to move in the phase that we expect.")] if seen else []


def _lights(games: Sequence[LoggedGame]) -> list[Check]:
    yellow, switch, onset = pooled(games, "lights_yellow"), shortest(games, "shortest_switch"), green_onset(games)
    if not (yellow.samples and switch):
        return []
    green, asked = switch.steps - yellow.value, steps_for(switch.seconds, games)
    checks = [Check(green > asked - 0.5, f"After the yellow, a green of {switch.seconds:g} s lasts {green:.0f} steps.")]
    if onset is not None:
        shown = yellow.value + pooled(games, "lights_late").value
        text = f"The lights turn green {shown:.0f} steps after a request, and cars move off after {onset:.0f}."
        checks.append(Check(-1 <= onset - shown <= 2, text))
    return checks


def _metrics(games: Sequence[LoggedGame]) -> list[Check]:
    # Speeds are whole numbers in a frame, so a vehicle may seem to stand for two steps in which it creeps.
    creeping = 2 * sum(sum(game.arrivals) for game in games) / sum(game.duration[0] for game in games)
    checks = []
    for number, (name, slack) in enumerate({"queue": creeping, "delay": 0.02, "wait": 0.02}.items()):
        ours = float(np.mean([game.ours[number] for game in games]))
        theirs = float(np.mean([getattr(game.theirs, name) for game in games]))
        text = f"Mean {name} is {theirs:.2f} on the platform, and {ours:.2f} as we compute it."
        checks.append(Check(abs(theirs - ours) <= 0.05 * ours + slack, text))
    return checks


def _switches(games: Sequence[LoggedGame]) -> Check:
    ours, with_extensions = np.mean([game.short_switches for game in games], axis=0)
    theirs = np.mean([game.theirs.short_switches for game in games])
    text = f"Short switches are {theirs:.1f} a game on the platform, and {ours:.1f} as we count them"
    match _switch_readings(games):
        case [True, True]:
            return Check(None, f"{text}. Too few extensions were short to show whether they are charged.")
        case [True, False]:
            return Check(True, f"{text}.")
        case [False, True]:
            return Check(False, f"{text}: extensions are charged too. The scenario sets rules.extensions_are_switches.")
    return Check(False, f"{text}, or {with_extensions:.1f} with extensions. Neither way of counting fits.")


def _formula(games: Sequence[LoggedGame]) -> Check:
    worst = 0.0
    for game in games:
        score, queue, delay, wait, switches = game.theirs
        result = Result(queue, delay, wait, speed=0, short_switches=round(switches), timed_out=False, steps=0)
        worst = max(worst, abs(result.platform_score - score))
    return Check(worst <= 3, f"Our formula gives the platform's score to within {worst:.1f} points.")
