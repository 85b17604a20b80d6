"""Runs the trials that are not stored yet."""

import contextlib
import dataclasses
from collections.abc import Callable
from concurrent.futures import Executor, as_completed

from signalkit.experiment.design import Design
from signalkit.experiment.trial import MOST_SEEDS, Record, Trial
from signalkit.experiment.variants import blaming
from signalkit.files import FileInUseError

Records = dict[str, list[Record]]  # by the arm's name, then by seed
FEWEST_SEEDS = 4  # when --minutes chooses the number
TIMED_GAMES = 9


def run_trials(
    design: Design,
    executor: Executor,
    on_trial: Callable[[int, int], None] | None = None,
    task: Callable[[Trial], Record] = Trial.run,
) -> Records:
    """`on_trial` hears how many trials are done, and how many had to be run."""
    trials = {arm.name: design.trials(arm) for arm in design.arms}
    unique = {trial.file: (name, trial) for name, each in trials.items() for trial in each}
    records = {file: record for file, (_, trial) in unique.items() if (record := trial.stored())}
    # They are submitted side by side in order, because a change of package restarts a worker.
    running = {executor.submit(task, trial): file for file, (_, trial) in unique.items() if file not in records}
    for done, future in enumerate(as_completed(running), start=1):
        name, trial = unique[running[future]]
        with blaming(name):
            record = records[trial.file] = future.result()
        with contextlib.suppress(FileInUseError):  # another experiment is storing the same trial
            trial.store(record)
        if on_trial:
            on_trial(done, len(running))
    return {name: [records[trial.file] for trial in each] for name, each in trials.items()}


def check_sides(design: Design, executor: Executor) -> None:
    """Trains and tests each side on one game, which finds most mistakes in seconds."""
    run_trials(dataclasses.replace(design, seeds=1, games=1, first_seed=0), executor)


def fit_to_time(design: Design, executor: Executor, core_seconds: float, keep_seeds: bool, keep_games: bool) -> Design:
    """More time buys more seeds. If their number is fixed, or would be too small, the trainings change in length.

    The trials that are timed are stored like all others, so the same command chooses the same size again.
    """
    timed = run_trials(dataclasses.replace(design, seeds=1, games=TIMED_GAMES, first_seed=0), executor, task=_run_warm)
    seconds_per_game = sum(records[0].seconds for records in timed.values()) / TIMED_GAMES
    games_in_all = core_seconds / seconds_per_game
    seeds = design.seeds if keep_seeds else min(int(games_in_all / design.games), MOST_SEEDS - design.first_seed)
    if not keep_seeds and (keep_games or seeds >= FEWEST_SEEDS):
        return dataclasses.replace(design, seeds=max(seeds, 2))
    seeds = seeds if keep_seeds else FEWEST_SEEDS
    return dataclasses.replace(design, seeds=seeds, games=max(int(games_in_all / seeds), 2))


def _run_warm(trial: Trial) -> Record:
    """One game comes first, so that starting the process is not timed."""
    dataclasses.replace(trial, plan=trial.plan.model_copy(update={"games": 1}), test_games=1).run()
    return trial.run()
