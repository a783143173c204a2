"""xarray's variables, from a file or from the caller, and plain arrays in memory."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from pdeid.readers import stored
from pdeid.readers.arrays.container import dataset_of
from pdeid.readers.arrays.variable import Variable, text
from pdeid.readers.options import Request

_CHANNELS = re.compile(r"(?:channel|component|variable|field|species)s?", re.IGNORECASE)


def read(source: Any, request: Request) -> xr.Dataset:
    """An array, a DataArray or a Dataset that the caller holds."""
    if isinstance(source, np.ndarray):
        if np.ma.is_masked(source):
            source = source.astype(np.result_type(source, np.float32)).filled(np.nan)  # type: ignore[attr-defined]
        return dataset_of([Variable("u", np.asarray(source), access="mapped")], request)
    if isinstance(source, xr.DataArray):
        name = "u" if source.name is None or source.name in source.coords else str(source.name)
        channels = any(_CHANNELS.fullmatch(str(dim)) for dim in source.dims)
        request = replace(request, var=request.var or (None if channels else name))
        source = source.to_dataset(name=name).assign_attrs(source.attrs)
    variables = [
        replace(v, access="pieces" if v.values.chunks or "source" in v.values.encoding else "mapped")
        for v in variables_in({"": source}, request)
    ]
    earlier = text(source.attrs.get("assumptions")).splitlines()
    # What was said of missing spacings is said again if it still holds.
    return stored.noted(dataset_of(variables, request), *(n for n in earlier if not n.startswith("No d")))


def variables_in(groups: Mapping[str, xr.Dataset], request: Request) -> Iterator[Variable]:
    for group, dataset in groups.items():
        for name, variable in dataset.variables.items():
            # xarray's name for an array that was saved without one.
            name = "u" if name == "__xarray_dataarray_variable__" else name
            chunks = variable.encoding.get("chunksizes") or variable.encoding.get("chunks")
            dims = tuple("" if str(dim).startswith("phony_dim") else str(dim) for dim in variable.dims)
            attrs = variable.attrs
            if {"scale_factor", "add_offset"} & variable.encoding.keys():  # Unpacked, unlike its valid range.
                attrs = {key: value for key, value in attrs.items() if not str(key).startswith("valid_")}
            values = variable.to_base_variable()
            if dims == (name,) and getattr(dataset.indexes.get(name), "tz", None):
                values = xr.Variable(dims, dataset.indexes[name].tz_convert(None).to_numpy())
            elif not isinstance(values.dtype, np.dtype):  # One of pandas' own types.
                values = xr.Variable(variable.dims, np.asarray(values.values, object))
            chunks = chunks if chunks and len(chunks) == len(dims) else None
            whole = Variable(f"{group}/{name}".lstrip("/"), values, dims, attrs, dataset.attrs, chunks=chunks)
            yield from _channels(whole, dataset, request)


def _channels(variable: Variable, dataset: xr.Dataset, request: Request) -> Iterator[Variable]:
    """A variable for each entry along an axis of channels, unless `dims` picks one."""
    dim = next((dim for dim in variable.dims if _CHANNELS.fullmatch(dim)), None)
    if dim is None or len(variable.dims) < 2 or len(request.dims or ()) == len(variable.dims):
        yield variable
        return
    count, labels = variable.values.sizes[dim], dataset.variables.get(dim)
    if count > 16:  # Sensors along a line, more likely.
        yield variable
        return
    for index in range(count):
        label = "" if labels is None else text(labels.values[index])
        yield replace(
            variable,
            name=f"{variable.group}/{label or f'{dim} {index + 1}'}".lstrip("/"),
            values=variable.values.isel({dim: index}),
            dims=tuple(other for other in variable.dims if other != dim),
            chunks=None,
        )
