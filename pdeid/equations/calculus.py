"""Differentiating expressions, and splitting complex ones into their real and imaginary parts."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from math import prod

from pdeid.equations.expression import (
    FUNCTIONS,
    Atom,
    Call,
    Derivative,
    Expression,
    Symbol,
    call,
    derivative,
    field,
    total,
)
from pdeid.errors import InputError

_SLOPES: dict[str, Callable[[Expression], Expression]] = {
    "": lambda _: Expression.of(1),
    "sin": lambda x: call("cos", x),
    "cos": lambda x: -call("sin", x),
    "exp": lambda x: call("exp", x),
    "log": lambda x: x**-1,
    "abs": lambda x: call("sign", x),
    "sign": lambda _: Expression(),
    "conj": lambda _: Expression.of(1),
    "tanh": lambda x: -(call("tanh", x) ** 2) + 1,
}


@lru_cache(maxsize=4096)
def partial(expression: Expression, by: Atom) -> Expression:
    """∂/∂`by`. A field, its derivatives and each unknown function count as independent variables."""

    def of_atom(atom: Atom) -> Expression:
        if atom == by or isinstance(atom, Symbol):
            return Expression.of(int(atom == by))
        if isinstance(atom, Derivative):
            constant = isinstance(by, Symbol) and by.kind == "parameter"
            return derivative(partial(atom.of, by), atom.axes) if constant else Expression()
        if atom.name == "power":
            base, exponent = atom.arguments
            by_base = exponent * base ** (exponent - 1) * partial(base, by)
            return by_base + call("log", base) * atom * partial(exponent, by)
        if atom.name not in FUNCTIONS:
            return Expression()
        return _SLOPES[atom.name](*atom.arguments) * partial(atom.arguments[0], by)

    return total(
        Expression(
            [(tuple((a, p - (a == atom)) for a, p in monomial if (a, p) != (atom, 1)), factor * power)]
        )
        * slope
        for monomial, factor in expression.parts.items()
        for atom, power in monomial
        if (slope := of_atom(atom)).parts
    )


def variables(expression: Expression) -> tuple[Atom, ...]:
    """What `partial` counts as independent, of all that varies in it."""
    return tuple(
        atom
        for atom in expression.atoms
        if not (isinstance(atom, Call) and atom.name in FUNCTIONS)
        and Expression.of(atom).varies
        and partial(expression, atom).parts
    )


def chain_rule(expression: Expression) -> Expression:
    """With derivatives of nothing but bare fields and unknown functions."""

    def along(function: Expression, axis: str) -> Expression:
        def slope(atom: Atom) -> Expression:
            if isinstance(atom, Symbol) and atom.kind == "axis":
                return Expression.of(int(atom.name == axis))
            return derivative(Expression.of(atom), axis)

        return total(partial(function, atom) * slope(atom) for atom in variables(function))

    def carried_out(atom: Atom) -> Expression | Atom:
        if not isinstance(atom, Derivative):
            return atom
        function = atom.of
        for axis in atom.axes:
            function = along(function, axis)
        return function

    return expression.mapped(carried_out)


def real_and_imaginary(
    expression: Expression, parts: Mapping[str, tuple[str, str]]
) -> tuple[Expression, Expression]:
    """`parts` names those of each complex field. Parameters are real."""

    def split(value: Expression) -> tuple[Expression, Expression]:
        return (
            Expression((monomial, factor.real) for monomial, factor in value.parts.items()),
            Expression((monomial, factor.imag) for monomial, factor in value.parts.items()),
        )

    def raised(atom: Atom, power: float) -> Expression:
        if isinstance(atom, Symbol):
            if atom.name not in parts:
                return Expression.of(atom) ** power
            return whole_power(field(parts[atom.name][0]) + field(parts[atom.name][1]) * 1j, power)
        if isinstance(atom, Derivative):
            return whole_power(derivative(in_parts(atom.of), atom.axes), power)
        (real, imaginary), *others = (split(in_parts(argument)) for argument in atom.arguments)
        if not any(part.parts for part in (imaginary, *(other[1] for other in others))):
            return call(atom.name, real, *(other[0] for other in others)) ** power
        if atom.name == "abs":
            return (real**2 + imaginary**2) ** (power / 2)
        if atom.name == "exp":
            turn = imaginary * power
            return call("exp", real * power) * (call("cos", turn) + call("sin", turn) * 1j)
        if atom.name in ("", "conj"):
            return whole_power(real + imaginary * (-1j if atom.name else 1j), power)
        raise InputError(f"{atom} has a complex argument, which only abs, conj and exp take.")

    def whole_power(value: Expression, power: float) -> Expression:
        real, imaginary = split(value)
        if power % 1:
            raise InputError("A complex field takes whole powers only. Use abs(u) for the others.")
        if power > 0:
            return value**power
        return (real - imaginary * 1j) ** -power * (real**2 + imaginary**2) ** power

    def in_parts(value: Expression) -> Expression:
        return total(
            prod((raised(*part) for part in monomial), start=Expression.of(factor))
            for monomial, factor in value.parts.items()
        )

    return split(in_parts(expression))
