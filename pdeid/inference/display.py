"""A model written for people, and as plain data."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from html import escape
from typing import Any

import xarray as xr

_DERIVED = {"wave_speed": "wave speed", "decay_time": "decay time", "peclet": "Péclet number"}


@dataclass(frozen=True)
class Summary:
    """What is shown of a model, in order. Each row is a name, a value with its unit, and an interval."""

    name: str | None
    equations: list[str]
    latex: str
    rows: list[tuple[str, str, str]]
    verdict: str
    assumptions: tuple[str, ...]

    def text(self) -> str:
        widths = [max((len(row[k]) for row in self.rows), default=0) + 3 for k in (0, 1)]
        rows = [
            f"  {name:<{widths[0]}}{value:<{widths[1]}}{note}".rstrip() for name, value, note in self.rows
        ]
        return "\n".join(filter(None, [*self.equations, self.name, *rows, self.verdict, *self.assumptions]))

    def html(self) -> str:
        """For a notebook, which typesets what stands between dollar signs."""

        def plain(words: str) -> str:
            return escape(words).replace("$", "<span>$</span>")

        cells = ("".join(f'<td style="text-align:left">{plain(c)}</td>' for c in row) for row in self.rows)
        return (
            (f"<p><b>{plain(self.name)}</b></p>" if self.name else "")
            + (f"<p>$${escape(self.latex)}$$</p>" if self.latex else "")
            + f"<table>{''.join(f'<tr>{row}</tr>' for row in cells)}</table>"
            + (f"<p>{plain(self.verdict)}</p>" if self.verdict else "")
            + "".join(f"<p><small>{plain(sentence)}</small></p>" for sentence in self.assumptions)
        )


def figures(
    values: Mapping[str, Any], units: Mapping[str, str | None], intervals: Mapping[str, tuple[Any, Any]]
) -> list[tuple[str, str, str]]:
    def row(name: str, value: Any) -> tuple[str, str, str]:
        if isinstance(value, xr.DataArray):
            return name, f"{described(value)} {units.get(name) or ''}".strip(), ""
        interval = "95%: {:.4g} to {:.4g}".format(*intervals[name]) if name in intervals else ""
        if name in intervals and 0 < (width := intervals[name][1] - intervals[name][0]) < 2e-3 * abs(value):
            digits = min(2 + math.ceil(math.log10(abs(value) / width)), 10)
            interval = f"95%: {intervals[name][0]:.{digits}g} to {intervals[name][1]:.{digits}g}"
            return name, f"{value:.{digits}g} {units.get(name) or ''}".strip(), interval
        return name, f"{value:.4g} {units.get(name) or ''}".strip(), interval

    return [row(*item) for item in values.items()]


def verdict(holds: bool | None, misfit: float | None, reason: str) -> str:
    words = {True: "The equation holds.", False: "The equation does not hold.", None: ""}
    left = "" if misfit is None else f"Misfit beyond the noise: {misfit:.2%}."
    return " ".join(filter(None, [words[holds], left, reason]))


def described(function: xr.DataArray) -> str:
    """A map or a curve, in a few words."""
    over = ", ".join(map(str, function.dims))
    return f"a function of {over}, from {float(function.min()):.4g} to {float(function.max()):.4g}"


def plain(value: Any) -> Any:
    """In types that JSON takes. A number that is not finite becomes None."""
    if isinstance(value, Mapping):
        return {name: plain(one) for name, one in value.items()}
    if isinstance(value, list | tuple):
        return [plain(one) for one in value]
    if isinstance(value, xr.DataArray):
        return described(value)
    if value is None or isinstance(value, str | int):
        return value
    return float(value) if math.isfinite(value) else None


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
        if name.startswith("b") and low == high == 0:  # The data lack this axis.
            continue
        interval = "by convention" if low == high == 1 else f"95%: {low:.4g} to {high:.4g}"
        value = with_unit(name, coefficients[name]) if coefficients[name] else "absent"
        rows.append((name, value, interval if high or low else ""))
    decay = "of the amplitude" if coefficients["e"] else "of a pattern as wide as this field of view"
    notes = {"decay_time": decay, "peclet": "across this field of view"}
    return rows + [(_DERIVED[name], with_unit(name, v), notes.get(name, "")) for name, v in derived.items()]
