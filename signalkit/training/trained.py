"""A model with the code it was trained with: all that ranking or submitting needs."""

import hashlib
from dataclasses import dataclass, field, replace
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
        if reason := self.why_not_at(junction):
            raise UserError(f"{self.name} cannot play at {junction.name}: {reason}. Train there with --scenario")
        source = self.source | weights_module(self.digest, self.model.to_bytes())
        package = build_package(source, self.model.recipe, junction, edition, self.model.score_weights)
        # Release 0.1 allowed a RuntimeWarning, and its runs play as they did. The zip's check still refuses one.
        return replace(package, fatal_warnings=self.model.format > 1)

    def why_not_at(self, junction: Junction) -> str | None:
        own, ties = self.model.junction, self.model.ties
        if "lanes" in ties and (junction.lanes, junction.phases) != (own.lanes, own.phases):
            return f"its {ties['lanes']} is for the lanes of {own.name}"
        if "phases" in ties and len(junction.phases) != len(own.phases):
            return f"its {ties['phases']} is for the {len(own.phases)} phases of {own.name}"
        return None
