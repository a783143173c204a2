"""A fit with unknown functions as a Model: maps on the data's own coordinates, with their bands."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.equations.dimensions import dimensions
from pdeid.equations.law import Law
from pdeid.inference import tolerances
from pdeid.inference.examination import notes_on
from pdeid.inference.maps.bands import FIXED_TO, covariance_of, ignorance_of
from pdeid.inference.maps.estimation import estimate
from pdeid.inference.maps.regression import Regression
from pdeid.inference.maps.splines import Spline
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.scales import natural_sizes
from pdeid.preparation.movie import Movie
from pdeid.weak_form.system import WeakForm

Z = 1.959964  # standard errors in a 95% band
CURVE_POINTS = 101


def fit_with_maps(text: str, law: Law, measurement: Measurement, forms: Sequence[WeakForm]) -> Model:
    """`fit`, for a law that has unknown functions."""
    return model_of(text, estimate(law, forms, natural_sizes(law, measurement.repeats)), measurement)


def model_of(text: str, fit: Regression, measurement: Measurement) -> Model:
    design, law = fit.design, fit.design.law
    forms = [rows.form for rows in design.repeats]
    covariances = covariance_of(fit), *ignorance_of(fit)
    units = {name: measurement.unit(powers) for name, powers in dimensions(law).items()}
    parameters, intervals, unknown = dict[str, Any](), dict[str, tuple[Any, Any]](), []
    for name, spline in design.splines.items():
        place = design.places[name]
        own = [one[place, place] for one in covariances]
        if spline.over:
            value, error = _function(spline, fit.theta[place], own, forms, measurement)
            attrs = {"units": units[name]} if units[name] else {}
            value, low, high = (
                one.rename(name).assign_attrs(attrs) for one in (value, value - Z * error, value + Z * error)
            )
            parameters[name], intervals[name] = value, (low, high)
            unknown += [name] * bool(value.isnull().all())
        else:
            number, spread = fit.theta[place].item(), Z * np.sqrt(own[0].item())
            parameters[name], intervals[name] = number, (float(number - spread), float(number + spread))

    residuals = _residuals(fit)
    holds, sentences = fit.misfit <= tolerances.MOST_MISFIT, []
    if not holds:
        sentences.append(f"The data ask for more: the misfit is largest near {_worst(residuals[0])}.")
    if unknown:
        sentences.append(f"The data do not fix {' or '.join(unknown)} anywhere.")
    notes = notes_on(measurement.repeats, forms)
    if design.is_homogeneous:
        notes.append(
            f"The equation leaves the scale of {next(iter(law.unknowns))} open: its mean is set to about 1."
        )
    return Model(
        text,
        parameters,
        intervals=intervals,
        units=units,
        misfit=fit.misfit,
        holds=holds,
        reason=" ".join(sentences),
        assumptions=tuple(dict.fromkeys([*measurement.assumptions, *notes])),
        data=tuple(measurement.repeats),
        bound=law,
        residuals=partial(list, residuals),
    )


def _function(
    spline: Spline,
    coefficients: np.ndarray,
    covariances: list[np.ndarray],
    forms: list[WeakForm],
    measurement: Measurement,
) -> tuple[xr.DataArray, xr.DataArray]:
    """Its values, NaN where they are not measured, and their standard errors."""
    first, name = measurement.repeats[0], spline.over[0]
    if name in (scales := forms[0].movie.scales):
        (level, spread), (knots,) = scales[name], spline.knots
        points = {name: np.linspace(knots.low, knots.high, CURVE_POINTS)}
        coords = {name: xr.Variable(name, level + spread * points[name], first[name].attrs)}
        shown = _reached(points[name], name, forms)
    else:
        points = {axis: fields.coordinate(first, axis) for axis in spline.over}
        coords = {axis: first[axis].variable for axis in spline.over if axis in first.coords}
        shown = np.any([_covered(form.movie, points) for form in forms], axis=0)
    error, before, after = (spline.deviations(one, points) for one in covariances)
    values = np.where(shown & (after < FIXED_TO * before), spline.values(coefficients, points), np.nan)
    order = [dim for dim in next(iter(first.values())).dims if dim in points]
    value, errors = (
        xr.DataArray(own, coords, list(points)).transpose(*order, ...) for own in (values, error)
    )
    return value, errors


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


def _residuals(fit: Regression) -> list[xr.Dataset]:
    """Each equation's left side less its right, as far as the test functions see it above the noise."""
    design, found = fit.design, [xr.Dataset() for _ in fit.design.repeats]
    residual = fit.residual / fit.root * design.usefulness
    for equation, repeat, span in design.blocks():
        rows = design.repeats[repeat]
        movie, values = rows.form.movie, rows.form.basis.synthesis(rows.on_grid(residual[span]), {"": 1.0})
        one = xr.DataArray(np.where(movie.valid, values, np.nan), movie.points)
        found[repeat][design.law.fields[equation]] = one if movie.frames > 1 else one.squeeze("t", drop=True)
    return found


def _worst(residuals: xr.Dataset) -> str:
    squares = (residuals.to_dataarray() ** 2).sum("variable")
    worst = squares[squares.argmax(...)]  # type: ignore[index]
    return ", ".join(f"{axis} = {float(worst[axis]):.3g}" for axis in squares.dims)
