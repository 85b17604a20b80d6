"""From trained models to a checked zip on disk."""

from dataclasses import dataclass
from pathlib import Path

from signalkit.arena.game import junction_of
from signalkit.errors import UserError
from signalkit.files import keep_apart, write_atomically
from signalkit.framework.archive import zip_bytes
from signalkit.framework.package import Package
from signalkit.project import command
from signalkit.submission.check import Checked, CheckFailed, check_zip
from signalkit.submission.layout import own_surroundings, surround, template_surroundings
from signalkit.submission.recording import contest_scenario, record
from signalkit.training.trained import Trained

DIST = Path("dist")


@dataclass(frozen=True)
class Upload:
    path: Path
    edition: int
    checked: Checked


def build(trained: Trained, edition: int | None = None, template: Path | None = None) -> Package:
    own, contest = trained.model.junction, junction_of(contest_scenario())
    if (own.lanes, own.phases) != (contest.lanes, contest.phases):
        carry_over = f"To carry it over: {command('train')} --from {trained.name} --suite training"
        raise UserError(
            f"{trained.name} was trained at {own.name}, and the platform has only the contest's junction, so it gets "
            f"no zip. {'Train without --scenario' if trained.why_not_at(contest) else carry_over}"
        )
    surroundings = template_surroundings(template) if template else own_surroundings(edition or 2026)
    if edition not in (None, surroundings.edition):
        raise UserError(
            f"--edition {edition}: {template} is of the {surroundings.edition} edition; leave out --edition"
        )
    return surround(trained.package(surroundings.edition), surroundings)


def write_upload(
    trained: Trained,
    out: Path | None = None,
    edition: int | None = None,
    template: Path | None = None,
    python: str | None = None,
) -> Upload:
    """Nothing is written unless the zip passes its check. `out` is a .zip file, or a folder for the usual name."""
    package = build(trained, edition, template)
    path = out or DIST
    if path.suffix.lower() != ".zip" or path.is_dir():
        if path.is_file():
            raise UserError(f"--out {path}: give a name that ends in .zip, or a folder")
        path /= f"{trained.name}-{trained.digest}-{package.edition}{'-template' * bool(template)}.zip"
    keep_apart({"--out": path}, [template])
    content = zip_bytes(package.files)
    fine_tunes = trained.model.recipe["platform"]["fine_tune"]
    checked = check_zip(content, record(trained.package()), fine_tunes=fine_tunes, python=python)
    if not any(trained.digest in line for line in checked.logged_on_loading):
        raise CheckFailed(f"the agent does not log its hash, {trained.digest} (ID in model/weights.py), when it loads")
    write_atomically(path, content)
    return Upload(path, package.edition, checked)
