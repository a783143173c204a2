"""The bleached spot of a movie, if it has one. Looking for it takes about a millisecond."""

from typing import NamedTuple

import numpy as np

from pdeid.preparation.missing import FEWEST_FRAMES
from pdeid.preparation.movie import Movie, along_each

BLUR = {1: 64, 2: 40, 3: 24}  # A side is this many times the blur that the spot is seen through.
REACH = 4.5  # half-widths of the spot, beyond which a movie shows little but noise
DEEPER = 2.0  # than any rise, for a dip to be the one thing that happens
SURELY = 6.0  # standard deviations


class Spot(NamedTuple):
    spans: dict[str, slice]  # of each axis of space, around it
    sample: np.ndarray  # where the frames show dye
    rate: float  # roughly its diffusivity


def spot_in(movie: Movie) -> Spot | None:
    """The one dip of the first frames, if later ones fill it steadily."""
    if len(movie.values) > 1 or movie.frames < FEWEST_FRAMES:
        return None
    (values,), few = movie.values.values(), 1 + movie.frames // 30
    last = values[-4 * few :].mean(axis=0)
    sample = _lit(values[:few].mean(axis=0), last, movie.valid)
    # A small spot is gone in a few frames, and a faint one needs them all.
    each = (_filled(movie, values[:count], last, sample) for count in sorted({1, few}, reverse=True))
    if (filled := next((one for one in each if one is not None), None)) is None:
        return None
    level, t = values[:, filled].mean(axis=1) - values[:, sample].mean(axis=1), movie.points["t"]
    level = (level - level[0]) / (level[-few:].mean() - level[0])
    if (
        np.max(np.maximum.accumulate(level) - level)
        > 0.2 + SURELY * np.median(np.abs(np.diff(level, 2))) / 1.5
    ):
        return None  # It swings.
    half_time = t[np.clip(np.sum(level < 0.5), 1, len(t) - 1)] - t[0]

    spans, radii = {}, []
    for axis, at in zip(movie.space, np.nonzero(filled), strict=True):
        low, high = np.quantile(at, [0.01, 0.99]) + np.array([-1, 1])
        middle, radius = (low + high) / 2, (high - low) / 2
        spans[axis] = slice(max(int(middle - REACH * radius), 0), int(middle + REACH * radius) + 2)
        radii.append(radius * np.ptp(movie.points[axis]) / len(movie.points[axis]))
    return Spot(spans, sample, min(radii) ** 2 / 2 / half_time)


def _filled(movie: Movie, opening: np.ndarray, last: np.ndarray, sample: np.ndarray) -> np.ndarray | None:
    """Where the frames of the `opening` dip, and the `last` has gained half as much as anywhere."""
    (values,), first = movie.values.values(), opening.mean(axis=0)
    noise = (values[-1] - 2 * values[-2] + values[-3]) / np.sqrt(6 * len(opening))
    blurs = [_gaussian(n, n / BLUR[sample.ndim]) for n in sample.shape]
    *blurred, cover = along_each(blurs, np.array([first, last - first, noise, sample]) * sample)
    first, gain, noise = (own - np.median(own) for own in (own[sample] / cover[sample] for own in blurred))
    # After a sudden event, even half of the field may be what was bleached.
    deeper = all(own.max() > DEEPER * (-own.min() - 5 * noise.std()) for own in (gain, -first))
    if gain.max() <= SURELY * noise.std() or not (deeper or movie.set_off is not None):
        return None
    filled = np.zeros(sample.shape, bool)
    filled[sample] = most = gain > gain.max() / 2
    return filled if first[~most].mean() - first[most].mean() > gain[most].mean() / 3 else None


def _lit(first: np.ndarray, last: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """Without the dark around a cell, which is clearly apart in its level and never fills."""
    low, high = np.quantile(last[valid], [0.03, 0.97])
    share = (last - low) / (high - low + 1e-30)
    dark = valid & (share < 0.4)
    between = valid & (abs(share - 0.4) < 0.1)
    if between.sum() >= dark.sum() / 10 or abs(np.mean((last - first)[dark])) > (high - low) / 20:
        return valid
    return valid & ~dark


def _gaussian(count: int, width: float) -> np.ndarray:
    return np.exp(-((np.subtract.outer(*[np.arange(count)] * 2) / width) ** 2) / 2)
