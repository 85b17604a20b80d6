"""Joins the recipe's features into the network's input."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from feature import features, forecasts  # noqa: F401 (importing them registers their features)
from feature.memory import Memory
from feature.registry import FEATURES
from feature.road import Road
from feature.settings import LANES, PHASES, SERVICE, RecipeError, pick

ROWS = {"lane": LANES, "phase": PHASES, "junction": 1}
EMPTY_FRAME = {"frame_no": 0, "frame_time": 0, "vehicles": [], "phases": [], "lanes": []}


def locate(function: Callable[..., Any]) -> str:
    return f"{function.__name__} ({Path(inspect.getfile(function)).name}, line {function.__code__.co_firstlineno})"


class Encoder:
    """With `reads="phases"`, the input has a row for each phase, in which the features of its lanes are summed.
    With `reads="lanes"`, it is one long row that keeps every lane separate.
    """

    def __init__(self, names: list[str], reads: str) -> None:
        self.reads = reads
        self.features = {name: pick(FEATURES, name, "features") for name in names}
        self.columns: dict[str, list[str]] = {}
        road, memory = Road(EMPTY_FRAME), Memory(EMPTY_FRAME)
        for name, feature in self.features.items():  # an empty road shows the usual mistakes
            rows, values = pick(ROWS, feature.scope, f"features: {name}'s scope"), self._call(name, road, memory)
            self.columns[name] = list(feature.columns) or [str(column) for column in range(values.size // rows)]
            if not values.size or values.size != rows * len(self.columns[name]):
                raise self._wrong_size(name, values)
        self.shape = self.encode(road, memory).shape

    def by_name(self, road: Road, memory: Memory) -> dict[str, np.ndarray]:
        """Each feature's own numbers: a row for each lane or phase, or one row for the junction."""
        tables = {}
        for name, feature in self.features.items():
            values, shape = self._call(name, road, memory), (ROWS[feature.scope], len(self.columns[name]))
            if values.size != shape[0] * shape[1]:
                raise self._wrong_size(name, values)
            tables[name] = values.reshape(shape)
        return tables

    def encode(self, road: Road, memory: Memory) -> np.ndarray:
        tables = self.by_name(road, memory)
        by_lane, by_phase, overall = self._by_scope(tables)
        if self.reads == "phases":
            rows = np.concatenate([_sum_lanes(by_lane), by_phase, overall.repeat(PHASES, axis=0)], axis=1)
        else:
            rows = np.concatenate([by_lane, by_phase, overall], axis=None)[None]
        if not np.isfinite(rows).all():
            name = next(name for name, values in tables.items() if not np.isfinite(values).all())
            raise ValueError(
                f"the feature {locate(self.features[name].function)} returned NaN or infinity. "
                "If it divides by a count n that can be 0, write x / np.maximum(n, 1)"
            )
        return np.arcsinh(rows).astype(np.float32)  # keeps small values as they are, and shrinks those of a jam

    def inputs(self) -> list[str]:
        """A name for each number in a row of the input, such as "queues.standing"."""
        names = []
        for scope, rows in ROWS.items():
            chosen = [name for name, feature in self.features.items() if feature.scope == scope]
            row = [f"{name}.{column}" for name in chosen for column in self.columns[name]]
            names += row if self.reads == "phases" else [f"{name}@{index}" for index in range(rows) for name in row]
        return names

    def _by_scope(self, tables: dict[str, np.ndarray]) -> list[np.ndarray]:
        blocks = {scope: [np.empty((rows, 0))] for scope, rows in ROWS.items()}
        for name, values in tables.items():
            blocks[self.features[name].scope].append(values)
        return [np.concatenate(each, axis=1) for each in blocks.values()]

    def _call(self, name: str, road: Road, memory: Memory) -> np.ndarray:
        try:
            return np.asarray(self.features[name].function(road, memory))
        except RuntimeWarning as warning:
            warning.add_note(
                f"The feature {locate(self.features[name].function)} caused this warning, which is an error on the "
                "platform. np.where(n > 0, x / n, 0) still divides by 0: write x / np.maximum(n, 1) instead."
            )
            raise

    def _wrong_size(self, name: str, values: np.ndarray) -> RecipeError:
        feature = self.features[name]
        return RecipeError(
            f"features: {locate(feature.function)} must return the same count of numbers for each {feature.scope} in "
            f"every frame, and one for each named column. It returned {values.tolist()!r:.60}"
        )


def _sum_lanes(by_lane: np.ndarray) -> np.ndarray:
    with np.errstate(invalid="ignore"):  # an infinity is reported afterwards, with the name of its feature
        return SERVICE.dot(by_lane)
