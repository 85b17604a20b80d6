"""The base and the variants of an experiment, from the words on the command line."""

import contextlib
import dataclasses
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from signalkit import project
from signalkit.arena.scenario import Scenario
from signalkit.arena.selection import select_scenarios
from signalkit.errors import UserError
from signalkit.training.recipe import Recipe, assign, load_recipe
from signalkit.training.run import Run, is_run
from signalkit.training.source import RECIPE_FILE, Source, check_trainable, copy_source

_BEFORE_A_CHANGE = re.compile(r"(?:^|[\s,;]+)(?=[\w.]+\s*[+-]?=)")


@dataclass(frozen=True)
class Side:
    """The base or a variant: all that is needed to train it."""

    name: str
    recipe: Recipe
    source: Source = field(repr=False)
    scenarios: list[Scenario] = field(repr=False)  # to train on
    code_of: Run | None = None  # None for today's code

    def with_recipe(self, recipe: Recipe) -> "Side":
        same_suite = recipe.training.suite == self.recipe.training.suite
        return dataclasses.replace(self, recipe=recipe, scenarios=self.scenarios if same_suite else _suite_of(recipe))

    def changes_from(self, base: "Side") -> list[str]:
        return list(_differences(base.recipe.model_dump(mode="json"), self.recipe.model_dump(mode="json")))


def _differences(old: Any, new: Any, key: str = "") -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            yield from _differences(old.get(name), new.get(name), f"{key}.{name}" if key else name)
    elif key == "features" and set(old) != set(new):
        yield from (f"features+={name}" for name in new if name not in old)
        yield from (f"features-={name}" for name in old if name not in new)
    elif old != new:
        yield f"{key}: {json.dumps(old, ensure_ascii=False)} → {json.dumps(new, ensure_ascii=False)}"


def _suite_of(recipe: Recipe) -> list[Scenario]:
    return select_scenarios(recipe.training.suite, None, purpose="training")


def todays(recipe: Recipe) -> Side:
    source = copy_source()
    check_trainable(source)
    return Side("base", recipe, source, _suite_of(recipe))


def vary(base: Side, text: str, shared_changes: Sequence[str] = ()) -> Side:
    """`text` is any of these, in this order: `.` for today's code, a recipe or a run, and changes like KEY=VALUE.

    Whatever it does not name stays as in `base`. `shared_changes`, which `base` has already, also go on a new recipe.
    """
    if not text.strip():
        raise UserError("a variant is empty. Write it like features+=speed")
    head, *changes = [text] if Path(text).suffix and _exists(text) else _BEFORE_A_CHANGE.split(text.strip())
    todays_code = head == "." or head.startswith(". ")
    name = head.removeprefix(".").strip() if todays_code else head
    with blaming(text):
        side = _named(base, name) if name else base
        side = side.with_recipe(assign(side.recipe, [*(shared_changes if name else ()), *changes]))
    if todays_code:
        side = dataclasses.replace(side, source=copy_source(), code_of=None)
    return dataclasses.replace(side, name=text)


def _exists(text: str) -> bool:
    with contextlib.suppress(OSError):  # a long list of changes is too long for a file's name
        return Path(text).exists()
    return False


def _named(base: Side, name: str) -> Side:
    folders = [Path(name), *([] if name in project.conf_names("recipes") else [project.RUNS / name])]
    run = next((Run(folder) for folder in folders if is_run(folder)), None)
    if run is None:
        return base.with_recipe(load_recipe(name))
    if run.plan.code_format == 1:
        raise UserError("its code is from signalkit 0.1, which this version cannot train. Name a recipe instead")
    source = {path: code for path, code in run.source().items() if path != RECIPE_FILE}
    return Side(name, run.plan.recipe, source, run.plan.scenarios, run)


@contextlib.contextmanager
def blaming(name: str) -> Iterator[None]:
    """Errors start with the name of the side that caused them."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{name}: {str(error).removeprefix('--set: ').removeprefix(f'{name}: ')}") from None
