"""Many equations fitted roughly at once, by least squares under one set of weights."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from pdeid.inference.columns import Columns
from pdeid.inference.problem import Problem
from pdeid.inference.solution import Solution
from pdeid.inference.solving import spectrum


class Screen:
    """`span` (term, column) holds the columns to choose from. The weights are those of a `solution`, whose
    solver's errors are allowed too, or else those that suit equal shares of the columns at the places `even`.
    """

    def __init__(
        self, problem: Problem, span: np.ndarray, solution: Solution | None, even: Sequence[int] = ()
    ):
        errors = problem.errors[:, solution.priors > 0] if solution else problem.errors[:, :0]
        used = np.flatnonzero(np.abs(np.hstack([span, errors])).any(axis=1))
        rows = Columns(problem, used)
        weights = solution.weights if solution else _even_weights(problem, span[:, even])
        gram, scatter = rows.sums(weights)
        gram += np.diag((1e-6 * problem.sizes_under(weights, 0, used)) ** 2)  # for a column that vanishes
        # Each direction loses the noise that it is expected to have, but for what chance leaves of it.
        chance = problem.level * np.sqrt(2 / (solution or problem).count)
        gains, vectors = spectrum(gram + chance * scatter, scatter)
        root = np.sqrt(np.maximum(1 - problem.noise * gains, chance * gains))[:, None] * np.linalg.inv(
            vectors
        )
        columns = root @ span[used]
        self.scale = np.linalg.norm(columns, axis=0) + 1e-150
        if solution:
            allowed = root @ errors[used] * np.sqrt(solution.priors[solution.priors > 0])
            ways, sizes, _ = np.linalg.svd(allowed, full_matrices=False)
            left = (1 + sizes**2 / solution.variance) ** -0.5
            columns -= ways * (1 - left) @ (ways.T @ columns)
        self.span = span
        self.gram = np.pad((columns / self.scale).T @ (columns / self.scale), (0, 1))

    def residuals(self, choices: Sequence[Sequence[int]]) -> np.ndarray:
        """What each choice of columns leaves, as a share of the square of its first."""
        return self._solved(choices)[0]

    def coefficients(self, choice: Sequence[int]) -> np.ndarray:
        """Over the problem's terms."""
        return self.span[:, choice] @ (self._solved([choice])[1][0] / self.scale[choice,])

    def _solved(self, choices: Sequence[Sequence[int]]) -> tuple[np.ndarray, np.ndarray]:
        lengths = np.fromiter(map(len, choices), int)
        places = np.full(
            (len(choices), lengths.max()), len(self.gram) - 1
        )  # The last row and column are zero.
        places[np.arange(lengths.max()) < lengths[:, None]] = np.fromiter(chain.from_iterable(choices), int)
        gram = self.gram.take(places[:, :, None] * len(self.gram) + places[:, None])
        rest = -np.linalg.solve(gram[:, 1:, 1:] + 1e-13 * np.eye(len(places.T) - 1), gram[:, 1:, :1])
        best = np.concatenate([np.ones((len(choices), 1, 1)), rest], axis=1)
        return (best * (gram @ best)).sum(axis=(1, 2)).clip(1e-14), best[..., 0]


def _even_weights(problem: Problem, span: np.ndarray) -> np.ndarray:
    used = np.flatnonzero(np.abs(span).any(axis=1))
    rows, span = Columns(problem, used), span[used].T / np.abs(span).max(axis=0)[:, None]
    each = np.array([rows.covariance(np.outer(column, column)) for column in span]).clip(0)
    each, span = each[each[:, 0] > 0], span[each[:, 0] > 0]
    smoothest = problem.usefulness / (each / each[:, :1]).sum(axis=0)
    sizes = ((span @ rows.columns) ** 2 + problem.level * each) @ smoothest
    return problem.usefulness / ((1 / sizes) @ each)
