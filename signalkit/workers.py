"""Parallel work. An executor's threads only wait: each drives a process that holds one SUMO and at most one package.

So a crash or a hang costs one call, packages never meet, and Dask's threaded workers run the very same calls.
"""

import bdb
import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from pathlib import Path
from typing import Any, Protocol, TypeVar

from signalkit.affinity import AffinityExecutor
from signalkit.console import say_to_stderr
from signalkit.errors import UserError

T = TypeVar("T")
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
MOST_OUTPUT = 1 << 20  # bytes that are kept of what one call prints
LINES_SHOWN = 20  # of all that packages print during one command
OnOutput = Callable[[str], None]


class Package(Protocol):
    @property
    def digest(self) -> str: ...

    def activate(self, root: Path) -> None:
        """Make it importable in this process, from the folder `root`."""


class CallFailed(Exception):
    """The called function raised. The message is its traceback."""


class WorkerLost(CallFailed):
    """The process died or ran out of time. The message ends with what it last printed."""


_lines_printed = 0


def show_output(text: str) -> None:
    global _lines_printed
    for line in text.splitlines():
        _lines_printed += 1
        if _lines_printed <= LINES_SHOWN:
            say_to_stderr(line[:300])
        elif _lines_printed == LINES_SHOWN + 1:
            say_to_stderr("(The entries printed more. To see all of it, add --debug.)")


def answer(function: Callable[..., T], *args: Any) -> T:
    """Errors come back as text, since libsumo's and a package's exceptions cannot be unpickled."""
    try:
        return function(*args)
    except UserError as error:
        raise UserError(str(error)) from None
    except bdb.BdbQuit:
        raise SystemExit("You left the debugger.") from None
    except (Exception, SystemExit):
        raise CallFailed(traceback.format_exc()) from None


class Worker:
    """A process in which `package` is importable, on stand-ins for the platform's modules."""

    def __init__(self, package: Package | None = None) -> None:
        self.digest = package.digest if package else None
        self._scratch = tempfile.TemporaryDirectory(prefix="signalkit-", ignore_cleanup_errors=True)
        self._output = Path(self._scratch.name, "output.txt")
        search_path = os.pathsep.join([str(Path(__file__).parent.parent), *filter(None, [os.getenv("PYTHONPATH")])])
        with self._output.open("wb") as output:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-u", "-X", "utf8", "-X", "faulthandler", "-m", "signalkit.worker_main"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=output,
                env=os.environ | ONE_THREAD | {"TMPDIR": self._scratch.name, "PYTHONPATH": search_path},
            )
        self._unsent = [package]
        self._output_read = 0

    def call(
        self, function: Callable[..., T], *args: Any, timeout: float | None = None, on_output: OnOutput = show_output
    ) -> T:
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
        if output := self._new_output():
            on_output(output)
        if error:
            raise error
        return result

    def _new_output(self) -> str:
        with contextlib.suppress(FileNotFoundError), self._output.open("rb") as file:
            file.seek(self._output_read)
            text, self._output_read = file.read(MOST_OUTPUT), file.seek(0, os.SEEK_END)
            return text.decode(errors="replace").replace("\r\n", "\n")
        return ""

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


class ThisProcess:
    """Runs calls here instead of in a Worker, so that `print` and `breakpoint()` reach the terminal."""

    def __init__(self, scratch: Path) -> None:
        self._scratch, self._root = scratch, scratch
        self._digest: str | None = None

    def call(self, package: Package | None, function: Callable[..., T], *args: Any) -> T:
        with contextlib.chdir(self._root):
            if package and package.digest != self._digest:
                self._root, self._digest = self._scratch / package.digest[:12], package.digest
                package.activate(self._root)
            return answer(function, *args)


class InlineExecutor(Executor):
    """Runs each task at once, in the calling thread."""

    def submit(self, function: Callable[..., T], /, *args: Any, **named: Any) -> Future[T]:
        future: Future[T] = Future()
        try:
            future.set_result(function(*args, **named))
        except Exception as error:
            future.set_exception(error)
        return future


_workers: dict[threading.Thread, Worker] = {}
_debugging: list[ThisProcess] = []


def in_worker(
    package: Package | None,
    function: Callable[..., T],
    *args: Any,
    timeout: float | None = None,
    on_output: OnOutput = show_output,
) -> T:
    """What executors are given: run `function` in this thread's process for `package`, starting one if need be."""
    if _debugging:
        return _debugging[-1].call(package, function, *args)
    thread = threading.current_thread()
    worker = _workers.get(thread)
    if not (worker and worker.alive and worker.digest == (package.digest if package else None)):
        if worker:
            worker.close()
        worker = _workers[thread] = Worker(package)
    return worker.call(function, *args, timeout=timeout, on_output=on_output)


def in_new_worker(package: Package | None, function: Callable[..., T], *args: Any, timeout: float | None = None) -> T:
    """The same, in a process that has done nothing else."""
    if used := _workers.pop(threading.current_thread(), None):
        used.close()
    return in_worker(package, function, *args, timeout=timeout)


def _package_of(function: Callable[..., Any], *args: Any) -> str | None:
    """A thread that changes package must start a new process, which takes seconds to import torch."""
    return args[0].digest if function is in_worker and args[0] else None


def close_all() -> None:
    while _workers:
        _workers.popitem()[1].close()


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextlib.contextmanager
def open_executor(cores: int | None = None, cluster: str | None = None, debug: bool = False) -> Iterator[Executor]:
    """This machine's cores, the Dask scheduler at `cluster`, or just this process. No process outlives the block."""
    if debug:
        os.environ.update(ONE_THREAD)  # torch reads it on import; more threads only slow such small networks down
        with tempfile.TemporaryDirectory(prefix="signalkit-", ignore_cleanup_errors=True) as scratch:
            _debugging.append(ThisProcess(Path(scratch)))
            try:
                yield InlineExecutor()
            finally:
                _debugging.pop()
        return
    if cluster:
        from signalkit.cluster import open_cluster

        with open_cluster(cluster, close_all) as remote:
            yield remote
        return
    threads: list[threading.Thread] = []
    executor = AffinityExecutor(cores or core_count(), _package_of, lambda: threads.append(threading.current_thread()))
    try:
        yield executor
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
        for thread in threads:
            while thread.is_alive() or thread in _workers:
                if worker := _workers.pop(thread, None):
                    worker.close()
                thread.join(0.05)
