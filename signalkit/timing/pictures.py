"""The paper's pictures."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from signalkit.outputs import TIMING_PICTURE, write_output
from signalkit.timing.learning import Table, near_best
from signalkit.timing.model import actions, memberships, state_names
from signalkit.timing.settings import TimingSettings

SHADE = "Q, from the state's worst (0) to its best (1)"
NAMES = "memberships", "convergence", "heat-maps", "panels-plain", "panels-graded"


def picture_paths(folder: Path) -> list[Path]:
    return [folder / f"{name}.png" for name in NAMES]


def draw_all(settings: TimingSettings, tables: Sequence[Table], folder: Path) -> list[Path]:
    figures = [_memberships(settings), _convergence(tables), _heat_maps(settings, tables)]
    figures += [_panels(settings, table) for table in tables if table.variant.cycle == "variable"]
    written = []
    for path, figure in zip(picture_paths(folder), figures, strict=True):
        picture = io.BytesIO()
        figure.savefig(picture, format="png", dpi=90, metadata={"Software": "signalkit timing"})
        written.append(write_output(path, TIMING_PICTURE, picture.getvalue()))
    return written


def _shades(table: Table) -> np.ndarray:
    spread = np.ptp(table.q, axis=1, keepdims=True)
    rewarded = np.ptp(table.exact, axis=1, keepdims=True) > 0  # otherwise the differences are noise: leave it blank
    return np.divide(table.q - table.q.min(1, keepdims=True), spread, out=np.full_like(table.q, np.nan), where=rewarded)


def _memberships(settings: TimingSettings) -> Figure:
    figure = Figure((7, 3), layout="constrained")
    axes, peaks = figure.subplots(), np.linspace(0, settings.most_flow, len(settings.sets))
    axes.plot(peaks, memberships(settings, peaks))
    for number, (peak, name) in enumerate(zip(peaks, settings.sets, strict=True)):
        axes.text(peak, 1.03, f"{number + 1} {name}", color=f"C{number}", ha="center", parse_math=False)
    axes.set(xlabel="critical flow (pcu/h)", ylabel="membership", ylim=(0, 1.15), xmargin=0.1)
    return figure


def _convergence(tables: Sequence[Table]) -> Figure:
    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for table in tables:
        (line,) = axes.plot(table.history, label=table.variant.name)
        axes.axhline(table.exact.mean(), color=line.get_color(), linestyle=":")
    axes.set(xlabel="draws for each table entry", ylabel="mean Q", title="Learned (solid) and exact (dotted)")
    axes.legend()
    return figure


def _heat_maps(settings: TimingSettings, tables: Sequence[Table]) -> Figure:
    figure = Figure((12, 8.5), layout="constrained")
    names = state_names(settings)
    for axes, table in zip(figure.subplots(2, 2).flat, tables, strict=True):
        shades, extent = _shades(table), (0.5, table.q.shape[1] + 0.5, len(names) - 0.5, -0.5)
        image = axes.imshow(shades, aspect="auto", extent=extent, interpolation="nearest", vmin=0, vmax=1)
        states, best = np.nonzero(shades == 1)
        axes.plot(best + 1, states, "r.", clip_on=False)
        axes.set_yticks(range(len(names)), names)
        greens = actions(settings, table.variant.cycle)
        marked = np.linspace(0, len(greens) - 1, 5).round().astype(int)
        axes.set_xticks(marked + 1, [f"{action + 1}\n{tuple(greens[action].tolist())}" for action in marked])
        axes.set(title=table.variant.name, xlabel="action, and its greens (s)", ylabel="state")
    figure.colorbar(image, ax=figure.axes, label=f"{SHADE}; red marks the best", shrink=0.6)
    return figure


def _panels(settings: TimingSettings, table: Table) -> Figure:
    figure = Figure((10, 9.3), layout="constrained")
    count, greens = len(settings.sets), np.array(settings.greens.choices)
    panels = figure.subplots(count, count, sharex=True, sharey=True)
    pairs, kept = actions(settings, table.variant.cycle), near_best(table.q, settings.near_best)
    for axes, name, shades, keep in zip(panels.flat, state_names(settings), _shades(table), kept, strict=True):
        image = axes.pcolormesh(greens, greens, shades.reshape(len(greens), -1).T, vmin=0, vmax=1)
        axes.plot(*pairs[keep & ~np.isnan(shades)].T, "k.", markersize=1.5)
        axes.plot(*pairs[shades == 1].T, "r.")
        axes.set(title=f"state {name}", aspect="equal")
    figure.suptitle(f"{table.variant.name}: black marks the library's plans, red the best")
    figure.supxlabel("phase 1's green (s)")
    figure.supylabel("phase 2's green (s)")
    figure.colorbar(image, ax=panels, label=SHADE, shrink=0.6)
    return figure
