"""The teacher gives training its start: it plays the first games, and then says what it would have done."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from signalkit.arena.frames import Record
from signalkit.arena.game import junction_of
from signalkit.arena.scenario import Scenario
from signalkit.baselines.controller import Responsive
from signalkit.errors import UserError
from signalkit.training.plan import PLANNER, Rule
from signalkit.training.recipe import Recipe

QUEUE_SECONDS = 2  # a standing queue needs this long anyway, and a student that decides less often plays faster
NEAR_TIE = 0.3  # points: a phase whose best plan costs this much more gets 1/e of the probability
# The planner looks 30 s ahead, so with long queues it switches too often. Rewards alone teach such games better.
LONG_QUEUE = 2.2  # standing vehicles, as a mean over the game so far


@dataclass(frozen=True)
class Lesson:
    rule: Rule
    recipe: Recipe
    plays: bool  # whether the teacher's choice replaces the student's
    is_beginner: bool  # a beginner's long queues are its own fault, so it needs advice there too

    def teacher(self, scenario: Scenario, seed: int) -> "Teacher":
        return (PlannerTeacher if self.rule.controller == PLANNER else RuleTeacher)(self, scenario, seed)


class Teacher(ABC):
    """For one game."""

    def __init__(self, lesson: Lesson) -> None:
        self._durations, self._plays = lesson.recipe.durations, lesson.plays

    def advise(self, observation: Record, act_data: Any) -> np.ndarray:
        """A probability for each action."""
        by_phase, seconds = self._think(observation["frame_state"])
        best = int(by_phase.argmax())
        duration = max(int(np.searchsorted(self._durations, seconds, "right")) - 1, 0)  # the longest that fits
        if self._plays and not act_data.explored:
            act_data.phase_index, act_data.duration = best, self._durations[duration]
        advice = np.zeros((len(by_phase), len(self._durations)))
        advice[:, 0] = by_phase
        advice[best] = np.roll(advice[best], duration)
        return advice.ravel()

    @abstractmethod
    def _think(self, frame: Record) -> tuple[np.ndarray, int]:
        """A probability for each phase, and the seconds for the most likely one."""

    @abstractmethod
    def commit(self, action: list[int]) -> None:
        """The action that was really sent."""


class PlannerTeacher(Teacher):
    def __init__(self, lesson: Lesson, scenario: Scenario, seed: int) -> None:
        from signalkit.planner import Effort, Planner  # numba is slow to import

        super().__init__(lesson)
        self._planner = Planner(scenario, seed, lesson.recipe.objective, Effort(**lesson.rule.settings))
        self._stays = lesson.plays or lesson.is_beginner
        self._no_advice = np.zeros(len(junction_of(scenario).phases) * len(self._durations))

    def advise(self, observation: Record, act_data: Any) -> np.ndarray:
        if self._stays or self._planner.level("queue") < LONG_QUEUE:
            return super().advise(observation, act_data)
        return self._no_advice

    def _think(self, frame: Record) -> tuple[np.ndarray, int]:
        advice = self._planner.advise(frame)
        odds = np.exp((advice.costs.min() - advice.costs) / NEAR_TIE)
        return odds / odds.sum(), advice.seconds

    def commit(self, action: list[int]) -> None:
        self._planner.commit(*action[1:])


class RuleTeacher(Teacher):
    def __init__(self, lesson: Lesson, scenario: Scenario, seed: int) -> None:
        super().__init__(lesson)
        controller = lesson.rule.baseline().player(junction_of(scenario), seed)
        if not isinstance(controller, Responsive):
            raise UserError(
                f"teacher.name: {lesson.rule.name} cannot teach; name one that watches traffic, like actuated"
            )
        self._controller = controller

    def _think(self, frame: Record) -> tuple[np.ndarray, int]:
        view, options = self._controller.view, self._controller.options
        view.update(frame)
        phase = self._controller.next_phase()
        seconds = options.interval if phase == view.phase else options.min_green
        if any(not car.speed for approach in view.approaches[phase] for car in approach.cars):
            seconds = max(seconds, QUEUE_SECONDS)
        return np.eye(len(view.approaches))[phase], seconds

    def commit(self, action: list[int]) -> None:
        self._controller.view.commit(*action[1:])
