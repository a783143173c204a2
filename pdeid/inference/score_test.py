"""Whether the data ask a fitted equation for more: the score test, which needs no second fit.

Each further column is an instrument for the residual. It first loses the noise that it shares with the
residual, or it would explain that (Kleibergen's K statistic), and keeps of each row only the share that is
signal. So the test is χ² with one degree for each column, however noisy the columns and many the rows.
"""

from collections.abc import Sequence

import numpy as np

from pdeid.inference.columns import Columns
from pdeid.inference.solution import Solution
from pdeid.inference.solving import orthonormal


class ScoreTest:
    """For a solution in the span `own`, and any of the columns `further`. Both are (term, column)."""

    def __init__(self, solution: Solution, own: np.ndarray, further: np.ndarray) -> None:
        problem, allowed = solution.problem, solution.priors > 0
        errors = problem.errors[:, allowed] * np.sqrt(solution.priors[allowed])
        used = np.flatnonzero(np.abs(np.hstack([own, errors, further])).any(axis=1))
        rows, coefficients = Columns(problem, used), solution.coefficients[used]
        shared, residual = rows.shared_with(coefficients), coefficients @ rows.columns
        noise = np.abs(coefficients @ shared) + 1e-3 / solution.precisions
        # Only as far as the residual is noise do the columns share it.
        noisy = min(1.0, 2 * problem.noise * solution.count / (solution.cost + 1e-300))
        columns = rows.columns - shared * (noisy * residual / noise)
        instruments = columns * problem.signal_shares[used]

        # The other coefficients adjust, but for the largest term's, which holds the scale.
        lengths = np.zeros(len(own))
        lengths[used] = np.sqrt(columns**2 @ solution.precisions) + 1e-150
        basis = np.zeros((len(own), solution.rank))
        basis[used] = orthonormal(own[used], lengths[used], solution.rank)
        free = basis @ np.linalg.svd(basis[np.argmax(np.abs(solution.own * solution.sizes)), None])[2][1:].T
        further = further / (np.linalg.norm(further * lengths[:, None], axis=0) + 1e-300)
        span = np.hstack([free, errors, further])[used].T
        weighted = span @ instruments * solution.precisions
        self._score, self._slopes = weighted @ residual, weighted @ columns.T @ span.T
        self._spread = weighted * np.maximum(noise, (1 - noisy) / solution.precisions) @ weighted.T
        # How much of each column's slope is not the product of its noise with itself.
        of_noise = span**2 @ ((problem.signal_shares * problem.variances)[used] @ solution.precisions)
        self._signal = (
            1 - 1.6 * problem.level * of_noise / (np.abs(np.diag(self._slopes)) + of_noise * 1e-9 + 1e-150)
        ).clip(1e-3)
        self._own = np.hstack([free, 0 * errors, further])
        self._is_error = np.arange(free.shape[1] + errors.shape[1]) >= free.shape[1]
        self._errors = np.zeros(len(self._is_error))
        self._errors[self._is_error] = solution.errors[allowed] / np.sqrt(solution.priors[allowed])
        self._partialled: dict[float, tuple[np.ndarray, ...]] = {}

    def gain(self, variance: float, places: Sequence[int] | None = None) -> float:
        """The χ² by which these of the further columns, or all, would improve on rows of this variance."""
        score, spread, _, _ = self._apart(variance, places)
        return float(score @ np.linalg.solve(spread, score)) / variance

    def step(self, variance: float, places: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """How the equation's coefficients would change with these columns, and a root of the covariance."""
        score, spread, slopes, moves = self._apart(variance, places)
        response = moves @ np.linalg.inv(slopes)
        signal = self._signal[len(self._errors) + np.array(places)]
        return -response @ score, response / signal @ np.linalg.cholesky(spread) * np.sqrt(variance)

    def _apart(self, variance: float, places: Sequence[int] | None) -> tuple[np.ndarray, ...]:
        """The further columns' score, its covariance and slopes while all else adjusts, and that move."""
        if variance not in self._partialled:
            own, added = slice(len(self._errors)), slice(len(self._errors), None)
            prior, rest = np.diag(variance * self._is_error), np.eye(len(self._score) - len(self._errors))
            inverse = np.linalg.inv(self._slopes[own, own] + prior + 1e-12 * np.eye(len(prior)))
            taken = self._slopes[added, own] @ inverse
            tests, moves = np.hstack([-taken, rest]), np.vstack([-inverse @ self._slopes[own, added], rest])
            self._partialled[variance] = (
                tests @ self._score - taken @ prior @ self._errors,
                tests @ self._spread @ tests.T + taken @ prior @ taken.T + 1e-11 * rest,
                tests @ self._slopes[:, added] + 1e-11 * rest,
                self._own @ moves,
            )
        score, spread, slopes, moves = self._partialled[variance]
        at = np.arange(len(score)) if places is None else np.array(places, int)
        return score[at], spread[at[:, None], at], slopes[at[:, None], at], moves[:, at]
