"""Fields of any size, layout and type, cut and averaged down to a small movie in one streaming pass."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.errors import InputError
from pdeid.preparation.faults import is_small, mended, mended_values
from pdeid.preparation.faults.spikes import without_spikes
from pdeid.preparation.floor import floor_of
from pdeid.preparation.streaming import (
    BLOCK_VALUES,
    FRAMES,
    POINTS_PER_WAVE,
    Pair,
    Reader,
    Scale,
    read,
    standardised,
)
from pdeid.preparation.survey import (
    astir,
    binned,
    busy_span,
    clipped_levels,
    piles_up,
    quantum,
    wave_count,
)
from pdeid.threads import Progress

# By the number of axes of space. A side is averaged down to between POINTS and twice that, as far as its
# detail allows, and cut to MOST_WAVES wavelengths, past which it would be finer than the test functions.
POINTS = {1: 512, 2: 64, 3: 32}
MOST_WAVES = {1: 45, 2: 10, 3: 5}
_FEWEST_SCANNED, _SCANNED_FRAMES, _SCANNED_VALUES = 96, 512, 2**24
_FEWEST_KEPT = 12


@dataclass(frozen=True)
class Excerpt:
    values: dict[str, np.ndarray]  # (t, *space), standardised, NaN where there are no data
    scales: dict[str, Scale]
    covariances: dict[Pair, np.ndarray]  # within each block that was averaged, if any was
    points: dict[str, np.ndarray]  # along t and each axis of space, ascending
    steps: dict[str, float]  # the usual ones of the field as it was given
    duration: float  # of all of it
    waves: dict[str, float]  # wavelengths along each axis of space
    rounding: dict[str, float]  # the variance that rounding to whole counts leaves in a value
    flatness: float  # the share of the original's neighbours that are on the same level
    clipped: bool
    notes: tuple[str, ...]
    faults: tuple[str, ...]  # notes on what `mended` takes out of the data as given


def excerpt(
    data: xr.Dataset, scales: Mapping[str, Scale] | None = None, progress: Progress | None = None
) -> Excerpt:
    """The telling part of real fields with ascending axes. Repeats pass the `scales` of the first."""
    data = data if "t" in data.dims else data.drop_vars("t", errors="ignore").expand_dims(t=[0.0])
    duration = float(np.ptp(fields.coordinate(data, "t")))
    data, faults = mended(data) if (small := is_small(data)) else (data, [])
    data = _while_astir(data)
    axes = fields.axes_of(data)
    points = [fields.coordinate(data, axis) for axis in axes]
    sources = {}
    for name, field in data.items():
        source = field.variable.compute() if field.size <= BLOCK_VALUES else field.variable
        sources[str(name)] = source if source.ndim == len(axes) else source.set_dims(dict(data.sizes))
    looks = {name: _looks(source) for name, source in sources.items()}
    levels = {
        name: clipped_levels(first if np.isnan(second).all() else second)
        for name, (first, second) in looks.items()
    }
    scales = dict(scales or {name: _scale(*look, levels[name]) for name, look in looks.items()})
    standard = [[standardised(one, scales[name]) for one in look] for name, look in looks.items()]
    spans, sizes, waves = zip(*(_along(standard, axis) for axis in range(1, len(axes))), strict=True)

    floors = {name: floor for name, (first, _) in looks.items() if (floor := floor_of(first))}
    reader = Reader(sources, scales, levels, floors, [slice(0, len(points[0])), *spans], [1, *sizes])
    if len(points[0]) >= 2 * FRAMES:
        reader.thin_frames()
    values, covariances = reader.streamed(progress)
    kept = {
        axis: binned(along[span], (size,))
        for axis, along, span, size in zip(axes, points, reader.spans, reader.sizes, strict=True)
    }
    values, later_faults = (values, []) if small else mended_values(values, kept)
    for pair, own in covariances.items() if later_faults else ():  # A spike swells its block's variance too.
        covariances[pair], _ = without_spikes(own, kept) or (own, "")
    quanta = {name: quantum(first) for name, (first, _) in looks.items()}
    return Excerpt(
        values,
        scales,
        covariances,
        points=kept,
        steps={
            a: float(np.median(np.diff(p))) if len(p) > 1 else 0.0 for a, p in zip(axes, points, strict=True)
        },
        duration=duration,
        waves=dict(zip(axes[1:], waves, strict=True)),
        rounding={
            name: (step / scales[name].spread) ** 2 / 12 / math.prod(reader.sizes)
            for name, (step, _) in quanta.items()
        },
        flatness=max(flat for _, flat in quanta.values()) * math.prod(reader.sizes) ** 0.5,
        clipped=any(
            piles_up(look[(slice(None), *[slice(1, -1)] * len(spans))]) for _, look in looks.values()
        ),
        faults=tuple(faults),
        notes=tuple(later_faults)
        + tuple(
            f"Patches at exactly {level:g} look clipped or painted in, and were left out."
            for own in levels.values()
            for level in own
        )
        + tuple(f"The noise was clipped at {own.level:g}, which was allowed for." for own in floors.values()),
    )


def _while_astir(data: xr.Dataset) -> xr.Dataset:
    """Without the quiet around a pulse, which the few frames that are looked at next could miss."""
    frames, sides = data.sizes["t"], {str(dim): n for dim, n in data.sizes.items() if dim != "t"}
    count = min(frames, _SCANNED_FRAMES, _SCANNED_VALUES // math.prod(sides.values()))
    # Dask would compute every chunk for it.
    if count < _FEWEST_SCANNED or (
        any(own.chunks for own in data.values()) and count < min(frames, _SCANNED_FRAMES)
    ):
        return data
    # Uneven steps fall in with no period.
    shares = (np.arange(count) + np.arange(count) * (5**0.5 - 1) / 2 % 1) / count
    some: dict[str, slice | np.ndarray] = {"t": (shares * frames).astype(int)}
    some |= {dim: slice(None, None, 1 + n // round(1024 ** (1 / len(sides)))) for dim, n in sides.items()}
    moving = (field.variable for field in data.values() if field.ndim == len(some))
    with np.errstate(invalid="ignore"):  # Infinities are refused later.
        spans = [astir(read(own.isel(some)).reshape(count, -1)) for own in moving] or [(0.0, 1.0)]
    start, stop = int(min(one for one, _ in spans) * frames), math.ceil(max(one for _, one in spans) * frames)
    if not _FEWEST_KEPT <= stop - start < 0.7 * frames:
        return data
    return data.assign_coords(t=fields.coordinate(data, "t")).isel(t=slice(start, stop))


def _along(looks: list[list[np.ndarray]], axis: int) -> tuple[slice, int, float]:
    """The stretch of an axis to keep, how many points to average, and the wavelengths that it holds."""
    dimensions = looks[0][0].ndim - 1
    busy = [busy_span(first, axis) for first, _ in looks]
    span = slice(min(one.start for one, _ in busy), max(one.stop for one, _ in busy))
    length = span.stop - span.start
    wavelength = length / max(
        wave_count(*(np.moveaxis(one, axis, -1)[..., span] for one in look)) for look in looks
    )
    if (kept := max(round(MOST_WAVES[dimensions] * wavelength), POINTS[dimensions] // 2)) < length:
        start = int(np.clip(busy[0][1] - kept // 2, span.start, span.stop - kept))
        span, length = slice(start, start + kept), kept
    return (
        span,
        max(1, min(length // POINTS[dimensions], int(wavelength // POINTS_PER_WAVE))),
        length / wavelength,
    )


def _scale(first: np.ndarray, second: np.ndarray, left_out: list[float]) -> Scale:
    some = np.concatenate([look.ravel()[:: 1 + look.size // 2**14 | 1] for look in (first, second)])
    some = some[~np.isnan(some) & ~np.isin(some, left_out)].astype(float)
    if not some.size or not np.ptp(some):
        some = np.array([np.nanmin([first, second]), np.nanmax([first, second])], float)
    if not (reach := float(np.ptp(some))):
        return Scale(float(some[0]), abs(float(some[0])) or 1.0)
    unit = (some - some[0]) / reach
    return Scale(float(some[0] + reach * unit.mean()), float(reach * unit.std()))


def _looks(source: xr.Variable) -> tuple[np.ndarray, np.ndarray]:
    """A few frames with data, more of them early on, and the frame after each."""
    last = source.sizes["t"] - 1
    shares = [0, 0.02, 0.1, 0.3, 0.6, 1] if source.size <= 2**20 * (last + 1) else [0, 0.2, 1]
    shares += [0.2, 0.4, 0.5, 0.7, 0.8, 0.9] * (source.ndim == 2)  # A line shows less than a picture.
    starts = np.unique((np.array(shares) * max(last - 1, 0)).astype(int))
    picked = np.union1d(starts, np.minimum(starts + 1, last))
    frames = read(source.isel(t=picked))
    fields.refuse_infinities(frames)
    if np.isnan(frames).all():
        shown = np.flatnonzero(source.notnull().any([dim for dim in source.dims if dim != "t"]).values)
        if not shown.size:
            raise InputError(
                "Every value of the field is missing. Check the variable, the region and the mask."
            )
        return _looks(source.isel(t=shown[:: max(1, shown.size // 8)]))
    frames = frames.astype(np.result_type(frames.dtype, np.float32), copy=False)
    at = np.searchsorted(picked, starts)
    first, second = frames[at], frames[np.minimum(at + 1, len(picked) - 1)]
    return (second if np.isnan(first).all() else first), second
