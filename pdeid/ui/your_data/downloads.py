"""All that the tab found, as files."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import param
from panel.custom import JSComponent

from pdeid.errors import InputError
from pdeid.reports.findings import Findings
from pdeid.reports.verdict_page import entry_of, report
from pdeid.threads import Progress
from pdeid.ui.inputs import IN_SIDEBAR
from pdeid.ui.jobs import Job
from pdeid.ui.your_data.state import YourDataState
from pdeid.ui.your_data.views import views_of

HERE = Path(__file__).parent

# The end of each file's name, and what makes it.
FILES: dict[str, tuple[str, Callable[[Findings], bytes]]] = {
    "JSON": ("verdict.json", Findings.as_json),
    "NetCDF": ("replay.nc", Findings.as_netcdf),
    "Report": ("report.html", lambda findings: report([entry_of(findings)]).encode(errors="replace")),
    "PDF": ("figure.pdf", partial(Findings.as_figure, kind="pdf")),
    "SVG": ("figure.svg", partial(Findings.as_figure, kind="svg")),
    "Method": ("method.txt", lambda findings: f"{findings.method}\n".encode(errors="replace")),
}
WITHOUT_A_MODEL, WITHOUT_PICTURES = ("JSON", "Report"), ("JSON", "Method")


def maker(state: YourDataState, kind: str) -> Callable[[Progress], bytes]:
    """Takes what it needs from the state at once, and returns the slow part, which runs in a thread."""
    runs, ahead, edges = state.runs, state.ahead, state.chosen_edges
    shown = (state.preview.name, state.u, state.python("forecast"), state.found, state.model, state.ranking)
    findings = Findings(*shown, repeat=state.pictured, replay=state.replay)

    def make(progress: Progress) -> bytes:
        parts: dict[str, Any] = {"lacking": []}
        if runs and kind not in WITHOUT_PICTURES:
            runners: dict[str, Any] = {
                "replay": runs.replay,
                "forecast": partial(runs.forecast, ahead, edges),
            }
            for name in filter(views_of(runs.model).__contains__, runners):
                try:
                    parts[name] = runners[name](progress)
                except InputError as error:
                    parts["lacking"].append(f"There is no {name}. {error}")
        return FILES[kind][1](replace(findings, **parts))

    return make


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
        self._before = (state.job, state.fit_job, state.view_job)
        for job in self._before:
            job.param.watch(lambda event: self._advance() if event.new else None, "running")
            job.param.watch(lambda _: self._advance(), "ended")
        self._advance()

    def _handle_msg(self, kind: Any) -> None:
        if kind in FILES and kind not in self.wanted:
            self.wanted = [*self.wanted, kind]
            self._advance()

    def _advance(self) -> None:
        state = self._state
        found = state.found is not None and not any(job.message for job in self._before)
        busy = any(job.running or (found and job.stale) for job in self._before)
        ready = [kind for kind in FILES if found and (state.model or kind in WITHOUT_A_MODEL)]
        self.possible = list(FILES) if busy else ready
        if busy or self._job.running or not self.wanted:
            return
        if (kind := self.wanted[0]) not in ready:
            self._give_up(f"These settings give no {kind} to download.")
            return
        name, make = f"{Path(state.preview.name).stem}-{FILES[kind][0]}", maker(state, kind)
        self._job.start(lambda progress: {"file": {"kind": kind, "name": name, "content": make(progress)}})

    def _send(self, file: dict[str, Any]) -> None:
        self._send_msg(file)
        self.wanted = self.wanted[1:]

    def _give_up(self, reason: str) -> None:
        self._state.refusal, self.wanted = reason, []
