"""One named array of a container, and what its name and attributes say it is."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pdeid.readers import clocks, limits, names
from pdeid.readers.stored import Axis

# CF's standard names, and Unidata's axis types.
_STANDARD = {
    "x": r"x|geox|lon|(?:grid_)?longitude|projection_x_\w+",
    "y": r"y|geoy|lat|(?:grid_)?latitude|projection_y_\w+",
    "z": r"z|geoz|depth|height|altitude",
    "t": r"t|time",
    "repeat": r"realization|ensemble",
}


@dataclass(frozen=True, eq=False)
class Variable:
    # With the groups or structs that hold it, joined by slashes.
    name: str
    # As `stored.dataset` takes them.
    values: Any
    dims: tuple[str, ...] = ()
    attrs: Mapping[str, Any] = field(default_factory=dict)
    # The attributes of the groups that hold it, where dx and dt are often kept.
    shared: Mapping[str, Any] = field(default_factory=dict)
    access: str = "pieces"
    chunks: tuple[int, ...] | None = None
    # What the format puts where nothing was written.
    fill: Any = None
    # The name of the MATLAB cell array that it is part of.
    cell: str = ""

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.values.shape)

    @property
    def lengths(self) -> tuple[int, ...]:
        """The shape without axes of length one, which MATLAB puts on every vector."""
        return tuple(size for size in self.shape if size != 1)

    @property
    def group(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def label(self) -> str:
        return self.name.rpartition("/")[2]

    @cached_property
    def unit(self) -> str | None:
        stated = (text(value) for key, value in self.attrs.items() if str(key).lower() in ("units", "unit"))
        return next(stated, "").strip() or names.split_unit(self.label)[1]

    @cached_property
    def role(self) -> str | None:
        """The axis whose coordinate it is, by `names.role`."""
        found = self._named()
        # A movie called T is a temperature, and one called frames or depth is no coordinate either.
        return found if found in (None, "x", "y") or len(self.lengths) < 2 or self.runs is not None else None

    def _named(self) -> str | None:
        for key in ("axis", "standard_name", "_CoordinateAxisType"):
            for dim, pattern in _STANDARD.items():
                if re.fullmatch(pattern, text(self.attrs.get(key)).lower()):
                    return dim
        if self.values.dtype.kind in "mM" or re.search(r" since \d", self.unit or ""):
            return "t"
        bearing = {"degrees_east": "x", "degrees_north": "y"}.get(names.degrees("", self.unit) or "")
        described = text(self.attrs.get("long_name")) if len(self.lengths) == 1 else ""
        return bearing or names.role(self.label) or names.role(described)

    @cached_property
    def runs(self) -> int | None:
        """The one of its long axes along which it changes, as a vector or a mesh grid does."""
        if len(self.lengths) < 2 or 0 in self.lengths:
            return 0 if len(self.lengths) == 1 else None
        values = self.read() if self.access == "whole" else self.values
        long = [position for position, size in enumerate(self.shape) if size != 1]
        along = None
        for axis in reversed(range(len(long))):
            first, other = (
                np.asarray(
                    values[
                        tuple(slice(None) if p == long[axis] else n // k for p, n in enumerate(self.shape))
                    ]
                )
                for k in (max(self.shape) + 1, 2)
            )
            spread = max(abs(line - line[0]).max() for line in (first, other))
            if not spread <= 1e-6 * abs(other - first).max():
                if along is not None or not abs(other - first).max() <= 1e-6 * spread:
                    return None
                along = axis
        return along

    def read(self) -> np.ndarray:
        limits.check_decoded(self.shape, self.values.dtype.itemsize, "Save a smaller part of it.")
        values = np.asarray(self.values[(slice(None),) * len(self.shape)])
        unwritten = self.fill is not None and values == self.fill
        return np.where(unwritten, np.nan, values) if np.any(unwritten) else values

    def line(self) -> np.ndarray:
        """The values of a scalar, a vector or a mesh grid."""
        values = self.read().reshape(self.lengths or 1)
        return np.moveaxis(values, self.runs or 0, -1)[(0,) * (values.ndim - 1)]

    def axis(self, dim: str, values: np.ndarray | None = None) -> Axis | None:
        """It as the coordinate `dim`, by default with the values of `line`. None if it holds mere labels."""
        values, unit = self.line() if values is None else values, self.unit
        attrs: dict[str, Any] = {"label": self.label}
        if (
            not unit
            and names.is_counter(self.label)
            and values.dtype.kind in "iuf"
            and not (values % 1).any()
        ):
            unit = "frame" if dim == "t" else "px"
        if dim == "t":
            if "timedelta" in text(self.attrs.get("dtype")):  # Stored in whichever unit xarray found handy.
                unit = f"{unit} since 2000-01-01"
            times = clocks.time_axis(values, unit, text(self.attrs.get("calendar")))
            return times and Axis(times.values, times.unit, {**times.attrs, **attrs})
        if values.dtype.kind not in "iuf":
            return None
        name = text(self.attrs.get("standard_name")) or self.label
        if (unit or "").startswith("rad") and names.degrees(name, None):
            values, unit = np.degrees(values), None
        down = {"positive": "down"} if text(self.attrs.get("positive")).lower() == "down" else {}
        return Axis(values, names.degrees(name, unit) or unit, attrs | down)

    def settings(self, others: "list[Variable]") -> "list[Variable]":
        """The single values that apply to it, nearest first: its attributes, and the scalars beside it."""
        attrs = [
            Variable(str(key), np.asarray(value).reshape(()))
            for key, value in (*self.attrs.items(), *self.shared.items())
            if isinstance(value, str | bytes | int | float | np.generic) or getattr(value, "size", 0) == 1
        ]
        return attrs + [other for other in others if not other.lengths]


def text(attribute: Any) -> str:
    """An attribute as text, which HDF5 may hold as bytes or in an array of one."""
    if isinstance(attribute, np.ndarray) and attribute.size == 1:
        attribute = attribute.item()
    if isinstance(attribute, bytes):
        return attribute.decode(errors="replace")
    return attribute if isinstance(attribute, str) else ""


def number(value: Any) -> float | None:
    """An attribute or a scalar as one finite number, if it is one."""
    array = np.asarray(value)
    usable = array.size == 1 and array.dtype.kind in "iuf" and math.isfinite(array.item())
    return float(array.item()) if usable else None


def own_time(variable: Variable, others: list[Variable]) -> Axis | None:
    """When a snapshot was taken, if an attribute or a scalar says. A T is as often a temperature."""
    for setting in variable.settings(others):
        if setting.role == "t" and setting.label not in ("T", "date") and (axis := setting.axis("t")):
            stated = {names.plain(str(k)): v for k, v in (*variable.shared.items(), *variable.attrs.items())}
            unit = axis.unit or text(stated.get("timeunit", stated.get("timeunits"))) or None
            if np.isfinite(axis.values).all():
                return Axis(axis.values, unit, axis.attrs)
    return None
