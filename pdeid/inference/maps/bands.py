"""The errors of a fit with unknown functions, and where the data measure those at all."""

from functools import reduce

import numpy as np
from scipy import linalg

from pdeid.inference import tolerances
from pdeid.inference.maps.regression import Regression
from pdeid.inference.maps.samples import Draw
from pdeid.inference.maps.smoothness import inverse

DRAWS = 24
# A function is measured where the data would fix a random one of this correlation length, as a share of the
# region, and of the size of the largest term: to within this share of its standard deviation.
RESOLUTION, FIXED_TO = 0.06, 0.4
SURELY = 1.5  # times its noise, a column is no longer noise


def covariance_of(fit: Regression) -> np.ndarray:
    """Of θ: from the noise, from what smoothing may have hidden, and from the model's own error.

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
    model_error = (
        max(fit.unseen_excess, (tolerances.LEAST_MISFIT * fit.largest) ** 2) / tolerances.MISFIT_DEGREES
    )
    middle = (fit.noise * noise + model_error * fit.gram) / fit.variance**2 + fit.prior
    return fit.covariance @ (middle + fit.anchors) @ fit.covariance


def ignorance_of(fit: Regression) -> tuple[np.ndarray, np.ndarray]:
    """The covariance of θ before and after the data, for functions with no more smoothness than RESOLUTION.

    The chosen smoothness will not do for this: it makes a map that is level where seen certain elsewhere too.
    """
    blocks = []
    for name, spline in fit.design.splines.items():
        gaps = [np.subtract.outer(*[np.arange(k.count_) / (k.count_ - k.degree)] * 2) for k in spline.knots]
        kernels = [np.exp(-((gap / RESOLUTION) ** 2) / 2) + 0.02 * (gap == 0) for gap in gaps]
        blocks.append(reduce(np.kron, kernels, np.array([[fit.sizes[name] ** 2]])))
    before = linalg.block_diag(*blocks)
    return before, inverse(fit.information(SURELY * fit.noise) / fit.variance + inverse(before) + fit.anchors)
