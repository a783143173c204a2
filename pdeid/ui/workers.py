"""Processes for work whose cost a visitor's text or file decides.

A thread could be neither stopped nor measured, and would hold the lock that every page's Python needs.
"""

import _thread
import math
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
from dataclasses import dataclass, field
from pathlib import Path
from queue import Empty, SimpleQueue
from subprocess import PIPE
from types import FrameType
from typing import Any

import psutil

from pdeid.errors import InputError
from pdeid.threads import CORES, Progress
from pdeid.ui import parcels
from pdeid.ui.parcels import Parcel

# More than the cores, so that a quick job shares one with a slow job and does not wait for it.
MOST_WORKERS = min(CORES + 2, 8)
MOST_BYTES = 10**9  # Of each, beside twice the data that it is sent.
IDLE_SECONDS = 60.0  # After these a worker leaves, unless it is the last.
CROWDED_SECONDS = 0.5  # A job that waits this long calls for another.
NICENESS = 5  # The server's own work comes first.
_GLANCE = 0.1
_LIBRARY, _PLUMBING = str(Path(__file__).parents[1]), (__file__, parcels.__file__)

Call = Callable[[], Any]  # One that can be pickled.


def over_budget(amount: str) -> InputError:
    return InputError(
        f"This needs more than the {amount} that one visitor may use. Try a shorter or coarser movie "
        "or a simpler equation, or run it yourself from Copy as Python."
    )


@dataclass
class _Order:
    call: Call
    seconds: float
    future: Future = field(default_factory=Future)
    share: float = 0.0  # That is done, if the call reports it.
    wanted: bool = True


class Workers:
    """They start as they are needed. Each first calls `warm_up`, outside any budget."""

    def __init__(self, warm_up: Call) -> None:
        self._warm_up = warm_up
        self._jobs: SimpleQueue[_Order] = SimpleQueue()
        self._lock = threading.Lock()
        self._count, self._starting = 0, False
        self._busy: set[_Worker] = set()

    @property
    def at_work(self) -> int:
        return len(self._busy)

    def run(self, call: Call, seconds: float, progress: Progress = lambda _: None) -> Any:
        """The call's result, unless it takes more CPU time than this or too much memory.

        With infinite `seconds` there is neither limit. If `progress` raises, the call is stopped.
        """
        self._jobs.put(order := _Order(call, seconds))
        future, crowded = order.future, time.monotonic() + CROWDED_SECONDS
        try:
            while not future.done():
                if not future.running():
                    self._hire(MOST_WORKERS if time.monotonic() > crowded else 1)
                wait([future], _GLANCE)
                progress(order.share)
        except BaseException:
            order.wanted = False
            if not future.cancel():
                wait([future])  # So that callers can count the workers that they hold.
            raise
        return future.result()

    def _hire(self, most: int) -> None:
        """One more worker, if there are fewer than `most` and none is on its way."""
        with self._lock:
            if self._count < most and not self._starting:
                self._count, self._starting = self._count + 1, True
                threading.Thread(target=self._attend, daemon=True).start()

    def _attend(self) -> None:
        self._busy.add(worker := _Worker())
        with suppress(Exception):  # Whatever is wrong, the first job will report it.
            worker.carry_out(_Order(self._warm_up, math.inf))
        self._starting = False
        self._busy.discard(worker)
        while order := self._next_job():
            self._busy.add(worker)
            if order.future.set_running_or_notify_cancel():
                try:
                    order.future.set_result(worker.carry_out(order))
                except Exception as error:
                    order.future.set_exception(error)
            self._busy.discard(worker)
            if not worker.alive:
                with self._lock:
                    self._count -= 1
                self._hire(1)
                break
            del order  # It holds a visitor's movie.
        worker.stop()

    def _next_job(self) -> _Order | None:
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

    def carry_out(self, order: _Order) -> Any:
        request = Parcel.of(order.call)
        most_bytes = MOST_BYTES + 2 * sum(array.nbytes for array in request.arrays)
        with ThreadPoolExecutor(2) as couriers:
            try:
                deadline, stopping = self._usage()[0] + order.seconds, False
                sent, reply = couriers.submit(self._send, request), couriers.submit(self._receive, order)
                while not wait([reply], _GLANCE).done:
                    spent, held = self._usage()
                    if spent > deadline:
                        raise over_budget(f"{order.seconds:g} seconds of computing")
                    if held > most_bytes and order.seconds < math.inf:
                        raise over_budget(f"{most_bytes / 1e9:.2g} GB of memory")
                    if sent.done() and not (order.wanted or stopping):
                        stopping = True
                        self._send(None)
                answer = reply.result()
            except BaseException:
                self.stop()
                raise
        value, error = answer.opened(request.arrays)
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

    def _send(self, request: Parcel | None) -> None:
        """None stops the running call."""
        _write(request, self._process.stdin)

    def _receive(self, order: _Order) -> Parcel:
        while not isinstance(message := pickle.load(self._process.stdout), Parcel):
            order.share = message
        return message

    def _usage(self) -> tuple[float, int]:
        family = self._family()
        return sum(sum(one.cpu_times()[:2]) for one in family), sum(one.memory_info().rss for one in family)

    def _family(self) -> list[Any]:
        """On Windows, the Python of a virtual environment only launches the real one."""
        return [self._process, *(self._process.children() if psutil.WINDOWS and self.alive else ())]


def report(share: float) -> None:
    """The `progress` of a call in a worker, which reaches that of `Workers.run`."""
    _write(float(share), sys.__stdout__ and sys.__stdout__.buffer)


def serve() -> None:
    """A worker's life. It ends with its parent, even in the middle of a job."""
    replies, sys.stdout = sys.stdout.buffer, sys.stderr
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    requests: SimpleQueue[Parcel] = SimpleQueue()
    unwanted = threading.Event()

    def listen() -> None:
        try:
            while True:
                if request := pickle.load(sys.stdin.buffer):
                    unwanted.clear()
                    requests.put(request)
                else:
                    unwanted.set()
                    _thread.interrupt_main()
                del request  # It holds a visitor's movie.
        finally:
            os._exit(0)

    def unwind(frame: FrameType, *_: object) -> None:
        """As one of pdeid's own functions starts, and so never in the middle of another library's."""
        if not unwanted.is_set():  # A notebook's interrupt comes here too, but is meant for the cell.
            sys.settrace(None)
        elif (file := frame.f_code.co_filename).startswith(_LIBRARY) and file not in _PLUMBING:
            raise _Unwanted

    signal.signal(signal.SIGINT, lambda *_: sys.settrace(unwind))
    threading.Thread(target=listen, daemon=True).start()
    while True:
        _write(_answer(requests.get()), replies)


class _Unwanted(BaseException):
    """Not an Exception, so that no handler on the way swallows it."""


def _answer(request: Parcel) -> Parcel:
    try:
        return Parcel.of((request.opened()(), None), request.arrays)
    except InputError as error:
        return Parcel.of((None, InputError(str(error))))
    except (Exception, _Unwanted):
        return Parcel.of((None, RuntimeError(traceback.format_exc())))


def _write(message: object, pipe: Any) -> None:
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()
