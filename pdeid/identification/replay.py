"""A found equation, simulated from the field's own start and edges."""

import math
from functools import partial

import numpy as np
import xarray as xr
from scipy import ndimage

from pdeid import fields
from pdeid.equations import Coefficients
from pdeid.errors import InputError
from pdeid.identification.excerpt import Excerpt, excerpt, ordered
from pdeid.identification.result import Identification
from pdeid.identification.survey import wave_count
from pdeid.preparation.gaps import filled
from pdeid.simulation.problem import Drive, Problem
from pdeid.simulation.solver import solve

LEAST_POINTS = 80  # along a side of the solver's grid
MOST_REFINEMENT = 16
MOST_COURSES = 12
CELL_PECLET = 1.5


def replay(found: Identification) -> xr.Dataset:
    if found.coefficients is None or found.data is None:
        raise InputError(f"There is no equation to replay. {found.reason}")
    part = excerpt(ordered(found.data), whole=True)
    shown = ~np.isnan(part.values).all(axis=(1, 2))
    t, x, y = part.t[shown], *(np.linspace(along[0], along[-1], len(along)) for along in (part.x, part.y))
    data = _on_grid(part.values[shown], part, x, y)

    level, spread = np.nanmean(data, dtype=float), np.nanstd(data, dtype=float)
    standard = ((data - level) / spread).astype(np.float32)
    simulated = level + spread * _simulated(Coefficients(**found.coefficients), standard, t, x, y).astype(
        data.dtype
    )
    simulated = np.where(np.isnan(data), np.nan, simulated)
    difference = simulated - data

    movies = {"data": data, "replay": simulated, "difference": difference}
    result = xr.Dataset(
        {name: (fields.MOVIE_AXES, movie) for name, movie in movies.items()}, {"t": t, "x": x, "y": y}
    )
    for axis in set(fields.MOVIE_AXES) & set(found.data.dims):
        unit = fields.unit(found.data, axis)
        result[axis].attrs = found.data[axis].attrs | ({"units": unit} if unit else {})
    result["error"] = float(np.sqrt(np.nanmean((difference / spread) ** 2)))
    return result if "t" in found.data.dims else result.squeeze("t", drop=True)


def _on_grid(values: np.ndarray, part: Excerpt, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """The solver needs even spacing."""
    if max(np.abs(x - part.x).max() / (x[1] - x[0]), np.abs(y - part.y).max() / (y[1] - y[0])) < 0.01:
        return values
    return (
        xr.DataArray(values, dims=fields.MOVIE_AXES, coords={"x": part.x, "y": part.y})
        .interp(x=x, y=y)
        .values
    )


def _simulated(
    coefficients: Coefficients, data: np.ndarray, t: np.ndarray, x: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The equation holds where a point and its neighbours always have data; the rest follow the data."""
    data = filled(data, (x, y))
    valid = ~np.isnan(data).any(axis=0)
    if ndimage.binary_erosion(valid).sum() < valid.size / 2:
        data = filled(data, (x, y), boldly=True)
        valid = ~np.isnan(data).any(axis=0)
    nearest = ndimage.distance_transform_edt(~valid, return_distances=False, return_indices=True)
    continued = data[:, nearest[0], nearest[1]]

    dx, dy = x[1] - x[0], y[1] - y[0]
    peclet = max(abs(coefficients.bx) * dx, abs(coefficients.by) * dy) / coefficients.c
    refine = min(math.ceil(max(peclet / CELL_PECLET, LEAST_POINTS / max(valid.shape))), MOST_REFINEMENT)
    nodes = np.mgrid[: (len(x) - 1) * refine + 1, : (len(y) - 1) * refine + 1] / refine

    def fine(frame: np.ndarray, order: int = 3) -> np.ndarray:
        return ndimage.map_coordinates(frame, nodes, output=float, order=order, mode="nearest")

    free = ndimage.binary_erosion(fine(valid.astype(float), order=1) > 0.999)
    held = ndimage.binary_dilation(free) & ~free
    posed = partial(Problem, coefficients, dx / refine, dy / refine, free=free)
    if coefficients.e or coefficients.d:
        edges = np.array([ndimage.map_coordinates(frame, nodes[:, held], order=1) for frame in continued])
        velocity = fine(_first_velocity(continued, t)) if coefficients.e else None
        problem = posed(
            fine(continued[0]), velocity=velocity, drive=Drive(np.flatnonzero(held), t - t[0], edges)
        )
        movie = solve(problem, t - t[0], refine, np.float32)
    else:
        courses = _courses(continued)
        settled = [
            solve(posed(fine(frame)), t[:1], refine)[0] for frame in np.tensordot(courses, continued, axes=1)
        ]
        movie = np.tensordot(courses.T, settled, axes=1)
    return np.where(free[::refine, ::refine], movie, data)


def _courses(data: np.ndarray) -> np.ndarray:
    """Orthonormal time courses that span a steady field's edges, so that a few solutions serve all frames."""
    sampled = data[:, ::4, ::4].reshape(len(data), -1).astype(float)
    courses, strengths, _ = np.linalg.svd(sampled - sampled.mean(axis=0), full_matrices=False)
    strong = strengths > 3 * np.median(strengths) + 1e-3 * np.sqrt(sampled.size)
    return np.vstack([np.full(len(data), len(data) ** -0.5), courses.T[strong][:MOST_COURSES]])


def _first_velocity(data: np.ndarray, t: np.ndarray) -> np.ndarray:
    """The slope at the start of a polynomial through about a third of the shortest period."""
    series = np.moveaxis(data, 0, -1)
    frames = max(5, int(len(t) / wave_count(series, series) / 3))
    span = t[frames - 1] - t[0]
    powers = np.vander((t[:frames] - t[0]) / span, 5, increasing=True)
    return np.tensordot(np.linalg.pinv(powers)[1] / span, data[:frames], axes=1)
