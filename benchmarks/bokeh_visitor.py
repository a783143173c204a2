"""A visitor with no browser: Bokeh's own Python client, holding a live copy of the page's models."""

import asyncio
import time

import panel.models.katex  # noqa: F401  (The client must know every kind of model on the page.)
from bokeh.client import pull_session
from bokeh.document.events import MessageSentEvent
from bokeh.events import DocumentReady
from bokeh.models import InputWidget
from bokeh.models.widgets.sliders import AbstractSlider
from tornado.ioloop import IOLoop

import pdeid.ui.shell  # noqa: F401

PATIENCE = 60  # seconds


class BokehVisitor:
    """Lives in one thread, with its own event loop."""

    def __init__(self, url):
        asyncio.set_event_loop(asyncio.new_event_loop())
        self._loop = IOLoop.current()
        self._session = pull_session(url=url, io_loop=self._loop)
        document = self._session.document
        models = list(document.models)
        self._widgets = {
            model.title: model for model in models if isinstance(model, AbstractSlider | InputWidget)
        }
        (self._frame,) = (model for model in models if hasattr(model, "query"))
        (self._matrix,) = (model for model in models if getattr(model, "title", "") == "Leave one out")
        document.callbacks.trigger_on_change(MessageSentEvent(document, "bokeh_event", DocumentReady()))

    async def set(self, label, value):
        """Change a control, and return the seconds until a fresh confusion matrix has arrived."""
        fresh, start = asyncio.Event(), time.perf_counter()

        def note(attr, old, stale):
            if not stale:
                fresh.set()

        self._matrix.on_change("stale", note)
        widget = self._widgets[label]
        widget.value = value = tuple(value) if isinstance(value, list) else value
        if isinstance(widget, AbstractSlider):
            widget.set_from_json("value_throttled", value)  # The release of the handle.
        try:
            await asyncio.wait_for(fresh.wait(), PATIENCE)
        finally:
            self._matrix.remove_on_change("stale", note)
        return time.perf_counter() - start

    @property
    def link(self):
        return self._frame.query

    @property
    def message(self):
        return self._matrix.message

    def run(self, script):
        """Follow the server's changes while the coroutine `script` runs, and then leave."""
        task = self._loop.asyncio_loop.create_task(script)
        task.add_done_callback(lambda _: self._session.close())
        self._session._loop_until_closed()  # Bokeh has no public way to keep listening.
        if not task.done():
            raise ConnectionError("The server closed the connection.")
        return task.result()
