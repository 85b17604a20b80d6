"""Where the contestant's three editable folders are."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from signalkit.errors import UserError, suggest
from signalkit.files import merge, read_settings, write_atomically

_HERE = Path(__file__).resolve().parent
STARTER = _HERE / "starter" if (_HERE / "starter").is_dir() else _HERE.parent  # a wheel, or a checkout
EDITABLE = ("agent", "feature", "conf")
SCRIPTS = {"train": "train.py", "evaluate": "evaluate_local.py", "submit": "submit.py"}
RUNS = Path("runs")
FAILURES = RUNS / "failures"
_ESSENTIAL = {"agent": ("agent.py", "workflow/train_workflow.py"), "feature": ("definition.py", "kaiwu.py")}
# A file of each folder, and a line that it had only in release 0.1.
_SIGNS_OF_0_1 = {
    "agent/model/model.py": b"NETWORKS: dict[str, type[Network]]",
    "feature/features.py": b"FEATURES: dict[str, tuple[Scope, Feature]]",
}


def folder(name: str) -> Path:
    """`agent`, `feature` or `conf`: the working folder's if it has one, otherwise the kit's.

    A folder that shares no file with the kit's is some other project's. conf/ is laid over the kit's file by file.
    """
    own = Path(name).resolve()
    if name == "conf":
        return own if own.is_dir() else STARTER / name
    if not any(file.is_file() for file in _starter_files(name) if file.name != "__init__.py"):
        return STARTER / name
    if missing := [file for file in _ESSENTIAL[name] if not (own / file).is_file()]:
        raise UserError(
            f"{own} has no {missing[0]}. If it is your {name}/, `signalkit init` restores missing files; "
            "if it is another project's, work in another folder"
        )
    return own


def _starter_files(*names: str) -> list[Path]:
    paths = [path for name in names for path in (STARTER / name, *(STARTER / name).rglob("*"))]
    return [path.relative_to(STARTER) for path in paths if path.suffix in (".py", ".yaml", ".toml")]


def check_current(files: Mapping[str, bytes]) -> None:
    """Refuse code from release 0.1. `files` are by path from the project's folder."""
    if old := [path for path, sign in _SIGNS_OF_0_1.items() if sign in files.get(path, b"")]:
        raise UserError(
            f"your code is from signalkit 0.1 (see {old[0]}), and this version cannot use it. Rename agent/, feature/ "
            "and conf/, run `signalkit init`, and copy your own changes into the new files. CHANGELOG.md has the steps"
        )


def write_starter(target: Path) -> tuple[int, int]:
    """Copy the files that `target` lacks. Returns how many were written, and how many were there."""
    # Today's files among those of 0.1 would make a mixture that cannot run.
    check_current({path: (target / path).read_bytes() for path in _SIGNS_OF_0_1 if (target / path).is_file()})
    files = _starter_files(*EDITABLE, *SCRIPTS.values())
    missing = [file for file in files if not (target / file).exists()]
    for file in missing:
        write_atomically(target / file, (STARTER / file).read_bytes())
    return len(missing), len(files) - len(missing)


def command(name: str) -> str:
    """What to type here to train, evaluate or submit."""
    return f"python {SCRIPTS[name]}" if Path(SCRIPTS[name]).is_file() else f"signalkit {name}"


def conf_file(relative: str) -> Path:
    own = folder("conf") / relative
    return own if own.is_file() else STARTER / "conf" / relative


def conf_names(kind: str) -> set[str]:
    return {path.stem for root in (folder("conf"), STARTER / "conf") for path in (root / kind).glob("*.yaml")}


def find(kind: str, name: str | Path, beside: Path = Path()) -> Path:
    """A file's path, or the name of a file in conf/`kind`."""
    for path in (beside / name, conf_file(f"{kind}/{name}.yaml")):
        if path.is_file():
            return path
    if (beside / name).is_dir():
        raise UserError(f"{name}: is a folder; name a file in it")
    known = conf_names(kind) | {str(path) for path in [beside / f"{name}.txt"] if path.is_file()}  # Notepad adds .txt
    raise UserError(f"{name}: no such file, and no such name in conf/{kind}; {suggest(str(name), known)}")


def read_layered(
    kind: str,
    path: Path,
    base: str,
    whole: Iterable[str] = (),
    upgrade: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> dict[str, Any]:
    """A file laid over the one it `extends`, and so on down. A file that names none extends `base`.

    Each file is upgraded by itself, so that an old name in a lower file cannot override a new name in an upper one.
    """
    layers: dict[Path, dict[str, Any]] = {}
    while path.resolve() not in layers:
        layer = layers[path.resolve()] = upgrade(read_settings(path))
        parent = layer.pop("extends", base)
        if parent is None:
            content: dict[str, Any] = {}
            for layer in reversed(layers.values()):
                content = merge(content, layer, whole)
            return content
        path = find(kind, str(parent), path.parent)
    raise UserError(f"{path}: extends: the files extend each other in a circle")
