"""Training as the contestant watches it: a progress bar, TensorBoard, and what to do next."""

import contextlib
import shutil
from collections.abc import Callable, Iterator

from rich import progress as bars
from rich.console import Console

from signalkit.errors import UserError, import_extra
from signalkit.project import command
from signalkit.training.run import Run
from signalkit.training.trainer import Progress, train
from signalkit.workers import open_executor


def describe(run: Run, validation: float | None) -> str:
    if validation is None:
        return "not validated yet"
    by_delay = run.plan.recipe.training.select_on == "trip_delay"
    return f"validation trip delay {-validation:.1f} s" if by_delay else f"validation score {validation:.0f}"


@contextlib.contextmanager
def _tensorboard(run: Run, wanted: bool) -> Iterator[Callable[[], None]]:
    """Yields a function that copies the curves' new points."""
    if not wanted:
        yield lambda: None
        return
    writer = import_extra("tensorboard.summary", "tensorboard").Writer(str(run.folder / "tensorboard"))
    copied = len(run.curves())

    def copy() -> None:
        nonlocal copied
        points = run.curves()
        for point in points[copied:]:
            for name in ("loss", "validation"):
                if point[name] is not None:
                    writer.add_scalar(f"{name}/member-{point['member'] + 1}", float(point[name]), point["games"])
        copied = len(points)
        writer.flush()

    with contextlib.closing(writer):
        yield copy
        copy()


def train_with_progress(run: Run, cores: int | None, tensorboard: bool) -> None:
    console = Console(markup=False, highlight=False, soft_wrap=True)
    columns = bars.BarColumn(20), bars.TextColumn("{task.description}"), bars.TimeRemainingColumn(), "left"
    resume = f'{command("train")} --resume --out "{run.folder}"'
    members = run.plan.recipe.training.members
    console.print(f"Training {members} model{'s' * (members > 1)} in {run.folder}")
    shown = None
    with (
        _tensorboard(run, tensorboard) as log_curves,
        open_executor(cores) as executor,
        bars.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar,
    ):
        task = bar.add_task("starting", total=1)

        def show(progress: Progress) -> None:
            nonlocal shown
            text = f"{progress.games} games each, {describe(run, progress.validation)}"
            bar.update(task, completed=progress.fraction, description=text)
            if progress.validation != shown and not console.is_terminal:
                console.print(f"{progress.fraction:4.0%} {text}")
            shown = progress.validation
            log_curves()

        try:
            train(run, executor, show)
        except KeyboardInterrupt:
            console.print(f"Stopped. Go on with: {resume}")
            raise SystemExit(130) from None
        except UserError as error:
            if run.model_file.exists() and not run.finished:
                raise UserError(f"{error}\nThe best models so far are kept. Go on with: {resume}") from None
            raise
    own_junction = run.plan.scenarios[0].network is not None
    then = " with the same --scenario, and --rank-by trip-delay" if own_junction else f", then {command('submit')}"
    console.print(f"Finished: {describe(run, run.validation)}. Next: {command('evaluate')}{then}")


@contextlib.contextmanager
def removed_if_stillborn(run: Run) -> Iterator[None]:
    """A new run that a mistake stops before it has learned anything leaves no folder to be taken for the newest."""
    try:
        yield
    except UserError:
        with contextlib.suppress(UserError):
            if not run.curves():
                shutil.rmtree(run.folder, ignore_errors=True)
        raise
