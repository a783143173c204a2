"""Movies side by side, played by the browser: the server sends each once."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import param
import xarray as xr
from bokeh.palettes import Purples9, Viridis256, interp_palette
from panel.custom import JSComponent

from pdeid.fields import seconds
from pdeid.plots import panels
from pdeid.plots.style import BLUE, CYCLE, ORANGE
from pdeid.ui.layout import FILLING, web

# At most this much goes to the browser. Larger movies are thinned.
MAX_POINTS = 128
KYMOGRAPH_POINTS = 512
MAX_FRAMES = 250
MAX_BYTES = 1_500_000
# A field with more values is not read whole just to find its range: the values shown give it.
MAX_SCANNED = 5_000_000

LEVELS = 255  # One byte a point; the last value marks a hole.
SEQUENTIAL = interp_palette(Viridis256, LEVELS)
DIVERGING = interp_palette(("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b"), LEVELS)
PALETTES = {
    panels.SEQUENTIAL: SEQUENTIAL,
    panels.DIVERGING: DIVERGING,
    panels.SPEED: interp_palette(("#ffff66", "#008066"), LEVELS),
    panels.DOUBT: interp_palette(Purples9[::-1], LEVELS),
}


def movie(
    u: xr.DataArray,
    title: str = "",
    limits: tuple[float, float] | None = None,
    diverging: bool = False,
    axes: Sequence[Hashable] = "xy",
    most_bytes: int = MAX_BYTES,
) -> dict[str, Any]:
    """A field packed for `MoviePlayer.movies`. Call it in a job: a lazy field is read here.

    The colours span `limits`, by default the field's range, centred on zero if `diverging`.
    The `axes` run across and up. With t among them the picture stands still, as a kymograph.
    """
    (across, up), along = axes, "frame" if "t" in axes else "t"
    u = u if along in u.dims else u.expand_dims(along)
    u = u.assign_coords({axis: u[axis] for axis in u.dims})  # An axis with no coordinate counts from 0.
    counts = {axis: min(u.sizes[axis], KYMOGRAPH_POINTS if "t" in axes else MAX_POINTS) for axis in axes}
    frames = min(u.sizes[along], MAX_FRAMES, max(most_bytes // (counts[across] * counts[up]), 1))
    picks = {axis: _even_picks(seconds(u[axis]), counts[axis]) for axis in axes}
    picks[along] = np.argsort(u[along].values)[np.linspace(0, u.sizes[along] - 1, frames).round().astype(int)]
    shown = u.isel(picks).transpose(along, up, across)
    values = np.asarray(shown, dtype=float)
    known = np.isfinite(values)
    low, high = limits or _range(u.values if u.size <= MAX_SCANNED else values)
    if diverging:
        high = max(abs(low), abs(high))
        low = -high
    shares = (values - low) / (high - low) if high > low else np.full_like(values, 0.5)
    levels = np.where(known, np.rint(shares.clip(0, 1) * (LEVELS - 1)), LEVELS).astype(np.uint8)
    return {
        "title": title,
        "levels": levels.tobytes(),
        "limits": [float(low), float(high)],
        "colours": _joined(DIVERGING if diverging else SEQUENTIAL),
        "times": seconds(shown[along]).tolist(),
        "time_unit": "s" if u[along].dtype.kind in "mM" else str(u[along].attrs.get("units", "")),
        "x": _axis(u[across], counts[across]),
        "y": _axis(u[up], counts[up]),
    }


def still(panel: panels.Panel) -> dict[str, Any]:
    """A panel of a figure, packed to stand among the movies."""
    if isinstance(panel, panels.Picture):
        packed = movie(panel.values, panel.title, panel.limits, axes=panel.values.dims)
        arrows = panels.arrow_columns(panel).T if panel.arrows else np.empty(0)
        return packed | {"colours": _joined(PALETTES[panel.colours]), "arrows": _floats(arrows)}
    if isinstance(panel, panels.Band):
        series = [("band", "", BLUE, (panel.low, panel.high)), ("line", "", BLUE, (panel.line,))]
    else:
        series = []
        for (name, points), colour in zip(panel.points.items(), CYCLE, strict=False):
            series.append(("dots", name or "data" * bool(panel.lines), colour, (points,)))
            if name in panel.lines:
                series.append(
                    ("line", "replay" * (not name), colour if name else ORANGE, (panel.lines[name],))
                )
    curves = [one for *_, own in series for one in own]
    along, (low, high) = curves[0][curves[0].dims[0]], _range(np.concatenate(curves))
    low = 0 if 0 < low < high / 10 else low
    every = slice(None, None, -(-along.size // KYMOGRAPH_POINTS))
    return {
        "title": panel.title,
        "limits": [low, high],
        "times": [0],
        "x": _axis(along, MAX_POINTS),
        "y": {"name": "", "label": "", "low": low, "high": high, "count": 20},
        "positions": _floats(along[every]),
        "series": [
            {"kind": kind, "name": name, "colour": colour, "values": [_floats(one[every]) for one in own]}
            for kind, name, colour, own in series
        ],
    }


def _floats(values: Any) -> bytes:
    return np.asarray(values, "<f8").tobytes()


def _joined(palette: Sequence[str]) -> str:
    return "".join(colour[1:7] for colour in palette)


def _range(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return (float(known.min()), float(known.max())) if known.size else (0, 1)


def _even_picks(positions: np.ndarray, count: int) -> np.ndarray:
    """Indices of the points nearest to evenly spaced, ascending ones: pixels are even, a grid need not be."""
    even, order = np.linspace(positions.min(), positions.max(), count), np.argsort(positions)
    return order[np.interp(even, positions[order], range(len(order))).round().astype(int)]


def _axis(coordinate: xr.DataArray, count: int) -> dict[str, Any]:
    positions, units = seconds(coordinate), coordinate.attrs.get("units")
    return {
        "name": coordinate.name,
        "label": f"{coordinate.name} ({units})" if units else coordinate.name,
        "low": float(positions.min()),
        "high": float(positions.max()),
        "count": count,
        "down": coordinate.attrs.get("positive") == "down",
    }


class MoviePlayer(JSComponent):
    """Plays `movies` in step, at up to 30 frames a second. One may drag over the first of them."""

    movies = param.List(doc="What `movie` or `still` returns, for each.")
    columns = param.Integer(0, doc="How many stand in a row. With 0, as many as makes them largest.")
    playing = param.Boolean(True)
    enlarges = param.Boolean(False, doc="Whether a button fills the screen with it.")
    smooth = param.Boolean(False, doc="Blend between grid points, in place of square pixels.")
    tool: Any = param.Selector(objects=["none", "box", "brush"], doc="What dragging does.")
    box = param.List(
        doc="[x0, x1, y0, y1] in the field's coordinates, drawn on each like the first; or empty."
    )
    stroke = param.List(doc="The [x, y] points of the brush's last stroke.")

    _esm = web("player.js")
    _stylesheets = [web("player.css")]  # noqa: RUF012

    def __init__(self, **params: Any) -> None:
        super().__init__(**FILLING | params)
