"""A run folder: its plan, its copy of the code, its best models and its learning curves."""

import contextlib
import json
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from signalkit import project
from signalkit.arena.game import junction_of
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError, suggest
from signalkit.files import Format, validate, write_atomically
from signalkit.framework.package import Package
from signalkit.project import command
from signalkit.training import format_1
from signalkit.training.curves import read_curves
from signalkit.training.model_file import Model, model_of_format_1, read_model, unpack
from signalkit.training.plan import FORMAT, Plan, make_plan
from signalkit.training.recipe import Recipe
from signalkit.training.shipped import load_shipped
from signalkit.training.source import RECIPE_FILE, SLOT, Source, build_package, check_trainable, copy_source, read_code
from signalkit.training.trained import Trained
from signalkit.training.transfer import check_compatible

RESULT = Format("run's result", 2, "Restore it from a copy")


class Run:
    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder).resolve()
        self.name = self.folder.name
        self.plan_file = self.folder / "run.json"
        self.model_file: Path = self.folder / "model.npz"
        self.curves_file = self.folder / "curves.csv"
        self.spare_curves_file = self.folder / "curves-final.csv"  # if another program held curves.csv at the end
        self.log_file = self.folder / "train.log"
        self.result_file = self.folder / "result.json"  # written last
        self.start_file = self.folder / "start.npz"
        self.state_file = self.folder / "state.npz"
        self.replay_file = self.folder / "replay.bin"
        self.lock_file = self.folder / ".lock"

    @cached_property
    def plan(self) -> Plan:
        return validate(Plan, FORMAT.read(self.plan_file), self.plan_file)

    @property
    def finished(self) -> bool:
        return self.result_file.exists()

    @property
    def result(self) -> dict[str, Any]:
        """Empty until the run is finished."""
        return RESULT.read(self.result_file) if self.finished else {}

    @property
    def validation(self) -> float | None:
        """Of the models that are kept. More is better, so for trip delay it is minus the seconds."""
        if self.finished or self.plan.code_format == 1:
            return self.result.get("validation")
        return max((point["validation"] for point in self.curves() if point["validation"] is not None), default=None)

    def curves(self) -> list[dict[str, Any]]:
        return read_curves(self.spare_curves_file if self.spare_curves_file.exists() else self.curves_file)

    def source(self) -> Source:
        if not (self.folder / SLOT / "agent.py").is_file():
            raise UserError(f"{self.folder}: its copy of the code, {SLOT}/, is missing; restore it from a copy")
        return read_code(self.folder / SLOT, SLOT)

    def package(self) -> Package:
        """Its code and settings, without weights."""
        return _package(self.source(), self.plan)

    def trained(self) -> Trained:
        return Trained(self.name, self.source(), self._model(), self.validation)

    def _model(self) -> Model:
        if self.plan.code_format == 1 and not self.finished and self.state_file.exists():
            recipe = json.loads(self.plan_file.read_bytes())["recipe"]
            weights = format_1.latest_weights(unpack(self.state_file)[0])
            return model_of_format_1(weights, recipe, junction_of(self.plan.scenarios[0]))
        if self.model_file.exists():
            return read_model(self.model_file)
        if self.finished:
            raise UserError(f"{self.folder} has no {self.model_file.name}; restore it from a copy")
        remedy = "Train a new run" if self.plan.code_format == 1 else f"If it was stopped, use: {self.resume_command}"
        raise UserError(f"{self.name} has no model yet: a run writes its first one after a few seconds. {remedy}")

    @property
    def resume_command(self) -> str:
        return f'{command("train")} --resume --out "{self.folder}"'

    def change_length(self, minutes: float | None, games: int | None) -> None:
        content = self.plan.model_dump() | {"minutes": minutes, "games": games}
        self.plan = validate(Plan, content, "the command line")
        write_atomically(self.plan_file, self.plan.model_dump_json(indent=1))


def _package(source: Source, plan: Plan) -> Package:
    recipe, junction = plan.recipe.model_dump(mode="json"), junction_of(plan.scenarios[0])
    return build_package(source, recipe, junction, score_weights=plan.score_weights.model_dump())


def is_run(path: Path) -> bool:
    return Run(path).plan_file.is_file()


def list_runs() -> list[Run]:
    """Newest first."""
    runs = [Run(folder) for folder in project.RUNS.glob("*") if is_run(folder)]
    return sorted(runs, key=_created, reverse=True)


def _created(run: Run) -> float:
    with contextlib.suppress(UserError):  # a damaged run is reported when it is used, and hides no other
        return run.plan.created.timestamp()
    return run.plan_file.stat().st_mtime


def find_run(name: str | Path) -> Run:
    """A run's folder, or its name in runs/."""
    for folder in (Path(name), project.RUNS / name):
        if is_run(folder):
            return Run(folder)
    raise UserError(f"{name}: no such run; {suggest(Path(name).name, ['shipped', *(run.name for run in list_runs())])}")


def load_trained(name: str | Path) -> Trained:
    return load_shipped() if str(name) == "shipped" else find_run(name).trained()


def create_run(
    folder: Path | None,
    recipe: Recipe,
    scenarios: list[Scenario],
    *,
    seed: int = 0,
    minutes: float | None = None,
    games: int | None = None,
    start: Trained | None = None,
    source: Source | None = None,
) -> Run:
    plan = make_plan(recipe, scenarios, seed, minutes, games, start.name if start else None)
    source = source or copy_source()
    check_trainable(source)
    if start:
        check_compatible(start, recipe, junction_of(scenarios[0]))
    files = source | {RECIPE_FILE: _package(source, plan).files[RECIPE_FILE]}
    run = Run(_claim(folder, f"{plan.created:%Y%m%d-%H%M%S}"))
    for name, content in files.items():
        write_atomically(run.folder / name, content)
    if start:
        write_atomically(run.start_file, start.model.to_bytes())
    write_atomically(run.plan_file, plan.model_dump_json(indent=1))
    return run


def _claim(folder: Path | None, stamp: str) -> Path:
    """Making the copy's folder claims a run's, so that two trainings never share one."""
    names = (project.RUNS / (stamp if number == 1 else f"{stamp}-{number}") for number in count(1))
    for candidate in [folder] if folder else names:
        if not candidate.is_file() and not any(candidate.glob("*")):
            with contextlib.suppress(FileExistsError):
                (candidate / SLOT).mkdir(parents=True)
                return candidate
    raise UserError(f"{folder} is not empty, and a run is never overwritten. Choose another --out, or add --resume")
