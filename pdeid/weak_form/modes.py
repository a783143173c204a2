"""Bumps mixed into test functions, from the smoothest to the roughest.

They are the modes of a clamped beam along each axis or, where there are gaps, of a clamped plate shaped like
the valid region. White noise gives each an almost independent error, and a smooth field gathers in the first
few. So weights on the modes do the work of choosing a width for the bumps.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from itertools import product
from math import prod

import numpy as np
from numpy.typing import ArrayLike

from pdeid.preparation.movie import along, along_each
from pdeid.preparation.noise import Correlation
from pdeid.weak_form.bumps import ORDERS, bumps, edge_knots, windows

MOST_PLATE_MODES = {1: 200, 2: 400, 3: 200}
# What makes a mode rough: the weight of each order of derivative. Modes suit an equation of that order.
Energy = tuple[tuple[int, float], ...]
BENDING: Energy = ((2, 1.0),)
Orders = tuple[int, ...]  # of a derivative, along each axis of space


@dataclass(frozen=True, eq=False)
class SpaceModes:
    """Along each axis, weights (order, function, point). Modes are sums of the functions' products."""

    weights: list[np.ndarray]
    grams: list[np.ndarray]  # (order, order, function, function): the covariance that the noise gives
    mix: np.ndarray  # (product, mode) or, where each mode is one product, its index
    colouring: list[np.ndarray]  # along each axis; empty if the noise is white

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(weights.shape[1] for weights in self.weights)

    def mixed(self, products: np.ndarray) -> np.ndarray:
        """(..., mode) from (..., *shape)."""
        flat = products.reshape(*products.shape[: -len(self.weights)], -1)
        return flat[..., self.mix] if self.mix.ndim == 1 else along(self.mix.T, flat, -1)

    def unmixed(self, modes: np.ndarray) -> np.ndarray:
        """The transpose of `mixed`."""
        if self.mix.ndim == 2:
            return (modes @ self.mix.T).reshape(*modes.shape[:-1], *self.shape)
        flat = np.zeros((*modes.shape[:-1], prod(self.shape)))
        flat[..., self.mix] = modes
        return flat.reshape(*modes.shape[:-1], *self.shape)


def time_modes(t: np.ndarray, knots: np.ndarray, energy: Energy = BENDING) -> np.ndarray:
    """Weights (order, mode, frame)."""
    return _time_modes(t.tobytes(), knots.tobytes(), energy)


def with_one_mean(weights: np.ndarray) -> np.ndarray:
    """Time modes of which only the first has a mean, so that a fixed pattern reaches no other."""
    turned = np.linalg.qr(weights[0].sum(axis=1)[:, None], mode="complete")[0].T @ weights
    rest = turned[:, 1:]
    turned[:, 1:] = np.linalg.eigh(rest[2] @ rest[2].T)[1].T @ rest
    return turned


def space_modes(
    points: Sequence[np.ndarray],
    valid: np.ndarray,
    counts: Sequence[int],
    correlation: Correlation = (),
    energy: Energy = BENDING,
) -> SpaceModes:
    """Modes from up to `counts` bumps along each axis, of which some must be `whole`."""
    keys = tuple(own.tobytes() for own in points)
    return _space_modes(keys, whole(valid, counts).tobytes(), tuple(counts), correlation, energy)


@lru_cache(maxsize=16)
def space_noise(modes: SpaceModes, derivatives: tuple[Orders, ...]) -> np.ndarray:
    """How unit noise makes these derivatives covary: (derivative, derivative, mode)."""
    orders = np.array(derivatives).T
    if modes.mix.ndim == 1:
        functions = np.unravel_index(modes.mix, modes.shape)
        factors = (
            np.einsum("abff->abf", gram)[np.ix_(own, own)][..., function]
            for gram, own, function in zip(modes.grams, orders, functions, strict=True)
        )
        return reduce(np.multiply, factors)
    # For a mode with coefficients M, it is Σ (X M) ∘ (M Yᵀ): X acts along the first axis, Y along the rest.
    grid = modes.mix.T.reshape(-1, *modes.shape)
    sides, places = list[np.ndarray](), []
    for part in (orders[:1], orders[1:]):
        distinct, place = (
            np.unique(part.T, axis=0, return_inverse=True) if len(part) else ([()], 0 * orders[0])
        )
        products = []
        for one, other in product(distinct, repeat=2):
            applied = grid
            for axis, (a, b) in enumerate(zip(one, other, strict=True), len(sides)):
                gram = modes.grams[axis][a, b]
                applied = along(gram if sides else gram.T, applied, axis - len(modes.shape))
            products.append(applied.reshape(len(grid), -1))
        sides.append(np.stack(products, axis=1))
        places.append(place[:, None] * len(distinct) + place)
    return np.moveaxis((sides[0] @ sides[1].swapaxes(1, 2))[:, places[0], places[1]], 0, -1)


