"""The contestant's `agent/` and `feature/` as the contest's `agent_diy/`."""

import base64
import json
import re
from pathlib import Path
from typing import Any

from signalkit import project
from signalkit.arena.game import junction_of
from signalkit.arena.metrics import ScoreWeights, load_score_weights
from signalkit.arena.scenario import load_scenario
from signalkit.arena.site import Junction
from signalkit.framework.package import Package
from signalkit.training.recipe import load_recipe

Source = dict[str, bytes]
SLOT = "agent_diy"
PLACES = {"agent": SLOT, "feature": f"{SLOT}/feature"}
RECIPE_FILE = f"{SLOT}/conf/recipe.json"
WEIGHTS_FILE = f"{SLOT}/model/weights.py"
CHECKOUT_FILE = "feature/checkout.py"  # it imports signalkit, so it stays out of packages
_FROM = re.compile(rb"^([ \t]*from[ \t]+)(agent|feature)\b", re.MULTILINE)
_IMPORT = re.compile(rb"^([ \t]*import[ \t]+)(agent|feature)\b((?:\.\w+)*)([ \t]+as\b)?", re.MULTILINE)


def read_code(folder: Path, place: str) -> Source:
    """Only Python files and the game settings: nothing else in the contestant's folders may reach a zip."""
    return {
        f"{place}/{path.relative_to(folder).as_posix()}": path.read_bytes()
        .replace(b"\r\n", b"\n")
        .removeprefix(b"\xef\xbb\xbf")
        for path in sorted([*folder.rglob("*.py"), *folder.glob("conf/train_env_conf.toml")])
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    }


def rewrite_imports(code: bytes) -> bytes:
    """Line numbers are kept, so a traceback points at the contestant's own line."""

    def module(match: re.Match[bytes]) -> bytes:
        return PLACES[match[2].decode()].replace("/", ".").encode()

    def plain_import(match: re.Match[bytes]) -> bytes:
        moved = match[1] + module(match) + match[3]
        return moved + (match[4] or b", " + module(match) + b" as " + match[2])

    return _IMPORT.sub(plain_import, _FROM.sub(lambda match: match[1] + module(match), code))


def copy_source() -> Source:
    source: Source = {}
    for name, place in PLACES.items():
        source |= {path: rewrite_imports(code) for path, code in read_code(project.folder(name), place).items()}
    source.pop(f"{SLOT}/{CHECKOUT_FILE}", None)
    return source


def check_trainable(source: Source) -> None:
    project.check_current(editable_files(source))


def editable_files(source: Source) -> Source:
    """The reverse of `copy_source`, by path from the project's folder."""
    files = {}
    for path, code in source.items():
        code = re.sub(rb", %s(\.feature as feature| as agent)\b" % SLOT.encode(), b"", code)
        code = re.sub(rb"(?m)^([ \t]*(?:from|import)[ \t]+)%s\.feature\b" % SLOT.encode(), rb"\1feature", code)
        code = re.sub(rb"(?m)^([ \t]*(?:from|import)[ \t]+)%s\b" % SLOT.encode(), rb"\1agent", code)
        files[path.replace(PLACES["feature"] + "/", "feature/", 1).replace(SLOT + "/", "agent/", 1)] = code
    return files


def own_paths(traceback: str) -> str:
    """A worker's traceback, from the contestant's first line on, with their files named as they know them."""
    traceback = re.sub(r'(?m)^  File "<frozen importlib.*\n', "", traceback)
    traceback = re.sub(rf'"[^"\n]*{SLOT}[/\\]feature\b', '"feature', traceback)
    traceback = re.sub(rf'"[^"\n]*{SLOT}\b', '"agent', traceback)
    return re.sub(r'(?m)^(Traceback .*\n)(?:  .*\n)*?(?=  File "(?:agent|feature)\b)', r"\1", traceback)


def _settings(recipe: dict[str, Any], junction: Junction, score_weights: dict[str, float] | None) -> dict[str, Any]:
    weights = {"score_weights": score_weights} if score_weights else {}
    return {"recipe": recipe, "junction": junction.model_dump()} | weights


def default_settings() -> dict[str, Any]:
    """What `feature/` reads when it is imported outside a package."""
    junction = junction_of(load_scenario("default"))
    return _settings(load_recipe().model_dump(mode="json"), junction, load_score_weights().model_dump())


def build_package(
    source: Source,
    recipe: dict[str, Any],
    junction: Junction,
    edition: int = 2026,
    score_weights: dict[str, float] | None = ScoreWeights().model_dump(),  # noqa: B008
) -> Package:
    files = source | {RECIPE_FILE: json.dumps(_settings(recipe, junction, score_weights), indent=1).encode()}
    adapter = f"{PLACES['feature']}/kaiwu.py"
    files[adapter] = re.sub(rb"(?m)^(EDITION\b.*= )\d+", rb"\g<1>%d" % edition, files[adapter])
    return Package(files, edition=edition)


def weights_module(identity: str, model_file: bytes) -> Source:
    text = f'ID = "{identity}"\nWEIGHTS = """\n{base64.encodebytes(model_file).decode()}"""\n'
    return {WEIGHTS_FILE: text.encode()}
