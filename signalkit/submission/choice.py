"""Which models go into the zip, and what the contestant should know of the ones that do not."""

import contextlib
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from signalkit import project
from signalkit.errors import UserError, suggest
from signalkit.framework.runs import PackageRun, find_package_run, is_package_run
from signalkit.project import command
from signalkit.submission.readme import Part
from signalkit.training.listing import all_runs
from signalkit.training.model_file import join_models
from signalkit.training.progress import describe
from signalkit.training.run import Run, find_run, is_run, list_runs, load_trained
from signalkit.training.trained import Trained

# Runs that vote together share one recipe in the zip, so they may differ only in how they were trained.
MAY_DIFFER = {"training", "teacher", "fine_tuning"}
MAY_DIFFER_UNLESS_FINE_TUNED = {"learner", "reward", "objective", "exploration"}


@dataclass(frozen=True)
class Choice:
    trained: Trained
    notes: list[str]  # the first says what was taken, and why
    parts: list[Part]


def find_package(names: Sequence[str]) -> Path | None:
    """The contestant's own package that `names` mean, or None if they mean signalkit's runs."""
    if not names:
        return next((run.folder for run in all_runs()[:1] if isinstance(run, PackageRun)), None)
    for name in names:
        path = Path(name)
        if name == "shipped" or is_run(path) or (not path.is_dir() and is_run(project.RUNS / name)):
            continue
        if inside := sorted(folder.name for folder in path.glob("*") if is_run(folder) or is_package_run(folder)):
            raise UserError(f"{name} is a folder of runs; name one of them: {', '.join(inside)}")
        run = find_package_run(name)
        if not (run or path.exists()):
            known = ["shipped", *(each.name for each in all_runs())]
            raise UserError(f"{name}: no such run, package folder or zip; {suggest(path.name, known)}")
        if len(names) > 1:
            raise UserError(f"{name} is a package, and only signalkit's own runs can vote together; submit it alone")
        return run.folder if run else path
    return None


def choose(names: Sequence[str]) -> Choice:
    runs = list_runs()
    if len(names) not in (0, 1, 3):
        raise UserError(f"name one run, or three runs of one model each, not {len(names)}")
    if names:
        why = "as asked"
    elif runs:
        names, why = [str(runs[0].folder)], "the newest run"
    else:
        names, why = ["shipped"], "since runs/ holds no run"
    parts = [load_trained(name) for name in names]
    trained = parts[0] if len(parts) == 1 else _joined(parts)
    taken = [find_run(name) for name in names if name != "shipped"]
    facts = f"{trained.model.members} model{'s' * (trained.model.members > 1)}"
    if len(parts) == len(taken) == 1:
        facts += f", {describe(taken[0], trained.validation)}"
    notes = [f"Took {trained.name}, {why}: {facts}."]
    notes += [f"{run.name} is unfinished; these are its best models so far." for run in taken if not run.finished]
    others = [run for run in runs if run.folder not in {each.folder for each in taken}]
    if unfinished := [run.name for run in others if not run.finished]:
        notes.append(f"Passed over as unfinished: {', '.join(unfinished)}.")
    if finished := [run for run in others if run.finished]:
        notes.append(_comparison(taken[0] if len(parts) == len(taken) == 1 else None, finished))
    return Choice(
        trained,
        notes,
        [(part, None if name == "shipped" else find_run(name)) for name, part in zip(names, parts, strict=True)],
    )


def _validated_on(run: Run) -> object:
    plan = run.plan
    games = plan.validation_games or plan.recipe.training.validation_games  # release 0.1 kept it in the recipe
    return plan.scenarios, games, plan.recipe.objective, plan.score_weights, plan.code_format


def _comparison(taken: Run | None, others: list[Run]) -> str:
    """Validation figures are compared only between runs that were validated on the same games."""
    rivals = {}
    for run in others:
        with contextlib.suppress(UserError):  # a damaged run is no rival
            if taken and run.validation is not None and _validated_on(run) == _validated_on(taken):
                rivals[run] = run.validation
    if not (taken and rivals and taken.validation is not None):
        return "No other run has a validation score on the same games; compare them with evaluate_local.py."
    best = max(rivals, key=rivals.__getitem__)
    if rivals[best] > taken.validation:
        return (
            f"{best.name} validated better: {describe(best, rivals[best])}. To take it: {command('submit')} {best.name}"
        )
    return "No other run validated better on the same games."


def _joined(parts: list[Trained]) -> Trained:
    for part in parts:
        if part.model.members != 1:
            raise UserError(f"{part.name} has {part.model.members} models; submit it alone, or train with --members 1")
    for first, second in combinations(parts, 2):
        pair = f"{first.name} and {second.name}"
        if edited := sorted({name for name, _ in first.source.items() ^ second.source.items()}):
            raise UserError(
                f"{pair} cannot vote together: their {edited[0]} differs. Train all three with the same code"
            )
        ours, theirs = first.model.recipe, second.model.recipe
        free = MAY_DIFFER if ours["platform"]["fine_tune"] else MAY_DIFFER | MAY_DIFFER_UNLESS_FINE_TUNED
        if keys := [key for key in ours | theirs if key not in free and ours.get(key) != theirs.get(key)]:
            raise UserError(
                f"{pair} cannot vote together: their recipes differ in `{keys[0]}`, and a zip has only one recipe. "
                "Train all three with the same value"
            )
        if first.model.junction != second.model.junction:
            raise UserError(f"{pair} cannot vote together: they were trained at different junctions")
        if all((array == second.model.weights[name]).all() for name, array in first.model.weights.items()):
            raise UserError(f"{pair} are the same model, which would win every vote; train each with its own --seed")
    return Trained("+".join(part.name for part in parts), parts[0].source, join_models([part.model for part in parts]))