def whole(valid: np.ndarray, counts: Sequence[int]) -> np.ndarray:
    """Which products of bumps lie wholly on `valid` points."""
    return along_each(list(map(_covers, valid.shape, counts)), (~valid).astype(np.float32)) == 0


def reach(valid: np.ndarray, counts: Sequence[int]) -> int:
    """How many points lie under a whole bump."""
    covers = [own.T for own in map(_covers, valid.shape, counts)]
    return int(np.count_nonzero(along_each(covers, whole(valid, counts).astype(np.float32))))


def colouring(lags: tuple[float, ...], points: int) -> np.ndarray:
    """The matrix that turns white noise into noise with these correlations, and as strong at long waves."""
    index = np.arange(points)
    powers, waves = np.linalg.eigh(np.pad([1, *lags], (0, points))[np.abs(index[:, None] - index)])
    # Short waves keep some noise, since a few lags measure theirs poorly.
    return waves * np.sqrt((powers / powers[-1]).clip(0.03)) @ waves.T


@lru_cache(maxsize=64)
def _covers(points: int, count: int) -> np.ndarray:
    first, last = windows(edge_knots(points, count))
    index = np.arange(points)
    return ((first[:, None] <= index) & (index <= last[:, None])).astype(np.float32)


@lru_cache(maxsize=16)
def _time_modes(t_bytes: bytes, knots_bytes: bytes, energy: Energy) -> np.ndarray:
    t = np.frombuffer(t_bytes)
    if len(t) == 1:  # A snapshot, whose derivatives are zero.
        return np.eye(ORDERS, 1)[..., None]
    weights = _bumps(t_bytes, knots_bytes)
    return (
        _smoothest_first(weights[0] @ weights[0].T, sum(w * weights[n] @ weights[n].T for n, w in energy)).T
        @ weights
    )


@lru_cache(maxsize=32)
def _bumps(points_bytes: bytes, knots_bytes: bytes) -> np.ndarray:
    return bumps(np.frombuffer(points_bytes), np.frombuffer(knots_bytes))


@lru_cache(maxsize=16)
def _space_modes(
    points: tuple[bytes, ...],
    whole_bytes: bytes,
    counts: tuple[int, ...],
    correlation: Correlation,
    energy: Energy,
) -> SpaceModes:
    weights = [
        _bumps(own, edge_knots(len(own) // 8, n).tobytes()) for own, n in zip(points, counts, strict=True)
    ]
    colours = [colouring(lags, own.shape[-1]) for lags, own in zip(correlation, weights, strict=False)]
    felt = [own @ colour for own, colour in zip(weights, colours, strict=True)] if colours else weights
    grams = [own[:, None] @ own.swapaxes(1, 2) for own in felt]
    used = np.frombuffer(whole_bytes, bool)
    if used.all():
        turns = [_smoothest_first(gram[0, 0], sum(w * gram[n, n] for n, w in energy)) for gram in grams]
        weights = [turn.T @ own for turn, own in zip(turns, weights, strict=True)]
        grams = [turn.T @ gram @ turn for turn, gram in zip(turns, grams, strict=True)]
        curvature = reduce(np.add.outer, [np.sqrt(np.diag(gram[2, 2])) for gram in grams])
        return SpaceModes(weights, grams, np.argsort(curvature.round(6), axis=None, kind="stable"), colours)

    places = np.unravel_index(np.flatnonzero(used), [own.shape[1] for own in weights])

    def of_products(factors: Sequence[np.ndarray]) -> np.ndarray:
        return reduce(
            np.multiply, (own[np.ix_(place, place)] for own, place in zip(factors, places, strict=True))
        )

    def in_turn(order: int, axis: int, other: int) -> np.ndarray:
        return of_products([gram[order * (a == axis), order * (a == other)] for a, gram in enumerate(grams)])

    # The square of Σ ∂ⁿ/∂xⁿ, which for n = 2 is a plate's bending.
    axes = range(len(grams))
    roughness = sum(w * in_turn(n, axis, other) for n, w in energy for axis in axes for other in axes)
    mix = np.zeros((len(used), min(len(places[0]), MOST_PLATE_MODES[len(grams)])))
    mix[used] = _smoothest_first(in_turn(0, 0, 0), roughness)[:, : mix.shape[1]]
    return SpaceModes(weights, grams, mix, colours)


def _smoothest_first(mass: np.ndarray, roughness: ArrayLike) -> np.ndarray:
    """Combinations (bump, mode) of unit mass, in order of their roughness."""
    whiten = np.linalg.inv(np.linalg.cholesky(mass))
    return whiten.T @ np.linalg.eigh(whiten @ np.asarray(roughness) @ whiten.T)[1]
