"""A recursive filter, v(n) = ρ·v(n − 1) + (1 − ρ)·u(n), as in a camera that averages or a detector that lags.

It shows in the noise, whose steps from frame to frame have the correlation −ρᵏ⁻¹(1 − ρ)/2 k frames apart.
If only the noise has passed through it, undoing it shifts the field in time, which no law minds.
"""

from collections.abc import Mapping

import numpy as np

from pdeid.fields import is_even

LAGS = np.arange(1, 5)
FRAMES = {1: 96, 2: 24, 3: 16}  # that are looked at, by the number of axes of space,
POINTS = {1: 512, 2: 48, 3: 16}  # and points a side
SLIGHTEST = 0.2


def without_lag(values: np.ndarray, points: Mapping[str, np.ndarray]) -> tuple[np.ndarray, str] | None:
    """The first frame is then missing, as the one before it is not known."""
    if len(values) <= 2 * len(LAGS) or not is_even(points["t"]) or not (share := _carried_over(values)):
        return None
    undone = np.full_like(values, np.nan)
    undone[1:] = values[:-1] + np.diff(values, axis=0) / (1 - share)
    return undone, f"Each frame keeps {share:.0%} of the noise of the last, as behind a lag. That was undone."


def _carried_over(values: np.ndarray) -> float:
    """ρ, from the finest detail of the last frames, if that fits at every lag. Else zero."""
    dimensions = values.ndim - 1
    middles = (
        slice(max(n - POINTS[dimensions], 0) // 2, (n + POINTS[dimensions]) // 2) for n in values.shape[1:]
    )
    steps = np.diff(values[-FRAMES[dimensions] :, *middles], axis=0)
    for axis in range(1, values.ndim):
        steps = np.diff(steps, 6 // dimensions, axis=axis)
    steps = steps.reshape(len(steps), -1)
    steps = steps[:, np.isfinite(steps).all(axis=0)].astype(float)
    if not (power := np.vdot(steps, steps) / len(steps)):
        return 0.0
    found = np.array([np.vdot(steps[lag:], steps[:-lag]) / (len(steps) - lag) / power for lag in LAGS])
    # Neighbouring differences share their points, which leaves a quarter of them independent.
    share, error = 1 + 2 * found[0], 2 / np.sqrt(steps.size)
    expected = -(share ** (LAGS - 1)) * (1 - share) / 2
    fits = found[1] < -4 * error and np.abs(found - expected).max() < 0.01 + 3 * error
    return float(share) if fits and SLIGHTEST < share < 1 else 0.0
