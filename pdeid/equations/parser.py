"""From text to a Law, by a walk over its syntax tree that allows only what an equation needs."""

import ast
import cmath
import difflib
import math
import operator
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from pdeid.equations.calculus import chain_rule
from pdeid.equations.expression import (
    MOST_MONOMIALS,
    Atom,
    Call,
    Derivative,
    Expression,
    Symbol,
    call,
    derivative,
    total,
)
from pdeid.equations.law import Law
from pdeid.equations.syntax import Line, lines_of
from pdeid.errors import InputError
from pdeid.fields import AXES

OPERATORS = ("lap", "grad", "div", *(f"d{axis}" for axis in AXES))
NAMED_FUNCTIONS = ("sin", "cos", "exp", "log", "sqrt", "abs", "tanh", "conj")
HIGHEST_POWER = 12
HIGHEST_IN_TIME, HIGHEST_IN_SPACE = 2, 4
MOST_PARAMETERS = 40
DEEPEST_CALLS = 5
_SUBSCRIPTED = re.compile(r"(\w+)_([txyz]+)")
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}

Vector = tuple[Expression, ...]


def parse(
    text: str,
    axes: str = "txy",
    variables: Collection[str] = (),
    constants: Mapping[str, complex] | None = None,
) -> Law:
    """The law that `text` states, for data with these `axes` and these `variables` by name.

    >>> parse("u_t = D*lap(u) + r*u*(1 - u)", axes="tx").residuals
    {'u': u_t - D*u_xx - r*u + r*u**2}
    """
    lines = lines_of(text)
    fields: list[str] = []
    for line in lines:
        fields.append(_field_of(line, fields, variables))
    known = {"pi": math.pi, **(constants or {})}
    unknowns: dict[str, Call] = {}
    residuals = {
        name: _Reader(line, axes, {*fields, *variables}, known, unknowns).residual(name)
        for name, line in zip(fields, lines, strict=True)
    }
    law = Law("; ".join(line.text for line in lines), residuals, axes.replace("t", ""))
    if both := set(law.parameters) & set(unknowns):
        raise InputError(f"{min(both)} is both a number and a function. Give each its own name.")
    if len(law.parameters) > MOST_PARAMETERS:
        raise InputError(f"There are {len(law.parameters)} parameters, past the limit of {MOST_PARAMETERS}.")
    return law


def axes_named(text: str) -> str:
    """The axes that the text itself mentions, for a law that has no data yet."""
    names = [node.id for line in lines_of(text) for node in line.nodes() if isinstance(node, ast.Name)]
    letters = "".join(m[1] for name in names if (m := re.fullmatch(r"(?:\w+_|d?(?=.$))([txyz]+)", name)))
    return "".join(axis for axis in AXES if axis in letters)


def subscripted_names(text: str, parameters: Collection[str]) -> set[str]:
    """Those whose derivatives the text takes by a subscript, such as u and v in "u_t = v_t + D_x*u_xx"."""
    found = [
        (line.beside(node), match)
        for line in lines_of(text)
        for node in line.nodes()
        if isinstance(node, ast.Name) and node.id not in parameters
        if (match := _SUBSCRIPTED.fullmatch(node.id))
    ]
    bases = {match[1] for _, match in found}
    return {match[1] for beside, match in found if not _is_coefficient(match[0], beside, bases)}


def _is_coefficient(name: str, beside: list[str], fields: Collection[str]) -> bool:
    """Whether a subscripted name is a parameter, as in D_x*u_xx: of one letter, and times what varies."""
    varies = any(other in (*fields, *AXES) or _is_derivative(other, fields) for other in beside)
    return varies and name[-2] == "_"


def _is_derivative(name: str, fields: Collection[str]) -> bool:
    return name in OPERATORS or bool((match := _SUBSCRIPTED.fullmatch(name)) and match[1] in fields)


def _derivative_like(name: str, fields: Collection[str]) -> str | None:
    """The derivative that a name such as Txx or ΔT looks like."""
    for one in sorted(fields):
        if name == f"Δ{one}":
            return f"lap({one})"
        if match := re.fullmatch(rf"{re.escape(one)}([txyz]+)", name):
            return f"{one}_{match[1]}"
    return None


def _field_of(line: Line, taken: list[str], variables: Collection[str]) -> str:
    """The name that the line differentiates: in time, if any, and one of the data's before another."""
    ranks: list[tuple[bool, bool, bool, str]] = []
    for node in line.nodes():
        found: list[tuple[str, str | None]] = []
        if isinstance(node, ast.Name):
            subscripted = None if node.id in variables else _SUBSCRIPTED.fullmatch(node.id)
            found = [(subscripted[1], subscripted[2]) if subscripted else (node.id, None)]
        elif isinstance(node, ast.Call) and (name := getattr(node.func, "id", "")) in OPERATORS:
            inner = (n.id for argument in node.args for n in ast.walk(argument) if isinstance(n, ast.Name))
            alone = len(node.args) == 1 and isinstance(node.args[0], ast.Name)
            found = [(n, "t" if name == "dt" else "") for n in inner if alone or n in (*variables, "u")]
        for name, along in found:
            familiar = name in (*variables, "u")
            if name not in (*taken, *AXES) and (familiar or along is not None):
                ranks.append(("t" in (along or ""), along is not None, familiar, name))
    if not ranks:
        raise line.error(line.left, "This equation has no field of its own, such as the u in u_t or lap(u).")
    return max(ranks, key=lambda rank: rank[:3])[3]


