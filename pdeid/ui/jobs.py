"""Long work off the event loop. The newest job wins and cancels the older."""

import asyncio
import contextlib
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import panel as pn
import param

from pdeid.errors import InputError
from pdeid.threads import Progress
from pdeid.ui.overrides import one_model_walk

# New values for the owner's parameters.
Updates = Mapping[str, Any]
# Returns its updates, or yields a first result and then better ones. It must not touch any parameter.
Work = Callable[[Progress], Updates | Iterable[Updates]]

PROGRESS_INTERVAL = 0.3  # Seconds. Each report costs the event loop a message.

logger = logging.getLogger(__name__)


def running_loop() -> asyncio.AbstractEventLoop | None:
    """The server's or the kernel's event loop. A script has none."""
    try:
        return asyncio.get_running_loop()
    except RuntimeError:
        return None


class Cancelled(BaseException):
    """Unwinds work that nobody waits for. Not an Exception, so that no handler on the way swallows it."""


class Job(param.Parameterized):
    """Runs one piece of work at a time in a thread, and sets its results on the owner from the event loop."""

    running = param.Boolean(False)
    progress = param.Number(0.0, doc="The share that is done, from 0 to 1.")
    stale = param.Boolean(False, doc="The owner's results belong to earlier settings.")
    message = param.String("", doc="Why there is no result, as a sentence.")
    ended = param.Event(doc="The work is over, and its results are set.")

    def __init__(self, owner: param.Parameterized) -> None:
        super().__init__()
        self._owner = owner
        self._document: Any = pn.state.curdoc
        self._key: object = None
        self._thread: threading.Thread | None = None
        self._inbox: deque[tuple[threading.Thread, Updates, Updates]] = deque()
        self._delivering = threading.RLock()
        # Panel loses changes made while a browser is still loading the page, so results wait for that.
        self._loading = self._served = bool(self._document and self._document.session_context)
        if self._loading:
            pn.state.onload(self._loaded)

    def start(self, work: Work, key: object = None) -> None:
        """Replace the running work. Work whose `key` equals that of the last is not done again."""
        if key is not None and key == self._key:
            return
        self._key = key
        self._thread = thread = threading.Thread(target=self._run, args=(work, running_loop()), daemon=True)
        self.param.update(running=True, progress=0.0, stale=True, message="")
        thread.start()

    def cancel(self, message: str = "") -> None:
        """Stop the work at its next report of progress, and drop whatever it still sends."""
        self._thread = self._key = None
        self._inbox.clear()
        if self._served and not self._document.session_context:  # A closed page's cards cannot be changed.
            return
        self.param.update(running=False, stale=self.stale or bool(message), message=message, ended=True)

    def outdate(self) -> None:
        """The results belong to earlier settings, and there is nothing yet to start on."""
        self.cancel()
        self.stale = True

    def wait(self) -> None:
        """Block until the work has ended and its results are set."""
        while self._thread:
            self.glance(PROGRESS_INTERVAL)

    def glance(self, seconds: float) -> None:
        """Set whatever results arrive within a moment."""
        if thread := self._thread:
            thread.join(seconds)
            self._deliver()

    def _loaded(self) -> None:
        self._loading = False
        self._deliver()

    def _arrived(self) -> None:
        """On the event loop. A served page is changed under its lock, and not once it has been closed."""
        if not self._served:
            self._deliver()
        elif self._document.session_context and not self._loading:
            self._document.add_next_tick_callback(self._deliver)

    def _run(self, work: Work, loop: asyncio.AbstractEventLoop | None) -> None:
        thread, reported, shown = threading.current_thread(), time.monotonic(), 0.0

        def check() -> None:
            if thread is not self._thread:
                raise Cancelled

        def send(updates: Updates, **status: Any) -> None:
            check()
            self._inbox.append((thread, updates, status))
            if loop:  # Without one, or once it has closed, `wait` delivers.
                with contextlib.suppress(RuntimeError):
                    loop.call_soon_threadsafe(self._arrived)

        def progress(share: float) -> None:
            nonlocal reported, shown
            check()
            if share != shown and time.monotonic() - reported > PROGRESS_INTERVAL:
                reported, shown = time.monotonic(), share
                send({}, progress=float(share))

        with contextlib.suppress(Cancelled):
            end = partial(send, {}, running=False)
            try:
                results = work(progress)
                for updates in [results] if isinstance(results, Mapping) else results:
                    send(updates, stale=False)
            except Exception as error:
                end(message=_sentence(error))
            else:
                end()

    def _deliver(self) -> None:
        with self._delivering:
            # Results that queued up are merged, so that only the newest is drawn.
            updates: dict[str, Any] = {}
            status: dict[str, Any] = {}
            thread = self._thread
            while self._inbox:
                sender, new_updates, new_status = self._inbox.popleft()
                if sender is thread:
                    updates |= new_updates
                    status |= new_status
            if status.get("running") is False:
                self._thread = None
            with pn.io.hold(self._document), one_model_walk(self._document):
                # The status goes first, as a watcher of the results may start this job anew.
                self.param.update(**status)
                try:
                    self._owner.param.update(**updates)
                except Exception as error:
                    self.cancel(_sentence(error))
                if "running" in status and not self.running:
                    self.ended = True


def _sentence(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error)
    logger.error("A job failed", exc_info=error)
    return f"This could not be computed ({type(error).__name__}). Try other settings."
