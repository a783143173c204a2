"""What a busy server does first: pages, then first results, and then whatever refines those."""

import asyncio
import contextlib
import threading
import time

from pdeid.threads import CORES, pool
from pdeid.ui.crew import workers

MOMENT = 0.015  # Seconds. An idle event loop answers within one.


def pages_first() -> None:
    """From now on the pool starts background work only while the running event loop is idle.

    Both need Python's lock, and a loop that shares it with busy threads falls ever further behind. All
    threads but one also leave their cores to the workers.
    """
    loop = asyncio.get_running_loop()

    def has_time(thread: int) -> bool:
        if thread and thread + workers.at_work >= CORES:
            time.sleep(MOMENT)
            return False
        answered = threading.Event()
        with contextlib.suppress(RuntimeError):  # It has closed.
            loop.call_soon_threadsafe(answered.set)
        return answered.wait(MOMENT) or not loop.is_running()

    pool.has_time = has_time
