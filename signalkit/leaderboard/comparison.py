"""Runs side by side: what differs between them, and which model played better."""

import difflib
import json
from collections.abc import Iterator, Mapping
from typing import Any

from signalkit.console import say, table
from signalkit.leaderboard.standings import FORMATS, Board, advantage
from signalkit.leaderboard.statistics import Estimate, figure, games_to_tell
from signalkit.leaderboard.tables import TITLES, show_verdicts

HOPELESS = 100  # times the games played


def flatten(settings: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """{"a": {"b": 1}} as {"a.b": 1}."""
    flat: dict[str, Any] = {}
    for key, value in settings.items():
        flat |= flatten(value, f"{prefix}{key}.") if isinstance(value, dict) else {f"{prefix}{key}": value}
    return flat


def setting_changes(old: Mapping[str, Any], new: Mapping[str, Any]) -> Iterator[str]:
    before, after = flatten(old), flatten(new)
    for key in before | after:
        values = [json.dumps(each[key], ensure_ascii=False) if key in each else "unset" for each in (before, after)]
        if before.get(key, ...) != after.get(key, ...):
            yield f"{key}: {' -> '.join(values)}"


def code_changes(old: Mapping[str, bytes], new: Mapping[str, bytes]) -> Iterator[str]:
    """Files go by their names in the checkout."""
    for name in sorted(name for name in {*old, *new} if name.endswith(".py")):
        lines = [each.get(name, b"").decode(errors="replace").splitlines() for each in (old, new)]
        if marks := [line[0] for line in difflib.unified_diff(lines[0], lines[1], n=0)][2:]:
            edited = name.replace("agent_diy/feature/", "feature/").replace("agent_diy/", "agent/")
            yield f"{edited}: +{marks.count('+')} -{marks.count('-')} lines"


def show_comparison(board: Board) -> None:
    better, worse = board.standings
    scenarios = worse.by_scenario()
    rows = []
    for name, own in better.by_scenario().items():
        gaps = [advantage(own, scenarios[name], measure) for measure in TITLES]
        rows.append([name, *(_marked(gap, FORMATS[measure]) for gap, measure in zip(gaps, TITLES, strict=True))])
    rows.append(["all", *(_marked(advantage(better.rows, worse.rows, key), FORMATS[key]) for key in TITLES)])
    say(f"The lead of {better.entry.name} over {worse.entry.name} in the same games (+ is better):\n")
    say(table(["scenario", *TITLES.values()], rows))
    say("\n± is a 95% confidence interval. ~ marks a gap too small to tell the two apart.")
    verdict = board.verdicts()[0]
    if verdict.gap and verdict.kind == "close":
        say(_games_needed(verdict.gap, len(scenarios)))
    show_verdicts(board)


def _marked(gap: Estimate | None, spec: str) -> str:
    return "~ " * bool(gap and not gap.clear_of_zero) + figure(gap, f"+{spec}")


def _games_needed(gap: Estimate, scenarios: int) -> str:
    needed = games_to_tell(gap)
    if needed is None or needed > HOPELESS * gap.count:
        return f"With this gap, even {HOPELESS} times as many games would not tell them apart."
    each = -(-needed // scenarios)
    return f"If this gap stays, about {needed - gap.count} more games would tell them apart: --games {each}"
