"""A field, its replay and its residual as HoloViews plots."""

from collections.abc import Iterable
from typing import Any

import holoviews as hv
import numpy as np
import xarray as xr

from pdeid.plots.panels import SEQUENTIAL, Band, Curves, Panel, Picture, arrow_columns, aspect, evenly, label
from pdeid.plots.style import BLUE, CYCLE, ORANGE, frame

SIDE = 225  # Pixels: three pictures with their scales fit across a page.


def frame_plot(
    picture: xr.DataArray, title: str, limits: tuple[float, float], colours: str = SEQUENTIAL
) -> hv.Image:
    """One frame, over x and y."""
    return drawn(Picture(title, picture.transpose("x", "y"), limits, colours))


def drawn(panel: Panel) -> Any:
    if isinstance(panel, Picture):
        return _image(panel) * _arrows(panel) if panel.arrows else _image(panel)
    return _curves(panel) if isinstance(panel, Curves) else _band(panel)


def layout(rows: Iterable[Iterable[Panel]]) -> hv.Layout:
    plots = [plot for row in rows for plot in [*map(drawn, row), hv.Empty(), hv.Empty()][:3]]
    return hv.Layout(plots).cols(3).opts(shared_axes=False, toolbar=None)


def _image(panel: Picture) -> hv.Image:
    """Image rows run downwards, as they do in the file."""
    picture = evenly(panel.values)
    across, up = (picture[dim] for dim in picture.dims)
    shape = aspect(picture)
    return hv.Image((across.values, up.values, picture.values.T.astype(np.float32)), vdims="u").opts(
        **frame(
            responsive=False,
            frame_width=round(SIDE * min(1, shape)),
            frame_height=round(SIDE / max(1, shape)),
        ),
        title=panel.title,
        xlabel=label(across),
        ylabel=label(up),
        invert_yaxis=up.attrs.get("positive") == "down",
        cmap=panel.colours,
        clim=panel.limits,
        colorbar=True,
        clabel="",
        colorbar_opts={"width": 10},
        xticks=4,
    )


def _curves(panel: Curves) -> hv.Overlay:
    plots = []
    for (name, points), colour in zip(panel.points.items(), CYCLE, strict=False):
        along = points[points.dims[0]]
        dots = hv.Scatter((along.values, points.values), label=name or "data" * bool(panel.lines))
        plots.append(dots.opts(color=colour if name else BLUE, size=5 if points.size < 60 else 3, alpha=0.7))
        if name in panel.lines:
            line = hv.Curve((along.values, panel.lines[name].values), label=name or "replay")
            plots.append(line.opts(color=colour if name else ORANGE))
    return hv.Overlay(plots).opts(
        **frame(responsive=False, frame_width=SIDE + 30, frame_height=SIDE),
        title=panel.title,
        xlabel=label(along),
        ylabel="",
        xticks=4,
        legend_position="bottom",
        legend_cols=2,
    )


def _arrows(panel: Picture) -> hv.VectorField:
    x, y, across, up = arrow_columns(panel)
    field = hv.VectorField((x, y, np.arctan2(up, across), np.hypot(across, up)))
    return field.opts(magnitude=hv.dim("Magnitude"), rescale_lengths=False, color="black", line_width=1.5)


def _band(panel: Band) -> hv.Overlay:
    """Each stretch that is measured has a band of its own."""
    along, known = panel.line[panel.line.dims[0]], panel.line.notnull().values
    stretches = np.split(np.arange(len(known)), np.flatnonzero(np.diff(known)) + 1)
    bands = [
        hv.Area((along.values[own], panel.low.values[own], panel.high.values[own]), vdims=["y", "high"])
        for own in stretches
        if known[own[0]]
    ]
    line = hv.Curve((along.values, panel.line.values)).opts(color=BLUE)
    return hv.Overlay([*(band.opts(color=BLUE, alpha=0.25, line_alpha=0) for band in bands), line]).opts(
        **frame(responsive=False, frame_width=SIDE + 30, frame_height=SIDE),
        title=panel.title,
        xlabel=label(along),
        ylabel="",
        xticks=4,
    )
