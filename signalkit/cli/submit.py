from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from signalkit.console import say, warn
from signalkit.errors import UserError

STEPS = """
To upload (nothing here has been run on the platform itself):
  1. Check that your edition's rules allow weights trained outside the platform.
  2. Upload {path} as your code package, and run train_test.py there.
  3. Start a training task with the algorithm `{slot}`. {effect}
  4. {stop}
  5. Evaluate that model, and submit it."""
STOP_OURS = """Find "{digest}" in the task's log. Stop the task once it has saved a model.
     If you let it run for three games (13 minutes), `signalkit calibrate LOG` can fit the local arena to its log."""
STOP_THEIRS = "Stop the task when it has learned for long enough. Stopping saves a model, if `learn` has run."


def submit(
    names: Annotated[
        list[str] | None,
        Argument(
            metavar="[RUN | PATH]...",
            help="A run, `shipped`, three one-model runs, or any package's folder or zip. By default the newest run.",
        ),
    ] = None,
    out: Annotated[Path | None, Option(help="A .zip file or a folder; by default dist/.")] = None,
    edition: Annotated[int | None, Option(help="2026 (the default) or 2025.")] = None,
    template: Annotated[Path | None, Option(help="The code package you downloaded, to put the agent into.")] = None,
    slot: Annotated[str | None, Option(help="A package's slot; by default the one trained, or selected in it.")] = None,
    python: Annotated[str | None, Option(help="Check the zip with this Python, its torch and its numpy.")] = None,
) -> None:
    """Build a zip for the contest, from a run or from your own package, and check it."""
    from signalkit.submission.choice import choose, find_package
    from signalkit.submission.packages import prepare
    from signalkit.submission.upload import write_package_upload, write_upload

    if path := find_package(names or []):
        prepared = prepare(path, slot, edition, template)
        say("\n".join(prepared.notes))
        upload = write_package_upload(prepared, path, out, template, python)
        slot, effect, stop = prepared.package.slot, "It runs your own workflow.", STOP_THEIRS
        played = f"It made {upload.checked.decisions} legal decisions"
    else:
        if slot not in (None, "diy"):
            raise UserError(f"--slot {slot}: a signalkit run always goes in the slot diy; leave out --slot")
        choice = choose(names or [])
        say("\n".join(choice.notes))
        trained = choice.trained
        upload = write_upload(trained, out, edition, template, python, choice.parts)
        fine_tunes = trained.model.recipe["platform"]["fine_tune"]
        effect = "It fine-tunes the weights." if fine_tunes else "It saves the weights unchanged."
        slot, stop = "diy", STOP_OURS.format(digest=trained.digest)
        played = f"It took the same {upload.checked.decisions} actions as {trained.name}"
    versions = ", ".join(f"{name} {version}" for name, version in upload.checked.versions.items())
    say(f"Checked in clean processes ({versions}): layout, smoke test, training task, loading and evaluation.")
    say(f"{played}, when asked only at gates and when asked on every step.")
    say(f"Wrote {upload.path} ({upload.path.stat().st_size // 1024} kB, {upload.edition} edition).")
    for warning in upload.checked.warnings:
        warn(warning)
    say(STEPS.format(path=upload.path, slot=slot, effect=effect, stop=stop))
