"""The combination of some columns that is nearest to zero, measured against its own noise.

Every column is noisy, so no term is singled out as the left-hand side: the coefficients θ minimise
θᵀGθ / θᵀSθ, with G the columns' weighted products and S their noise's (errors in variables). Each row is
weighted by the inverse of the variance that θ gives it, so weights and coefficients take turns.
"""

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.columns import Columns
from pdeid.inference.problem import Problem
from pdeid.inference.solution import Solution, excess_of, row_variance

WIDEST = 100.0  # A vague prior on every term, in largest terms.
_ROUNDING = 1e-12  # of a product of two columns


def solve(
    problem: Problem, span: np.ndarray, start: np.ndarray | Solution, share: float, rounds: int = 3
) -> Solution:
    """The best sum of the columns of `span` (term, …), from the coefficients `start`.

    No error of a solver is allowed to be more than about `share` of the largest term.
    """
    present = np.abs(span).sum(axis=1) > 0
    allowed = np.flatnonzero(
        (problem.spreads @ present > 0) & (present[problem.curvatures > 0].any() | ~problem.diffusive)
    )
    errors = problem.errors[:, allowed]
    used = present | np.abs(errors).any(axis=1)
    rows = Columns(problem, np.flatnonzero(used))
    span, errors, spreads, noise = span[used], errors[used], problem.spreads[allowed][:, used], problem.noise
    own, added = (
        (start.own[used], start.errors[allowed])
        if isinstance(start, Solution)
        else (start[used], np.zeros(len(allowed)))
    )
    for done in range(rounds):
        precisions, usefulness = rows.precisions(own), rows.usefulness(own)
        (gram, scatter), count = rows.sums(precisions * usefulness), usefulness.sum()
        scale = count / abs(own @ scatter @ own)
        precisions, gram, scatter = precisions * scale, gram * scale, scatter * scale / count
        cost = _ratio(own + errors @ added, gram, scatter)
        sizes = problem.sizes_under(precisions * usefulness, min(cost / count, noise), rows.places)
        largest = np.abs(own * sizes).max()
        variance = row_variance(problem, excess_of(cost, usefulness, noise), largest)
        lengths = np.sqrt(np.diag(gram) + count * noise * np.abs(np.diag(scatter))) + 1e-150
        widest = share * largest / np.linalg.norm(errors * lengths[:, None], axis=0)
        priors = np.minimum(spreads @ own**2, widest**2)

        # In these coordinates the equation's own columns are of one size, and each prior has unit variance.
        basis = orthonormal(span, lengths)
        both, is_error = (
            np.hstack([basis, errors * np.sqrt(priors)]),
            np.arange(-len(basis.T), len(priors)) >= 0,
        )
        numerator, previous = both.T @ gram @ both, basis.T @ (own * lengths**2)
        if variance > 2 * (least := row_variance(problem, 0, largest)):
            variance = _likeliest_variance(
                numerator, previous, least, cost - excess_of(cost, usefulness, noise)
            )
        numerator += np.diag(np.where(is_error, variance, _ROUNDING))
        denominator = both.T @ scatter @ both
        # The errors' own noise must not excuse a misfit. It counts only where it is the equation's too.
        shared = (
            denominator[:, ~is_error]
            * np.where(is_error, min(1.3 * count * noise / (cost + 1e-300), 1), 1)[:, None]
        )
        denominator = shared @ np.linalg.pinv(shared[~is_error], hermitian=True) @ shared.T
        # A column that is exactly zero must not come free.
        sized = basis * sizes[:, None] / (WIDEST * largest)
        numerator[: len(sized.T), : len(sized.T)] += variance * sized.T @ sized
        numerator += 1e-3 * count * noise * denominator
        gains, vectors = spectrum(numerator, denominator)
        previous = np.concatenate([previous, added / np.sqrt(priors + 1e-300)])
        best, vectors, gaps = _nearest(
            gains, vectors, vectors.T @ numerator @ previous, 3 * noise * np.sqrt(2 * usefulness @ usefulness)
        )
        own, added = basis @ best[~is_error], np.sqrt(priors) * best[is_error]
        if done and not excess_of(
            cost, usefulness, noise
        ):  # The weights already suited a fit within the noise.
            break

    def padded(values: np.ndarray, places: np.ndarray, length: int) -> np.ndarray:
        full = np.zeros((length, *values.shape[1:]))
        full[places] = values
        return full

    whole = own + errors @ added
    curvature = (numerator - denominator * (best @ numerator @ best))[np.ix_(is_error, is_error)]
    terms = rows.places, len(problem.terms)
    return Solution(
        problem,
        padded(own, *terms),
        padded(added, allowed, len(problem.spreads)),
        padded(priors, allowed, len(problem.spreads)),
        precisions,
        usefulness,
        float(precisions * usefulness @ (whole @ rows.columns) ** 2),
        padded(basis @ vectors[~is_error], *terms),
        padded(both @ vectors, *terms),
        gaps,
        len(basis.T),
        float(np.log(np.linalg.eigvalsh(curvature / variance).clip(1)).sum()),
    )


