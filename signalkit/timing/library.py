"""Each state's near-best plans, kept as JSON so that they are learned once."""

from pathlib import Path
from typing import Self

from pydantic import model_validator

from signalkit.errors import UserError, suggest
from signalkit.files import Format, Settings, validate
from signalkit.outputs import TIMING_LIBRARY, check_outputs, write_output
from signalkit.timing.learning import Table, learn, near_best
from signalkit.timing.model import actions, state_names
from signalkit.timing.settings import VARIANTS, TimingSettings, Variant

FORMAT = Format("library of timing plans", 1, "Move it away, and run `signalkit timing` again", key="version")
SHIPPED = Path(__file__).with_name("libraries")  # learned with the kit's own conf/timing.yaml


class Library(Settings):
    version: int = FORMAT.version
    variant: Variant
    settings: TimingSettings
    plans: dict[str, list[tuple[int, int]]]  # by state: pairs of greens, best first

    @model_validator(mode="after")
    def _fits_its_settings(self) -> Self:
        allowed = set(map(tuple, actions(self.settings, self.variant.cycle).tolist()))
        if list(self.plans) != state_names(self.settings) or not all(map(allowed.issuperset, self.plans.values())):
            raise ValueError("plans: these are not the states and greens of its settings; learn it again")
        return self

    def save(self, folder: Path) -> None:
        write_output(library_path(folder, self.variant), TIMING_LIBRARY, self.model_dump_json() + "\n")


def library_path(folder: Path, variant: Variant) -> Path:
    return folder / f"{variant.name}.json"


def find_library(name: str) -> Path:
    """A file's path, or the name of one of the kit's."""
    for path in (Path(name), SHIPPED / f"{name}.json"):
        if path.is_file():
            return path
    raise UserError(f"library: {name}: no such file or variant; {suggest(name, (each.name for each in VARIANTS))}")


def library_of(settings: TimingSettings, table: Table) -> Library:
    greens, kept = actions(settings, table.variant.cycle), near_best(table.q, settings.near_best)
    useful = table.exact > table.exact.min(1, keepdims=True)  # where nothing earns a reward, Q is only noise
    plans = {
        name: [greens[action].tolist() for action in (-row).argsort() if keep[action]]
        for name, row, keep in zip(state_names(settings), table.q, kept & useful, strict=True)
    }
    return Library(variant=table.variant, settings=settings, plans=plans)


def read_library(path: Path) -> Library:
    return validate(Library, FORMAT.read(path), path)


def library_for(settings: TimingSettings, variant: Variant, folder: Path) -> Library:
    """The one in `folder`, or the kit's, if it was learned with these settings. Otherwise it is learned and saved."""
    for path in (library_path(folder, variant), library_path(SHIPPED, variant)):
        if path.is_file() and (library := read_library(path)).settings.learns_like(settings):
            return library.model_copy(update={"settings": settings})
    check_outputs(("--out", library_path(folder, variant), TIMING_LIBRARY))
    library = library_of(settings, learn(settings, variant))
    library.save(folder)
    return library
