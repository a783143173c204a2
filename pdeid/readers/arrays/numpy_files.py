"""NumPy's .npy, memory-mapped, and .npz. Nothing is unpickled."""

import math
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import xarray as xr
from numpy.lib import format as npy

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.arrays.container import dataset_of
from pdeid.readers.arrays.variable import Variable
from pdeid.readers.options import Request


def read(path: Path, request: Request) -> xr.Dataset:
    with path.open("rb") as file:
        archive = file.read(2) == b"PK"
        file.seek(0)
        return dataset_of(_members(path) if archive else [_mapped(path, file)], request)


def _header(file: IO[bytes]) -> tuple[tuple[int, ...], np.dtype]:
    old = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
    return shape, dtype


def _mapped(path: Path, file: IO[bytes]) -> Variable:
    shape, dtype = _header(file)
    if dtype.hasobject:
        raise InputError(
            "It holds pickled Python objects, which could run code: save a plain array of numbers."
        )
    if (needed := file.tell() + math.prod(shape) * dtype.itemsize) > (size := path.stat().st_size):
        raise InputError(
            f"It is cut off: a {limits.shape_text(shape)} array takes {needed:,} bytes, and it has {size:,}."
        )
    return Variable("u", np.load(path, mmap_mode="r", allow_pickle=False), access="mapped")


@dataclass(frozen=True)
class _Member:
    """An array in an archive, which can only be unpacked whole."""

    path: Path
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype

    def __getitem__(self, key: tuple) -> np.ndarray:
        limits.check_decoded(self.shape, self.dtype.itemsize, "Save it as .npy, which is read in pieces.")
        with zipfile.ZipFile(self.path) as archive, archive.open(self.name) as file:
            return npy.read_array(file, allow_pickle=False)[key]


def _members(path: Path) -> list[Variable]:
    variables = []
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        limits.check_count(len(names), limits.VARIABLES, "arrays")
        for name in names:
            with archive.open(name) as file:
                member = _Member(path, name, *_header(file))
            variables.append(Variable(name.removesuffix(".npy"), member, access="whole"))
    return variables
