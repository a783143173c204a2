"""`fit`: the parameters of an equation that the user writes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from pdeid import fields
from pdeid.equations.dimensions import dimensions
from pdeid.equations.expression import field
from pdeid.equations.law import Law
from pdeid.errors import InputError
from pdeid.inference.adequacy import objection
from pdeid.inference.estimate import Estimate, Z
from pdeid.inference.estimation import Estimation, orders_of
from pdeid.inference.examination import notes_on
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.polish import polish
from pdeid.inference.recovery import recovery_in
from pdeid.inference.recovery.equation import Equation
from pdeid.inference.rescaling import SLIGHTEST_MISFIT, Rescaled
from pdeid.inference.response import response_beside
from pdeid.inference.reuse import prepared
from pdeid.inference.scales import natural_sizes
from pdeid.inference.solution import Solution
from pdeid.inference.steadying import in_turns
from pdeid.preparation.movie import CannotTell
from pdeid.progress import Reporting
from pdeid.threads import serial_blas
from pdeid.weak_form.system import WeakForm


@serial_blas()
def fit(data: fields.Data, equation: str | int, progress: Reporting = None) -> Model:
    """The parameters of an equation that fit the data best, with 95% intervals. It needs no starting values.

    data: a DataArray with one to three of the axes x, y and z and, unless it is steady, t; a Dataset of
        coupled fields and known inputs; or a list of either, which are repeats. It may be lazy, and is never
        changed.
    equation: its text, such as "u_t = D*lap(u) + r*u*(1 - u/K)", or the number of one of the paper's eight.
    progress: True for a bar, or a function that takes the share that is done.

    >>> model = pdeid.fit(pdeid.load("data/colony.mat"), "u_t = D*lap(u) + r*u*(1 - u/K)")
    >>> {name: round(value, 1) for name, value in model.parameters.items()}, model.holds
    ({'D': 0.5, 'r': 1.0, 'K': 1.0}, True)
    """
    text, law, measurement = Measurement.of(data).bound(equation)
    try:
        measurement, forms = prepared(measurement, orders_of(law), law.fields, progress)
        if orders_of(law)[0] and forms[0].movie.frames == 1:
            raise CannotTell("Nothing changes beyond the noise, so only a steady equation can be fitted.")
        recovery = recovery_in(forms) if Equation.of(law) else None
        if recovery and law.unknowns:
            return recovery.fitted(text, law, measurement)
        if law.unknowns:
            from pdeid.inference.maps.models import fit_with_maps  # SciPy's splines are slow to load.

            return fit_with_maps(text, law, measurement, forms)
        estimation = _estimated(law, forms, measurement)
        if linear := _on_a_linear_scale(text, estimation, measurement):
            return linear
        forms = list(estimation.forms)
        estimate = estimate_of(estimation, *objection(estimation), notes_on(measurement.repeats, forms))
    except CannotTell as refusal:
        if simulated := polish(law, measurement.repeats, None):
            return model_of(text, law, measurement, simulated)
        raise InputError(str(refusal)) from None
    if not any(form.movie.wanders for form in forms):  # A simulation would meet the uncorrected frames.
        estimate = polish(law, measurement.repeats, estimate) or estimate
    model = model_of(text, law, measurement, estimate)
    return recovery.beside(model) if recovery else model


def _estimated(law: Law, forms: list[WeakForm], measurement: Measurement) -> Estimation:
    estimated = partial(Estimation, law, sizes=natural_sizes(law, measurement.repeats))
    return in_turns(forms, orders_of(law), estimated, _solutions)


def _solutions(estimation: Estimation) -> list[Solution]:
    return [target.fitted.solutions[0] for target in estimation.targets]


def _on_a_linear_scale(text: str, estimation: Estimation, measurement: Measurement) -> Model | None:
    """A linear law that misfits, fitted after the change of scale under which it holds, if there is one."""
    law, before = estimation.law, _solutions(estimation)[0]
    functions = {term.function for term in before.problem.own_terms if term.function.varies}
    if before.misfit < SLIGHTEST_MISFIT or functions != {field(law.fields[0])}:
        return None
    if not (response := response_beside(before)) or not response.is_sure or response.is_exponential:
        return None
    if not (rescaled := Rescaled.by(response, before, measurement, orders_of(law))):
        return None
    estimation = _estimated(law, rescaled.forms, rescaled.measurement)
    misfit, reason = objection(estimation)
    if reason or misfit > before.misfit / 2:
        return None
    estimate = estimate_of(estimation, misfit, "", notes_on(measurement.repeats, estimation.forms))
    estimate = replace(estimate, reason=f"{rescaled.sentence} {estimate.reason}".strip())
    return model_of(text, law, rescaled.measurement, estimate)


def estimate_of(
    estimation: Estimation, misfit: float, objection: str = "", notes: Sequence[str] = ()
) -> Estimate:
    open_, covariance = estimation.identifiability, estimation.covariance
    fixed = covariance - open_.open_ @ open_.open_.T
    combinations = {
        text: (value, float(np.sqrt(abs(gradient @ fixed @ gradient))))
        for text, (value, gradient) in open_.combinations.items()
    }
    return Estimate(
        estimation.values,
        covariance,
        misfit,
        not objection,
        estimation.residuals,
        tuple(notes),
        dict.fromkeys(open_.names, (-np.inf, np.inf)),
        " ".join(filter(None, [objection, open_.sentence])),
        combinations,
    )


def model_of(text: str, law: Law, measurement: Measurement, estimate: Estimate) -> Model:
    errors = zip(estimate.values.values(), np.sqrt(np.diag(estimate.covariance)).tolist(), strict=True)
    numbers = dict(zip(estimate.values, errors, strict=True)) | estimate.combinations
    intervals = {name: (value - Z * error, value + Z * error) for name, (value, error) in numbers.items()}
    return Model(
        text,
        estimate.values,
        intervals=intervals | estimate.intervals,
        units={name: measurement.unit(powers) for name, powers in dimensions(law).items()},
        derived={name: value for name, (value, _) in estimate.combinations.items()},
        misfit=estimate.misfit,
        holds=estimate.holds,
        reason=estimate.reason,
        assumptions=(*measurement.assumptions, *estimate.assumptions),
        data=tuple(measurement.repeats),
        bound=law,
        residuals=estimate.residual,
    )
