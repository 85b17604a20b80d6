"""An experiment's learning curves, and its page."""

import functools
import io
import warnings
from typing import Any

import matplotlib
from matplotlib import ticker
from matplotlib.figure import Figure

from signalkit.experiment.findings import Findings
from signalkit.experiment.summary import Summary
from signalkit.leaderboard.report.curves import CHART_STYLE
from signalkit.leaderboard.report.rendering import colour, render
from signalkit.leaderboard.store import arena_version

MARK = "signalkit experiment"  # in every file, so that a later experiment may replace it


def _draw(findings: Findings, width: float, height: float) -> Figure:
    axes = (figure := Figure(figsize=(width, height), layout="constrained")).subplots()
    for number, name in enumerate(findings.records):
        curve = findings.curve(name)
        low, high = ([point.mean + sign * (point.margin or 0) for point in curve.values()] for sign in (-1, 1))
        axes.fill_between(list(curve), low, high, color=colour(number), alpha=0.15, linewidth=0)
        axes.plot(list(curve), [point.mean for point in curve.values()], "o-", color=colour(number))
    axes.xaxis.set_major_locator(ticker.MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
    return figure


def curves_picture(summary: Summary, kind: str) -> bytes:
    """`kind` is svg or png."""
    style: Any = CHART_STYLE | {"text.parse_math": False}
    with matplotlib.rc_context(style), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the page can save a figure with Chinese names
        figure = _draw(summary.findings, 6.4, 4)
        axes = figure.axes[0]
        axes.set(xlabel=summary.words["experiment.training_games"], ylabel=summary.measure)
        figure.legend(axes.lines, list(summary.findings.records), loc="outside lower center", frameon=False)
        figure.savefig(picture := io.BytesIO(), format=kind, dpi=200, metadata={"Title": MARK})
    return picture.getvalue()


def _inline_chart(findings: Findings, width: float, height: float) -> str:
    """It has only numbers. The words are left to the page, where the browser has Chinese fonts."""
    with matplotlib.rc_context(CHART_STYLE):
        no_metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        _draw(findings, width, height).savefig(svg := io.StringIO(), format="svg", metadata=no_metadata)
    return svg.getvalue()[svg.getvalue().index("<svg") :]


def page(summary: Summary, command: str | None) -> str:
    findings, words = summary.findings, summary.words
    gains = {row.variant.name: row.gain for row in findings.rows}
    ends = [end for gain in gains.values() for end in (gain.mean - gain.margin, gain.mean + gain.margin)]
    values = [-1, 1, *ends, *(each for gain in gains.values() for each in gain.differences)]
    ticks = ticker.MaxNLocator(6, steps=[1, 2, 5, 10]).tick_values(min(values), max(values))
    return render(
        "experiment.html.j2",
        words,
        summary=summary,
        design=findings.design,
        gains=gains,
        ticks=ticks,
        place=lambda value: (value - ticks[0]) / (ticks[-1] - ticks[0]),
        chart=functools.partial(_inline_chart, findings),
        scenarios=[words.scenario(each.name) for each in findings.design.test_scenarios],
        command=command,
        arena=arena_version(),
    )
