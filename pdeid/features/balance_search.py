"""Which terms to keep, by the score of `identify`: the χ² of what a fit leaves, plus a price for each term.

A study has so few terms that every choice of them can be fitted.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from pdeid.features.balance_columns import Terms
from pdeid.features.balance_fit import Sums
from pdeid.inference.tolerances import COMMON_PRICE, LEAST_STEADY_SYMBOL, PRICE, PRICE_PER_COEFFICIENT


class Found(NamedTuple):
    best: np.ndarray  # (movie, column)
    cost: np.ndarray
    error: np.ndarray  # the variance of a row, from noise and misfit
    significance: dict[str, np.ndarray]  # in standard errors, of each optional term


def search(sums: Sums, terms: Terms, allowed: np.ndarray, variance: np.ndarray) -> Found:
    optional = [term for term in terms.members if term != "laplacian"]
    members, further = np.array([terms.members[term] for term in optional]), np.isin(optional, terms.further)
    prices = np.where(further, PRICE, COMMON_PRICE)
    prices += PRICE_PER_COEFFICIENT * ((members & ~terms.constant).sum(axis=1) - 1)

    choices, movie = np.array(list(product([True, False], repeat=len(optional)))), np.arange(len(allowed))
    costs, fits = sums.nearest_to_zero((choices @ members | terms.members["laplacian"])[:, None] & allowed)
    lawful = _spreads_every_way(fits, terms) | ~(choices @ further)[:, None]
    closest = np.where(lawful, costs, np.inf).argmin(axis=0), movie
    error, rise = np.maximum(costs[closest] / sums.count, variance * 1e-3), (costs - costs[closest]).clip(0)
    # Where the columns hold only noise, two costs still differ by chance.
    chance = error**2 * sums.count * sums.unlikeness(np.broadcast_to(fits[closest], fits.shape), fits)
    chi_square = np.where(lawful, rise / np.sqrt(error * rise + chance + np.finfo(float).tiny), np.inf) ** 2
    best = (chi_square + (choices @ prices)[:, None]).argmin(axis=0), movie
    without = {term: chi_square[~has].min(axis=0) for term, has in zip(optional, choices.T, strict=True)}
    return Found(fits[best], costs[best], error, {term: np.sqrt(own) for term, own in without.items()})


def _spreads_every_way(fits: np.ndarray, terms: Terms) -> np.ndarray:
    """Whether the diffusion tensor is definite. If not, u_xy = 0 would do for any sum f(x) + g(y)."""
    factor = dict(zip(terms.derivatives, np.moveaxis(fits @ terms.factors, -1, 0), strict=True))
    xx, yy, xy = factor["xx"], factor["yy"], factor.get("xy", 0)
    return np.hypot(xx - yy, xy) < (1 - LEAST_STEADY_SYMBOL) / (1 + LEAST_STEADY_SYMBOL) * np.abs(xx + yy)
