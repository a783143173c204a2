"""The test functions of a movie, every time mode times every space mode, and integrals against them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod

import numpy as np
from numpy.typing import DTypeLike

from pdeid.preparation.movie import along, along_each
from pdeid.weak_form.modes import Orders, SpaceModes, space_noise


@dataclass(frozen=True)
class RowNoise:
    """How the noise in the field makes some columns covary, row by row."""

    in_time: np.ndarray  # (column, column, time mode)
    in_space: np.ndarray  # (column, column, space mode)

    def of_each(self) -> np.ndarray:
        """The variance of each column: (column, time mode, space mode)."""
        return np.einsum("ppi,ppj->pij", self.in_time, self.in_space)

    def of_product(self, pairs: np.ndarray) -> np.ndarray:
        """Each row's variance for a sum of columns, given its factors' products (..., column, column)."""
        in_time = (pairs[..., None] * self.in_time).reshape(*pairs.shape[:-2], -1, self.in_time.shape[-1])
        return in_time.swapaxes(-1, -2) @ self.in_space.reshape(-1, self.in_space.shape[-1])

    def shared_with(self, factors: np.ndarray) -> np.ndarray:
        """Each column's covariance with a sum of columns: (column, time mode, space mode)."""
        used = np.flatnonzero(factors)
        return (self.in_time[:, used] * factors[used, None]).swapaxes(1, 2) @ self.in_space[:, used]

    def summed(self, weights: np.ndarray) -> np.ndarray:
        """The covariance (..., column, column), summed over the rows with these weights."""
        count = len(self.in_time)
        over_space = self.in_space.reshape(count**2, -1) @ weights.swapaxes(-1, -2)
        total = (over_space * self.in_time.reshape(count**2, -1)).sum(axis=-1)
        return total.reshape(*weights.shape[:-2], count, count)


@dataclass(frozen=True, eq=False)
class Basis:
    """A derivative is named by its axes, such as "txx". Modes are built on coordinates divided by `units`."""

    time: np.ndarray  # (order, mode, frame)
    space: SpaceModes
    units: dict[str, float]  # of t and of each axis of space

    def integrals(
        self, values: np.ndarray, derivatives: Sequence[str], dtype: DTypeLike = float
    ) -> np.ndarray:
        """∫ φ ∂values, as (..., derivative, time mode, space mode), from values (..., t, *space) with no NaN.

        Values may be constant along an axis of length one. All but the sum over time is done in `dtype`.
        """
        weights, wanted = [self.time, *self.space.weights], [self.orders(one) for one in derivatives]
        done: dict[Orders, np.ndarray] = {(): values}
        for place, own in enumerate(weights):
            axis, sources, done = place - len(weights), done, {}
            own = own.sum(axis=-1, keepdims=True) if values.shape[axis] == 1 else own
            for before, source in sources.items():  # All its orders along this axis go through one product.
                orders = sorted({one[place] for one in wanted if one[:place] == before})
                each = along(np.concatenate(own[orders]).astype(source.dtype), source, axis).astype(
                    dtype, copy=False
                )
                done |= zip([(*before, n) for n in orders], np.split(each, len(orders), axis), strict=True)
        products = [done[orders] / self.unit(one) for orders, one in zip(wanted, derivatives, strict=True)]
        return self.space.mixed(np.stack(products, axis=-1 - len(weights)))

    def in_space(self, values: np.ndarray, derivative: str) -> np.ndarray:
        """The integrals over space alone: (frame, space mode) from (frame, *space)."""
        weights = [own[n] for own, n in zip(self.space.weights, self.orders(derivative)[1:], strict=True)]
        return self.space.mixed(along_each(weights, values).astype(float)) / self.unit(derivative)

    def synthesis(
        self, rows: np.ndarray, factors: Mapping[str, float], dtype: DTypeLike = float
    ) -> np.ndarray:
        """The transpose of a sum of `integrals`: (..., t, *space) from (..., time mode, space mode)."""
        parts = {self.orders(one): factor / self.unit(one) for one, factor in factors.items()}
        # It works in single precision, which would overflow in some units.
        of_rows, of_parts = np.abs(rows).max() or 1.0, max(map(abs, parts.values())) or 1.0
        products = self.space.unmixed(rows / of_rows).astype(np.float32)

        done = {orders: products * np.float32(part / of_parts) for orders, part in parts.items()}
        for axis, own in enumerate([*self.space.weights[::-1], self.time], 1):
            sources, done = done, {}
            for before in {orders[:-1] for orders in sources}:
                orders = [one[-1] for one in sources if one[:-1] == before]
                stacked = np.concatenate([sources[*before, n] for n in orders], -axis)
                done[before] = along(np.concatenate(own[orders]).T.astype(np.float32), stacked, -axis)
        values = done[()].astype(dtype, copy=False)
        values *= of_rows * of_parts
        return values

    def space_noise(self, derivatives: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """A table (order, order, space mode) of covariances under unit noise, and each derivative's place."""
        each = [self.orders(one)[1:] for one in derivatives]
        distinct = tuple(sorted(set(each)))
        return space_noise(self.space, distinct), np.array([distinct.index(one) for one in each])

    def noise(self, derivatives: Sequence[str]) -> RowNoise:
        """For derivatives of a field that has unit noise."""
        table, places = self.space_noise(derivatives)
        weights = np.array([self.time[one.count("t")] / self.unit(one) for one in derivatives])
        return RowNoise(np.einsum("pit,qit->pqi", weights, weights), table[np.ix_(places, places)])

    def orders(self, derivative: str) -> Orders:
        return tuple(derivative.count(axis) for axis in self.units)

    def unit(self, derivative: str) -> float:
        return prod(self.units[axis] for axis in derivative)
