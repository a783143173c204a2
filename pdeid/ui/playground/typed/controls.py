"""The controls of a typed equation: presets, a slider for each parameter, and the square."""

import math
from functools import partial
from typing import Any

import panel as pn
import param
from panel.viewable import Viewable

from pdeid.ui.buttons import shortcuts
from pdeid.ui.inputs import control, number_box
from pdeid.ui.layout import line
from pdeid.ui.parts import heading
from pdeid.ui.playground.state import PlaygroundState
from pdeid.ui.playground.typed.presets import PRESETS, preset_for
from pdeid.ui.playground.typed.sketch import UNSET
from pdeid.ui.playground.typed.state import LARGEST, MOST_TEXT, SMALLEST
from pdeid.ui.tab import follow

CODE = """
    :host(*) input.bk-input { font-family: ui-monospace, Menlo, Consolas, monospace; line-height: 1.5; }
    input::placeholder { font-family: var(--base-font); }"""
UNSEEN_LABEL = "label { position: absolute; clip-path: inset(50%); }"  # A screen reader still has it.


def typing(state: PlaygroundState) -> dict[str, Viewable]:
    setting = state.param
    presets = {name: partial(state.choose_equation, name) for name in PRESETS}
    return {
        "presets": shortcuts(state, presets, lambda name: PRESETS[name].equation == state.equation),
        "values": Sliders(state).column,
        "square": heading("The square"),
        "start": formula_box(setting.start, label="Start, from paint, random, x and y"),
        "size": number_box(state, "size", css_classes=["half"]),
        "until": number_box(state, "until", css_classes=["half"]),
        "boundary": control(setting.boundary),
        "trial": formula_box(setting.trial, placeholder="such as u_t = c*lap(u)"),
    }


def formula_box(parameter: param.Parameter, *sheets: str, **options: Any) -> pn.widgets.TextInput:
    return control(parameter, max_length=MOST_TEXT, stylesheets=[CODE, *sheets], **options)


class Sliders:
    """A slider for each parameter, beside a box that takes any number and widens the slider to hold it."""

    def __init__(self, state: PlaygroundState) -> None:
        self._state = state
        self._rows: dict[str, Any] = {}
        self._equation = ""
        self.column = pn.Column(sizing_mode="stretch_width", margin=0)
        follow(state, ["names", "values"], self._show)

    def _show(self) -> None:
        state = self._state
        if not state.names or state.names.equation != state.equation:
            return
        if self._equation != state.equation:
            self._equation = state.equation
            self._rows = {name: self._row(name) for name in state.names.parameters}
            self.column.objects = list(self._rows.values())
        for name, (slider, box) in self._rows.items():
            value = state.values.get(name, UNSET)
            if not slider.start <= value <= slider.end:
                slider.param.update(_span(*_around(value)))
            if not math.isclose(slider.value, value):  # An echo would pull at a handle that is being dragged.
                slider.value = value
            box.value = f"{value:.12g}"

    def _row(self, name: str) -> pn.Row:
        preset, value = preset_for(self._equation), self._state.values.get(name, UNSET)
        low, high = preset.sliders[name][::2] if preset else _around(value)
        slider = pn.widgets.FloatSlider(
            label=name,
            value=value,
            show_value=False,
            tooltips=False,
            sizing_mode="stretch_width",
            margin=0,
            **_span(low, high),
        )
        box = pn.widgets.TextInput(label=name, width=68, margin=0, align="end", stylesheets=[UNSEEN_LABEL])
        slider.param.watch(lambda event: self._set(name, event.new), "value")
        box.param.watch(lambda event: self._set(name, event.new), "value")
        return line(slider, box, margin=(2, 12))

    def _set(self, name: str, given: float | str) -> None:
        state = self._state
        try:
            value = float(f"{float(given):.12g}")
            if name in self._rows and not math.isclose(value, state.values.get(name, UNSET)):
                kept = {key: one for key, one in state.values.items() if key in self._rows}
                state.param.update(values=kept | {name: value}, refusal="")
        except ValueError:
            allowed = f"0, or a number of a size from {SMALLEST:g} to {LARGEST:g}"
            state.refusal = f"{name} cannot be “{str(given)[:40]}”. Give {allowed}."
            self._show()


def _around(value: float) -> tuple[float, float]:
    return (min(0, 2 * value), max(0, 2 * value)) if value else (-1, 1)


def _span(low: float, high: float) -> dict[str, float]:
    return {"start": low, "end": high, "step": 10.0 ** math.floor(math.log10((high - low) / 50))}
