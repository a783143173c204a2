"""An equation's text as LaTeX, in the form in which it was written."""

import ast

from pdeid.equations.syntax import lines_of

_SMALL = (
    "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu nu xi pi rho sigma tau phi chi psi omega"
)
_SYMBOLS = {*_SMALL.split(), "ell", "Gamma", "Delta", "Theta", "Lambda", "Sigma", "Phi", "Psi", "Omega"}
_OPERATORS = {"lap": r"\nabla^2 ", "grad": r"\nabla ", "div": r"\nabla\cdot "}
_OPERATORS |= {f"d{axis}": rf"\partial_{axis} " for axis in "txyz"}
_ENCLOSING = {"sqrt": (r"\sqrt{", "}"), "abs": (r"\left|", r"\right|"), "conj": (r"\overline{", "}")}
# How tightly a piece binds. One that binds less than its place needs is put in brackets.
SUM, PRODUCT, POWER, ATOM = range(4)


def latex_of(text: str) -> str:
    """With no dollar signs around it. `text` is one that `parse` accepts."""
    sides = [(_piece(line.left, SUM), _piece(line.right, SUM)) for line in lines_of(text)]
    if len(sides) == 1:
        return " = ".join(sides[0])
    return r"\begin{aligned}" + r" \\ ".join(" &= ".join(pair) for pair in sides) + r"\end{aligned}"


def _piece(node: ast.expr, needed: int) -> str:
    text, binding = _written(node)
    return text if binding >= needed and not (needed and text[0] == "-") else rf"\left({text}\right)"


def _written(node: ast.expr) -> tuple[str, int]:
    match node:
        case ast.Constant(complex() as number):
            return ("i", ATOM) if number == 1j else (rf"{_number(number.imag)[0]}\,i", PRODUCT)
        case ast.Constant(int() | float() as number):
            return _number(number)
        case ast.Name(name):
            base, _, subscript = name.partition("_")
            lowered = "_{" + subscript.replace("_", ",") + "}" if subscript else ""
            return _name(base) + lowered, ATOM
        case ast.UnaryOp(sign, operand):
            return "-" * isinstance(sign, ast.USub) + _piece(operand, PRODUCT), PRODUCT
        case ast.BinOp(left, ast.Add() | ast.Sub() as sign, right):
            return f"{_piece(left, SUM)} {'+-'[isinstance(sign, ast.Sub)]} {_piece(right, PRODUCT)}", SUM
        case ast.BinOp(left, ast.Mult(), right):
            is_sum = isinstance(left, ast.BinOp) and isinstance(left.op, ast.Add | ast.Sub)
            first, second = _piece(left, PRODUCT if is_sum else SUM), _piece(right, PRODUCT)
            return first + (r"\cdot " if second[0].isdigit() else r"\,") + second, PRODUCT
        case ast.BinOp(left, ast.Div(), right):
            return rf"\frac{{{_piece(left, SUM)}}}{{{_piece(right, SUM)}}}", POWER
        case ast.BinOp(left, _, right):
            return f"{_piece(left, ATOM)}^{{{_piece(right, SUM)}}}", POWER
        case ast.Call(ast.Name(name), [argument]) if name in _OPERATORS:
            bare = isinstance(argument, ast.Call) and getattr(argument.func, "id", "") in _OPERATORS
            return _OPERATORS[name] + _piece(argument, SUM if bare else ATOM), PRODUCT
        case ast.Call(ast.Name(name), [argument]) if name in _ENCLOSING:
            return _piece(argument, SUM).join(_ENCLOSING[name]), ATOM
        case ast.Call(function, arguments):
            inner = ", ".join(_piece(argument, SUM) for argument in arguments)
            return rf"{_written(function)[0]}\left({inner}\right)", ATOM
    raise ValueError(f"{ast.dump(node)} is no part of an equation")


def _name(word: str) -> str:
    if word in _SYMBOLS:
        return rf"{{\{word}}}"
    return word if len(word) == 1 else rf"\mathrm{{{word}}}"


def _number(number: float) -> tuple[str, int]:
    text = number_in_latex(number, ".10g" if number < 1e6 else ".9e")
    return text, PRODUCT if "times" in text else ATOM


def number_in_latex(number: float, form: str) -> str:
    digits, _, power = format(number, form).partition("e")
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return rf"{digits}\times 10^{{{int(power)}}}" if power else digits
