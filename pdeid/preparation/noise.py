"""What a movie's own noise is like: how strong, how far it reaches, and what stays from frame to frame."""

from dataclasses import dataclass
from math import comb, prod

import numpy as np

from pdeid.preparation.differences import stencils
from pdeid.preparation.movie import Movie

# Rounding leaves about this much noise, as a share of the field's size, in a field that has none.
ROUNDING = 1e-5
LAGS = 8
PROBES = 16
MEDIAN_SQUARE = 0.455  # of a standard normal value
# The noise's correlation along each axis of space, at lags of 1, 2, … points. Empty if it is white.
Correlation = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Noise:
    """The noise in one standardised field, as variances."""

    point: float  # of one value
    long_wave: float  # of the white noise that disturbs smooth test functions as much
    fixed: float = 0.0  # of a pattern that is the same in every frame
    # Photon noise grows with the signal: the variances at a value u are these times `gain[0] + gain[1]·u`.
    gain: tuple[float, float] = (1.0, 0.0)

    def relative(self, values: np.ndarray) -> np.ndarray | float:
        return np.maximum(self.gain[0] + self.gain[1] * values, 0.02) if self.gain[1] else 1.0


def probes(t: np.ndarray, count: int = PROBES) -> np.ndarray:
    """Divided differences (probe, frame) of high order and unit length, which pass little but noise."""
    width = min(len(t), 7)
    starts = np.unique(np.linspace(0, len(t) - width, count).round().astype(int))
    return stencils(t, width - 1, starts)


def flicker(movie: Movie, name: str) -> tuple[np.ndarray, np.ndarray]:
    """What jumps from frame to frame, at places spread over the movie, and the field's level there."""
    weights = probes(movie.points["t"], max(PROBES, 2**17 // movie.valid.size)).astype(np.float32)
    values = movie.values[name]
    jumps = np.tensordot(weights, values, axes=1)
    power = (jumps**2).reshape(len(jumps), -1).mean(axis=1)
    calm = power <= 2 * np.median(power)  # A fast signal leaks into the others.
    mean = (weights[calm] != 0) / np.count_nonzero(weights[0])
    return jumps[calm], np.tensordot(mean.astype(np.float32), values, axes=1)


def is_counted(movie: Movie, name: str, jumps: np.ndarray, levels: np.ndarray) -> bool:
    """Whether a field's few levels are counts of photons, which are far noisier when bright than rounding."""
    if not movie.rounding[name] or np.mean(jumps**2) > 8 * movie.rounding[name]:
        return False
    # Fine detail, since a fast signal leaks into the jumps.
    detail = fine_detail(jumps, movie.valid)
    levels = _beside(levels, detail)
    bright = detail[(levels >= np.quantile(levels, 0.98)) & ~np.isnan(detail)]
    return bool(bright.size and np.mean(bright**2) > 4 * movie.rounding[name])


def correlation(jumps: np.ndarray) -> Correlation:
    """As optics or a camera's own filters leave it, from the `flicker`."""
    if (variance := float(np.mean(jumps**2))) < 1e-6 or min(jumps.shape[1:]) <= 2 * LAGS:
        return ()
    found = []
    for axis in range(1, jumps.ndim):
        lines, lagged = np.moveaxis(jumps, axis, 0), [variance]
        while len(lagged) <= LAGS and lagged[-1] > 0.04 * variance:
            lagged.append(float(np.mean(lines[len(lagged) :] * lines[: -len(lagged)])))
        # What reaches further than the lags is no grain, but the field itself.
        grain = lagged[1] > 0.15 * variance and abs(lagged[-1]) < 0.15 * variance
        found.append(tuple(round(value / variance, 2) for value in lagged[1:]) if grain else ())
    return tuple(found) if any(found) else ()


def gain(squares: np.ndarray, levels: np.ndarray) -> tuple[float, float]:
    """The line through squared noise against the field's level, over its mean; flat unless it is
    clearly not.
    """
    step = 1 + squares.size // 2**15
    squares, design = (
        squares[::step] / (squares.mean() or 1),
        np.vander(levels[::step].astype(float), 2, True),
    )
    weights = np.ones(len(squares))
    for _ in range(3):
        inverse = np.linalg.pinv(design.T * weights @ design)
        line = inverse @ (design.T * weights @ squares)
        weights = 1 / np.maximum(design @ line, 0.1) ** 2
    # Neighbouring differences share their points, which triples the variance.
    return (float(line[0]), float(line[1])) if line[1] ** 2 > 25 * 6 * inverse[1, 1] > 0 else (1.0, 0.0)


def fine_detail(frames: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Differences of order six in all, across space, that leave white noise its variance. NaN by gaps."""
    orders = [min(6 // valid.ndim, n - 2) for n in valid.shape]
    detail = frames if valid.all() else np.where(valid, frames, np.nan)
    for axis, order in enumerate(orders, 1):
        detail = np.diff(detail, order, axis=axis)
    return detail / prod(comb(2 * order, order) for order in orders) ** 0.5


def roughness(frames: np.ndarray, valid: np.ndarray) -> float:
    """The variance of white noise that would make the frames as rough as they are."""
    squares = fine_detail(frames, valid) ** 2
    squares = squares[~np.isnan(squares)]
    return float(np.median(squares)) / MEDIAN_SQUARE if squares.size else 0.0


def in_a_snapshot(frame: np.ndarray, valid: np.ndarray) -> Noise:
    """From its fine detail. Only detail that is as even as noise, once that is allowed for, has a gain."""
    detail = fine_detail(frame, valid)
    squares, levels = (own[~np.isnan(detail)] for own in (detail**2, _beside(frame, detail)))
    if squares.size and (line := gain(squares, levels))[1]:
        evened = squares / Noise(1, 1, gain=line).relative(levels)
        if evened.mean() < 1.2 * np.median(evened) / MEDIAN_SQUARE:
            return Noise(float(evened.mean()), float(evened.mean()), gain=line)
    return Noise(variance := roughness(frame, valid), variance)


def _beside(values: np.ndarray, detail: np.ndarray) -> np.ndarray:
    """The values at the middle of each of the differences."""
    return values[
        *(slice((n - m) // 2, (n + m) // 2) for n, m in zip(values.shape, detail.shape, strict=True))
    ]


def variance_in_time(movie: Movie, name: str) -> float:
    return float(movie.values[name][:: 1 + movie.frames // 64].var(axis=0)[movie.valid].mean())


def has_a_jump(movie: Movie) -> bool:
    """Whether one step between frames is an event of its own, with much of all the change."""
    rough = max(roughness(values[-1:], movie.valid) for values in movie.values.values())
    return bool(
        movie.speeds.max() > max(0.03, 0.3 * movie.speeds.sum(), np.sqrt(rough * 128 / movie.valid.size))
    )
