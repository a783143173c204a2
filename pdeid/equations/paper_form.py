"""One of the eight equations with its numbers, written as the paper does."""

import math
from collections.abc import Callable, Mapping

from pdeid.equations.latex import number_in_latex

_TEXT = ("u_tt", "u_t", "∇²u", "u_x", "u_y", "u_z")
_LATEX = ("u_{tt}", "u_t", r"\nabla^2 u", "u_x", "u_y", "u_z")


def equation_text(coefficients: Mapping[str, float]) -> str:
    return _written(coefficients, _TEXT, "−", lambda size: f"{size:.4g} ")


def equation_latex(coefficients: Mapping[str, float]) -> str:
    return _written(coefficients, _LATEX, "-", lambda size: number_in_latex(size, ".4g") + r"\,")


def _written(
    coefficients: Mapping[str, float], symbols: tuple[str, ...], minus: str, number: Callable[[float], str]
) -> str:
    written, flow = "", math.hypot(*list(coefficients.values())[3:])
    for name, symbol in zip(coefficients, symbols, strict=False):
        value = -coefficients[name] if name == "c" else coefficients[name]
        # A component of B below the other's last digit is rounding.
        if abs(value) > (1e-4 * flow if name[0] == "b" else 0):
            written += (
                f" {minus if value < 0 else '+'} {'' if abs(value) == 1 else number(abs(value))}{symbol}"
            )
    return written.removeprefix(" +").strip() + " = 0"
