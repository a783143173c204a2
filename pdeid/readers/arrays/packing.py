"""CF's packing and its ways of marking missing data, in whichever container has the attributes."""

from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from pdeid.readers.arrays.variable import Variable, number, text
from pdeid.readers.names import plain
from pdeid.readers.stored import Derived

# CF's two, and what HDF5 products and GDAL call them.
_MISSING = ("fillvalue", "missingvalue", "missing", "nodata", "nodatavalue", "nodatavals", "badvalue")


def unpacked(variable: Variable) -> Variable:
    """With its scale and offset applied, and NaN for each value that is marked or outside its valid range."""
    dtype = variable.values.dtype
    if dtype.kind not in "iuf":
        return variable
    stated = {plain(str(key)): value for key, value in variable.attrs.items()}
    packing = {
        key: stated[plain(key)]
        for key in ("scale_factor", "add_offset")
        if number(stated.get(plain(key))) is not None
    }
    packing = {key: np.ravel(value)[0] + 0.0 for key, value in packing.items()}
    unsigned = dtype.kind == "i" and text(stated.get("unsigned")).lower() == "true"
    marks = [mark for key in _MISSING for mark in _numbers(stated.get(key))]
    limits = [*_numbers(stated.get("validmin"))[:1], None][:1] + [
        *_numbers(stated.get("validmax"))[:1],
        None,
    ][:1]
    limits = span if len(span := _numbers(stated.get("validrange"))) == 2 else limits
    if not (packing or unsigned or marks or any(limit is not None for limit in limits)) and (
        variable.fill is None or dtype.kind != "f"
    ):
        return variable
    marks += _numbers(variable.fill)
    # A mark is compared in the stored type: a float32 of −999.9 is not that double.
    exact = np.array([mark for mark in marks if dtype.kind == "f" or mark % 1 == 0])
    exact = exact.astype(dtype) if dtype.kind == "f" else exact

    def unpack(stored: np.ndarray) -> np.ndarray:
        missing = np.isin(stored, exact)
        packed = stored.astype(f"u{dtype.itemsize}") if unsigned else stored
        coded = xr.Dataset({"u": ("point", packed.ravel(), packing)})
        values = xr.decode_cf(coded)["u"].values.reshape(stored.shape)
        for limit, beyond in zip(limits, (np.less, np.greater), strict=True):
            if isinstance(limit, np.floating) and dtype.kind != "f":  # Not the packed type, so unpacked.
                missing |= beyond(values, limit)
            elif limit is not None:
                missing |= beyond(
                    packed, limit.astype(packed.dtype) if unsigned or dtype.kind == "f" else limit
                )
        return np.where(missing, np.nan, values.astype(np.result_type(values.dtype, np.float32), copy=False))

    access = "pieces" if variable.access == "mapped" else variable.access
    return replace(variable, values=Derived(variable.values, unpack), access=access, fill=None)


def _numbers(attribute: Any) -> list[Any]:
    """An attribute's numbers, in its own type. NaN is missing already."""
    values = np.ravel(attribute)
    if written := text(attribute):
        try:
            values = np.array(written.replace(",", " ").split(), float)
        except ValueError:
            return []
    return [value for value in values if value == value] if values.dtype.kind in "iuf" else []
