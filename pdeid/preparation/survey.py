"""A first look at a few frames: where the action is, how fine it is, and whether the sensor clipped."""

import math

import numpy as np

_BLOCKS = 64


def wave_count(one: np.ndarray, other: np.ndarray, *, strong: float = 5) -> float:
    """How many wavelengths of the finest strong detail fit along the last axis.

    The arrays are two looks at the same field, with NaN for missing data. Noise that differs between them
    drops out of their cross-spectrum, and what is left of white noise is the floor. Detail is `strong` from
    so many times that.
    """
    window = np.hanning(one.shape[-1] + 2)[1:-1]

    def transform(lines: np.ndarray) -> np.ndarray:
        lines, count = np.atleast_2d(lines), lines.size // len(window)
        lines = lines[np.unravel_index(np.arange(0, count, max(1, count // 96) | 1), lines.shape[:-1])]
        weights = window * ~np.isnan(lines)
        lines = np.where(weights > 0, lines, 0) * weights
        lines /= np.abs(lines).max(initial=0) or 1
        level = lines.sum(axis=1, keepdims=True) / (weights.sum(axis=1, keepdims=True) + 1e-30)
        return np.fft.rfft(lines - level * weights)

    power = (transform(one) * transform(other).conj()).real.sum(axis=0)
    floor = np.sort(np.abs(power))[len(power) // 2]
    total = np.cumsum(np.where(power > strong * floor, power, 0))
    return max(1.0, float(np.searchsorted(total, 0.85 * total[-1])))


def busy_span(frames: np.ndarray, axis: int) -> tuple[slice, int]:
    """The stretch of one axis of (frame, *space) that holds the action, and its busiest point."""
    frames = np.moveaxis(frames, axis, 1)
    others = (0, *range(2, frames.ndim))
    shown = np.flatnonzero(~np.isnan(frames).all(axis=others))
    first, last = int(shown[0]), int(shown[-1]) + 1
    sizes = [-(-points // _BLOCKS) for points in (last - first, *frames.shape[2:])]
    blocks = binned(frames[:, first:last], (1, *sizes))
    if min(blocks.shape[1:]) < 24:
        return slice(first, last), (first + last) // 2

    inner = (slice(None), *(slice(n - 1) for n in blocks.shape[1:]))
    slope = np.sqrt(sum(np.diff(blocks, axis=along)[inner] ** 2 for along in range(1, blocks.ndim)))
    slope /= np.nanmax(slope, initial=0) or 1
    known = slope[~np.isnan(slope)]
    # An empty background shows in the gentlest tenth, and its noise stays under ten times that.
    background = np.partition(known, known.size // 10)[known.size // 10] if known.size else 0
    action = np.cumsum(np.where(slope > 10 * background, slope, 0).sum(axis=others))
    quiet = np.mean(known <= 10 * background) if known.size else 0
    low, middle, high = np.searchsorted(action, np.array([0.005, 0.5, 0.995]) * action[-1])
    if not action[-1] or not _stands_out(known, background) or quiet < 0.5:
        return slice(first, last), (first + last) // 2
    margin = 3 + (high - low) // 3  # The bumps fade towards the edges.
    start, stop = first + (low - margin) * sizes[0], first + (high + 2 + margin) * sizes[0]
    return slice(max(first, int(start)), min(last, int(stop))), int(first + (middle + 1) * sizes[0])


def astir(series: np.ndarray) -> tuple[float, float]:
    """The shares of a record (frame, place) between which it is astir, if it opens at rest; else (0, 1)."""
    series = series[:, ~np.isnan(series).any(axis=0)].astype(float)
    if not series.size or not (reach := np.ptp(series)):
        return 0.0, 1.0
    energy = np.mean(((series - np.median(series, axis=0)) / reach) ** 2, axis=1)
    opening = energy[: max(3, len(energy) // 16)]
    noise = float(np.median(opening))
    stir = energy - noise
    chance = 5 * noise * np.sqrt(2 / series.shape[1])
    if stir.max() < 4 * chance or opening.max() > noise + chance + 0.01 * stir.max():
        return 0.0, 1.0
    # At rest, the frames differ from the usual one no more than from each other.
    restless = np.mean((np.diff(series[: len(opening)], axis=0) / reach) ** 2) / 2
    if noise > 1.5 * restless + 1e-3 * stir.max():
        return 0.0, 1.0
    total = np.cumsum(np.where(stir > chance, stir, 0))
    first, last = np.searchsorted(total, np.array([0.005, 0.995]) * total[-1])
    margin = 1 + (last - first) / 5  # The bumps fade towards the ends.
    return max((first - margin) / (len(energy) - 1), 0.0), min((last + margin) / (len(energy) - 1), 1.0)


def _stands_out(slopes: np.ndarray, background: float) -> bool:
    """Whether the steep places are a feature of their own, and not the tail of noise or of a texture."""
    steep = slopes > 10 * background
    return bool(np.sum(slopes[steep] ** 2) > 0.1 * np.sum(slopes**2) and slopes.max() > 30 * background)


def clipped_levels(frames: np.ndarray) -> list[float]:
    """Values that fill whole patches with a kink at the rim: a saturated sensor or a painted mask.

    A level that the field only approaches, such as an empty background, is data. So is an empty region that
    a front moves into, as in a porous medium.
    """
    known = frames[~np.isnan(frames)]
    levels: list[float] = []
    for level in {float(known.max()), float(known.min()), 0.0} if np.ptp(known) else ():
        if np.count_nonzero(known == level) < 1e-3 * known.size + 5:
            continue
        patch = patches(frames, level)
        if (
            level == known.min()
            and (patch != patch[0]).any()
            and (level == 0 or _is_unlit((frames - level) / np.ptp(known)))
        ):
            continue
        if level == known.min() and 2 * patch.sum() < np.count_nonzero(known == level):
            continue  # Points that caught no photon lie apart.
        steps = np.abs(frames[:, 3:] - frames[:, :-3])
        rim = steps[(patch[:, 3:] != patch[:, :-3]) & (steps > 0)]
        elsewhere = steps[steps > 0]
        if rim.size and np.median(rim) > max(1.5 * elsewhere.min(), 0.25 * elsewhere.mean()):
            levels.append(level)
    return levels


def _is_unlit(frames: np.ndarray) -> bool:
    """Whether the noise dies away towards zero, as that of photons does towards a dark offset."""
    bends = np.diff(frames, 2, axis=1)
    height, rough = frames[:, 1:-1] + bends / 3, bends**2
    lit = (frames[:, 2:] > 0) & (frames[:, 1:-1] > 0) & (frames[:, :-2] > 0)
    if lit.sum() < 200:
        return False
    low, high = np.quantile(height[lit], [0.15, 0.7])
    dim, bright = (float(np.median(rough[lit & part])) for part in (height <= low, height >= high))
    # A smooth field is also most curved where it is brightest, but it keeps the sign of that.
    alternates = np.nansum(bends[:, 1:] * bends[:, :-1]) < 0
    return bool(alternates and dim < 0.4 * bright)


def piles_up(frames: np.ndarray) -> bool:
    """Whether the highest value is far more common than those just under it."""
    known = frames[~np.isnan(frames)]
    top = known == known.max(initial=-np.inf)
    if not 0.003 * known.size < top.sum() < known.size:
        return False
    return bool(
        top.sum()
        > 3 * np.count_nonzero(known == known[~top].max())
        + 3 * sum(frames[0].size // n for n in frames.shape[1:])
    )


def quantum(frames: np.ndarray) -> tuple[float, float]:
    """The step between levels, if the values have few, and the share of neighbours on one level."""
    steps = np.abs(np.diff(frames.reshape(-1, frames.shape[-1])[:: 1 + frames.size // 2**16], axis=1))
    steps = steps[~np.isnan(steps)]
    rises = steps[steps > 0]
    if (
        not rises.size
        or np.mean(rises < 1.01 * rises.min()) < 0.02
        or np.ptp(frames[~np.isnan(frames)]) < 4 * rises.min()
    ):
        return 0.0, 0.0
    # An even slope also has equal steps, but none of zero or of twice the size.
    flat = 1 - rises.size / steps.size
    return (
        (float(rises.min()), flat) if flat and len(np.unique(frames[0].ravel()[:4096])) < 1024 else (0.0, 0.0)
    )


def patches(frames: np.ndarray, level: float) -> np.ndarray:
    """Where a point of (frame, *space) and its neighbours along each axis of space all have this value."""
    at = frames == level
    patch = at.copy()
    for axis in range(1, at.ndim):
        lined, near = np.moveaxis(patch, axis, 0), np.moveaxis(at, axis, 0)
        lined[1:-1] &= near[2:] & near[:-2]
        lined[[0, -1]] = False
    return patch


def binned(values: np.ndarray, sizes: tuple[int, ...]) -> np.ndarray:
    """The mean of each block, or NaN if half of it is missing. Linear terms hold for the means too."""
    if max(sizes) == 1:
        return values
    total = _block_sums(values, sizes)
    if not np.isnan(total).any():
        return total / math.prod(sizes)
    known = ~np.isnan(values)
    count = _block_sums(known, sizes)
    return _block_sums(np.where(known, values, 0), sizes) / np.where(
        2 * count > np.prod(sizes), count, np.nan
    )


def _block_sums(values: np.ndarray, sizes: tuple[int, ...]) -> np.ndarray:
    # The axis that is slowest in memory goes first: its sum is one pass over long runs.
    for axis in np.argsort(np.abs(values.strides))[::-1]:
        if (size := sizes[axis]) > 1:
            lined = np.moveaxis(values, axis, 0)
            lined = lined[: len(lined) // size * size]
            total = lined[::size].astype(np.result_type(values.dtype, np.float32))
            for offset in range(1, size):
                total += lined[offset::size]
            values = np.moveaxis(total, 0, axis)
    return values
