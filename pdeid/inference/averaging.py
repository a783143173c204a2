"""An equation's coefficients, averaged over how large a solver's error may be, and their covariance."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.problem import Problem
from pdeid.inference.solution import Solution
from pdeid.inference.solving import solve

UNBOUNDED = 1e4  # the error, in largest terms, along a direction that the data do not fix


@dataclass(frozen=True, eq=False)
class Averaged:
    """Coefficients are over the problem's terms, relative to that of the largest, which is `held`."""

    span: np.ndarray
    solutions: list[Solution]  # from the widest allowance for a solver's error to the narrowest
    held: int

    @classmethod
    def of(cls, problem: Problem, span: np.ndarray, start: np.ndarray) -> "Averaged":
        widest, *others = tolerances.SOLVER_SHARES
        first = solve(problem, span, start, widest)
        for _ in range(3):
            if (better := problem.recalibrated(first.cost, first.count)) is not problem:
                first = solve(problem := better, span, first.own, widest)
        # One round from one start gives them all the same weights, so that their costs compare.
        solutions = [solve(problem, span, first, share, rounds=1) for share in (widest, *others)]
        return cls(span, solutions, int(np.argmax(np.abs(first.own * first.sizes))))

    @cached_property
    def odds(self) -> np.ndarray:
        """Each solution's posterior probability."""
        variance = min(one.variance for one in self.solutions)
        deviances = np.array([one.cost / variance + one.penalty + one.occam for one in self.solutions])
        odds = np.exp((deviances.min() - deviances) / 2) * list(tolerances.SOLVER_SHARES.values())
        return odds / odds.sum()

    @property
    def likeliest(self) -> Solution:
        return self.solutions[int(np.argmax(self.odds))]

    @cached_property
    def values(self) -> np.ndarray:
        return self.odds @ [one.own / one.own[self.held] for one in self.solutions]

    @cached_property
    def spread(self) -> np.ndarray:
        """A root (term, …) of their covariance, if the rows were independent.

        Data that rule out most of a solver's errors cannot rule out the one that only shifts a coefficient.
        So here the middle allowance keeps a share of the odds.
        """
        doubt = tolerances.LASTING_DOUBT
        each = (1 - doubt) * self.odds + doubt * np.eye(len(self.odds))[1]
        roots = (
            np.column_stack(
                [
                    one.over(self.held, one.spread(one.variance, UNBOUNDED)),
                    one.own / one.own[self.held] - self.values,
                ]
            )
            for one in self.solutions
        )
        return np.hstack([root * np.sqrt(odds) for root, odds in zip(roots, each, strict=True)])

    @cached_property
    def whitening(self) -> np.ndarray:
        """The matrix that takes a departure from `values` to independent standard errors."""
        sizes = self.likeliest.sizes
        ways, errors, _ = np.linalg.svd(self.spread * sizes[:, None], full_matrices=False)
        free = self.likeliest.rank - 1
        return ways[:, :free].T * sizes / errors[:free, None]

    @property
    def is_clean(self) -> bool:
        """Whether neither noise nor an instrument counts in its errors."""
        return self.solutions[0].is_clean and not self.solutions[0].problem.instrumental.any()

    def noise_in(self, sums: np.ndarray) -> tuple[np.ndarray, list[dict[str, np.ndarray]]]:
        """For some sums (sum, term) of the coefficients: the part of their covariance that `spread` puts down
        to noise, and how they really depend on each repeat's white noise (the sandwich estimator).
        """
        tightest = self.solutions[-1]
        problem, fixed = tightest.problem, tightest.gaps > 0
        nominal = sums @ tightest.over(self.held, tightest.spread(problem.noise))[:, fixed]
        slopes = sums @ tightest.over(self.held, tightest.directions)[:, fixed] / tightest.gaps[fixed]
        rows = slopes @ tightest.whole_directions[:, fixed].T @ problem.columns * tightest.weights
        equation = problem.equation(tightest.own * np.sqrt(problem.noise))
        repeats, drifts = problem.sensitivity(rows, equation), problem.instrumental
        if drifts.any():
            errors = problem.errors[:, drifts] * np.sqrt(tightest.priors[drifts])
            repeats[0][f"the instrument of {problem.name}"] = rows @ problem.columns.T @ errors
        return nominal @ nominal.T, repeats
