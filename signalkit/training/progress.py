"""Training as the contestant watches it: a progress bar, TensorBoard, and what to do next."""

import contextlib
import shutil
from collections.abc import Callable, Iterator
from itertools import islice

from signalkit.arena.network import describe_networks
from signalkit.console import is_terminal, progress_bar, say
from signalkit.errors import UserError, import_extra
from signalkit.files import write_atomically
from signalkit.project import FAILURES, command
from signalkit.training.curves import COLUMNS
from signalkit.training.model_file import read_model
from signalkit.training.run import Run
from signalkit.training.trainer import Progress, train
from signalkit.workers import open_executor

FLAT_AFTER = 3  # validations with no new best
LOG_LINES_SHOWN = 5


def describe(run: Run, validation: float | None, baseline: float | None = None) -> str:
    if validation is None:
        return "not validated yet"
    name = "trip delay" if run.plan.recipe.objective == "trip-delay" else "score"
    return f"validation {name} {_beside_baseline(run, validation, baseline)}"


def _beside_baseline(run: Run, score: float, baseline: float | None) -> str:
    def figure(value: float) -> str:
        return f"{-value:.1f} s" if run.plan.recipe.objective == "trip-delay" else f"{value:.0f}"

    if baseline is None or not run.plan.baseline:
        return figure(score)
    return f"{figure(score)} ({run.plan.baseline.name}: {figure(baseline)})"


@contextlib.contextmanager
def _tensorboard(run: Run, wanted: bool) -> Iterator[Callable[[], None]]:
    """Yields a function that copies the curves' new values."""
    if not wanted:
        yield lambda: None
        return
    writer = import_extra("tensorboard.summary", "tensorboard").Writer(str(run.folder / "tensorboard"))

    def values() -> dict[tuple[int, str], float]:
        axes = COLUMNS[:3]
        return {
            (p["games"], name): p[name] for p in run.curves() for name in p if name not in axes and p[name] is not None
        }

    copied = values()

    def copy() -> None:
        for (games, name), value in sorted(values().items()):
            if (games, name) not in copied:
                writer.add_scalar(name, float(value), games)
                copied[games, name] = value
        writer.flush()

    with contextlib.closing(writer):
        yield copy
        copy()


class _LogWatcher:
    """Shows the first lines that the contestant's code prints, and where the rest are."""

    def __init__(self, run: Run) -> None:
        self._path, self._shown = run.log_file, False

    def check(self) -> None:
        if not self._shown and self._path.exists():
            self._shown = True
            with self._path.open(encoding="utf-8", errors="replace") as log:
                lines = "".join(f"  {line[:200].rstrip()}\n" for line in islice(log, LOG_LINES_SHOWN))
            say(f"Your code printed:\n{lines}All that it prints is kept in {self._path}")


def train_with_progress(run: Run, cores: int | None, tensorboard: bool = False, debug: bool = False) -> None:
    members, printed, has_bar = run.plan.recipe.training.members, _LogWatcher(run), is_terminal() and not debug
    say(f"Training {members} model{'s' * (members > 1)} in {run.folder}")
    for line in describe_networks(run.plan.scenarios):
        say(line)
    if run.plan.teacher:
        say(f"They learn from rewards, and by imitating `{run.plan.teacher.name}`. The imitation fades out.")
    validations = 0
    with (
        _tensorboard(run, tensorboard) as log_curves,
        open_executor(cores, debug=debug) as executor,
        progress_bar("starting", hidden=not has_bar) as show_bar,
    ):

        def show(progress: Progress) -> None:
            nonlocal validations
            best = "best " * (progress.validation is not None)
            text = f"{progress.games} games, {best}{describe(run, progress.validation, progress.baseline)}"
            if progress.since_best >= FLAT_AFTER:
                text += f", not rising for {progress.since_best} validations"
            show_bar(progress.fraction, text=text)
            if progress.validations != validations:
                validations = progress.validations
                log_curves()
                if not has_bar:
                    say(f"{progress.fraction:4.0%} {text}")
            printed.check()

        try:
            train(run, executor, show)
        except KeyboardInterrupt:
            kept = f" The best models are kept: {describe(run, run.validation)}." if run.model_file.exists() else ""
            say(f"Stopped.{kept}\nContinue with: {run.resume_command}")
            raise SystemExit(130) from None
        except UserError as error:
            if _has_learned(run) and not run.finished and run.plan.code_format > 1:
                raise UserError(
                    f"{error}\nThe best models so far are kept. Continue with: {run.resume_command}"
                ) from None
            raise
        finally:
            printed.check()
    _conclude(run)


def _conclude(run: Run) -> None:
    result = run.result
    say(f"Finished: {describe(run, result['validation'], result['baseline'])}.")
    if run.plan.started_from and not read_model(run.model_file).history[-1]["games"]:
        say(f"Nothing validated better than {run.plan.started_from}, so its weights are kept. Try more --minutes.")
    if test := result["test"]:
        lead, unit = test["score"] - test["baseline"], "s" if run.plan.recipe.objective == "trip-delay" else "points"
        say(
            f"On other games, which played no part in choosing the models, they are "
            f"{abs(lead):.1f} {unit} {'ahead of' if lead >= 0 else 'behind'} the baseline."
        )
    own_junction = run.plan.scenarios[0].network is not None
    then = " with the same --scenario, and --rank-by trip-delay" if own_junction else f", then {command('submit')}"
    say(f"Next: {command('evaluate')}{then}")


def _has_learned(run: Run) -> bool:
    try:
        return any(point["updates"] for point in run.curves())
    except UserError:
        return True


@contextlib.contextmanager
def removed_on_early_error(run: Run) -> Iterator[None]:
    """If a mistake stops a new run before it has learned anything, no folder is left to be taken for the newest run."""
    try:
        yield
    except UserError:
        if not _has_learned(run):
            if run.log_file.exists():
                log = FAILURES / f"train-{run.name}.log"
                write_atomically(log, run.log_file.read_bytes())
                say(f"The run is removed, because it has learned nothing. What your code printed is now in {log}")
            shutil.rmtree(run.folder, ignore_errors=True)
        raise
