"""Both kinds of run in one list: signalkit's own, and those of `train.py --package`."""

import contextlib

from signalkit.errors import UserError
from signalkit.framework.runs import PackageRun, list_package_runs
from signalkit.training.run import Run, list_runs


def all_runs() -> list[Run | PackageRun]:
    """Newest first."""
    runs: list[Run | PackageRun] = [*list_runs(), *list_package_runs()]
    return sorted(runs, key=_created, reverse=True)


def _created(run: Run | PackageRun) -> float:
    with contextlib.suppress(UserError):  # a damaged run is reported when it is used
        return (run.plan if isinstance(run, Run) else run).created.timestamp()
    return run.folder.stat().st_mtime
