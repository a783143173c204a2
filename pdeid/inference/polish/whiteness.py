"""Whether what a fit leaves is white noise. A misfit is smooth, so it shows in the slowest cosines."""

import numpy as np
import scipy


def chance_of(energy: np.ndarray, expected: np.ndarray, freedom: float) -> float:
    """How likely noise is to leave so much in any corner of a spectrum of two axes, whose slowest come first.

    energy: in units of the noise's variance, which was measured with `freedom` degrees of freedom.
    expected: what of the noise the fit leaves in each entry, from 0 to 1.
    """
    corners = np.ix_(*(np.unique(np.geomspace(1, size, 7).round().astype(int)) - 1 for size in energy.shape))
    found, counts = (one.cumsum(0).cumsum(1)[corners] for one in (energy, expected))
    tested = counts > 1
    chances = scipy.special.fdtrc(counts[tested], freedom, (found / counts)[tested])
    return float(chances.min(initial=1) * max(tested.sum(), 1))
