import json
from pathlib import Path
from typing import Annotated

import typer

from signalkit.cli.game_options import Cores
from signalkit.console import say
from signalkit.errors import UserError

VERDICTS = {True: "agrees", False: "DISAGREES", None: "unknown"}


def calibrate(
    logs: Annotated[list[Path], typer.Argument(metavar="LOG...", exists=True, dir_okay=False, show_default=False)],
    out: Annotated[Path, typer.Option(dir_okay=False, help="The scenario file to write.")] = Path("calibrated.yaml"),
    show_frame: Annotated[
        bool, typer.Option("--show-frame", help="Only print the log's real frame and init_state, as JSON.")
    ] = False,
    cores: Cores = None,
) -> None:
    """Fit a scenario to the real platform, from a training task's log.

    LOG is any text file with the workflow's `signalkit-game` lines. Three games are enough, and ten are better.
    """
    from signalkit import project
    from signalkit.arena.scenario import load_scenario
    from signalkit.calibration import calibrate as calibration
    from signalkit.calibration.fields import check_fields
    from signalkit.calibration.logs import read_logs
    from signalkit.calibration.rules import check_rules
    from signalkit.outputs import CALIBRATION, check_outputs, write_output
    from signalkit.workers import open_executor

    source, log = ", ".join(map(str, logs)), read_logs(logs)
    no_sample = "The log has no sample frame. A task logs one after its first game; release 0.1 logs none"
    if show_frame:
        if not log.sample:
            raise UserError(f"{source}: {no_sample}")
        say(json.dumps(log.sample.model_dump(exclude={"fields"}), indent=1))
        return
    check_outputs(("--out", out, CALIBRATION), inputs=logs)
    say(f"Games read: {len(log.games)}.")
    if log.incomplete:
        say(f"Records left out because a line is cut or missing: {log.incomplete}.")
    for error in log.errors:
        say(f"A game could not be measured on the platform: {error}")
    with open_executor(cores) as executor:
        mismatches = check_fields(log, executor)
        lines = [f"{each.path} {each.text}." for each in mismatches] + ([] if log.sample else [f"{no_sample}."])
        _section("The platform's data", lines or ["Every field has the name, type and unit that we assumed."])
        if any(each.spoils_figures for each in mismatches) or (log.errors and not log.games):
            raise UserError(
                f"{source}: no scenario was written, because the data is not what we assumed. Look at it with "
                "--show-frame. Then correct feature/road.py and agent/workflow/log_trips.py, and log again"
            )
        if not log.games:
            raise UserError(f"{source}: no game is complete. Download or copy the whole log")
        found = calibration.calibrate(log.games, executor, source)
    out = write_output(out, CALIBRATION, calibration.to_yaml(found))
    rows = [("setting", ("value", "how sure (A to B is a 95% interval)")), *sorted(found.rows.items())]
    _section("Settings", [f"{key:<31}{value:<18}{certainty}" for key, (value, certainty) in rows])
    checks = check_rules(log.games, load_scenario(calibration.BASE).junction)
    _section("The rules", [f"{VERDICTS[check.agrees]:<11}{check.text}" for check in checks])
    _section("Notes", found.notes)
    name = f'"{out}"' if " " in str(out) else out
    say(f"\nWrote {out}. To train on it:\n  {project.command('train')} --from shipped --scenario {name}")


def _section(title: str, lines: list[str]) -> None:
    if lines:
        say("\n  ".join([f"\n{title}", *lines]))
