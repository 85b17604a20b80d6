"""A trial: one short training from one seed, and the test games of its model."""

import functools
import hashlib
import json
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

from signalkit import project, seeds
from signalkit.arena.metrics import Result
from signalkit.arena.scenario import Scenario
from signalkit.errors import UserError
from signalkit.files import Format, Settings, validate, write_atomically
from signalkit.framework.package import Package
from signalkit.leaderboard.games import ScheduledGame
from signalkit.leaderboard.store import arena_version
from signalkit.training import jobs
from signalkit.training.model_file import Arrays, Model
from signalkit.training.plan import Plan
from signalkit.training.run import Run
from signalkit.training.source import Source, own_paths
from signalkit.training.trainer import Progress, train
from signalkit.workers import CallFailed, InlineExecutor, in_worker

FOLDER = project.RUNS / "experiments"
FORMAT = Format("trial of an experiment", 1, "Delete the file, and it will be trained again")
MOST_TEST_GAMES = 1000  # for each seed
MOST_SEEDS = len(seeds.EXPERIMENT) // MOST_TEST_GAMES
CHECKPOINTS = (0.2, 0.4, 0.7)  # shares of the training, for the learning curves
CHECKPOINT_GAMES = 2
TRAINING_CODE = ("training/*.py", "planner/*.py", "baselines/*.py", "experiment/trial.py", "seeds.py")


class Checkpoint(Settings):
    trained_games: int  # by all members together
    results: list[Result]  # of the first test games


class Record(Settings):
    checkpoints: list[Checkpoint]  # the last is the final model, which plays every test game
    seconds: float


@dataclass(frozen=True)
class Trial:
    """It holds all that it needs, so that another machine can run it."""

    plan: Plan
    source: Source = field(repr=False)
    start: Model | None = field(repr=False)
    test_scenarios: list[Scenario]
    test_games: int
    trips: bool  # whether trip delay is measured

    @property
    def games(self) -> list[ScheduledGame]:
        """Each seed has test games of its own. So the seeds are independent, and their spread includes the games'."""
        seed, scenarios = self.plan.seed, self.test_scenarios
        # Each seed starts at another scenario, so that the few games of the checkpoints also cover them all.
        first = seed * (self.test_games if self.test_games % len(scenarios) else CHECKPOINT_GAMES)
        return [
            (scenarios[(first + game) % len(scenarios)], seeds.EXPERIMENT[seed * MOST_TEST_GAMES + game])
            for game in range(self.test_games)
        ]

    @functools.cached_property
    def file(self) -> Path:
        """Named after all that decides its result, so any later experiment that needs it finds it."""
        plan = self.plan.model_dump_json(exclude={"created", "started_from", "baseline"})
        games = [(scenario.digest, seed) for scenario, seed in self.games]
        described = repr([_kit_version(), Package(self.source).digest, plan, games, self.trips]).encode()
        digest = hashlib.sha256(described + (self.start.to_bytes() if self.start else b""))
        return FOLDER / "trials" / f"{digest.hexdigest()[:24]}.json"

    def stored(self) -> Record | None:
        if not self.file.exists():
            return None
        content = FORMAT.read(self.file)
        return validate(Record, content.get("record", {}), self.file)

    def store(self, record: Record) -> None:
        write_atomically(self.file, json.dumps({"format": FORMAT.version, "record": record.model_dump()}))

    def run(self) -> Record:
        """The trials of one side share a package, so one process serves them all, for training and for testing."""
        began = time.monotonic()
        with tempfile.TemporaryDirectory(prefix="signalkit-", ignore_cleanup_errors=True) as folder:
            run = self._unpack(Path(folder))
            package, earlier = run.package(), self._train(run)
            final = run.trained().model.weights

        def test(trained_games: int, weights: Arrays, games: list[ScheduledGame]) -> Checkpoint:
            try:
                results = [in_worker(package, jobs.validate, weights, *game, self.trips, timeout=900) for game in games]
            except CallFailed as error:
                raise UserError(f"a test game stopped with this error:\n{own_paths(str(error)).strip()}") from None
            return Checkpoint(trained_games=trained_games * self.plan.recipe.training.members, results=results)

        checkpoints = [test(*each, self.games[:CHECKPOINT_GAMES]) for each in earlier.items()]
        checkpoints.append(test(self.plan.games or 0, final, self.games))
        return Record(checkpoints=checkpoints, seconds=time.monotonic() - began)

    def _unpack(self, folder: Path) -> Run:
        run = Run(folder)
        Package(self.source).unpack(folder)
        run.plan_file.write_bytes(self.plan.model_dump_json().encode())
        if self.start:
            run.start_file.write_bytes(self.start.to_bytes())
        return run

    def _train(self, run: Run) -> dict[int, Arrays]:
        """Returns the checkpoints' weights, by the games that each member had played."""
        checkpoints: dict[int, Arrays] = {}

        def watch(progress: Progress) -> None:
            if len(checkpoints) < sum(share <= progress.fraction < 1 for share in CHECKPOINTS):
                checkpoints[progress.games] = progress.weights

        train(run, InlineExecutor(), watch)
        return checkpoints


@functools.cache
def _kit_version() -> str:
    paths = sorted(path for pattern in TRAINING_CODE for path in Path(__file__).parent.parent.glob(pattern))
    code = "".join(path.read_text(encoding="utf-8") for path in paths)
    return hashlib.sha256((arena_version() + code).encode()).hexdigest()
