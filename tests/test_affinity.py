"""The pool behind every command: a core that changed package for no reason would import torch again."""

import threading

import pytest

from signalkit.affinity import AffinityExecutor


def pool(threads):
    return AffinityExecutor(threads, lambda function, kind, *args: kind, lambda: None)


def test_each_thread_keeps_to_one_kind_and_takes_its_tasks_in_order():
    in_step, done = threading.Barrier(2, timeout=30), {}

    def task(kind, number):
        done.setdefault(threading.get_ident(), []).append((kind, number))
        in_step.wait()

    with pool(2) as executor:
        order = [("a", 0), ("b", 0), ("a", 1), ("a", 2), ("b", 1), ("b", 2)]
        submitted = threading.Event()
        for kind, number in order:
            executor.submit(lambda *args: submitted.wait() and task(*args), kind, number)
        submitted.set()
    assert sorted(done.values()) == [[(kind, number) for number in range(3)] for kind in "ab"]


def test_threads_share_the_only_kind_and_errors_reach_the_caller():
    together = threading.Barrier(3, timeout=30)
    with pool(3) as executor:
        places = [executor.submit(lambda kind: together.wait(), "a") for _ in range(3)]
        failing = executor.submit(lambda kind: 1 / 0, "a")
    assert sorted(place.result() for place in places) == [0, 1, 2]
    with pytest.raises(ZeroDivisionError):
        failing.result()


def test_stopping_cancels_what_has_not_started():
    started, release, executor = threading.Event(), threading.Event(), pool(1)
    running = executor.submit(lambda kind: started.set() or release.wait(30), "a")
    started.wait(30)
    waiting = [executor.submit(pytest.fail, kind) for kind in "ab"]
    executor.shutdown(wait=False, cancel_futures=True)
    release.set()
    assert running.result()
    assert all(future.cancelled() for future in waiting)
