"""The Your data tab's sidebar."""

from collections.abc import Callable
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.errors import InputError
from pdeid.readers import parse_positive, parse_span, size_text
from pdeid.ui.parts import control
from pdeid.ui.your_data.drop import Drop
from pdeid.ui.your_data.state import YourDataState
from pdeid.ui.your_data.uploads import UPLOAD_BYTES
from pdeid.ui.your_data.words import for_the_tab


def follow(owner: Any, names: list[str], show: Callable[[], object]) -> None:
    owner.param.watch(lambda *_: show(), names)
    show()


def controls(state: YourDataState) -> dict[str, Viewable]:
    setting = state.param

    def pair(*parts: Any) -> pn.Row:
        return pn.Row(*parts, sizing_mode="stretch_width", margin=(2, 12), styles={"gap": "8px"})

    def text(name: str, placeholder: str, **options: Any) -> Any:
        options = {"margin": 0, "min_width": 0} | options
        return control(setting[name], placeholder=placeholder, **options)

    return {
        "file": _file(state),
        "example": control(setting.example),
        "var": _variable(state),
        "dims": pair(text("dims", "such as t,y,x"), _swap(state)),
        "dt": pair(_number(state, "dt", "auto"), text("time_unit", "auto")),
        "dx": pair(
            _number(state, "dx", "auto"),
            _number(state, "dy", "= dx"),
            text("length_unit", "auto", label="Unit"),
        ),
        "times": text("times", "such as 0,86,140", margin=(2, 12)),
        "frames": _frames(state),
        "region": pair(text("region", "X0:X1,Y0:Y1"), text("level", "X0:X1,Y0:Y1")),
        "reference": pair(_reference(state), text("gamma", "auto", width=56)),
    }


def _number(state: YourDataState, name: str, placeholder: str) -> Viewable:
    """A text box, since a spinner can neither be left empty nor take 2.5e-7."""
    widget = pn.widgets.TextInput(label=name, placeholder=placeholder, sizing_mode="stretch_width", margin=0)

    def text() -> str:
        return "" if getattr(state, name) is None else f"{getattr(state, name):.12g}"

    def typed(event: Any) -> None:
        if event.new != text():
            try:
                setattr(state, name, parse_positive(event.new.strip() or None, name))
            except InputError as error:
                state.job.cancel(str(error))
                return
        if state.job.message:
            state.refresh()

    follow(state, [name, "source"], lambda: widget.param.update(value=text()))
    widget.param.watch(typed, "value")
    return widget


def _file(state: YourDataState) -> Drop:
    hint = f"or click to choose, up to {size_text(UPLOAD_BYTES)}"
    drop, job = Drop(state, prompt="Drop a file or several frames", hint=hint), state.check_job
    follow(
        job,
        ["message", "running"],
        lambda: drop.param.update(problem=for_the_tab(job.message), busy=job.running),
    )
    return drop


def _reference(state: YourDataState) -> Viewable:
    drop = Drop(state, prompt="Reference image…", as_reference=True, margin=0, align="end")
    remove = pn.widgets.Button(label="Remove reference", sizing_mode="stretch_width", margin=0, align="end")
    remove.on_click(lambda _: state.set_reference(None))

    def show() -> None:
        drop.visible, remove.visible = state.reference is None, state.reference is not None

    follow(state, ["reference"], show)
    return pn.Column(drop, remove, sizing_mode="stretch_width", margin=0, align="end")


def _variable(state: YourDataState) -> Viewable:
    widget = pn.widgets.Select(label="Variable", sizing_mode="stretch_width", margin=(2, 12))

    def show() -> None:
        names = list(dict.fromkeys([*state.variables, *filter(None, [state.var])]))
        with pn.io.hold():
            widget.param.update(
                options={"choose…": ""} | {n: n for n in names}, value=state.var, visible=bool(names)
            )

    follow(state, ["variables", "var"], show)
    widget.param.watch(lambda event: state.param.update(var=event.new), "value")
    return widget


def _swap(state: YourDataState) -> Viewable:
    button = pn.widgets.Button(label="Swap x, y", margin=0, align="end")

    def swap(_: object) -> None:
        state.param.update(dims=state.dims.lower().translate(str.maketrans("xy", "yx")), region="", level="")

    button.on_click(swap)
    follow(state, ["dims"], lambda: button.param.update(disabled=not state.dims))
    return button


def _frames(state: YourDataState) -> Viewable:
    slider = pn.widgets.IntRangeSlider(
        label="Frames", start=0, end=1, tooltips=False, sizing_mode="stretch_width", margin=(4, 12)
    )

    def show() -> None:
        count = state.preview.sizes.get("t", 1) if state.preview else 1
        try:
            kept = range(count)[parse_span(state.frames or None, "frames")] or range(count)
        except InputError:
            kept = range(count)
        slider.param.update(end=max(count - 1, 1), value=(kept[0], kept[-1]), disabled=count < 2)

    def dragged(event: Any) -> None:
        first, last = event.new
        state.frames = "" if (first, last) == (0, slider.end) else f"{first}:{last + 1}"

    follow(state, ["preview", "frames"], show)
    slider.param.watch(dragged, "value_throttled", onlychanged=False)
    return slider
