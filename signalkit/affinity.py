"""A thread pool in which each thread keeps to one kind of task for as long as it can."""

import threading
from collections import Counter, deque
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any, TypeVar

T = TypeVar("T")


class AffinityExecutor(ThreadPoolExecutor):
    """Tasks of one kind start in order. A thread whose kind has run out takes the kind that has the fewest threads."""

    def __init__(self, threads: int, kind_of: Callable[..., Hashable], initializer: Callable[[], None]) -> None:
        """`kind_of` gets a task's function and its arguments."""
        super().__init__(threads, initializer=initializer)
        self._kind_of, self._choosing = kind_of, threading.Lock()
        self._waiting: dict[Hashable, deque[tuple[Future[Any], Callable[[], Any]]]] = {}
        self._latest: dict[int, Hashable] = {}  # thread: kind

    def submit(self, function: Callable[..., T], /, *args: Any, **named: Any) -> Future[T]:
        future: Future[T] = Future()
        kind = self._kind_of(function, *args)
        with self._choosing:
            super().submit(self._run_one)
            self._waiting.setdefault(kind, deque()).append((future, partial(function, *args, **named)))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        super().shutdown(wait, cancel_futures=cancel_futures)
        with self._choosing:
            never_started = [future for tasks in self._waiting.values() for future, _ in tasks if cancel_futures]
        for future in never_started:
            future.cancel()

    def _run_one(self) -> None:
        thread = threading.get_ident()
        with self._choosing:
            if thread not in self._latest or self._latest[thread] not in self._waiting:
                self._latest[thread] = min(self._waiting, key=Counter(self._latest.values()).__getitem__)
            kind = self._latest[thread]
            future, task = self._waiting[kind].popleft()
            if not self._waiting[kind]:
                del self._waiting[kind]
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)
