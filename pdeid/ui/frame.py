"""The dashboard's frame: the bar above the open tab, and all that differs between a server and a notebook."""

from typing import Any

import panel as pn
import param
from panel.custom import Child

from pdeid.ui.jobs import running_loop
from pdeid.ui.layout import FILLING, web
from pdeid.ui.overrides import Root

NOTEBOOK_SIZE = {"sizing_mode": "stretch_width", "margin": 0, "height": 716}


class Frame(Root):
    titles = param.Dict()
    tab = param.String()
    theme = param.String()
    query = param.String()
    notice = param.String()
    served = param.Boolean()
    session = param.String(doc="The server's name for this visit.")
    body = Child()

    _esm = web("overrides.js", "connection.js", "frame.js")
    _stylesheets = [web("frame.css")]  # noqa: RUF012

    def __init__(self, content: Any, **params: Any) -> None:
        document = pn.state.curdoc
        served = document is not None
        self._content, self._kernel = content, None if served else running_loop()
        self._drawings: set[float] = set()
        if self._kernel:
            content = pn.Column("The dashboard appears here while its kernel runs.", **FILLING)
        if document and document.session_context:
            params["session"] = document.session_context.id
        super().__init__(body=content, served=served, **FILLING if served else NOTEBOOK_SIZE, **params)

    def _handle_msg(self, data: Any) -> None:
        if "ping" in data:
            self._send_msg({"pong": data["ping"]})
        if "drawn" in data and data["drawn"] not in self._drawings:
            self._drawings.add(data["drawn"])
            current = {name: getattr(self, name) for name in ("tab", "theme", "notice")}
            self._send_msg({"welcome": data["drawn"], "current": current})
            if self._kernel:
                self.shown = True
                self.body.objects = []  # A reloaded page has none of what was sent before.
                self.body.objects = [self._content]
