"""What TIFF, image and video readers share: decoded pictures as a field of brightness."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import xarray as xr

from pdeid import units
from pdeid.errors import InputError
from pdeid.readers import stored
from pdeid.readers.images.colour import Brightness
from pdeid.readers.images.transfer import Curve
from pdeid.readers.options import Dims, Request
from pdeid.readers.problems import Question
from pdeid.readers.stored import Axis, Frames
from pdeid.threads import thread_map

# Decodes pictures, by their numbers, as (row, column) or (row, column, sample).
Decoder = Callable[[Sequence[int]], Iterable[np.ndarray]]


@dataclass(frozen=True)
class Stack:
    """Pictures as (..., row, column), and what the file says of them."""

    values: Any
    # What the axes before the rows are.
    lead: Dims
    # By the names in `lead`, and y and x for rows and columns.
    axes: Mapping[str, Axis] = field(default_factory=dict)
    # A pixel's height over its width.
    aspect: float = 1
    notes: Sequence[str] = ()
    encoding: Mapping[str, Any] = field(default_factory=dict)


def brightness_of(
    numbers: np.ndarray,
    lead: Dims,
    pictures: Decoder,
    curve: Curve,
    channel: str | None,
    glance: Sequence[int],
) -> Stack:
    """`numbers` lays the pictures out along `lead`, and `glance` numbers a few to inspect."""
    samples = list(pictures(glance))
    shape, brightness = samples[0].shape, Brightness(samples, curve, channel)

    def decode(wanted: Sequence[int], part: tuple) -> Iterable[np.ndarray]:
        for number, picture in zip(wanted, pictures(wanted), strict=True):
            if picture.shape != shape:
                raise InputError(f"Frame {number} is not of the first frame's size: save them all alike.")
            yield brightness(picture[part])

    frames = Frames(numbers, shape[:2], brightness.dtype, decode)
    return Stack(frames, lead, notes=brightness.assumptions, encoding=brightness.linear.encoding)


def dataset_of(stack: Stack, request: Request, access: str) -> xr.Dataset:
    """With its axes named as the user says, or else as in any image."""
    shape, axes = stack.values.shape, dict(stack.axes)
    own = (*stack.lead, "y", "x")
    single = max(shape[:-2], default=1) == 1
    # A line scan's calibration says which of its sides is time.
    timed = [dim for dim in "yx" if dim in axes and units.kind(axes[dim].unit) == "time"]
    dims: Dims = (
        (*(0 for _ in stack.lead), *(("t", "x") if timed == ["y"] else ("x", "t")))
        if single and timed
        else own
    )
    if request.dims and single and len(request.dims) == 3:
        dims = (*(0 for _ in stack.lead), *(dim for dim in request.dims if dim != "t"))
        dims = stored.fit_dims(dims, shape)
    elif request.dims:
        dims = stored.fit_dims(request.dims, shape)
    elif single and not timed and "t" in request.stated:
        raise Question(
            "It is a single picture, and has no frames to time. If it is a kymograph, say which side is "
            "time: --dims t,x if time runs down it, and --dims x,t if across."
        )
    named = {}
    for position, (was, dim) in enumerate(zip(own, dims, strict=True)):
        axis, side = axes.get(str(was)), position >= len(stack.lead)
        if not side:
            axis = axes.get(str(dim)) if "t" not in dims[-2:] else None
            if dim == "z" and not axis:
                axis = Axis(np.arange(shape[position], dtype=float), "slice")
        elif axis and ((dim == "t") != (was in timed) or ("t" in dims[-2:] and not single)):
            axis = None  # The calibration is that of pages, rows and columns.
        if was == "y" and side and dim != "t":
            aspect = stack.aspect if "t" not in dims[-2:] and abs(stack.aspect - 1) > 1e-3 else 1
            axis = axis or Axis(np.arange(shape[position]) * float(aspect), "px")
            attrs = {"aspect": aspect if dim == "y" else 1} | ({"positive": "down"} if dim == "y" else {})
            axis = replace(axis, attrs={**axis.attrs, **attrs})
        if axis and isinstance(dim, str) and len(axis.values) == shape[position]:
            named[dim] = axis
    notes = list(stack.notes)
    if "y" in named and named["y"].unit == "px" and named["y"].attrs.get("aspect", 1) != 1:
        notes.append(f"Its pixels are {stack.aspect:.4g} times as tall as they are wide.")
    return stored.dataset(stack.values, dims, named, notes, access=access, **stack.encoding)


def in_parallel(picture: Callable[[int], np.ndarray]) -> Decoder:
    """Decodes a few frames at a time, so that whole frames never pile up before they are cropped."""

    def decode(wanted: Sequence[int]) -> Iterable[np.ndarray]:
        for start in range(0, len(wanted), 8):
            yield from thread_map(picture, wanted[start : start + 8])

    return decode


def early(count: int, pixels: int) -> range:
    """Frames from as far into a movie as is quick, where each can only be reached through those before it."""
    return spread(min(count, max(1, 50_000_000 // max(pixels, 1))))


def spread(count: int) -> range:
    """Three or so frames from all over a movie."""
    return range(0, count, max(1, (count - 1) // 2))


def aspect_of(resolution: Any) -> float:
    """A pixel's height over its width, from the pixels per unit across and down."""
    across, down = map(float, resolution or (1, 1))
    return across / down if 0 < across < np.inf and 0 < down < np.inf else 1.0
