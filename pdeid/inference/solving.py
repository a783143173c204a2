"""The combination of some columns that is nearest to zero, measured against its own noise.

Every column is noisy, so no term is singled out as the left-hand side: the coefficients θ minimise
θᵀGθ / θᵀSθ, with G the columns' weighted products and S their noise's (errors in variables). Each row is
weighted by the inverse of the variance that θ gives it, so weights and coefficients take turns.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdeid.equations.expression import Symbol
from pdeid.inference import tolerances
from pdeid.inference.problem import Problem

# Terms whose noise cancels in a row do not make it exact, since its neighbours' noise leaks in.
LEAK = 0.1
WIDEST = 100.0  # A vague prior on every term, in largest terms.
_ROUNDING = 1e-12  # of a product of two columns


class Rows:
    """Some of a problem's terms."""

    def __init__(self, problem: Problem, places: np.ndarray) -> None:
        self.problem, self.places, self.columns = problem, places, problem.columns[places]
        self.noises = [block.noise(places) for block in problem.blocks]

    def covariance(self, pairs: np.ndarray) -> np.ndarray:
        """Each row's, for two sums of the columns, given the products (term, term) of their coefficients."""
        each = zip(self.problem.blocks, self.noises, strict=True)
        return np.concatenate(
            [noise.of_product(of @ pairs @ of.T).ravel()[block.rows] for block, (noise, of) in each]
        )

    def shared_with(self, coefficients: np.ndarray) -> np.ndarray:
        """Each column's covariance with a sum of the columns: (term, row)."""
        each = zip(self.problem.blocks, self.noises, strict=True)
        return np.hstack(
            [
                of.T @ np.take(noise.shared_with(of @ coefficients).reshape(len(of), -1), block.rows, axis=1)
                for block, (noise, of) in each
            ]
        )

    def precisions(self, coefficients: np.ndarray) -> np.ndarray:
        """One over the variance that the noise gives each row of this sum."""
        apart = coefficients**2 @ self.problem.variances[self.places]
        return 1 / (self.covariance(np.outer(coefficients, coefficients)).clip(0) + LEAK * apart + 1e-300)

    def usefulness(self, coefficients: np.ndarray) -> np.ndarray:
        """The share of signal in each row of this sum's terms. Where there is none, a row only adds
        chance.
        """
        problem = self.problem
        signal, noise = (coefficients**2 @ own[self.places] for own in (problem.signals, problem.variances))
        return np.maximum(signal / (signal + problem.level * noise + 1e-300), problem.smoothest)

    def sums(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """G, and the part of it that is expected from the noise."""
        each = zip(self.problem.blocks, self.noises, np.split(weights, self.problem.cuts), strict=True)
        scatter = sum(of.T @ noise.summed(block.on_grid(own)) @ of for block, (noise, of), own in each)
        return self.columns * weights @ self.columns.T, np.asarray(scatter)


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
    def solver_error(self) -> float:
        """The size of what was put down to a solver."""
        return float(np.sqrt(self.signal_in(self.coefficients - self.own)))

    @cached_property
    def possible_error(self) -> float:
        """The size of the higher derivatives that a solver with the data's steps would add."""
        higher = self.priors * ~self.problem.diffusive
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
        return _excess(self.cost, self.usefulness, self.problem.noise)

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

    def inflation(self) -> float:
        """How many times larger the noise of its estimates is than if the rows were independent."""
        problem, equation = self.problem, self.problem.equation(self.own)
        uniform = not any(noise.gain[1] for form in problem.forms for noise in form.noise.values())
        if uniform and all(
            isinstance(term.function.atom, Symbol) or not term.function.varies for term in equation
        ):
            return 1.0
        used = np.flatnonzero(self.own)
        largest = used[np.argsort(-np.abs(self.own * self.sizes)[used])[:4]]
        rows = (self.own[:, None] * problem.columns * problem.signal_shares)[largest] * self.precisions
        nominal = rows**2 @ Rows(problem, used).covariance(np.outer(self.own[used], self.own[used]))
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
        sizes = np.abs(self.directions * self.sizes[:, None]).max(axis=0, initial=1e-150)
        return self.directions * np.sqrt(
            np.where(self.gaps > 0, squares, (unbounded * self.largest / sizes) ** 2)
        )

    def over(self, place: int | np.ndarray, changes: np.ndarray) -> np.ndarray:
        """What `changes` (term, …) of `own` do to its ratio to one term, or to one sum of terms."""
        held = np.eye(len(self.own))[place] if np.ndim(place) == 0 else place
        return (changes - np.outer(self.own, held @ changes) / (held @ self.own)) / (held @ self.own)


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
    rows = Rows(problem, np.flatnonzero(used))
    span, errors, spreads, noise = span[used], errors[used], problem.spreads[allowed][:, used], problem.noise
    own, added = (
        (start.own[used], start.errors[allowed])
        if isinstance(start, Solution)
        else (start[used], np.zeros(len(allowed)))
    )
    for done in range(rounds):
        precisions, usefulness = rows.precisions(own), rows.usefulness(own)
        (gram, scatter), count = rows.sums(precisions * usefulness), usefulness.sum()
        scale = count / (own @ scatter @ own)
        precisions, gram, scatter = precisions * scale, gram * scale, scatter * scale / count
        cost = _ratio(own + errors @ added, gram, scatter)
        sizes = problem.sizes_under(precisions * usefulness, min(cost / count, noise), rows.places)
        largest = np.abs(own * sizes).max()
        variance = row_variance(problem, _excess(cost, usefulness, noise), largest)
        lengths = np.sqrt(np.diag(gram) + count * noise * np.diag(scatter)) + 1e-150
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
                numerator, previous, least, cost - _excess(cost, usefulness, noise)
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
        if done and not _excess(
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


def row_variance(problem: Problem, excess: float, largest: float) -> float:
    """τ: the noise's variance, and that of the model's own error, which counts as MISFIT_DEGREES errors."""
    model_error = max(excess, (problem.least_misfit * largest) ** 2) / tolerances.MISFIT_DEGREES
    return problem.noise * problem.inflation + model_error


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


def _excess(cost: float, usefulness: np.ndarray, noise: float) -> float:
    """How much of a cost is surely not the noise's."""
    most = (1 + tolerances.NOISE_ERROR) * usefulness.sum() + 3 * np.sqrt(2 * usefulness @ usefulness)
    return float(max(cost - noise * most, 0))


def spectrum(gram: np.ndarray, scatter: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The reciprocals of all stationary costs, descending, and their θ (..., term, which) with θᵀ·gram·θ = 1.

    This way round, the least cost stays accurate however large the others are.
    """
    identity = np.eye(gram.shape[-1])
    definite = gram + 1e-40 * np.abs(scatter) * identity
    scale = np.sqrt(np.einsum("...pp->...p", definite))[..., None, :] + 1e-150
    whiten = (
        np.linalg.inv(np.linalg.cholesky(definite / scale / scale.swapaxes(-1, -2) + _ROUNDING * identity))
        / scale
    )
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
    return float(max(coefficients @ gram @ coefficients, 0) / (coefficients @ scatter @ coefficients))
