"""Values and frames that hold no data, though nothing in the file declares it."""

from typing import Any

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.markers import marker_note, markers_in
from pdeid.readers.window import Window


def values_of(window: Window) -> tuple[xr.DataArray, list[str]]:
    """With NaN for each marker and each blank frame. A field that stays on disk is judged by a sample."""
    values = window.array()
    large = window.nbytes > limits.EAGER_BYTES and window.access != "whole"
    seen = window.sample() if large else values
    fill = window.variable.encoding.get("fill")
    unwritten = [fill] if fill is not None and (seen == fill).any() else []
    markers = [*unwritten, *markers_in(seen[seen != fill] if unwritten else seen)]
    u, notes = xr.DataArray(values, dims=window.dims), marker_note(markers)
    if markers:
        u = as_floats(u).where(~in_pieces(u).isin(markers))
    if "t" in u.dims and _blank(xr.DataArray(seen, dims=window.dims))[1:].any():
        blank = _on_the_spot(_blank(in_pieces(u)))
        # A field may well start from nothing, but it does not return to exact zeros everywhere.
        blank &= np.maximum.accumulate(~blank)
        if blank.any():
            u = as_floats(u).where(xr.DataArray(~blank, dims="t"))
            notes.append(f"Frames that are zero throughout ({blank.sum()}) are taken as never written.")
    return u, notes


def _blank(u: xr.DataArray) -> Any:
    return ~u.any([dim for dim in u.dims if dim != "t"])


def without_unwritten_frames(fields: xr.Dataset, notes: list[str]) -> xr.Dataset:
    """Up to the last frame that has a value and a time, as a run that stopped early leaves its file."""
    if "t" not in fields.sizes:
        return fields
    count = fields.sizes["t"]
    written = max(_frames_written(u) for u in fields.data_vars.values() if "t" in u.dims)
    if written < count:
        notes.append(f"The last {count - written} of its {count} frames hold no data, and are left out.")
        fields = fields.isel(t=slice(written))
    if not np.isfinite(fields["t"]).all():
        raise InputError("Its t coordinate has missing or infinite values: mend them, or give --times.")
    return fields


def _frames_written(u: xr.DataArray) -> int:
    count, others = u.sizes["t"], [dim for dim in u.dims if dim != "t"]
    middle = u.isel({"t": -1} | {dim: u.sizes[dim] // 2 for dim in others})
    if (
        u.dtype.kind not in "fc"
        or _on_the_spot(middle.notnull())
        or _on_the_spot(u.isel(t=-1).notnull().any())
    ):
        return count
    written = np.flatnonzero(_on_the_spot(in_pieces(u).notnull().any(others)))
    return int(written[-1]) + 1 if len(written) else count


def _on_the_spot(lazy: xr.DataArray) -> np.ndarray:
    return lazy.compute(scheduler="synchronous").values


def in_pieces(u: xr.DataArray) -> xr.DataArray:
    """Lazy if it is large, so that arithmetic on it makes no whole copy."""
    if u.nbytes <= limits.EAGER_BYTES or u.chunks is not None:
        return u
    import dask.array

    # Slabs along the axis that is slowest in memory.
    slowest = int(np.argmax(np.abs(u.data.strides)))
    chunks = tuple("auto" if axis == slowest else -1 for axis in range(u.ndim))
    return u.copy(data=dask.array.from_array(u.data, chunks=chunks, name=False))


def as_floats(u: xr.DataArray) -> xr.DataArray:
    return in_pieces(u).astype(np.result_type(u.dtype, np.float32))
