"""Parallel work. An executor's threads only wait: each drives a process that holds one SUMO and at most one package.

So a crash or a hang costs one call, packages never meet, and Dask's threaded workers run the very same calls.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

from signalkit.framework.package import Package

T = TypeVar("T")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


class CallFailed(Exception):
    """The called function raised. The message is its traceback."""


class WorkerLost(CallFailed):
    """The process died or ran out of time. The message ends with what it last printed."""


class Worker:
    """A process in which `package` is importable, on stand-ins for the platform's modules."""

    def __init__(self, package: Package | None = None) -> None:
        self.digest = package.digest if package else None
        self._scratch = tempfile.TemporaryDirectory(prefix="signalkit-", ignore_cleanup_errors=True)
        self._output = Path(self._scratch.name, "output.txt")
        search_path = os.pathsep.join([str(Path(__file__).parent.parent), *filter(None, [os.getenv("PYTHONPATH")])])
        with self._output.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-X", "utf8", "-X", "faulthandler", "-m", "signalkit.worker_main"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                env=os.environ | ONE_THREAD | {"TMPDIR": self._scratch.name, "PYTHONPATH": search_path},
            )
        self._unsent = [package]

    def call(self, function: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
        """`function` must be importable by name. A UserError that it raises is raised here."""
        assert self._process.stdin
        assert self._process.stdout
        late = threading.Event()

        def give_up() -> None:
            late.set()
            self._process.kill()

        watchdog = threading.Timer(timeout or 0, give_up)
        if timeout:
            watchdog.start()
        try:
            for message in (*self._unsent, (function, args, timeout)):
                pickle.dump(message, self._process.stdin)
            self._unsent.clear()
            self._process.stdin.flush()
            result, error = pickle.load(self._process.stdout)
        except (EOFError, OSError, ValueError, pickle.UnpicklingError):
            output = self._output.read_text("utf-8", "replace")[-4000:] if self._output.exists() else ""
            self.close()
            cause = f"gave no answer in {timeout:g} s" if late.is_set() else f"died (status {self._process.returncode})"
            raise WorkerLost(f"the process {cause}\n{output}".strip()) from None
        finally:
            watchdog.cancel()
        if error:
            raise error
        return result

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()
        self._scratch.cleanup()


_workers: dict[threading.Thread, Worker] = {}


def in_worker(package: Package | None, function: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
    """What executors are given: run `function` in this thread's process for `package`, starting one if need be."""
    thread = threading.current_thread()
    worker = _workers.get(thread)
    if not (worker and worker.alive and worker.digest == (package.digest if package else None)):
        if worker:
            worker.close()
        worker = _workers[thread] = Worker(package)
    return worker.call(function, *args, timeout=timeout)


def in_new_worker(package: Package | None, function: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
    """The same, in a process that has done nothing else."""
    if used := _workers.pop(threading.current_thread(), None):
        used.close()
    return in_worker(package, function, *args, timeout=timeout)


def close_all() -> None:
    while _workers:
        _workers.popitem()[1].close()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def open_executor(cores: int | None = None, cluster: str | None = None) -> Iterator[Executor]:
    """This machine's cores, or the Dask scheduler at `cluster`. No process outlives the block."""
    if cluster:
        from signalkit.cluster import open_cluster

        with open_cluster(cluster) as remote:
            yield remote
        return
    threads: list[threading.Thread] = []
    executor = ThreadPoolExecutor(cores or core_count(), initializer=lambda: threads.append(threading.current_thread()))
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        for thread in threads:
            while thread.is_alive() or thread in _workers:
                if worker := _workers.pop(thread, None):
                    worker.close()
                thread.join(0.05)
