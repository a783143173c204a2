"""Stored pixel values to brightness."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from pdeid.errors import InputError
from pdeid.readers.images.false_colour import colour_map_of
from pdeid.readers.images.transfer import LINEAR, Curve
from pdeid.readers.problems import Question, choose

CHANNELS = ("red", "green", "blue")
# The share of each in the luminance of sRGB (IEC 61966-2-1).
LUMINANCE = (0.2126, 0.7152, 0.0722)


class Linearised:
    """Stored values of one type as linear light."""

    def __init__(self, dtype: np.dtype, curve: Curve) -> None:
        if curve != LINEAR and not (dtype.kind == "u" and dtype.itemsize <= 2):
            raise InputError(
                f"A curve ({curve.name}) is for 8- and 16-bit pixels, and these are {dtype}: give --gamma 1."
            )
        self.dtype, self.curve = dtype, curve

    @cached_property
    def _table(self) -> np.ndarray:
        return self.curve.light(np.linspace(0, 1, np.iinfo(self.dtype).max + 1)).astype(np.float32)

    def __call__(self, codes: np.ndarray) -> np.ndarray:
        return codes if self.curve == LINEAR else self._table[codes]

    @property
    def encoding(self) -> dict:
        if self.curve == LINEAR:
            return {}
        # A dark level is given as it is stored, and need not be whole.
        return {
            "ceiling": 1 - 1e-6,
            "decode": lambda code: np.interp(code, range(len(self._table)), self._table),
        }

    @property
    def assumptions(self) -> list[str]:
        note = f"Pixel values are decoded from {self.curve.name} to linear light, unless gamma is 1."
        return [note] if self.curve != LINEAR else []


class Brightness:
    """How one recording's pixels become one number each: grey or RGB, with or without alpha."""

    def __init__(self, samples: Sequence[np.ndarray], curve: Curve, channel: str | None) -> None:
        depth = samples[0].shape[2] if samples[0].ndim == 3 else 1
        self.linear, self.coloured = Linearised(samples[0].dtype, curve), depth > 2
        if channel is not None and self.coloured:
            choose(dict.fromkeys(CHANNELS, ""), channel)
        self.channel = channel if self.coloured else None
        self._tinted = self.coloured and any((s[..., :1] != s[..., :3]).any() for s in samples)
        # Some writers leave a fourth sample at zero throughout.
        self.masked = depth in (2, 4) and any(
            0 < np.count_nonzero(s[..., -1]) < s[..., -1].size for s in samples
        )
        untouched = curve == LINEAR and not self.masked and (self.channel is not None or not self.coloured)
        self.dtype = samples[0].dtype if untouched else np.result_type(samples[0].dtype, np.float32)
        self._depth = depth
        if self._tinted and not self.channel and (found := colour_map_of(samples)):
            raise Question(
                f"It is in false colour ({found}), whose brightness is not proportional to the value: "
                f'export it in grey or as numbers. If the colours are real, choose one with --var "red", '
                f"green or blue.",
                CHANNELS,
            )

    def __call__(self, pixels: np.ndarray) -> np.ndarray:
        if self._depth == 1:
            return self.linear(pixels)
        if self.channel or not self.coloured:
            light = self.linear(pixels[..., CHANNELS.index(self.channel or "red")])
        else:
            red, green, blue = (np.float32(w) * self.linear(pixels[..., i]) for i, w in enumerate(LUMINANCE))
            light = red + green + blue
        return np.where(pixels[..., -1] == 0, np.nan, light) if self.masked else light

    @property
    def assumptions(self) -> list[str]:
        notes = self.linear.assumptions
        if self.channel:
            notes.append(f"Only the {self.channel} channel is used.")
        elif self._tinted:
            notes.append("Colour is turned into brightness.")
        return notes + ["Transparent pixels are left out."] * self.masked
