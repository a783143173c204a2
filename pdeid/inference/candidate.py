"""One equation, solved, and what speaks for and against it."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.balance import Balance
from pdeid.inference.catalogue import EIGHT, LEADS, Catalogue, Choice
from pdeid.inference.score_test import ScoreTest
from pdeid.inference.solution import Solution, row_variance
from pdeid.inference.solving import solve
from pdeid.inference.stability import is_well_posed


class Fitted:
    """A solution in some `span` (term, column), beside a library's further terms."""

    def __init__(self, catalogue: Catalogue, span: np.ndarray, solution: Solution) -> None:
        self.catalogue, self.span, self.solution = catalogue, span, solution

    @cached_property
    def excess(self) -> float:
        """What it surely leaves beyond the noise. A smooth misfit shows best along the library's columns."""
        solution, degrees = self.solution, len(self._absent)
        along = self._test.gain(solution.variance, self._absent) - degrees - 3 * np.sqrt(2 * degrees)
        return max(solution.excess, along * solution.variance)

    @cached_property
    def variance(self) -> float:
        return row_variance(self.solution.problem, self.excess, self.solution.largest)

    @property
    def misfit(self) -> float:
        """As a share of its largest term."""
        return min(float(np.sqrt(self.excess)) / self.solution.largest, 1.0)

    def is_within(self, misfit: float) -> bool:
        """Whether it leaves no more than this, but for what chance or rounding to few levels may add."""
        problem = self.solution.problem
        chance, allowed = (
            tolerances.PRICE * problem.noise * problem.inflation,
            (misfit * self.solution.largest) ** 2,
        )
        return self.excess <= allowed + chance + min(problem.quantisation, allowed)

    def gain(self, keys: Iterable[str], variance: float) -> float:
        """The χ² by which these groups would improve it."""
        if not (columns := self._lacking(keys)):
            return 0.0
        if "_test" in vars(self):
            return self._test.gain(variance, columns)
        return ScoreTest(self.solution, self.span, self.catalogue.span[:, columns]).gain(variance)

    def step(self, keys: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
        """What these groups would change in its coefficients, and a root of that's covariance."""
        return self._test.step(self.variance, self._lacking(keys))

    def explained_by(self, keys: Iterable[str]) -> float:
        """The misfit that these groups would take up, as a share of its largest term."""
        return float(np.sqrt(self.gain(keys, self.variance) * self.variance)) / self.solution.largest

    def need_for(self, keys: Iterable[str]) -> float:
        """The χ² of these groups, against the misfit that would be left with them."""
        gain = self.gain(keys, self.variance) * self.variance
        return gain / row_variance(self.solution.problem, self.excess - gain, self.solution.largest)

    @cached_property
    def wanted(self) -> dict[str, float]:
        """The need for each group that it lacks."""
        needs = {key: self.need_for(self.catalogue.closed(frozenset([key]))) for key in self.catalogue.groups}
        return {key: need for key, need in needs.items() if need}

    def could_be_a_solvers(self, key: str, size: float) -> bool:
        """Higher derivatives are what solvers add. And one that leaves those leaves smaller errors too."""
        solution, widest = self.solution, max(tolerances.SOLVER_SHARES)
        most = max(
            tolerances.BESIDE_SOLVER_ERROR * min(solution.solver_error, widest * solution.largest),
            min(np.sqrt(solution.problem.quantisation), tolerances.SLIGHT * solution.largest),
        )
        if key == "anisotropy":  # A mesh has directions of its own.
            most = max(most, tolerances.NEGLIGIBLE / 2 * solution.largest)
        if key in ("third", "fourth"):
            share = np.clip(4 * solution.possible_error / solution.largest, tolerances.NEGLIGIBLE, widest)
            most = max(most, share * solution.largest)
        return key not in LEADS and size < most

    def _lacking(self, keys: Iterable[str]) -> list[int]:
        return [column for column in self.catalogue.columns(keys) if column in self._absent]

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

    def __init__(self, catalogue: Catalogue, choice: Choice, start: np.ndarray) -> None:
        self._extended: dict[Choice, Balance] = {}
        self.choice, span = choice, catalogue.span[:, catalogue.columns(choice)]
        super().__init__(
            catalogue, span, solve(catalogue.problem, span, start, max(tolerances.SOLVER_SHARES))
        )

    @cached_property
    def balance(self) -> Balance:
        solution = self.solution
        return Balance(
            self.catalogue, self.choice, solution, solution.own, solution.spread(solution.variance)
        )

    def extended(self, key: str) -> Balance:
        """Its balance with one more group, after one step."""
        choice, solution = self.catalogue.closed(self.choice | {key}), self.solution
        if choice not in self._extended:
            step, spread = self.step(choice) if self._lacking(choice) else (0, self._spread[:, :0])
            spread = np.hstack([self._spread, spread])
            self._extended[choice] = Balance(self.catalogue, choice, solution, solution.own + step, spread)
        return self._extended[choice]

    @cached_property
    def _spread(self) -> np.ndarray:
        return self.solution.spread(self.variance)

    @cached_property
    def reported(self) -> Choice:
        """Its groups, but for those that a solver's error could account for."""
        hidden = {
            key
            for key in self.catalogue.free(self.choice)
            if self.could_be_a_solvers(key, self._net_size(key))
        }
        if {"u_tt", "diffusion"} <= self.choice:
            numbers = {name: abs(value) for name, (value, _) in self.balance.numbers().items()}
            movie = self.solution.problem.forms[0].movie
            if numbers.get("nu", np.inf) < tolerances.SOLVER_VISCOSITY * movie.steps["t"] * numbers["c"]:
                hidden.add("viscosity")
            if numbers.get("d", np.inf) * movie.duration / 2 < tolerances.LEAST_DECAY:
                hidden.add("u_t")
            elif numbers.get("d", 0) * movie.steps["t"] * tolerances.LEAST_INERTIA > 1:
                hidden |= {"u_tt", "viscosity"}
        return self.choice - hidden if self.catalogue.is_primitive(self.choice - hidden) else self.choice

    def _net_size(self, key: str) -> float:
        """A solver's errors can cancel ∇⁴u, since the two together are a derivative of the law itself."""
        size, solution = self.balance.size(key), self.solution
        if key != "fourth":
            return size
        return min(size, float(np.sqrt(solution.signal_in(self.balance.of([key]) + solution.of_solver))))

    @cached_property
    def lead(self) -> str:
        """The name of the parameter that is 1."""
        return self.catalogue.groups[self.catalogue.lead(self.reported)].slots[0].name

    @property
    def numbers(self) -> dict[str, tuple[float, float]]:
        """The parameters of the reported groups, with their standard errors."""
        names = {slot.name for key in self.reported for slot in self.catalogue.groups[key].slots}
        return {name: own for name, own in self.balance.numbers(self.lead).items() if name in names}

    @property
    def length(self) -> int:
        return self.catalogue.length(self.reported)

    @property
    def chosen(self) -> Choice:
        """Its reported groups beyond the paper's, but for a constant."""
        return self.reported - EIGHT - {"1"}

    @property
    def holds(self) -> bool:
        """The more terms are chosen to fit, the less they may leave."""
        chosen = self.chosen
        return self.is_within(
            tolerances.MOST_MISFIT / (1 + len(chosen)) if chosen else tolerances.MOST_COMMON_MISFIT
        )

    @cached_property
    def is_well_posed(self) -> bool:
        return is_well_posed(self.solution.problem, self.balance.of(self.reported))

    @property
    def is_lawful(self) -> bool:
        """Whether it is well posed and gains no energy, or is one of the eight run backwards."""
        if self.reported <= EIGHT:
            return self.is_well_posed or "u_tt" not in self.reported
        return self.is_well_posed and self.numbers.get("d", (0, 0))[0] >= 0

    @property
    def is_one_of_eight(self) -> bool:
        """With e, d and c of one sign."""
        signs_agree = all(value > 0 for name, (value, _) in self.numbers.items() if name in ("e", "d", "c"))
        return "diffusion" in self.reported and self.reported <= EIGHT and signs_agree

    @property
    def most_misfit(self) -> float:
        return self.misfit + self.hidden_misfit

    @property
    def hidden_misfit(self) -> float:
        """How large a misfit the fit could have taken up or lost in its noise."""
        return (
            float(np.sqrt(tolerances.MARGIN * (self.solution.rank - 1) * self.variance))
            / self.solution.largest
        )

    @property
    def price(self) -> float:
        """An equation that could not be run forwards pays as for two more groups."""
        return self.catalogue.price(self.choice) + 2 * tolerances.PRICE * (not self.is_well_posed)

    @cached_property
    def significances(self) -> dict[str, float]:
        """Of each group that no other needs."""
        free = self.catalogue.free(self.choice) if len(self.choice) > 1 else ()
        return {key: self.balance.significance(key) for key in free}

    def longer(self) -> list[Choice]:
        """With each group that is more than chance, the most wanted first."""
        catalogue = self.catalogue
        wider = {catalogue.closed(self.choice | {key}): gain for key, gain in self.wanted.items()}
        allowed = [
            c
            for c, gain in wider.items()
            if gain > tolerances.MARGIN and catalogue.length(c) <= catalogue.longest
        ]
        return sorted(allowed, key=lambda choice: catalogue.price(choice) - wider[choice])

    def swaps(self) -> list[Choice]:
        """Each with a group in place of one of its own, along a direction that the data hardly fix."""
        least, found = min(map(self.balance.size, self.choice)), []
        for wider, key in ((self.extended(key), key) for key in self.wanted):
            if wider.size(key) + 6 * wider.error(key) > least:
                doubtful = (
                    own
                    for own in self.catalogue.free(wider.choice)
                    if own in self.choice and wider.significance(own) < 4 * tolerances.MARGIN
                )
                found += [
                    wider.choice - {own} for own in doubtful if not (wider.choice - {own}).isdisjoint(LEADS)
                ]
        return found

    @cached_property
    def _absent(self) -> list[int]:
        return self.catalogue.columns(self.catalogue.groups.keys() - self.choice)
