"""Value rescaling (Pohlen et al., 2018). The recipe calls it `learner.squash`."""

from dataclasses import dataclass

from torch import Tensor


@dataclass(frozen=True)
class ValueRescaling:
    """Values are learned on a square-root scale, so that those of a jam do not hide those of light traffic."""

    enabled: bool

    def apply(self, value: Tensor) -> Tensor:
        return value.sign() * ((value.abs() + 1).sqrt() - 1) if self.enabled else value

    def undo(self, rescaled: Tensor) -> Tensor:
        return rescaled * (rescaled.abs() + 2) if self.enabled else rescaled
