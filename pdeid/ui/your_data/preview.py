"""The whole file, on which the user drags a crop or the level region."""

from typing import Any

import panel as pn
from panel.viewable import Viewable

from pdeid.errors import InputError
from pdeid.readers import parse_box, parse_span
from pdeid.ui.layout import share
from pdeid.ui.parts import card
from pdeid.ui.player import MoviePlayer
from pdeid.ui.tab import follow
from pdeid.ui.your_data import words
from pdeid.ui.your_data.state import YourDataState
from pdeid.ui.your_data.work import Preview


def preview_card(state: YourDataState) -> Viewable:
    player = MoviePlayer()
    target = pn.widgets.RadioButtonGroup(options=["region", "level"], margin=0)
    prompt = pn.pane.HTML("Drag to set", css_classes=["soft"], margin=(0, 8, 0, 0), align="center")
    tools = pn.Row(prompt, target, margin=(6, 0, 0, 0))

    def box() -> list[float]:
        if not (axes := _axes(state.preview)):
            return []
        try:
            spans = parse_box(getattr(state, target.value) or None, "region", (1, 2, 3))
            if "t" in axes and target.value == "region" and state.frames:
                spans["t"] = parse_span(state.frames, "frames")
        except InputError:
            return []
        kept = [range(state.preview.sizes[axis])[spans.get(axis, slice(None))] for axis in axes]
        return [end for indices in kept for end in (indices[0], indices[-1])] if spans and all(kept) else []

    def dragged(event: Any) -> None:
        """On a kymograph, the box's height is the frames."""
        if (axes := _axes(state.preview)) and event.new != box():
            across, up = _spans(event.new, state.preview) if event.new else ("", "")
            if "t" in axes:
                state.param.update(
                    {target.value: across} | ({"frames": up} if target.value == "region" else {})
                )
            else:
                along_z = getattr(state, target.value).split(",")[2:]
                setattr(state, target.value, ",".join([across, up, *along_z]) if across else "")

    def show() -> None:
        tools.visible = state.preview is None or bool(_axes(state.preview))
        movies = state.preview.movies if state.preview else []
        player.param.update(movies=movies, tool="box" if tools.visible else "none")

    follow(state, ["preview"], show)
    follow(state, ["preview", "region", "level", "frames"], lambda: player.param.update(box=box()))
    target.param.watch(lambda _: player.param.update(box=box()), "value")
    player.param.watch(dragged, "box")
    note = pn.bind(words.size, state.param.preview, state.param.u)
    return card("Preview", player, tools, note=note, styles=share(9, stacked=400))


def _axes(preview: Preview | None) -> list[str]:
    """Those of the first picture. A curve has none to drag along."""
    first = preview.movies[0] if preview else {}
    return [first[side]["name"] for side in "xy"] if "levels" in first else []


def _spans(box: list[float], preview: Preview) -> list[str]:
    """A dragged box as indices. The preview is thinned, so its last point stands for the file's last."""
    spans = []
    for side, (low, high) in zip("xy", (box[:2], box[2:]), strict=True):
        axis = preview.movies[0][side]
        spans.append(
            f"{round(low)}:{preview.sizes[axis['name']] if high >= axis['high'] else round(high) + 1}"
        )
    return spans
