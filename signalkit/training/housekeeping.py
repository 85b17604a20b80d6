"""Deleting a run, and restoring its code to a folder."""

import shutil
from pathlib import Path

import yaml

from signalkit import project
from signalkit.errors import UserError, suggest
from signalkit.files import remove_file, write_atomically
from signalkit.framework.runs import PackageRun, is_package_run
from signalkit.training.listing import all_runs
from signalkit.training.run import Run, find_run, is_run
from signalkit.training.source import CHECKOUT_FILE, SLOT, editable_files
from signalkit.training.trainer import locked


def _find_any_run(name: str) -> Run | PackageRun:
    for folder in (Path(name), project.RUNS / name):
        if is_run(folder) or is_package_run(folder):
            return Run(folder) if is_run(folder) else PackageRun(folder)
    raise UserError(f"{name}: no such run; {suggest(Path(name).name, [run.name for run in all_runs()] or ['(none)'])}")


def delete_runs(names: list[str]) -> list[str]:
    """Returns a line about each. Files that the user added to a run's folder stay."""
    lines = []
    for run in {run.folder: run for run in map(_find_any_run, names)}.values():
        if isinstance(run, Run):
            _delete_own_files(run)
        else:
            shutil.rmtree(run.folder)
        kept = f" Your own files in {run.folder} were kept." if run.folder.exists() else ""
        lines.append(f"Deleted {run.name}.{kept}")
    return lines


def _delete_own_files(run: Run) -> None:
    with locked(run):
        for folder in (run.folder / SLOT, run.folder / "tensorboard"):
            if folder.exists():
                shutil.rmtree(folder)
        results = run.model_file, run.result_file, run.curves_file, run.spare_curves_file, run.log_file
        for file in (*results, run.start_file, run.state_file, run.replay_file, run.plan_file):
            remove_file(file)
    remove_file(run.lock_file)
    if not any(run.folder.iterdir()):
        run.folder.rmdir()


def restore_code(name: str, folder: Path) -> Path:
    """Write a project with the run's agent/ and feature/. Returns the path of its recipe."""
    run = find_run(name)
    if folder.is_file() or any(folder.glob("*")):
        raise UserError(f"{folder} is not empty. Choose a new folder, so that none of your code is replaced")
    files = editable_files(run.source())
    if run.plan.code_format > 1:
        files[CHECKOUT_FILE] = (project.STARTER / CHECKOUT_FILE).read_bytes()
    for path, content in files.items():
        write_atomically(folder / path, content)
    for script in project.SCRIPTS.values():
        write_atomically(folder / script, (project.STARTER / script).read_bytes())
    recipe = folder / "recipe.yaml"
    write_atomically(
        recipe, yaml.safe_dump(run.plan.recipe.model_dump(mode="json"), sort_keys=False, allow_unicode=True)
    )
    return recipe
