"""What measuring does to a field. Each function returns a new field, and keeps its holes."""

import numpy as np
from scipy.ndimage import gaussian_filter


def noisy(u, level, seed=0, correlation=0.0):
    """Gaussian noise, as a share of the field's standard deviation, correlated over so many pixels."""
    noise = np.random.default_rng([seed, 1]).standard_normal(u.shape, np.float32)
    if correlation:
        noise = gaussian_filter(noise, correlation, axes=u.get_axis_num(("x", "y")), mode="wrap")
        noise /= noise.std()
    return u + level * float(u.std()) * noise


def blurred(u, pixels):
    """A Gaussian point spread. At the outline it averages over what lies inside."""
    axes, inside = u.get_axis_num(("x", "y")), np.isfinite(u.values)
    light, weight = (
        gaussian_filter(a, pixels, axes=axes, mode="constant") for a in (u.fillna(0).values, inside * 1.0)
    )
    return u.copy(data=np.divide(light, weight, out=np.full(u.shape, np.nan), where=inside))


def eight_bit(u, used=1.0):
    """Whole counts, with the field spanning this share of the 256 levels."""
    counts = ((u - u.min()) / (u.max() - u.min()) * 255 * used).round()
    return counts if counts.isnull().any() else counts.astype(np.uint8)


def saturated(u, share):
    """The brightest share of all values is cut off."""
    return u.clip(max=np.nanquantile(u.values, 1 - share))


# Name → function of a field and a seed.
CAMERAS = {
    "blur of 1.5 pixels, 2% noise": lambda u, seed: noisy(blurred(u, 1.5), 0.02, seed),
    "10% noise correlated over 1.5 pixels": lambda u, seed: noisy(u, 0.1, seed, correlation=1.5),
    "50% noise correlated over 1.5 pixels": lambda u, seed: noisy(u, 0.5, seed, correlation=1.5),
    "8 bits": lambda u, seed: eight_bit(u),
    "8 bits, an eighth of the range used": lambda u, seed: eight_bit(u, 1 / 8),
    "brightest 10% saturated, 2% noise": lambda u, seed: saturated(noisy(u, 0.02, seed), 0.1),
    "all four": lambda u, seed: eight_bit(saturated(noisy(blurred(u, 1), 0.1, seed, correlation=1), 0.03)),
}