def _likeliest_variance(gram: np.ndarray, own: np.ndarray, least: float, of_noise: float) -> float:
    """τ, from the minimum of excess/τ + k·log τ + χ² of a solver's errors, whose columns follow the `own`.

    Taking turns would stop at the first of its two minima, where the errors are too dear to explain anything.
    """
    count, k = len(own), tolerances.MISFIT_DEGREES
    turn = np.eye(len(gram))
    turn[:count, :count] = np.column_stack([np.linalg.svd(own[None])[2][1:].T, own])
    gram, free, rest = turn.T @ gram @ turn, slice(count - 1), slice(count - 1, None)
    left = gram[rest, rest] - gram[rest, free] @ np.linalg.solve(
        gram[free, free] + _ROUNDING * np.eye(count - 1), gram[free, rest]
    )
    powers, ways = np.linalg.eigh(left[1:, 1:])
    variances = np.geomspace(least, max(least, left[0, 0] / k), 24)
    taken = ((left[0, 1:] @ ways) ** 2 / (powers.clip(0) + variances[:, None])).sum(axis=1)
    return float(
        variances[np.argmin((left[0, 0] - taken - of_noise).clip(0) / variances + k * np.log(variances))]
    )


def spectrum(gram: np.ndarray, scatter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The reciprocals of all stationary costs, descending, and their θ (..., term, which) with θᵀ·gram·θ = 1.

    This way round, the least cost stays accurate however large the others are.
    """
    scale = np.sqrt(np.abs(np.einsum("...pp->...p", gram + 1e-40 * scatter)))[..., None, :] + 1e-150
    powers, ways = np.linalg.eigh(gram / scale / scale.swapaxes(-1, -2))
    whiten = (ways / np.sqrt(np.abs(powers) + _ROUNDING)[..., None, :]).swapaxes(-1, -2) / scale
    gains, vectors = np.linalg.eigh(whiten @ scatter @ whiten.swapaxes(-1, -2))
    return gains[..., ::-1].clip(1e-300), (whiten.swapaxes(-1, -2) @ vectors)[..., ::-1]


def orthonormal(span: np.ndarray, lengths: np.ndarray, rank: int | None = None) -> np.ndarray:
    """Independent columns for the same span, orthonormal where each term counts by its length."""
    scaled = span * lengths[:, None]
    scaled = scaled / (np.abs(scaled).max(axis=0) + 1e-300)
    vectors, sizes, _ = np.linalg.svd(scaled, full_matrices=False)
    return vectors[:, : rank or np.sum(sizes > 1e-13)] * np.abs(span).any(axis=1)[:, None] / lengths[:, None]


def _nearest(
    gains: np.ndarray, vectors: np.ndarray, previous: np.ndarray, chance: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The solution, the other directions and their gaps.

    Directions that cost no more than the solution, give or take `chance`, are near-null: the data cannot
    choose among them. So the solution keeps what its `previous` coordinates had of each.
    """
    shares = np.cumsum(previous**2 * gains)
    first = int(np.searchsorted(shares, 0.05 * shares[-1]))
    null = 1 / gains <= 1 / gains[first] + chance
    kept = np.where(null, previous, 0)
    kept /= np.sqrt(kept**2 @ gains)
    others = np.arange(len(gains)) != np.argmax(kept**2 * gains)
    return vectors @ kept, vectors[:, others], np.where(null, 0, 1 - gains / gains[first])[others]


def _ratio(coefficients: np.ndarray, gram: np.ndarray, scatter: np.ndarray) -> float:
    return float(max(coefficients @ gram @ coefficients, 0) / abs(coefficients @ scatter @ coefficients))
