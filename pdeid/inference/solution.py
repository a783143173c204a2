"""A solved equation: its coefficients, what it leaves, and how well the data fix it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdeid.equations.expression import Symbol
from pdeid.inference import tolerances
from pdeid.inference.columns import Columns
from pdeid.inference.problem import Problem

MOST_INFLATION = 30


@dataclass(frozen=True, eq=False)
class Solution:
    """Coefficients are over all of the problem's terms, at the scale where θᵀSθ = 1 for one row.

    The other stationary directions of the cost give the errors. Each has θᵀGθ = 1.
    """

    problem: Problem
    own: np.ndarray  # the equation's coefficients
    errors: np.ndarray  # those of the solver's errors, as (error,)
    priors: np.ndarray  # their variances
    precisions: np.ndarray  # of the rows,
    usefulness: np.ndarray  # and how far each counts
    cost: float
    directions: np.ndarray  # (term, direction): of `own`,
    whole_directions: np.ndarray  # and with the solver's errors
    gaps: np.ndarray  # the share of each that is signal, or zero if the data do not fix it
    rank: int  # of the equation's own columns
    occam: float  # −2 log of the share of the errors' prior that the data leave

    @cached_property
    def coefficients(self) -> np.ndarray:
        return self.own + self.problem.errors @ self.errors

    @cached_property
    def sizes(self) -> np.ndarray:
        """Of each column, without its noise."""
        return self.problem.sizes_under(
            self.weights, min(self.cost / self.count, self.problem.noise), slice(None)
        )

    @cached_property
    def of_solver(self) -> np.ndarray:
        """The coefficients that were put down to a solver."""
        return self.problem.errors @ (self.errors * ~self.problem.instrumental)

    @cached_property
    def solver_error(self) -> float:
        return float(np.sqrt(self.signal_in(self.of_solver)))

    @cached_property
    def possible_error(self) -> float:
        """The size of the higher derivatives that a solver with the data's steps would add."""
        higher = self.priors * ~(self.problem.diffusive | self.problem.instrumental)
        return float(np.sqrt(higher @ (self.sizes**2 @ self.problem.errors**2)))

    @cached_property
    def largest(self) -> float:
        return float(np.abs(self.own * self.sizes).max())

    @cached_property
    def weights(self) -> np.ndarray:
        return self.precisions * self.usefulness

    @cached_property
    def count(self) -> float:
        return float(self.usefulness.sum())

    @cached_property
    def excess(self) -> float:
        return excess_of(self.cost, self.usefulness, self.problem.noise)

    @property
    def variance(self) -> float:
        return row_variance(self.problem, self.excess, self.largest)

    @cached_property
    def penalty(self) -> float:
        """The χ² of the solver's errors under their priors."""
        return float(np.sum(self.errors**2 / np.where(self.priors > 0, self.priors, np.inf)))

    @property
    def misfit(self) -> float:
        """What the fit surely leaves beyond the noise, as a share of its largest term."""
        return float(np.sqrt(self.excess) / self.largest)

    @property
    def is_clean(self) -> bool:
        """Whether even many times the noise would not count beside the model's own error."""
        return self.variance > MOST_INFLATION * self.problem.noise * self.problem.inflation

    def inflation(self) -> float:
        """How many times larger the noise of its estimates is than if the rows were independent."""
        problem, equation = self.problem, self.problem.equation(self.own)
        uniform = not any(noise.gain[1] for form in problem.forms for noise in form.noise.values())
        if self.is_clean:
            return problem.inflation
        if uniform and all(
            isinstance(term.function.atom, Symbol) or not term.function.varies for term in equation
        ):
            return 1.0
        used = np.flatnonzero(self.own)
        largest = used[np.argsort(-np.abs(self.own * self.sizes)[used])[:4]]
        rows = (self.own[:, None] * problem.columns * problem.signal_shares)[largest] * self.precisions
        nominal = rows**2 @ Columns(problem, used).covariance(np.outer(self.own[used], self.own[used]))
        exact = sum(
            np.einsum("ij,ij->i", one, one)
            for repeat in problem.sensitivity(rows, equation)
            for one in repeat.values()
        )
        return float(np.max(exact / (np.abs(nominal) + 1e-300), initial=1))

    def signal_in(self, coefficients: np.ndarray) -> float:
        """The square of a sum of columns, less about what its noise adds."""
        problem = self.problem
        noise = problem.noise * coefficients**2 @ problem.variances
        return max(float(self.weights @ ((coefficients @ problem.columns) ** 2 - noise)), 0.0)

    def spread(self, variance: float, unbounded: float = 2.0) -> np.ndarray:
        """A root (term, direction) of the covariance of `own`, for rows of this variance.

        Its second part is the product of the columns' noise with the residual's. Along a direction that
        the data do not fix, the error is `unbounded` times the largest term.
        """
        gaps = np.where(self.gaps > 0, self.gaps, 1)
        squares = variance / gaps + self.problem.noise * (1 - gaps) / gaps**2
        sizes = np.abs(self.directions * self.sizes[:, None]).max(axis=0, initial=1e-100 * self.largest)
        return self.directions * np.sqrt(
            np.where(self.gaps > 0, squares, (unbounded * self.largest / sizes) ** 2)
        )

    def over(self, place: int | np.ndarray, changes: np.ndarray) -> np.ndarray:
        """What `changes` (term, …) of `own` do to its ratio to one term, or to one sum of terms."""
        held = np.eye(len(self.own))[place] if np.ndim(place) == 0 else place
        return (changes - np.outer(self.own, held @ changes) / (held @ self.own)) / (held @ self.own)


def row_variance(problem: Problem, excess: float, largest: float) -> float:
    """τ: the noise's variance, and that of the model's own error, which counts as MISFIT_DEGREES errors."""
    model_error = max(excess, (problem.least_misfit * largest) ** 2) / tolerances.MISFIT_DEGREES
    return problem.noise * problem.inflation + model_error


def excess_of(cost: float, usefulness: np.ndarray, noise: float) -> float:
    """How much of a cost is surely not the noise's."""
    most = (1 + tolerances.NOISE_ERROR) * usefulness.sum() + 3 * np.sqrt(2 * usefulness @ usefulness)
    return float(max(cost - noise * most, 0))
