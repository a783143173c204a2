"""A law's parameters from the weak form, with no starting values."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product

import numpy as np
import xarray as xr

from pdeid.equations.calculus import partial
from pdeid.equations.expression import Call, Expression, Symbol, total
from pdeid.equations.law import Law
from pdeid.equations.terms import terms_of
from pdeid.inference import tolerances
from pdeid.inference.averaging import Averaged
from pdeid.inference.identifiability import Identifiability, identifiability
from pdeid.inference.parameters import Sums, Target, jacobian, nearest, sums_of
from pdeid.inference.problem import Problem
from pdeid.inference.scales import sizes_beside
from pdeid.inference.screening import Screen
from pdeid.inference.solution import Solution
from pdeid.inference.solving import solve
from pdeid.weak_form.system import WeakForm

# A parameter inside a function is first tried at these multiples of its natural size.
TRIALS = (1, 2, 0.5, 3, 0.25, 1.5, 6, 0.1, 12, 0.03, 30, -1, -0.3, -3)
FREQUENCIES = tuple(np.arange(1, 200, 1.5))  # Inside a sine of the coordinates alone, no wider step finds it.
MOST_TRIALS = 40
LINEARISATIONS = 15


def orders_of(law: Law) -> tuple[int, int]:
    """Its highest derivatives in time and in space."""
    terms = [term for residual in law.residuals.values() for term in terms_of(residual)]
    in_time = max(term.axes.count("t") for term in terms)
    return in_time, max(len(term.axes.lstrip("t")) for term in terms)


class Estimation:
    """`values` are the parameters that fit best. `sizes` are their natural ones, and
    `starts` are earlier solutions of the fields' equations, if there are any.
    """

    def __init__(
        self,
        law: Law,
        forms: Sequence[WeakForm],
        sizes: Mapping[str, float],
        starts: Mapping[str, Solution] | None = None,
    ) -> None:
        self.law, self.forms, self.sizes = law, forms, {name: sizes[name] for name in law.parameters}
        self._starts = starts or {}
        self._functions = {
            term.function for residual in law.residuals.values() for term in terms_of(residual)
        }
        names = {name for function in self._functions for name in function.names("parameter")}
        self._inner = [name for name in law.parameters if name in names]

        inner = min(self._trials(), key=self._cost) if self._inner else {}
        for _ in range(LINEARISATIONS):
            self.targets = [self._target(name, inner) for name in law.fields]
            self.values, self.distance = nearest(self.targets, self.sizes, inner)
            step = np.array([self.values[name] - inner[name] for name in inner])
            if (np.abs(step) <= 0.1 * self._rough_errors()).all():
                break
            cost = self._cost(inner)
            trials = (
                dict(zip(inner, (list(inner.values()) + step / 2**n).tolist(), strict=True)) for n in range(5)
            )
            if (better := next((one for one in trials if self._cost(one) < cost * 1.2), None)) is None:
                break
            inner = better

    @cached_property
    def identifiability(self) -> Identifiability:
        sizes = sizes_beside(self.law, self.sizes, self.values)
        return identifiability(lambda values: jacobian(self.targets, values), self.values, sizes)

    @cached_property
    def covariance(self) -> np.ndarray:
        """From the noise, exactly, and from the model's and a solver's error."""
        inverse, count = self.identifiability.inverse, len(self.values)
        model_error, gradients = inverse @ inverse.T, [dict[str, np.ndarray]() for _ in self.forms]
        cuts = np.cumsum([len(target.fitted.whitening) for target in self.targets])[:-1]
        for target, own in zip(self.targets, np.split(inverse, cuts, axis=1), strict=True):
            if not own.size or target.fitted.is_clean:
                continue
            nominal, repeats = target.fitted.noise_in(target.fitted.whitening)
            model_error -= own @ nominal @ own.T
            for summed, repeat in zip(gradients, repeats, strict=True):
                for name, one in repeat.items():
                    summed[name] = summed[name] + own @ one if name in summed else own @ one
        errors = np.sqrt(np.diag(inverse @ inverse.T)) + 1e-150
        powers, ways = np.linalg.eigh(model_error / np.outer(errors, errors))
        roots = [ways * np.sqrt(powers.clip(0)) * errors[:, None], self.identifiability.open_]
        roots += [one for repeat in gradients for one in repeat.values()]
        return sum((root @ root.T for root in roots), np.zeros((count, count)))

    def constrained(self, target: Target) -> Solution:
        """An equation with the parameters' values as they are."""
        coefficients, widest = target.coefficients(self.values), target.fitted.solutions[0]
        if self.distance < tolerances.MARGIN:
            return widest
        return solve(widest.problem, coefficients[:, None], coefficients, max(tolerances.SOLVER_SHARES))

    def residuals(self) -> list[xr.Dataset]:
        """Each equation's left side less its right, as far as the test functions see it above the noise."""
        each = {
            name: residual_of(target.fitted.likeliest, target.coefficients(self.values))
            for name, target in zip(self.law.fields, self.targets, strict=True)
        }
        return [
            xr.Dataset(dict(zip(each, repeat, strict=True))) for repeat in zip(*each.values(), strict=True)
        ]

    def _target(self, name: str, inner: Mapping[str, float]) -> Target:
        """The equation to first order in the `inner` parameters, about these values."""
        residual = self.law.residuals[name]
        slopes = ((Symbol(one, "parameter"), value) for one, value in inner.items())
        linear = total(
            (Expression.of(one) - value) * partial(residual, one).substituted(inner) for one, value in slopes
        )
        sums = sums_of(
            residual.substituted(inner) + linear if inner else residual, self.forms[0].movie.scales
        )
        return Target(list(sums), Averaged.of(*self._posed(name, sums)))

    def _posed(self, name: str, sums: Sums) -> tuple[Problem, np.ndarray, np.ndarray]:
        """The problem, its span, and a start: by default, by least squares against the highest derivative."""
        terms = (term for one in sums.values() for term in one)
        if start := self._starts.get(name):
            problem = Problem(self.forms, name, terms, start.problem.level, start.problem.noise)
            own = {
                term: value
                for term, value in start.problem.equation(start.own).items()
                if term in problem.place
            }
            return problem, problem.matrix(sums.values()), problem.vector(own)
        problem = Problem(self.forms, name, terms)
        span = problem.matrix(sums.values())
        ranks = [
            max(
                (bool(term.axes) and monomial.number == 1, term.axes.count("t"), len(term.axes))
                for term in one
            )
            for monomial, one in sums.items()
        ]
        order = sorted(range(len(ranks)), key=ranks.__getitem__, reverse=True)
        scaled = span / (np.abs(span).max(axis=0) + 1e-300)
        return problem, span, Screen(problem, scaled, None, order).coefficients(order)

    def _cost(self, inner: Mapping[str, float]) -> float:
        """About the squared misfit at these values. The plain cost would fall in the noise near a pole."""
        solutions = []
        for name, residual in self.law.residuals.items():
            try:
                with np.errstate(over="raise", invalid="raise"):
                    sums = sums_of(residual.substituted(inner), self.forms[0].movie.scales)
                    solutions.append(solve(*self._posed(name, sums), min(tolerances.SOLVER_SHARES), rounds=2))
            except (ArithmeticError, np.linalg.LinAlgError):
                return np.inf
        return sum(
            (max(one.cost - one.count, 0) + 3 * np.sqrt(2 * one.count)) / one.largest**2 for one in solutions
        )

    def _trials(self) -> Iterator[dict[str, float]]:
        def multiples(name: str) -> Sequence[float]:
            own = [function for function in self._functions if name in function.names("parameter")]
            calls = [atom for function in own for atom in function.atoms if isinstance(atom, Call)]
            waves = [
                call
                for call in calls
                if call.name in ("sin", "cos") and name in call.arguments[0].names("parameter")
            ]
            is_frequency = any(
                partial(call.arguments[0], Symbol(name, "parameter")).names("axis") for call in waves
            )
            return (
                FREQUENCIES
                if is_frequency and not any(function.names("field") for function in own)
                else TRIALS
            )

        each = [multiples(name) for name in self._inner]
        # The combinations that are nearest to the natural sizes come first.
        ranks = sorted(islice(product(*(range(len(own)) for own in each)), 10**5), key=sum)
        for rank in ranks[: max(MOST_TRIALS, 3 * max(map(len, each)))]:
            yield {
                name: self.sizes[name] * own[n] for name, own, n in zip(self._inner, each, rank, strict=True)
            }

    def _rough_errors(self) -> np.ndarray:
        """Of the inner parameters."""
        slopes = jacobian(self.targets, self.values)
        lengths = np.linalg.norm(slopes, axis=0) + 1e-300
        errors = np.linalg.norm(np.linalg.pinv(slopes / lengths), axis=1) / lengths
        return errors[[name in self._inner for name in self.values]]


def residual_of(solution: Solution, coefficients: np.ndarray) -> list[xr.DataArray]:
    """For each repeat: the sum of terms with these coefficients, as far as it stands above the noise."""
    problem, found = solution.problem, []
    rows = np.split(coefficients @ problem.columns * solution.usefulness, problem.cuts)
    for block, own in zip(problem.blocks, rows, strict=True):
        movie, values = (
            block.form.movie,
            block.form.basis.synthesis(block.on_grid(own, whole=True), {"": 1.0}),
        )
        residual = xr.DataArray(np.where(movie.valid, values, np.nan), movie.points)
        found.append(residual if movie.frames > 1 else residual.squeeze("t", drop=True))
    return found
