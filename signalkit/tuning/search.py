"""A search: play the starting point, race proposed settings on the same games, and confirm the best on fresh ones."""

import contextlib
import functools
import hashlib
import math
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

import filelock

from signalkit import project, seeds
from signalkit.arena.metrics import Result, load_score_weights
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError
from signalkit.experiment.design import Design
from signalkit.experiment.findings import Findings, game_value
from signalkit.experiment.running import run_trials
from signalkit.files import FileInUseError
from signalkit.leaderboard.games import ScheduledGame, play_games
from signalkit.leaderboard.store import game_keys
from signalkit.tuning.journal import Confirmation, Journal, Trial, read_journal
from signalkit.tuning.proposing import Round
from signalkit.tuning.space import MOST_CONFIRM_SEEDS, MOST_SEEDS, Space
from signalkit.tuning.subjects import Candidate, Changes, RecipeSubject, Subject

STAGES = 4  # a trial may be pruned after each quarter of its games
MOST_FAILURES = 3  # in a row
SEEDS_EACH = len(seeds.TUNING) // MOST_SEEDS // 2


class Search:
    def __init__(self, path: Path, space: Space, subject: Subject, scenarios: list[Scenario]) -> None:
        """Checks the space against its subject. Nothing is played or written yet."""
        self.space, self.subject, self.scenarios = space, subject, scenarios
        for key, parameter in space.parameters.items():
            for value in parameter.examples:
                subject.settings({key: value}, f"{path}: parameters")
        if max(space.games, space.confirm_games) * len(scenarios) > SEEDS_EACH:
            raise UserError(f"{path}: a trial plays at most {SEEDS_EACH} games in all")
        start = subject.settings({}, path)
        self.start = {key: functools.reduce(_step_into, key.split("."), start) for key in space.parameters}
        self.games, self.fresh_games = self._deal(space.games, 0), self._deal(space.confirm_games, 1)
        self._weights = load_score_weights()
        # Named after all that decides its results: the same command resumes it, and any change begins another.
        settled = space.model_dump_json(include={"parameters"})
        identity = repr([subject.digest, subject.objective, settled, game_keys(self.games), self._weights]).encode()
        self.folder = project.RUNS / "tuning" / f"{path.stem}-{hashlib.sha256(identity).hexdigest()[:8]}"
        self._file = self.folder / "trials.json"
        self.journal = Journal()

    def _deal(self, each: int, fresh: int) -> list[ScheduledGame]:
        first = (2 * self.space.seed + fresh) * SEEDS_EACH
        return [(scenario, seeds.TUNING[first + number]) for number, scenario in enumerate(self.scenarios * each)]

    @contextlib.contextmanager
    def opened(self) -> Iterator[None]:
        """Takes up the trials that have already finished."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            with filelock.FileLock(self.folder / ".lock", timeout=0):
                self.journal = read_journal(self._file)
                yield
        except filelock.Timeout:
            raise UserError(f"{self.folder}: another process is running this search") from None

    def run(self, executor: Executor, at_once: int, on_trial: Callable[[int], None]) -> None:
        trials = self.journal.trials
        while (done := len(trials)) < self.space.trials:
            if trials:
                proposed = Round(self.space, self.start, self.journal, min(at_once, self.space.trials - done))
                trials += self._try(proposed.changes, self.games, executor, proposed)
            else:
                trials += self._try([{}], self.games, executor)
            if all(trial.state == "failed" for trial in trials[-MOST_FAILURES:]):
                what = f"{MOST_FAILURES} trials in a row" if done else "the starting point"
                raise UserError(f"{what} failed: {trials[-1].error}")
            self._save()
            for number in range(done, len(trials)):
                on_trial(number)

    def confirm(self, executor: Executor) -> Confirmation | None:
        """None if no trial beat the starting point."""
        best, known = self.journal.best, self.journal.confirmation
        if not best:
            return None
        design = self._experiment(best)
        size = (design.seeds, design.test_games) if design else (len(self.fresh_games), 1)
        if not (known and (known.trial, len(known.values), known.games_each) == (best, *size)):
            if design:
                findings = Findings(design, run_trials(design, executor), self._weights)
                ((base, winner),) = design.pairs
                values, start_values = findings.by_seed(winner.name), findings.by_seed(base.name)
            else:
                values, start_values = self._play_again(best, executor)
            confirmation = Confirmation(trial=best, values=values, start_values=start_values, games_each=size[1])
            self.journal.confirmation = confirmation
            self._save()
        return self.journal.confirmation

    def _experiment(self, best: int) -> Design | None:
        """A recipe's winner may have been lucky in training, so it is confirmed over several new seeds."""
        subject, space, scenarios = self.subject, self.space, self.scenarios
        if not isinstance(subject, RecipeSubject):
            return None
        return Design(
            subject.side("base", {}, scenarios),
            [subject.side(f"trial {best}", self.journal.trials[best].changes, scenarios)],
            scenarios,
            seeds=space.confirm_seeds,
            games=space.training_games,
            first_seed=MOST_SEEDS + space.seed * MOST_CONFIRM_SEEDS,  # above the seeds of every search
            tests=math.ceil(len(self.fresh_games) / space.confirm_seeds),
        )

    def _play_again(self, best: int, executor: Executor) -> tuple[list[float], list[float]]:
        winner, start = self._try([self.journal.trials[best].changes, {}], self.fresh_games, executor)
        if error := winner.error or start.error:
            raise UserError(f"confirming trial {best} failed: {error}")
        return winner.values, start.values

    def _save(self) -> None:
        with contextlib.suppress(FileInUseError):  # the next save writes these trials too
            self.journal.save(self._file)

    def _try(
        self, changes: list[Changes], games: list[ScheduledGame], executor: Executor, judge: Round | None = None
    ) -> list[Trial]:
        """With a `judge`, trials that fall behind are stopped."""
        curves = [trial.curve for trial in self.journal.trials] if judge else []
        candidates = self.subject.prepare(changes, self.scenarios, self.space.seed, curves, executor)
        values: list[list[float]] = [[] for _ in candidates]
        errors = [candidate.error for candidate in candidates]
        racing = {index: candidate.entry for index, candidate in enumerate(candidates) if candidate.entry}
        size = math.ceil(len(games) / STAGES) if judge else len(games)
        for first in range(0, len(games), size):
            played = play_games(list(racing.values()), games[first : first + size], executor)
            for index, outcomes in zip(list(racing), played, strict=True):
                values[index] += [self._value(outcome.result) for outcome in outcomes if outcome.result]
                errors[index] = next((outcome.error for outcome in outcomes if outcome.error), None)
                if errors[index] or (judge and judge.is_behind(index, values[index])):
                    del racing[index]
        return [_trial(*each, len(games)) for each in zip(changes, candidates, values, errors, strict=True)]

    def _value(self, result: Result) -> float:
        return game_value(result, self.subject.objective, self._weights)


def _trial(changes: Changes, candidate: Candidate, values: list[float], error: str | None, games: int) -> Trial:
    if error:
        return Trial(changes=changes, state="failed", error=error)
    state: Any = "complete" if len(values) == games else "pruned"
    return Trial(changes=changes, state=state, values=values, curve=candidate.curve)


def _step_into(table: Any, key: str) -> Any:
    return table.get(key) if isinstance(table, dict) else None
