"""The sixth family: which combination of the terms comes nearest to zero, in the weak form."""

import numpy as np

from pdeid.features.family import Family, Movies
from pdeid.preparation.gaps import filled
from pdeid.weak_form.bumps import graded_knots
from pdeid.weak_form.columns import FAMILY, Basis
from pdeid.weak_form.fit import nearest_to_zero, separation, unlikeness
from pdeid.weak_form.modes import reach, space_modes, time_modes, whole
from pdeid.weak_form.rows import ROUNDING, STANDS_OUT, evenly, standing_out, suited
from pdeid.weak_form.shares import PARTS, column_sizes, term_sizes

TIME_BUMPS = 10
# Holes need narrower bumps, which cost more: the first count that leaves whole ones all over is taken.
SPACE_BUMPS = (7, 10, 15, 24)
ENOUGH_BUMPS = 30
SIGNIFICANT = 3.0
_MEMBERS = PARTS[[0, 1, 3]] > 0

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
    basis = Basis(time_modes(t, knots), space_modes(x, y, valid, next(serving, narrowest)))

    columns, noise = basis.columns(values, FAMILY), basis.noise(FAMILY)
    ends = values[:, [0, len(t) // 2, -1]][..., valid]
    level = np.abs(ends).max(axis=(1, 2)).astype(float)
    variance = np.maximum(basis.noise_variance(values) * (len(t) > 1), (ROUNDING * level) ** 2 + 1e-60)
    changed = standing_out(columns[:, 1], noise.of_each()[1], variance).clip(0)
    moving = changed > STANDS_OUT
    allowed = moving[:, None] | ~(_MEMBERS[0] | _MEMBERS[1])
    rows, unit = evenly(columns, noise, variance, allowed)
    rows = suited(rows, unit, nearest_to_zero(*rows.sums(columns, noise), allowed)[1], noise)
    gram, scatter = rows.sums(columns, noise)

    # Each term is dropped in turn, and stays out if that costs nothing: u_tt first, as the least certain.
    cost, best = nearest_to_zero(gram, scatter, allowed)
    error = np.maximum(cost / rows.count, variance * 1e-3)
    z = np.zeros((len(values), len(_MEMBERS)))
    for term, members in enumerate(_MEMBERS):
        simpler_cost, simpler = nearest_to_zero(gram, scatter, allowed & ~members)
        chance = error**2 * rows.count * unlikeness(best, simpler, scatter)
        z[:, term] = separation(simpler_cost - cost, error, chance)
        out = z[:, term] < SIGNIFICANT
        allowed = allowed & ~(out[:, None] & members)
        cost, best = np.where(out, simpler_cost, cost), np.where(out[:, None], simpler, best)

    sizes = column_sizes(gram - (rows.count * np.minimum(error, variance))[:, None, None] * scatter)
    terms = term_sizes(best, sizes)
    shares = _ratio(terms, terms.sum(axis=1, keepdims=True))
    flow = np.hypot(best[:, 3], best[:, 4])
    peclet = _ratio(flow, flow + 4 * np.abs(best[:, 2]))
    features = np.column_stack([shares, z / (z + 10), peclet, changed**2 / (changed**2 + 100)])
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
