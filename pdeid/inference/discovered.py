"""The equations that a search chose, as a Model with its numbers, name and figures."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pdeid.equations.naming import figures, usual_name
from pdeid.equations.parser import parse
from pdeid.inference.candidate import Candidate
from pdeid.inference.estimate import Estimate
from pdeid.inference.estimation import Estimation, orders_of
from pdeid.inference.evidence import variances_from_absent
from pdeid.inference.examination import with_orders
from pdeid.inference.fitting import estimate_of, model_of
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.quantities import equation_of
from pdeid.inference.scales import natural_sizes
from pdeid.inference.writing import Written


def discovered(
    fits: Sequence[Candidate], measurement: Measurement, sharp: bool
) -> tuple[Model, dict[str, float]]:
    """From one equation for each field. A `sharp` one is fitted afresh, with test functions that suit it.

    Also the first field's parameters by the library's own names.
    """
    suffixes = [f"_{n}" * (len(fits) > 1) for n in range(1, len(fits) + 1)]
    written = [
        Written.of(fit.catalogue.library, fit.reported, suffix)
        for fit, suffix in zip(fits, suffixes, strict=True)
    ]
    forms, misfit = fits[0].solution.problem.forms, max(fit.misfit for fit in fits)
    law = parse(text := "; ".join(one.text for one in written), measurement.axes, measurement.names)
    forms = [with_orders(form, orders_of(law)) for form in forms] if sharp else forms
    starts = {name: fit.solution for name, fit in zip(law.fields, fits, strict=True)}
    sizes = natural_sizes(law, measurement.repeats)
    estimation = Estimation(law, forms, sizes, starts)
    if sharp and (
        spare := [name for one in written for name in one.spare(estimation.values, estimation.covariance)]
    ):
        written = [one.without(spare) for one in written]
        law = parse(text := "; ".join(one.text for one in written), measurement.axes, measurement.names)
        estimation = Estimation(law, forms, sizes, starts)
    estimate = estimate_of(estimation, misfit)
    for one, fit in zip(written, fits, strict=True) if sharp else ():
        estimate = _allowing_for_absent(estimate, one, variances_from_absent(fit))
    model, values = model_of(text, law, measurement, estimate), _own(written[0], estimate.values)
    return (_named(model, written[0], fits[0], values, measurement) if len(fits) == 1 else model), values


def _own(written: Written, values: dict[str, float]) -> dict[str, float]:
    return {slot.name: values[written.name(slot)] for slot in written.slots if written.name(slot) in values}


def _allowing_for_absent(estimate: Estimate, written: Written, doubts: dict[str, float]) -> Estimate:
    """With the variances `doubts`, by the library's names, from the terms that are not ruled out."""
    added = {written.name(slot): doubts.get(slot.name, 0.0) for slot in written.slots}
    return replace(
        estimate, covariance=estimate.covariance + np.diag([added.get(name, 0.0) for name in estimate.values])
    )


def _named(
    model: Model, written: Written, fit: Candidate, values: dict[str, float], measurement: Measurement
) -> Model:
    field = written.library.field
    kept = {*written.slots.values(), *(key for key in fit.reported if fit.catalogue.groups[key].written)}
    groups = {re.sub(rf"^{re.escape(field)}(?=\*|$)", "u", key) for key in kept}
    quoted = list(figures(groups, values, field, measurement.axes.lstrip("t")))
    return replace(
        model,
        name=equation_of(fit).name if fit.is_one_of_eight else usual_name(groups, values),
        derived=model.derived | {name: value for name, value, _ in quoted},
        units=model.units | {name: measurement.unit(powers) for name, _, powers in quoted},
    )
