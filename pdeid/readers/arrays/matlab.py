"""MATLAB files from level 4 to v7.3. Axes are in MATLAB's order, and structs and cells are opened."""

import json
import struct
import subprocess
import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.arrays.container import dataset_of
from pdeid.readers.arrays.variable import Variable, text
from pdeid.readers.options import Request

_COMPRESSED = 15
_NUMERIC = {"double", "single", "logical", *(f"{u}int{bits}" for u in ("", "u") for bits in (8, 16, 32, 64))}
_REMEDY = "Save it with -v7.3, which is read in pieces."


def read(path: Path, request: Request) -> xr.Dataset:
    with path.open("rb") as file:
        header = file.read(128)
    if header[124:] in (b"\x00\x02IM", b"\x02\x00MI"):
        return dataset_of(_new(path), request)
    level_4 = 0 in header[:4]
    sizes = [path.stat().st_size] if level_4 else _unpacked_sizes(path, "<" if header[126:] == b"IM" else ">")
    limits.check_decoded([sum(sizes)], 1, _REMEDY)
    variables, unread = _old(path)
    return dataset_of(variables, request, unread)


def _old(path: Path) -> tuple[list[Variable], list[str]]:
    with TemporaryDirectory(prefix="pdeid-") as folder:
        program = str(Path(__file__).with_name("matlab_unpack.py"))
        command = [sys.executable, "-P", program, str(path.absolute()), folder]
        names, unread = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        limits.check_count(len(names), limits.VARIABLES, "arrays")
        variables = []
        for number, (name, cell) in enumerate(names):
            array = np.load(Path(folder, f"{number}.npy"), allow_pickle=False)
            # MATLAB stores doubles that are whole as integers, which would pass for counters.
            vector = array.size == max(array.shape) and array.dtype.kind in "iu"
            variables.append(
                Variable(name, array.astype(float) if vector else array, access="whole", cell=cell)
            )
        return variables, unread


def _unpacked_sizes(path: Path, endian: str) -> Iterator[int]:
    """Each variable's size in bytes, from its tag. SciPy does not tell a struct's before it has read it."""
    end = path.stat().st_size
    with path.open("rb") as file:
        position = 128
        while position + 8 <= end:
            file.seek(position)
            kind, size = struct.unpack(f"{endian}II", file.read(8))
            position += 8 + size
            if position > end:
                raise InputError("It is cut off: its last variable is not whole.")
            if kind == _COMPRESSED:
                size = struct.unpack(f"{endian}II", zlib.decompressobj().decompress(file.read(4096), 8))[1]
            yield size


@dataclass(frozen=True)
class _Transposed:
    """HDF5 lists MATLAB's axes backwards."""

    dataset: Any

    @property
    def shape(self) -> tuple[int, ...]:
        return self.dataset.shape[::-1]

    @property
    def dtype(self) -> np.dtype:
        return self.dataset.dtype

    def __getitem__(self, key: tuple) -> np.ndarray:
        return self.dataset[key[::-1]].T


def _new(path: Path) -> Iterator[Variable]:
    import h5py

    from pdeid.readers.arrays.hdf5 import datasets_in

    file = h5py.File(path, "r")  # It stays open as long as one of its datasets is in use.
    visits = iter(range(limits.VARIABLES))

    def parts_of(name: str, item: Any, cell: str = "") -> Iterator[Variable]:
        if next(visits, None) is None:
            raise InputError(f"It has more than {limits.VARIABLES:,} arrays: save a smaller part of it.")
        kind = text(item.attrs.get("MATLAB_class"))
        if isinstance(item, h5py.Group):
            for field in item if "MATLAB_sparse" not in item.attrs else ():
                yield from parts_of(f"{name}/{field}".lstrip("/"), item[field]) if field[0] != "#" else ()
        elif h5py.check_ref_dtype(item.dtype):
            # A cell array refers to its elements, and so does each field of an array of structs.
            limits.check_count(item.size, limits.VARIABLES, "cells")
            struct, _, field = name.rpartition("/")
            for number, reference in enumerate(item[()].ravel(), 1):
                suffix = number if item.size > 1 else ""
                if kind == "cell":
                    yield from parts_of(f"{name}{suffix}", file[reference], name)
                else:
                    yield from parts_of(f"{struct}{suffix}/{field}", file[reference])
        elif (kind or "double") in _NUMERIC and "MATLAB_empty" not in item.attrs:
            chunks = item.chunks or (1, *item.shape[1:])
            yield Variable(name, _Transposed(item), chunks=chunks[::-1], cell=cell)

    datasets_in(file)
    return parts_of("", file)
