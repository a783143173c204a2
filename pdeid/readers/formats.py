"""Which reader a path needs. A file's name and its first bytes must agree."""

import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

import xarray as xr

from pdeid.errors import InputError
from pdeid.readers.options import Request
from pdeid.readers.problems import reading


@dataclass(frozen=True)
class Format:
    kind: str
    # The module whose `read(path, request)` gives the Dataset, and whose `read_series(paths, request)`,
    # if it has one, joins several files better than one by one.
    reader: str
    suffixes: str
    # How such a file starts. None where files have no fixed start.
    signature: bytes | None = None

    @property
    def module(self) -> Any:
        return import_module(f"pdeid.readers.{self.reader}")

    def starts(self, head: bytes) -> bool:
        return self.signature is not None and re.match(self.signature, head, re.DOTALL) is not None


_HDF5 = rb"(?:.{512}|.{1024}|.{2048})?\x89HDF\r\n"
# No magic number: a matrix's type, rows, columns, whether it is complex, and its name, in either byte order.
_LEVEL_4 = rb"(?:[\0-\x34]\0\0\0.{8}[\0\1]\0\0\0.\0\0\0|\0\0[\3\4]..{8}\0\0\0[\0\1]\0\0\0.)[A-Za-z]"
_XML = rb"(?:\xef\xbb\xbf)?\s*(?:<[?!][^>]*>\s*)*"
TEXT = Format("text table", "tables.text", ".csv .tsv .txt .dat .tab .xyz .xy .raw .asc .out .prn")
ZARR = Format("Zarr store", "arrays.zarr_store", ".zip .zarr", rb"PK\x03\x04")
FORMATS = (
    Format("MATLAB file", "arrays.matlab", ".mat", rb"MATLAB|.{124}(?:\x00\x01IM|\x01\x00MI)|" + _LEVEL_4),
    Format("HDF5 file", "arrays.netcdf", ".h5 .hdf5 .hdf .he5 .nxs .jld2", _HDF5),
    Format("NetCDF file", "arrays.netcdf", ".nc .nc4 .cdf .netcdf", rb"CDF[\x01\x02\x05]|" + _HDF5),
    Format("NumPy array", "arrays.numpy_files", ".npy", rb"\x93NUMPY"),
    Format("NumPy archive", "arrays.numpy_files", ".npz", rb"PK\x03\x04"),
    Format("Excel workbook", "tables.excel", ".xlsx .xlsm", rb"PK\x03\x04"),
    ZARR,
    Format("TIFF image", "images.tiff", ".tif .tiff .btf .lsm .stk", rb"II[*+]\x00|MM\x00[*+]"),
    Format("PNG image", "images.pillow_files", ".png", rb"\x89PNG"),
    Format("JPEG image", "images.pillow_files", ".jpg .jpeg", rb"\xff\xd8\xff"),
    Format("GIF image", "images.pillow_files", ".gif", rb"GIF8[79]a"),
    Format("BMP image", "images.pillow_files", ".bmp", rb"BM.{4}\x00{4}"),
    Format("PGM image", "images.pillow_files", ".pgm", rb"P[25]\s"),
    Format("MP4 video", "images.video", ".mp4 .mov .m4v", rb"\x00.{3}(?:ftyp|moov|mdat|wide|free)"),
    Format("AVI video", "images.video", ".avi", rb"RIFF.{4}AVI "),
    Format("Matroska video", "images.video", ".mkv .webm", rb"\x1aE\xdf\xa3"),
    Format("XDMF file", "arrays.meshes", ".xdmf .xmf", _XML + rb"<Xdmf"),
    Format("VTK file", "arrays.meshes", ".vtu .vtk .pvtu .pvd", rb"# vtk DataFile|" + _XML + rb"<VTKFile"),
    TEXT,
)
BY_SUFFIX = {suffix: format for format in FORMATS for suffix in format.suffixes.split()}
_EXPORT = "save it from ParaView as .vtu or CSV (File, Save Data)"
ADVICE = {
    ".xls": "save it as .xlsx",
    ".ods": "save it as .xlsx",
    ".mph": "export the data from COMSOL as a spreadsheet",
    ".pkl": "pickles can run code, so save the array as .npy",
    ".pickle": "pickles can run code, so save the array as .npy",
    **dict.fromkeys((".vti", ".vtp", ".vtr", ".vts", ".vtm", ".foam"), _EXPORT),
    **dict.fromkeys((".czi", ".nd2", ".lif", ".oib"), "export it from Fiji as OME-TIFF"),
}


def is_zarr(folder: Path) -> bool:
    return any((folder / marker).exists() for marker in ("zarr.json", ".zgroup", ".zarray"))


def format_of(path: Path) -> Format:
    if path.is_dir() and is_zarr(path):
        return ZARR
    if not path.is_file():
        raise InputError("It is not an ordinary file." if path.exists() else "There is no such file.")
    with path.open("rb") as file:
        head = file.read(4096)
    if not head:
        raise InputError("The file is empty.")
    suffix = path.suffix.lower()
    named = BY_SUFFIX.get(suffix)
    found = [format for format in FORMATS if format.starts(head)]
    if named in found or (named is TEXT and not found):
        return named
    if named is None and suffix not in ADVICE and len(found) == 1 and found[0].reader != "arrays.meshes":
        return found[0]
    if named is None:
        advice = ADVICE.get(suffix, "save it as NetCDF, HDF5, .npy, .mat, TIFF, a video, images, CSV or xlsx")
        raise InputError(f"{f'A {suffix[:20]} file' if suffix else 'This file'} cannot be read: {advice}.")
    if not found:
        raise InputError(f"It is named like a {named.kind} but is not one: check what wrote it.")
    kinds = " or ".join(format.suffixes.split()[0] for format in found)
    raise InputError(f"It is named like a {named.kind} but is a {kinds} file: rename it.")


def read_file(path: Path, request: Request) -> xr.Dataset:
    with reading(path.name or str(path), "file"):
        format = format_of(path)
    with reading(path.name, format.kind):
        return format.module.read(path, request)
