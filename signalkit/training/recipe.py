"""What a recipe may say. conf/recipes/default.yaml explains each setting and gives its default."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator

from signalkit import project
from signalkit.errors import UserError
from signalkit.files import Settings, merge, nest, parse_value, read_settings, validate
from signalkit.training.format_1 import upgrade_keys


def _number_or_auto(weight: Any) -> Any:
    if weight != "auto" and not (isinstance(weight, int | float) and 0 <= weight < float("inf")):
        raise ValueError("a weight is a number from 0 up, or `auto`")
    return weight


Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
Weight = Annotated[NonNegativeFloat | Literal["auto"], BeforeValidator(_number_or_auto)]
Objective = Literal["platform", "score", "scores", "trip-delay"]
_WHOLE = ("terms", "duration_terms")


class NetworkSettings(Settings):
    name: str
    hidden: list[Annotated[int, Field(ge=1, le=2048)]] = Field(min_length=1, max_length=8)
    dueling: bool
    reads: Literal["phases", "lanes"] | None
    activation: str


class RewardSettings(Settings):
    terms: dict[str, Weight] = Field(min_length=1)
    duration_terms: dict[str, Weight] | None
    normalise: bool
    adapt: Share


class LearnerSettings(Settings):
    name: str
    target: Literal["double", "target", "none"]
    tau: Rate
    hard_update_every: NonNegativeInt
    discount: float = Field(ge=0, lt=1)
    multi_step: int = Field(ge=1, le=50)
    squash: bool
    gap: float = Field(ge=0, lt=1)
    huber: float = Field(gt=0)
    optimizer: Literal["soap", "adam", "rmsprop"]
    rate: Rate
    rate_decay: Share
    averaging: Rate
    batch: int = Field(ge=2, le=16384)
    entropy: NonNegativeFloat
    weight_decay: Share
    clip: Rate
    gae_lambda: Share


class ExplorationSettings(Settings):
    start: Share
    end: Rate
    fraction: Rate


class TeacherSettings(Settings):
    name: str | None
    plays: Share
    advises: float = Field(gt=0)
    weight: NonNegativeFloat
    temperature: float = Field(gt=0)
    updates: PositiveInt


class TrainingSettings(Settings):
    suite: str
    members: int = Field(ge=1, le=15)
    seconds_per_member: float = Field(gt=0)
    replay: int = Field(ge=1000, le=5_000_000)
    replay_ratio: float = Field(gt=0, le=1000)
    gridlock: tuple[PositiveInt, PositiveInt]
    validations: int = Field(ge=0, le=1000)
    validation_games: int | None = Field(ge=1, le=1000)
    baseline: str


class FineTuningSettings(Settings):
    rate_factor: Rate
    warm_up: float = Field(ge=0, le=0.5)


class PlatformSettings(Settings):
    fine_tune: bool


class Recipe(Settings):
    objective: Objective
    features: list[str] = Field(min_length=1)
    cells: list[Annotated[float, Field(gt=0)]] = Field(min_length=1, max_length=200)
    durations: list[Annotated[int, Field(ge=0, le=120)]] = Field(min_length=1)
    network: NetworkSettings
    reward: RewardSettings
    learner: LearnerSettings
    exploration: ExplorationSettings
    teacher: TeacherSettings
    training: TrainingSettings
    fine_tuning: FineTuningSettings
    platform: PlatformSettings
    longest_red: float | None = Field(ge=20)
    own: dict[str, JsonValue]

    @field_validator("features")
    @classmethod
    def _each_once(cls, names: list[str]) -> list[str]:
        if twice := [name for name in names if names.count(name) > 1]:
            raise ValueError(f"'{twice[0]}' is listed twice")
        return names

    @field_validator("cells", "durations")
    @classmethod
    def _rise(cls, values: list[float]) -> list[float]:
        if values != sorted(set(values)):
            raise ValueError("list them from smallest to largest, each once")
        return values


def load_recipe(name: str | Path = "default", changes: dict[str, Any] | None = None) -> Recipe:
    """A file's `terms` replace those of the recipe it extends; `changes` alter single ones."""
    path = project.find("recipes", name)
    kit_default = read_settings(project.STARTER / "conf/recipes/default.yaml")  # the user's copy may be older
    content = merge(kit_default, project.read_layered("recipes", path, "default", _WHOLE, upgrade_keys), _WHOLE)
    del content["extends"]
    return change_recipe(validate(Recipe, content, path), changes or {})


def change_recipe(recipe: Recipe, changes: dict[str, Any], source: object = "--set") -> Recipe:
    return validate(Recipe, merge(recipe.model_dump(), upgrade_keys(changes)), source)


def assign(recipe: Recipe, assignments: Iterable[str]) -> Recipe:
    """Apply KEY=VALUE, KEY+=ITEM and KEY-=ITEM, in order. ITEM may be several, with commas between them."""
    content = recipe.model_dump()
    for assignment in assignments:
        key, equals, text = (part.strip() for part in assignment.partition("="))
        if not (key and equals):
            raise UserError(f"{assignment}: write it as KEY=VALUE, such as learner.rate=0.001 or features+=speed")
        if key[-1] in "+-":
            items = parse_value(text if text.startswith("[") else f"[{text}]", assignment)
            _edit(content, key[:-1].strip(), key[-1], items, assignment)
        else:
            content = merge(content, upgrade_keys(nest({key: parse_value(text, assignment)})))
    return validate(Recipe, content, "--set")


def _edit(content: dict[str, Any], key: str, operator: str, items: list[Any], assignment: str) -> None:
    held: Any = content
    for part in key.split("."):
        held = held.get(part) if isinstance(held, dict) else None
    editable = isinstance(held, list) or (operator == "-" and isinstance(held, dict))
    if not (items and editable):
        raise UserError(f"{assignment}: {operator}= needs a list and an item, such as features{operator}=waiting")
    for item in items:
        if operator == "+":
            held.append(item)
        elif item not in list(held):
            raise UserError(f"{assignment}: {key} has no '{item}'. It has: {', '.join(map(str, held))}")
        else:
            held.pop(held.index(item) if isinstance(held, list) else item)
    if key in ("durations", "cells") and all(isinstance(item, int | float) for item in held):
        held.sort()
