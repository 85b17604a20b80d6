"""What a recipe may say. conf/recipes/default.yaml explains each setting and gives its default."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, JsonValue, NonNegativeFloat, NonNegativeInt, PositiveInt, field_validator, model_validator

from signalkit import project
from signalkit.files import Settings, merge, validate

Share = Annotated[float, Field(ge=0, le=1)]
Rate = Annotated[float, Field(gt=0, le=1)]
_WHOLE = ("terms", "duration_terms")


class NetworkSettings(Settings):
    name: str
    hidden: list[Annotated[int, Field(ge=1, le=2048)]] = Field(min_length=1, max_length=8)
    dueling: bool
    reads: Literal["phases", "lanes"]
    activation: str = "relu"

    @model_validator(mode="before")
    @classmethod
    def _reads_by_default(cls, given: Any) -> Any:
        if isinstance(given, dict) and not given.get("reads"):
            return given | {"reads": "lanes" if given.get("name") == "dense" else "phases"}
        return given


class RewardSettings(Settings):
    terms: dict[str, NonNegativeFloat] = Field(min_length=1)
    duration_terms: dict[str, NonNegativeFloat] | None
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
    weight_decay: Share = 0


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
    updates: PositiveInt = 1


class TrainingSettings(Settings):
    suite: str
    members: int = Field(ge=1, le=15)
    seconds_per_member: float = Field(gt=0)
    replay: int = Field(ge=1000, le=5_000_000)
    replay_ratio: float = Field(gt=0, le=1000)
    gridlock: tuple[PositiveInt, PositiveInt]
    validations: int = Field(ge=1, le=1000)
    validation_games: int = Field(ge=1, le=1000)
    select_on: Literal["scores", "trip_delay"]


class PlatformSettings(Settings):
    fine_tune: bool


class Recipe(Settings):
    features: list[str] = Field(min_length=1)
    cells: list[Annotated[float, Field(gt=0)]] = Field(min_length=1, max_length=200)
    durations: list[Annotated[int, Field(ge=0, le=120)]] = Field(min_length=1)
    network: NetworkSettings
    reward: RewardSettings
    learner: LearnerSettings
    exploration: ExplorationSettings
    teacher: TeacherSettings
    training: TrainingSettings
    platform: PlatformSettings
    # A setting that is added needs a default, so that stored runs still open.
    longest_red: float | None = Field(None, ge=20)
    own: dict[str, JsonValue] = {}

    @field_validator("cells", "durations")
    @classmethod
    def _rise(cls, values: list[float]) -> list[float]:
        if values != sorted(set(values)):
            raise ValueError("list them from least to greatest, each once")
        return values


def load_recipe(name: str | Path = "default", changes: dict[str, Any] | None = None) -> Recipe:
    """A file's `terms` replace those of the recipe it extends; `changes` alter single ones."""
    path = project.find("recipes", name)
    content = project.read_layered("recipes", path, "default", _WHOLE)
    validate(Recipe, content, path)
    return change_recipe(content, changes or {})


def change_recipe(content: dict[str, Any], changes: dict[str, Any]) -> Recipe:
    return validate(Recipe, merge(content, changes), "--set")
