"""The one thread pool. Kernels are serial and release the GIL; all parallel work goes through here."""

import heapq
import itertools
import math
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Value = TypeVar("Value")

# Called with the share of a job that is done, from 0 to 1. It cancels the job by raising.
Progress = Callable[[float], None]

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

_Entry = tuple[int, int, Future, Callable[[], Any]]  # A level, a ticket, and a task with its future.
_priority = ContextVar("priority", default=0)
_on_worker = ContextVar("on_worker", default=False)


@contextmanager
def background(level: int = 1) -> Iterator[None]:
    """Pool work started in this block waits for work and blocks of a lower level; the default level is 0."""
    token = _priority.set(level)
    try:
        with pool.holding_back(level):
            yield
    finally:
        _priority.reset(token)


class _PriorityPool(Executor):
    """The standard pool is first come, first served: a visitor's first result would wait for all others."""

    _max_workers = CORES  # Dask reads this to know how many tasks to keep in flight.

    def __init__(self) -> None:
        self._tickets = itertools.count()
        # Whether the thread of this number may start a background task. A no must take a moment.
        self.has_time: Callable[[int], bool] = lambda _: True
        self.reset()

    def reset(self) -> None:
        self._queue: list[_Entry] = []  # A heap.
        self._levels: list[int] = []  # Of the open blocks.
        self._changed = threading.Condition()
        self._workers = itertools.count()

    def submit(self, fn: Callable[..., Value], /, *args: Any, **kwargs: Any) -> Future[Value]:
        future: Future[Value] = Future()
        if _on_worker.get():  # A worker that waited for other workers could wait for ever.
            self._run(future, lambda: fn(*args, **kwargs))
            return future
        if (number := next(self._workers)) < CORES:
            threading.Thread(target=self._work, args=[number], name="pdeid", daemon=True).start()
        self._put((_priority.get(), next(self._tickets), future, lambda: fn(*args, **kwargs)))
        return future

    @contextmanager
    def holding_back(self, level: int) -> Iterator[None]:
        """Higher levels wait. In each pause between two maps they would else take every thread."""
        levels = self._levels
        levels.append(level)
        try:
            yield
        finally:
            with self._changed:
                levels.remove(level)
                self._changed.notify_all()

    def _put(self, entry: _Entry) -> None:
        with self._changed:
            heapq.heappush(self._queue, entry)
            self._changed.notify()

    def _work(self, number: int) -> None:
        _on_worker.set(True)
        while True:
            self._take(number)

    def _take(self, number: int) -> None:
        with self._changed:
            self._changed.wait_for(
                lambda: self._queue and self._queue[0][0] <= min(self._levels, default=math.inf)
            )
            level, _, future, task = entry = heapq.heappop(self._queue)
        if level <= 0 or future.cancelled() or self.has_time(number):
            self._run(future, task)
        else:
            self._put(entry)

    @staticmethod
    def _run(future: Future, task: Callable[[], Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(task())
            except BaseException as error:
                future.set_exception(error)


pool = _PriorityPool()
if hasattr(os, "register_at_fork"):  # A forked child has none of its parent's threads.
    os.register_at_fork(after_in_child=pool.reset)


@contextmanager
def serial_blas() -> Iterator[None]:
    """BLAS's own threads fight any other work for the cores. Its limit is global, so one thread owns it."""
    is_owner = threading.current_thread() is threading.main_thread()
    with _blas().limit(limits=1) if is_owner else nullcontext():
        yield


@cache
def _blas() -> ThreadpoolController:
    import numpy  # noqa: F401 (the controller finds only what is loaded)

    return ThreadpoolController().select(user_api="blas")


def thread_map(
    function: Callable[[Item], Value], items: Iterable[Item], progress: Progress | None = None
) -> list[Value]:
    """`function` of each item, in order. Keep each call short: priority acts only between calls."""
    with serial_blas():
        futures = [pool.submit(function, item) for item in items]
        try:
            values = []
            for future in futures:
                values.append(future.result())
                if progress:
                    progress(len(values) / len(futures))
            return values
        finally:
            for future in futures:
                future.cancel()


def batch_size(shape: Iterable[int]) -> int:
    """How many arrays of this shape make one task: 16 of the paper's movies.

    So many stay in the processor's cache from one step to the next, and hide Dask's cost.
    """
    return max(1, 3_600_000 // math.prod(shape))


def has_cluster() -> bool:
    """Whether the user has set up a Dask client, or chosen a scheduler."""
    import dask.base

    return dask.base.get_scheduler() is not None


def compute(lazy: Any, progress: Progress | None = None) -> Any:
    """A Dask array's values: from the cluster or scheduler that the user set up, or else from the pool."""
    if has_cluster():
        return lazy.compute()

    def report(key: Any, value: Any, graph: Any, state: dict[str, Any], worker: Any) -> None:
        if progress:
            left = len(state["ready"]) + len(state["waiting"]) + len(state["running"])
            progress(len(state["finished"]) / (len(state["finished"]) + left))

    with serial_blas():
        return lazy.compute(scheduler="threads", pool=pool, callbacks=[(None, None, None, report, None)])


def part_of(progress: Progress | None, index: int, count: int, parts: int = 1) -> Progress:
    """The progress of one of a job's `count` equal parts, or of several `parts` from that one on."""
    return lambda share: progress((index + parts * share) / count) if progress else None
