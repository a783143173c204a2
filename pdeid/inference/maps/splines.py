"""An unknown function as a product of B-splines. A number is the one that has no axes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.interpolate import BSpline

from pdeid.equations.expression import Call
from pdeid.preparation.movie import along_each
from pdeid.weak_form.system import WeakForm

POINTS_PER_KNOT = 2.5  # at least, or the test functions could not integrate the splines
NOISE_PER_KNOT = 6  # standard deviations, at least: noise blurs a curve, and its bias is undone for a cubic
MOST_PER_AXIS = 100
MOST_PER_CURVE = 16


class Knots(NamedTuple):
    """`count` evenly spaced B-splines over an interval. They sum to one."""

    low: float
    high: float
    count_: int
    degree: int

    def splines(self) -> BSpline:
        steps = np.arange(-self.degree, self.count_ + 1) / (self.count_ - self.degree)
        return BSpline(self.low + steps * (self.high - self.low), np.eye(self.count_), self.degree)

    def at(self, points: np.ndarray, order: int = 0) -> np.ndarray:
        """Their derivatives (point, spline). Order −1 gives antiderivatives."""
        return _at(self, np.asarray(points, float).tobytes(), order)


@lru_cache(maxsize=128)
def _at(knots: Knots, points: bytes, order: int) -> np.ndarray:
    splines = knots.splines()
    return (splines.antiderivative() if order < 0 else splines)(np.frombuffer(points), max(order, 0))


@dataclass(frozen=True)
class Spline:
    """Over some axes or, for a curve, over one standardised field."""

    over: tuple[str, ...] = ()
    knots: tuple[Knots, ...] = ()

    @classmethod
    def of(cls, unknown: Call, forms: Sequence[WeakForm], budget: float, degree: int) -> "Spline":
        """With about `budget` coefficients, or as many as the movies resolve."""
        over = tuple(sorted(map(str, unknown.arguments)))
        movies = [form.movie for form in forms]
        if (name := over[0]) in movies[0].values:
            values = [movie.values[name][:, movie.valid] for movie in movies]
            low, high = float(min(map(np.min, values))), float(max(map(np.max, values)))
            blur = NOISE_PER_KNOT * max(form.noise[name].point for form in forms) ** 0.5
            count = min(np.sqrt(budget), MOST_PER_CURVE, (high - low) / blur + degree)
            return cls(over, (Knots(low, high, max(round(count), degree + 1), degree),))
        ends = [np.concatenate([movie.points[axis] for movie in movies]) for axis in over]
        most = np.array([max(len(movie.points[axis]) for movie in movies) for axis in over]) / POINTS_PER_KNOT
        wanted = budget ** (1 if len(over) > 1 else 0.7)
        counts = np.minimum(most + degree, MOST_PER_AXIS).astype(float)
        counts = np.maximum(counts * min(1, (wanted / counts.prod()) ** (1 / len(over))), degree + 1)
        each = zip(ends, counts.round().astype(int).tolist(), strict=True)
        return cls(over, tuple(Knots(float(own.min()), float(own.max()), n, degree) for own, n in each))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(knots.count_ for knots in self.knots)

    @property
    def size(self) -> int:
        return prod(self.shape)

    def along(self, axis: str, points: np.ndarray, axes: str = "") -> np.ndarray:
        """Its splines (point, spline) on one axis, for the derivative along `axes`. [[1]] if it is level."""
        if axis not in self.over:
            return np.ones((1, 1))
        return self.knots[self.over.index(axis)].at(points, axes.count(axis))

    def values(
        self, coefficients: np.ndarray, points: Mapping[str, np.ndarray], axes: str = ""
    ) -> np.ndarray:
        """(..., *points) from (..., coefficient), with length one where it is level."""
        matrices = [self.along(axis, own, axes) for axis, own in points.items()]
        grid = coefficients.reshape(*coefficients.shape[:-1], *(one.shape[1] for one in matrices))
        return along_each(matrices, grid)

    def variances(self, covariance: np.ndarray, points: Mapping[str, np.ndarray]) -> np.ndarray:
        """Of its values on its own axes, from the coefficients' covariance."""
        products, pairs = [], []
        for axis, knots in zip(self.over, self.knots, strict=True):
            # Only splines that overlap have a product.
            near = np.nonzero(np.abs(np.subtract.outer(*[np.arange(knots.count_)] * 2)) <= knots.degree)
            splines = knots.at(points[axis])
            products.append(splines[:, near[0]] * splines[:, near[1]])
            pairs.append(near)
        index = [own for side in zip(*pairs, strict=True) for own in np.ix_(*side)]
        return along_each(products, covariance.reshape(self.shape * 2)[tuple(index)])

    def taken_from(self, other: "Spline", coefficients: np.ndarray) -> np.ndarray:
        """The coefficients that come nearest to another spline's function."""
        matrices = []
        for own, theirs in zip(self.knots, other.knots, strict=True):
            points = np.linspace(own.low, own.high, 3 * own.count_)
            matrices.append(np.linalg.lstsq(own.at(points), theirs.at(points))[0])
        return along_each(matrices, coefficients.reshape(other.shape)).ravel()
