"""A field of any size, layout and type, cut and averaged down to a small movie in one streaming pass."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.errors import InputError
from pdeid.identification.allowances import Sampling
from pdeid.identification.survey import (
    MOST_WAVES,
    binned,
    busy_span,
    clipped_levels,
    patches,
    piles_up,
    quantum,
    wave_count,
)
from pdeid.threads import Progress, thread_map

POINTS = 64  # A side is averaged down to between this and twice this,
POINTS_PER_WAVE = 10  # as far as its detail allows.
FRAMES = 1024  # The same for time.
_SLAB_VALUES = 2**21


@dataclass(frozen=True)
class Excerpt:
    values: np.ndarray  # (t, x, y) in the field's own units, NaN where there are no data
    t: np.ndarray  # ascending, like x and y
    x: np.ndarray
    y: np.ndarray
    sampling: Sampling
    waves: tuple[float, ...]  # wavelengths along x and y
    block: int  # how many of the original's values each of these is the mean of
    quantum: float  # the step between the original's levels, if it has few
    flatness: float  # the share of its neighbours that are on the same level
    clipped: bool
    notes: tuple[str, ...]


def ordered(u: xr.DataArray) -> xr.DataArray:
    """The field with ascending axes and at least one frame; a view, unless its coordinates are shuffled."""
    for axis in map(str, u.dims):
        rises = np.diff(fields.coordinate(u, axis)) > 0
        if not rises.all():
            order = np.argsort(fields.coordinate(u, axis)) if rises.any() else slice(None, None, -1)
            u = u.isel({axis: order})
    return u if "t" in u.dims else u.drop_vars("t", errors="ignore").expand_dims(t=[0.0])


def excerpt(u: xr.DataArray, progress: Progress | None = None, whole: bool = False) -> Excerpt:
    """The telling part of an `ordered` field, or the `whole` of it."""
    points = [fields.coordinate(u, axis) for axis in fields.MOVIE_AXES]
    dt, dx, dy = (float(np.median(np.diff(along))) if len(along) > 1 else 0.0 for along in points)
    sampling = Sampling(dt, dx, dy, float(np.ptp(points[0])))
    source = u.variable.compute() if u.size <= _SLAB_VALUES else u.variable
    first, second = _looks(source)
    levels = clipped_levels(second if not np.isnan(second).all() else first)

    spans, sizes, waves = [slice(0, len(points[0]))], [1], []
    for axis in (1, 2):
        span, middle = (slice(0, len(points[axis])), 0) if whole else busy_span(first, axis)
        one, other = (np.moveaxis(look, axis, -1)[..., span] for look in (first, second))
        length = span.stop - span.start
        wavelength = length / (1 if whole else wave_count(one, other))
        if (kept := max(round(MOST_WAVES * wavelength), POINTS // 2)) < length:
            start = int(np.clip(middle - kept // 2, span.start, span.stop - kept))
            span, length = slice(start, start + kept), kept
        spans.append(span)
        sizes.append(max(1, min(length // POINTS, int(wavelength // POINTS_PER_WAVE))))
        waves.append(length / wavelength)

    if len(points[0]) >= 2 * FRAMES:
        opening = _streamed(source.isel(t=slice(FRAMES)), [slice(0, FRAMES), *spans[1:]], sizes, levels, None)
        series = np.moveaxis(opening, 0, -1)
        period = np.inf if (count := wave_count(series, series)) <= 2 or whole else FRAMES / count
        sizes[0] = max(1, int(min(len(points[0]) // FRAMES, period / POINTS_PER_WAVE)))
        spans[0] = slice(0, min(len(points[0]), 2 * FRAMES * sizes[0]))

    t, x, y = (binned(along[span], (size,)) for along, span, size in zip(points, spans, sizes, strict=True))
    notes = [
        f"Patches at exactly {level:g} look clipped or painted in, and were left out." for level in levels
    ]
    values = _streamed(source, spans, sizes, levels, progress)
    clipped = piles_up(second[:, 1:-1, 1:-1])
    return Excerpt(
        values, t, x, y, sampling, tuple(waves), math.prod(sizes), *quantum(first), clipped, tuple(notes)
    )


def _looks(source: xr.Variable) -> tuple[np.ndarray, np.ndarray]:
    """A few frames with data, more of them early on, and the frame after each."""
    last = source.sizes["t"] - 1
    shares = [0, 0.02, 0.1, 0.3, 0.6, 1] if source.size <= 2**20 * (last + 1) else [0, 0.2, 1]
    starts = np.unique((np.array(shares) * max(last - 1, 0)).astype(int))
    picked = np.union1d(starts, np.minimum(starts + 1, last))
    frames = _read(source.isel(t=picked))
    fields.refuse_infinities(frames)
    if np.isnan(frames).all():
        shown = np.flatnonzero(source.notnull().any(["x", "y"]).values)
        if not shown.size:
            raise InputError(
                "Every value of the field is missing. Check the variable, the region and the mask."
            )
        return _looks(source.isel(t=shown[:: max(1, shown.size // 8)]))
    frames = frames.astype(np.result_type(frames.dtype, np.float32), copy=False)
    at = np.searchsorted(picked, starts)
    first, second = frames[at], frames[np.minimum(at + 1, len(picked) - 1)]
    return (second if np.isnan(first).all() else first), second


def _read(source: xr.Variable) -> np.ndarray:
    # Transposing after reading keeps a file's reads in its own order.
    return source.values.transpose(source.get_axis_num(fields.MOVIE_AXES))


def _streamed(
    source: xr.Variable, spans: list[slice], sizes: list[int], levels: list[float], progress: Progress | None
) -> np.ndarray:
    """Every value is read once, in slabs across the axis that the source is laid out along."""
    name, thickness = _slabs(source)
    axis = fields.MOVIE_AXES.index(name)
    thickness = max(1, thickness // sizes[axis]) * sizes[axis]
    span, length = spans[axis], source.sizes[name]
    inner = [*range(span.start, span.stop, thickness), span.stop]
    cuts = sorted({*range(0, span.start, thickness), *inner, *range(span.stop, length, thickness), length})

    def reduced(cut: tuple[int, int]) -> np.ndarray | None:
        values = _read(source.isel({name: slice(*cut)}))
        if values.dtype.kind == "f":
            fields.refuse_infinities(values)
        if not span.start <= cut[0] < span.stop:
            return None
        values = values[tuple(slice(None) if other == axis else spans[other] for other in range(3))]
        for level in levels:
            if (patch := patches(values, level)).any():
                values = np.where(patch, np.float32("nan"), values)
        small = binned(values, tuple(sizes))
        # A view would keep its whole slab in memory.
        return small.astype(np.result_type(small.dtype, np.float32), copy=len(cuts) > 2)

    if len(cuts) == 2:
        return np.asarray(reduced((0, length)))
    slabs = thread_map(reduced, list(pairwise(cuts)), progress)
    return np.concatenate([slab for slab in slabs if slab is not None], axis=axis)


def _slabs(source: xr.Variable) -> tuple[str, int]:
    """The axis to cut across, and how thick to cut."""
    chunk = 1
    if source.chunks:
        axis = int(np.argmax([len(chunks) for chunks in source.chunks]))
        chunk = max(source.chunks[axis])
    elif source._in_memory:  # Asking a lazily opened file for its array would read all of it.
        axis = int(np.argmax(np.abs(source.values.strides) * (np.array(source.shape) > 1)))
    else:
        axis = 0
    fits = _SLAB_VALUES * source.shape[axis] // source.size
    return str(source.dims[axis]), max(fits // chunk, 1) * chunk
