"""The sixth family: which combination of the terms comes nearest to zero, in the weak form."""

import numpy as np

from pdeid.equations import TERMS
from pdeid.features.balance_fit import COLUMNS, MEMBERS, column_sizes, columns_of, weighted_sums
from pdeid.features.family import Family, Movies
from pdeid.inference.tolerances import MARGIN, NOISE_ERROR
from pdeid.preparation.gaps import filled
from pdeid.preparation.movie import along
from pdeid.preparation.noise import ROUNDING, probes
from pdeid.weak_form.basis import Basis
from pdeid.weak_form.bumps import graded_knots
from pdeid.weak_form.modes import reach, space_modes, time_modes, whole
from pdeid.weak_form.rows import STANDS_OUT, long_wave_variance, standing_out

TIME_BUMPS = 10
# Holes need narrower bumps, which cost more: the first count that leaves whole ones all over is taken.
SPACE_BUMPS = (7, 10, 15, 24)
ENOUGH_BUMPS = 30

FEATURES = {
    "u_tt_share": "The size of e·u_tt, as a share of all four terms' sizes.",
    "u_t_share": "The size of d·u_t, as a share of all four terms' sizes.",
    "laplacian_share": "The size of c∇²u, as a share of all four terms' sizes.",
    "convection_share": "The size of B·∇u, as a share of all four terms' sizes.",
    "u_tt_significance": "By how many standard errors the fit worsens without u_tt, as z/(z + 10).",
    "u_t_significance": "The same without u_t, as z/(z + 10).",
    "convection_significance": "The same without B·∇u, as z/(z + 10).",
    "peclet": "The Péclet number |B|·L/c, as Pe/(Pe + 4).",
    "change": "Whether anything changes in time beyond the noise, from 0 to 1.",
    "pattern": "Whether anything varies in space beyond the noise, from 0 to 1.",
    "misfit": "What the terms leave unexplained beyond the noise, as a share of all their sizes.",
}


def measure(movies: Movies) -> np.ndarray:
    values = movies.values
    side = np.sqrt(np.ptp(movies.x) * np.ptp(movies.y))
    x, y = (movies.x - movies.x[0]) / side, (movies.y - movies.y[0]) / side
    t = (movies.t - movies.t[0]) / (np.ptp(movies.t) or 1)
    # A sum over the frames finds the movies with gaps in one fast pass.
    gappy = np.isnan(np.ones(len(t), np.float32) @ values.reshape(*values.shape[:2], -1)).any(axis=1)
    features = np.zeros((len(values), len(FEATURES)))
    if not gappy.all():
        complete = values[~gappy] if gappy.any() else values
        features[~gappy] = _measured(complete, np.ones(values.shape[2:], bool), t, x, y)
    for sample in np.flatnonzero(gappy):
        shown = ~np.isnan(values[sample]).all(axis=(1, 2))
        if shown.any():
            movie = values[sample, shown]
            valid = ~np.isnan(movie).any(axis=0)
            # A small hole may be an obstacle, so gaps are bridged only if they leave too few bumps.
            if whole(valid, (SPACE_BUMPS[-1],) * 2).sum() < ENOUGH_BUMPS:
                movie = filled(movie, (x, y), boldly=True)
                valid = ~np.isnan(movie).any(axis=0)
            features[sample] = _measured(np.where(valid, movie, 0)[None], valid, t[shown], x, y)
    return features


def _measured(
    values: np.ndarray, valid: np.ndarray, t: np.ndarray, x: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The features of movies that share a mask; zeros if no bump fits inside it."""
    *wider, narrowest = [(count, count) for count in SPACE_BUMPS]
    if not (most := reach(valid, narrowest)):
        return np.zeros((len(values), len(FEATURES)))
    serving = (c for c in wider if whole(valid, c).sum() >= ENOUGH_BUMPS and reach(valid, c) > 0.85 * most)
    # The knots crowd at the start, where a field that settles early does all its changing.
    knots = graded_knots(1 / (np.linspace(0, 1, len(t))[1:] + 0.02), TIME_BUMPS) if len(t) > 1 else t
    modes = space_modes((x, y), valid, next(serving, narrowest))
    basis = Basis(time_modes(t, knots), modes, dict.fromkeys("txy", 1.0))

    columns, noise = columns_of(basis, values)
    ends = values[:, [0, len(t) // 2, -1]][..., valid]
    level = np.abs(ends).max(axis=(1, 2)).astype(float)
    flicker = along(probes(t).astype(values.dtype), values, -3)
    variance = np.maximum(long_wave_variance(basis, flicker) * (len(t) > 1), (ROUNDING * level) ** 2 + 1e-60)
    shown = [list(COLUMNS).index(name) for name in ("d", "bx", "by")]
    changed, *slopes = standing_out(columns[:, shown], noise.of_each()[shown], variance[:, None]).clip(0).T
    moving = changed > STANDS_OUT
    allowed = moving[:, None] | ~(MEMBERS["u_tt"] | MEMBERS["u_t"])
    sums = weighted_sums(columns, noise, variance, allowed)

    # Each term is dropped in turn, and stays out if that costs nothing: u_tt first, as the least certain.
    cost, best = sums.nearest_to_zero(allowed)
    error = np.maximum(cost / sums.count, variance * 1e-3)
    z = np.zeros((len(values), len(TERMS)))
    for place, term in enumerate(TERMS):
        simpler_cost, simpler = sums.nearest_to_zero(allowed & ~MEMBERS[term])
        # Where the columns hold only noise, the two costs still differ by chance.
        rise, chance = (
            np.maximum(simpler_cost - cost, 0),
            error**2 * sums.count * sums.unlikeness(best, simpler),
        )
        z[:, place] = rise / np.sqrt(error * rise + chance + np.finfo(float).tiny)
        out = z[:, place] ** 2 < MARGIN
        allowed = allowed & ~(out[:, None] & MEMBERS[term])
        cost, best = np.where(out, simpler_cost, cost), np.where(out[:, None], simpler, best)

    sizes = column_sizes(sums.gram - (sums.count * np.minimum(error, variance))[:, None, None] * sums.scatter)
    terms = np.sqrt((best * sizes) ** 2 @ np.transpose(list(MEMBERS.values())))
    shares = _ratio(terms, terms.sum(axis=1, keepdims=True))
    flow, diffusion = (np.linalg.norm(best[:, MEMBERS[key]], axis=1) for key in ("convection", "diffusion"))
    peclet = _ratio(flow, flow + 4 * diffusion)
    beyond_noise = np.column_stack([changed, np.maximum(*slopes)]) ** 2
    left = np.sqrt((cost - (1 + NOISE_ERROR) * sums.count * variance).clip(0))
    misfit = _ratio(left, left + terms.sum(axis=1))
    features = np.column_stack([shares, z / (z + 10), peclet, beyond_noise / (beyond_noise + 100), misfit])
    return features * (moving | (np.ptp(ends, axis=(1, 2)) > 0))[:, None]


def _ratio(part: np.ndarray, of: np.ndarray) -> np.ndarray:
    return part / np.where(of > 0, of, np.inf)


BALANCE = Family(
    name="balance",
    about="Each term's share of the balance, found by integrating the movie against smooth bumps.",
    features=FEATURES,
    measure=measure,
    # A tree takes any feature that separates the training equations, so each gets just one that transfers.
    feeds={"u_tt": ("u_tt_share",), "u_t": ("change",), "damping": ("u_t_share",), "convection": ("peclet",)},
)