@dataclass
class _Reader:
    line: Line
    axes: str
    fields: set[str]
    constants: Mapping[str, complex]
    unknowns: dict[str, Call]

    def residual(self, name: str) -> Expression:
        residual = self.scalar(self.line.left) - self.scalar(self.line.right)
        if name not in residual.names("field"):
            raise self.line.error(self.line.left, f"{name} cancels out of this equation.")
        return residual

    def scalar(self, node: ast.expr) -> Expression:
        if isinstance(value := self.read(node), tuple):
            raise self.line.error(node, "This is a vector. Take its div(…), or write u_x and u_y.")
        return value

    def read(self, node: ast.expr) -> Expression | Vector:
        try:
            value = self._value(node)
            for part in value if isinstance(value, tuple) else (value,):
                self._check(part)
        except InputError as error:
            raise error if "\n" in str(error) else self.line.error(node, f"{error}.") from None
        except ArithmeticError:
            raise self.line.error(node, "This divides by zero or overflows.") from None
        return value

    def _check(self, value: Expression) -> None:
        if not all(map(cmath.isfinite, value.parts.values())):
            raise OverflowError
        if any(abs(power) > HIGHEST_POWER for monomial in value.parts for _, power in monomial):
            raise InputError(f"A power can be at most {HIGHEST_POWER}")
        if any(_nesting(atom) > DEEPEST_CALLS for atom in value.atoms):
            raise InputError(f"Functions can be nested {DEEPEST_CALLS} deep at most")
        if len(value.atoms) > MOST_MONOMIALS:
            raise InputError("Multiplied out, this is too long")

    def _value(self, node: ast.expr) -> Expression | Vector:
        match node:
            case ast.Constant(int() | float() | complex() as number):
                return Expression.of(number * 1.0)
            case ast.Name(name):
                return self._name(name, node)
            case ast.UnaryOp(ast.USub() | ast.UAdd() as sign, operand):
                factor = Expression.of(-1 if isinstance(sign, ast.USub) else 1)
                return _combined(operator.mul, factor, self.read(operand))
            case ast.BinOp(left, ast.Pow(), right):
                base, exponent = self.read(left), self.scalar(right)
                if isinstance(base, tuple):
                    base, exponent = _dot(base, base), exponent / 2
                if base.number is None and abs(exponent.number or 0) > HIGHEST_POWER:
                    raise InputError(f"A power can be at most {HIGHEST_POWER}")
                return base**exponent
            case ast.BinOp(left, sign, right) if type(sign) in _ARITHMETIC:
                return _combined(_ARITHMETIC[type(sign)], self.read(left), self.read(right))
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(name, arguments)
        raise InputError("An equation holds only numbers, names, functions and + - * / **")

    def _name(self, name: str, node: ast.expr) -> Expression:
        if name in self.fields:
            return Expression.of(Symbol(name, "field"))
        if name in self.constants:
            return Expression.of(self.constants[name])
        if name in AXES:
            return Expression.of(Symbol(self._known(name), "axis"))
        if name in (*OPERATORS, *NAMED_FUNCTIONS):
            raise InputError(f"{name} needs an argument, as in {name}(u)")
        base, _, subscript = name.rpartition("_")
        if _SUBSCRIPTED.fullmatch(name):
            if base in self.fields:
                return self._derivative(self._name(base, node), subscript)
            if not _is_coefficient(name, self.line.beside(node), self.fields):
                raise InputError(f"{base} is no field. The fields are {', '.join(sorted(self.fields))}")
        elif base in self.fields and re.fullmatch(r"[a-z]|[txyz]{2,}.|.[txyz]{2,}|[txyz][a-z]", subscript):
            raise InputError(f"A subscript of {base} is made of the axes {', '.join(self.axes)}")
        elif (meant := _derivative_like(name, self.fields)) and not any(
            _is_derivative(other, self.fields) for other in self.line.beside(node)
        ):  # In cxx*c_xx or vx*v_x it is a coefficient.
            raise InputError(
                f"Did you mean {meant}? Write a derivative with an underscore or an operator, "
                "and give a parameter another name"
            )
        if name.startswith("_"):
            raise InputError("A name starts with a letter")
        return Expression.of(Symbol(name, "parameter"))

    def _known(self, axes: str) -> str:
        if missing := set(axes) - set(self.axes):
            raise InputError(f"There is no {min(missing)} axis. The axes are {', '.join(self.axes)}")
        return axes

    def _derivative(self, of: Expression, axes: str) -> Expression:
        if of.parts and not of.varies:  # A parameter's value may be zero, as in lap(0*u).
            raise InputError(f"{of} is constant. The fields are {', '.join(sorted(self.fields))}")
        taken = derivative(of, self._known(axes))
        for atom in chain_rule(taken).atoms:
            in_time = atom.axes.count("t") if isinstance(atom, Derivative) else 0
            if in_time > HIGHEST_IN_TIME or len(getattr(atom, "axes", "")) - in_time > HIGHEST_IN_SPACE:
                raise InputError(
                    f"Derivatives go to order {HIGHEST_IN_TIME} in time and {HIGHEST_IN_SPACE} in space"
                )
        return taken

    def _call(self, name: str, nodes: list[ast.expr]) -> Expression | Vector:
        if name not in (*OPERATORS, *NAMED_FUNCTIONS):
            return self._unknown(name, nodes)
        if len(nodes) != 1:
            raise InputError(f"{name} takes one argument")
        space = self.axes.replace("t", "")
        argument = self.read(nodes[0]) if name in ("div", "abs") else self.scalar(nodes[0])
        if isinstance(argument, tuple):
            if name == "abs":
                return _dot(argument, argument) ** 0.5
            return total(map(self._derivative, argument, space))
        if name == "div":
            raise InputError("div takes a vector, as in div(D*grad(u))")
        if name == "grad":
            return tuple(self._derivative(argument, axis) for axis in space)
        if name == "lap":
            return total(self._derivative(argument, 2 * axis) for axis in space)
        if name in OPERATORS:
            return self._derivative(argument, name[1])
        if name in ("sqrt", "log") and argument.number is not None and argument.number.real < 0:
            raise InputError(f"{name} takes a positive number")
        return argument**0.5 if name == "sqrt" else call(name, argument)

    def _unknown(self, name: str, nodes: list[ast.expr]) -> Expression:
        """A map or a curve. Its name is short, so that a misspelt function is not taken for one."""
        plain = [getattr(node, "id", "") for node in nodes]
        if name in (*self.fields, *AXES, *self.constants):
            raise InputError(f"{name} is not a function. For a product, write {name}*(…)")
        if not re.fullmatch(_SHORT_NAME, name) or name.lower() in ("ln", "sq", *OPERATORS):
            known = (*OPERATORS, *NAMED_FUNCTIONS)
            near = difflib.get_close_matches(name.lower().replace("ln", "log"), known, 1, 0.45)
            raise InputError(
                f"There is no function {name}{f': did you mean {near[0]}?' if near else '.'} There are "
                f"{', '.join(known)}. An unknown one has a short name, as in D(x,y) or f(u)"
            )
        of_axes = plain and len(set(plain) & set(AXES)) == len(plain)
        if not (of_axes or (len(plain) == 1 and plain[0] in self.fields)):
            raise InputError(
                f"An unknown function takes axes or one field, as in {name}(x,y) or {name}(u). "
                f"For a product, write {name}*(…)"
            )
        unknown = Call(name, tuple(self.scalar(node) for node in nodes))
        if self.unknowns.setdefault(name, unknown) != unknown:
            raise InputError(f"This was {self.unknowns[name]} before")
        return Expression.of(unknown)


