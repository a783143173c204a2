"""What every reader returns: a Dataset that is not read yet, with what the file says of its axes.

Its axes are named and lie in the file's order. An axis has a coordinate only if the file gives one. Each
variable's `encoding` says how it can be read:

access: "whole" (in memory, or readable only from its start), "pieces" (any part) or "mapped" (np.memmap).
blocks: the file's own chunks, which lazy pieces should not cut.
fill: a value that marks missing data, in integers that stay integers unless it occurs.
ceiling: what a saturated pixel reads, where that is not the largest value of an integer type.
decode: what turned stored pixel values into these.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray
from xarray.core import indexing

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.options import AXES, Dims
from pdeid.readers.problems import Question


@dataclass(frozen=True)
class Axis:
    """A coordinate. Beside `positive`, as in CF, its attributes may be:

    since, calendar: the date that times count from.
    step: the usual step, where that is not the commonest.
    aspect: a pixel's height over its width.
    interpolated: the reader chose the points, so that a spacing from the user has nothing to act on.
    label: the file's name for it.
    """

    values: np.ndarray
    unit: str | None = None
    attrs: Mapping[str, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, coordinate: xr.DataArray) -> "Axis":
        attrs = dict(coordinate.attrs)
        return cls(np.atleast_1d(coordinate.values), attrs.pop("units", None), attrs)

    def along(self, dim: str) -> xr.Variable:
        return xr.Variable(dim, self.values, {**self.attrs, **({"units": self.unit} if self.unit else {})})


class _Lazy(BackendArray):
    def __init__(self, values: Any) -> None:
        self.values, self.shape, self.dtype = values, tuple(values.shape), np.dtype(values.dtype)

    def __getitem__(self, key: Any) -> np.ndarray:
        basic = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(
            key, self.shape, basic, lambda k: np.asarray(self.values[k])
        )


def dataset(
    values: Any,
    dims: Dims,
    axes: Mapping[str, Axis],
    notes: Iterable[str] = (),
    *,
    name: str = "u",
    unit: str | None = None,
    access: str = "whole",
    blocks: Sequence[int] | None = None,
    **encoding: Any,
) -> xr.Dataset:
    """`values` has `shape` and `dtype`, and reads on being indexed with a slice or an integer per axis."""
    if 0 in values.shape:
        raise InputError(f"It holds no values ({limits.shape_text(values.shape)}).")
    limits.check_count(max(values.shape), limits.AXIS_POINTS, "points along one axis")
    names = [dim if isinstance(dim, str) else f"axis {position}" for position, dim in enumerate(dims)]
    kept = {named: dim for named, dim in zip(names, dims, strict=True) if isinstance(dim, int)}
    if isinstance(values, xr.Variable):
        variable = values.copy(deep=False)
        variable.dims = tuple(names)
    else:
        plain = isinstance(values, np.ndarray)
        variable = xr.Variable(names, values if plain else indexing.LazilyIndexedArray(_Lazy(values)))
    variable = variable.isel(kept)
    blocks = blocks and [size for size, named in zip(blocks, names, strict=True) if named not in kept]
    variable.attrs = {"units": unit} if unit else {}
    variable.encoding = {"access": access, "blocks": blocks, **encoding}
    coords = {dim: axis.along(dim) for dim, axis in axes.items() if dim in variable.dims}
    if "t" in axes and "t" not in coords:  # A snapshot's time places it among the other files of a folder.
        coords["t"] = axes["t"].along("t")[0]
    # NetCDF and Zarr take no slash in a name.
    name = name.rpartition("/")[2]
    return xr.Dataset(
        {"u" if name in ("", *AXES) else name: variable}, coords, {"assumptions": "\n".join(notes)}
    )


def only(fields: xr.Dataset) -> xr.DataArray:
    """The first variable, which has the axes of all."""
    return fields[next(iter(fields.data_vars))]


def notes_of(fields: xr.Dataset) -> list[str]:
    return fields.attrs.get("assumptions", "").splitlines()


def noted(fields: xr.Dataset, *notes: str) -> xr.Dataset:
    return fields.assign_attrs(assumptions="\n".join(dict.fromkeys([*notes_of(fields), *notes])))


def repeated(repeats: list[xr.Dataset], what: str) -> xr.Dataset:
    """Along a new first axis, with NaN where one lacks a point or a time that others have."""
    first = only(repeats[0])
    if any(only(repeat).dims != first.dims for repeat in repeats):
        raise InputError(f"The repeats, {what}, do not have the same axes: read each alone.")
    lines = {dim: len(np.unique(np.concatenate([r[dim].values for r in repeats]))) for dim in first.dims}
    if np.prod(list(lines.values()), dtype=float) > 2 * max(only(repeat).size for repeat in repeats):
        raise InputError(f"The repeats, {what}, are at different points or times: save and read each alone.")
    limits.check_decoded([len(repeats), *lines.values()], first.dtype.itemsize, "Give fewer repeats.")
    stack = xr.concat(
        [only(repeat) for repeat in repeats], "repeat", coords="minimal", compat="override", join="outer"
    )
    stack.encoding = first.encoding | {"access": "whole", "blocks": None}
    notes = [note for repeat in repeats for note in notes_of(repeat)]
    return noted(stack.to_dataset(name=first.name), *notes, f"Its {len(repeats)} repeats are {what}.")


def fit_dims(dims: Dims, shape: Sequence[int]) -> Dims:
    """The user's `dims` as one entry per stored axis: they may leave out the axes of length one."""
    if len(dims) == sum(size != 1 for size in shape) != len(shape):
        named = iter(dims)
        dims = tuple(next(named) if size != 1 else 0 for size in shape)
    if len(dims) != len(shape):
        raise InputError(f"--dims names {len(dims)} axes, but the array is {limits.shape_text(shape)}.")
    for dim, size in zip(dims, shape, strict=True):
        if isinstance(dim, int) and dim >= size:
            raise InputError(f"--dims asks for index {dim} of an axis of length {size}: count from 0.")
    return dims


