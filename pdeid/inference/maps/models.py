"""A fit with unknown functions as a Model."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from pdeid.equations.dimensions import dimensions
from pdeid.equations.law import Law
from pdeid.inference import tolerances
from pdeid.inference.estimate import Z
from pdeid.inference.examination import notes_on
from pdeid.inference.maps.bands import errors_of
from pdeid.inference.maps.estimation import estimate
from pdeid.inference.maps.functions import function_of
from pdeid.inference.maps.regression import Regression
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.scales import natural_sizes
from pdeid.weak_form.system import WeakForm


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
    with xr.set_options(keep_attrs=True):
        intervals = {name: (one - Z * error, one + Z * error) for name, (one, error) in figures.items()}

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
    return Model(
        text,
        {name: value for name, (value, _) in figures.items()},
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
