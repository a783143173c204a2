"""A law in other libraries' terms. Both are built from its algebra, so no text of a user's is evaluated."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from math import prod
from typing import Any

from pdeid.equations.evolution import rates_of, require_values
from pdeid.equations.expression import FUNCTIONS, Atom, Derivative, Expression, Monomial, Symbol
from pdeid.equations.law import Law
from pdeid.errors import InputError

# Names that mean nothing else to SymPy or py-pde.
_SAFE_NAME = re.compile(r"(?![txyzEINOQS]$)[A-Za-z]\d?(_re|_im)?(_t)?")


def to_sympy(law: Law, numbers: Mapping[str, float], axes: str) -> list[Any]:
    """An `Eq` for each field, a function of `axes`. The highest derivative in time stands on the left."""
    import sympy

    special = {"": lambda value: value, "power": sympy.Pow, "abs": sympy.Abs, "conj": sympy.conjugate}

    def exact(number: complex) -> Any:
        if number.imag:
            return exact(number.real) + exact(number.imag) * sympy.I
        whole = number.real % 1 == 0 and abs(number) < 1e15
        return sympy.Integer(int(number.real)) if whole else sympy.Float(number.real)

    def of_atom(atom: Atom) -> Any:
        if isinstance(atom, Symbol):
            if atom.kind == "field":
                return sympy.Function(atom.name)(*map(sympy.Symbol, axes))
            return sympy.Symbol(atom.name)
        if isinstance(atom, Derivative):
            return sympy.Derivative(converted(atom.of), *map(sympy.Symbol, atom.axes))
        if atom.name not in FUNCTIONS:
            return sympy.Function(atom.name)(*map(converted, atom.arguments))
        return (special.get(atom.name) or getattr(sympy, atom.name))(*map(converted, atom.arguments))

    def converted(expression: Expression) -> Any:
        return sympy.Add(*(
            prod((of_atom(atom) ** exact(power) for atom, power in monomial), start=exact(factor))
            for monomial, factor in expression.parts.items()
        ))  # fmt: skip

    equations = []
    for name, residual in law.residuals.items():
        residual = residual.substituted(numbers)
        orders = {monomial: _order_in_time(monomial, name) for monomial in residual.parts}
        left = Expression(part for part in residual.parts.items() if orders[part[0]] == max(orders.values()))
        equations.append(sympy.Eq(converted(left), converted(left - residual), evaluate=False))
    return equations


def to_pde(law: Law, numbers: Mapping[str, float], **options: Any) -> Any:
    """A `pde.PDE`, to which `options` go."""
    if varying := [*law.unknowns, *law.inputs]:
        raise InputError(f"py-pde cannot be given {', '.join(varying)}, which varies. Use model.simulate.")
    require_values(law, numbers)
    residuals = {name: residual.substituted(numbers) for name, residual in law.residuals.items()}
    if not any(map(law.order, law.fields)):
        raise InputError("py-pde steps equations in time, and this one is steady. Use model.simulate.")
    rates, _ = rates_of(replace(law, residuals=residuals))
    try:
        import pde
    except ImportError:
        raise InputError("to_pde needs py-pde. Install it, with: pip install py-pde") from None
    names = {name: name if _SAFE_NAME.fullmatch(name) else f"field{k}" for k, name in enumerate(rates, 1)}
    return pde.PDE({names[name]: _written(rate, names, law.space) for name, rate in rates.items()}, **options)


def _order_in_time(monomial: Monomial, name: str) -> int:
    derivatives = (atom for atom in Expression([(monomial, 1)]).atoms if isinstance(atom, Derivative))
    return max((one.axes.count("t") for one in derivatives if name in one.of.names("field")), default=0)


def _written(expression: Expression, names: Mapping[str, str], space: str) -> str:
    def of_atom(atom: Atom) -> str:
        if isinstance(atom, Symbol):
            return names[atom.name] if atom.kind == "field" else atom.name
        if isinstance(atom, Derivative):
            return _operator({atom.axes: 1}, _written(atom.of, names, space), space)
        name = {"power": "Pow", "abs": "Abs", "conj": "conjugate"}.get(atom.name, atom.name)
        return f"{name}({', '.join(_written(argument, names, space) for argument in atom.arguments)})"

    def factors(monomial: Monomial) -> list[str]:
        return [of_atom(atom) + (f"**({power:.17g})" if power != 1 else "") for atom, power in monomial]

    summands = []
    operators: dict[tuple[Monomial, Expression], dict[str, complex]] = defaultdict(dict)
    for monomial, factor in expression.parts.items():
        if monomial and isinstance(last := monomial[-1][0], Derivative) and monomial[-1][1] == 1:
            operators[monomial[:-1], last.of][last.axes] = factor
        else:
            summands.append(_times(factor, "*".join(factors(monomial)) or "1"))
    for (rest, inner), weights in operators.items():
        applied = _operator(weights, _written(inner, names, space), space)
        summands.append("*".join([*factors(rest), f"({applied})"]) if rest else applied)
    return " + ".join(summands) or "0"


def _operator(weights: dict[str, complex], inner: str, space: str) -> str:
    """A sum of derivatives of `inner`, by way of `laplace` where it can be, which suits any grid."""
    quotient, rest, twice = {}, dict(weights), 2 * space[0]
    while divisible := [axes for axes, weight in rest.items() if twice in axes and weight]:
        lower = max(divisible, key=lambda axes: axes.count(space[0])).replace(twice, "", 1)
        quotient[lower] = rest["".join(sorted(lower + twice))]
        for axes in ("".join(sorted(lower + 2 * axis)) for axis in space):
            rest[axes] = rest.get(axes, 0) - quotient[lower]
    if len(space) == 1 or any(weight not in (0, weights.get(axes)) for axes, weight in rest.items()):
        quotient, rest = {}, weights
    summands = [_operator(quotient, f"laplace({inner})", space)] if quotient else []
    for axes, weight in rest.items():
        text = inner
        for step in re.findall(r"xx|yy|zz|.", axes):
            text = f"d2_d{step[0]}2({text})" if len(step) == 2 else f"d_d{step}({text})"
        summands += [_times(weight, text)] if weight else []
    return " + ".join(summands)


def _times(number: complex, text: str) -> str:
    if number.imag:
        return f"({number.real!r} + {number.imag!r}*I)*{text}"
    return text if number == 1 else f"{number.real!r}*{text}"
