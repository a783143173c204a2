"""Where files are dropped. Panel's own widget would join a file in memory before any limit is checked."""

from pathlib import Path
from typing import Any

import param
from panel.custom import JSComponent

from pdeid.errors import InputError
from pdeid.ui.your_data.state import YourDataState
from pdeid.ui.your_data.uploads import Upload

HERE = Path(__file__).parent
NO_FILES = "There is no file in what was dropped."
SEVERAL_FOLDERS = "These are several folders: drop the one that holds the frames."


class Drop(JSComponent):
    """Sends each piece only once the server asks for it, so neither side holds more than one."""

    prompt = param.String()
    hint = param.String()
    problem = param.String(doc="Why the last file was not taken.")
    busy = param.Boolean(doc="The last file is being opened.")
    role = param.String("data", doc="What the files are for, as `end_upload` takes it.")

    _esm = HERE / "drop.js"
    _stylesheets = [(HERE / "drop.css").read_text(encoding="utf-8")]  # noqa: RUF012

    def __init__(self, state: YourDataState, **params: Any) -> None:
        super().__init__(**{"sizing_mode": "stretch_width", "margin": (4, 12)} | params)
        self._state = state
        self._upload: Upload | None = None
        self._ticket: object = None

    def _handle_msg(self, message: dict[str, Any]) -> None:
        try:
            if "files" in message:
                self.problem, self._ticket, self._upload = "", message["ticket"], None
                if not message["files"]:
                    raise InputError(SEVERAL_FOLDERS if message.get("folders") else NO_FILES)
                self._upload = self._state.begin_upload(message["files"])
            if self._upload is None or message["ticket"] != self._ticket:
                return
            self._upload.add(message.get("piece", b""))
        except InputError as error:
            if self._upload:
                self._upload.discard()
            self.problem, self._upload = str(error), None
        upload = self._upload
        if upload and upload.complete:
            self._upload = None
            self._state.end_upload(upload, self.role)
        self._send_msg({"ticket": self._ticket, "wanted": self._upload and self._upload.received})
