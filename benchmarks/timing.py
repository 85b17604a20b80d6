"""The timing paper's two claims, in SUMO: steadier plans than SCATS in steady flow, and faster recovery from a jump.

python benchmarks/timing.py [ENTRY]... [--games N] [--cores N]

Each ENTRY, such as a run trained on the two-phase suite, plays beside the three cycle-by-cycle controllers.
"""

import argparse
import itertools

import numpy as np

from signalkit import project
from signalkit.arena.conditions import Conditions
from signalkit.arena.demand import lane_flows
from signalkit.arena.game import junction_of
from signalkit.arena.metrics import load_score_weights
from signalkit.arena.scenario import STEP_SECONDS, Scenario, load_suite
from signalkit.baselines import Baseline, load_baseline
from signalkit.leaderboard.entries import Entry, load_entries
from signalkit.leaderboard.games import PlayOptions, schedule, submit_game
from signalkit.leaderboard.outcome import play_outcome
from signalkit.leaderboard.statistics import estimate, paired_difference
from signalkit.workers import open_executor

CONTROLLERS = ["td-plan", "scats", str(project.conf_file("baselines/webster-two-phase.yaml"))]
SATURATION_FLOW = 1600 / 3600
SETTLING_SECONDS = AFTERMATH_SECONDS = 300
CYCLES_TO_RECOVER = 3
LONG_MEMORY = 300  # s


def measure(baseline: Baseline | None, scenario: Scenario, seed: int, every_step: bool) -> dict[str, float]:
    steps: list[tuple[int, bool, int]] = []  # phase, whether it is green, queue
    outcome = play_outcome(
        baseline,
        scenario,
        seed,
        every_step,
        watch=lambda game: steps.append((game.signal.phase, "G" in game.signal.state, game.traffic.queue)),
    )
    assert outcome.result
    assert outcome.result.trip_delay is not None
    phase, green, queue = np.array(steps).T
    bounds = np.flatnonzero(np.diff(phase) < 0) + 1  # a cycle starts with the yellow before the first phase
    greens = STEP_SECONDS * np.array(
        [np.bincount(phase[start:end], green[start:end]) for start, end in itertools.pairwise(bounds)]
    )
    starts = bounds * STEP_SECONDS
    figures = {"trip delay (s)": outcome.result.trip_delay, "score": outcome.result.score(load_score_weights())}
    if scenario.name == "steady":
        settled = greens[starts[:-1] > SETTLING_SECONDS]
        figures["change in a green from cycle to cycle (s)"] = np.abs(np.diff(settled, axis=0)).mean()
    if scenario.name == "jumping":
        jump = scenario.demand.changes[-1].second
        figures["time to recover (s)"] = recovery(Conditions(scenario, seed), starts, greens, jump)
        aftermath = slice(round(jump / STEP_SECONDS), round((jump + AFTERMATH_SECONDS) / STEP_SECONDS))
        figures["queue in the five minutes after the jump"] = queue[aftermath].mean()
    return {f"{scenario.name}: {name}": float(value) for name, value in figures.items()}


def recovery(conditions: Conditions, starts: np.ndarray, greens: np.ndarray, jump: float) -> float:
    """From the jump to the first of three cycles in a row that each have green enough for both new flows."""
    layout = conditions.scenario.junction
    flows = dict(zip(layout.lanes, lane_flows(conditions, np.array([jump]))[:, 0], strict=True))
    needed = np.array([max(flows[lane] for lane in lanes) for lanes in layout.phases]) / SATURATION_FLOW
    enough = (greens / np.diff(starts)[:, None] > needed).all(1) & (starts[:-1] >= jump)
    lasting = np.lib.stride_tricks.sliding_window_view(enough, CYCLES_TO_RECOVER).all(1)
    return (starts[lasting.argmax()] if lasting.any() else starts[-1]) - jump


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("entries", nargs="*", metavar="ENTRY")
    parser.add_argument("--games", type=int, default=20, help="for each scenario")
    parser.add_argument("--cores", type=int)
    arguments = parser.parse_args()
    scenarios = load_suite("two-phase")
    entries = load_entries([*CONTROLLERS, *arguments.entries], junction_of(scenarios[0]))
    # A longer memory gives steadier plans but slower ones, so td-plan also plays with that of scats, and a long one.
    for memory in (LONG_MEMORY, dict(load_baseline("scats").settings)["memory"]):
        changed = load_baseline("td-plan").changed({"memory": memory})
        entries.insert(1, Entry(f"td-plan, memory {memory} s", "td-plan", changed))
    figures: dict[str, dict[str, list[float]]] = {}
    with open_executor(arguments.cores) as executor:
        playing = [
            (entry.name, submit_game(executor, measure, entry, game, PlayOptions()))
            for entry in entries
            for game in schedule(scenarios, arguments.games)
        ]
        for name, future in playing:
            for figure, value in future.result().items():
                figures.setdefault(figure, {}).setdefault(name, []).append(value)
    print(f"Means of {arguments.games} games with 95% intervals; in brackets, minus td-plan on the same traffic.\n")
    print("| |", " | ".join(entry.name for entry in entries), "|\n|" + "---|" * (len(entries) + 1))
    for figure, by_entry in figures.items():
        ours, *others = by_entry.values()
        digits = 0 if estimate(ours).mean > 50 else 1
        cells = [f"{estimate(each):.{digits}f} ({paired_difference(each, ours):+.{digits}f})" for each in others]
        print(f"| {figure} | {estimate(ours):.{digits}f} |", " | ".join(cells), "|")


if __name__ == "__main__":
    from benchmarks import timing  # a worker finds `measure` by its module's name

    timing.main()
