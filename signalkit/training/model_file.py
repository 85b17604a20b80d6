"""Model files: arrays and JSON in an .npz archive. Reading one runs no code."""

import dataclasses
import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from signalkit.arena.site import Junction
from signalkit.errors import UserError
from signalkit.files import Format, validate
from signalkit.training import format_1
from signalkit.training.recipe import Recipe

FORMAT = Format("model file", 2, "Restore it from a copy, or train again")
MOST_BYTES = 1 << 30
Arrays = dict[str, np.ndarray]
_FACTS = ("inputs", "ties", "history")


def pack(arrays: Mapping[str, Any], header: Mapping[str, Any]) -> bytes:
    """The same input gives the same bytes."""
    content = io.BytesIO()
    text = json.dumps({"format": FORMAT.version, **header}).encode()
    np.savez(content, header=np.frombuffer(text, np.uint8), **arrays)
    return content.getvalue()


def unpack(path: Path) -> tuple[Arrays, dict[str, Any]]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
                raise UserError(f"{path}: a model file may hold at most {MOST_BYTES >> 20} MB")
        with np.load(path) as stored:
            arrays = dict(stored)
        header = json.loads(arrays.pop("header").tobytes())
    except (zipfile.BadZipFile, zlib.error, ValueError, KeyError, EOFError, NotImplementedError):
        raise FORMAT.damaged(path) from None
    FORMAT.check(header.get("format") if isinstance(header, dict) else None, path)
    return arrays, header


@dataclasses.dataclass(frozen=True)
class Model:
    """A model stays in the format it was trained in, because the code that was stored with it reads that format."""

    weights: Arrays  # the first axis of each is the member
    recipe: dict[str, Any]  # as stored; `settings` is the same in today's form
    junction: Junction
    inputs: list[str] = dataclasses.field(default_factory=list)  # a name for each of the network's inputs
    ties: dict[str, str] = dataclasses.field(default_factory=dict)  # "lanes" or "phases": the part that needs its own
    history: list[dict[str, Any]] = dataclasses.field(default_factory=list)  # each training, the earliest first
    format: int = FORMAT.version

    @property
    def settings(self) -> Recipe:
        return validate(Recipe, format_1.upgrade_recipe(self.recipe) if self.format == 1 else self.recipe, "the model")

    @property
    def score_weights(self) -> dict[str, float] | None:
        return self.history[-1].get("score_weights") if self.history else None

    @property
    def members(self) -> int:
        return len(next(iter(self.weights.values())))

    def member(self, index: int) -> "Model":
        return dataclasses.replace(self, weights={name: array[[index]] for name, array in self.weights.items()})

    def to_bytes(self) -> bytes:
        header = {"format": self.format, "recipe": self.recipe, "junction": self.junction.model_dump()}
        return pack(self.weights, header | {name: getattr(self, name) for name in _FACTS if self.format > 1})


def read_model(path: Path) -> Model:
    weights, header = unpack(path)
    if not weights or "recipe" not in header:
        raise FORMAT.damaged(path)
    recipe, junction = header["recipe"], validate(Junction, header.get("junction", {}), path)
    if header["format"] == 1:
        return model_of_format_1(weights, recipe, junction)
    return Model(weights, recipe, junction, **{name: header[name] for name in _FACTS if name in header})


def model_of_format_1(weights: Arrays, recipe: dict[str, Any], junction: Junction) -> Model:
    return Model(weights, recipe, junction, ties=format_1.ties(recipe), history=format_1.history(recipe), format=1)


def join_weights(members: Sequence[Arrays]) -> Arrays:
    return {name: np.concatenate([weights[name] for weights in members]) for name in members[0]}


def join_models(models: Sequence[Model]) -> Model:
    return dataclasses.replace(models[0], weights=join_weights([model.weights for model in models]))
