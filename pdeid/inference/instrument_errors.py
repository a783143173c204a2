"""What an instrument's smooth errors add to an equation: columns that are fitted too, under their priors.

If the frames read u + a(t)·P, for a pattern P that obeys the equation as u does, u_t gains a′P and u_tt gains
2a′P_t + a″P.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from pdeid.equations.expression import Expression, Symbol, field
from pdeid.equations.terms import Term
from pdeid.inference.solver_errors import Error
from pdeid.preparation.movie import Movie, Wander
from pdeid.preparation.unsteadiness import GAIN, OFFSET
from pdeid.weak_form.system import WeakForm

RESPONSE_ERROR = 0.1  # of each power, at the value that is furthest from the mean, as a share of that


def in_time(name: str, terms: Sequence[Term]) -> list[Term]:
    """Those of u_t and u_tt that are among the terms."""
    return [term for axes in ("t", "tt") if (term := Term(axes, field(name))) in terms]


def instrument_errors(
    forms: Sequence[WeakForm], name: str, terms: Sequence[Term]
) -> Iterator[tuple[Term, Error, float]]:
    """Each term in time with one of its errors, and that's standard deviation over the term's coefficient."""
    yield from _of_the_response(forms[0], name, terms)
    for term in in_time(name, terms):
        for repeat, form in enumerate(forms):
            for wander in form.movie.wanders.get(name, ()):
                label = f"{wander.pattern} in {term} of repeat {repeat}"
                for error in _errors(forms, form, name, wander, len(term.axes), label):
                    yield term, error, 1.0


def _of_the_response(form: WeakForm, name: str, terms: Sequence[Term]) -> Iterator[tuple[Term, Error, float]]:
    """A change of scale that was fitted to the data may be off by a few powers, which obey its law too."""
    if not (law := form.movie.linear_law):
        return
    lead = next(axes for axes, value in law.items() if value)
    if (term := Term(lead, field(name))) in terms:
        reach = float(np.abs(form.movie.values[name]).max())
        for power in (2, 3, 4):
            error = (
                (Term(axes, field(name) ** power), value / law[lead]) for axes, value in law.items() if value
            )
            yield term, tuple(error), RESPONSE_ERROR / reach ** (power - 1)


def _errors(
    forms: Sequence[WeakForm], form: WeakForm, name: str, wander: Wander, order: int, label: str
) -> Iterator[Error]:
    """One for each course. Its mean rate is a plain term, whose noise it shares with a flow or a decay.

    The rest is a column of its own, which the `forms` adopt.
    """
    basis, pattern = form.basis, _pattern(form.movie, name, wander)
    shape = form.movie.values[name].shape
    in_frames = sum(
        factor * basis.in_space(np.broadcast_to(form.integrands.values(one.function), shape), one.axes)
        for one, factor in pattern.items()
    )
    _, rate, acceleration = wander.courses
    weights = basis.time[0][0] ** 2 / np.sum(basis.time[0][0] ** 2) / len(forms)
    if order == 1:
        in_rows, means = rate[:, None] * basis.time[0], {"": rate @ weights}
    else:
        # ∫φ·a′P_t = ∫(φa′)·P_t, whose weights are those of φ's derivative, less φa″.
        in_rows = 2 * rate[:, None] * basis.time[1] / basis.unit("t") - acceleration[:, None] * basis.time[0]
        means = {"t": 2 * rate @ weights, "": acceleration @ weights}
    for n, column in enumerate(in_rows @ in_frames):
        plain = {
            one.along(axes): float(factor * mean[n])
            for axes, mean in means.items()
            for one, factor in pattern.items()
            if one.function.varies or not axes
        }
        rest = Term("", Expression.of(Symbol(f"{label}, course {n}", "parameter")))
        for other in forms:
            taken = np.tensordot(list(plain.values()), other.columns(list(plain)), axes=1)
            other.adopt(rest, column - taken if other is form else -taken)
        yield (rest, 1.0), *plain.items()


def _pattern(movie: Movie, name: str, wander: Wander) -> dict[Term, float]:
    one = Term("", Expression.of(1))
    if wander.pattern == OFFSET:
        return {one: 1.0}
    if wander.pattern == GAIN:
        return {Term("", field(name)): 1.0, one: -wander.pivot}
    points = movie.points[wander.pattern]
    return {Term(wander.pattern, field(name)): points[1] - points[0]}
