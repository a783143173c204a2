"""A fitted function and its standard error on the data's own coordinates, NaN where it is not measured."""

from typing import Any

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.inference.maps.bands import Errors
from pdeid.inference.maps.design import Design
from pdeid.preparation.movie import Movie
from pdeid.weak_form.system import WeakForm

CURVE_POINTS = 101


def function_of(
    name: str, design: Design, theta: np.ndarray, errors: Errors, data: xr.Dataset
) -> tuple[xr.DataArray, xr.DataArray]:
    """`data` is the first repeat."""
    spline, place, forms = design.splines[name], design.places[name], [rows.form for rows in design.repeats]
    if (over := spline.over[0]) in (scales := forms[0].movie.scales):
        (level, spread), (knots,) = scales[over], spline.knots
        points = {over: np.linspace(knots.low, knots.high, CURVE_POINTS)}
        unit = {"units": unit} if (unit := data[over].attrs.get("units")) else {}
        coords = {over: xr.Variable(over, level + spread * points[over], unit)}
        shown = _reached(points[over], over, forms)
    else:
        points = {axis: fields.coordinate(data, axis) for axis in spline.over}
        coords = {axis: data[axis].variable for axis in spline.over if axis in data.coords}
        shown = np.any([_covered(form.movie, points) for form in forms], axis=0)
    values = spline.values(theta[place], points)
    variance, allowed, left = (spline.variances(one[place, place], points) for one in errors)
    order = [dim for dim in next(iter(data.values())).dims if dim in points]
    value, error = (
        xr.DataArray(one, coords, list(points), name).transpose(*order, ...)
        for one in (
            np.where(shown & (left < allowed), values, np.nan),
            np.sqrt(variance.clip(0)),
        )
    )
    return value, error


def _reached(points: np.ndarray, name: str, forms: list[WeakForm]) -> np.ndarray:
    """Which values a field takes, beyond those that only its noise reaches."""
    ends = []
    for form in forms:
        values, noise = form.movie.values[name][:, form.movie.valid], form.noise[name]
        own = np.array([values.min(), values.max()])
        ends.append(own + np.array([3, -3]) * np.sqrt(noise.point * noise.relative(own)))
    return (np.min(ends, axis=0)[0] <= points) & (points <= np.max(ends, axis=0)[1])


def _covered(movie: Movie, points: dict[str, np.ndarray]) -> np.ndarray:
    """Which of the points lie on the part of the field that a movie holds."""
    valid = np.broadcast_to(movie.valid, (1, *movie.valid.shape))
    covered: Any = valid.any(axis=tuple(n for n, axis in enumerate(movie.points) if axis not in points))
    for place, (axis, wanted) in enumerate(points.items()):
        own = movie.points[axis]
        index = np.interp(wanted, own, np.arange(len(own))).round().astype(int)
        within = (own[0] <= wanted) & (wanted <= own[-1])
        covered = covered.take(index, place, mode="clip") & within.reshape(
            -1, *[1] * (len(points) - place - 1)
        )
    return covered
