"""The `@network` decorator, and the table of networks that it fills."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar

from torch import nn

M = TypeVar("M", bound=type[nn.Module])


class Network(NamedTuple):
    module: type[nn.Module]
    reads: str
    any_phases: bool


NETWORKS: dict[str, Network] = {}


def network(name: str, reads: Literal["phases", "lanes"] = "phases", any_phases: bool = False) -> Callable[[M], M]:
    """Register an nn.Module under the name that the recipe's `network.name` uses.

    With `reads="lanes"`, its input is [batch, 1, features], with every lane separate. `any_phases` says that the
    same weights can play at a junction with another number of phases.
    """

    def register(module: M) -> M:
        NETWORKS[name] = Network(module, reads, any_phases)
        return module

    return register
