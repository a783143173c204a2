"""A small algebra: an expression is a sum of numbers times monomials, each a product of powers of atoms.

It is always multiplied out, so equal expressions compare equal. SymPy would do, but takes longer to import
than a fit takes to run.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from math import prod
from typing import Any, Literal

import numpy as np

from pdeid.errors import InputError

MOST_MONOMIALS = 300


@dataclass(frozen=True)
class Symbol:
    name: str
    kind: Literal["parameter", "field", "axis"]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Derivative:
    """A derivative of one monomial, along each letter of `axes` in turn, such as "txx"."""

    of: "Expression"
    axes: str

    def __str__(self) -> str:
        if isinstance(self.of.atom, Symbol):
            return f"{self.of}_{self.axes}"
        return "".join(f"d{axis}(" for axis in self.axes) + str(self.of) + ")" * len(self.axes)


@dataclass(frozen=True)
class Call:
    """One of FUNCTIONS or, under any other name, an unknown function. "" brackets a sum."""

    name: str
    arguments: tuple["Expression", ...]

    def __str__(self) -> str:
        if self.name == "power":
            return "(({})**({}))".format(*self.arguments)
        return f"{self.name}({', '.join(map(str, self.arguments))})"


Atom = Symbol | Derivative | Call
Monomial = tuple[tuple[Atom, float], ...]


def _power(base: Any, exponent: Any) -> Any:
    """Noise takes a positive field below zero, where a fractional power is continued as an odd function."""
    if np.iscomplexobj(base) or np.all(exponent == np.round(exponent)):
        return np.power(base * 1.0, exponent)
    return np.sign(base) * np.abs(base) ** exponent


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "": lambda value: value,
    "power": _power,
    "sin": np.sin,
    "cos": np.cos,
    "exp": np.exp,
    "log": lambda value: np.log(np.abs(value)),
    "abs": np.abs,
    "sign": np.sign,
    "tanh": np.tanh,
    "conj": np.conj,
}


class Expression:
    """Immutable. `parts` maps each monomial to its number, which is never zero."""

    def __init__(self, parts: Iterable[tuple[Monomial, complex]] = ()) -> None:
        summed: dict[Monomial, Any] = {}
        for monomial, factor in parts:
            summed[monomial] = summed.get(monomial, 0) + factor
        self.parts = {
            m: factor if factor.imag else float(factor.real) for m, factor in summed.items() if factor
        }
        if len(self.parts) > MOST_MONOMIALS:
            raise InputError(f"Multiplied out, this has more than {MOST_MONOMIALS} terms")

    @classmethod
    def of(cls, value: "Expression | Atom | complex") -> "Expression":
        if isinstance(value, Expression):
            return value
        return cls([(((value, 1),), 1)] if isinstance(value, Atom) else [((), value)])

    @property
    def number(self) -> Any:
        """Its value if it is a plain number, else None."""
        return self.parts.get((), 0.0) if set(self.parts) <= {()} else None

    @property
    def atom(self) -> Atom | None:
        """The atom that it is, if it is nothing more."""
        match list(self.parts.items()):
            case [(((atom, 1),), 1)]:
                return atom
        return None

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        """Every atom in it, however deep, in order of appearance."""
        return tuple(dict.fromkeys(found for m in self.parts for atom, _ in m for found in _within(atom)))

    def names(self, kind: str) -> tuple[str, ...]:
        return tuple(atom.name for atom in self.atoms if isinstance(atom, Symbol) and atom.kind == kind)

    @cached_property
    def varies(self) -> bool:
        return bool(self.names("field") or self.names("axis"))

    def __add__(self, other: Any) -> "Expression":
        return Expression([*self.parts.items(), *Expression.of(other).parts.items()])

    def __mul__(self, other: Any) -> "Expression":
        others = Expression.of(other).parts.items()
        return Expression((_product(m, n), a * b) for m, a in self.parts.items() for n, b in others)

    def __pow__(self, exponent: Any) -> "Expression":
        if (power := Expression.of(exponent).number) is None or power.imag:
            return call("power", self, Expression.of(exponent))
        if len(self.parts) == 1 and (power % 1 == 0 or self.atom or self.number):
            ((monomial, factor),) = self.parts.items()
            raised = tuple((atom, own * power) for atom, own in monomial if power)
            return Expression([(raised, factor**power)])
        if power >= 0 and power % 1 == 0:
            return prod([self] * int(power), start=Expression.of(1))
        return Expression([(((Call("", (self,)), power),), 1)] if self.parts else [((), 0.0**power)])

    def __neg__(self) -> "Expression":
        return self * -1

    def __sub__(self, other: Any) -> "Expression":
        return self + -Expression.of(other)

    def __truediv__(self, other: Any) -> "Expression":
        return self * Expression.of(other) ** -1

    __radd__, __rmul__ = __add__, __mul__

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Expression) and self.parts == other.parts

    def __hash__(self) -> int:
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash(frozenset(self.parts.items()))

    def __reduce__(self) -> tuple:  # The kept hash of a string holds in one process only.
        return Expression, (list(self.parts.items()),)

    def __repr__(self) -> str:
        def written(monomial: Monomial, factor: complex) -> str:
            powers = [str(atom) if power == 1 else f"{atom}**{power:g}" for atom, power in monomial]
            return "*".join([f"{factor:.12g}" if not factor.imag else f"({factor:.12g})"] * (
                factor != 1 or not powers
            ) + powers)  # fmt: skip

        text = " + ".join(written(*part) for part in self.parts.items())
        return text.replace("+ -", "- ").replace("- 1*", "- ") or "0"

    def mapped(self, change: Callable[[Atom], "Expression | Atom | complex"]) -> "Expression":
        """With `change` applied to every atom, from the innermost out."""

        def rebuilt(atom: Atom) -> Expression:
            if isinstance(atom, Symbol):
                return Expression.of(change(atom))
            if isinstance(atom, Derivative):
                new = derivative(atom.of.mapped(change), atom.axes)
            else:
                new = call(atom.name, *(argument.mapped(change) for argument in atom.arguments))
            return Expression.of(change(new.atom)) if type(new.atom) is type(atom) and new.atom else new

        return total(
            prod((rebuilt(atom) ** power for atom, power in monomial), start=Expression.of(factor))
            for monomial, factor in self.parts.items()
        )

    def substituted(self, values: Mapping[str, Any]) -> "Expression":
        """With these numbers or expressions in place of the symbols of those names."""
        return self.mapped(lambda atom: values.get(atom.name, atom) if isinstance(atom, Symbol) else atom)

    def evaluated(self, value_of: Callable[[Atom], Any]) -> Any:
        """Its value, given that of each symbol, derivative and unknown function. Arrays broadcast."""

        def raised(atom: Atom, power: float) -> Any:
            if isinstance(atom, Call) and atom.name in FUNCTIONS:
                value = FUNCTIONS[atom.name](*(argument.evaluated(value_of) for argument in atom.arguments))
            else:
                value = value_of(atom)
            # NumPy's own powers above the square are many times slower than products.
            if abs(power) not in (1, 2, 3, 4):
                return _power(value, power)
            value = value if power > 0 else np.reciprocal(value * 1.0)
            return prod([value] * int(abs(power) - 1), start=value)

        summed: Any = None
        for monomial, factor in self.parts.items():
            first, *others = [factor] * (factor != 1 or not monomial) + [raised(*part) for part in monomial]
            summed = prod(others, start=first) if summed is None else summed + prod(others, start=first)
        return 0.0 if summed is None else summed


def total(expressions: Iterable[Expression]) -> Expression:
    return Expression(part for expression in expressions for part in expression.parts.items())


def field(name: str) -> Expression:
    return Expression.of(Symbol(name, "field"))


def call(name: str, *arguments: Expression) -> Expression:
    if name == "":
        return arguments[0]
    if name == "power" and (power := arguments[1].number) is not None and not power.imag:
        return arguments[0] ** power
    numbers = [argument.number for argument in arguments]
    if name in FUNCTIONS and None not in numbers:
        with np.errstate(all="ignore"):
            return Expression.of(FUNCTIONS[name](*numbers))
    return Expression.of(Call(name, arguments))


def derivative(expression: Expression, axes: str) -> Expression:
    """Taken of each monomial as a whole, since the weak form wants ∂(u²) and not 2u·∂u."""
    parts = []
    for constant, varying in separated(expression) if axes else ():
        inner = varying.atom if isinstance(varying.atom, Derivative) else Derivative(varying, "")
        if varying.varies:
            parts.append(constant * Derivative(inner.of, "".join(sorted(inner.axes + axes))))
    return total(parts) if axes else expression


def separated(expression: Expression) -> Iterator[tuple[Expression, Expression]]:
    """Each monomial as a constant, of numbers and parameters, times what varies."""
    for monomial, factor in expression.parts.items():
        varying = tuple(part for part in monomial if Expression.of(part[0]).varies)
        constant = tuple(part for part in monomial if part not in varying)
        yield Expression([(constant, factor)]), Expression([(varying, 1)])


def _within(atom: Atom) -> Iterator[Atom]:
    yield atom
    if not isinstance(atom, Symbol):
        for inner in (atom.of,) if isinstance(atom, Derivative) else atom.arguments:
            yield from inner.atoms


def _product(one: Monomial, other: Monomial) -> Monomial:
    if not one or not other:
        return one or other
    powers = dict(one)
    for atom, power in other:
        powers[atom] = powers.get(atom, 0) + power
    return tuple(sorted(((atom, power) for atom, power in powers.items() if power), key=_place))


def _place(part: tuple[Atom, float]) -> tuple[int, bool, str]:
    atom = part[0]
    rank = isinstance(atom, Call) + 2 * isinstance(atom, Derivative)
    return rank, getattr(atom, "kind", "") != "parameter", str(atom)
