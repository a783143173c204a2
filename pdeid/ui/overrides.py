"""Every override of Panel's and Bokeh's private methods. The browser's side is in `web/overrides.js`.

Each has a test in `test_overrides.py` that fails once the library no longer needs it.
"""

import asyncio
import contextlib
import json
from base64 import b64encode
from collections.abc import Iterator
from typing import Any

import panel as pn
import param
from bokeh.core.has_props import HasProps
from bokeh.core.property.descriptors import PropertyDescriptor
from bokeh.models import ImportedStyleSheet
from panel.custom import JSComponent
from panel.io import document as writer
from panel.io.resources import CDN_DIST, DIST_DIR, LOCAL_DIST
from panel.viewable import Viewable
from tornado.websocket import WebSocketClosedError


class Select(pn.widgets.Select):
    def _init_params(self) -> dict[str, Any]:
        """Panel would show a choice of None as blank."""
        return super()._init_params() | {"value": self.value}


class Container(JSComponent):
    """A component of ours that holds Panel's."""

    @classmethod
    def _patch_datamodel_ref(cls, model: Any, ref: str) -> None:
        """At every change Panel would tag all data models below this one, by a walk through every plot."""
        if (tag := f"__ref:{ref}") not in model.tags:
            model.tags.append(tag)

    def _cleanup(self, root: Any = None) -> None:
        """Panel asks the page's model for its children, but a closed page's models are already blank.

        The plots would stay registered with HoloViews, and keep all of the visitor's data alive.
        """
        for value in self.param.values().values():
            if isinstance(value, Viewable):
                value._cleanup(root)
        super()._cleanup(root)


class Root(Container):
    """The outermost component, through which a notebook's messages pass."""

    shown = param.Boolean(True, doc="False once the last page or cell that showed it is gone.")

    # The event loop that runs the notebook's cells.
    _kernel: asyncio.AbstractEventLoop | None = None

    def _get_model(self, doc: Any, root: Any = None, parent: Any = None, comm: Any = None) -> Any:
        """When a text changes, a notebook would fetch Panel's style sheets from the internet."""
        if comm:
            pn.state._stylesheets.setdefault(doc, {}).update(_embedded_sheets())
        return super()._get_model(doc, root, parent, comm)

    def _on_msg(self, ref: str, manager: Any, msg: Any) -> None:
        """Apply each of the browser's events as its own patch, between cells.

        Within one patch a widget's callback is queued, while a button's runs at once and deletes that queue.
        And JupyterLab delivers patches on a second thread, where they would race with cells and results.
        """
        for event in msg["content"]["events"]:
            single = msg | {"content": msg["content"] | {"events": [event]}}
            if self._kernel:
                self._kernel.call_soon_threadsafe(super()._on_msg, ref, manager, single)
            else:
                super()._on_msg(ref, manager, single)

    def _cleanup(self, root: Any = None) -> None:
        """Panel has no public word for a cell that was cleared."""
        super()._cleanup(root)
        if not self._models:
            self.shown = False


def _embedded_sheets() -> dict[str, ImportedStyleSheet]:
    """Panel's style sheets, by the addresses from which it would fetch them."""
    sheets: dict[str, ImportedStyleSheet] = {}
    for path in (*DIST_DIR.glob("css/*.css"), *DIST_DIR.glob("bundled/theme/*.css")):
        sheet = ImportedStyleSheet(url="data:text/css;base64," + b64encode(path.read_bytes()).decode())
        sheets |= {home + path.relative_to(DIST_DIR).as_posix(): sheet for home in (CDN_DIST, LOCAL_DIST)}
    return sheets


@contextlib.contextmanager
def one_model_walk(document: Any) -> Iterator[None]:
    """Bokeh walks all of a page's models after each plot's update. Here it does so once, if any is new."""
    if document is None or "recompute" in vars(document.models):
        yield
        return
    models, changes = document.models, []
    models.invalidate, models.recompute = lambda: changes.append(True), lambda: None
    try:
        yield
    finally:
        del models.invalidate, models.recompute
        if changes:
            models.invalidate()


async def _dispatch_queued(document: Any) -> None:
    """A write that ends clears Panel's mark of waiting messages, and strands those queued during it."""
    if document in writer._WRITE_MSGS:
        writer._WRITE_BLOCK[document] = True
    await PANELS_OWN["_dispatch_msgs"](document)


def _write_until_closed(connection: Any, events: Any = None, msg: Any = None) -> list[asyncio.Future]:
    """If a page closes during a message, Panel abandons the parts written, and each logs an error."""
    socket = connection._socket.ws_connection
    if not socket or socket.is_closing() or not (msg or events):
        return []
    msg = msg or connection.protocol.create("PATCH-DOC", events)
    parts = [msg.header_json, msg.metadata_json, msg.content_json]
    for buffer in msg.buffers:
        parts += [json.dumps(buffer.ref), buffer.to_bytes()]
    writes = []
    with contextlib.suppress(WebSocketClosedError):
        for part in parts:
            writes.append(socket.write_message(part, binary=not isinstance(part, str)))
    return [asyncio.gather(*writes, return_exceptions=True)]


def _remembered_default(descriptor: PropertyDescriptor, model: HasProps) -> Any:
    """Bokeh works out and validates a default whenever it is read, which is a quarter of building a page."""
    key, themed = (type(model), descriptor), descriptor.name in vars(model).get("__themed_values__", ())
    if key in _defaults and not themed:
        return _defaults[key]
    default = BOKEHS_DEFAULT(descriptor, model)
    if not (themed or descriptor.name in model._unstable_default_values or isinstance(default, list | dict)):
        _defaults[key] = default
    return default


_defaults: dict[tuple[type, PropertyDescriptor], Any] = {}
BOKEHS_DEFAULT = PropertyDescriptor._get_default
PropertyDescriptor._get_default = _remembered_default  # type: ignore[method-assign, assignment]

_OURS = {"_dispatch_msgs": _dispatch_queued, "dispatch_tornado": _write_until_closed}
PANELS_OWN = {name: getattr(writer, name) for name in _OURS}
vars(writer).update(_OURS)
