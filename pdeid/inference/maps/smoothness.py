"""How smooth each unknown function is, place by place, as the data say.

The differences of a spline's coefficients have normal priors. Their variances are those under which the
estimate is as rough as expected (MacKay's rule for the evidence). Each is set from its own neighbourhood, so
a map can be level in one place and keep an edge in another.
"""

from functools import lru_cache, reduce

import numpy as np
from scipy import linalg, ndimage, sparse

ORDERS = (1, 4)  # of the differences: one for level ground and its edges, and one for gentle hills
NEIGHBOURHOOD = 1.5  # in knots
POOLING = 0.3  # the degrees of freedom that the whole map counts for in each neighbourhood
LARGEST_STEP = 30.0
FIRST = 0.05
STIFFEST = 1e-5  # the least difference, as a share of the function's size


class Smoothness:
    """For a spline of this `shape`, whose term would be the largest if its values were of this `size`."""

    def __init__(self, shape: tuple[int, ...], size: float) -> None:
        self.shape, self.size = shape, size
        self.differences = [_differences(shape, order) for order in ORDERS]
        self.weights = [np.full(np.prod(shape), (FIRST * size) ** -2.0) for _ in ORDERS]

    def precision(self) -> np.ndarray:
        each = zip(self.differences, self.weights, strict=True)
        return np.sum([(d.T @ (d * weights[cells, None])).toarray() for (d, cells), weights in each], axis=0)

    def update(self, coefficients: np.ndarray, precision: np.ndarray, unseen: np.ndarray) -> None:
        """`unseen` is the prior's covariance less that which the estimate is expected to have."""
        # No difference feels the mean, so any variance will do for it.
        expected = inverse(precision + np.diag(precision).min() / len(precision)) - unseen
        for place, (d, cells) in enumerate(self.differences):
            weights = self.weights[place]
            degrees = np.bincount(cells, d.multiply(d @ expected).sum(axis=1).clip(0), len(weights)) * weights
            squares = np.bincount(cells, (d @ coefficients) ** 2, len(weights))
            pooled = squares.sum() / (degrees.sum() + 1e-12)
            variances = (self._near(squares) + POOLING * pooled) / (self._near(degrees) + POOLING)
            variances = variances.clip(1 / LARGEST_STEP / weights, LARGEST_STEP / weights)
            self.weights[place] = 1 / variances.clip((STIFFEST * self.size) ** 2, (30 * self.size) ** 2)

    def _near(self, values: np.ndarray) -> np.ndarray:
        smooth = ndimage.gaussian_filter(values.reshape(self.shape), NEIGHBOURHOOD, mode="constant")
        return smooth.ravel() * (np.sqrt(2 * np.pi) * NEIGHBOURHOOD) ** len(self.shape)


def inverse(matrix: np.ndarray) -> np.ndarray:
    """Of a positive definite matrix, whatever the units of its rows."""
    scale = 1 / np.sqrt(np.diag(matrix) + 1e-300)
    unit = matrix * scale * scale[:, None] + 1e-12 * np.eye(len(matrix))
    lower = np.tril(
        linalg.lapack.dpotri(linalg.cholesky(unit, lower=True, check_finite=False), lower=True)[0]
    )
    return (lower + np.tril(lower, -1).T) * scale * scale[:, None]


@lru_cache(maxsize=32)
def _differences(shape: tuple[int, ...], order: int) -> tuple[sparse.csr_array, np.ndarray]:
    """Along every axis, and the coefficient that each lies at."""
    matrices, cells, index = [], [], np.arange(np.prod(shape)).reshape(shape)
    for axis, count in enumerate(shape):
        factors = [np.diff(np.eye(n), order * (other == axis), axis=0) for other, n in enumerate(shape)]
        matrices.append(reduce(sparse.kron, map(sparse.csr_array, factors)))
        cells.append(index.take(np.arange(count - order) + (order + axis % 2) // 2, axis).ravel())
    return sparse.csr_array(sparse.vstack(matrices)), np.concatenate(cells)
