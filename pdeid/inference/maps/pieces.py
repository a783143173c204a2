"""An equation as a sum of pieces ∂(g·h), where g holds the numbers and maps, and h the fields."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from pdeid.equations.calculus import chain_rule
from pdeid.equations.expression import FUNCTIONS, Atom, Call, Derivative, Expression, derivative, field
from pdeid.equations.terms import terms_of
from pdeid.errors import InputError
from pdeid.inference.problem import standardised
from pdeid.preparation.streaming import Scale

INTEGRAL = "∫"  # before a curve's name: its antiderivative


class Piece(NamedTuple):
    """The derivative along `axes` of `factor` × `function` × `curve`."""

    axes: str
    factor: Expression  # of numbers, maps and coordinates
    function: Expression  # of the fields
    curve: str = ""


@lru_cache(maxsize=256)
def pieces_of(term: Expression, scales: tuple[tuple[str, Scale], ...]) -> tuple[Piece, ...]:
    """For the standardised fields, with every derivative moved off them where it can be."""
    factors: dict[tuple[str, Expression, str], Expression] = defaultdict(Expression)
    for axes, factor, function, curve in _by_parts(_standardised(term, dict(scales)), ""):
        factors["".join(sorted(axes)), function, curve] += factor
    return tuple(Piece(axes, g, h, curve) for (axes, h, curve), g in factors.items() if g.parts)


def unknowns_in(expression: Expression) -> dict[Atom, tuple[str, str]]:
    """Its numbers, unknown functions and their derivatives, each with its name and the derivative's axes."""
    found: dict[Atom, tuple[str, str]] = {}
    for atom in expression.atoms:
        inner, axes = (atom.of.atom, atom.axes) if isinstance(atom, Derivative) else (atom, "")
        if isinstance(inner, Call) and inner.name not in FUNCTIONS:
            found[atom] = inner.name, axes
        elif getattr(atom, "kind", "") == "parameter":
            found[atom] = str(atom), ""
    return found


def _standardised(term: Expression, scales: dict[str, Scale]) -> Expression:
    """A curve becomes a function of the standardised field."""

    def restored(atom: Atom) -> Atom:
        if isinstance(atom, Call) and atom.name not in FUNCTIONS and atom.arguments[0].names("field"):
            return Call(atom.name, (field(*atom.arguments[0].names("field")),))
        return atom

    return standardised(term, scales).mapped(restored)


def _by_parts(expression: Expression, axes: str) -> Iterator[Piece]:
    for monomial, number in expression.parts.items():
        own = tuple(part for part in monomial if Expression.of(part[0]).names("field"))
        g = Expression([(tuple(part for part in monomial if part not in own), number)])
        h = Expression([(own, 1)])
        if isinstance(outer := h.atom, Derivative):
            # g·∂f = ∂(g·f) − f·∂g
            axis, lower = outer.axes[0], derivative(outer.of, outer.axes[1:])
            yield from _by_parts(g * lower, axes + axis)
            yield from _by_parts(-_carried_out(derivative(g, axis)) * lower, axes)
        elif (whole := _as_derivative(h)) != h:
            yield from _by_parts(g * whole, axes)
        else:
            yield _piece(axes, _carried_out(g), h)


def _as_derivative(h: Expression) -> Expression:
    """u·u_x is (u²/2)_x, and f(u)·u_x is (∫f)_x. Anything else has its derivatives carried out."""
    if h.number is not None:
        return h
    if not unknowns_in(h):
        ((term, factor), *others) = terms_of(h).items()
        return h if others else term.expression * factor
    match list(h.parts):
        case [((Call() as curve, 1), (Derivative() as slope, 1))] if curve.name not in FUNCTIONS:
            if len(slope.axes) == 1 and slope.of == curve.arguments[0]:
                return derivative(Expression.of(Call(INTEGRAL + curve.name, curve.arguments)), slope.axes)
    return _carried_out(h)


def _carried_out(expression: Expression) -> Expression:
    """By the chain rule, where a map is level along the axes that it does not take."""

    def kept(atom: Atom) -> Atom | int:
        if isinstance(atom, Derivative) and not atom.of.names("field"):
            return atom if set(atom.axes) <= set(atom.of.names("axis")) else 0
        return atom

    return chain_rule(expression).mapped(kept)


def _piece(axes: str, g: Expression, h: Expression) -> Piece:
    if not (inside := unknowns_in(h)):
        return Piece(axes, g, h)
    curve, (name, _) = next(iter(inside.items()))
    if not (isinstance(curve, Call) and curve.arguments[0].names("field")):
        raise InputError(
            f"{name} stands inside a function of the field. Beside an unknown function, parameters and maps "
            "may only multiply such functions. Put a number in its place."
        )
    rest = h / curve
    if unknowns_in(rest) or any(isinstance(atom, Derivative) for atom in rest.atoms):
        raise InputError(
            f"The curve {name} must enter linearly, times no derivative but the slope of its own field: as "
            f"in {name}(u), u*{name}(u), {name}(u)*u_x or div({name}(u)*grad(u))."
        )
    return Piece(axes, g, rest, name)
