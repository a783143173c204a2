"""The result as JSON, the replay as NetCDF, and the report."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import param
from panel.custom import JSComponent

from pdeid.reports import verdict
from pdeid.reports.verdict_page import entry, report
from pdeid.ui.inputs import IN_SIDEBAR
from pdeid.ui.jobs import Job
from pdeid.ui.tab import follow
from pdeid.ui.your_data.state import YourDataState

HERE = Path(__file__).parent

# Each takes what it needs from the state at once, and returns the slow part, which runs in a thread.
Maker = Callable[[], bytes]


def _json(state: YourDataState) -> Maker:
    return (verdict.as_json(state.preview.name, state.found) + "\n").encode


def _replay(state: YourDataState) -> Maker:
    replay = state.replay.assign_attrs(
        source=state.preview.name, equation=str(state.found.model), python=state.python()
    )
    return lambda: bytes(replay.to_netcdf(engine="scipy"))


def _report(state: YourDataState) -> Maker:
    shown = (state.preview.name, state.u, state.found, state.python(), state.replay)
    return lambda: report([entry(*shown)]).encode(errors="replace")


FILES = {
    "JSON": ("verdict.json", _json),
    "NetCDF": ("replay.nc", _replay),
    "Report": ("report.html", _report),
}


class _Made(param.Parameterized):
    file = param.Dict()


class Downloads(JSComponent):
    """A click while the result is being computed waits for it. Panel's own button can only be disabled."""

    kinds = param.List(list(FILES))
    possible = param.List(doc="Those that there are, or may be once the work has ended.")
    wanted = param.List(doc="Those asked for and not yet sent.")

    _esm = HERE / "download.js"
    _stylesheets = [(HERE / "download.css").read_text(encoding="utf-8")]  # noqa: RUF012

    def __init__(self, state: YourDataState) -> None:
        super().__init__(**IN_SIDEBAR)
        self._state, self._made = state, _Made()
        self._job = Job(self._made)
        self._made.param.watch(lambda event: self._send(event.new), "file", onlychanged=False)
        self._job.param.watch(
            lambda _: self._give_up(self._job.message) if self._job.message else self._advance(), "ended"
        )
        state.job.param.watch(lambda event: self._advance() if event.new else None, "running")
        follow(state.job, ["ended"], self._advance)

    def _handle_msg(self, kind: Any) -> None:
        if kind in FILES and kind not in self.wanted:
            self.wanted = [*self.wanted, kind]
            self._advance()

    def _advance(self) -> None:
        state = self._state
        found = not state.job.message and state.found is not None
        ready = [kind for kind in FILES if found and (kind != "NetCDF" or state.replay is not None)]
        self.possible = list(FILES) if state.job.running else ready
        if state.job.running or self._job.running or not self.wanted:
            return
        if (kind := self.wanted[0]) not in ready:
            self._give_up(f"These settings give no {kind} to download.")
            return
        suffix, prepare = FILES[kind]
        name, make = f"{Path(state.preview.name).stem}-{suffix}", prepare(state)
        self._job.start(lambda _: {"file": {"kind": kind, "name": name, "content": make()}})

    def _send(self, file: dict[str, Any]) -> None:
        self._send_msg(file)
        self.wanted = self.wanted[1:]

    def _give_up(self, reason: str) -> None:
        self._state.refusal, self.wanted = reason, []
