"""One field's equation as a weak system, with the solver's errors that its terms may bring."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import lru_cache

import numpy as np

from pdeid.equations.calculus import partial
from pdeid.equations.expression import Expression, Symbol, field
from pdeid.equations.terms import Term, terms_of
from pdeid.inference import tolerances
from pdeid.inference.instrument_errors import instrument_errors
from pdeid.inference.solver_errors import errors_of, is_diffusive
from pdeid.preparation.streaming import Scale
from pdeid.weak_form.system import MOST_ROWS, USUAL, WeakForm, WeakSystem

FEWEST_ROWS = 150  # that a misfit leaves in use

Equation = Mapping[Term, float]


def standardised(expression: Expression, scales: Mapping[str, Scale]) -> Expression:
    """In terms of the standardised fields."""
    return _standardised(expression, tuple(scales.items()))


def equation_of(expression: Expression, scales: Mapping[str, Scale]) -> dict[Term, float]:
    """The terms of an expression with no parameters, for the standardised fields."""
    polynomial: dict[Term, float] = {}
    for term, coefficient in terms_of(expression).items():
        for part, factor in terms_of(standardised(term.function, scales)).items():
            if part.function.varies or not term.axes:
                key = part.along(term.axes)
                polynomial[key] = polynomial.get(key, 0.0) + coefficient.number * factor.number
    return polynomial


@lru_cache(maxsize=256)
def _standardised(function: Expression, scales: tuple[tuple[str, Scale], ...]) -> Expression:
    return function.substituted({name: field(name) * spread + level for name, (level, spread) in scales})


class Problem(WeakSystem):
    """`errors` (term, error) holds each of a solver's or, last, the instrument's errors,
    and `spreads` (error, term) their priors'
    variances for each term's squared coefficient. The noise's variance is taken as `noise` times its
    estimate.

    Where the noise is strongest just where the signal is, rows are not independent, and it counts `inflation`
    times in a test. `quantisation` is the most that rounding to few levels can cost as a smooth pattern.
    """

    def __init__(
        self,
        forms: Sequence[WeakForm],
        name: str,
        terms: Iterable[Term],
        level: float = 1.0,
        noise: float = 1.0,
        most_rows: int = MOST_ROWS,
    ) -> None:
        self.inflation = 1.0
        self.name, self.noise, self.own_terms = name, noise, list(dict.fromkeys(terms))
        steps = {axis: max(form.movie.steps[axis] for form in forms) for axis in forms[0].movie.steps}
        each = [(term, *error) for term in self.own_terms for error in errors_of(term, steps)]
        drifts = list(instrument_errors(forms, name, self.own_terms))
        each += drifts
        errors = {error: place for place, error in enumerate(dict.fromkeys(error for _, error, _ in each))}
        slopes = [Term(axis, field(name)) for axis in forms[0].movie.space]
        added = [term for error in errors for term, _ in error]
        super().__init__(forms, [*self.own_terms, *slopes, *added], [name], level, most_rows)
        self.slopes = np.array([self.place[term] for term in slopes])
        # The square of the gentlest curvature that a slope has within the region.
        gentlest = 4 / forms[0].basis.unit(2 * forms[0].movie.space[0])
        self.curvatures = gentlest * np.array(
            [term in [one.along(one.axes) for one in slopes] for term in self.terms]
        )
        # The smoothest few rows always count.
        modes = np.hstack([np.divmod(block.rows, block.shape[1]) for block in self.blocks]) + 1
        self.smoothest = 1 / (modes[0] * modes[1] ** 2)
        self.signal_shares = np.maximum(
            self.signals / (self.signals + level * self.variances + 1e-300), self.smoothest
        )
        self._squares = self.columns**2
        self.sizes = np.sqrt((self._squares + self.variances) @ self.smoothest) + 1e-150  # roughly
        self._slopes: dict[Expression, np.ndarray] = {}
        # With one bump in time, no row checks another for an error in timing or exposure.
        self.is_brief = brief = all(form.basis.time.shape[1] == 1 < form.movie.frames for form in forms)
        self.least_misfit = tolerances.LEAST_MISFIT_IF_BRIEF if brief else tolerances.LEAST_MISFIT
        if forms[0].movie.linear_law:
            self.least_misfit = max(self.least_misfit, tolerances.LEAST_MISFIT_IF_RESCALED)
        self.quantisation = sum(form.quantisation(name) for form in forms)
        self.errors = self.matrix(map(dict, errors))
        self.instrumental = np.arange(len(errors)) >= len(errors) - len(drifts)
        self.diffusive = np.array([is_diffusive(error) for error in errors], bool) & ~self.instrumental
        self.spreads = np.zeros((len(errors), len(self.terms)))
        for term, error, spread in each:
            self.spreads[errors[error], self.place[term]] += spread**2

    def matrix(self, equations: Iterable[Equation]) -> np.ndarray:
        """(term, equation)."""
        return np.reshape([self.vector(equation) for equation in equations], (-1, len(self.terms))).T

    def sizes_under(self, weights: np.ndarray, noise: float, places: np.ndarray | slice) -> np.ndarray:
        """The size of these columns, less that of noise of this variance.

        A slope or a curvature that vanishes gets the size that it has for such a field in general. Otherwise
        ∇²u would be no part of Laplace's equation for x·y, and any flow along level lines would count as
        none.
        """
        whole, noisy = self._squares @ weights, self.variances @ weights
        squares = np.maximum(whole - noise * noisy, whole / 100)
        slope = squares[self.slopes].mean()
        squares[self.slopes] = np.maximum(squares[self.slopes], slope / 2)
        return np.sqrt(np.maximum(squares, self.curvatures * slope))[places] + 1e-150

    def slopes_of(self, function: Expression) -> np.ndarray:
        """By the equation's own field: at its `usual_values`."""
        if function not in self._slopes:
            slope, usual = partial(function, Symbol(self.name, "field")), self.forms[0].usual_values
            with np.errstate(all="ignore"):
                self._slopes[function] = np.nan_to_num(
                    slope.evaluated(lambda atom: usual.get(str(atom), 1.0))
                ) + np.zeros(1 + len(USUAL))
        return self._slopes[function]

    def inflated(self, inflation: float) -> "Problem":
        if abs(np.log(inflation / self.inflation)) < 0.2:
            return self
        problem = copy(self)
        problem.inflation = inflation
        return problem

    def recalibrated(self, cost: float, count: float) -> "Problem":
        """Without the rows that are weaker than this cost over so many, and with no more noise than it has
        room for. A fast signal passes for noise between frames, but not in what a fit leaves.
        """
        # The cube root of a χ² is nearly normal.
        room = (cost + 1e-30) / (0.7 * count * max(1 - 3.5 * np.sqrt(2 / 9 / count), 0.1) ** 3)
        white = min(own.point / own.long_wave for form in self.forms for own in form.noise.values())
        noise = next(one for one in (self.noise, min(white, self.noise), room / 100) if one <= room)
        strengths = np.sort(np.hstack([form.strength(self.fields).ravel() for form in self.forms]))
        level = max(min(cost / count, strengths[-FEWEST_ROWS:][0] / 3), noise)
        if noise == self.noise and 1 / 3 < level / self.level < 3:
            return self
        return Problem(self.forms, self.name, self.own_terms, level, noise, self.most_rows)
