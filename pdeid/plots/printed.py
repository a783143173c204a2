"""The same panels as a figure for a paper, drawn by Matplotlib."""

import io
import threading
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure

from pdeid.plots.panels import Band, Curves, Panel, Picture, arrow_columns, aspect, evenly, label

FORMATS = ("pdf", "svg", "png")
WIDTH = 7.0  # inches: two columns of a journal
# Okabe and Ito's colours. Text stays text, in fonts that publishers accept.
_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#56b4e9", "#cc79a7")
_STYLE: Any = {
    "font.size": 7,
    "axes.titlesize": 7,
    "axes.linewidth": 0.6,
    "axes.formatter.limits": (-3, 4),
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "text.usetex": False,
    "axes.titlelocation": "left",
}
_drawing = threading.Lock()  # Matplotlib's style and its typesetter are the whole process's.


def printed(rows: Sequence[Sequence[Panel]], equations: Sequence[str], kind: str) -> bytes:
    """A file of one of the FORMATS, under a heading of `equations` in LaTeX."""
    columns = max(map(len, rows))
    with _drawing, rc_context(_STYLE):
        figure = Figure(
            (WIDTH * max(columns, 1.5) / 3, 2.05 * len(rows) + 0.25 * len(equations)), layout="constrained"
        )
        figure.suptitle(
            "\n".join(f"${one}$" for one in equations),
            fontsize=9 if len(max(equations, key=len)) < 200 else 6,
        )
        places = ((r * columns + c + 1, panel) for r, row in enumerate(rows) for c, panel in enumerate(row))
        for letter, (place, panel) in zip(ascii_lowercase * 2, places, strict=False):
            axes = figure.add_subplot(len(rows), columns, place)
            title = panel.title.replace(", ", "\n", 1) if len(panel.title) > 24 else panel.title
            axes.set_title(f"({letter}) {title}", pad=10)
            _DRAWERS[type(panel)](axes, panel)
            axes.locator_params(nbins=4)
        figure.savefig(file := io.BytesIO(), format=kind, dpi=300, bbox_inches="tight")
    return file.getvalue()


def _image(axes: Any, panel: Picture) -> None:
    picture = evenly(panel.values)
    across, up = (picture[dim] for dim in picture.dims)
    low, high = panel.limits
    # One embedded image, not a shape for each point.
    mesh = axes.pcolormesh(
        across, up, picture.values.T, cmap=panel.colours, vmin=low, vmax=high, rasterized=True
    )
    if panel.arrows:
        axes.quiver(
            *arrow_columns(panel),
            angles="xy",
            scale_units="xy",
            scale=1,
            pivot="middle",
            width=0.006,
        )
    axes.set(xlabel=label(across), ylabel=label(up), box_aspect=1 / aspect(picture))
    if up.attrs.get("positive") == "down":
        axes.invert_yaxis()
    axes.figure.colorbar(mesh, cax=axes.inset_axes((1.04, 0, 0.05, 1))).ax.yaxis.set_offset_position("left")


def _curves(axes: Any, panel: Curves) -> None:
    for (name, points), colour in zip(panel.points.items(), _COLOURS, strict=False):
        along = points[points.dims[0]]
        axes.plot(along, points, "o", color=colour, ms=2, mew=0, alpha=0.7, label=None if name else "data")
        if name in panel.lines:
            axes.plot(
                along, panel.lines[name], color=colour if name else _COLOURS[1], lw=1, label=name or "replay"
            )
    axes.set_xlabel(label(along))
    axes.spines[["top", "right"]].set_visible(False)
    if panel.lines:
        axes.legend(fontsize=5.5, handlelength=1, labelspacing=0.2, framealpha=0.7, edgecolor="none")


def _band(axes: Any, panel: Band) -> None:
    along = panel.line[panel.line.dims[0]]
    axes.fill_between(along, panel.low, panel.high, color=_COLOURS[0], alpha=0.25, lw=0)
    axes.plot(along, panel.line, color=_COLOURS[0], lw=1)
    axes.set_xlabel(label(along))
    axes.spines[["top", "right"]].set_visible(False)


_DRAWERS: dict[type, Any] = {Picture: _image, Curves: _curves, Band: _band}
