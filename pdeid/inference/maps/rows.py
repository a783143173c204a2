"""The useful test functions of one movie, and integrals of splines times its fields against them."""

from collections.abc import Sequence
from functools import cached_property
from math import prod

import numpy as np

from pdeid.inference.maps.samples import Draw, Sample
from pdeid.preparation.movie import along, along_each
from pdeid.weak_form.basis import RowNoise
from pdeid.weak_form.rows import usefulness
from pdeid.weak_form.system import LEAST_USEFULNESS, WeakForm

_CHUNK_VALUES = 2**19
SMEAR = 0.2  # how far a mode in which the field has no signal of its own still counts


class Rows:
    """Row i is the time mode `times[i]` by the space mode `modes[i]`. `copies` are draws of the noise."""

    def __init__(self, form: WeakForm, fields: Sequence[str], most: int, copies: int, seed: int) -> None:
        self.form, self.data, self.seed = form, Sample(form), seed
        self.copies = [Draw(self.data, (seed, n)) for n in range(copies)]
        strength = form.strength(fields)
        useful = usefulness(strength)
        # A map carries the field's signal into rougher modes than the field has itself.
        spread = useful[:, :12].mean(axis=1, keepdims=True) / (1 + (np.arange(useful.shape[1]) / 100) ** 2)
        useful = np.maximum(useful, SMEAR * spread)
        rank = useful * np.log(2 + strength)
        kept = (useful > LEAST_USEFULNESS) & (rank >= np.sort(rank, axis=None)[-most:][0])
        (self.times, self.modes), self.usefulness = np.nonzero(kept), useful[kept]

    def __len__(self) -> int:
        return len(self.times)

    @cached_property
    def coarseness(self) -> np.ndarray:
        """(kh)², for each row's wavenumber k and the step h of the data as they were given."""
        movie = self.form.movie
        plain, *slopes = self.form.basis.noise(["", *movie.space]).of_each()[:, 0, self.modes]
        squares, steps = np.array(slopes) / plain, np.array([movie.steps[axis] for axis in movie.space])
        return steps**2 @ squares**2 / squares.sum(axis=0)

    def in_time(self, values: np.ndarray, order: int, splines: np.ndarray) -> np.ndarray:
        """(time mode, spline, *space) from values (t, *space) and splines (frame, spline)."""
        weights = self.form.basis.time[order, : self.times[-1] + 1, None] * splines.T
        weights = weights.sum(axis=-1, keepdims=True) if len(values) == 1 else weights
        return np.tensordot(weights, values, 1)

    def in_space(self, values: np.ndarray, axes: str, splines: Sequence[np.ndarray]) -> np.ndarray:
        """(row, product of splines), from what `in_time` gave and splines (point, spline) along each axis."""
        basis, space = self.form.basis, self.form.basis.space
        values = np.broadcast_to(values, (*values.shape[:2], *self.form.movie.valid.shape))
        each = zip(space.weights, basis.orders(axes)[1:], splines, strict=True)
        products = [weights[order][:, None] * own.T for weights, order, own in each]
        size = values.shape[1] * prod(own.shape[1] for own in splines)
        found, step = np.empty((len(self), size)), max(1, _CHUNK_VALUES // (size * prod(space.shape)))
        for first in range(0, len(values), step):
            rows = slice(*np.searchsorted(self.times, [first, first + step]))
            if rows.start < rows.stop:
                chunk = values[first : first + step]
                found[rows] = self._picked(chunk, products, self.times[rows] - first, self.modes[rows])
        found /= basis.unit(axes)
        return found

    def variances(self, derivatives: Sequence[str], pairs: np.ndarray, fixed: float) -> np.ndarray:
        """Of a sum of derivatives of unit noise, from the products of their factors.

        `fixed` is the variance of a pattern that stays from frame to frame.
        """
        basis = self.form.basis
        noise = basis.noise(derivatives)
        means = np.array([basis.time[one.count("t")].sum(axis=1) / basis.unit(one) for one in derivatives])
        noise = RowNoise(noise.in_time + fixed * means * means[:, None], noise.in_space)
        return noise.of_product(pairs)[..., self.times, self.modes]

    def on_grid(self, rows: np.ndarray) -> np.ndarray:
        """(time mode, space mode), with zeros for the rows left out."""
        grid = np.zeros((self.form.basis.time.shape[1], self.form.basis.space.mix.shape[-1]))
        grid[self.times, self.modes] = rows
        return grid

    def _picked(
        self, values: np.ndarray, products: list[np.ndarray], times: np.ndarray, modes: np.ndarray
    ) -> np.ndarray:
        space = self.form.basis.space
        if separable := space.mix.ndim == 1:
            places = np.unravel_index(space.mix[modes], space.shape)
            products = [own[: place.max() + 1] for own, place in zip(products, places, strict=True)]
        grid = along_each([own.reshape(-1, own.shape[-1]) for own in products], values)
        grid = grid.reshape(*values.shape[:2], *(n for own in products for n in own.shape[:2]))
        grid = grid.transpose(*range(0, grid.ndim, 2), *range(1, grid.ndim, 2))
        if separable:
            return grid[times, *places].reshape(len(times), -1)
        flat = grid.reshape(len(grid), len(space.mix), -1)
        return along(space.mix.T[: modes.max() + 1], flat, -2)[times, modes]
