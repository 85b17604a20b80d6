"""A search's finished trials, in one JSON file that is rewritten whole after each."""

from pathlib import Path
from statistics import fmean
from typing import Any, Literal

from pydantic import BaseModel

from signalkit.files import Format, Settings, validate, write_atomically

FORMAT = Format("tuning journal", 1, "Delete it to start the search again")


class Trial(Settings):
    changes: dict[str, Any]  # from the starting point, by dotted key
    state: Literal["complete", "pruned", "failed"]
    values: list[float] = []  # the objective, game by game; more is better
    curve: list[float] = []  # a recipe's validation scores while it trained
    error: str | None = None


class Confirmation(Settings):
    """A trial and the starting point on games that the search never played."""

    trial: int
    values: list[float]
    start_values: list[float]
    games_each: int = 1  # for a recipe, each value is one training seed's mean over this many games


class Journal(BaseModel):
    format: int = FORMAT.version
    trials: list[Trial] = []  # the first is the starting point
    confirmation: Confirmation | None = None

    @property
    def best(self) -> int:
        complete = [number for number, trial in enumerate(self.trials) if trial.state == "complete"]
        return max(complete, key=lambda number: fmean(self.trials[number].values))

    def gains(self, values: list[float]) -> list[float]:
        """Over the starting point on the same games, so that luck with the traffic cancels."""
        return [value - start for value, start in zip(values, self.trials[0].values, strict=False)]

    def save(self, path: Path) -> None:
        write_atomically(path, self.model_dump_json())


def read_journal(path: Path) -> Journal:
    """An empty one if the search is new."""
    return validate(Journal, FORMAT.read(path), path) if path.exists() else Journal()
