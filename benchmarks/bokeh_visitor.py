"""A visitor with no browser: Bokeh's own Python client, holding a live copy of the page's models."""

import asyncio
import time

import panel.models.katex  # noqa: F401  (The client must know every kind of model on the page.)
from bokeh.client import pull_session
from bokeh.document.events import MessageSentEvent
from bokeh.events import DocumentReady
from bokeh.models import InputWidget
from bokeh.models.widgets.sliders import AbstractSlider
from panel.models.esm import DataEvent, ReactiveESM
from tornado.ioloop import IOLoop

import pdeid.ui.shell  # noqa: F401

PATIENCE = 60  # seconds


def _titled(title):
    return lambda part: getattr(part.data, "title", None) == title


class BokehVisitor:
    """Lives in one thread, with its own event loop."""

    def __init__(self, url, typing=False):
        asyncio.set_event_loop(asyncio.new_event_loop())
        self._loop = IOLoop.current()
        self._session = pull_session(
            url=url, io_loop=self._loop, arguments={"playground.mode": "any"} if typing else None
        )
        self._frame = self._part(lambda part: hasattr(part.data, "query"))
        self._card = self._part(_titled("Leave one out"))  # The one whose result is waited for.
        self._verdicts = {}  # By tab.
        self._send(DocumentReady())

    async def set(self, label, value):
        """Change a control, and return the seconds until its result has arrived."""
        controls = (model for model in self._models() if isinstance(model, AbstractSlider | InputWidget))
        widget, value = (
            next(one for one in controls if one.title == label),
            tuple(value) if isinstance(value, list) else value,
        )

        def change():
            widget.value = value
            if isinstance(widget, AbstractSlider):
                widget.set_from_json("value_throttled", value)  # The release of the handle.

        return await self._timed(change)

    async def type(self, equation):
        """Type it into the Playground, and return the seconds until its verdict has arrived."""
        await self._open("playground", lambda part: "typed verdict" in part.tags)
        return await self.set("Equation to run", equation)

    async def upload(self, name, content):
        """Drop a small file on Your data, and return the seconds until its verdict has arrived."""
        known = list(self._models())
        await self._open("your_data", lambda part: _titled("Verdict")(part) and part not in known)
        drop = self._part(lambda part: getattr(part.data, "role", None) == "data")
        message = {"ticket": time.time(), "files": [[name, len(content)]], "piece": content}
        # The card is blank meanwhile, and so not stale.
        return await self._timed(lambda: self._send(DataEvent(drop, message)), until_not="running")

    @property
    def link(self):
        return self._frame.data.query

    @property
    def message(self):
        return self._card.data.message

    async def _open(self, tab, is_its_verdict):
        self._send(DataEvent(self._frame, {"tab": tab}))
        async with asyncio.timeout(PATIENCE):
            while True:
                await asyncio.sleep(0.2)
                self._card = self._verdicts[tab] = self._verdicts.get(tab) or self._part(is_its_verdict)
                if (
                    self._card
                    and f"tab={tab}" in self.link
                    and not (self._card.data.running or self._card.data.stale)
                ):
                    return

    async def _timed(self, change, until_not="stale"):
        fresh, card, start = asyncio.Event(), self._card.data, time.perf_counter()

        def note(attr, old, new):
            if not new:
                fresh.set()

        card.on_change(until_not, note)
        change()
        try:
            await asyncio.wait_for(fresh.wait(), PATIENCE)
        finally:
            card.remove_on_change(until_not, note)
        return time.perf_counter() - start

    def _models(self):
        return self._session.document.models

    def _part(self, matches):
        """One of the dashboard's own components, whose parameters are those of its `data`."""
        return next(
            (model for model in self._models() if isinstance(model, ReactiveESM) and matches(model)), None
        )

    def _send(self, event):
        document = self._session.document
        document.callbacks.trigger_on_change(MessageSentEvent(document, "bokeh_event", event))

    def run(self, script):
        """Follow the server's changes while the coroutine `script` runs, and then leave."""
        task = self._loop.asyncio_loop.create_task(script)
        task.add_done_callback(lambda _: self._session.close())
        self._session._loop_until_closed()  # Bokeh has no public way to keep listening.
        if not task.done():
            raise ConnectionError("The server closed the connection.")
        return task.result()
