"""What a labelled field is, and the checks on one.

A field is a DataArray with one to three of the axes x, y and z and, unless it is a snapshot, t, in any order.
It may be lazy. NaN marks a point with no data. A coordinate keeps its unit in `attrs["units"]`, and the field
keeps what was assumed in reading it in `attrs["assumptions"]`, one sentence a line.
"""

from collections.abc import Sequence
from os import PathLike
from typing import Any, TypeVar

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.units import symbol

AXES = ("t", "x", "y", "z")
MOVIE_AXES = AXES[:3]  # those of the paper's method
REPEAT = "repeat"
FEWEST_POINTS = 5

Labelled = TypeVar("Labelled", xr.DataArray, xr.Dataset)
# One field, coupled fields, or repeats of either that share one equation.
Data = xr.DataArray | xr.Dataset | Sequence[xr.DataArray | xr.Dataset]


def repeats_of(data: Data) -> list[xr.Dataset]:
    """Each repeat as a Dataset with ascending axes, or an InputError. No value is read or copied."""
    repeats = []
    for one in data if isinstance(data, list | tuple) else [data]:
        if not isinstance(one, xr.Dataset):
            one = _labelled(one)
            named = isinstance(one.name, str) and one.name not in (*one.coords, *AXES)
            one = one.to_dataset(name=one.name if named else "u").assign_attrs(one.attrs)
        if not (names := [name for name, field in one.items() if set(field.dims) & set(AXES)] or list(one)):
            raise InputError("The Dataset has no variables.")
        each = [one.isel({REPEAT: i}) for i in range(one.sizes[REPEAT])] if REPEAT in one.dims else [one]
        repeats += [ascending(_with_axes(repeat[names])) for repeat in each]
    if not repeats:
        raise InputError("There are no repeats. Pass at least one field.")
    if len({(axes_of(one), *(unit(one, axis) for axis in AXES)) for one in repeats}) > 1:
        raise InputError("The repeats differ in their axes or their units. Give them the same.")
    if len({frozenset(one) for one in repeats}) > 1:
        if any(len(one) > 1 for one in repeats):
            raise InputError("The repeats have different variables. Give them the same names.")
        repeats = [one.rename(dict.fromkeys(one, "u")) for one in repeats]
    return repeats


def checked(u: xr.DataArray) -> xr.DataArray:
    """A real field with the axes x and y, as the paper's method takes it, or an InputError."""
    if isinstance(u, xr.Dataset):
        names = ", ".join(map(str, u.data_vars))
        raise InputError(f"This is a Dataset, and a field is one of its variables. Pick one of: {names}.")
    u = _with_axes(_labelled(u))
    if axes_of(u).removeprefix("t") != "xy":
        raise InputError(
            f"The axes are {', '.join(axes_of(u))}. Pass a field with two axes of space, x and y."
        )
    if u.dtype.kind == "c":
        raise InputError(f"The values are of type {u.dtype}. Pass real numbers, such as u.real or abs(u).")
    return u


def stack_of(dataset: xr.Dataset | xr.DataArray) -> xr.DataArray:
    """The movies as (sample, t, x, y) with ascending coordinates, and the labels along sample."""
    u = dataset
    if isinstance(dataset, xr.Dataset):
        if "u" not in dataset:
            raise InputError(f"The Dataset has no variable u. Pass one of: {', '.join(map(str, dataset))}.")
        u = dataset.set_coords([name for name in dataset if dataset[name].dims in ((), ("sample",))])["u"]
    if not isinstance(u, xr.DataArray) or "sample" not in u.dims:
        u = checked(u)  # type: ignore[arg-type]
        u = u.expand_dims("sample")
        u = u.assign_coords({name: u[name].expand_dims("sample") for name in u.coords if not u[name].dims})
    if not u.sizes["sample"]:
        raise InputError("There are no samples. Select at least one.")
    kept = checked(u.isel(sample=0)).dims
    u = u.squeeze([dim for dim in u.dims if dim not in (*kept, "sample")], drop=True)
    if "t" not in u.dims:
        u = u.drop_vars("t", errors="ignore").expand_dims("t")
    unordered = [axis for axis in MOVIE_AXES if (np.diff(coordinate(u, axis)) < 0).any()]
    return (u.sortby(unordered) if unordered else u).transpose("sample", *MOVIE_AXES)


def axes_of(u: xr.DataArray | xr.Dataset) -> str:
    """Its axes in the usual order, such as "txy"."""
    return "".join(axis for axis in AXES if axis in u.dims)


def ascending(u: Labelled) -> Labelled:
    """A view, unless a coordinate is shuffled."""
    for axis in axes_of(u):
        rises = np.diff(coordinate(u, axis)) > 0
        if not rises.all():
            u = u.isel({axis: np.argsort(coordinate(u, axis)) if rises.any() else slice(None, None, -1)})
    return u


