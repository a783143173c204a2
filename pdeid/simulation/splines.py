"""Carrying values from one set of points to another: filled in, interpolated, or freed of their noise."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import xarray as xr
from scipy import ndimage
from scipy.interpolate import BSpline, PchipInterpolator, make_interp_spline

MOST_SPLINES = 400
_DEGREE = 5


@dataclass(frozen=True)
class Curve:
    """A function of the field, in cubic pieces that never overshoot. It is level past its ends."""

    pieces: PchipInterpolator

    @classmethod
    def through(cls, values: xr.DataArray) -> "Curve":
        (dim,) = values.dims
        values = values.assign_coords({dim: values[dim]}).dropna(dim).sortby(dim).drop_duplicates(dim)
        points = ([0, 1], [values.item()] * 2) if values.size == 1 else (values[dim], values)
        return cls(PchipInterpolator(*points))

    def __call__(self, u: np.ndarray, order: int = 0) -> np.ndarray:
        within = u.clip(*self.pieces.x[[0, -1]])
        return self.pieces(within, order) * (not order or u == within)


def nearest_filled(values: np.ndarray, missing: np.ndarray) -> np.ndarray:
    """With the nearest other value at each `missing` place. That mask covers the last axes."""
    if not missing.any():
        return values
    return values[
        (..., *ndimage.distance_transform_edt(missing, return_distances=False, return_indices=True))
    ]


def resampled(
    values: np.ndarray, old: Iterable[np.ndarray], new: Iterable[np.ndarray], degree: int | None = 3
) -> np.ndarray:
    """From the `old` points along each of the last axes to the `new`. It levels off beyond the ends.

    degree: that of the spline, or None for a cubic that never overshoots, as a spline does at a jump.
    """
    for axis, (given, wanted) in zip((-1, -2, -3, -4), [*zip(old, new, strict=True)][::-1], strict=False):
        nearest = np.interp(wanted, given, range(len(given))).round().astype(int)
        if len(given) == 1:
            values = values.repeat(len(wanted), axis)
        elif len(given) == len(wanted) and np.abs(given - wanted).max() < 0.011 * np.diff(given).mean():
            continue
        elif np.abs(given[nearest] - wanted).max() < 1e-9 * np.ptp(given):
            values = values.take(nearest, axis)
        elif degree is None:
            values = PchipInterpolator(given, values, axis)(wanted.clip(given[0], given[-1]))
        else:
            within = wanted.clip(2 * given[0] - given[1], 2 * given[-1] - given[-2])
            values = make_interp_spline(given, values, min(degree, len(given) - 1), axis=axis)(within)
    return values


def sites(points: np.ndarray, count: int) -> np.ndarray:
    """`count` places from the first point to the last, dense where the points are."""
    return np.interp(np.linspace(0, len(points) - 1, count), np.arange(len(points)), points)


def basis(points: np.ndarray, count: int) -> BSpline:
    """Splines, side by side along a last axis, each of which is 1 at its own site and 0 at the others."""
    return make_interp_spline(sites(points, count), np.eye(count), min(_DEGREE, count - 1))


def splines_needed(points: np.ndarray, lines: np.ndarray) -> int:
    """How many follow the signal in `lines` (point, line) but not its noise, by cross-validation."""
    size = len(points)
    if size < 10:
        return size
    lines = lines[:, :: max(1, lines.shape[1] // 200) | 1].astype(float)
    counts = np.unique(np.geomspace(4, min(0.75 * size, MOST_SPLINES), 11).astype(int))
    scores = []
    for count in counts:
        design = basis(points, count)(points)
        left = lines - design @ np.linalg.solve(design.T @ design, design.T @ lines)
        scores.append(np.vdot(left, left) / (size - count) ** 2)
    # If the most are also the best, there is no noise to speak of.
    return size if np.argmin(scores) == len(counts) - 1 else int(counts[np.argmin(scores)])


def denoised(values: np.ndarray, points: Iterable[np.ndarray]) -> np.ndarray:
    """The least-squares spline along every axis. Unlike a blur, it is unbiased up to the edges."""
    smooth = values.astype(float)
    for axis, along in enumerate(points):
        count = splines_needed(along, np.moveaxis(values, axis, 0).reshape(len(along), -1))
        if count < len(along):
            span = np.linalg.qr(basis(along, count)(along)).Q
            smooth = np.moveaxis(np.tensordot(span, np.tensordot(span, smooth, (0, axis)), 1), 0, axis)
    return smooth


def in_time(t: np.ndarray, frames: np.ndarray, degree: int = 3) -> BSpline:
    """A function of time, and of the order of its derivative, through the frames."""
    if len(t) == 1:
        return BSpline([t[0], t[0] + 1], frames, 0)
    return make_interp_spline(t, frames, min(degree, len(t) - 1))
