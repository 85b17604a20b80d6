"""Running the same calls on a Dask cluster. A task whose worker is lost runs again on another."""

import contextlib
import hashlib
import importlib.metadata
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from pathlib import Path
from typing import Any

from signalkit.errors import UserError, import_extra

CONNECT_SECONDS = 10


@contextlib.contextmanager
def open_cluster(address: str, clean_up: Callable[[], None]) -> Iterator[Executor]:
    """At the end, `clean_up` runs on each idle worker."""
    distributed = import_extra("distributed", "cluster")
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise UserError(f"--cluster {address}: no Dask scheduler answers there ({error})") from None
    with client:
        _check_workers(client, address)
        try:
            yield client.get_executor(pure=False)
        except distributed.KilledWorker:
            raise UserError(f"--cluster {address}: one task lost several workers in a row; see their logs") from None
        except (CancelledError, distributed.client.ClosedClientError):
            raise UserError(f"--cluster {address}: the scheduler is gone; start it, and run this again") from None
        finally:
            if client.status == "running":
                with contextlib.suppress(OSError):
                    client.run(_run_if_idle, clean_up, on_error="ignore")


def _check_workers(client: Any, address: str) -> None:
    """The contestant's code travels with each task; the kit's own does not, and must match for games to."""
    if not client.nthreads():
        raise UserError(f"--cluster {address}: the scheduler has no workers; start one with: dask worker {address}")
    own = _kit_version()
    for worker, version in client.run(_kit_version, on_error="return").items():
        if version != own:
            raise UserError(f"--cluster: worker {worker} lacks this signalkit and SUMO; install the same ones there")


def _kit_version() -> str:
    kit = Path(__file__).parent
    digest = hashlib.sha256(importlib.metadata.version("eclipse-sumo").encode())
    for name in sorted(path.relative_to(kit).as_posix() for path in kit.rglob("*.py")):
        if not name.startswith("starter/"):
            digest.update((kit / name).read_text(encoding="utf-8").encode())
    return digest.hexdigest()


def _run_if_idle(function: Callable[[], None], dask_worker: Any) -> None:
    if not dask_worker.state.executing_count:  # someone else may be using it
        function()
