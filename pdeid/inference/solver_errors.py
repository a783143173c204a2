"""What sampling and another solver's error can add to an equation.

A discrete solver solves a slightly different equation, with higher derivatives whose coefficients follow from
its steps (the modified equation of Warming and Hyett). They are fitted too, under a prior of that size.
"""

from collections.abc import Iterator, Mapping

from pdeid.equations.terms import Term
from pdeid.weak_form.integrands import is_polynomial, noisy_parts

# By the number of axes of space. Beyond the fourth, three axes have too many derivatives to be worth it.
HIGHEST_ORDER = {1: 6, 2: 6, 3: 4}

# A sum of terms, as pairs of a term and its factor.
Error = tuple[tuple[Term, float], ...]


def errors_of(term: Term, steps: Mapping[str, float]) -> Iterator[tuple[Error, float]]:
    """Each error that comes with a term, and its standard deviation as a share of the term's coefficient."""
    dt, space = steps["t"], [axis for axis in steps if axis != "t"]
    if not noisy_parts(term.function) or not is_polynomial(term.function):
        return
    if term.axes in ("t", "tt"):
        yield ((term.along("tt"), 1.0),), dt**2 / 12 * len(term.axes)  # Crank and Nicolson's
    if term.axes == "t":  # Euler's steps give dt/2, and an exposure or a lagging sensor as much again.
        yield ((term.along("t"), 1.0),), dt * 0.4
    if "t" in term.axes or len(term.axes) + 2 > HIGHEST_ORDER[len(space)]:
        return
    for axis in space:
        yield (
            ((term.along(2 * axis), 1.0),),
            steps[axis] ** 2 / (12 if term.axes.count(axis) in (0, 2) else 6),
        )
    if len(term.axes) == 1 and len(space) > 1:
        # Upwind differences diffuse along the flow. Only the anisotropy of that can be told from physics.
        uneven = tuple(
            (Term(2 * axis, term.function), (axis == term.axes) - 1 / len(space)) for axis in space
        )
        yield uneven, steps[term.axes] / 4


def is_diffusive(error: Error) -> bool:
    """Whether it acts as diffusion does. It may then add to an equation's own, but not stand in for it."""
    return len(error) > 1 or error[0][0].axes == "tt"
