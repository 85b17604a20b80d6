"""Whatever can be ranked: a baseline, a run, one member of a run, or anyone's contest package."""

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from signalkit import baselines, project
from signalkit.arena.site import Junction
from signalkit.errors import UserError, suggest
from signalkit.framework.loading import has_weights, load_package
from signalkit.framework.package import Package
from signalkit.framework.runs import find_package_run, is_package_run
from signalkit.training.listing import all_runs
from signalkit.training.run import Run, find_run, is_run, load_trained
from signalkit.training.trained import Trained

SHIPPED = "shipped"


@dataclass(frozen=True)
class Entry:
    name: str
    source: str  # what the user typed
    content: baselines.Baseline | Package
    without_weights: bool = False
    trained: Trained | None = None
    run: Run | None = None

    @cached_property
    def digest(self) -> str:
        """A run is one entry, at whichever junction it plays."""
        return (self.trained.package() if self.trained else self.content).digest

    @property
    def kind(self) -> str:
        return "run" if self.trained else "package" if isinstance(self.content, Package) else "baseline"


def load_entry(text: str, junction: Junction, slot: str | None = None) -> Entry:
    """RUN#2 is a run's second member, and PACKAGE#ppo a package's slot. Only `shipped` runs any code on loading."""
    path = Path(text)
    if text in baselines.NAMES or path.suffix.lower() in (".yaml", ".yml"):
        baseline = baselines.load_baseline(text)
        return Entry(baseline.name, text, baseline)
    if text == SHIPPED or is_run(path) or (not path.exists() and is_run(project.RUNS / text)):
        return _run_entry(text, junction)
    if runs := sorted(folder.name for folder in path.glob("*") if is_run(folder) or is_package_run(folder)):
        raise UserError(f"{text} is a folder of runs; name one of them: {', '.join(runs)}")
    if path.exists() or find_package_run(text):
        return _package_entry(text, slot)
    whole, _, part = text.rpartition("#")
    if whole and part.isdecimal():
        return _run_entry(whole, junction, int(part))
    if whole and part and (Path(whole).exists() or find_package_run(whole)):
        return _package_entry(whole, part, f"#{part}")
    known = [*baselines.NAMES, SHIPPED, *(run.name for run in all_runs())]
    raise UserError(f"{text}: no such baseline, run, zip or package folder; {suggest(text, known)}")


def _package_entry(text: str, slot: str | None, suffix: str = "") -> Entry:
    run = find_package_run(text)
    path, slot = (run.folder, slot or run.slot) if run else (Path(text), slot or "diy")
    package, name = load_package(path, slot), path.resolve().name if path.is_dir() else path.stem
    return Entry(name + suffix, text + suffix, package, without_weights=not has_weights(package))


def _run_entry(text: str, junction: Junction, member: int | None = None) -> Entry:
    trained, run = load_trained(text), None if text == SHIPPED else find_run(text)
    suffix = "" if member is None else f"#{member}"
    if member is not None:
        if not 1 <= member <= trained.model.members:
            raise UserError(f"{text}{suffix}: the members of {text} are #1 to #{trained.model.members}")
        trained = dataclasses.replace(trained, model=trained.model.member(member - 1))
    package = trained.package(junction=junction)
    return Entry(trained.name + suffix, text + suffix, package, trained=trained, run=run)


def load_entries(texts: Sequence[str], junction: Junction, slot: str | None = None) -> list[Entry]:
    return distinct([load_entry(text, junction, slot) for text in dict.fromkeys(texts)])


def default_entries(junction: Junction) -> tuple[list[Entry], list[str]]:
    """The newest run, `shipped` and the baselines; and for each one left out, a line that says why."""
    entries, notes = [], []
    if junction.has_programme:
        notes.append(f"Left out {SHIPPED}: it was trained only at the contest's junction. Name it to see it play here.")
    for text in [*(str(run.folder) for run in all_runs()[:1]), *[SHIPPED] * (not junction.has_programme)]:
        try:
            entries.append(load_entry(text, junction))
        except (UserError, OSError) as reason:
            notes.append(f"Left out {Path(text).name}: {reason}")
    return distinct([*entries, *load_entries(baselines.default_names(junction), junction)]), notes


def distinct(entries: Sequence[Entry]) -> list[Entry]:
    """Entries that share a name go by what was typed instead."""
    uses = Counter(entry.name for entry in entries)
    return [dataclasses.replace(each, name=each.source) if uses[each.name] > 1 else each for each in entries]
