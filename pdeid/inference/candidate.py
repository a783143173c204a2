"""One equation, solved, and what speaks for and against it."""

from collections.abc import Iterable
from functools import cached_property
from itertools import product

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.catalogue import LEADS, Catalogue, Choice
from pdeid.inference.score_test import ScoreTest
from pdeid.inference.solving import Solution, row_variance, solve


class Fitted:
    """A solution in some `span` (term, column), beside a library's further terms."""

    def __init__(self, catalogue: Catalogue, span: np.ndarray, solution: Solution) -> None:
        self.catalogue, self.span, self.solution = catalogue, span, solution

    @cached_property
    def excess(self) -> float:
        """What it surely leaves beyond the noise. A smooth misfit shows best along the library's columns."""
        solution, degrees = self.solution, len(self._absent)
        chance = degrees + 3 * np.sqrt(2 * degrees)
        return max(
            solution.excess, (self._test.gain(solution.variance, self._absent) - chance) * solution.variance
        )

    @property
    def variance(self) -> float:
        return row_variance(self.solution.problem.noise, self.excess, self.solution.largest)

    @property
    def misfit(self) -> float:
        """As a share of its largest term."""
        return min(float(np.sqrt(self.excess)) / self.solution.largest, 1.0)

    def gain(self, keys: Iterable[str], variance: float) -> float:
        """The χ² by which these groups would improve it."""
        columns = [n for n in self.catalogue.columns(keys) if n in self._absent]
        if not columns or "_test" in vars(self):
            return self._test.gain(variance, columns) if columns else 0.0
        return ScoreTest(self.solution, self.span, self.catalogue.span[:, columns]).gain(variance)

    @cached_property
    def wanted(self) -> dict[str, float]:
        """For each group that it lacks, the χ² that it would gain once the misfit that it explains is
        gone.
        """
        variance, wanted = self.variance, {}
        for key in self.catalogue.groups:
            if gain := self.gain(self.catalogue.closed(frozenset([key])), variance):
                left = row_variance(
                    self.solution.problem.noise, self.excess - gain * variance, self.solution.largest
                )
                wanted[key] = gain * variance / left
        return wanted

    @cached_property
    def _test(self) -> ScoreTest:
        return ScoreTest(self.solution, self.span, self.catalogue.span)

    @cached_property
    def _absent(self) -> list[int]:
        """The library's columns that lie outside the span."""
        own, library = (
            part * self.solution.problem.sizes[:, None] for part in (self.span, self.catalogue.span)
        )
        own = own / (np.abs(own).max(axis=0) + 1e-300)
        left = library - own @ np.linalg.lstsq(own, library)[0]
        return np.flatnonzero(np.abs(left).max(axis=0) > 1e-10 * np.abs(library).max(axis=0)).tolist()


