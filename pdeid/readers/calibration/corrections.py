"""A camera's dark offset, uneven illumination and flicker, taken out of its frames."""

from collections.abc import Hashable

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers.calibration.missing import as_floats
from pdeid.readers.options import SPACE
from pdeid.readers.problems import Question

# Below this share of the bright parts' light, dividing would only blow up noise.
UNLIT = 0.05
# Flicker this small changes the contrast by less, whatever the dark offset is.
SLIGHT = 0.005
# How well the dark offset must be known, as a share of the light above it.
DARK_ERROR = 0.03


def unsaturated(u: xr.DataArray, stored: xr.Variable) -> xr.DataArray:
    """`u` as floats with NaN for saturated pixels, which nothing would show once they are scaled."""
    ceiling = np.iinfo(stored.dtype).max if stored.dtype.kind in "iu" else stored.encoding.get("ceiling")
    floats = as_floats(u)
    return floats if ceiling is None else floats.where(floats < ceiling)


def illumination(reference: xr.DataArray) -> xr.DataArray:
    """Scaled to 1, and NaN where it is unlit."""
    bright = float(reference.where(np.isfinite(reference), 0).quantile(0.99))
    if not bright > 0:
        raise InputError("The reference is dark: give an image of the illumination.")
    return (reference / bright).where(reference > UNLIT * bright)


def _space(u: xr.DataArray) -> list[Hashable]:
    return [dim for dim in u.dims if dim in SPACE]


def gains(patch: xr.DataArray) -> xr.DataArray:
    """Each frame's brightness in `patch`, over its mean. A frame that is missing altogether has NaN."""
    # The same pixels in every frame, or one that drops out would look like flicker.
    known, present = patch.notnull(), patch.notnull().any(_space(patch))
    brightness = patch.where((known | ~present).all("t")).mean(_space(patch), dtype=float).compute()
    if not (brightness > 0).where(present, True).all() or not present.mean() > 0.8:
        raise InputError("The --level region is dark, saturated or missing in some frames: choose another.")
    return brightness / brightness.mean("t")


def dark_offset(patch: xr.DataArray) -> float:
    """What a pixel reads without light, from a patch whose light changes only as the lamp's does.

    A pixel reads dark + a·g(t). Its mean is dark + a, and its share in the patch's flicker is a/mean(a), so
    the shares lie on a line through the means that reaches zero at the dark offset.
    """
    gain = gains(patch)
    if float(abs(gain - 1).max()) < SLIGHT:
        return 0.0
    patch = patch.isel(repeat=0, missing_dims="ignore")
    patch = patch.thin({dim: patch.sizes[dim] // 100 + 1 for dim in _space(patch)}).transpose("t", ...)
    pixels = patch.values.reshape(patch.sizes["t"], -1).astype(float)
    pixels = pixels[np.isfinite(pixels).any(axis=1)]
    pixels = pixels[:, np.isfinite(pixels).all(axis=0)]
    (frames, count), means = pixels.shape, pixels.mean(axis=0)
    flicker = pixels.mean(axis=1) - means.mean()
    if frames > 2 and count > 8 and flicker.any():
        shares = flicker @ (pixels - means) / (flicker @ flicker)
        noise = ((pixels - means - np.outer(flicker, shares)) ** 2).sum() / (count * (frames - 2))
        # The means spread by noise too, which would flatten the line.
        spread = means.var() - noise / frames
        if spread > 2 * noise / frames and spread > (1e-6 * means.mean()) ** 2:
            slope = np.cov(shares, means, bias=True)[0, 1] / spread
            error = (shares - slope * means).std() / np.sqrt(count * spread)
            if 0 < error + 1e-12 < DARK_ERROR * slope:
                dark, margin = means.mean() - 1 / slope, 3 * error / slope**2 + 1e-4 / slope
                if dark > -margin:
                    return float(dark) if dark > margin else 0.0
    raise Question(
        f"Its brightness changes by up to {float(abs(gain - 1).max()):.1%} in the --level region, and "
        f"evening that out needs what the camera reads without light: give --dark, as a number (0 if it "
        f"reads nothing) or an image."
    )
