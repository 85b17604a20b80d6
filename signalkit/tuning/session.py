"""`signalkit tune` from start to end: what it prints, and the file that it writes."""

import textwrap
from collections import Counter
from pathlib import Path
from statistics import fmean

import yaml

from signalkit import project
from signalkit.arena.selection import select_scenarios
from signalkit.console import say
from signalkit.errors import import_extra
from signalkit.leaderboard.statistics import paired_difference
from signalkit.outputs import TUNED_BASELINE, TUNED_HEADER, TUNED_RECIPE, Kind, check_outputs, write_output
from signalkit.tuning.journal import Confirmation
from signalkit.tuning.search import Search
from signalkit.tuning.space import Space
from signalkit.tuning.subjects import load_subject
from signalkit.workers import core_count, open_executor

TITLES = {
    "scores": "the mean of the two scores",
    "score": "score",
    "platform": "platform score",
    "trip-delay": "trip delay (a gain is seconds saved)",
}


def tune(
    path: Path,
    space: Space,
    *,
    suite: str | None = None,
    scenario_names: list[str] | None = None,
    signal: str | None = None,
    out: Path | None = None,
    at_once: int | None = None,
    cores: int | None = None,
    cluster: str | None = None,
) -> None:
    import_extra("optuna", "tune")
    subject = load_subject(space)
    scenarios = select_scenarios(suite, scenario_names, signal, purpose=subject.purpose, default_suite=subject.suite)
    search = Search(path, space, subject, scenarios)
    out, kind = out or search.folder / f"{subject.name}-tuned.yaml", TUNED_BASELINE if space.baseline else TUNED_RECIPE
    check_outputs(("--out", out, kind))
    at_once = at_once or (1 if space.baseline else cores or core_count())
    games = len(search.games)
    with open_executor(cores, cluster) as executor, search.opened():
        say(f"Tuning {subject.name} on {TITLES[subject.objective]}: {space.trials} trials of {games} games.")
        done = len(search.journal.trials)
        say(f"Resuming {search.folder} after {done} trials." if done else f"Trials are kept in {search.folder}.")
        try:
            search.run(executor, at_once, lambda number: say(_describe(search, number)))
            if search.journal.best:
                say(f"Comparing trial {search.journal.best} with the starting point again, on fresh games.")
            confirmation = search.confirm(executor)
        except KeyboardInterrupt:
            say("\nStopped. Run the same command to continue from the last finished trial.")
            raise
        _write_winner(search, confirmation, out, kind)


def _describe(search: Search, number: int) -> str:
    journal = search.journal
    trial = journal.trials[number]
    if trial.error:
        outcome = f"failed: {trial.error.strip().splitlines()[-1]}"
    elif not number:
        outcome = f"the starting point, {abs(fmean(trial.values)):.1f}"
    elif not trial.values:
        outcome = "pruned in training"
    else:
        ending = ", pruned" if trial.state == "pruned" else ", the best so far" if number == journal.best else ""
        outcome = f"{fmean(journal.gains(trial.values)):+.1f} over {len(trial.values)} games{ending}"
    return f"trial {number:>3}  {outcome}"


def _write_winner(search: Search, confirmation: Confirmation | None, out: Path, kind: Kind) -> None:
    """The best trial, unless it fell behind the starting point on fresh games."""
    trials, changes = search.journal.trials, {}
    verdict = "No trial beat the starting point, so its settings are kept."
    if confirmation:
        gain = paired_difference(confirmation.values, confirmation.start_values)
        games = f"{gain.count * confirmation.games_each} fresh games"
        where = f"With {gain.count} new training seeds and {games}" if search.space.recipe else f"On {games}"
        verdict = f"{where}, trial {confirmation.trial} gained {gain:+.1f} over the starting point: "
        if gain.mean > 0:
            changes = trials[confirmation.trial].changes
            verdict += "confirmed." if gain.clear_of_zero else "better, but this may be luck."
        else:
            verdict += "not confirmed, so the starting point's settings are kept."
    states = Counter(trial.state for trial in trials)
    played = sum(len(trial.values) for trial in trials)
    size = f"{len(trials)} trials ({states['pruned']} pruned, {states['failed']} failed) played {played} games."
    header = textwrap.wrap(f"{size} {verdict}", 110, initial_indent="# ", subsequent_indent="# ")
    settings = yaml.safe_dump(search.subject.settings(changes, out), sort_keys=False, allow_unicode=True)
    out = write_output(out, kind, "\n".join([TUNED_HEADER, *header, settings]))
    say(f"\n{size}\n{verdict}")
    for key, value in changes.items():
        say(f"  {key}: {search.start[key]} -> {value}")
    command = project.command("evaluate") if search.space.baseline else f"{project.command('train')} --recipe"
    say(f'Wrote {out}. Try it with: {command} "{out}"')
