"""CF's packing and its ways of marking missing data, in whichever container has the attributes."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from pdeid.readers.arrays.variable import Variable, number, text
from pdeid.readers.names import plain
from pdeid.readers.stored import Derived

# CF's two, and what HDF5 products and GDAL call them.
_MISSING = ("fillvalue", "missingvalue", "nodata", "nodatavalue", "nodatavals", "badvalue")


def unpacked(variable: Variable) -> Variable:
    """With its scale and offset applied, and NaN for each value that is marked or outside its valid range."""
    dtype = variable.values.dtype
    if dtype.kind not in "iuf":
        return variable
    stated = {plain(str(key)): value for key, value in variable.attrs.items()}
    scaling = {key: stated.get(plain(key), ()) for key in ("scale_factor", "add_offset")}
    packing = {key: np.ravel(value)[0] + 0.0 for key, value in scaling.items() if number(value) is not None}
    unsigned = dtype.kind == "i" and text(stated.get("unsigned")).lower() == "true"
    marks, bounds = [mark for key in _MISSING for mark in _numbers(stated.get(key))], _bounds(stated)
    # Integers with only the format's own fill stay integers, unless it turns out to occur.
    if not (packing or unsigned or marks or bounds or (variable.fill is not None and dtype.kind == "f")):
        return variable
    marks += _numbers(variable.fill)

    def as_stored(value: Any) -> Any:
        """A float32 of −999.9 is not that double."""
        return np.asarray(value, dtype) if dtype.kind == "f" else value

    def unpack(stored: np.ndarray) -> np.ndarray:
        missing = np.isin(stored, as_stored(marks))
        packed = stored.astype(f"u{dtype.itemsize}") if unsigned else stored
        coded = xr.Dataset({"u": ("point", packed.ravel(), packing)})
        values = xr.decode_cf(coded)["u"].values.reshape(stored.shape)
        for beyond, bound in bounds:
            if isinstance(bound, np.floating) and dtype.kind != "f":  # Not the packed type, so unpacked.
                missing |= beyond(values, bound)
            else:
                missing |= beyond(packed, bound.astype(packed.dtype) if unsigned else as_stored(bound))
        return np.where(missing, np.nan, values.astype(np.result_type(values.dtype, np.float32), copy=False))

    access = "pieces" if variable.access == "mapped" else variable.access
    return replace(variable, values=Derived(variable.values, unpack), access=access, fill=None)


def _bounds(stated: dict[str, Any]) -> list[tuple[np.ufunc, Any]]:
    """Each end of the valid range, with the comparison that finds values beyond it."""
    span = _numbers(stated.get("validrange"))
    low, high = (
        ([end] for end in span)
        if len(span) == 2
        else (_numbers(stated.get(f"valid{m}")) for m in ("min", "max"))
    )
    return [(np.less, end) for end in low] + [(np.greater, end) for end in high]


def _numbers(attribute: Any) -> list[Any]:
    """An attribute's numbers, in its own type. NaN is missing already."""
    values = np.ravel(attribute)
    if written := text(attribute):
        try:
            values = np.array(written.replace(",", " ").split(), float)
        except ValueError:
            return []
    return [value for value in values if value == value] if values.dtype.kind in "iuf" else []
