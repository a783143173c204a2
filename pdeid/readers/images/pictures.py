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

    @property
    def layout(self) -> tuple:
        """Equal for stacks whose pictures are of one type and lie on one grid."""
        sides = {dim: (axis.values.tobytes(), axis.unit) for dim, axis in self.axes.items() if dim != "t"}
        return self.values.shape, self.values.dtype, self.lead, self.aspect, sides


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
    dims = _dims(stack, request)
    axes = _lead_axes(stack, dims) | _side_axes(stack, dims)
    notes = list(stack.notes)
    if "y" in axes and axes["y"].unit == "px" and axes["y"].attrs.get("aspect", 1) != 1:
        notes.append(f"Its pixels are {stack.aspect:.4g} times as tall as they are wide.")
    return stored.dataset(stack.values, dims, axes, notes, access=access, **stack.encoding)


def _timed(stack: Stack) -> list[str]:
    """The side that is calibrated in time, as one of a line scan's is."""
    return [dim for dim in "yx" if dim in stack.axes and units.kind(stack.axes[dim].unit) == "time"]


def _dims(stack: Stack, request: Request) -> Dims:
    shape, given = stack.values.shape, request.dims
    single = max(shape[:-2]) == 1
    if given:
        # One picture may be given the axes of a movie.
        return stored.fit_dims(
            tuple(d for d in given if d != "t") if single and len(given) == 3 else given, shape
        )
    if single and _timed(stack):
        return (0, "t", "x") if _timed(stack) == ["y"] else (0, "x", "t")
    if single and "t" in request.stated:
        raise Question(
            "It is a single picture, and has no frames to time. If it is a kymograph, say which side is "
            "time: --dims t,x if time runs down it, and --dims x,t if across."
        )
    return (*stack.lead, "y", "x")


def _lead_axes(stack: Stack, dims: Dims) -> dict[str, Axis]:
    axes = {}
    for dim, size in zip(dims[:-2], stack.values.shape, strict=False):
        if dim in ("t", "z") and dim in stack.axes and "t" not in dims[-2:]:
            axes[str(dim)] = stack.axes[str(dim)]
        elif dim == "z":
            axes["z"] = Axis(np.arange(size, dtype=float), "slice")
    return axes


def _side_axes(stack: Stack, dims: Dims) -> dict[str, Axis]:
    """The calibration of rows and columns, where they are still what the file took them for."""
    rows, timed = dims[-2], _timed(stack)
    if "t" in dims[-2:] and max(stack.values.shape[:-2]) > 1:
        return {}
    sides = zip("yx", dims[-2:], strict=True)
    axes = {
        str(dim): stack.axes[was]
        for was, dim in sides
        if was in stack.axes and (dim == "t") == (was in timed)
    }
    if isinstance(rows, str) and "t" not in dims[-2:]:
        aspect = stack.aspect if abs(stack.aspect - 1) > 1e-3 else 1.0
        axis = axes.get(rows) or Axis(np.arange(stack.values.shape[-2]) * aspect, "px")
        axes[rows] = replace(axis, attrs={"aspect": aspect, "positive": "down"} if rows == "y" else {})
    return axes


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