def stacked(u: xr.Dataset) -> xr.DataArray:
    """Its one variable, or all of them along an axis `field`."""
    return u.to_dataarray("field") if len(u) > 1 else next(iter(u.values()))


def _labelled(u: object) -> xr.DataArray:
    if isinstance(u, str | PathLike):
        raise InputError("This is a path, not a field. Read it first, with pdeid.load(path).")
    if not isinstance(u, xr.DataArray):
        raise InputError(
            f"A field needs named axes, and {type(u).__name__} has none. "
            'Wrap it: xarray.DataArray(values, dims=("t", "y", "x")).'
        )
    return u


def _with_axes(u: Labelled) -> Labelled:
    """Without idle axes of length one."""
    if idle := [dim for dim, size in u.sizes.items() if dim != "t" and size == 1]:
        u = u.squeeze(idle)
    if not set(u.dims) <= set(AXES) or set(u.dims) <= {"t"}:
        raise InputError(
            f"The axes are named {', '.join(map(str, u.dims)) or 'nothing'}, and a field has one to three of "
            'x, y and z, and optionally t. Rename them, as in u.rename(time="t"), and select one entry of '
            "any other axis."
        )
    for field in u.values() if isinstance(u, xr.Dataset) else [u]:
        if field.dtype.kind not in "biufc":
            raise InputError(f"The values are of type {field.dtype}. Pass numbers.")
    if u.sizes.get("t") == 0:
        raise InputError("The field has no frames. Select at least one.")
    for axis in axes_of(u):
        if axis != "t" and u.sizes[axis] < FEWEST_POINTS:
            raise InputError(
                f"The {axis} axis has {u.sizes[axis]} points, and a second derivative needs at least "
                f"{FEWEST_POINTS}. Pass a larger region, or check which axis is which."
            )
        points = coordinate(u, axis)
        if not np.isfinite(points).all():
            raise InputError(f"The {axis} coordinate has missing or infinite entries. Drop or correct them.")
        if len(np.unique(points)) < len(points):
            raise InputError(
                f"The {axis} coordinate has repeated entries. "
                f'Correct them, or keep one of each with u.drop_duplicates("{axis}").'
            )
    return u


def coordinate(u: xr.DataArray | xr.Dataset, axis: str) -> np.ndarray:
    """The positions along an axis as floats: indices if it has none, seconds if they are dates or spans."""
    if axis not in u.coords:
        return np.arange(u.sizes[axis], dtype=float)
    points = u.coords.variables[axis]
    if points.dtype.kind not in "iufm" and not _holds_dates(points):
        raise InputError(
            f"The {axis} coordinate holds {points.dtype} entries. "
            f"Give it numbers or NumPy dates, with u.assign_coords({axis}=...)."
        )
    zoned = getattr(points.dtype, "tz", None)
    return seconds(points.to_index().tz_convert(None) if zoned else points.values)


def seconds(times: Any, origin: Any = None) -> np.ndarray:
    """Numbers as they are, spans in seconds, and dates of any calendar in seconds since an origin.

    origin: a date like those; by default the earliest.

    >>> seconds(np.array(["2026-01-01T00:01", "2026-01-01T00:00"], "datetime64"))
    array([60.,  0.])
    """
    times = np.asarray(times)
    spans = times - (times.min() if origin is None else origin) if times.dtype.kind in "MO" else times
    if spans.dtype.kind == "O":
        return np.array([span.total_seconds() for span in spans])
    return np.asarray(spans / np.timedelta64(1, "s") if spans.dtype.kind == "m" else spans, float)


def is_even(points: np.ndarray) -> bool:
    """To a hundredth of a step, as coordinates that were rounded in a file are."""
    even = np.linspace(points[0], points[-1], len(points))
    return bool(np.abs(points - even).max() <= 0.01 * (even[1] - even[0]))


def unit(u: xr.DataArray | xr.Dataset, axis: str) -> str | None:
    """The unit of `coordinate(u, axis)`, if it is known."""
    if axis not in u.dims:
        return None
    if axis not in u.coords:
        return "frame" if axis == "t" else "px"
    points = u.coords.variables[axis]
    return "s" if points.dtype.kind == "m" or _holds_dates(points) else symbol(points.attrs.get("units"))


def _holds_dates(points: xr.Variable) -> bool:
    """In any calendar."""
    return points.dtype.kind == "M" or (
        points.dtype.kind == "O" and isinstance(points.to_index(), xr.CFTimeIndex)
    )


def assumptions(u: xr.DataArray | xr.Dataset) -> tuple[str, ...]:
    """What was assumed in reading the field."""
    return tuple(str(u.attrs.get("assumptions", "")).splitlines())


def refuse_infinities(values: np.ndarray) -> None:
    if values.dtype.kind in "fc" and np.isinf(values).any():
        raise InputError("The field holds infinities. Mark them as missing, with u.where(np.isfinite(u)).")
