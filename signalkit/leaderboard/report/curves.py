"""The learning curves of several runs, drawn over each other."""

import io
import itertools
import statistics
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from signalkit.leaderboard.report.rendering import colour
from signalkit.leaderboard.report.wording import Words
from signalkit.training.run import Run

NOT_CURVES = ("member", "games", "seconds", "updates", "baseline")
FEWEST_FOR_A_TREND = 6
CHART_STYLE: Any = {
    "svg.fonttype": "none",
    "svg.hashsalt": "signalkit",  # the same curves give the same page
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#94a3b8",
    "axes.grid": True,
    "axes.formatter.useoffset": False,
    "grid.color": "#e2e8f0",
    "lines.linewidth": 1.5,
    "lines.markersize": 3.5,
    "font.size": 9,
}


@dataclass(frozen=True)
class Line:
    name: str
    colour: str
    points: dict[int, list[float]]  # by games played: each member's value
    baseline: tuple[str, float] | None = None

    @property
    def means(self) -> list[float]:
        return [statistics.fmean(values) for values in self.points.values()]

    def second_half(self) -> "Line":
        return replace(
            self, points={games: each for games, each in self.points.items() if 2 * games >= max(self.points)}
        )


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    lines: list[Line]
    wide: bool = False

    @property
    def is_validation(self) -> bool:
        return self.key.startswith("validation")

    @property
    def baselines(self) -> dict[tuple[str, float], str]:
        """Each one's colour: that of its run, or grey if it is the same for all the runs."""
        shared = len({line.baseline for line in self.lines}) == 1
        return {line.baseline: "#64748b" if shared else line.colour for line in self.lines if line.baseline}

    def svg(self, width: float, height: float) -> str:
        """It has only numbers. The words are left to the page, where the browser has Chinese fonts."""
        import matplotlib
        from matplotlib import ticker
        from matplotlib.figure import Figure

        with matplotlib.rc_context(CHART_STYLE):
            axes = (figure := Figure(figsize=(width, height), layout="constrained")).subplots()
            for line in self.lines:
                games, low, high = list(line.points), *([*map(end, line.points.values())] for end in (min, max))
                axes.fill_between(games, low, high, color=line.colour, alpha=0.15, linewidth=0)
                axes.plot(games, line.means, "o-" if self.is_validation or len(games) == 1 else "-", color=line.colour)
            for (_, score), ink in self.baselines.items():
                axes.axhline(score, color=ink, linestyle="--", linewidth=1)
            values = [value for line in self.lines for each in line.points.values() for value in each]
            if self.key == "loss" and max(values) > 10 * min(values) > 0:  # it often falls a hundredfold at the start
                axes.set_yscale("log")
                axes.yaxis.set_major_locator(ticker.LogLocator(subs=(1, 3)))
                axes.yaxis.set(major_formatter="{x:g}", minor_formatter=ticker.NullFormatter())
            axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
            figure.savefig(
                svg := io.StringIO(), format="svg", metadata=dict.fromkeys(("Date", "Creator", "Format", "Type"))
            )
        return svg.getvalue()[svg.getvalue().index("<svg") :]


@dataclass(frozen=True)
class Curves:
    charts: list[Chart]
    notes: list[str]


def learning_curves(runs: Mapping[str, Run], words: Words) -> Curves:
    """A chart for each column of the runs' curves. Validation scores of different objectives get separate charts."""
    lines: dict[tuple[str, str], list[Line]] = defaultdict(list)
    notes = []
    once = {run.folder: name for name, run in reversed([*runs.items()])}  # `mine` and `mine#1` share their curves
    for number, (name, run) in enumerate(pair for pair in runs.items() if pair[0] in once.values()):
        rows = run.curves()
        for key in dict.fromkeys(itertools.chain(*rows)):
            if key not in NOT_CURVES and (points := _points(rows, key)):
                line = Line(name, colour(number), points, _baseline(run, rows) if key == "validation" else None)
                lines[key, _title(key, run, words)].append(line)
                if key == "validation":
                    notes.append(_trend(line, words))
    first, others = [], []
    for (key, title), each in sorted(lines.items(), key=lambda pair: pair[0][0] != "validation"):
        halves = []
        if key == "validation":
            plans = [(runs[line.name].plan.scenarios, runs[line.name].plan.validation_games) for line in each]
            notes += [words["other_games"]] * any(plan != plans[0] for plan in plans)
            halves = [line.second_half() for line in each if len(line.points) >= FEWEST_FOR_A_TREND]
        if halves:  # beside the rise at the start, whatever comes later looks flat
            first += [Chart(key, title, each, wide=True), Chart("validation-late", words["second_half"], halves)]
        else:
            others.append(Chart(key, title, each))
    return Curves(first + others, notes)


def _points(rows: Sequence[dict[str, Any]], key: str) -> dict[int, list[float]]:
    known = [row for row in rows if row.get(key) is not None and (key != "loss" or row["updates"])]
    latest = {(row["games"], row.get("member")): row[key] for row in known}
    points = defaultdict(list)
    for (games, _), value in latest.items():
        points[games].append(value)
    return dict(sorted(points.items()))


def _baseline(run: Run, rows: Sequence[dict[str, Any]]) -> tuple[str, float] | None:
    score = next((row["baseline"] for row in rows if row.get("baseline") is not None), None)
    return (run.plan.baseline.name, score) if run.plan.baseline and score is not None else None


def _title(key: str, run: Run, words: Words) -> str:
    kind, _, term = key.partition("/")
    if f"curve.{kind}" not in words:  # a column that the contestant's learner added
        return key
    return words(f"curve.{kind}", term=words.get(term, term), objective=words[f"objective.{run.plan.recipe.objective}"])


def _trend(line: Line, words: Words) -> str:
    """Compares the last third of the validations with the third before it."""
    means, third = line.means, len(line.means) // 3
    if len(means) < FEWEST_FOR_A_TREND:
        return words("trend.too_few", name=line.name, count=len(means))
    last, before = means[-third:], means[-2 * third : -third]
    gain = statistics.fmean(last) - statistics.fmean(before)
    kind = "rising" if min(last) > statistics.fmean(before) and max(last) > max(means[:-third]) else "level"
    return words(f"trend.{kind}", name=line.name, gain=format(gain, "+z.1f").replace("-", "−"))
