"""Which rows stand above the noise. Every function takes any leading axes, for a batch of movies."""

import numpy as np

from pdeid.weak_form.basis import Basis

# Pure noise stays under this in `standing_out`.
STANDS_OUT = 4.5
CHANCE = 1.6  # Pure noise seldom gives a larger `signal_to_noise`.
_SMOOTH_MODES = 48


def signal_to_noise(columns: np.ndarray, each: np.ndarray) -> np.ndarray:
    """The mean square of columns (..., column, time mode, space mode) over the variance of `each`."""
    return pooled(np.einsum("...pij,...pij,pij->...ij", columns, columns, 1 / each) / len(each))


def pooled(ratio: np.ndarray) -> np.ndarray:
    """The mean over neighbouring modes in space, or rows would be picked for their own noise."""
    modes = np.arange(ratio.shape[-1])
    reach = (3 + modes / 16).astype(int)
    low, high = np.maximum(modes - reach, 0), np.minimum(modes + reach + 1, len(modes))
    # Summed from the weak end, so that the strong modes do not drown it in rounding.
    tail = np.cumsum(np.concatenate([0 * ratio[..., :1], ratio[..., ::-1]], axis=-1), axis=-1)[..., ::-1]
    return (tail[..., low] - tail[..., high]) / (high - low)


def usefulness(ratio: np.ndarray) -> np.ndarray:
    """The share of each row that is signal, from its `signal_to_noise`. The smoothest few always count."""
    signal = np.maximum(ratio - CHANCE, 0)
    time, space = (1 + np.arange(count) for count in ratio.shape[-2:])
    return np.maximum(signal / (1 + signal), 1 / space**2 / time[:, None])


def standing_out(column: np.ndarray, noise: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """By how many standard errors a column, whose rows have this `noise`, exceeds the noise of the field.

    It takes the best of all blocks of smoothest modes. The cube root of a mean square is nearly normal, and
    its spread includes that of the estimated `variance`.
    """
    in_time, in_space = ((n ** np.linspace(0, 1, 6)).round().astype(int) for n in column.shape[-2:])
    sums = (column**2 / noise).cumsum(axis=-1)[..., in_space - 1].cumsum(axis=-2)[..., in_time - 1, :]
    rows = np.outer(in_time, in_space)
    root = np.cbrt(sums / rows / variance[..., None, None])
    return ((root - 1) / np.sqrt(0.3 / rows + 0.002)).max(axis=(-1, -2))


def long_wave_variance(basis: Basis, flicker: np.ndarray) -> np.ndarray:
    """The variance of the white noise that would disturb smooth modes as much as `flicker` (..., probe,
    *space).

    So it also holds for noise that is correlated in space.
    """
    curvatures = [2 * axis for axis in list(basis.units)[1:]]
    each = Basis(np.eye(flicker.shape[-len(basis.units)])[None], basis.space, basis.units)
    laplacian = each.integrals(flicker, curvatures, flicker.dtype).sum(axis=-3, dtype=float)
    table, _ = basis.space_noise(curvatures)
    power = (laplacian * basis.unit(curvatures[0])) ** 2 / table.sum(axis=(0, 1))
    return np.median(power[..., :_SMOOTH_MODES].mean(axis=-1), axis=-1)
