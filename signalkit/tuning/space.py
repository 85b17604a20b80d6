"""What a space file may say: where a search starts, what it varies, and how much it plays."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from signalkit import project
from signalkit.files import Settings, read_settings, validate
from signalkit.training.recipe import Objective

MOST_SEEDS = 400
MOST_CONFIRM_SEEDS = 50


class Parameter(Settings):
    """A range of numbers, or a list of choices."""

    low: float | None = None
    high: float | None = None
    log: bool = False
    whole: bool = False
    choices: list[Any] = []

    @model_validator(mode="after")
    def _is_range_or_choices(self) -> Self:
        if self.choices and self.model_fields_set == {"choices"}:
            return self
        if self.choices or self.low is None or self.high is None or self.low >= self.high:
            raise ValueError("give {low: A, high: B} with A below B, or a list of choices")
        if self.log and self.low <= 0:
            raise ValueError("with log: true, low must be above 0")
        if self.whole and (self.low % 1 or self.high % 1):
            raise ValueError("with whole: true, low and high must be whole numbers")
        return self

    @property
    def examples(self) -> list[Any]:
        """Values that a setting must take if it takes them all."""
        if self.low is None or self.high is None:
            return self.choices
        between = self.low + min(0.5, (self.high - self.low) / 2)
        return [int(self.low), int(self.high)] if self.whole else [self.low, self.high, between]


def _list_is_choices(given: Any) -> Any:
    return {"choices": given} if isinstance(given, list) else given


class Space(Settings):
    baseline: str | None = None
    recipe: str | None = None
    parameters: dict[str, Annotated[Parameter, BeforeValidator(_list_is_choices)]] = Field(min_length=1)
    objective: Objective | None = None  # by default the recipe's, or `platform` for a baseline
    trials: int = Field(40, ge=2, le=10_000)  # the starting point is the first
    games: int = Field(4, ge=1, le=1000)  # of each scenario, for each trial
    confirm_games: int = Field(8, ge=2, le=1000)
    confirm_seeds: int = Field(6, ge=2, le=MOST_CONFIRM_SEEDS)  # for a recipe
    training_games: int = Field(150, ge=1)  # for each trial of a recipe
    seed: int = Field(0, ge=0, lt=MOST_SEEDS)

    @model_validator(mode="after")
    def _has_one_start(self) -> Self:
        if (self.baseline is None) == (self.recipe is None):
            raise ValueError("say what to tune, with either `baseline: NAME` or `recipe: NAME`")
        return self


def load_space(name: str | Path, start: str | None = None, **changes: Any) -> tuple[Path, Space]:
    """A name in conf/spaces or a file, with the command line's changes. A start in the file may lie beside it."""
    path = project.find("spaces", name)
    content = read_settings(path)
    space = validate(Space, content, path)
    kind = "baseline" if space.baseline else "recipe"
    beside = path.parent / content[kind]
    content[kind] = start or (str(beside) if beside.is_file() else content[kind])
    given = {key: value for key, value in changes.items() if value is not None}
    return path, validate(Space, content | given, "the command line")
