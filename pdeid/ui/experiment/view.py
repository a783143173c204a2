"""The Experiment tab: its controls, the confusion matrix, and what explains it."""

from functools import partial
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.equations import FURTHER
from pdeid.features import PAPER_FAMILIES
from pdeid.plots.experiments import confusion_plot
from pdeid.ui.buttons import shortcuts
from pdeid.ui.experiment.details import details
from pdeid.ui.experiment.pickers import equation_picker
from pdeid.ui.experiment.state import ExperimentState
from pdeid.ui.experiment.words import footnote, headline, row_labels, samples_behind
from pdeid.ui.inputs import control, number_box
from pdeid.ui.layout import row, share, web
from pdeid.ui.parts import card, heading, live_plot, typeset
from pdeid.ui.tab import Tab, follow

STEPS = {
    "diffusivity": 0.5,
    "stiffness": 10,
    "damping": 10,
    "peclet": 0.5,
    "direction": 0.01,
    "edge_value": 0.5,
    "decay": 1,
    "anisotropy": 0.1,
}
FAMILY_SETS = {"Paper's five": list(PAPER_FAMILIES), "balance": ["balance"]}
AXIS_HEIGHT = 44  # Pixels below the matrix, which the equations beside it leave free too.
# Three studies fit the sidebar only with their words on two lines.
WRAPPED = (
    ".bk-btn { white-space: normal !important; padding: 3px 12px !important; line-height: 1.15 !important; }"
)


class ExperimentTab(Tab):
    title = "Experiment"
    state_class = ExperimentState
    state: ExperimentState

    def controls(self) -> dict[str, Viewable]:
        setting = self.state.param
        ticked = control(setting.families, css_classes=["two-columns"], margin=(2, 12))
        controls = {
            "setup": control(setting.setup, pn.widgets.RadioButtonGroup, stylesheets=[WRAPPED]),
            "held_out": equation_picker(self.state, "held_out"),
            "families": pn.Column(
                heading("Feature families"), self._family_sets(), ticked, sizing_mode="stretch_width"
            ),
            **{name: control(setting[name], step=step) for name, step in STEPS.items()},
            "noise": control(setting.noise, percent=True),
            "samples": control(setting.samples, label="Samples per equation"),
            "seed": number_box(self.state, "seed", css_classes=["half"]),
            "solver_points": control(setting.solver_points, css_classes=["half"]),
        }

        def suit_the_study() -> None:
            controls["samples"].param.update(end=max(self.state.most_samples, self.state.samples))
            for term in FURTHER:
                controls[term].visible = self.state.setup == "wide"

        follow(self.state, ["setup", "samples"], suit_the_study)
        return controls

    def results(self) -> Viewable:
        state = self.state
        matrix = live_plot(self._matrix, state.param.scores, state.param.cell, on_tap=self._open_cell)
        summary = pn.pane.HTML(pn.bind(headline, state.param.scores), sizing_mode="stretch_width", margin=0)
        main = card(
            "Leave one out",
            summary,
            pn.Row(self._equations(), matrix, sizing_mode="stretch_both"),
            pn.pane.HTML(
                pn.bind(footnote, state.param.scores),
                css_classes=["soft"],
                sizing_mode="stretch_width",
                margin=0,
            ),
            job=state.matrix_job,
            note=pn.bind(samples_behind, state.param.scores, state.param.samples),
            styles=share(4, stacked=560),
            css_classes=["roomy"],
        )
        state.param.watch(lambda *_: self._main.reveal("details"), ["detail", "true", "predicted", "example"])
        return row(main, details(state, tags=["details"]), css_classes=["spaced", "stacks", "results"])

    def _family_sets(self) -> Viewable:
        state = self.state
        actions = {label: partial(setattr, state, "families", list(on)) for label, on in FAMILY_SETS.items()}
        return shortcuts(state, actions, lambda label: set(state.families) == set(FAMILY_SETS[label]))

    def _equations(self) -> Viewable:
        rows, margin = pn.bind(row_labels, self.state.param.scores), (0, 6, AXIS_HEIGHT, 0)
        return typeset(
            rows, sizing_mode="stretch_height", margin=margin, stylesheets=[web("matrix_rows.css")]
        )

    @staticmethod
    def _matrix(scores: Any, cell: tuple[int, ...]) -> Any:
        return confusion_plot(scores.result.confusion, cell).opts(yaxis=None, border=0)

    def _open_cell(self, x: float, y: float) -> None:
        true, predicted = round(y) + 1, round(x) + 1
        if {true, predicted} <= set(self.state.scores.trial.study.equations):
            self.state.open_cell(true, predicted)
