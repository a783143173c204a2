"""What all plots share. The colours are Okabe and Ito's, which colour-blind eyes can tell apart."""

from collections.abc import Iterable
from typing import Any

import holoviews.plotting.bokeh  # noqa: F401  (Registers the backend, as options need one.)
from bokeh.core.properties import value
from bokeh.models import BoxZoomTool, PanTool, ResetTool, SaveTool, Text, WheelZoomTool

from pdeid.plots.overrides import keep_legend

BLUE, ORANGE, GREEN, VERMILION, SKY, PINK = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7"
GREY = "#778496"  # Like the others, it reads on a light and on a dark ground.
CYCLE = (BLUE, ORANGE, GREEN, VERMILION, SKY, PINK)
FONT = "Helvetica, Arial, sans-serif"  # Bokeh names only the first, and Firefox falls back on a serif.
_LEGEND = ".bk-label { color: var(--pde-ink) !important; font-size: clamp(10px, 5cqw, 13px) !important; }"
_ZOOMING = (BoxZoomTool, PanTool, ResetTool, SaveTool, WheelZoomTool)


def frame(fixed_legend: bool = False, **options: Any) -> dict[str, Any]:
    """Options for a plot that fills its box and reads on a projector. Add `height` outside a box."""
    return {
        "responsive": True,
        "toolbar": None,
        "active_tools": [],
        "shared_axes": False,
        "fontsize": {"ticks": "13px", "labels": "13px", "legend": "13px", "title": "15px"},
        "hooks": [_plain, keep_legend] if fixed_legend else [_plain],
    } | options


def in_percent(share: float, decimals: int = 0) -> str:
    """A share of a count, as a number of percent. It takes more decimals rather than round to all or none."""
    while 0 < share < 1 and round(100 * share, decimals) in (0, 100):
        decimals += 1
    return f"{100 * share:.{decimals}f}"


def ticks(labels: Iterable[object]) -> list[tuple[int, str]]:
    return list(enumerate(map(str, labels)))


def _plain(plot: Any, _: object) -> None:
    figure = plot.state
    if figure.outline_line_color is None:  # Hooks run again at each update.
        return
    # WebGL only slows plots this small.
    figure.update(outline_line_color=None, output_backend="canvas")
    figure.tools = [tool for tool in figure.tools if not isinstance(tool, _ZOOMING)]
    for axis in figure.axis:
        axis.update(axis_label_text_font_style="normal", minor_tick_line_color=None, major_tick_in=0)
        axis.update(axis_label_text_font=FONT, major_label_text_font=FONT)
    for text in figure.select(Text):
        text.text_font = value(FONT)
    for grid in figure.grid:
        grid.grid_line_color = grid.grid_line_color and f"{GREY}40"
    for legend in figure.legend:
        legend.update(border_line_color=None, padding=2, margin=2, spacing=6, click_policy="none")
        legend.label_text_font = FONT
        legend.update(background_fill_alpha=0, glyph_width=14, label_standoff=3, stylesheets=[_LEGEND])
