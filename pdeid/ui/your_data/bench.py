"""The half of the Your data tab's state that starts from a field: its equation, and what is shown of that."""

from functools import partial
from typing import Any

import panel as pn
import param

from pdeid.equations.syntax import LONGEST
from pdeid.reports.ranking import Trial, ranked
from pdeid.simulation.initial import EDGES
from pdeid.ui.crew import Crew
from pdeid.ui.jobs import Job
from pdeid.ui.tab import State
from pdeid.ui.your_data import fitting, views
from pdeid.ui.your_data.fitting import Subject
from pdeid.ui.your_data.script import Code, call

MOST_TRIALS = 8
LONGEST_KEPT = 2 * LONGEST  # So that the parser gets to say what is too long.
NO_PICTURES: dict[str, Any] = {"replay": None, "movies": [], "caption": ""}


class BenchState(State):
    """`job` brings `u` and `found`. Then `fit_job` brings the `model`, and `view_job` its pictures."""

    equation = param.String(
        "", regex=rf"(?s)^.{{0,{LONGEST_KEPT}}}$", doc="The one to fit. Empty is the one found."
    )
    view: Any = param.Selector(objects=["auto", *views.VIEWS])
    ahead = param.Number(None, bounds=(0, None), inclusive_bounds=(False, True), label="Time ahead")
    edges: Any = param.Selector(objects=["auto", *EDGES], label="Edges")
    repeat = param.Integer(1, bounds=(1, 10_000), label="Repeat", doc="The one that is pictured.")
    depth = param.Number(0.5, bounds=(0, 1), step=0.02, label="Slice", doc="Where a volume is cut along z.")

    u = param.Parameter(doc="The field, as `load` gives it; for pooled files, a list.")
    found = param.Parameter(doc="What `identify` found.")
    model = param.Parameter(doc="The fit of `equation`, or else the model that was found.")
    ranking = param.List(doc="The equations that were found or tried on these data, best first.")
    chips = param.Dict({}, doc="The switches of each field's equation.")
    replay = param.Parameter()
    shown = param.String("replay", doc="The view that `movies` hold.")
    movies = param.List()
    columns = param.Integer(0)
    caption = param.String()

    def __init__(self, **params: Any) -> None:
        super().__init__(**params)
        self.job, self.fit_job, self.view_job, self.chip_job = (self.new_job() for _ in range(4))
        self.subject: Subject | None = None
        self.runs: views.Runs | None = None
        self._crew = Crew()
        self._served = bool(pn.state.curdoc and pn.state.curdoc.session_context)
        self._tried: dict[str, Trial] = {}
        self.param.watch(self._take_data, "found")
        self.param.watch(self._take_model, "model", onlychanged=False)

    @property
    def text(self) -> str:
        """The equation on the bench."""
        return self.equation.strip() or (self.subject.equation if self.subject else "")

    def write(self, text: str) -> None:
        """Fit this equation. If it is the one that was found, its verdict comes back."""
        text = "; ".join(filter(None, (line.strip() for line in text.replace(";", "\n").splitlines())))
        self.equation = "" if self.subject and text == self.subject.equation else text[:LONGEST_KEPT]

    @property
    def pictured(self) -> int:
        """The index of the repeat on the screen."""
        return min(self.repeat, len(self.subject.repeats) if self.subject else 1) - 1

    @property
    def chosen_view(self) -> str:
        offered = views.views_of(self.model)
        return self.view if self.view in offered else offered[0]

    @property
    def chosen_edges(self) -> str | None:
        return None if self.edges == "auto" else self.edges

    def refit(self) -> None:
        """Start what follows from `found`, if that belongs to the settings."""
        subject, text = self.subject, self.equation.strip()
        if subject is None or self.job.stale or self.job.message:
            _set_aside(self.view_job, self.fit_job, self.chip_job)
            return
        self.chip_job.start(partial(fitting.switches, subject, self.text), key=(subject, self.text))
        if text:
            self.fit_job.start(partial(fitting.refit, subject, text), key=(subject, text))
        elif self.fit_job.stale or self.model is not subject.found.model:
            _set_aside(self.view_job, self.fit_job)
            self.fit_job.stale = False
            self.model = subject.found.model
        self._show_model()

    def model_lines(self, view: str) -> list[str]:
        """The Python that goes on from `u` to the model, its replay and this view."""
        text, repeat = self.equation.strip(), self.pictured
        lines = ["found = pdeid.identify(u)", "print(found)"]
        if text:
            lines += [f"model = {call('pdeid.fit', Code('u'), text)}", "print(model.summary())"]
        if self.runs is None or self.fit_job.stale:
            return lines
        lines += ["model = found.model"] * (not text)
        lines += [f"replay = {call('model.replay', repeat=repeat)}"] * (self.replay is not None)
        if view == "forecast" and view in views.views_of(self.model):
            times = Code(call("np.linspace", *self.runs.times(self.ahead)))
            lines += [f"forecast = {call('model.forecast', times, edges=self.chosen_edges, repeat=repeat)}"]
        return lines + ["residual = model.residual"] * (view == "residual")

    def _take_data(self, _: object) -> None:
        self.subject = None if self.found is None else Subject(self.u, self.found, self._served, self._crew)
        self.runs, self._tried = None, {}
        _set_aside(self.view_job, self.fit_job)
        self.ranking = [] if self.found is None else ranked(self.found)
        if self.found is None:
            self.param.update(NO_PICTURES, model=None, chips={})
        self.refit()

    def _take_model(self, _: object) -> None:
        if self.subject is None:
            return
        if self.model is not self.found.model:
            self._tried.pop(self.model.equation, None)
            self._tried[self.model.equation] = Trial.of(self.model)
            self.ranking = ranked(self.found, list(self._tried.values())[-MOST_TRIALS:])
        self._show_model()
        self.replay = None

    def _show_model(self) -> None:
        assert self.subject
        repeat = self.pictured
        if self.fit_job.stale or self.fit_job.message:
            _set_aside(self.view_job)
        elif self.model is None:
            self.runs, u = None, self.subject.repeats[repeat]
            self.view_job.start(
                partial(views.show_data, u, self.depth), key=(self.subject, repeat, self.depth)
            )
        else:
            if not (self.runs and self.runs.model is self.model and self.runs.repeat == repeat):
                self.runs = views.Runs(self.model, repeat, self.subject)
            wanted = (self.runs, self.chosen_view, self.depth, self.ahead, self.chosen_edges)
            self.view_job.start(partial(views.show, *wanted), key=wanted)


def _set_aside(*jobs: Job) -> None:
    """What they gave, or would give, belongs to something that has changed."""
    for job in jobs:
        job.stale = True
        job.cancel()
