"""Reading settings that people write."""

import re
import tomllib
import typing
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
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is not a valid key", problem_mark=key.start_mark)
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(problem=f"'{key.value}' is given twice", problem_mark=key.start_mark)
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


# PyYAML follows YAML 1.1, which reads 1e-3, 2.5e4 and -.5 as text.
_StrictLoader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*(?=[eE])|\.[0-9]+)(?:[eE][-+]?[0-9]+)?$"), None
)


def _fault(error: yaml.MarkedYAMLError) -> str:
    """A lookalike often upsets the parser only on the next line of settings."""
    if not (mark := error.problem_mark):
        return f"line ?: {error.problem}"
    lines = [line.partition("#")[0] for line in (mark.buffer or "").splitlines()[: mark.line + 1]]
    for number, line in [each for each in enumerate(lines, start=1) if each[1].strip(" ")][-2:]:
        for character, name in _LOOKALIKES.items():
            if character in line:
                return f"line {number}: has a {name}; type a plain one"
    if "'\\t'" in (error.problem or ""):
        return f"line {mark.line + 1}: has a tab; use spaces instead"
    return f"line {mark.line + 1}: {error.problem}"


def read_settings(path: Path) -> dict[str, Any]:
    """A YAML or TOML file as a mapping."""
    try:
        if path.suffix.lower() == ".toml":
            content = tomllib.loads(path.read_text(encoding="utf-8-sig")) or None
        else:
            content = yaml.load(path.read_bytes(), _StrictLoader)
    except (UnicodeDecodeError, yaml.reader.ReaderError):
        raise UserError(f"{path}: not UTF-8 text; save it again as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UserError(f"{path}: {error}") from None
    except yaml.MarkedYAMLError as error:
        raise UserError(f"{path}, {_fault(error)}") from None
    if content is None:
        raise UserError(f"{path}: the file is empty, or has only comments. Write your settings in it, and save it")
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


def parse_value(text: str, source: object) -> Any:
    """One value from the command line, read as in a YAML file."""
    try:
        return yaml.load(text.encode(errors="surrogateescape"), _StrictLoader)
    except yaml.YAMLError:
        raise UserError(f"{source}: the value is not valid YAML") from None


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """The command line's KEY=VALUE options as nested settings."""
    dotted = {}
    for assignment in assignments:
        key, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set {assignment}: write it as KEY=VALUE, such as learner.rate=0.001")
        dotted[key.strip()] = parse_value(value, f"--set {assignment}")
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
