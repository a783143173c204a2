"""A law simulated from the data's own start, with its edges and the rims of its holes following the data."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from scipy import ndimage

from pdeid import fields
from pdeid.equations import Coefficients
from pdeid.equations.law import Law
from pdeid.equations.modes import HELD
from pdeid.errors import InputError
from pdeid.simulation.eight import coefficients_of
from pdeid.simulation.grid import Grid, even_nodes
from pdeid.simulation.lines import Lines, degenerate
from pdeid.simulation.problem import Drive, Problem
from pdeid.simulation.recording import Recording
from pdeid.simulation.solver import solve
from pdeid.simulation.splines import in_time, resampled
from pdeid.simulation.stepping import MOST_SECONDS
from pdeid.simulation.system import System

# Along a side, by the number of axes: what the data are averaged down to, and the least that a solver gets.
POINTS, LEAST_NODES = {1: 1024, 2: 128, 3: 32}, {1: 200, 2: 32, 3: 16}
KERNEL_POINTS, KERNEL_NODES = 64, 80
FRAMES = 1024
OPENING = slice(60)  # the frames from which a start is estimated
MOST_REFINEMENT = 16
MOST_COURSES = 12
CELL_PECLET = 1.5
TOLERANCE = 1e-4


def replay(law: Law, values: Mapping[str, Any], u: xr.Dataset) -> xr.Dataset:
    system = System.of(law, values, u, averaged_inputs(law, u))
    coefficients = coefficients_of(system.law)
    recording = Recording.of(
        u[list(law.fields)], KERNEL_POINTS if coefficients else POINTS[len(law.space)], FRAMES
    )
    if len(recording.t) == 1 and not system.steady:
        raise InputError("There is only one frame with data, so there is nothing to replay.")
    with np.errstate(all="ignore"):
        if coefficients and (movie := _by_kernels(coefficients, recording)) is not None:
            movies = {law.fields[0]: movie}
        else:
            movies = _by_lines(system, recording)

    data = np.array(list(recording.movies.values()))
    simulated = np.where(np.isnan(data), np.nan, np.array([movies[name] for name in law.fields], data.dtype))
    difference = simulated - data
    shares = [
        np.nanmean(np.square(wrong / (np.nanstd(one, dtype=float) or 1)))
        for wrong, one in zip(difference, data, strict=True)
    ]
    dims = ("field", "t", *law.space)
    result = xr.Dataset(
        {
            "data": (dims, data),
            "replay": (dims, simulated),
            "difference": (dims, difference),
            "error": math.sqrt(np.mean(shares)),
        },
        {"field": list(law.fields), "t": recording.t, **recording.points},
    )
    for axis in fields.axes_of(u):
        unit = fields.unit(u, axis)
        result[axis].attrs = u[axis].attrs | ({"units": unit} if unit else {})
    return result.squeeze(["field"] * (len(data) == 1) + ["t"] * ("t" not in u.dims), drop=True)


def averaged_inputs(law: Law, u: xr.Dataset) -> dict[str, xr.DataArray]:
    measured = (name for name in law.inputs if name in u)
    return {name: Recording.of(u[[name]], POINTS[len(law.space)], FRAMES).labelled(name) for name in measured}


def _by_lines(system: System, recording: Recording) -> dict[str, np.ndarray]:
    t, points = recording.t, recording.points
    factor = max(
        2 if len(points) == 1 else 1, math.ceil(LEAST_NODES[len(points)] / max(recording.valid.shape))
    )
    nodes = {axis: even_nodes(along, factor) for axis, along in points.items()}
    inside = resampled(recording.valid * 1.0, points.values(), nodes.values(), 1) > 0.999
    movies, floors = recording.states(system)

    def on_nodes(frames: np.ndarray, degree: int | None) -> np.ndarray:
        fine = resampled(frames, points.values(), nodes.values(), degree)
        return np.maximum(fine.reshape(*frames.shape[:2], -1), floors)

    narrow = degenerate(system, nodes, on_nodes(movies[:1], 1)[0], t[0]) or (
        system.steady and len(nodes) == 3
    )
    reach = 1 if narrow and system.order <= 2 else 4 if len(nodes) == 1 else 2 if system.order == 2 else 3
    grid, fine = Grid(nodes, inside, HELD, reach), on_nodes(movies, None if narrow else 5)
    # The rim holds every stencil whole and, past second order, two of the data's points.
    free = grid.deeper_than(max(reach, factor + 1 if system.order > 2 else 1)) if system.order else inside
    if not free.any():
        raise InputError("Every point with data lies near an edge or a hole, so there is nothing to replay.")
    rim = np.flatnonzero(grid.near(free) & ~free)
    lines = Lines(
        system, grid, free, fine[0], t[0], None if system.steady else (rim, in_time(t, fine[..., rim]))
    )
    states = (
        lines.settled(fine, t) if system.steady else lines.run(fine[0], t, TOLERANCE, MOST_SECONDS / 3)[0]
    )
    solved = resampled(free * 1.0, nodes.values(), points.values(), 1) > 0.999
    replayed = {}
    for name, movie in lines.movies(np.where(free.ravel(), states, fine), t).items():
        movie = resampled(movie, nodes.values(), points.values())
        replayed[name] = np.where(solved, movie, recording.movies[name])
    return replayed


def _by_kernels(coefficients: Coefficients, recording: Recording) -> np.ndarray | None:
    """None if the flow is too fast for them."""
    (name,), t, points = recording.movies, recording.t - recording.t[0], recording.points
    dx, dy = (np.ptp(along) / (len(even_nodes(along)) - 1) for along in points.values())
    peclet = max(abs(coefficients.bx) * dx, abs(coefficients.by) * dy) / coefficients.c
    refine = math.ceil(max(peclet / CELL_PECLET, KERNEL_NODES / max(recording.valid.shape)))
    if refine > MOST_REFINEMENT:
        return None
    even, nodes = ([even_nodes(along, factor) for along in points.values()] for factor in (1, refine))
    fine = partial(resampled, old=points.values(), new=nodes)
    level = recording.whole(name).mean(dtype=float)
    data = recording.whole(name) - level

    free = ndimage.binary_erosion(fine(recording.valid * 1.0, degree=1) > 0.999)
    posed = partial(Problem, coefficients, dx / refine, dy / refine, free=free)
    if coefficients.e or coefficients.d:
        rim = ndimage.binary_dilation(free) & ~free
        places = [
            np.interp(own[k], along, range(len(along)))
            for own, k, along in zip(nodes, np.nonzero(rim), points.values(), strict=True)
        ]
        edges = np.array([ndimage.map_coordinates(frame, places, order=1, mode="nearest") for frame in data])
        opening = in_time(t[OPENING], recording.smooth(name, OPENING) - level, 5 if coefficients.e else 1)
        drive = Drive(np.flatnonzero(rim), t, edges)
        velocity = fine(opening(0.0, 1)) if coefficients.e else None
        movie = solve(posed(fine(opening(0.0)), velocity=velocity, drive=drive), t, refine)
    else:
        courses = _courses(data)
        settled = [solve(posed(fine(frame)), t[:1], refine)[0] for frame in np.tensordot(courses, data, 1)]
        movie = np.tensordot(courses.T, settled, 1)
    solved = resampled(free[::refine, ::refine] * 1.0, even, points.values(), 1) > 0.999
    return np.where(solved, level + resampled(movie, even, points.values()), recording.movies[name])


def _courses(data: np.ndarray) -> np.ndarray:
    """Orthonormal time courses that span a steady field's edges, so that a few solutions serve all frames."""
    sampled = data[:, ::4, ::4].reshape(len(data), -1).astype(float)
    courses, strengths, _ = np.linalg.svd(sampled - sampled.mean(axis=0), full_matrices=False)
    strong = strengths > 3 * np.median(strengths) + 1e-3 * np.linalg.norm(sampled)
    return np.vstack([np.full(len(data), len(data) ** -0.5), courses.T[strong][:MOST_COURSES]])
