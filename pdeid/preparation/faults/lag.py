"""A recursive filter, v(n) = ρ·v(n − 1) + (1 − ρ)·u(n), as in a camera that averages or a detector that lags.

It shows in the noise, whose steps from frame to frame have the correlation −ρᵏ⁻¹(1 − ρ)/2 k frames apart.
If only the noise has passed through it, undoing it shifts the field in time, which no law minds.
"""

from collections.abc import Mapping

import numpy as np

from pdeid.fields import is_even

LAGS = np.arange(1, 5)
FRAMES = {1: 96, 2: 24, 3: 16}  # that are looked at first, by the number of axes of space,
POINTS = {1: 512, 2: 48, 3: 16}  # and points a side
SLIGHTEST = 0.2


def without_lag(values: np.ndarray, points: Mapping[str, np.ndarray]) -> tuple[np.ndarray, str] | None:
    """The first frame is then missing, as the one before it is not known."""
    # At the start the field is liveliest, and the filter has not settled.
    later, frames = values[len(values) // 4 :], FRAMES[values.ndim - 1]
    if len(later) <= 2 * len(LAGS) or not is_even(points["t"]):
        return None
    if not (share := _from_steps(_detail(later[-frames:]))):
        return None
    if abs((precise := _from_regression(_detail(later[-8 * frames :]))) - share) < (1 - share) / 4:
        share = precise
    undone = np.full_like(values, np.nan)
    undone[1:] = values[:-1] + np.diff(values, axis=0) / (1 - share)
    return undone, f"Each frame keeps {share:.0%} of the noise of the last, as behind a lag. That was undone."


def _detail(values: np.ndarray) -> np.ndarray:
    """(frame, point): the finest detail of the middle of the frames, less its mean over them."""
    points = POINTS[dimensions := values.ndim - 1]
    detail = values[:, *(slice(max(n - points, 0) // 2, (n + points) // 2) for n in values.shape[1:])]
    for axis in range(1, values.ndim):
        detail = np.diff(detail, 6 // dimensions, axis=axis)
    detail = detail.reshape(len(detail), -1).astype(float)
    detail = detail[:, np.isfinite(detail).all(axis=0)]
    if not (detail := detail - detail.mean(axis=0)).any():
        return detail
    # Photon noise is uneven, and its few brightest points would count for all.
    powers = np.convolve(np.einsum("ij,ij->j", detail, detail), np.ones(min(detail.shape[1], 15)), "same")
    return detail / np.sqrt(powers + 0.01 * powers.mean())


def _from_steps(detail: np.ndarray) -> float:
    """ρ, if the steps' correlation fits it at every lag. Else zero."""
    if not (steps := np.diff(detail, axis=0)).any():
        return 0.0
    power = np.vdot(steps, steps) / len(steps)
    found = np.array([np.vdot(steps[lag:], steps[:-lag]) / (len(steps) - lag) / power for lag in LAGS])
    # Neighbouring differences share their points, which leaves a quarter of them independent.
    share, error = 1 + 2 * found[0], 2 / np.sqrt(steps.size)
    expected = -(share ** (LAGS - 1)) * (1 - share) / 2
    fits = found[1] < -4 * error and np.abs(found - expected).max() < 0.01 + 3 * error
    return float(share) if fits and SLIGHTEST < share < 1 else 0.0


def _from_regression(detail: np.ndarray) -> float:
    """Of each frame on the last. It is more precise, unless the field shows in the detail."""
    before, after = (own - own.mean(axis=0) for own in (detail[:-1], detail[1:]))
    slope = np.vdot(before, after) / np.vdot(before, before)
    return float(slope + (1 + slope) / (len(before) - 1))  # Taking out the means lowers it by this much.
