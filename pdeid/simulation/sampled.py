"""Expressions on a set of nodes: the forms that suit differences, their values and their Jacobians."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np

from pdeid.equations.calculus import chain_rule, partial, variables
from pdeid.equations.expression import Atom, Derivative, Expression, Symbol, derivative, total
from pdeid.equations.terms import terms_of
from pdeid.simulation.splines import Curve


@dataclass
class Sampled:
    """`values` holds each symbol's, nodes last. `matrix(axes)` differentiates, and may be dense or sparse."""

    values: Mapping[str, Any]
    matrix: Callable[[str], Any]
    one: Any  # the identity matrix
    curves: Mapping[str, Curve] = field(default_factory=dict)
    _known: dict[Atom, Any] = field(default_factory=dict)

    def __call__(self, expression: Expression) -> Any:
        return expression.evaluated(self._value)

    def jacobian(self, expression: Expression, name: str) -> Any:
        """Its derivative by the field `name` at each node."""
        summed = 0 * self.one
        for atom, slope in _slopes(expression, name):
            if isinstance(atom, Symbol):
                inner = self.one
            elif isinstance(atom, Derivative):
                bare = isinstance(atom.of.atom, Symbol)
                inner = (
                    self.matrix(atom.axes) if bare else self.matrix(atom.axes) @ self.jacobian(atom.of, name)
                )
            else:
                inner = self.one * self.curves[atom.name](self.values[name], 1)[..., None]
            factor = self(slope)
            summed = summed + inner * (factor[..., None] if np.ndim(factor) else factor)
        return summed

    def _value(self, atom: Atom) -> Any:
        if isinstance(atom, Symbol):
            return self.values[atom.name]
        if atom not in self._known:
            if isinstance(atom, Derivative):
                self._known[atom] = (self.matrix(atom.axes) @ self(atom.of).T).T
            else:
                self._known[atom] = self.curves[atom.name](self(atom.arguments[0]))
        return self._known[atom]


@lru_cache(maxsize=1024)
def _slopes(expression: Expression, name: str) -> list[tuple[Atom, Expression]]:
    atoms = (atom for atom in variables(expression) if name in Expression.of(atom).names("field"))
    return [(atom, partial(expression, atom)) for atom in atoms]


def conservative(expression: Expression) -> Expression:
    """With no derivative inside another, and each flux in a form whose differences conserve it."""

    def unnested(atom: Atom) -> Expression | Atom:
        if not (isinstance(atom, Derivative) and _derivatives(atom.of)):
            return atom
        inner, *others = _derivatives(atom.of)
        g, f, twice = atom.of / inner, inner.of, 2 * inner.axes
        if others or _derivatives(g) or inner.axes != atom.axes or len(inner.axes) > 1:
            return chain_rule(Expression.of(atom))
        # (g·f')' in this form takes the mean of g between each pair of nodes, even across a jump.
        return (derivative(g * f, twice) + g * derivative(f, twice) - f * derivative(g, twice)) / 2

    def by_parts(summand: Expression) -> Expression:
        """u·u_x as (u²/2)_x, without which a shock would move at the wrong speed."""
        terms = terms_of(summand)
        if summand.names("axis") or any(_derivatives(term.function) for term in terms):
            return summand
        return total(term.expression * factor for term, factor in terms.items())

    return total(by_parts(Expression([part])) for part in expression.mapped(unnested).parts.items())


@lru_cache(maxsize=256)
def strengths(expression: Expression) -> dict[tuple[str, str], Expression]:
    """What multiplies a small ripple's derivative in it, by the field's name and the axes."""
    expanded = chain_rule(expression)
    bare = (one for one in _derivatives(expanded) if isinstance(one.of.atom, Symbol))
    return {(str(one.of), one.axes): partial(expanded, one) for one in bare}


def highest_order(*expressions: Expression) -> int:
    """Of the derivatives in space."""
    found = (one for expression in expressions for one in _derivatives(chain_rule(expression)))
    return max((len(one.axes.replace("t", "")) for one in found), default=0)


def _derivatives(expression: Expression) -> list[Derivative]:
    return [atom for atom in expression.atoms if isinstance(atom, Derivative)]
