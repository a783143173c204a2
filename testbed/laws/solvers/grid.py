"""Where and when a field is recorded, and smooth random starts for it."""

from dataclasses import dataclass

import numpy as np

# The number of space axes → the ranges of points a side and of frames.
SIZES = {1: ((128, 256), (100, 200)), 2: ((48, 80), (40, 100)), 3: ((28, 36), (28, 36))}


@dataclass(frozen=True)
class Grid:
    points: tuple[int, ...]
    pixel: np.ndarray  # Its size along each axis.
    t: np.ndarray | None

    @property
    def lengths(self):
        return self.pixel * self.points

    @property
    def axes(self):
        return [(np.arange(n) + 0.5) * h for n, h in zip(self.points, self.pixel, strict=True)]

    @property
    def coords(self):
        space = dict(zip("xyz", self.axes, strict=False))
        return space if self.t is None else {"t": self.t} | space


def draw_grid(rng, ndim, pixel, duration):
    """Pixels and a duration of about these sizes. With no duration, one picture of twice the points."""
    side, frames = SIZES[ndim]
    points = rng.integers(*side, ndim, endpoint=True) * (1 if duration else 2)
    square = rng.random() < 0.6
    pixels = pixel * rng.uniform(0.85, 1.15, 1 if square else ndim) * np.ones(ndim)
    t = np.linspace(0, rng.uniform(0.8, 1.2), rng.integers(*frames, endpoint=True))
    return Grid(tuple(points.tolist()), pixels, duration * t if duration else None)


def pattern(rng, axes, lengths, edges, wavenumber):
    """Ripples or blobs of many sizes, at most 1 high, that meet the edges' condition.

    Little of them is finer than `wavenumber`. `edges` is "insulated", "held" (at 0) or "periodic".
    """
    lowest = (2 if edges == "periodic" else 1) * np.pi / lengths
    highest = np.ceil(4 * wavenumber / lowest)
    ks = [np.arange(-n * (edges == "periodic"), n + 1) * k for n, k in zip(highest, lowest, strict=True)]
    mode = {"insulated": np.cos, "held": np.sin, "periodic": lambda phase: np.exp(1j * phase)}[edges]
    k = np.sqrt(sum(part**2 for part in np.ix_(*ks))) / wavenumber

    if rng.random() < 0.5:
        heights = rng.normal(size=k.shape) * np.exp(-(k**2)) * (k > 0) / (k + 0.3) ** (k.ndim / 2)
        if edges == "periodic":
            heights = heights * np.exp(2j * np.pi * rng.random(k.shape))
    else:
        heights = 0
        for _ in range(4 + int(np.prod(lengths * wavenumber / 9))):
            width = 3 ** rng.random()
            blob = rng.choice([-1, 1]) * rng.uniform(0.5, 1) * width**k.ndim * np.exp(-((width * k) ** 2))
            for part, length in zip(np.ix_(*ks), lengths, strict=True):
                blob = blob * mode(-part * rng.uniform(0, length))
            heights = heights + blob

    for part, axis in zip(ks, axes, strict=True):
        heights = np.tensordot(heights, mode(np.outer(part, axis)), (0, 0))
    return heights.real / abs(heights.real).max()
