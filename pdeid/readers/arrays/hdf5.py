"""HDF5, with its dimension labels and scales. Links to other files are never followed."""

import json
import math
from collections import ChainMap
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.arrays.container import dataset_of
from pdeid.readers.arrays.variable import Variable, text
from pdeid.readers.options import Request


def read(path: Path, request: Request) -> xr.Dataset:
    # The file stays open as long as one of its datasets is in use.
    variables = [_variable(d) for d in datasets_in(h5py.File(path, "r")) if d.shape is not None]
    return dataset_of(list(_with_py_pde_grid(variables)), request)


def is_netcdf(path: Path) -> bool:
    with h5py.File(path, "r") as file:
        return any("_Netcdf4Dimid" in d.attrs for d in datasets_in(file)) or "_NCProperties" in file.attrs


def datasets_in(file: h5py.File) -> list[h5py.Dataset]:
    """Every dataset, once it is sure that reading them opens no other file."""
    links: list[tuple[str, Any]] = []
    file.visititems_links(lambda name, link: links.append((name, link)))
    limits.check_count(len(links), limits.VARIABLES, "groups and datasets")
    items = [file[name] for name, link in links if isinstance(link, h5py.HardLink)]
    datasets = [item for item in items if isinstance(item, h5py.Dataset)]
    outside = [name for name, link in links if isinstance(link, h5py.ExternalLink)]
    outside += [dataset.name for dataset in datasets if dataset.is_virtual or dataset.external]
    if outside:
        raise InputError(
            f"Its {outside[0][:80]} is a link to other data, which is never followed: "
            f"give the file that holds the values."
        )
    return datasets


@dataclass(frozen=True)
class _PartlyWritten:
    """A dataset some of whose chunks were never written. HDF5 would give zeros for those."""

    dataset: h5py.Dataset

    @property
    def shape(self) -> tuple[int, ...]:
        return self.dataset.shape

    @property
    def dtype(self) -> np.dtype:
        return np.result_type(self.dataset.dtype, np.float32)

    @cached_property
    def written(self) -> np.ndarray:
        grid = _chunk_grid(self.dataset)
        limits.check_count(math.prod(grid), 100_000_000, "chunks")
        written = np.zeros(grid, bool)
        self.dataset.id.chunk_iter(
            lambda chunk: written.put(
                np.ravel_multi_index(np.floor_divide(chunk.chunk_offset, self.dataset.chunks), grid), True
            )
        )
        return written

    def __getitem__(self, key: tuple) -> np.ndarray:
        values = np.asarray(self.dataset[key], self.dtype)
        axes = zip(self.shape, key, self.dataset.chunks, strict=True)
        written = self.written[np.ix_(*(np.atleast_1d(range(n)[part]) // chunk for n, part, chunk in axes))]
        return np.where(written.reshape(values.shape), values, np.nan)


def _chunk_grid(dataset: h5py.Dataset) -> list[int]:
    return [-(-size // chunk) for size, chunk in zip(dataset.shape, dataset.chunks, strict=True)]


def _variable(dataset: h5py.Dataset) -> Variable:
    holders = [dataset]
    while holders[-1].name != "/":
        holders.append(holders[-1].parent)
    own, *groups = (
        {key: holder.attrs[key] for key in holder.attrs if key not in ("DIMENSION_LIST", "REFERENCE_LIST")}
        for holder in holders
    )
    shared = dict(ChainMap(*groups))
    values, fill = dataset, None
    if dataset.dtype.kind in "iuf":
        fill = dataset.fillvalue or None  # Zero is HDF5's own, and marks nothing.
        chunked = dataset.chunks and fill is None
        if chunked and dataset.id.get_num_chunks() < math.prod(_chunk_grid(dataset)):
            values = _PartlyWritten(dataset)
    name = dataset.name.lstrip("/")
    return Variable(name, values, _dims(dataset, shared), own, shared, chunks=dataset.chunks, fill=fill)


def _dims(dataset: h5py.Dataset, shared: dict[str, Any]) -> tuple[str, ...]:
    # NeXus names the axes on the group.
    signal = text(shared.get("signal")) == dataset.name.rpartition("/")[2]
    stated = dataset.attrs.get("dims", dataset.attrs.get("axes", shared.get("axes", ()) if signal else ()))
    names = text(stated).replace(",", " ").replace(":", " ").split() or [text(n) for n in np.ravel(stated)]
    if len(names) == dataset.ndim:
        return tuple(names)
    if "DIMENSION_LABELS" not in dataset.attrs and "DIMENSION_LIST" not in dataset.attrs:
        return ()
    return tuple(dim.label or (dim[0].name.rpartition("/")[2] if len(dim) else "") for dim in dataset.dims)


@dataclass(frozen=True)
class _Component:
    """One of the fields that lie side by side along a dataset's second axis."""

    dataset: Any
    index: int

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.dataset.shape[0], *self.dataset.shape[2:])

    @property
    def dtype(self) -> np.dtype:
        return self.dataset.dtype

    def __getitem__(self, key: tuple) -> np.ndarray:
        return self.dataset[(key[0], self.index, *key[1:])]


def _with_py_pde_grid(variables: list[Variable]) -> Iterator[Variable]:
    """py-pde's FileStorage keeps its grid as JSON, and its values at the cells' centres as (t, x, y)."""
    for variable in variables:
        if variable.name != "data" or "field_attributes" not in variable.shared:
            yield variable
            continue
        stated = _unwrapped(variable.shared["field_attributes"])
        fields = [_unwrapped(field) for field in _unwrapped(stated.get("fields", [stated]))]
        grid = _unwrapped(fields[0].get("grid", {}))
        if grid.get("class") not in ("CartesianGrid", "UnitGrid"):
            raise InputError("Of py-pde's files, only those on a Cartesian grid can be read.")
        space = "xyz"[: len(grid["shape"])]
        if variable.shape[1 : -len(space)] == (len(fields),):
            for index, field in enumerate(fields):
                label = json.loads(field.get("label", "null")) or f"data{index + 1}"
                yield Variable(label, _Component(variable.values, index), ("times", *space))
        else:
            components = ("",) * (len(variable.shape) - len(space) - 1)
            yield replace(variable, dims=("times", *components, *space), shared={})
        for axis, (dim, cells) in enumerate(zip(space, variable.shape[-len(space) :], strict=True)):
            low, high = grid["bounds"][axis] if "bounds" in grid else (0, cells)
            limits.check_count(cells, limits.AXIS_POINTS, "points along one axis")
            yield Variable(dim, low + (np.arange(cells) + 0.5) * (high - low) / cells)


def _unwrapped(value: Any) -> Any:
    while isinstance(value, str):
        value = json.loads(value)
    return value
