"""A fit with unknown functions as a Model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from pdeid.equations import calculus
from pdeid.equations.dimensions import dimensions
from pdeid.equations.expression import Symbol
from pdeid.equations.law import Law
from pdeid.inference import tolerances
from pdeid.inference.examination import notes_on
from pdeid.inference.maps.bands import errors_of
from pdeid.inference.maps.estimation import estimate
from pdeid.inference.maps.functions import function_of
from pdeid.inference.maps.recovery import IMMOBILE, immobile_fraction, is_a_dark_spot
from pdeid.inference.maps.regression import Regression
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.scales import natural_sizes
from pdeid.weak_form.system import WeakForm

Z = 1.959964  # standard errors in a 95% interval


def fit_with_maps(text: str, law: Law, measurement: Measurement, forms: Sequence[WeakForm]) -> Model:
    """`fit`, for a law that has unknown functions."""
    return model_of(text, estimate(law, forms, natural_sizes(law, measurement.repeats)), measurement)


def model_of(text: str, fit: Regression, measurement: Measurement) -> Model:
    design, law, errors = fit.design, fit.design.law, errors_of(fit)
    units = {name: measurement.unit(powers) for name, powers in dimensions(law).items()}
    figures: dict[str, tuple[Any, Any]] = {}
    for name in law.parameters:
        place = design.places[name].start
        figures[name] = float(fit.theta[place]), float(np.sqrt(errors.covariance[place, place]))
    for name in law.unknowns:
        value, error = function_of(name, design, fit.theta, errors, measurement.repeats[0])
        figures[name] = value.assign_attrs({"units": units[name]} if units[name] else {}), error
    derived = mobile_fraction(fit, errors.covariance)
    with xr.set_options(keep_attrs=True):
        intervals = {
            name: (one - Z * error, one + Z * error) for name, (one, error) in (figures | derived).items()
        }

    residuals, sentences = _residuals(fit), []
    if not (holds := fit.misfit <= tolerances.MOST_MISFIT / 2):
        sentences.append(f"The data ask for more: the misfit is largest near {_worst(residuals[0])}.")
    if unknown := [name for name in law.unknowns if figures[name][0].isnull().all()]:
        sentences.append(f"The data do not fix {' or '.join(unknown)} anywhere.")
    notes = notes_on(measurement.repeats, [rows.form for rows in design.repeats])
    if design.is_homogeneous:
        notes.append(
            f"The equation leaves the scale of {next(iter(law.unknowns))} open: its mean is set to about 1."
        )
    notes += ["For the mobile fraction, the first frame is taken as the one just after the bleach."] * bool(
        derived
    )
    notes += ["The immobile part fades with the rest, and the source is its mean over time."] * bool(
        design.fading
    )
    return Model(
        text,
        {name: value for name, (value, _) in figures.items()},
        intervals=intervals,
        units=units | dict.fromkeys(derived, ""),
        derived={name: value for name, (value, _) in derived.items()},
        misfit=fit.misfit,
        holds=holds,
        reason=" ".join(sentences),
        assumptions=tuple(dict.fromkeys([*measurement.assumptions, *notes])),
        data=tuple(measurement.repeats),
        bound=law,
        residuals=partial(list, residuals),
    )


def mobile_fraction(fit: Regression, covariance: np.ndarray) -> dict[str, tuple[float, float]]:
    """With its standard error, if the start is a dark spot and the source is mostly what stays of it."""
    design = fit.design
    if not (design.source and (immobile := immobile_fraction(design.law, design.source))):
        return {}
    numbers = {name: fit.theta[design.places[name].start] for name in immobile.names("parameter")}
    gradient = np.zeros(design.size)
    for name in numbers:
        slope = calculus.partial(immobile, Symbol(name, "parameter"))
        gradient[design.places[name]] = slope.substituted(numbers).number
    fraction, error = immobile.substituted(numbers).number, np.sqrt(gradient @ covariance @ gradient)

    spot, rest = (design.places[name] for name in (IMMOBILE.name, design.source.name))
    uniform = fit.columns[:, rest].sum(axis=1, keepdims=True)
    spot, rest = (fit.columns[:, place] @ fit.theta[place] for place in (spot, rest))
    rest = rest - uniform @ np.linalg.lstsq(uniform, rest)[0]
    is_spot = is_a_dark_spot(design.repeats[0].form.movie) and rest @ rest < spot @ spot / 4
    return {"mobile_fraction": (1 - fraction, float(error))} if is_spot and 0 < fraction < 1 else {}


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
