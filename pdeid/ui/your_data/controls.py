"""The Your data tab's sidebar."""

from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.errors import InputError
from pdeid.readers import parse_span, size_text
from pdeid.ui.buttons import button
from pdeid.ui.inputs import IN_SIDEBAR, control, number_box
from pdeid.ui.layout import line
from pdeid.ui.parts import heading
from pdeid.ui.tab import follow
from pdeid.ui.your_data.downloads import Downloads
from pdeid.ui.your_data.drop import Drop
from pdeid.ui.your_data.state import LONGEST_TEXT, LONGEST_TIMES, YourDataState
from pdeid.ui.your_data.uploads import UPLOAD_BYTES
from pdeid.ui.your_data.words import for_the_tab


def controls(state: YourDataState) -> dict[str, Viewable]:
    setting = state.param

    def pair(*parts: Any) -> pn.Row:
        return line(*parts, margin=(2, 12))

    def number(name: str, placeholder: str) -> Viewable:
        return number_box(state, name, placeholder=placeholder, margin=0)

    def text(name: str, placeholder: str, **options: Any) -> Any:
        options = {"margin": 0, "min_width": 0, "max_length": LONGEST_TEXT} | options
        return control(setting[name], placeholder=placeholder, **options)

    return {
        "file": _file(state),
        "example": control(setting.example),
        "var": _variable(state),
        "dims": pair(text("dims", "such as t,y,x"), _swap(state)),
        "dt": pair(number("dt", "auto"), text("time_unit", "auto")),
        "dx": pair(
            number("dx", "auto"),
            number("dy", "= dx"),
            text("length_unit", "auto", label="Unit"),
        ),
        "times": text("times", "such as 0,86,140", margin=(2, 12), max_length=LONGEST_TIMES),
        "frames": _frames(state),
        "region": pair(text("region", "X0:X1,Y0:Y1"), text("level", "X0:X1,Y0:Y1")),
        "reference": pair(_reference(state), text("gamma", "auto", width=56)),
        "downloads": pn.Column(heading("Download"), Downloads(state), sizing_mode="stretch_width"),
    }


def _file(state: YourDataState) -> Viewable:
    hint = f"or click to choose, up to {size_text(UPLOAD_BYTES)}"
    drop, job = Drop(state, prompt="Drop a file or several frames", hint=hint, margin=0), state.check_job
    follow(
        job,
        ["message", "running"],
        lambda: drop.param.update(problem=for_the_tab(job.message), busy=job.running),
    )
    anyway = button("Open it anyway", state.open_anyway)
    back = button("Back to the earlier file", state.go_back)

    def show() -> None:
        anyway.visible, back.visible = state.refused is not None, state.earlier is not None

    follow(state, ["refused", "earlier"], show)
    return pn.Column(drop, anyway, back, **IN_SIDEBAR, styles={"gap": "4px"})


def _reference(state: YourDataState) -> Viewable:
    drop = Drop(state, prompt="Reference image…", as_reference=True, margin=0, align="end")
    remove = button("Remove reference", lambda: state.set_reference(None), align="end")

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
    def swap() -> None:
        state.param.update(dims=state.dims.lower().translate(str.maketrans("xy", "yx")), region="", level="")

    widget = button("Swap x, y", swap, sizing_mode=None, align="end")
    follow(state, ["dims"], lambda: widget.param.update(disabled=not state.dims))
    return widget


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
