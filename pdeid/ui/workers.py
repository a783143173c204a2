"""Processes for work whose cost a visitor's text decides.

A thread could be neither stopped nor measured, and would hold the lock that every page's Python needs.
"""

import os
import pickle
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from queue import Empty, SimpleQueue
from subprocess import PIPE
from typing import Any

import psutil

from pdeid.errors import InputError
from pdeid.threads import CORES

# More than the cores, so that a quick job shares one with a slow job and does not wait for it.
MOST_WORKERS = min(CORES + 2, 8)
MOST_BYTES = 10**9  # Of each.
IDLE_SECONDS = 60.0  # After these a worker leaves, unless it is the last.
CROWDED_SECONDS = 0.5  # A job that waits this long calls for another.
_GLANCE = 0.05

Call = Callable[[], Any]  # One that can be pickled.


def over_budget(amount: str) -> InputError:
    return InputError(
        f"This needs more than the {amount} that one visitor may use. Try a shorter movie, a larger square "
        "or a simpler equation, or run it yourself from Copy as Python."
    )


class Workers:
    """They start as they are needed. Each first calls `warm_up`, outside any budget."""

    def __init__(self, warm_up: Call) -> None:
        self._warm_up = warm_up
        self._jobs: SimpleQueue[tuple[Future, Call, float]] = SimpleQueue()
        self._lock = threading.Lock()
        self._count, self._starting = 0, False

    def run(self, call: Call, seconds: float, check: Callable[[], object] = lambda: None) -> Any:
        """The call's result, unless it takes more CPU time than this. `check` may raise while it queues."""
        future: Future = Future()
        self._jobs.put((future, call, seconds))
        crowded = time.monotonic() + CROWDED_SECONDS
        while not (future.running() or future.done()):
            self._hire(MOST_WORKERS if time.monotonic() > crowded else 1)
            wait([future], _GLANCE)
            try:
                check()
            except BaseException:
                if future.cancel():
                    raise
        return future.result()

    def _hire(self, most: int) -> None:
        """One more worker, if there are fewer than `most` and none is on its way."""
        with self._lock:
            if self._count < most and not self._starting:
                self._count, self._starting = self._count + 1, True
                threading.Thread(target=self._attend, daemon=True).start()

    def _attend(self) -> None:
        worker = _Worker()
        with suppress(Exception):  # Whatever is wrong, the first job will report it.
            worker.call(self._warm_up, float("inf"))
        self._starting = False
        while job := self._next_job():
            future, call, seconds = job
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(worker.call(call, seconds))
                except Exception as error:
                    future.set_exception(error)
            if not worker.alive:
                with self._lock:
                    self._count -= 1
                self._hire(1)
                break
            del job, future, call  # They hold a visitor's movie.
        worker.stop()

    def _next_job(self) -> tuple[Future, Call, float] | None:
        while True:
            with suppress(Empty):
                return self._jobs.get(timeout=IDLE_SECONDS)
            with self._lock:
                if self._count > 1:
                    self._count -= 1
                    return None


class _Worker:
    """Started afresh, since `multiprocessing` would run the user's own script again in it."""

    def __init__(self) -> None:
        serial = dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS"), "1")
        serial["MALLOC_ARENA_MAX"] = "1"  # Else glibc keeps a heap for each thread.
        settings = {**os.environ, **serial, "PYTHONPATH": os.pathsep.join(sys.path)}
        command = [sys.executable, "-P", "-c", f"import {__name__}; {__name__}.serve()"]
        self._process = psutil.Popen(command, stdin=PIPE, stdout=PIPE, env=settings)

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, call: Call, seconds: float) -> Any:
        with ThreadPoolExecutor(1) as courier:
            try:
                deadline = self._usage()[0] + seconds
                reply = courier.submit(self._exchange, call)
                while not wait([reply], _GLANCE).done:
                    spent, held = self._usage()
                    if spent > deadline:
                        raise over_budget(f"{seconds:g} seconds of computing")
                    if held > MOST_BYTES:
                        raise over_budget(f"{MOST_BYTES / 1e9:g} GB of memory")
                value, error = reply.result()
            except BaseException:
                self.stop()
                raise
        if error:
            raise error
        return value

    def stop(self) -> None:
        for process in self._family():
            with suppress(psutil.Error):
                process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with suppress(OSError):
                pipe.close()

    def _exchange(self, call: Call) -> tuple[Any, Exception | None]:
        pickle.dump(call, self._process.stdin)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def _usage(self) -> tuple[float, int]:
        family = self._family()
        return sum(sum(one.cpu_times()[:2]) for one in family), sum(one.memory_info().rss for one in family)

    def _family(self) -> list[Any]:
        """On Windows, the Python of a virtual environment only launches the real one."""
        return [self._process, *(self._process.children() if psutil.WINDOWS and self.alive else ())]


def serve() -> None:
    """A worker's life. It ends with its parent, even in the middle of a job."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # A notebook's interrupt is meant for the cell.
    replies, sys.stdout = sys.stdout.buffer, sys.stderr

    def answer(call: Call) -> None:
        try:
            reply = pickle.dumps((call(), None))
        except InputError as error:
            reply = pickle.dumps((None, InputError(str(error))))
        except Exception:
            reply = pickle.dumps((None, RuntimeError(traceback.format_exc())))
        replies.write(reply)
        replies.flush()

    with suppress(EOFError):
        while True:
            threading.Thread(target=answer, args=[pickle.load(sys.stdin.buffer)], daemon=True).start()
    os._exit(0)
