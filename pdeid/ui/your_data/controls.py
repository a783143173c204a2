"""The Your data tab's sidebar."""

from functools import partial
from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.errors import InputError
from pdeid.inference.catalogue import MOST_FIELDS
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
from pdeid.ui.your_data.views import VIEWS, views_of
from pdeid.ui.your_data.words import for_the_tab


def controls(state: YourDataState) -> dict[str, Viewable]:
    setting = state.param

    def pair(*parts: Any) -> pn.Row:
        return line(*parts, margin=(2, 12))

    def number(name: str, placeholder: str, **options: Any) -> Viewable:
        return number_box(state, name, placeholder=placeholder, margin=0, **options)

    def text(name: str, placeholder: str, **options: Any) -> Any:
        options = {"margin": 0, "min_width": 0, "max_length": LONGEST_TEXT} | options
        return control(setting[name], placeholder=placeholder, **options)

    def along(axis: str, box: Any) -> Viewable:
        """In sight if the file has this axis, or while the box holds a number."""

        def show() -> None:
            has = axis in state.preview.sizes if state.preview else axis == "y"
            box.visible = has or getattr(state, f"d{axis}") is not None

        follow(state, ["preview", f"d{axis}"], show)
        return box

    return {
        "file": _file(state),
        "example": control(setting.example),
        "var": _variable(state),
        "dims": pair(text("dims", "such as t,y,x"), _swap(state)),
        "dt": pair(number("dt", "auto"), text("time_unit", "auto")),
        "dx": pair(
            number("dx", "auto"),
            along("y", number("dy", "= dx")),
            along("z", number("dz", "auto")),
            text("length_unit", "auto", label="Unit"),
        ),
        "times": text("times", "such as 0,86,140", margin=(2, 12), max_length=LONGEST_TIMES),
        "frames": _frames(state),
        "region": pair(text("region", "X0:X1,Y0:Y1"), text("level", "X0:X1,Y0:Y1")),
        "reference": pair(
            _reference(state),
            number("dark", "dark", width=52, sizing_mode=None),
            text("gamma", "auto", width=52),
        ),
        "repeats": _repeats(state),
        "downloads": pn.Column(heading("Download"), Downloads(state), sizing_mode="stretch_width"),
    }


def view_controls(state: YourDataState) -> Viewable:
    """Under the pictures: which view they show, and those of its options that apply."""
    small: dict[str, Any] = {"margin": 0, "min_width": 0}
    ahead = number_box(state, "ahead", placeholder="auto", **small)
    edges, depth = control(state.param.edges, **small), control(state.param.depth, percent=True, **small)
    repeat = pn.widgets.Select(label="Repeat", sizing_mode="stretch_width", **small)
    options = line(ahead, edges, repeat, depth)

    def choose(view: str) -> None:
        state.view = "auto" if view == views_of(state.model)[0] else view

    def choose_repeat(event: Any) -> None:
        if event.new != state.pictured + 1:
            state.repeat = event.new

    buttons = {view: button(view.title(), partial(choose, view), css_classes=["tight"]) for view in VIEWS}

    def show() -> None:
        offered, repeats = views_of(state.model), state.subject.repeats if state.subject else []
        with pn.io.hold():
            for view, each in buttons.items():
                each.visible, each.color = (
                    view in offered,
                    "primary" if view == state.chosen_view else "default",
                )
            numbers = list(range(1, max(len(repeats), 1) + 1))
            repeat.param.update(options=numbers, value=state.pictured + 1, visible=len(repeats) > 1)
            ahead.visible = edges.visible = state.chosen_view == "forecast"
            depth.visible = any("z" in one.dims for one in repeats)
            options.visible = any(each.visible for each in options)

    # After the state's own watchers, which find the repeats.
    state.param.watch(lambda *_: show(), ["found", "model", "view", "repeat"], precedence=2)
    show()
    repeat.param.watch(choose_repeat, "value")
    switch = line(*buttons.values(), styles={"gap": "4px"})
    return pn.Column(options, switch, sizing_mode="stretch_width", margin=(6, 0, 0, 0), styles={"gap": "6px"})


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
    drop = Drop(state, prompt="Reference image…", role="reference", margin=0, align="end")
    remove = button("Remove ref.", lambda: state.set_reference(None), align="end", css_classes=["tight"])

    def show() -> None:
        drop.visible, remove.visible = state.reference is None, state.reference is not None

    follow(state, ["reference"], show)
    return pn.Column(drop, remove, sizing_mode="stretch_width", margin=0, align="end")


def _repeats(state: YourDataState) -> Viewable:
    drop = Drop(state, prompt="Pool with repeats…", role="repeats", margin=0)
    remove = button("Remove", state.pool, sizing_mode=None)
    row = line(drop, remove, margin=(6, 12, 2, 12))

    def show() -> None:
        row.visible, remove.visible = state.source is not None, bool(state.repeats)

    follow(state, ["source", "repeats"], show)
    return row


def _variable(state: YourDataState) -> Viewable:
    """One variable is chosen, and others may then be coupled with it."""
    first, further = (
        pn.widgets.Select(label=label, sizing_mode="stretch_width", margin=0, min_width=0)
        for label in ("Variable", "Couple with")
    )
    row = line(first, further, margin=(2, 12))

    def show() -> None:
        names = list(dict.fromkeys([*state.variables, *filter(None, [state.var])]))
        # A name with a comma of its own cannot stand in a list.
        plain = [name for name in state.variables if "," not in name]
        spare = [name for name in plain if name not in state.var.split(",")]
        together = {"all, coupled": ",".join(plain)} if 1 < len(plain) <= MOST_FIELDS else {}
        options = {"choose…": ""} | {n: n for n in names if n not in together.values()} | together
        with pn.io.hold():
            first.param.update(options=options, value=state.var)
            further.param.update(options={"none": ""} | {n: n for n in spare}, value="")
            row.visible, further.visible = (
                bool(names),
                bool(spare) and set(state.var.split(",")) <= set(plain),
            )

    follow(state, ["variables", "var"], show)
    first.param.watch(lambda event: state.param.update(var=event.new), "value")
    further.param.watch(
        lambda event: event.new and state.param.update(var=f"{state.var},{event.new}"), "value"
    )
    return row


def _swap(state: YourDataState) -> Viewable:
    def swap() -> None:
        state.param.update(dims=state.dims.lower().translate(str.maketrans("xy", "yx")), region="", level="")

    widget = button("Swap x, y", swap, sizing_mode=None, align="end")
    follow(state, ["dims"], lambda: widget.param.update(disabled="y" not in state.dims.lower()))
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
