"""Widgets that show and set a state's parameters. What one shows is what is used."""

import math
from typing import Any

import panel as pn
import param
from bokeh.models import CustomJSTickFormatter

from pdeid.ui.overrides import Select
from pdeid.ui.tab import State, follow

WIDGETS = {
    param.Range: pn.widgets.RangeSlider,
    param.Integer: pn.widgets.IntSlider,
    param.Number: pn.widgets.FloatSlider,
    param.ListSelector: pn.widgets.CheckBoxGroup,
    param.Selector: Select,
    param.Boolean: pn.widgets.Checkbox,
    param.String: pn.widgets.TextInput,
}
IN_SIDEBAR = {"sizing_mode": "stretch_width", "margin": (4, 12)}


def control(
    parameter: param.Parameter, kind: Any = None, live: bool = False, percent: bool = False, **options: Any
) -> Any:
    """A widget for a parameter. A slider sets it on release, or as it moves if `live`."""
    kind = kind or next(widget for base, widget in WIDGETS.items() if isinstance(parameter, base))
    defaults: dict[str, Any] = dict(IN_SIDEBAR)
    if "description" in kind.param:
        defaults["description"] = None
    if "tooltips" in kind.param:
        defaults |= {"tooltips": False, "throttled": not live, "format": _unrounded(percent)}
    if "width" in options:
        defaults["sizing_mode"] = None
    return kind.from_param(parameter, **defaults | options)


def _unrounded(percent: bool) -> CustomJSTickFormatter:
    """A link or a notebook may set a value between a slider's steps."""
    scale, sign = (100, "%") if percent else (1, "")
    return CustomJSTickFormatter(code=f"return Number(({scale} * tick).toPrecision(6)) + '{sign}'")


def number_box(state: State, name: str, **options: Any) -> pn.widgets.TextInput:
    """A box for a number. It goes back to the number in use if it refuses what is typed.

    Bokeh's spinner would keep the refused text, and can neither be left empty nor take 2.5e-7.
    """
    parameter = state.param[name]
    box = pn.widgets.TextInput(label=parameter.label, **IN_SIDEBAR | options)

    def in_use() -> str:
        return "" if getattr(state, name) is None else f"{getattr(state, name):.12g}"

    def typed(event: param.parameterized.Event) -> None:
        if event.new == in_use():
            return
        try:
            state.param.update({name: _number(parameter, event.new), "refusal": ""})
        except ValueError:
            state.refusal = (
                f"{box.label} cannot be “{event.new[:40]}”, and stays {in_use() or 'empty'}. "
                f"Give {_allowed(parameter)}."
            )
        box.value = in_use()

    follow(state, [name], lambda: box.param.update(value=in_use()))
    box.param.watch(typed, "value")
    return box


def _number(parameter: param.Parameter, text: str) -> float | None:
    if not text.strip():
        return None
    if isinstance(parameter, param.Integer):
        return int(text)
    if not math.isfinite(number := float(text)):
        raise ValueError
    return number


def _allowed(parameter: Any) -> str:
    if isinstance(parameter, param.Integer):
        return "a whole number from {:,} to {:,}".format(*parameter.bounds or ())
    return f"a number {'above zero ' * bool(parameter.bounds)}with a decimal point, such as 0.5"
