"""One of the eight as the paper writes it: e, d, c and B with intervals, and derived figures."""

from typing import Any

import numpy as np

from pdeid import fields
from pdeid.equations import COEFFICIENTS, TERMS, Equation, equation_with
from pdeid.inference.candidate import Candidate
from pdeid.inference.fitting import Z
from pdeid.inference.measurement import Measurement
from pdeid.inference.verdict import Verdict

# The powers of time and of length that each coefficient must have, for its term to have the units of u.
_POWERS = {"e": (2, 0), "d": (1, 0), "c": (0, 2), "bx": (0, 1), "by": (0, 1), "bz": (0, 1)}
_DERIVED = {"wave_speed": {"x": 1.0, "t": -1.0}, "decay_time": {"t": 1.0}, "peclet": {}}


def equation_of(fit: Candidate) -> Equation:
    return equation_with(*(term in fit.reported for term in TERMS))


def coefficients_of(fit: Candidate, values: dict[str, float] | None = None) -> dict[str, float]:
    """From `values` by the library's names, or else from the search's own."""
    values = {name: value for name, (value, _) in fit.numbers.items()} if values is None else values
    values = values | {equation_of(fit).coefficients[0]: 1.0}
    return {
        name: float(values.get(name, 0.0) if name == "bz" or name in equation_of(fit).coefficients else 0.0)
        for name in (*COEFFICIENTS, *["bz"] * ("z" in fit.catalogue.library.axes))
    }


def quantities(
    verdict: Verdict,
    measurement: Measurement,
    values: dict[str, float],
    intervals: dict[str, tuple[float, float]],
) -> dict[str, Any]:
    """The fields of an `Identification` that need one of the eight. `values` and `intervals` are its
    model's.
    """
    best = verdict.best
    equation, coefficients = equation_of(best), coefficients_of(best, values)
    lead, known = equation.coefficients[0], dict(intervals)
    # An absent term's interval comes from the fit that includes it, and holds zero.
    for term in (term for term in TERMS if term in best.catalogue.groups):
        for name, (value, error) in best.extended(term).numbers(lead).items():
            known.setdefault(name, (min(value - Z * error, 0.0), max(value + Z * error, 0.0)))
    known[lead] = (1.0, 1.0)

    space = measurement.axes.lstrip("t")
    side = float(
        np.prod(
            [np.ptp(fields.coordinate(measurement.repeats[0], axis)) ** (1 / len(space)) for axis in space]
        )
    )
    derived = _derived(coefficients, side, len(space))
    powers = {
        name: dict(zip("tx", np.subtract(_POWERS[name], _POWERS[lead]).tolist(), strict=True))
        for name in coefficients
    }
    powers |= {name: _DERIVED[name] for name in derived}
    return {
        "equation": equation.number,
        "coefficients": coefficients,
        "intervals": {name: known.get(name, (0.0, 0.0)) for name in coefficients},
        "derived": derived,
        "units": {
            name: measurement.unit({b: p for b, p in own.items() if p}) for name, own in powers.items()
        },
    }


def _derived(coefficients: dict[str, float], side: float, dimensions: int) -> dict[str, float]:
    """`side` is that of a square or cube as large as the field."""
    e, d, c, *flow = coefficients.values()
    derived = {}
    if e:
        derived["wave_speed"] = float(np.sqrt(abs(c / e)))
    if d:
        # A wave's amplitude falls as exp(−d·t/2e); the slowest mode of a square with held sides, as below.
        derived["decay_time"] = 2 * e / d if e else d * side**2 / (dimensions * np.pi**2 * c)
    if any(flow):
        derived["peclet"] = float(np.linalg.norm(flow)) * side / c
    return derived
