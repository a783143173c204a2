"""Whether the data ask a fitted equation for more: the score test, which needs no second fit.

Each further column is an instrument for the residual. It first loses the noise that it shares with the
residual, or it would explain that (Kleibergen's K statistic), and keeps of each row only the share that is
signal. So the test is χ² with one degree for each column, however noisy the columns and however many the
rows.
"""

import numpy as np

from pdeid.inference.solving import Rows, Solution, orthonormal


class ScoreTest:
    """For a solution in the span `own`, and any of the columns `further`. Both are (term, column)."""

    def __init__(self, solution: Solution, own: np.ndarray, further: np.ndarray) -> None:
        problem, allowed = solution.problem, solution.priors > 0
        errors = problem.errors[:, allowed] * np.sqrt(solution.priors[allowed])
        used = np.flatnonzero(np.abs(np.hstack([own, errors, further])).any(axis=1))
        rows, coefficients = Rows(problem, used), solution.coefficients[used]
        shared, residual = rows.shared_with(coefficients), coefficients @ rows.columns
        noise = np.abs(coefficients @ shared) + 1e-3 / solution.precisions
        # Only as far as the residual is noise do the columns share it.
        noisy = min(1.0, 2 * problem.noise * solution.count / (solution.cost + 1e-300))
        columns = rows.columns - shared * (noisy * residual / noise)
        signals = problem.signals[used]
        instruments = columns * np.maximum(
            signals / (signals + problem.level * problem.variances[used] + 1e-300), problem.smoothest
        )

        # The other coefficients adjust, but for the largest term's, which holds the scale.
        lengths = np.sqrt(columns**2 @ solution.precisions) + 1e-150
        basis = orthonormal(own[used], lengths)
        largest = np.argmax(np.abs(solution.own * solution.sizes)[used])
        free = basis @ np.linalg.svd(basis[largest, None])[2][1:].T
        further = further[used] / (np.linalg.norm(further[used] * lengths[:, None], axis=0) + 1e-300)
        span = np.hstack([free, errors[used], further])
        weighted = span.T @ instruments * solution.precisions
        self._score, self._slopes = weighted @ residual, weighted @ columns.T @ span
        self._spread = weighted * np.maximum(noise, (1 - noisy) / solution.precisions) @ weighted.T
        self._adjusting = free.shape[1] + errors.shape[1]
        self._is_error = np.arange(self._adjusting) >= free.shape[1]
        self._errors = np.concatenate(
            [np.zeros(free.shape[1]), solution.errors[allowed] / np.sqrt(solution.priors[allowed])]
        )

    def gain(self, variance: float, places: list[int] | None = None) -> float:
        """The χ² by which these of the further columns, or all, would improve on rows of this variance."""
        count = self._adjusting
        added = count + np.array(range(len(self._score) - count) if places is None else places, int)
        if not added.size:
            return 0.0
        prior = np.diag(variance * self._is_error)
        slopes = self._slopes[:count, :count] + prior + 1e-12 * np.eye(count)
        taken = np.linalg.solve(slopes.T, self._slopes[added, :count].T).T
        score = self._score[added] - taken @ (self._score[:count] + prior @ self._errors)
        moves, places_used = (
            np.hstack([-taken, np.eye(len(added))]),
            np.concatenate([np.arange(count), added]),
        )
        spread = moves @ self._spread[np.ix_(places_used, places_used)] @ moves.T + taken @ prior @ taken.T
        return float(score @ np.linalg.solve(spread + 1e-13 * np.eye(len(added)), score)) / variance
