"""The `@feature` decorator, and the table of features that it fills."""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from feature.memory import Memory
from feature.road import Road

Function = Callable[[Road, Memory], Any]
Scope = Literal["lane", "phase", "junction"]


class Feature(NamedTuple):
    scope: Scope
    function: Function
    columns: Sequence[str]
    tied_to: str | None


FEATURES: dict[str, Feature] = {}


def feature(
    scope: Scope, columns: Sequence[str] = (), tied_to: Literal["lanes", "phases"] | None = None
) -> Callable[[Function], Function]:
    """Register a function that returns numbers for each lane, for each phase, or for the whole junction.

    `columns` may give each number a name. `tied_to` says that a model with this feature can play only at junctions
    with the same lanes, or with the same number of phases.
    """

    def register(function: Function) -> Function:
        FEATURES[function.__name__] = Feature(scope, function, columns, tied_to)
        return function

    return register
