"""Arrays that hold values at a list of points, such as a mesh's nodes, rather than on a grid."""

import re
from dataclasses import replace

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers.arrays.variable import Variable, own_time
from pdeid.readers.gridding.grid import on_grid
from pdeid.readers.gridding.points import Points, of_rows
from pdeid.readers.names import plain
from pdeid.readers.options import SPACE, Request
from pdeid.readers.stored import Axis
from pdeid.readers.tables.layouts import of_numbers

_POINTS = re.compile(r"(?:mesh|node)?(?:xyz?|coord(?:inate)?s|points|nodes|vertices|geometry)")


def lists_points(variable: Variable) -> bool:
    """Whether it has a row of x and y, and perhaps z, for each point."""
    named = variable.role == "x" or _POINTS.fullmatch(plain(variable.label))
    return bool(named) and variable.lengths[1:] in ((2,), (3,))


def dataset_of(field: Variable, others: list[Variable], request: Request) -> xr.Dataset | None:
    """The field on a grid, if it is stored point by point; otherwise None."""
    if not any(v.role in SPACE or lists_points(v) for v in others if v.lengths):
        return _as_table(field, request)
    measured = [v for v in others if v.role in SPACE and v.label in field.dims]
    if any(v.unit or v.values.dtype.kind == "f" for v in measured):
        return None
    t = next((v for v in others if v.role == "t" and len(v.lengths) == 1), None)
    space = _listed(field, others, t) or _curved(field, others, request)
    if not space:
        return None
    shape = next(iter(space.values())).values.shape
    positions = np.stack([axis.values.ravel() for axis in space.values()], axis=1)
    values = field.read().reshape(field.lengths)
    values = values.astype(np.result_type(values, float))
    times = t.axis("t") if t else None
    if values.shape == shape:
        per_point = times.values if times and times.values.shape == shape else None
        parts = of_rows(positions, per_point, values.ravel())
        if per_point is None and (times := own_time(field, others)):
            parts = [replace(parts[0], times=times.values)]
    else:
        time_first = values.shape[1:] == shape and (not times or len(times.values) == len(values))
        values = (values if time_first else np.moveaxis(values, -1, 0)).reshape(-1, len(positions))
        if not times and "t" not in request.stated and "t" not in (request.dims or ()):
            raise InputError(
                f"{field.name} has {len(values)} values per point, and nothing says that they are times: "
                f"if they are, give --dt or --times."
            )
        times = times or Axis(np.arange(len(values), dtype=float), "frame")
        if len(times.values) != len(values):
            raise InputError(
                f"{field.name} has {len(values)} values per point, but there are {len(times.values)} times."
            )
        parts = [Points(positions, times.values.astype(float), values)]
    return on_grid(parts, space | ({"t": times} if times else {}), (), field.name, field.unit)


def _as_table(field: Variable, request: Request) -> xr.Dataset | None:
    """Rows of coordinates and a value, perhaps all in one list."""
    lengths, width = field.lengths, len(request.dims or ()) + 1
    if any(field.dims) or field.values.dtype.kind == "c":
        return None
    if len(lengths) == 1 and width > 2 and lengths[0] % width == 0:
        return of_numbers(field.read().reshape(-1, width), request)
    if len(lengths) == 2 and lengths[0] >= 25 and (lengths[1] in (3, 4) or lengths[1] == width > 1):
        return of_numbers(field.read().reshape(lengths), request)
    return None


def _listed(field: Variable, others: list[Variable], t: Variable | None) -> dict[str, Axis] | None:
    """The points' coordinates, where the field has an axis of points."""
    lengths = field.lengths
    if len(lengths) > 2:
        return None
    for rows in (v for v in others if lists_points(v) and v.lengths[0] in lengths):
        columns = rows.read().reshape(rows.lengths).T
        return {dim: Axis(column, rows.unit) for dim, column in zip(SPACE, columns, strict=False)}
    vectors = [v for v in others if v.role in SPACE and len(v.lengths) == 1 and v.lengths[0] in lengths]
    found = {dim: v for dim in SPACE if (v := next((v for v in vectors if v.role == dim), None))}
    counts = {v.lengths for v in found.values()}
    if len(counts) != 1 or (count := counts.pop()) * 2 == lengths:
        return None
    space = {dim: axis for dim, v in found.items() if (axis := v.axis(dim))}
    if len(space) == 1:  # A line's points are listed only if each has its own time.
        return space if t and t.lengths == lengths == count else None
    rising = all((np.diff(axis.values) > 0).all() for axis in space.values())
    return None if rising and len(lengths) == 2 else space


def _curved(field: Variable, others: list[Variable], request: Request) -> dict[str, Axis] | None:
    """The coordinates of a grid whose lines are not those of x and y, such as a polar one."""
    spans = (field.lengths[:2], field.lengths[-2:]) if len(field.lengths) in (2, 3) else ()
    grids = {v.role: v for v in reversed(others) if v.role in ("x", "y") and v.lengths in spans}
    measured = any(v.role in ("x", "y") and len(v.lengths) == 1 and v.unit for v in others)
    if len(grids) < 2 or all(v.runs is not None for v in grids.values()) or measured or "x" in request.stated:
        return None
    return {
        dim: axis
        for dim in "xy"
        if (axis := grids[dim].axis(dim, grids[dim].read().reshape(grids[dim].lengths)))
    }