class Candidate(Fitted):
    """A choice of the library's groups, solved from the coefficients `start`."""

    def __init__(self, catalogue: Catalogue, choice: Choice, start: np.ndarray, rounds: int = 3) -> None:
        self.choice, self.length, self.columns = choice, catalogue.length(choice), catalogue.columns(choice)
        span = catalogue.span[:, self.columns]
        super().__init__(
            catalogue, span, solve(catalogue.problem, span, start, max(tolerances.SOLVER_SHARES), rounds)
        )

    @cached_property
    def coordinates(self) -> np.ndarray:
        """The matrix that takes the coefficients of terms to those of its slots, each at the size of
        its column.
        """
        return np.linalg.pinv(self._sized / np.abs(self._sized).max(axis=0), rtol=1e-14) * self.solution.sizes

    @property
    def lead_size(self) -> float:
        return float(abs(self.coordinates[0] @ self.solution.own))

    def numbers(self, lead: str | None = None) -> dict[str, tuple[float, float]]:
        """Each slot's parameter and its rough standard error, over that of this name, or else the first."""
        names = [self.catalogue.slots[n].name for n in self.columns]
        raw = (
            self.coordinates
            / (np.abs(self._sized).max(axis=0) * self.catalogue.scales[self.columns])[:, None]
        )
        raw /= np.abs(raw[place := names.index(lead) if lead else 0]).max()
        held = raw[place]
        errors = np.linalg.norm(raw @ self.solution.over(held, self.solution.spread(self.variance)), axis=1)
        values = raw @ self.solution.own / (held @ self.solution.own)
        return dict(zip(names, zip(values.tolist(), errors.tolist(), strict=True), strict=True))

    def size_of(self, key: str) -> tuple[float, float]:
        """A group's part in the balance, and its standard error while the largest of the others is held."""
        solution, own = self.solution, np.isin(self.columns, self.catalogue.columns([key]))
        values = self.coordinates @ solution.own
        held = np.argmax(np.where(own, -1, np.abs(values)))
        errors = self.coordinates[own] @ solution.over(self.coordinates[held], solution.spread(self.variance))
        terms = self.span[:, own] @ (values[own] / np.abs(self._sized).max(axis=0)[own])
        # Terms that cancel within a group, as in Laplace's equation, still have their size.
        size = max(np.sqrt(solution.signal_in(terms)), np.abs(values[own]).max())
        return float(size), float(np.linalg.norm(errors, 2) * abs(values[held])) + 1e-300

    @property
    def price(self) -> float:
        """An equation that could not be run forwards pays as for two more groups."""
        return self.catalogue.price(self.choice) + 2 * tolerances.PRICE * (not self.is_well_posed)

    @cached_property
    def significances(self) -> dict[str, float]:
        """Wald's χ² for each group that no other needs, while the largest slot of the others is held."""
        solution, found = self.solution, {}
        values, spread = self.coordinates @ solution.own, solution.spread(solution.variance)
        for key in self.catalogue.free(self.choice) if len(self.choice) > 1 else ():
            own = np.isin(self.columns, self.catalogue.columns([key]))
            held = np.argmax(np.where(own, -1, np.abs(values)))
            root = self.coordinates[own] @ solution.over(self.coordinates[held], spread)
            errors = np.linalg.norm(root, axis=1) + 1e-300
            whitened = np.linalg.lstsq(root / errors[:, None], values[own] / values[held] / errors)[0]
            found[key] = float(whitened @ whitened)
        return found

    @property
    def is_sound(self) -> bool:
        """Whether it is an equation in its own right: each group balances the others."""
        significant = all(value > tolerances.MARGIN for value in self.significances.values())
        return significant and self.catalogue.is_primitive(self.choice)

    @cached_property
    def is_well_posed(self) -> bool:
        """Whether short waves stay bounded in every direction (Petrovsky), at the field's usual values."""
        problem, lead = self.solution.problem, self.catalogue.lead(self.choice)
        space, orders = problem.forms[0].movie.space, {"u_tt": 2, "u_t": 1}
        ways = np.array([way for way in product((-1, 0, 1), repeat=len(space)) if any(way)], float)
        ways /= np.linalg.norm(ways, axis=1, keepdims=True)
        symbols: dict[tuple[int, int], np.ndarray] = {}
        for term, coefficient in problem.equation(self.solution.own).items():
            powers = [term.axes.count(axis) for axis in space]
            if sum(powers) % 2 == 0 and (slope := problem.mean_slope(term.function)):
                part = coefficient * slope * (-1) ** (sum(powers) // 2) * (ways**powers).prod(axis=1)
                key = term.axes.count("t"), sum(powers)
                symbols[key] = symbols.get(key, 0) + part
        leading = symbols.get((orders[lead], 0) if lead in orders else (0, 2), np.ones(1))
        sign = np.sign(leading.mean())
        highest = {in_time: symbols[in_time, order] * sign for in_time, order in sorted(symbols) if order}
        return all(symbol.min() > -0.05 * np.abs(symbol).max() for symbol in highest.values())

    @property
    def doubt(self) -> float:
        """The price of the groups that may not be needed."""
        doubtful = [key for key, value in self.significances.items() if value < tolerances.MARGIN]
        return self.catalogue.price(doubtful) + (self.price - self.catalogue.price(self.choice)) * bool(
            doubtful
        )

    def shorter(self, below: float) -> list[Choice]:
        """Without each group whose significance is below this, the most doubtful first."""
        doubtful = sorted((value, key) for key, value in self.significances.items() if value < below)
        return [self.choice - {key} for _, key in doubtful if (self.choice - {key}) & set(LEADS)]

    def longer(self) -> list[Choice]:
        """With each group that is more than a hint, the most wanted first."""
        catalogue = self.catalogue
        wider = {catalogue.closed(self.choice | {key}): gain for key, gain in self.wanted.items()}
        allowed = [
            c
            for c, gain in wider.items()
            if gain > tolerances.MARGIN and catalogue.length(c) <= tolerances.LONGEST
        ]
        return sorted(allowed, key=lambda choice: catalogue.price(choice) - wider[choice])

    @property
    def _sized(self) -> np.ndarray:
        return self.span * self.solution.sizes[:, None] + 1e-300
