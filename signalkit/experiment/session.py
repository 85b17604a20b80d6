"""`signalkit experiment` from start to end, and what it prints."""

import hashlib
from concurrent.futures import Executor
from pathlib import Path

from signalkit.arena.metrics import load_score_weights
from signalkit.console import progress_bar, say, table
from signalkit.experiment import export
from signalkit.experiment.design import Design
from signalkit.experiment.findings import Findings
from signalkit.experiment.request import Request
from signalkit.experiment.running import check_sides, fit_to_time, run_trials
from signalkit.experiment.summary import Summary
from signalkit.experiment.trial import FOLDER
from signalkit.leaderboard.report.wording import load_words
from signalkit.training.recipe import assign, load_recipe
from signalkit.workers import core_count, open_executor


def experiment(
    request: Request,
    *,
    minutes: float | None = None,
    out: Path | None = None,
    json_path: Path | None = None,
    language: str = "en",
    cores: int | None = None,
    cluster: str | None = None,
) -> None:
    design = request.design()
    folder = out or _folder_of(design)
    export.check_files(folder, json_path)
    if "." in request.variants and request.base and design.base.recipe != assign(load_recipe(), request.changes):
        say("The variant . is today's code with the base's recipe. To use today's recipe too, write \". default\".")
    with open_executor(cores, cluster) as executor:
        try:
            say("Checking the base and each variant on one game.")
            check_sides(design, executor)
            if minutes:
                core_seconds = 60 * minutes * (cores or core_count())
                design = fit_to_time(design, executor, core_seconds, bool(request.seeds), bool(request.games))
            findings = find_out(design, executor)
        except KeyboardInterrupt:
            say("\nStopped. Run the same command to continue. The finished trainings are kept.")
            raise
    summary, winner = Summary(findings, load_words("en")), findings.winner
    say()
    say(table(summary.headings, summary.table))
    say("\n".join(["", summary.interval, *summary.remarks, "", summary.headline]))
    command = request.full_run(winner.variant, export.write_recipe(folder, winner.variant.recipe)) if winner else None
    export.write_files(findings, folder, json_path, language, command)
    if command:
        say(f"{summary.words['experiment.full_run']}: {command}")
    say(f"Open {folder / export.PAGE}. The tables and the learning curves are in the same folder.")


def find_out(design: Design, executor: Executor) -> Findings:
    weights = load_score_weights()
    say(load_words("en")("experiment.size", seeds=design.seeds, games=design.games, tests=design.test_games))
    trials = {trial.file for arm in design.arms for trial in design.trials(arm)}
    say(f"Trainings: {len(trials)}, of which {sum(file.exists() for file in trials)} are already done.")
    with progress_bar() as show:
        return Findings(design, run_trials(design, executor, show), weights)


def _folder_of(design: Design) -> Path:
    """Another experiment gets another folder. More seeds for the same one replace its files."""
    described = repr([(arm.name, design.trials(arm)[0].file.name) for arm in design.arms])
    return FOLDER / hashlib.sha256(described.encode()).hexdigest()[:8]
