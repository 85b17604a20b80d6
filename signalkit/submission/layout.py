"""The files around a slot's folder that make it a code package: ours, or those of the contestant's download."""

import json
import re
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from signalkit.errors import UserError
from signalkit.framework.archive import read_files
from signalkit.framework.loading import PLATFORMS_OWN, edition_of
from signalkit.framework.package import Package
from signalkit.framework.selection import (
    PROJECT,
    SMOKE_TEST,
    read_toml,
    select_slot,
    selected_slot,
    smoke_tested_slots,
    with_settings,
)
from signalkit.framework.standins.slot import AGENT_KEY, ALGO_CONF, APP_CONF, TASK_CONF, TASK_DEFAULTS

VERSIONS = {2026: "73.1.1-edu-normal-lite.saas.cs-halfres", 2025: "54.2.1"}
NEEDED = ("kaiwu.json", SMOKE_TEST, ALGO_CONF, APP_CONF, TASK_CONF)


def _slot_table(slot: str, edition: int) -> dict[str, str]:
    table = {f"{role}_{AGENT_KEY[edition]}": f"agent_{slot}.agent.Agent" for role in ("actor", "learner", "aisrv")}
    if edition == 2025:
        table["trainer"] = "kaiwudrl.server.learner.standard_trainer.StandardTrainer"
        table["predictor"] = "kaiwudrl.server.actor.standard_predictor.StandardPredictor"
    table["train_workflow"] = f"agent_{slot}.workflow.train_workflow.workflow"
    return table | {f"{kind}_workflow": f"tools.eval.workflow.{kind}_workflow.workflow" for kind in ("eval", "exam")}


def own_surroundings(edition: int, slot: str = "diy") -> Package:
    if edition not in VERSIONS:
        raise UserError(f"--edition {edition}: the editions are 2026 and 2025")
    app: dict[str, Any] = {"rl_helper": "kaiwudrl.server.aisrv.kaiwu_rl_helper_standard.KaiWuRLStandardHelper"}
    app["policies"] = {"train_one": {"policy_builder": "kaiwudrl.server.aisrv.async_policy.AsyncBuilder", "algo": slot}}
    task = dict(TASK_DEFAULTS)
    if edition == 2025:
        app["run_handler"] = "environment.traffic_run_handler.TrafficRunHandler"
        task |= {"eval_model_dir": f"/data/projects/{PROJECT}/ckpt", "eval_model_id": "0"}
    smoke_test = (Path(__file__).parent / "smoke_tests" / f"{edition}.txt").read_text(encoding="utf-8")
    texts = {
        "kaiwu.json": json.dumps({"version": VERSIONS[edition], "project_code": PROJECT}, indent=2) + "\n",
        SMOKE_TEST: smoke_test.replace('"diy"', f'"{slot}"'),
        ALGO_CONF: tomlkit.dumps({slot: _slot_table(slot, edition)}),
        APP_CONF: tomlkit.dumps({PROJECT: app}),
        TASK_CONF: tomlkit.dumps({"app": task}),
    }
    return Package({name: text.encode() for name, text in texts.items()}, slot, edition)


def template_surroundings(path: Path, slot: str = "diy") -> Package:
    """The download's other slots and its settings, set to run `slot`."""
    kept = re.compile(rf"agent_(?!{re.escape(slot)}/)\w+/.+|conf/.+|kaiwu\.json|train_test\.py")
    files = read_files(path, lambda name: bool(kept.fullmatch(name)) and not name.startswith(PLATFORMS_OWN))
    edition = edition_of(files)
    try:
        if missing := [name for name in NEEDED if name not in files]:
            raise UserError(f"has no {missing[0]}; give the whole code package, as downloaded")
        if fault := _project_fault(files["kaiwu.json"]):
            raise UserError(fault)
        files = with_settings(files, ALGO_CONF, slot, _slot_table(slot, edition))
        return select_slot(Package(files, slot, edition), checkpoint=None)  # any that it named was the old agent's
    except UserError as error:
        raise UserError(f"--template {path}: {error}") from None


def _project_fault(kaiwu_json: bytes) -> str | None:
    try:
        project = json.loads(kaiwu_json)["project_code"]
    except (ValueError, KeyError, TypeError):
        return "kaiwu.json is damaged; download the code package again"
    return None if project == PROJECT else f"kaiwu.json says it is for {project}; download the package for {PROJECT}"


def surround(agent: Package, surroundings: Package) -> Package:
    """The agent's own files are kept as they are, and whatever it lacks is added."""
    files = surroundings.files | dict.fromkeys(_missing_inits(agent), b"") | agent.files
    if agent.slot not in read_toml(files, ALGO_CONF):
        files = with_settings(files, ALGO_CONF, agent.slot, _slot_table(agent.slot, agent.edition))
    return Package({"conf/__init__.py": b""} | files, agent.slot, agent.edition)


def _missing_inits(package: Package) -> set[str]:
    code = [PurePosixPath(name) for name in package.files if re.fullmatch(rf"agent_{package.slot}/.*\.py", name)]
    return {f"{folder}/__init__.py" for path in code for folder in path.parents[:-1]} - package.files.keys()


def layout_faults(package: Package) -> list[str]:
    """What would stop the platform from running the package's slot, as far as can be seen without running it."""
    files, slot = package.files, package.slot
    if missing := sorted({*NEEDED, "conf/__init__.py"} - files.keys() | _missing_inits(package)):
        return [f"{name} is missing" for name in missing]
    faults = [fault] if (fault := _project_fault(files["kaiwu.json"])) else []
    if selected_slot(files) != slot:
        faults.append(f'{APP_CONF} must say algo = "{slot}"')
    if smoke_tested_slots(files) != {slot}:
        faults.append(f'{SMOKE_TEST} must say algorithm_name = "{slot}"')
    return faults
