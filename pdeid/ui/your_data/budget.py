"""A visitor's equation decides how long its fit or replay takes, so these can be stopped at any point."""

import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from types import FrameType
from typing import TypeVar

import pdeid
from pdeid.errors import InputError
from pdeid.threads import CORES, Progress

Value = TypeVar("Value")

# On a server, in seconds of one core. Past QUICK, work needs one of a few places, so that cores stay free.
QUICK, LONGEST = 4.0, 20.0
_places = threading.Semaphore(max(CORES // 2, 1))
_LIBRARY = str(Path(pdeid.__file__).parent)
_INTERVAL = 0.02  # Seconds between checks.


class _Spent(BaseException):
    """Not an Exception, so that no handler on the way swallows it."""


def within(served: bool, progress: Progress, work: Callable[[], Value]) -> Value:
    """The result of `work`, unless `progress` cancels it or, on a server, it takes too long.

    Python cannot stop a thread, and the solvers report no progress. So this thread's trace function does
    the checking, and only as one of pdeid's own functions starts: never in the middle of another library's.
    """
    start, due, placed = time.thread_time(), 0.0, False

    def trace(frame: FrameType, *_: object) -> None:
        nonlocal due, placed
        if frame.f_code.co_filename.startswith(_LIBRARY) and (now := time.monotonic()) > due:
            due, spent = now + _INTERVAL, time.thread_time() - start
            progress(spent / (spent + 1))
            if served and spent > LONGEST:
                raise _Spent(f"This takes more than the {LONGEST:g} s that a server gives one visitor.")
            if served and spent > QUICK and not (placed := placed or _places.acquire(blocking=False)):
                raise _Spent("This is slow, and the server is busy with other slow work. Try again soon.")

    before = sys.gettrace()
    try:
        sys.settrace(trace)
        return work()
    except _Spent as reason:
        raise InputError(
            f"{reason} A crop or a simpler equation is quicker, and Python has no limit."
        ) from None
    finally:
        sys.settrace(before)
        if placed:
            _places.release()
