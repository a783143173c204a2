"""TIFF stacks, through tifffile, with their ImageJ or OME calibration."""

import logging
import math
import struct
import weakref
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tifffile
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.images import pictures, tiff_values
from pdeid.readers.images.orientation import Turn
from pdeid.readers.images.tiff_axes import Pages, pages_of
from pdeid.readers.images.tiff_scale import aspect_in, scale_of
from pdeid.readers.images.transfer import LINEAR
from pdeid.readers.options import Request
from pdeid.readers.problems import choose
from pdeid.readers.stored import Axis

# tifffile logs a damaged file and goes on. Here it is refused, in one sentence.
logging.getLogger("tifffile").addHandler(logging.NullHandler())
_CUT_OFF = "It is cut off or damaged: some of its frames are missing."


def read(path: Path, request: Request) -> xr.Dataset:
    return pictures.dataset_of(*read_stack(path, request))


def read_stack(path: Path, request: Request) -> tuple[pictures.Stack, Request, str]:
    """Its pictures, what is left of the request, and how they can be read."""
    # Each of these would have tifffile open other files that this one names.
    tiff = tifffile.TiffFile(path, _multifile=False, is_mmstack=False, is_ndtiff=False)
    try:
        return _stack(tiff, path, request)
    except BaseException:
        tiff.close()
        raise


def _stack(tiff: tifffile.TiffFile, path: Path, request: Request) -> tuple[pictures.Stack, Request, str]:
    limits.check_frame(tiff.pages.first.imagelength, tiff.pages.first.imagewidth)
    tiff.filehandle.set_lock(True)
    asked = request.var
    series, request = _series(tiff, request)
    key = series.pages[0].keyframe
    limits.check_decoded(key.shape, key.dtype.itemsize, "Save a smaller part of it.")
    limits.check_decoded(key.chunks, key.dtype.itemsize, "Save it in smaller tiles.")
    tiff_values.check_samples(tiff, key)
    lead = len(series.shape) - len(key.shape)
    if lead < 0 or "Z" in key.axes:
        raise InputError("Its pages are volumes: save it with one page per picture.")
    prefix = f"series {series.image + 1}, " if request.var != asked else ""
    pages = pages_of(series.shape[:lead], series.letters[:lead], tiff, request, prefix)
    turn = Turn.of_tag(key.tags.valueof("Orientation"))
    stack, access = _pictures(tiff, path, series, pages, turn)
    calibrated = tiff_values.calibrated(stack, tiff, key)
    access = access if calibrated is stack else "pieces"
    weakref.finalize(calibrated.values, tiff.close)

    steps, times, notes = scale_of(tiff, series.image)
    aspect = turn.aspect(aspect_in(key, steps))
    steps = {({"x": "y", "y": "x"}.get(dim, dim) if turn.transposed else dim): s for dim, s in steps.items()}
    sizes = dict(zip((*pages.lead, "y", "x"), stack.values.shape, strict=True))
    axes = {
        dim: Axis(np.arange(sizes[dim]) * step, unit) for dim, (step, unit) in steps.items() if dim in sizes
    }
    if times and len(times.values) == sizes.get("t"):
        axes["t"] = times
    elif sizes.get("t") == 1 and "t" in steps:  # A frame that was split from a stack keeps its interval.
        axes["t"] = Axis(np.zeros(1), steps["t"][1], {"step": steps["t"][0]})
    stack = replace(calibrated, axes=axes, aspect=aspect, notes=[*pages.notes, *notes, *calibrated.notes])
    return stack, pages.request, access


def _pictures(
    tiff: tifffile.TiffFile, path: Path, series: "_Series", pages: Pages, turn: Turn
) -> tuple[pictures.Stack, str]:
    """The brightness of the chosen pages, upright, and how it can be read."""
    key, numbers = series.pages[0].keyframe, pages.numbers
    shown, curve = tiff_values.as_shown(tiff, key), tiff_values.curve_of(key, pages.request)
    mapped = None
    if series.offset is not None:
        dtype, count = (
            np.dtype(tiff.byteorder + key.dtype.char),
            math.prod(series.shape) // math.prod(key.shape),
        )
        mapped = np.memmap(path, dtype, "r", series.offset, (count, *key.shape))
        run = numbers.ravel()
        step = int(run[1] - run[0]) if len(run) > 1 else 1
        if shown is None and curve == LINEAR and (np.diff(run) == step).all():
            values = mapped[run[0] : run[-1] + 1 : step].reshape(*numbers.shape, *key.shape)
            return pictures.Stack(turn(values, numbers.ndim), pages.lead), "mapped"

    def picture(page: int) -> np.ndarray:
        pixels = (
            series.pages[page].asarray(maxworkers=1) if mapped is None else mapped[page].astype(key.dtype)
        )
        return turn(shown(pixels) if shown else pixels)

    glance = numbers.ravel()[pictures.spread(numbers.size)].tolist()
    decode = pictures.in_parallel(picture)
    return pictures.brightness_of(numbers, pages.lead, decode, curve, pages.request.var, glance), "pieces"


class _Series(NamedTuple):
    # Which of the file's images it is.
    image: int
    pages: Any
    shape: tuple[int, ...]
    # One per axis, as tifffile names them.
    letters: str
    # Where its values start, if they lie in one piece.
    offset: int | None


def _series(tiff: tifffile.TiffFile, request: Request) -> tuple[_Series, Request]:
    file = tiff.filehandle
    file.seek(tiff.pages.next_page_offset or 0)
    (following,) = struct.unpack(tiff.tiff.offsetformat, file.read(tiff.tiff.offsetsize))
    page = tiff.pages.first
    # A frame that was split from an ImageJ stack still states the stack's length, and holds no more.
    alone = not following and len(tiff.pages) == 1 and tiff.is_imagej and not tiff.is_ome
    end = page.dataoffsets[-1] + page.databytecounts[-1]
    if alone and end <= file.size < end + page.nbytes:
        return _Series(0, [page], page.shape, page.axes, None), request
    every = [series for series in tiff.series if not series.keyframe.is_reduced] or tiff.series
    stated = tiff.is_imagej and not tiff.is_ome and (tiff.imagej_metadata or {}).get("images", 1) > 1
    lost_calibration = ".ome." in file.name.lower() and not tiff.pages.first.description
    if following or lost_calibration or (stated and every[0].kind != "imagej"):
        raise InputError(_CUT_OFF)
    image, first = 0, every[0]
    # A loop that appends one frame at a time leaves one series per frame.
    if len(every) > 1 and all(len(s) == 1 and s.shape == first.keyframe.shape for s in every):
        pages: Any = [series.pages[0] for series in every]
        shape, letters, offset = (len(pages), *first.shape), f"I{first.axes}", None
    else:
        if len(every) > 1:
            names = {f"series {i + 1}": limits.shape_text(series.shape) for i, series in enumerate(every)}
            series, _, channel = (request.var or "").partition(", ")
            image = list(names).index(choose(names, series or None))
            first, request = every[image], replace(request, var=channel or None)
        pages, shape, letters, offset = first.pages, first.shape, first.axes, first.dataoffset
    if offset is not None:
        ends = [offset + first.nbytes]
    elif any(page is None for page in pages):
        raise InputError(_CUT_OFF)
    else:
        ends = [page.dataoffsets[-1] + page.databytecounts[-1] for page in pages]  # type: ignore[union-attr]
    if max(ends) > file.size:
        raise InputError(_CUT_OFF)
    return _Series(image, pages, shape, letters, offset), request
