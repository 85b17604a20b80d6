"""Reading settings that people write, and writing files that survive a kill."""

import json
import os
import tomllib
import typing
import uuid
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import pydantic
import yaml

from signalkit.errors import UserError, suggest


class Settings(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=pydantic.BaseModel)
_LOOKALIKES = {"\u3000": "full-width space", "\uff1a": "full-width colon"}  # from a Chinese keyboard


class _StrictLoader(yaml.SafeLoader):
    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self.buffer = self.buffer.replace("\xa0", " ")  # as pasted from a web page

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, value in node.value:
            if str(key.value)[:1] in _LOOKALIKES or (value.value == "" and "\uff1a" in key.value):
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is no key", problem_mark=key.start_mark)
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def _fault(error: yaml.MarkedYAMLError) -> str:
    """A lookalike often upsets the parser only on the next line of settings."""
    if not (mark := error.problem_mark):
        return f"line ?: {error.problem}"
    lines = [line.partition("#")[0] for line in (mark.buffer or "").splitlines()[: mark.line + 1]]
    for number, line in [each for each in enumerate(lines, start=1) if each[1].strip(" ")][-2:]:
        for character, name in _LOOKALIKES.items():
            if character in line:
                return f"line {number}: has a {name}; type a plain one"
    return f"line {mark.line + 1}: {error.problem}"


def read_settings(path: Path) -> dict[str, Any]:
    """A YAML or TOML file as a mapping."""
    try:
        if path.suffix.lower() == ".toml":
            return tomllib.loads(path.read_text(encoding="utf-8-sig"))
        content = yaml.load(path.read_bytes(), _StrictLoader) or {}
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise UserError(f"{path}: not UTF-8 text; save it again as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None
    except yaml.MarkedYAMLError as error:
        raise UserError(f"{path}, {_fault(error)}") from None
    if not isinstance(content, dict):
        raise UserError(f"{path}: expected lines of `key: value`, with a plain colon and a space")
    return content


def merge(base: Mapping[Any, Any], changes: Mapping[Any, Any], whole: Iterable[str] = ()) -> dict[Any, Any]:
    """`base` with `changes` laid over it, table by table. Tables named in `whole` are replaced, not merged."""
    merged = dict(base)
    for key, value in changes.items():
        nested = isinstance(value, dict) and isinstance(base.get(key), dict) and key not in whole
        merged[key] = merge(base[key], value, whole) if nested else value
    return merged


def nest(dotted: Mapping[str, Any]) -> dict[str, Any]:
    """{"a.b": 1} as {"a": {"b": 1}}."""
    nested: dict[str, Any] = {}
    for path, value in dotted.items():
        for key in reversed(path.split(".")):
            value = {key: value}
        nested = merge(nested, value)
    return nested


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """The command line's KEY=VALUE options as nested settings."""
    dotted = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set {assignment}: write it as KEY=VALUE, such as learner.rate=0.001")
        try:
            dotted[key.strip()] = yaml.safe_load(value)
        except yaml.YAMLError:
            raise UserError(f"--set {assignment}: the value is not valid YAML") from None
    return nest(dotted)


def validate(model: type[S], content: Mapping[str, Any], source: object) -> S:
    """Check settings, and report the first fault by file and key."""
    try:
        return model.model_validate(content)
    except pydantic.ValidationError as error:
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    key = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        reason = f"unknown key; {suggest(str(fault['loc'][-1]), _keys_at(model, fault['loc'][:-1]))}"
    elif fault["type"] == "model_type":
        reason = f"expected `key: value` lines, with a plain colon and a space (got {fault['input']!r:.60})"
    else:
        reason = fault["msg"].removeprefix("Value error, ")
        if not isinstance(fault["input"], dict):
            reason += f" (got {fault['input']!r:.60})"
    raise UserError(": ".join(filter(None, [str(source), key, reason])))


def _keys_at(kind: Any, location: tuple[int | str, ...]) -> list[str]:
    if not hasattr(kind, "model_fields"):  # a list, table or optional of settings
        return [key for inner in typing.get_args(kind) for key in _keys_at(inner, location)]
    for depth, step in enumerate(location):
        if step in kind.model_fields:
            return _keys_at(kind.model_fields[step].annotation, location[depth + 1 :])
    return list(kind.model_fields)


def read_versioned(model: type[S], path: Path, key: str, newest: int, *, damaged: str, newer: str) -> S:
    """A stored JSON file whose `key` holds its format's version. The message `newer` may name that {version}."""
    try:
        content = json.loads(path.read_bytes())
        too_new = content[key] > newest
    except (ValueError, KeyError, TypeError):
        raise UserError(f"{path}: {damaged}") from None
    if too_new:
        raise UserError(f"{path}: {newer.format(version=content[key])}")
    return validate(model, content, path)


def keep_apart(outputs: Mapping[str, Path | None], inputs: Iterable[str | Path | None] = ()) -> None:
    """Refuse an option whose file would replace an input, or another option's."""
    taken = {Path(path).resolve(): "is an input" for path in inputs if path and Path(path).is_file()}
    for option, path in outputs.items():
        if path and path.resolve() in taken:
            raise UserError(
                f"{option} {path}: that file {taken[path.resolve()]}, and would be lost; choose another name"
            )
        if path:
            taken[path.resolve()] = f"is written by {option}"


def write_atomically(path: Path, content: bytes | str) -> None:
    """Afterwards `path` holds either what it held before or all of `content`."""
    if blocking := next((parent for parent in path.parents if parent.is_file()), None):
        raise UserError(f"cannot write {path}: {blocking} is a file, not a folder")
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except OSError as error:
        raise UserError(f"cannot write {path}: {error.strerror}") from None
    finally:
        partial.unlink(missing_ok=True)
