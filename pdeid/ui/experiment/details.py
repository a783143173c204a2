"""Beside the matrix: what the families contribute, the samples in one cell, robustness, or transfer."""

from collections.abc import Callable
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.plots.experiments import ablation_plot, importance_plot, robustness_plot, seen_plot
from pdeid.plots.features import time_signal_plot
from pdeid.ui.buttons import button
from pdeid.ui.experiment.pickers import equation_picker
from pdeid.ui.experiment.state import ExperimentState
from pdeid.ui.experiment.words import ROBUSTNESS_NOTE, TRANSFER_NOTE, sample_note, term_table
from pdeid.ui.inputs import control
from pdeid.ui.layout import Pages, column, line, share
from pdeid.ui.parts import card, live_plot, typeset
from pdeid.ui.player import MoviePlayer
from pdeid.ui.tab import follow


def _per_equation(count: int) -> str:
    return f"{count} per equation" if count else ""


def _families(state: ExperimentState) -> Viewable:
    note = pn.bind(_per_equation, state.param.bar_samples)
    ablation = live_plot(lambda bars: ablation_plot(bars, bars.protocol.item()), state.param.bars)
    protocol = control(state.param.protocol, pn.widgets.RadioButtonGroup, margin=0, css_classes=["slim"])
    importance = live_plot(importance_plot, state.param.gains)
    return column(
        card("Ablation", protocol, ablation, job=state.bars_job, note=note, styles=share(3, stacked=370)),
        card("Importance", importance, job=state.bars_job, note=note, styles=share(2, stacked=250)),
    )


def _samples(state: ExperimentState) -> Viewable:
    sample = state.param.sample
    pickers = line(
        equation_picker(state, "true", margin=0),
        equation_picker(state, "predicted", margin=0),
        button(
            "Another", lambda: state.open_cell(state.true, state.predicted), sizing_mode=None, align="end"
        ),
    )
    shown = card(
        "Sample",
        MoviePlayer(movies=pn.bind(_movies, sample), styles={"flex": "3 1 0"}),
        live_plot(
            lambda sample: time_signal_plot(sample.portrait).opts(xticks=4, yticks=3),
            sample,
            styles={"flex": "2 1 0"},
        ),
        typeset(pn.bind(term_table, sample)),
        job=state.sample_job,
        note=pn.bind(sample_note, sample),
        styles=share(1, stacked=560),
    )
    return column(pickers, shown)


def _robustness(state: ExperimentState) -> Viewable:
    return card(
        "Robustness",
        control(state.param.against, pn.widgets.RadioButtonGroup, margin=(4, 0)),
        live_plot(robustness_plot, state.param.curves, state.param.against),
        pn.pane.HTML(ROBUSTNESS_NOTE, sizing_mode="stretch_width", margin=(6, 0, 0, 0), css_classes=["soft"]),
        job=state.robustness_job,
        note=pn.bind(_samples_behind, state.param.curves),
        styles=share(1, stacked=460),
    )


def _transfer(state: ExperimentState) -> Viewable:
    return card(
        "Transfer",
        live_plot(seen_plot, state.param.learning),
        pn.pane.HTML(TRANSFER_NOTE, sizing_mode="stretch_width", margin=(6, 0, 0, 0), css_classes=["soft"]),
        job=state.transfer_job,
        note=pn.bind(_per_equation, state.param.learning_samples),
        styles=share(1, stacked=420),
    )


BUILDERS: dict[str, Callable[[ExperimentState], Viewable]] = {
    "families": _families,
    "samples": _samples,
    "robustness": _robustness,
    "transfer": _transfer,
}


def details(state: ExperimentState, **options: Any) -> Viewable:
    switch = control(state.param.detail, pn.widgets.RadioButtonGroup, margin=0, css_classes=["tight"])
    pages = Pages(lambda name: BUILDERS[name](state), css_classes=["stacks"])
    follow(state, ["detail"], lambda: pages.show(state.detail))
    return column(switch, pages, styles=share(3) | {"min-width": "min(340px, 47%)"}, **options)


def _movies(sample: Any) -> list[Any]:
    return [sample.movie] if sample else []


def _samples_behind(curves: Any) -> str:
    return f"{curves.samples} per equation" if curves else ""
