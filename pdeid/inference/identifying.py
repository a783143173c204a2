"""`identify`: from a measurement to the equation that it singles out, or to the reason why there is none."""

from collections.abc import Sequence

from pdeid import fields
from pdeid.errors import InputError
from pdeid.inference import tolerances
from pdeid.inference.catalogue import EIGHT, MOST_FIELDS
from pdeid.inference.findings import found_in, found_with_map, noted
from pdeid.inference.linear_scale import on_a_linear_scale
from pdeid.inference.maps import mapped
from pdeid.inference.measurement import Measurement
from pdeid.inference.recovery import recovery_in
from pdeid.inference.rescaling import SLIGHTEST_MISFIT
from pdeid.inference.result import Identification
from pdeid.inference.reuse import prepared
from pdeid.inference.verdict import ORDERS, Verdict, verdicts_on
from pdeid.preparation.movie import CannotTell
from pdeid.progress import Reporting
from pdeid.threads import serial_blas
from pdeid.weak_form.system import WeakForm

MOST_TERMS = 20  # of the user's own


@serial_blas()
def identify(data: fields.Data, progress: Reporting = None, *, terms: Sequence[str] = ()) -> Identification:
    """The equation that governs the data, with its numbers; or why none can be singled out.

    data: a DataArray with one to three of the axes x, y and z and, unless it is steady, t; a Dataset of
        coupled fields; or a list of either, which are repeats. It may be lazy, and is never changed.
    progress: True for a bar, or a function that takes the share that is done.
    terms: further terms for the library, such as ["sin(u)", "u_x**2"].

    >>> found = pdeid.identify(pdeid.load("data/colony.mat"))
    >>> found.status, found.model.name
    ('outside', 'Fisher–KPP')
    """
    measurement = Measurement.of(data).real()
    terms = [terms] if isinstance(terms, str) else terms
    if not isinstance(terms, list | tuple) or len(terms) > MOST_TERMS:
        raise InputError(f'`terms` is a list of up to {MOST_TERMS} texts, such as ["sin(u)"].')
    if len(measurement.names) > MOST_FIELDS:
        raise InputError(
            f"There are {len(measurement.names)} real fields, and identify couples up to {MOST_FIELDS}. "
            'Pick some, as in data[["u", "v"]], or write the equations for pdeid.fit.'
        )
    measurement, terms = measurement.with_terms(terms)
    # A variable with no time axis in a movie is a known input.
    first = measurement.repeats[0]
    names = [name for name in measurement.names if "t" not in measurement.axes or "t" in first[name].dims]
    try:
        measurement, forms = prepared(measurement, ORDERS, names, progress)
    except CannotTell as reason:
        return Identification("undetermined", str(reason), assumptions=measurement.assumptions)
    return _explained(verdicts_on(forms, names, terms), forms, measurement)


def _explained(
    verdicts: dict[str, Verdict], forms: list[WeakForm], measurement: Measurement
) -> Identification:
    """By the first that applies: a bleach, a camera's response, a map, or the equations alone."""
    first = next(iter(verdicts.values()))
    best = first.best
    recovery = recovery_in(forms) if best.most_misfit > SLIGHTEST_MISFIT or best.reported - EIGHT else None
    if recovery and (found := recovery.instead_of(best, measurement)):
        return found
    if recovery:
        verdicts = dict.fromkeys(verdicts, first := recovery.settled(first))
    if (linear := on_a_linear_scale(first, measurement)) and linear.models:
        return linear
    measurement = noted(measurement, verdicts)
    # A map's fit knows nothing of an instrument's smooth errors, and would take them up.
    unsteady = any(form.movie.wanders for form in best.solution.problem.forms)
    if not (unsteady and best.is_within(tolerances.MOST_MISFIT / 3)) and (own := mapped(first, measurement)):
        return found_with_map(*own)
    found = linear or found_in(verdicts, measurement)
    return recovery.added_to(found) if recovery else found
