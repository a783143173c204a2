"""The shapes that diffusion only shrinks: in a sample that is open all round, and in one that is closed."""

from typing import Any

import numpy as np

from pdeid.preparation.movie import along_each

MARGIN = 0.25  # of the frames' width, on each side
MODES = {1: 70, 2: 420, 3: 600}
POINTS_PER_WAVE = 3.0  # at least


class Cosines:
    """On a box that is wider than the frames, so they obey no condition at the edges that are seen.

    They are in the order of their `wavenumbers`, and the first is 1. Sums take the `valid` points only.
    """

    def __init__(self, points: list[np.ndarray], valid: np.ndarray) -> None:
        self.valid, most = valid, MODES[valid.ndim]
        widths = np.array([np.ptp(own) for own in points]) * (1 + 2 * MARGIN)
        counts = [min(int(2 * len(own) * (1 + 2 * MARGIN) / POINTS_PER_WAVE), most) for own in points]
        along = [np.pi * np.arange(count) / width for count, width in zip(counts, widths, strict=True)]
        wavenumbers = np.sqrt(sum(k**2 for k in np.ix_(*along)))
        kept = np.argsort(wavenumbers, axis=None, kind="stable")[:most]
        self.wavenumbers = wavenumbers.ravel()[kept]
        self._places: Any = np.unravel_index(kept, counts)
        self._origins = [own[0] - MARGIN * np.ptp(own) for own in points]
        self._along = [k[: place.max() + 1] for k, place in zip(along, self._places, strict=True)]
        self._matrices = self._at(points)
        self.gram = self._products(self._matrices)

    def __len__(self) -> int:
        return len(self.wavenumbers)

    def analysis(self, values: np.ndarray) -> np.ndarray:
        """Sums of each cosine times the values: (..., mode) from (..., *space)."""
        return along_each([own.T for own in self._matrices], values * self.valid)[..., *self._places]

    def synthesis(self, amplitudes: np.ndarray) -> np.ndarray:
        """(..., *space) from (..., mode)."""
        grid = np.zeros((*amplitudes.shape[:-1], *map(len, self._along)))
        grid[..., *self._places] = amplitudes
        return along_each(self._matrices, grid)

    def _at(self, points: list[np.ndarray], slope: int | None = None) -> list[np.ndarray]:
        """(point, cosine) along each axis. Along the one numbered `slope`, their derivatives."""
        each = enumerate(zip(points, self._origins, self._along, strict=True))
        return [
            -k * np.sin(np.outer(x - origin, k)) if axis == slope else np.cos(np.outer(x - origin, k))
            for axis, (x, origin, k) in each
        ]

    def _products(self, matrices: list[np.ndarray]) -> np.ndarray:
        pairs = [(own[:, :, None] * own[:, None]).reshape(len(own), -1).T for own in matrices]
        index = (at[:, None] * len(k) + at for at, k in zip(self._places, self._along, strict=True))
        if self.valid.all():
            return np.prod([own.sum(axis=1)[at] for own, at in zip(pairs, index, strict=True)], axis=0)
        return along_each(pairs, self.valid.astype(float))[tuple(index)]


class ClosedModes(Cosines):
    """The mixtures of those through whose edges and holes nothing flows, by Rayleigh and Ritz's method."""

    def __init__(self, points: list[np.ndarray], valid: np.ndarray) -> None:
        super().__init__(points, valid)
        stiffness = sum(self._products(self._at(points, axis)) for axis in range(valid.ndim))
        sizes, ways = np.linalg.eigh(self.gram)
        seen = (ways / np.sqrt(np.abs(sizes)))[:, sizes > 1e-7 * sizes[-1]]
        squares, ways = np.linalg.eigh(seen.T @ stiffness @ seen)
        self._mixtures = seen @ ways * np.sqrt(valid.sum())
        self._mixtures[:, 0], squares[0] = np.eye(len(seen))[0], 0
        self.wavenumbers = np.sqrt(squares.clip(0))
        self.gram = self._mixtures.T @ self.gram @ self._mixtures

    def analysis(self, values: np.ndarray) -> np.ndarray:
        return super().analysis(values) @ self._mixtures

    def synthesis(self, amplitudes: np.ndarray) -> np.ndarray:
        return super().synthesis(amplitudes @ self._mixtures.T)
