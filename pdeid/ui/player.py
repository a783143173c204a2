"""Movies side by side, played by the browser: the server sends each once."""

from typing import Any

import numpy as np
import param
import xarray as xr
from bokeh.palettes import Viridis256, interp_palette
from panel.custom import JSComponent

from pdeid.ui.layout import FILLING, web

# At most this much goes to the browser. Larger movies are thinned.
MAX_POINTS = 128
MAX_FRAMES = 250
MAX_BYTES = 1_500_000
# A field with more values is not read whole just to find its range: the values shown give it.
MAX_SCANNED = 5_000_000

LEVELS = 255  # One byte a point; the last value marks a hole.
SEQUENTIAL = interp_palette(Viridis256, LEVELS)
DIVERGING = interp_palette(("#2166ac", "#92c5de", "#f7f7f7", "#f4a582", "#b2182b"), LEVELS)


def movie(
    u: xr.DataArray, title: str = "", limits: tuple[float, float] | None = None, diverging: bool = False
) -> dict[str, Any]:
    """A field packed for `MoviePlayer.movies`. Call it in a job: a lazy field is read here.

    The colours span `limits`, by default the field's range, centred on zero if `diverging`.
    """
    u = u if "t" in u.dims else u.expand_dims("t")
    u = u.assign_coords({axis: u[axis] for axis in "txy"})  # An axis with no coordinate counts from 0.
    counts = {axis: min(u.sizes[axis], MAX_POINTS) for axis in "xy"}
    counts["t"] = min(u.sizes["t"], MAX_FRAMES, MAX_BYTES // (counts["x"] * counts["y"]))
    picks = {axis: _even_picks(_numbers(u[axis]), counts[axis]) for axis in "xy"}
    picks["t"] = np.argsort(u["t"].values)[np.linspace(0, u.sizes["t"] - 1, counts["t"]).round().astype(int)]
    shown = u.isel(picks).transpose("t", "y", "x")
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
        "colours": "".join(colour[1:7] for colour in (DIVERGING if diverging else SEQUENTIAL)),
        "times": _numbers(shown["t"]).tolist(),
        "time_unit": "s" if u["t"].dtype.kind in "mM" else str(u["t"].attrs.get("units", "")),
        "x": _axis(u["x"], counts["x"]),
        "y": _axis(u["y"], counts["y"]),
    }


def _range(values: np.ndarray) -> tuple[float, float]:
    known = values[np.isfinite(values)]
    return (float(known.min()), float(known.max())) if known.size else (0, 1)


def _numbers(coordinate: xr.DataArray) -> np.ndarray:
    values = coordinate.values
    if values.dtype.kind in "mM":
        return (values - values.min()) / np.timedelta64(1, "s")
    return values.astype(float)


def _even_picks(positions: np.ndarray, count: int) -> np.ndarray:
    """Indices of the points nearest to evenly spaced, ascending ones: pixels are even, a grid need not be."""
    even = np.linspace(positions.min(), positions.max(), count)
    return np.abs(even[:, None] - positions).argmin(axis=1)


def _axis(coordinate: xr.DataArray, count: int) -> dict[str, Any]:
    positions, units = _numbers(coordinate), coordinate.attrs.get("units")
    return {
        "label": f"{coordinate.name} ({units})" if units else coordinate.name,
        "low": float(positions.min()),
        "high": float(positions.max()),
        "count": count,
        "down": coordinate.attrs.get("positive") == "down",
    }


class MoviePlayer(JSComponent):
    """Plays `movies` in step, at up to 30 frames a second. One may drag over the first of them."""

    movies = param.List(doc="What `movie` returns, for each movie.")
    playing = param.Boolean(True)
    smooth = param.Boolean(False, doc="Blend between grid points, in place of square pixels.")
    tool: Any = param.Selector(objects=["none", "box", "brush"], doc="What dragging does.")
    box = param.List(doc="[x0, x1, y0, y1] in the field's coordinates, drawn on every movie; or empty.")
    stroke = param.List(doc="The [x, y] points of the brush's last stroke.")

    _esm = web("player.js")
    _stylesheets = [web("player.css")]  # noqa: RUF012

    def __init__(self, **params: Any) -> None:
        super().__init__(**FILLING | params)
