"""An equation with its numbers as a sum of terms, so that two ways of writing it compare equal."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pdeid.equations.binding import numbers_of
from pdeid.equations.expression import FUNCTIONS, Atom, Call
from pdeid.equations.law import Law
from pdeid.equations.library import Library
from pdeid.equations.terms import Term, terms_of

# The derivatives that an operator stands for, with their weights.
OPERATORS = {"lap(lap({}))": {"xxxx": 1, "xxyy": 2, "yyyy": 1}, "lap({})": {"xx": 1, "yy": 1}}

Terms = dict[Term, float]


def coefficients(law: Law, values: Mapping[str, Any]) -> dict[str, Terms]:
    """Each field's terms with their coefficients. Every map is called c, so that two laws compare."""
    numbers = numbers_of(values)

    def known(atom: Atom) -> Atom | float:
        if isinstance(atom, Call) and atom.name not in FUNCTIONS:
            return numbers.get(atom.name, Call("c", tuple(sorted(atom.arguments, key=str))))
        return atom

    residuals = {name: one.substituted(numbers).mapped(known) for name, one in law.residuals.items()}
    return {name: {t: size.number for t, size in terms_of(one).items()} for name, one in residuals.items()}


def beyond_the_library(typed: dict[str, Terms], axes: str) -> Iterator[str]:
    """The terms that `identify` does not search by itself, as texts for its `terms`."""
    for name, terms in typed.items():
        library = Library(name, axes, tuple(other for other in typed if other != name))
        slots = (slot for group in library.groups.values() for slot in group.slots)
        held = {term for slot in slots for term in terms_of(library.expression(slot))}
        lacking = {term: size for term, size in terms.items() if term not in held and not _has_a_map(term)}
        yield from (text for text, _ in gathered(lacking))


def _has_a_map(term: Term) -> bool:
    return any(isinstance(atom, Call) and atom.name not in FUNCTIONS for atom in term.function.atoms)


def gathered(*equations: Terms) -> Iterator[tuple[str, list[float]]]:
    """Each term as text, with its coefficient in each equation. u_xx + u_yy is lap(u) if it is so in all."""
    left = list(dict.fromkeys(term for terms in equations for term in terms))
    while left:
        term = left[0]
        text, parts = str(term), {term: 1}
        for operator, weights in OPERATORS.items():
            own = {Term(axes, term.function): weight for axes, weight in weights.items()}
            sizes = np.array(
                [[one.get(part, 0) / weight for part, weight in own.items()] for one in equations]
            )
            if term in own and np.allclose(sizes, sizes[:, :1], rtol=1e-9, atol=0):
                text, parts = operator.format(term.function), own
        yield text, [one.get(term, 0) / parts[term] for one in equations]
        left = [other for other in left if other not in parts]
