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
    present = np.abs(span).any(axis=1)
    has_diffusion = present[problem.curvatures > 0].any()
    allowed = np.flatnonzero((problem.spreads @ present > 0) & (has_diffusion | ~problem.diffusive))
    used = present | np.abs(problem.errors[:, allowed]).any(axis=1)
    columns, errors = Columns(problem, np.flatnonzero(used)), problem.errors[used][:, allowed]
    own = (start.own if isinstance(start, Solution) else start)[used]
    added = start.errors[allowed] if isinstance(start, Solution) else np.zeros(len(allowed))
    for done in range(rounds):
        sums = _Sums(columns, own, own + errors @ added)
        widest = share * sums.largest / np.linalg.norm(errors * sums.lengths[:, None], axis=0)
        widest[problem.instrumental[allowed]] = np.inf
        priors = np.minimum(problem.spreads[allowed][:, used] @ own**2, widest**2)
        # In these coordinates the equation's own columns are of one size, and each prior has unit variance.
        basis = orthonormal(span[used], sums.lengths)
        both, rank = np.hstack([basis, errors * np.sqrt(priors)]), len(basis.T)
        previous = np.concatenate([basis.T @ (own * sums.lengths**2), added / np.sqrt(priors + 1e-300)])
        numerator, denominator, variance = sums.ratio(both, previous[:rank])
        gains, vectors = spectrum(numerator, denominator)
        best, vectors, gaps = _nearest(gains, vectors, vectors.T @ numerator @ previous, sums.chance)
        own, added = basis @ best[:rank], np.sqrt(priors) * best[rank:]
        if done and not sums.excess:  # The weights already suited a fit within the noise.
            break

    curvature = (numerator - denominator * (best @ numerator @ best))[rank:, rank:]
    of_terms, of_errors = np.eye(len(used))[:, used], np.eye(len(problem.spreads))[:, allowed]
    return Solution(
        problem,
        own=of_terms @ own,
        errors=of_errors @ added,
        priors=of_errors @ priors,
        precisions=sums.precisions,
        usefulness=sums.usefulness,
        cost=float(sums.precisions * sums.usefulness @ ((own + errors @ added) @ columns.columns) ** 2),
        directions=of_terms @ basis @ vectors[:rank],
        whole_directions=of_terms @ both @ vectors,
        gaps=gaps,
        rank=rank,
        occam=float(np.log(np.linalg.eigvalsh(curvature / variance).clip(1)).sum()),
    )


class _Sums:
    """G and S under the weights that suit the coefficients `own`. `whole` are those with a solver's
    errors.
    """

    def __init__(self, columns: Columns, own: np.ndarray, whole: np.ndarray) -> None:
        self.problem = problem = columns.problem
        precisions, self.usefulness = columns.precisions(own), columns.usefulness(own)
        (gram, scatter), count = columns.sums(precisions * self.usefulness), self.usefulness.sum()
        scale = count / abs(own @ scatter @ own)
        self.precisions, self.gram, self.scatter = precisions * scale, gram * scale, scatter * scale / count
        self.cost = float(max(whole @ self.gram @ whole, 0) / abs(whole @ self.scatter @ whole))
        self.excess = excess_of(self.cost, self.usefulness, problem.noise)
        self.of_noise = count * problem.noise
        self.chance = 3 * problem.noise * np.sqrt(2 * self.usefulness @ self.usefulness)
        noise = min(self.cost / count, problem.noise)
        self.sizes = problem.sizes_under(self.precisions * self.usefulness, noise, columns.places)
        self.largest = np.abs(own * self.sizes).max()
        self.lengths = np.sqrt(np.diag(self.gram) + self.of_noise * np.abs(np.diag(self.scatter))) + 1e-150

    def ratio(self, both: np.ndarray, own: np.ndarray) -> tuple[np.ndarray, np.ndarray, float]:
        """The cost's numerator with its priors, its denominator, and τ. The columns of `both` are the
        equation's, in which it has the coordinates `own`, and then the errors'.
        """
        rank, numerator, denominator = len(own), both.T @ self.gram @ both, both.T @ self.scatter @ both
        variance, least = (row_variance(self.problem, excess, self.largest) for excess in (self.excess, 0))
        if variance > 2 * least:
            variance = _likeliest_variance(numerator, own, least, self.cost - self.excess)
        # The errors' own noise must not excuse a misfit. It counts only where it is the equation's too.
        shared = denominator[:, :rank].copy()
        shared[rank:] *= min(1.3 * self.of_noise / (self.cost + 1e-300), 1)
        denominator = shared @ np.linalg.pinv(shared[:rank], hermitian=True) @ shared.T
        # A column that is exactly zero must not come free.
        sized = both[:, :rank] * self.sizes[:, None] / (WIDEST * self.largest)
        numerator[:rank, :rank] += variance * sized.T @ sized + _ROUNDING * np.eye(rank)
        numerator[rank:, rank:] += variance * np.eye(len(numerator) - rank)
        return numerator + 1e-3 * self.of_noise * denominator, denominator, variance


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
    powers, ways = _eigh(left[1:, 1:])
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
    powers, ways = _eigh(gram / scale / scale.swapaxes(-1, -2))
    whiten = (ways / np.sqrt(np.abs(powers) + _ROUNDING)[..., None, :]).swapaxes(-1, -2) / scale
    gains, vectors = _eigh(whiten @ scatter @ whiten.swapaxes(-1, -2))
    return gains[..., ::-1].clip(1e-300), (whiten.swapaxes(-1, -2) @ vectors)[..., ::-1]


def _eigh(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """LAPACK can fail on a tight cluster of eigenvalues. From the other triangle it takes another path."""
    try:
        values, vectors = np.linalg.eigh(matrix)
    except np.linalg.LinAlgError:
        values, vectors = np.linalg.eigh(matrix, "U")
    return values, vectors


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
