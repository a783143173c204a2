"""Transfer curves: from a pixel's stored value to light, both from 0 to 1."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache

import numpy as np

from pdeid.readers.options import Gamma
from pdeid.readers.problems import Question


@dataclass(frozen=True)
class Curve:
    name: str
    light: Callable[[np.ndarray], np.ndarray] = field(compare=False)


def power(gamma: float) -> Curve:
    return LINEAR if abs(gamma - 1) < 1e-3 else Curve(f"gamma {gamma:.3g}", lambda code: code**gamma)


def _with_toe(name: str, gamma: float, offset: float, knee: float, slope: float) -> Curve:
    return Curve(name, lambda v: np.where(v <= knee, v / slope, ((v + offset) / (1 + offset)) ** gamma))


LINEAR = Curve("linear", lambda code: code)
SRGB = _with_toe("sRGB", 2.4, 0.055, 0.04045, 12.92)
BT709 = _with_toe("BT.709", 1 / 0.45, 0.099, 0.081, 4.5)
# By their numbers in ITU-T H.273, which video and PNG both use. 0 and 2 say nothing.
_CODED = {
    **dict.fromkeys((0, 2, 13), SRGB),
    **dict.fromkeys((1, 6, 11, 12, 14, 15), BT709),
    4: power(2.2),
    5: power(2.8),
    7: _with_toe("SMPTE 240M", 1 / 0.45, 0.1115, 0.0912, 4),
    8: LINEAR,
}


def of_option(gamma: Gamma) -> Curve:
    return SRGB if gamma == "sRGB" else power(float(gamma))


def of_code(code: int) -> Curve:
    if code not in _CODED:
        raise Question(
            "It is HDR or has a logarithmic curve, which is not sRGB: record it without HDR, or give --gamma."
        )
    return _CODED[code]


def of_table(name: str, light: np.ndarray) -> Curve:
    """From the light at evenly spaced stored values."""
    codes = np.linspace(0, 1, len(light))
    for known in (LINEAR, SRGB):
        if np.allclose(light, known.light(codes), atol=5e-4):
            return known
    return Curve(name, lambda code: np.interp(code, codes, light))


@lru_cache(maxsize=8)
def of_profile(profile: bytes) -> Curve:
    """The luminance that an ICC profile gives to each grey."""
    import imagecodecs

    space = {b"GRAY": "gray", b"RGB ": "rgb"}.get(profile[16:20])
    greys = np.linspace(0, 1, 4096, dtype=np.float32)[None]
    try:
        xyz = imagecodecs.cms_transform(
            np.dstack([greys] * 3) if space == "rgb" else greys,
            profile,
            imagecodecs.cms_profile("xyz"),
            colorspace=space,
            outcolorspace="xyz",
            outdtype="f4",
        )
    except (imagecodecs.CmsError, ValueError):
        raise Question(
            "Its colour profile cannot be applied: say how it stores light with --gamma."
        ) from None
    return of_table("its colour profile", xyz[0, :, 1] / xyz[0, -1, 1])
