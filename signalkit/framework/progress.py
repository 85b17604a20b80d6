"""`train.py --package` as the contestant watches it."""

from pathlib import Path

from signalkit.console import progress_bar, say, warn
from signalkit.framework.loading import survey
from signalkit.framework.runs import GAMES, LOG, find_package_run
from signalkit.framework.training import train_package, usual_folder
from signalkit.project import command


def train_package_with_progress(
    path: Path,
    slot: str | None,
    scenario: str | None,
    minutes: float | None,
    games: int | None,
    seed: int,
    out: Path | None,
) -> None:
    """`path` may also be an earlier package run, whose slot is then the default."""
    run = find_package_run(path)
    path, slot = (run.folder, slot or run.slot) if run else (path, slot or "diy")
    say(f"Running the workflow of {path}, slot {slot}. This runs its code, and is no sandbox.")
    if left_out := survey(path).left_out(slot):
        say(f"Left out, because the platform does not take them: {', '.join(left_out)}.")
    out = out or usual_folder(path, slot)
    with progress_bar("Training") as show:
        try:
            done = train_package(path, slot, scenario, minutes, games, seed, out, show)
        except KeyboardInterrupt:
            say(f'Stopped. To continue from its last checkpoint: {command("train")} --package "{out}"')
            raise SystemExit(130) from None
    for problem in done.problems:
        warn(problem)
    say(f"Games: {done.games}. Learning steps: {done.learning_steps}. See {GAMES} and {LOG} in {out}.")
    say(f"Saved {done.checkpoint}")
    say(f'Next: {command("evaluate")} "{out}", and then {command("submit")} "{out}"')
