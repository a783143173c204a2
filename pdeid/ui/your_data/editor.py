"""The equation box, its chips, and the ranked equations."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import param
from panel.custom import JSComponent

from pdeid.equations.syntax import LONGEST
from pdeid.reports.verdict import typeset
from pdeid.ui.jobs import Job
from pdeid.ui.parts import MATH_SHEETS
from pdeid.ui.tab import follow
from pdeid.ui.your_data import fitting
from pdeid.ui.your_data.bench import BenchState

HERE = Path(__file__).parent


class Editor(JSComponent):
    """What is typed is typeset or faulted at once, and fitted on Enter. A chip or a row fits at a click."""

    text = param.String(doc="The equation on the bench.")
    draft = param.Dict({}, doc="The last text that was typed, with its `latex` or its `problem`.")
    problem = param.String(doc="Why `text` has no fit.")
    chips = param.List(doc="For each field, its name and its chips.")
    ranking = param.List()
    longest = param.Integer(LONGEST)

    _esm = HERE / "editor.js"
    _stylesheets = [*MATH_SHEETS, (HERE / "editor.css").read_text(encoding="utf-8")]  # noqa: RUF012

    def __init__(self, state: BenchState) -> None:
        super().__init__(sizing_mode="stretch_width", margin=0)
        self._state, self._job = state, Job(self)
        follow(state, ["equation", "ranking"], self._show_ranking)
        follow(state, ["chips"], self._show_chips)
        follow(state.fit_job, ["message"], lambda: self.param.update(problem=state.fit_job.message))

    def _show_ranking(self) -> None:
        rows = [
            {
                "equation": one.equation,
                "html": str(typeset(one.equation)),
                "holds": one.holds,
                "note": f"{one.standing}, misfit {one.misfit:.2%}",
            }
            for one in self._state.ranking
        ]
        self.param.update(text=self._state.text, ranking=rows)

    def _show_chips(self) -> None:
        self.chips = [
            [name, [asdict(chip) | {"label": str(typeset(chip.label))} for chip in own]]
            for name, own in self._state.chips.items()
        ]

    def _handle_msg(self, message: Any) -> None:
        if isinstance(text := message.get("fit"), str):
            self._state.write(text)
        elif isinstance(text := message.get("draft"), str) and self._state.subject:
            self._job.start(partial(fitting.draft, self._state.subject, text))
