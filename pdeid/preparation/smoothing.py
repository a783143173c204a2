"""Derivatives point by point, and a smooth guide, for terms that the weak form cannot take whole."""

from functools import lru_cache
from math import factorial, prod

import numpy as np

from pdeid.preparation.movie import Movie, along_each

STENCIL = 9
CUT_OFFS = (24, 12, 8, 5.5, 4, 3, 2.2, 1.6)  # to try, as multiples of the finest strong detail's wavenumber


def differences(points: np.ndarray, order: int) -> np.ndarray:
    """The matrix of finite differences of high accuracy, on any points."""
    if not order:
        return np.eye(len(points))
    width = min(STENCIL, len(points))
    index = (np.arange(len(points)) - width // 2).clip(0, len(points) - width)[:, None] + np.arange(width)
    offsets = points[index] - points[:, None]
    reach = np.abs(offsets).max(axis=1, keepdims=True)
    stencils = np.linalg.inv((offsets / reach)[..., None] ** np.arange(width))[:, order]
    matrix = np.zeros((len(points), len(points)))
    np.put_along_axis(matrix, index, stencils * factorial(order) / reach**order, axis=1)
    return matrix


def continued(values: np.ndarray, valid: np.ndarray) -> np.ndarray:
    """With each gap at the value of the nearest valid point."""
    if valid.all():
        return values
    from scipy.ndimage import distance_transform_edt

    return values[(slice(None), *distance_transform_edt(~valid, return_distances=False, return_indices=True))]


def smoothers(movie: Movie, values: np.ndarray, variance: float) -> list[np.ndarray]:
    """A Whittaker smoother along each axis, as strong as Stein's estimate of its error favours.

    The noise counts half, since its effect is corrected afterwards and that of lost detail is not.
    """
    best, least = [np.eye(len(own)) for own in movie.points.values()], variance
    for cut_off in CUT_OFFS:
        matrices = [
            _whittaker(((own - own[0]) / (np.ptp(own) or 1)).tobytes(), cut_off * max(movie.waves[axis], 1.5))
            for axis, own in movie.points.items()
        ]
        kept = prod(float(np.trace(matrix)) / len(matrix) for matrix in matrices)
        removed = float(np.mean((along_each(matrices, values) - values)[:, movie.valid] ** 2))
        squared = prod(float(np.sum(matrix**2)) / len(matrix) for matrix in matrices)
        if (risk := removed - variance * (1 - 2 * kept + squared / 2)) >= least:
            break
        best, least = matrices, risk
    return best


def _whittaker(points: bytes, waves: float) -> np.ndarray:
    roughness, modes = _modes(points)
    return modes / (1 + roughness / (2 * np.pi * waves) ** 6) @ modes.T


@lru_cache(maxsize=16)
def _modes(points_bytes: bytes) -> tuple[np.ndarray, np.ndarray]:
    points = np.frombuffer(points_bytes)
    third = np.eye(len(points))
    for order in (1, 2, 3):
        third = np.diff(third, axis=0) * order / (points[order:] - points[:-order])[:, None]
    _, sizes, modes = np.linalg.svd(third) if third.size else (None, np.empty(0), np.eye(len(points)))
    return np.pad(sizes**2, (0, len(points) - len(sizes))), modes.T
