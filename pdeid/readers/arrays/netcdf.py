"""NetCDF, through xarray. HDF5 comes this way too, since either may be named like the other."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import xarray as xr

from pdeid.errors import InputError
from pdeid.readers.arrays.container import dataset_of
from pdeid.readers.arrays.labelled import variables_in
from pdeid.readers.arrays.variable import Variable
from pdeid.readers.options import Request

# Nothing is read on opening, not even coordinates, so that sizes can be checked first.
LAZY: dict[str, Any] = {
    "mask_and_scale": False,
    "decode_times": False,
    "decode_timedelta": False,
    "create_default_indexes": False,
    "cache": False,
}
# What the library puts where nothing was written, by netcdf.h. A byte has no value to spare.
_DEFAULT_FILL = {
    "i2": -32767,
    "u2": 65535,
    "i4": -2147483647,
    "u4": 4294967295,
    "i8": -9223372036854775806,
    "u8": 18446744073709551614,
    "f4": 9.969209968386869e36,
    "f8": 9.969209968386869e36,
}


# SciPy says this of a file that is cut off, beside the error, and of one that is still open at exit.
warnings.filterwarnings("ignore", "Cannot close a netcdf_file", RuntimeWarning)


def read(path: Path, request: Request) -> xr.Dataset:
    with path.open("rb") as file:
        signature = file.read(4)
    # netCDF4's C library is not safe in threads, and fills a classic file that is cut off with zeros.
    if signature in (b"CDF\x01", b"CDF\x02"):
        groups = {"/": xr.open_dataset(path.absolute(), engine="scipy", **LAZY)}
    elif signature == b"CDF\x05":
        groups = {"/": xr.open_dataset(path.absolute(), engine="netcdf4", **LAZY)}
        if (
            sum(v.size * v.encoding["dtype"].itemsize for v in groups["/"].variables.values())
            > path.stat().st_size
        ):
            raise InputError("It is cut off: it is smaller than the values that it lists.")
    else:
        from pdeid.readers.arrays import hdf5

        if not hdf5.is_netcdf(path):
            return hdf5.read(path, request)
        groups = xr.open_groups(path.absolute(), engine="h5netcdf", phony_dims="sort", **LAZY)
    return dataset_of(map(_with_default_fill, variables_in(groups, request)), request)


def _with_default_fill(variable: Variable) -> Variable:
    if "_FillValue" in variable.attrs:
        return variable
    return replace(variable, fill=_DEFAULT_FILL.get(variable.values.dtype.str[1:]))
