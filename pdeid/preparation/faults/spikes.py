"""Lone values far out of line in both time and space, such as cosmic rays or a logger's glitches."""

from collections.abc import Mapping

import numpy as np

NEAR = 6  # frames that a value is compared with
BEYOND_MOST = 3.0  # times the step between frames that 98% stay under: ten standard deviations of noise
BEYOND_NEAR = 6.0  # times the spread of the middle four of the frames near it, there and beside it
AT_THE_START = 5.0  # times that, of all six: in the first frame, whose trace noise may blur
SLIGHTEST = 0.01  # of the field's range
FEWEST_COUNTS = 8  # Fewer, in a field of whole numbers, may be stray photons.
CACHED = 2**15  # values that are differenced at once


def without_spikes(values: np.ndarray, points: Mapping[str, np.ndarray]) -> tuple[np.ndarray, str] | None:
    """Each is missing, and is filled in by a parabola through the frames near it."""
    if len(values) <= NEAR or not (place := _sudden(values)).size:
        return None
    if not (place := place[:, _are_alone(values, place)]).size:
        return None
    values, near, t = values.copy(), _near(place[0], len(values)), points["t"]
    values[*place] = np.median(values[near, *place[1:, :, None]], axis=1)  # for any that are near each other
    series, lags = values[near, *place[1:, :, None]], t[near] - t[place[0], None]
    powers = (lags / np.ptp(lags, axis=1, keepdims=True))[..., None] ** np.arange(3)
    filled = np.einsum("ij,ij->i", np.linalg.pinv(powers)[:, 0], series)
    values[*place] = filled.round() if _is_whole(series) else filled
    return values, (
        f"{len(filled)} of the values stood far out from their neighbours in time and space, as spikes do, "
        "and were taken as missing."
    )


def _sudden(values: np.ndarray) -> np.ndarray:
    """The places (axis, place) that are far from both the frame before and the one after."""
    some, later = _sample(values)
    if not some.size:
        return np.empty(0)
    usual = np.quantile(np.abs(later - some), 0.98)
    least = max(BEYOND_MOST * usual, SLIGHTEST * np.ptp(some), FEWEST_COUNTS * _is_whole(some))
    far, count = np.ones((len(values) + 1, *values.shape[1:]), bool), 1 + CACHED // values[0].size
    for first in range(0, len(values) - 1, count):
        frames = values[first : first + count + 1]
        steps = frames[1:] - frames[:-1]
        np.greater(np.abs(steps, out=steps), least, out=far[first + 1 : first + len(frames)])
    return np.array(np.unravel_index(np.flatnonzero(far[:-1] & far[1:]), values.shape))


def _are_alone(values: np.ndarray, place: np.ndarray) -> np.ndarray:
    """Whether each is far beyond what the field does there, and narrow along some axis, as a track is too."""
    frame, near = place[0], _near(place[0], len(values))

    def height_and_spread(space: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        others = np.sort(values[near, *space[..., None]], axis=1)
        spread = np.where(frame > 0, others[:, -2] - others[:, 1], AT_THE_START * np.ptp(others, axis=1))
        return np.abs(values[frame, *space] - np.median(others, axis=1)), spread

    (height, spread), narrow = height_and_spread(place[1:]), np.zeros(len(frame), bool)
    for step, count in zip(2 * np.eye(values.ndim - 1, dtype=int), values.shape[1:], strict=True):
        here = step @ place[1:] // 2
        # By an edge, the one side stands for both.
        signs = (np.where(here < 2, 1, -1), np.where(here < count - 2, 1, -1))
        beside = [height_and_spread(place[1:] + np.outer(step, sign) * (count > 3)) for sign in signs]
        heights, spreads = np.fmax(beside[0], beside[1])
        narrow, spread = narrow | (heights < height / 4), np.where(spreads > spread, spreads, spread)
    opening = np.diff(values[: NEAR + 1, *place[1:]], axis=0)
    fades = (frame == 0) & (opening * opening[0] > 0).all(axis=0)  # as a true start at one point does
    return narrow & (height > BEYOND_NEAR * spread) & ~fades & np.isfinite(height)


def _near(frame: np.ndarray, frames: int) -> np.ndarray:
    near = (frame[:, None] - NEAR // 2).clip(0, frames - NEAR - 1) + np.arange(NEAR)
    return near + (near >= frame[:, None])


def _sample(values: np.ndarray) -> np.ndarray:
    """Some values, and the same a frame later. Steps of the golden ratio fall in with no row or frame."""
    earlier = values[:-1]
    shares = np.arange(min(earlier.size, 2**12)) * (5**0.5 - 1) / 2
    place = np.unravel_index(((shares - shares.astype(int)) * earlier.size).astype(int), earlier.shape)
    both = np.array([earlier[place], values[1:][place]])
    return both[:, np.isfinite(both).all(axis=0)]


def _is_whole(values: np.ndarray) -> bool:
    return bool((values == values.round()).all())
