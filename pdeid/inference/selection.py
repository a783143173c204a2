"""The search for the equation with the best score.

    score = χ² of what the fit leaves + a price for each group of terms

χ² is in units of τ, the variance of noise and model error together in the better of two fits. The
difference between two equations' χ² comes from their score tests against each other's terms, which chance in
the many other rows does not disturb. A beam search under fixed weights proposes equations, the promising ones
are solved with weights of their own, and the best one's neighbours are tried until none does better.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from pdeid.equations.library import Library
from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import LEADS, Catalogue, Choice
from pdeid.inference.problem import Problem
from pdeid.inference.screening import Screen
from pdeid.weak_form.system import WeakForm

BEAM = 10
SOLVED_PER_ROUND = 4
MOST_ROUNDS = 8


def advantage(one: Candidate, other: Candidate) -> float:
    """By how much χ² `one` fits better than `other`."""
    variance = min(one, other, key=lambda candidate: candidate.solution.variance).variance
    gain = other.gain(one.choice, variance) - one.gain(other.choice, variance)
    # A fit can be far off in a way that the other's terms happen not to show.
    overall = (other.solution.excess - one.solution.excess) / variance
    return overall if abs(overall) > max(abs(gain), 10 * tolerances.PRICE) else gain


class Search:
    """Over the equations that a library holds for one field."""

    def __init__(self, forms: Sequence[WeakForm], library: Library) -> None:
        self.catalogue = Catalogue.of(forms, library)
        common = frozenset(key for key, group in library.groups.items() if group.common)
        self._screen = Screen(self.problem, self.catalogue.span, None, self.catalogue.columns(common))
        self._solved: dict[Choice, Candidate] = {}
        self._proposed: list[Choice] = []

    @property
    def problem(self) -> Problem:
        return self.catalogue.problem

    @cached_property
    def best(self) -> Candidate:
        best = self._winner(self.solved(frozenset(["diffusion"])), self._first_choices())
        for _ in range(MOST_ROUNDS):
            problem, before = self.problem.recalibrated(best.solution.cost, best.solution.count), best
            if problem is not self.problem:
                self.catalogue, self._solved = self.catalogue.on(problem), {}
                best = self._solved[best.choice] = Candidate(self.catalogue, best.choice, best.solution.own)
            self._screen = Screen(self.problem, self.catalogue.span, best.solution)
            self._proposed = [*self._neighbours(best.choice), *self._beam()]
            best = self._winner(
                best,
                [
                    *best.shorter(30 * tolerances.PRICE),
                    *best.longer()[:2],
                    *self._promising(self._proposed, best),
                ],
            )
            if best is before:
                break
        return best

    def solved(self, choice: Choice, near: Candidate | None = None) -> Candidate:
        """From the screen's coefficients or, if it only adds to them, from those of an equation `near` it."""
        if choice not in self._solved:
            adds = near and choice > near.choice
            start = (
                near.solution.own
                if near and adds
                else self._screen.coefficients(self.catalogue.columns(choice))
            )
            self._solved[choice] = Candidate(self.catalogue, choice, start)
        return self._solved[choice]

    def example(self, fit: Candidate, key: str) -> Candidate:
        """The equation with one more group. If any amount of that fits, it is a fifth of the largest term."""
        wider = self.solved(fit.choice | {key}, fit)
        if wider.solution.gaps.all():
            return wider
        way = wider.solution.directions[:, np.argmin(wider.solution.gaps)]
        own = np.isin(wider.columns, self.catalogue.columns([key]))
        values = wider.coordinates @ wider.solution.own
        lead = int(np.argmax(np.where(own, -1, np.abs(values))))
        way = way - wider.solution.own * (wider.coordinates[lead] @ way) / values[lead]
        along = wider.coordinates[own] @ way
        sign = np.sign(values[wider.columns.index(fit.columns[0])])
        step = (sign * abs(values[lead]) / 5 - values[own][np.argmax(np.abs(along))]) / along[
            np.argmax(np.abs(along))
        ]
        return Candidate(self.catalogue, wider.choice, wider.solution.own + step * way)

    def doubts(self, fit: Candidate) -> dict[str, float]:
        """What the groups that the data could not rule out add to the variance of each of its parameters.

        Each counts by its posterior probability, for a prior as wide as a third of the largest term.
        """
        numbers, added = fit.numbers(), dict.fromkeys(fit.numbers(), 0.0)
        groups, lead = self.catalogue.groups, self.catalogue.slots[fit.columns[0]].name
        for key, gain in fit.wanted.items():
            if groups[key].common or gain > self.catalogue.margin([key]) / 2:
                wider = self.solved(self.catalogue.closed(fit.choice | {key}), fit)
                occam = min(1, 3 * wider.size_of(key)[1] / wider.solution.largest) ** len(groups[key].slots)
                rarity = self.catalogue.price([key]) - self.catalogue.margin([key])
                odds = min(1.0, occam * np.exp(min(gain - rarity, 50) / 2)) * bool(wider.solution.gaps.all())
                for name, (value, error) in wider.numbers(lead).items() if odds else ():
                    if name in numbers:
                        spread = (value - numbers[name][0]) ** 2 + max(error**2 - numbers[name][1] ** 2, 0)
                        added[name] += odds / (1 + odds) * spread
        return added

    def as_good(self) -> list[Candidate]:
        """The other equations, no longer than the best, that fit as well."""
        best, catalogue = self.best, self.catalogue
        short = [
            choice
            for choice in dict.fromkeys([*self._proposed, *self._solved])
            if catalogue.length(choice) <= best.length and catalogue.is_primitive(choice)
            if not (choice >= best.choice or choice < best.choice)
        ]
        behind = self._behind(short, best)
        near = [short[n] for n in np.argsort(behind)[: 3 * SOLVED_PER_ROUND] if behind[n] < self._slack(best)]
        return [
            other
            for other in map(self.solved, near)
            if other.is_well_posed and other.is_sound
            if advantage(best, other) < catalogue.margin(best.choice - other.choice)
        ]

    def _winner(self, best: Candidate, choices: Iterable[Choice]) -> Candidate:
        """Each equation challenges the best so far."""
        for other in map(self.solved, dict.fromkeys(choices)):
            while other is not best and advantage(other, best) > other.price - best.price - other.doubt:
                if other.is_sound:
                    best = other
                elif fewer := other.shorter(tolerances.MARGIN):
                    other = self.solved(fewer[np.argmin(self._residuals(fewer))])
                else:
                    break
        return best

    def _first_choices(self) -> list[Choice]:
        """For each lead, the screen's best equation of each size that at least halves the residual."""
        choices = [choice for choice in self._beam() if self.catalogue.is_primitive(choice)]
        residuals, least, found = (
            dict(zip(choices, self._residuals(choices), strict=True)),
            dict[str, float](),
            [],
        )
        for choice in sorted(choices, key=lambda choice: (self.catalogue.length(choice), residuals[choice])):
            lead = self.catalogue.lead(choice)
            if residuals[choice] < least.get(lead, 1) / 2:
                least[lead] = residuals[choice]
                found.append(choice)
        return found

    def _promising(self, choices: Iterable[Choice], best: Candidate) -> list[Choice]:
        """Those not yet solved that the screen gives the best chance."""
        fresh = [
            c for c in dict.fromkeys(choices) if c not in self._solved and self.catalogue.is_primitive(c)
        ]
        scores = self._behind(fresh, best) + np.array([*map(self.catalogue.price, fresh)]) - best.price
        return [fresh[n] for n in np.argsort(scores)[:SOLVED_PER_ROUND] if scores[n] < self._slack(best)]

    def _behind(self, choices: list[Choice], best: Candidate) -> np.ndarray:
        """Roughly, by how much χ²."""
        residuals = self._residuals([best.choice, *choices])
        return (residuals[1:] - residuals[0]) * best.lead_size**2 / best.solution.variance

    def _slack(self, best: Candidate) -> float:
        """How far the screen may be off."""
        solution = best.solution
        return (
            4 * tolerances.MARGIN + 4 * np.sqrt(2 * solution.count) * self.problem.noise / solution.variance
        )

    def _beam(self) -> Iterator[Choice]:
        """For each lead, the best few equations of each size."""
        catalogue = self.catalogue
        for n, lead in enumerate(LEADS):
            barred = {*LEADS[:n], *["viscosity"] * (lead == "diffusion")}
            beam, least = [frozenset([lead])] * (lead in catalogue.groups), [np.inf, np.inf]
            while wider := catalogue.extensions(beam, barred):
                residuals = self._residuals(wider)
                order = np.argsort(np.log(residuals) + np.array([*map(catalogue.price, wider)]) / 1000)[:BEAM]
                yield from (beam := [wider[place] for place in order])
                least.append(residuals[order[0]])
                if least[-1] > 0.8 * least[-3] and len(least) > 5:
                    break

    def _neighbours(self, choice: Choice) -> Iterator[Choice]:
        """With up to two groups fewer, and up to one other."""
        fewer = (choice - set(out) for count in range(3) for out in combinations(sorted(choice), count))
        bases = list(dict.fromkeys(map(self.catalogue.closed, fewer)))
        return (other for other in (*bases, *self.catalogue.extensions(bases)) if other & set(LEADS))

    def _residuals(self, choices: list[Choice]) -> np.ndarray:
        return self._screen.residuals([self.catalogue.columns(choice) for choice in choices])
