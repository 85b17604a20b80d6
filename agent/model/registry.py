"""The `@network` decorator, and the table of networks that it fills."""

from collections.abc import Callable
from typing import Literal, NamedTuple, TypeVar

from torch import nn

M = TypeVar("M", bound=type[nn.Module])


class Network(NamedTuple):
    module: type[nn.Module]
    reads: str
    any_phases: bool
    traceable: bool


NETWORKS: dict[str, Network] = {}


def network(
    name: str, reads: Literal["phases", "lanes"] = "phases", any_phases: bool = False, traceable: bool = False
) -> Callable[[M], M]:
    """Register an nn.Module under the name that the recipe's `network.name` uses.

    With `reads="lanes"`, its input is [batch, 1, features], with every lane separate. `any_phases` says that the
    same weights can play at a junction with another number of phases. `traceable` says that `forward` has only tensor
    operations and keeps no state, so that torch.jit.trace may speed up its play.
    """

    def register(module: M) -> M:
        NETWORKS[name] = Network(module, reads, any_phases, traceable)
        return module

    return register
