"""From trained models, or from anyone's package, to a checked zip on disk."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from signalkit.arena.game import junction_of
from signalkit.errors import UserError
from signalkit.framework.archive import zip_bytes
from signalkit.framework.package import Package
from signalkit.outputs import UPLOAD, UPLOAD_MARK, check_outputs, write_output
from signalkit.project import command
from signalkit.submission.check import AT_GATES, EVERY_STEP, SAVED, Checked, CheckFailed, check_zip
from signalkit.submission.layout import own_surroundings, surround, template_surroundings
from signalkit.submission.packages import Prepared
from signalkit.submission.readme import README, Part, readme
from signalkit.submission.recording import contest_scenario, record
from signalkit.training.trained import Trained

DIST = Path("dist")
ADAPTER = "agent_diy/feature/kaiwu.py"
_OLD_IMPORT = b"\nfrom tools.train_env_conf_validate import read_usr_conf\n"
_LATE_IMPORT = b"\ndef read_usr_conf(*args):\n    " + _OLD_IMPORT[1:] + b"    return read_usr_conf(*args)\n"


@dataclass(frozen=True)
class Upload:
    path: Path
    edition: int
    checked: Checked


def build(
    trained: Trained, edition: int | None = None, template: Path | None = None, parts: Sequence[Part] = ()
) -> Package:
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
    agent = trained.package(surroundings.edition)
    # A run of release 0.1 imports `tools` in the learner too.
    files = agent.files | {ADAPTER: agent.files[ADAPTER].replace(_OLD_IMPORT, _LATE_IMPORT)}
    files[README] = readme(trained, parts).encode()
    return surround(dataclasses.replace(agent, files=files), surroundings)


def write_upload(
    trained: Trained,
    out: Path | None = None,
    edition: int | None = None,
    template: Path | None = None,
    python: str | None = None,
    parts: Sequence[Part] = (),
) -> Upload:
    """Nothing is written unless the zip passes its check. `out` is a .zip file, or a folder for the usual name."""
    package = build(trained, edition, template, parts)
    path = _destination(out, f"{trained.name}-{trained.digest}-{package.edition}", template)
    content = zip_bytes(package.files)
    must_match = (
        (AT_GATES, EVERY_STEP) if trained.model.recipe["platform"]["fine_tune"] else (AT_GATES, EVERY_STEP, SAVED)
    )
    checked = check_zip(content, record(trained.package()), must_match=must_match, python=python)
    if not any(trained.digest in line for line in checked.logged_on_loading):
        fault = f"the agent does not log its hash, {trained.digest}; log ID from model/weights.py when it loads"
        raise CheckFailed({"loading": fault}, package)
    return Upload(write_output(path, UPLOAD, content), package.edition, checked)


def write_package_upload(
    prepared: Prepared, source: Path, out: Path | None = None, template: Path | None = None, python: str | None = None
) -> Upload:
    """The same for anyone's package. Its agent may act at random, so a different action is only a warning."""
    package = prepared.package
    path = _destination(
        out, f"{prepared.name}-{package.slot}-{package.digest[:12]}-{package.edition}", template, source
    )
    content = zip_bytes(package.files, comment=UPLOAD_MARK)
    checked = check_zip(content, record(package), package.slot, must_match=(), python=python)
    return Upload(write_output(path, UPLOAD, content), package.edition, checked)


def _destination(out: Path | None, stem: str, template: Path | None, source: Path | None = None) -> Path:
    path = out or DIST
    if path.suffix.lower() != ".zip" or path.is_dir():
        if path.is_file():
            raise UserError(f"--out {path}: give a name that ends in .zip, or a folder")
        path /= f"{stem}{'-template' * bool(template)}.zip"
    check_outputs(("--out", path, UPLOAD), inputs=[given for given in (template, source) if given and given.is_file()])
    return path
