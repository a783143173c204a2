"""The errors of a fit with unknown functions, and where the data measure those at all."""

from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy import linalg

from pdeid.inference.maps.regression import Regression
from pdeid.inference.maps.samples import Draw
from pdeid.inference.maps.smoothness import inverse

DRAWS = 24
# A function is measured where the data would fix a random one of this correlation length, as a share of the
# region, and of the size of the largest term: to within this share of its standard deviation.
RESOLUTION, FIXED_TO = 0.06, 0.4
SOURCE = 100.0, 0.7  # Its size and share. It needs no stirring, only test functions that reach it.
SOLVER = 0.6  # of the error of central differences, as a standard deviation: the data may be a solver's
SURELY = 1.5  # times its noise, a column is no longer noise


class Errors(NamedTuple):
    """Covariances of θ: the estimate's; the most that the data may leave a rough function; what they do."""

    covariance: np.ndarray
    allowed: np.ndarray
    left: np.ndarray


def errors_of(fit: Regression) -> Errors:
    return Errors(_covariance(fit), *_ignorance(fit))


def _covariance(fit: Regression) -> np.ndarray:
    """From the noise, from what smoothing may have hidden, and from the errors of the model and of a solver.

    Rows are not independent, nor is the noise even, so its effect is drawn.
    """
    design, scores = fit.design, []
    for n in range(DRAWS):
        draws = (
            design.copies[n]
            if n < len(design.copies)
            else [Draw(r.data, (r.seed, n)) for r in design.repeats]
        )
        scores.append(design.terms(draws, fit.theta).sum(axis=0) * fit.root @ fit.columns)
    noise = np.transpose(scores) @ scores / DRAWS + fit.noise * fit.scatter / len(design.copies)
    model_error = fit.cautious_variance - fit.level
    grid = _grid_errors(fit) * fit.root @ fit.columns
    middle = (fit.noise * noise + model_error * fit.gram + grid.T @ grid) / fit.variance**2 + fit.prior
    return fit.covariance @ (middle + fit.anchors) @ fit.covariance


def _grid_errors(fit: Regression) -> np.ndarray:
    """(order, row): how far first and second differences on the data's own grid would miss their terms."""
    design = fit.design
    terms, found = design.terms(design.data, fit.theta), np.zeros((2, len(fit.root)))
    for equation, repeat, span in design.blocks():
        rows = design.repeats[repeat]
        for place, term in enumerate(design.equations[equation]):
            if order := min(max((len(piece.axes.replace("t", "")) for piece in term), default=0), 2):
                found[order - 1, span] += SOLVER * terms[place, span] * rows.coarseness / (6 * order)
    return found


def _ignorance(fit: Regression) -> tuple[np.ndarray, np.ndarray]:
    """For functions with no more smoothness than RESOLUTION.

    The chosen smoothness will not do for this: it makes a map that is level where seen certain elsewhere too.
    """
    blocks, shares = [], []
    for name, spline in fit.design.splines.items():
        gaps = [np.subtract.outer(*[np.arange(k.count_) / (k.count_ - k.degree)] * 2) for k in spline.knots]
        kernels = [np.exp(-((gap / RESOLUTION) ** 2) / 2) + 0.02 * (gap == 0) for gap in gaps]
        size, share = (1, FIXED_TO) if name in fit.design.stirred else SOURCE
        blocks.append(reduce(np.kron, kernels, np.array([[(size * fit.sizes[name]) ** 2]])))
        shares.append(share)
    information = fit.information(SURELY * fit.noise) / fit.variance
    after = inverse(information + inverse(linalg.block_diag(*blocks)) + fit.anchors)
    return linalg.block_diag(*(share**2 * block for share, block in zip(shares, blocks, strict=True))), after
