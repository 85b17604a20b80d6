"""The runs so far, each with its scores and what it changed. Nothing is played, and none of their code runs."""

import itertools
from collections.abc import Sequence

from signalkit.console import say, table
from signalkit.errors import UserError
from signalkit.framework.loading import load_package
from signalkit.framework.package import Package
from signalkit.framework.runs import PackageRun
from signalkit.leaderboard.comparison import code_changes, setting_changes
from signalkit.leaderboard.entries import Entry
from signalkit.leaderboard.evaluation import recall
from signalkit.leaderboard.games import ScheduledGame
from signalkit.leaderboard.standings import mean_of
from signalkit.leaderboard.statistics import figure
from signalkit.leaderboard.store import Listing, Store
from signalkit.training.listing import all_runs
from signalkit.training.run import Run

MOST_CHANGES = 12


def show_runs(games: Sequence[ScheduledGame], store: Store | None) -> None:
    rows, readable, faults = [], [], []
    for run in all_runs():
        try:
            if isinstance(run, PackageRun):
                scores = _kept_scores(load_package(run.folder, run.slot), run.name, games, store)
                rows.append([run.name, f"{run.created:%m-%d %H:%M}", f"slot {run.slot}", "-", *scores])
                continue
            run.source()
            facts = [f"{run.plan.created:%m-%d %H:%M}", str(run.plan.recipe.training.members)]
            validation = figure(run.validation, ".0f") if run.finished else "unfinished"
            package = run.trained().package() if run.finished or run.model_file.exists() else None
            rows.append([run.name, *facts, validation, *_kept_scores(package, run.name, games, store)])
            readable.append(run)
        except UserError as error:
            faults.append(str(error))
    if rows:
        say(table(["run", "started", "models", "validation", "score", "platform"], rows))
        say(f"\nScores are over the leaderboard's {len(games)} games; for a '-', run: signalkit evaluate RUN")
    for newer, older in itertools.pairwise(readable):
        _show(f"From {older.name} to {newer.name}", _run_changes(older, newer), MOST_CHANGES)
    for fault in faults:
        say(f"\nLeft out: {fault}")
    if not (rows or faults):
        say("There are no runs in runs/ yet. Make one with: signalkit train")


def show_changes(first: Entry, second: Entry) -> None:
    if first.run and second.run:
        _show(f"From {first.name} to {second.name}", _run_changes(first.run, second.run))
    elif first.trained and second.trained:
        old, new = first.trained, second.trained
        changes = [*setting_changes(old.model.recipe, new.model.recipe), *code_changes(old.source, new.source)]
        _show(f"From {first.name} to {second.name}", changes)


def _kept_scores(package: Package | None, name: str, games: Sequence[ScheduledGame], store: Store | None) -> list[str]:
    if package and store:
        for standing in recall(store, [Listing(package.digest, name, "run")], games)[0].standings:
            return [figure(mean_of(standing.rows, key), ".0f") for key in ("score", "platform_score")]
    return ["-", "-"]


def _run_changes(old: Run, new: Run) -> list[str]:
    def settings(run: Run) -> dict[str, object]:
        plan = run.plan.model_dump(mode="json", exclude={"format", "created", "scenarios"})
        return plan.pop("recipe") | plan | {"scenarios": [scenario.name for scenario in run.plan.scenarios]}

    changes = [*setting_changes(settings(old), settings(new)), *code_changes(old.source(), new.source())]
    before = {scenario.name: scenario for scenario in old.plan.scenarios}
    return changes + [
        f"scenario {each.name}: edited" for each in new.plan.scenarios if before.get(each.name, each) != each
    ]


def _show(title: str, changes: Sequence[str], most: int | None = None) -> None:
    say(f"\n{title}:" + " the same settings and code." * (not changes))
    for change in changes[:most]:
        say(f"  {change}")
    if most and len(changes) > most:
        say(f"  and {len(changes) - most} more, which --compare lists")
