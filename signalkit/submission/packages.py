"""A contestant's own package, made ready for upload with as few changes as possible."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from signalkit.errors import UserError
from signalkit.framework.loading import TEMPLATE_SLOTS, has_weights, load_package, survey
from signalkit.framework.package import Package
from signalkit.framework.runs import find_package_run
from signalkit.framework.selection import checkpoint_of, select_slot, selected_slot, task_settings
from signalkit.framework.standins.slot import TASK_CONF, preload_folder
from signalkit.submission.layout import NEEDED, own_surroundings, surround, template_surroundings
from signalkit.training.source import RECIPE_FILE


@dataclass(frozen=True)
class Prepared:
    name: str
    package: Package
    notes: list[str]  # what was taken, changed and left out


def prepare(path: Path, slot: str | None = None, edition: int | None = None, template: Path | None = None) -> Prepared:
    contents, run = survey(path), find_package_run(path)
    if slot:
        why = "as asked"
    elif run:
        slot, why = run.slot, "which was trained"
    elif (slot := selected_slot(contents.settings)) in contents.slots:
        why = "which its settings select"
    elif len(contents.slots) == 1:
        slot, why = contents.slots[0], "its only one"
    else:
        raise UserError(f"{path}: its settings select none of its slots; add --slot with one of {contents.slots}")
    assert slot
    theirs = load_package(path, slot)
    if RECIPE_FILE in theirs.files and slot == "diy" and not has_weights(theirs):
        raise UserError(f"{path}: this holds only a signalkit run's copy of the code; name the run itself")
    if edition not in (None, theirs.edition):
        raise UserError(f"--edition {edition}: {path} is written for the {theirs.edition} edition; leave out --edition")
    name = path.resolve().name if path.is_dir() else path.stem
    notes = [f"Took the package {name}, slot {slot}, {why}. The check runs its code, and is no sandbox."]
    package, checkpoint = _with_checkpoint_in_slot(theirs)
    if template:
        surroundings = template_surroundings(template, slot)
        if surroundings.edition != theirs.edition:
            raise UserError(f"--template {template}: it is of the {surroundings.edition} edition, and {path} is not")
        own = {file: content for file, content in package.files.items() if file.startswith(f"agent_{slot}/")}
        package = dataclasses.replace(package, files=own)
        notes.append(f"Everything outside agent_{slot}/ comes from {template}.")
    else:
        surroundings = own_surroundings(theirs.edition, slot)
        if added := [file for file in NEEDED if file not in theirs.files]:
            notes.append(f"Added, because the package had none: {', '.join(added)}.")
    package = select_slot(surround(package, surroundings), checkpoint)
    if changed := [file for file in NEEDED if theirs.files.get(file) not in (None, package.files[file])]:
        notes.append(f"Changed in the zip, to select {slot} and its checkpoint: {', '.join(changed)}.")
    if checkpoint:
        notes.append(f"The training task will preload checkpoint {checkpoint[1]} from {checkpoint[0]}/.")
    elif not has_weights(package):
        notes.append(f"There is no checkpoint in agent_{slot}/ckpt/, so the training task starts with no weights.")
    if left_out := [*contents.left_out(slot), *(["ckpt/"] if any(f.startswith("ckpt/") for f in theirs.files) else [])]:
        notes.append(f"Left out, because the platform does not take them: {', '.join(left_out)}.")
    if slot not in TEMPLATE_SLOTS:
        notes.append(f"warning: the platform may ignore agent_{slot}/, which its template does not have.")
    return Prepared(name, package, notes)


def _with_checkpoint_in_slot(package: Package) -> tuple[Package, tuple[str, int] | None]:
    """The platform takes no ckpt/ at the root, so a checkpoint there moves into the slot's folder."""
    checkpoint, settings, slot = checkpoint_of(package), task_settings(package.files), package.slot
    wanted = preload_folder(settings, slot), settings["preload_model_id"]
    meant_for_this_slot = selected_slot(package.files) == slot and wanted[0].startswith(f"agent_{slot}/")
    if settings["preload_model"] and meant_for_this_slot and not checkpoint:
        raise UserError(
            f"{TASK_CONF} preloads {wanted[0]}/model.ckpt-{wanted[1]}.pkl, which is missing. "
            "Add that file, or set preload_model = false"
        )
    files = {name: content for name, content in package.files.items() if not name.startswith("ckpt/")}
    if checkpoint and checkpoint[0].partition("/")[0] == "ckpt":
        files |= {f"agent_{slot}/{name}": content for name, content in package.files.items() if name not in files}
        checkpoint = f"agent_{slot}/{checkpoint[0]}", checkpoint[1]
    return dataclasses.replace(package, files=files), checkpoint
