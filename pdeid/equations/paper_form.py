"""One of the eight equations with its numbers, written as the paper does."""

import math
from collections.abc import Callable, Mapping

_TEXT = ("u_tt", "u_t", "∇²u", "u_x", "u_y", "u_z")
_LATEX = ("u_{tt}", "u_t", r"\nabla^2 u", "u_x", "u_y", "u_z")
DERIVED_TEXT = {"wave_speed": "wave speed", "decay_time": "decay time", "peclet": "Péclet number"}


def equation_text(coefficients: Mapping[str, float]) -> str:
    return _written(coefficients, _TEXT, "−", lambda size: f"{size:.4g} ")


def equation_latex(coefficients: Mapping[str, float]) -> str:
    def number(size: float) -> str:
        digits, _, power = f"{size:.4g}".partition("e")
        return digits + (rf"\times 10^{{{int(power)}}}" if power else "") + r"\,"

    return _written(coefficients, _LATEX, "-", number)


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


def paper_rows(
    coefficients: Mapping[str, float],
    intervals: Mapping[str, tuple[float, float]],
    derived: Mapping[str, float],
    units: Mapping[str, str | None],
) -> list[tuple[str, str, str]]:
    """A row for each coefficient and derived figure: its name, its value with its unit, and a note."""

    def with_unit(name: str, value: float) -> str:
        return f"{value:.4g} {units.get(name) or ''}".strip()

    rows = []
    for name, (low, high) in intervals.items():
        interval = "by convention" if low == high == 1 else f"95%: {low:.4g} to {high:.4g}"
        value = with_unit(name, coefficients[name]) if coefficients[name] else "absent"
        rows.append((name, value, interval if high or low else ""))
    decay = "of the amplitude" if coefficients["e"] else "of a pattern as wide as this field of view"
    notes = {"decay_time": decay, "peclet": "across this field of view"}
    return rows + [
        (DERIVED_TEXT[name], with_unit(name, v), notes.get(name, "")) for name, v in derived.items()
    ]
