"""Noise that was clipped at a background's own level, as when negative values are set to zero.

That lifts the background by 0.4 of the noise's standard deviation, and brighter places less.
"""

from typing import NamedTuple

import numpy as np


class Floor(NamedTuple):
    level: float
    noise: float  # its standard deviation before the clipping

    def lost(self, values: np.ndarray) -> np.ndarray:
        """What the clipping added to the values (t, *space), on average.

        If a share p of normal values is clipped, those had a mean of close to 0.37 + 0.87·p standard
        deviations below the floor. The neighbours give p.
        """
        at, axis = (values == self.level).astype(np.float32), 1 + int(np.argmax(values.shape[1:]))
        share = (np.roll(at, 1, axis) + np.roll(at, -1, axis)) / 2
        return at * (0.37 + 0.87 * share) * self.noise


def floor_of(frames: np.ndarray) -> Floor | None:
    """If about half of the background lies at the lowest value, and the rest just above it."""
    at = frames == (level := np.nanmin(frames))
    background = frames[:, 1:-1][at[:, 2:] & at[:, :-2]].astype(float) - level
    above = background[background > 0]
    if above.size < 100 + 0.005 * frames.size or not 0.4 < above.size / background.size < 0.65:
        return None
    noise = float(np.median(above)) / 0.6745  # the median of a normal value's size
    # Counts of photons are zero as often, but their next level is a whole photon up.
    return Floor(float(level), noise) if above.min() < noise / 2 else None
