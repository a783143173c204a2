"""What a TIFF's tags say its stored values mean."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import tifffile

from pdeid.errors import InputError
from pdeid.readers.images import transfer
from pdeid.readers.images.pictures import Stack
from pdeid.readers.options import Request
from pdeid.readers.stored import Derived

# The functions of ImageJ's Analyze, Calibrate, by the number that it saves as cf.
_IMAGEJ: dict[int, Callable[..., np.ndarray]] = {
    **dict.fromkeys((0, 1, 2, 3), lambda v, *c: np.polynomial.polynomial.polyval(v, c)),
    4: lambda v, a, b: a * np.exp(b * v),
    5: lambda v, a, b: a * v**b,
    6: lambda v, a, b: a * np.log(b * v),
    7: lambda v, a, b, c, d: d + (a - d) / (1 + (v / c) ** b),
    9: lambda v, a, b, c: a + b * np.log(v - c),
    11: lambda v, a, b, c: a * np.exp(-b * v) + c,
    21: lambda v: np.log10(255 / v),
}
_UNCALIBRATED = 20
_SHOWN = tifffile.PHOTOMETRIC


def check_samples(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> None:
    # tifffile writes an array whose last axis is longer than four as samples of one page.
    if page.samplesperpixel > 4:
        raise InputError(f"It has {page.samplesperpixel} values per pixel: save it with one page per frame.")
    plain = (_SHOWN.MINISWHITE, _SHOWN.MINISBLACK, _SHOWN.RGB, _SHOWN.PALETTE)
    jpeg = page.photometric == _SHOWN.YCBCR and page.compression in (6, 7)  # Its decoder gives RGB.
    if tiff.is_mdgel or not (page.photometric in plain or jpeg):
        kind = (
            "a gel scanner's square roots" if tiff.is_mdgel else getattr(page.photometric, "name", "unknown")
        )
        raise InputError(f"Its pixels are stored as {kind}: save it in grey or RGB.")


def as_shown(tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> Callable[[np.ndarray], np.ndarray] | None:
    """What turns a page into (row, column) or (row, column, sample), with bright as high. None if nothing."""
    # ImageJ's colour table, and its white for zero, are only for show; elsewhere they are the picture.
    if page.photometric == _SHOWN.PALETTE and not tiff.is_imagej:
        return lambda pixels: np.asarray(page.colormap).T[pixels]
    if page.photometric == _SHOWN.MINISWHITE and not tiff.is_imagej and page.dtype.kind == "u":  # type: ignore[union-attr]
        return lambda pixels: (2**page.bitspersample - 1) - pixels
    if "S" not in page.axes:
        return None
    alpha = any(extra != tifffile.EXTRASAMPLE.UNSPECIFIED for extra in page.extrasamples)
    kept = slice(None) if alpha else slice(3) if page.samplesperpixel > 2 else 0
    return lambda pixels: np.moveaxis(pixels, page.axes.index("S"), -1)[..., kept]


def curve_of(page: tifffile.TiffPage, request: Request) -> transfer.Curve:
    if request.gamma is not None:
        return transfer.of_option(request.gamma)
    if (profile := page.tags.valueof("InterColorProfile")) is not None:
        return transfer.of_profile(bytes(profile))
    if (table := page.tags.valueof("TransferFunction")) is not None:
        tables = np.reshape(table, (-1, 2**page.bitspersample))
        return transfer.of_table("its transfer function", tables[len(tables) // 2] / 65535)
    return transfer.LINEAR


def calibrated(stack: Stack, tiff: tifffile.TiffFile, page: tifffile.TiffPage) -> Stack:
    """With ImageJ's calibration function, or GDAL's scale, offset and mark for no data."""
    function, unit = _imagej(tiff.imagej_metadata or {}) if tiff.is_imagej else (_gdal(page), None)
    if function is None:
        return stack

    def value(stored: Any) -> np.ndarray:
        with np.errstate(all="ignore"):
            values = np.asarray(function(np.asarray(stored, float)))
        return np.where(np.isinf(values), np.nan, values).astype(np.result_type(page.dtype, np.float32))

    encoding: dict[str, Any] = {"unit": unit}
    if stack.values.dtype.kind in "iu":
        top = np.iinfo(stack.values.dtype).max
        encoding["ceiling"] = float(value(top)) if value(top) > value(top - 1) else None
    note = f"The file's {'ImageJ' if tiff.is_imagej else 'GDAL'} calibration of its values is applied."
    return replace(stack, values=Derived(stack.values, value), notes=[*stack.notes, note], encoding=encoding)


def _imagej(stated: dict[str, Any]) -> tuple[Callable[[np.ndarray], np.ndarray] | None, str | None]:
    if stated.get("cf", _UNCALIBRATED) == _UNCALIBRATED:
        return None, None
    if stated["cf"] not in _IMAGEJ:
        raise InputError(
            f"Its values have ImageJ's calibration function {stated['cf']}, which cannot be applied: convert "
            f"it to 32-bit there, and save it again."
        )
    coefficients = [float(stated[f"c{k}"]) for k in range(5) if f"c{k}" in stated]
    unit = stated.get("vunit")
    return lambda v: _IMAGEJ[stated["cf"]](v, *coefficients), None if unit in (None, "Gray Value") else str(
        unit
    )


def _gdal(page: tifffile.TiffPage) -> Callable[[np.ndarray], np.ndarray] | None:
    stated = dict(re.findall(r'role="(scale|offset)"[^>]*>([^<]+)<', page.tags.valueof("GDAL_METADATA", "")))
    if not stated and "GDAL_NODATA" not in page.tags:
        return None
    mark = float(page.tags.valueof("GDAL_NODATA", "nan"))
    mark = float(np.float32(mark)) if page.dtype == np.float32 else mark
    scale, offset = float(stated.get("scale", 1)), float(stated.get("offset", 0))
    return lambda v: np.where(v == mark, np.nan, v * scale + offset)