_SHORT_NAME = (
    r"([^\W\d_]{1,2}|alpha|beta|gamma|delta|epsilon|eta|theta|kappa|lambda|lam|rho|sigma|tau|phi|chi|psi|omega"
    r"|source|src)\d*(_\w+)?|[A-Z][txyz]{2}"
)


def _nesting(atom: Atom) -> int:
    if not isinstance(atom, Call):
        return 0
    inner = (part for argument in atom.arguments for monomial in argument.parts for part, _ in monomial)
    return 1 + max(map(_nesting, inner), default=0)


def _dot(one: Vector, other: Vector) -> Expression:
    return total(map(operator.mul, one, other))


def _combined(operation: Any, left: Expression | Vector, right: Expression | Vector) -> Expression | Vector:
    match left, right, operation:
        case Expression(), Expression(), _:
            return operation(left, right)
        case tuple(), tuple(), operator.mul:
            return _dot(left, right)  # type: ignore[arg-type]
        case tuple(), tuple(), operator.add | operator.sub:
            return tuple(map(operation, left, right))  # type: ignore[arg-type]
        case tuple(), Expression(), operator.mul | operator.truediv:
            return tuple(operation(part, right) for part in left)  # type: ignore[union-attr]
        case Expression(), tuple(), operator.mul:
            return tuple(left * part for part in right)  # type: ignore[union-attr]
    raise InputError("This mixes a vector with a number. Take its div(…), or write u_x and u_y")


def parse_term(text: str, axes: str, variables: Collection[str]) -> Expression:
    """One side of an equation, with no parameters."""
    if not isinstance(text, str) or set(text) & set("=;\n"):
        raise InputError(f'A term is text with no "=", such as "sin(u)", not {text!r}.')
    (line,) = lines_of(f"{text} = 0")
    unknowns: dict[str, Call] = {}
    term = _Reader(line, axes, set(variables), {"pi": math.pi}, unknowns).scalar(line.left)
    if unknown := [*term.names("parameter"), *unknowns]:
        raise InputError(
            f"The term {text} holds {unknown[0]}, which is none of {', '.join([*variables, *axes])}. "
            "A term gets its one coefficient by itself; for more, use pdeid.fit."
        )
    return term
