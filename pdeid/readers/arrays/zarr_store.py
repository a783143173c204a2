"""Zarr, as a folder or zipped, with xarray's dimension names where it has them."""

import json
import os
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import xarray as xr
import zarr

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.arrays.container import dataset_of
from pdeid.readers.arrays.labelled import variables_in
from pdeid.readers.arrays.netcdf import LAZY
from pdeid.readers.arrays.variable import Variable
from pdeid.readers.options import Request

_METADATA = (".zarray", ".zgroup", ".zattrs", ".zmetadata", "zarr.json")
_METADATA_BYTES = 50_000_000
_CODEC_KEYS = ("filters", "compressor", "codecs")


def read(path: Path, request: Request) -> xr.Dataset:
    documents = list(_metadata(path))
    if not documents:
        raise InputError("The archive holds no Zarr store: unpack it, and give the file or folder inside.")
    for _, document in documents:
        # Zarr would unpickle whatever a store's codecs ask it to. Consolidated metadata are never used.
        if "pickle" in json.dumps([document.get(key) for key in _CODEC_KEYS]).lower():
            raise InputError("It holds pickled Python objects, which could run code: save plain numbers.")
    # A zipped folder has the store one level down.
    root = "/".join(min((name.parts for name, _ in documents), key=len)[:-1])
    store: Any = path if path.is_dir() else zarr.storage.ZipStore(path, mode="r")
    try:
        group = zarr.open_group(store, mode="r", path=root, use_consolidated=False)
    except (zarr.errors.ContainsArrayError, zarr.errors.GroupNotFoundError):
        return dataset_of([_variable("u", zarr.open_array(store, mode="r", path=root), {})], request)
    members = group.members(max_depth=None, use_consolidated_for_children=False)
    variables = [_variable(name, a, dict(group.attrs)) for name, a in members if isinstance(a, zarr.Array)]
    if all(variable.dims or not variable.shape for variable in variables):  # xarray's own store.
        groups = xr.open_groups(store, engine="zarr", group=root or None, consolidated=False, **LAZY)
        return dataset_of(variables_in(groups, request), request)
    return dataset_of(variables, request)


def _variable(name: str, array: zarr.Array, shared: dict[str, Any]) -> Variable:
    attrs: dict[str, Any] = dict(array.attrs)
    names = getattr(array.metadata, "dimension_names", None) or attrs.get("_ARRAY_DIMENSIONS", ())
    # Chunks of zeros are often not stored, so only another fill value marks what was never written.
    fill = array.fill_value if array.dtype.kind in "iuf" and array.fill_value else None
    dims = tuple(str(dim or "") for dim in names)
    return Variable(name, array, dims, attrs, shared, chunks=array.chunks, fill=fill)


def _metadata(path: Path) -> Iterator[tuple[PurePosixPath, dict]]:
    if path.is_dir():
        for folder, _, names in os.walk(path, followlinks=True):
            for file in (Path(folder, name) for name in names if name in _METADATA):
                yield PurePosixPath(file.relative_to(path).as_posix()), json.loads(file.read_bytes())
        return
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
        limits.check_decoded([sum(entry.file_size for entry in entries)], 1, "Unpack it first.")
        described = [entry for entry in entries if PurePosixPath(entry.filename).name in _METADATA]
        limits.check_count(sum(entry.file_size for entry in described), _METADATA_BYTES, "bytes of metadata")
        # One name may stand twice in an archive, and each entry has to be looked at.
        for entry in described:
            yield PurePosixPath(entry.filename), json.loads(archive.read(entry))
