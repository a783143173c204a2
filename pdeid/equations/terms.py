"""A term is a derivative of a function of the fields and coordinates. Every equation is a sum of them."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

from pdeid.equations.calculus import chain_rule
from pdeid.equations.expression import Derivative, Expression, Symbol, derivative, separated


class Term(NamedTuple):
    """`Term("xx", u**2)` is (u²)_xx. The weak form moves `axes` onto the test function."""

    axes: str
    function: Expression

    @property
    def expression(self) -> Expression:
        return derivative(self.function, self.axes)

    def along(self, axes: str) -> "Term":
        """Its derivative."""
        return Term("".join(sorted(self.axes + axes)), self.function)

    def __repr__(self) -> str:
        return str(self.expression)


@lru_cache(maxsize=1024)
def terms_of(expression: Expression) -> dict[Term, Expression]:
    """Each term's coefficient, with as few derivatives left inside the functions as can be. Read only."""
    terms: dict[Term, Expression] = defaultdict(Expression)
    for constant, varying in separated(expression):
        for term, coefficient in _by_parts(varying).items():
            terms[term] += constant * coefficient
    return {term: coefficient for term, coefficient in terms.items() if coefficient.parts}


def _by_parts(varying: Expression) -> dict[Term, Expression]:
    (monomial,) = varying.parts
    if not monomial or not isinstance(last := monomial[-1][0], Derivative):
        return {Term("", varying): Expression.of(1)}
    rest = varying / last
    if not rest.varies:
        inner = terms_of(last.of).items()
        return {term.along(last.axes): factor for term, factor in inner if term.function.varies}
    if not rest.names("field") and not any(isinstance(atom, Derivative) for atom in rest.atoms):
        # g·∂f = ∂(g·f) − f·∂g, where g is a function of the coordinates.
        axis, lower = last.axes[0], derivative(last.of, last.axes[1:])
        return terms_of(derivative(rest * lower, axis) - chain_rule(derivative(rest, axis)) * lower)
    if (carried_out := chain_rule(varying)) != varying:
        return terms_of(carried_out)
    match list(rest.parts):
        case [((Symbol() as base, power),)] if base == last.of.atom and len(last.axes) == 1 and power != -1:
            return {Term(last.axes, last.of ** (power + 1)): Expression.of(1 / (power + 1))}
    return {Term("", varying): Expression.of(1)}
