"""A model with the code it was trained with: all that ranking or submitting needs."""

import hashlib
from dataclasses import dataclass, field
from functools import cached_property

from signalkit.arena.site import Junction
from signalkit.errors import UserError
from signalkit.framework.package import Package
from signalkit.training.model_file import Model
from signalkit.training.source import Source, build_package, weights_module


@dataclass(frozen=True)
class Trained:
    name: str
    source: Source = field(repr=False)
    model: Model = field(repr=False)
    validation: float | None = None

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(Package(self.source).digest.encode() + self.model.to_bytes()).hexdigest()[:12]

    def package(self, edition: int = 2026, junction: Junction | None = None) -> Package:
        junction = junction or self.model.junction
        self.check_serves(junction)
        source = self.source | weights_module(self.digest, self.model.to_bytes())
        return build_package(source, self.model.recipe, junction, edition)

    def check_serves(self, junction: Junction) -> None:
        own, recipe = self.model.junction, self.model.recipe
        other_lanes = (junction.lanes, junction.phases) != (own.lanes, own.phases)
        if other_lanes and recipe["network"]["name"] != "phase-shared":
            reason = f"its {recipe['network']['name']} network has weights for each lane of {own.name}"
        elif other_lanes and "each_lane" in recipe["features"]:
            reason = f"its `each_lane` feature is for the lanes of {own.name}"
        elif "identity" in recipe["features"] and len(junction.phases) != len(own.phases):
            reason = f"its `identity` feature is for the {len(own.phases)} phases of {own.name}"
        else:
            return
        raise UserError(f"{self.name} cannot play at {junction.name}: {reason}. Train there with --scenario")
