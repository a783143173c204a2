"""The panels of a model's maps and curves."""

from collections.abc import Mapping
from typing import Any

import xarray as xr

from pdeid.equations.binding import numbers_of
from pdeid.equations.calculus import chain_rule, partial
from pdeid.equations.expression import Derivative, field
from pdeid.equations.law import Law
from pdeid.plots.panels import DIVERGING, DOUBT, SPEED, Band, Panel, Picture, limits, numbered, unit_of, views

ARROWS = 14  # along a side


def function_panels(
    parameters: Mapping[str, Any], intervals: Mapping[str, tuple[Any, Any]], law: Law
) -> list[Panel]:
    """Each map beside the half-width of its band, and each curve in its band. A flow leads."""
    functions = {name: one for name, one in parameters.items() if isinstance(one, xr.DataArray)}
    panels: list[Panel] = []
    if parts := [_cut(one) for one in _flow(law, parameters)]:
        speed, unit = (parts[0] ** 2 + parts[1] ** 2) ** 0.5, unit_of(parts[0])
        some = {
            dim: slice((step := -(-size // ARROWS)) // 2, None, step) for dim, size in speed.sizes.items()
        }
        arrows = parts[0].isel(some), parts[1].isel(some)
        panels.append(Picture(_titled("speed", unit), speed, (0, limits(speed)[1]), SPEED, arrows))
    for name, one in functions.items():
        title, (low, high) = _titled(name, unit_of(one)), intervals.get(name, (one, one))
        if one.ndim == 1:
            panels.append(Band(f"{title}, with its 95% band", *map(_cut, (one, low, high))))
            continue
        where, values = _place(one), _cut(one)
        # The colours span the usual band too, or a level map would show its noise as a landscape.
        band, (least, most) = _cut(high - one), limits(values)
        spare = max(2 * float(band.median().fillna(0)) - (most - least) / 2, 0)
        least, most = least - spare, most + spare
        if least < 0 < most:
            panels.append(Picture(title + where, values, (min(least, -most), max(-least, most)), DIVERGING))
        else:
            panels.append(Picture(title + where, values, (least, most)))
        # The band flares at the rim, which would leave the rest one colour.
        widest = float(band.quantile(0.9)) * 1.5 if band.notnull().any() else 0
        panels.append(Picture(f"{name}: ± at 95%{where}", band, (0, widest or 1), DOUBT))
    return panels


def _flow(law: Law, parameters: Mapping[str, Any]) -> list[xr.DataArray]:
    """The velocity along x and y in a plane, if a map multiplies each of the first field's slopes."""
    name, residual = next(iter(law.residuals.items()))
    residual, parts = chain_rule(residual.substituted(numbers_of(parameters))), []
    lead = (
        partial(residual, Derivative(field(name), "t" * law.order(name))).number if law.order(name) else None
    )
    # In a steady equation, ∇²u stands on the other side from u_t.
    lead = lead or -(partial(residual, Derivative(field(name), "xx")).number or 0)
    for axis in law.space if lead and law.space == "xy" else "":
        slope = partial(residual, Derivative(field(name), axis))
        for own, call in law.unknowns.items():
            if set(map(str, call.arguments)) == {"x", "y"} and (factor := partial(slope, call).number):
                parts.append((parameters[own] * (factor / lead)).assign_attrs(parameters[own].attrs))
                break
    return parts if len(parts) == 2 else []


def _cut(function: xr.DataArray) -> xr.DataArray:
    """With plain numbers along its axes, of which it keeps two at most."""
    if set(function.dims) <= set("txyz"):
        function = numbered(function)
    return function if function.ndim == 1 else views(function, 2)[-1][1]


def _place(function: xr.DataArray) -> str:
    where = views(numbered(function), 2)[-1][0]
    return f", {where}" if where else ""


def _titled(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name
