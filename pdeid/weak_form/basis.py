"""The test functions of a movie, every time mode times every space mode, and integrals against them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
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
        dimensions = len(self.space.weights)

        @cache
        def contracted(orders: Orders) -> np.ndarray:
            """Over time, and then over the last few axes."""
            if len(orders) == 1:
                weights, axis, source = self.time[orders[0]], -1 - dimensions, values
            else:
                axis = 1 - len(orders)
                weights, source = self.space.weights[axis][orders[1]], contracted(orders[:1] + orders[2:])
            weights = weights.sum(axis=1, keepdims=True) if source.shape[axis] == 1 else weights
            return along(weights.astype(source.dtype), source, axis).astype(dtype, copy=False)

        products = [contracted(self.orders(one)) / self.unit(one) for one in derivatives]
        contracted.cache_clear()  # It refers to itself, so it would wait for the garbage collector.
        return self.space.mixed(np.stack(products, axis=-2 - dimensions))

    def in_space(self, values: np.ndarray, derivative: str) -> np.ndarray:
        """The integrals over space alone: (frame, space mode) from (frame, *space)."""
        weights = [own[n] for own, n in zip(self.space.weights, self.orders(derivative)[1:], strict=True)]
        return self.space.mixed(along_each(weights, values).astype(float)) / self.unit(derivative)

    def synthesis(self, rows: np.ndarray, factors: Mapping[str, float]) -> np.ndarray:
        """The transpose of a sum of `integrals`: (..., t, *space) from (..., time mode, space mode)."""
        products = self.space.unmixed(rows)
        in_space: dict[int, np.ndarray | float] = defaultdict(float)
        for derivative, factor in factors.items():
            order, *orders = self.orders(derivative)
            weights = [own[n].T for own, n in zip(self.space.weights, orders, strict=True)]
            in_space[order] += along_each(weights, products * (factor / self.unit(derivative)))
        axis = -1 - len(self.space.weights)
        stacked = np.concatenate(list(in_space.values()), axis=axis)
        # Single precision would overflow in some units.
        size = np.abs(stacked).max() or 1.0
        in_time = np.vstack([self.time[order] for order in in_space]).T.astype(np.float32)
        return along(in_time, (stacked / size).astype(np.float32), axis) * np.float64(size)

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
