"""Smooth bumps along one axis, as weights on its points."""

from math import perm

import numpy as np
from numpy.polynomial import legendre

DEGREE = 5  # The bumps are quintic B-splines,
SPAN = DEGREE + 1  # each over this many intervals between knots.
ORDERS = 7  # Derivatives 0 to 4 for equations, and two more for the errors of solvers.
_EXACT_ORDERS = 5
# The weights are exact for polynomials up to the first degree, and on a wide bump up to the second.
EXACT_DEGREES = (9, 15)
_NODES, _NODE_WEIGHTS = legendre.leggauss((DEGREE + EXACT_DEGREES[1] + 1) // 2 + 1)


def even_knots(points: int, count: int) -> np.ndarray:
    """Knots for `count` bumps, as fractional indices; for fewer if they would be under one point apart."""
    return np.linspace(0, points - 1, max(min(count, points - SPAN), 1) + SPAN)


def graded_knots(density: np.ndarray, count: int) -> np.ndarray:
    """The same, with knots as close as `density` is high. It has one entry between each pair of points."""
    intervals = len(even_knots(len(density) + 1, count)) - 1
    if intervals >= len(density):
        return even_knots(len(density) + 1, count)
    for _ in range(12):  # What would exceed a knot per point goes to the others.
        density = np.minimum(density * intervals / density.sum(), 1)
    reached = np.concatenate([[0], np.cumsum(density)])
    return np.interp(np.linspace(0, reached[-1], intervals + 1), reached, np.arange(len(reached)))


def edge_knots(points: int, count: int) -> np.ndarray:
    """The same, closer towards both ends, where the bumps fade and a boundary layer would go unseen."""
    from_end = 0.5 - np.abs((np.arange(points - 1) + 0.5) / (points - 1) - 0.5)
    return graded_knots(1 + 3 * np.exp(-from_end / 0.04), count)


def windows(knots: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last point under each bump."""
    return np.floor(knots[:-SPAN] + 1e-6).astype(int), np.ceil(knots[SPAN:] - 1e-6).astype(int)


def bumps(points: np.ndarray, knots: np.ndarray) -> np.ndarray:
    """Weights (order, bump, point) such that `weights[k, i] @ u` is the integral of bump i times u⁽ᵏ⁾.

    The trapezoid rule gets the least correction that makes it exact for polynomials, so it also serves
    uneven points and bumps only five points wide.
    """
    first, last = windows(knots)
    index = first[:, None] + np.arange((last - first).max() + 1)
    inside = index <= last[:, None]
    index = np.minimum(index, last[:, None])

    # Each bump is worked out on its own window, mapped to [−1, 1].
    middle, half = (points[last] + points[first])[:, None] / 2, (points[last] - points[first])[:, None] / 2
    at = (points[index] - middle) / half
    corners = np.interp(knots, np.arange(len(points)), points)
    corners = (np.lib.stride_tricks.sliding_window_view(corners, SPAN + 1) - middle) / half
    weights = _derivatives(corners, at) * np.gradient(points)[index] / half * inside

    # Where points crowd at one end, polynomials in a variable that spreads them evenly swing far less.
    skew = ((at * inside).sum(axis=1) / inside.sum(axis=1))[:, None] * 1.3
    skew = skew.clip(-0.8, 0.8)
    lengths = np.diff(corners)[..., None] / 2
    nodes = (corners[:, :-1, None] + lengths * (_NODES + 1)).reshape(len(first), -1)
    integrand = _derivatives(corners, nodes) * (lengths * _NODE_WEIGHTS).reshape(nodes.shape)
    # A degree near the number of points would swing between them.
    degrees = np.minimum(last - first, np.clip(0.7 * (last - first), *EXACT_DEGREES)).astype(int)
    exact = integrand.transpose(1, 0, 2) @ legendre.legvander(
        (nodes - skew) / (1 - skew * nodes), degrees.max()
    )
    possible = np.arange(degrees.max() + 1) <= degrees[:, None, None]
    polynomials = (
        legendre.legvander((at - skew) / (1 - skew * at), degrees.max()) * inside[..., None] * possible
    )
    weights = weights.transpose(1, 0, 2)
    weights += (exact - weights @ polynomials) @ np.linalg.pinv(polynomials, rcond=1e-5)

    placed = np.zeros((_EXACT_ORDERS, len(first), len(points)))
    bump, point = np.nonzero(inside)
    placed[:, bump, index[inside]] = weights[bump, :, point].T
    placed /= (-half) ** np.arange(_EXACT_ORDERS)[:, None, None]
    return np.concatenate([placed, _of_second_differences(placed[-2:], points, first, last)])


def _of_second_differences(
    weights: np.ndarray, points: np.ndarray, first: np.ndarray, last: np.ndarray
) -> np.ndarray:
    """The weights that do to u what these do to u″, and stay within each bump's window."""
    inner, bump = weights.copy(), np.arange(len(first))
    for end, step in ((first, 1), (last, -1)):
        inner[:, bump, end + step] += inner[:, bump, end]
        inner[:, bump, end] = 0
    return np.diff(np.diff(inner / np.gradient(points)) / np.diff(points), prepend=0, append=0)


def _derivatives(corners: np.ndarray, at: np.ndarray) -> np.ndarray:
    """B-splines with knots `corners` (bump, knot) and their derivatives (order, bump, place)."""
    gaps = corners[:, :, None] - corners[:, None, :] + np.eye(SPAN + 1)
    beyond = np.maximum(at[:, None, :] - corners[:, :, None], 0)
    power = beyond / gaps.prod(axis=2)[..., None]
    derivatives = np.empty((_EXACT_ORDERS, *at.shape))
    for order in reversed(range(_EXACT_ORDERS)):
        derivatives[order] = perm(DEGREE, order) * power.sum(axis=1)
        power *= beyond
    return derivatives