def which_axes(what: str, orders: Sequence[str]) -> Question:
    """Asks for `dims`. `orders` are the likely answers."""
    examples = " or ".join(f"--dims {order}" for order in orders[:3])
    return Question(
        f"Nothing says which axis of {what} is which: name them in order, such as {examples}.", orders=orders
    )


@dataclass(frozen=True)
class Frames:
    """A stack that is decoded picture by picture, of which only the wanted part is kept."""

    # Each picture's number, laid out along the stack's first axes.
    numbers: np.ndarray
    picture: tuple[int, ...]
    dtype: np.dtype
    # Given pictures' numbers and the index of the part wanted from each, yields those parts.
    decode: Callable[[Sequence[int], tuple], Iterable[np.ndarray]]

    @property
    def shape(self) -> tuple[int, ...]:
        return (*self.numbers.shape, *self.picture)

    def __getitem__(self, key: tuple) -> np.ndarray:
        numbers, part = np.asarray(self.numbers[key[: self.numbers.ndim]]), key[self.numbers.ndim :]
        stack = np.empty((numbers.size, *np.broadcast_to(0, self.picture)[part].shape), self.dtype)
        if stack.size:
            for place, values in zip(
                range(len(stack)), self.decode(numbers.ravel().tolist(), part), strict=True
            ):
                stack[place] = values
        return stack.reshape(*numbers.shape, *stack.shape[1:])


@dataclass(frozen=True)
class Derived:
    """A function of each stored value, taken as the values are read."""

    stored: Any
    function: Callable[[np.ndarray], np.ndarray]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(self.stored.shape)

    @property
    def dtype(self) -> np.dtype:
        return self.function(np.ones(1, self.stored.dtype)).dtype

    def __getitem__(self, key: tuple) -> np.ndarray:
        return self.function(np.asarray(self.stored[key]))
