"""The search for the equation with the best score.

    score = χ² of what the fit leaves + a price for each group of terms

χ² is in units of τ, the variance of noise and model error together in the better of two fits. The
difference between two equations' χ² comes from their score tests against each other's terms, which chance in
the many other rows does not disturb. Proposals are solved with weights of their own and challenge the best so
far, until none of its neighbours does better.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pdeid.equations.library import Library
from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import EIGHT, LEADS, Catalogue, Choice
from pdeid.inference.problem import Problem
from pdeid.inference.proposals import Proposals
from pdeid.inference.solving import row_variance
from pdeid.weak_form.system import WeakForm

SOLVED_PER_ROUND = 4
MOST_ROUNDS = 8


def advantage(one: Candidate, other: Candidate, at_most: bool = False) -> float:
    """By how much χ² `one` fits better than `other`; or `at_most`, which spares `one` its full test."""
    excess, problem = one.solution.excess if at_most else one.excess, one.solution.problem
    own_variance = row_variance(problem, excess, one.solution.largest)
    variance = min(own_variance, other.variance)
    gain = other.gain(one.choice, variance) - one.gain(other.choice, variance)
    # A fit can be far off in a way that the other's terms do not show. That counts if it holds both against
    # the noise and against the terms' sizes, since an equation of noisy terms can be far off and cost little.
    sizes = (one.solution.largest / other.solution.largest) ** 2
    overall = [(other.excess - excess) / variance, (other.excess * sizes - excess) / variance]
    overall += [(other.excess - excess / sizes) / variance]
    gain = (
        max(gain, min(overall)) if min(overall) > 0 else min(gain, max(overall)) if max(overall) < 0 else gain
    )
    if one.choice <= other.choice or other.choice <= one.choice:
        return gain
    # Of two that fit, one whose terms stand far higher above the noise has passed a far harder test.
    sharper = np.log(sizes * other.variance / own_variance)
    return gain + tolerances.SHARPNESS * np.sign(sharper) * max(abs(sharper) - np.log(tolerances.AS_SHARP), 0)


def follows_from(law: Candidate, other: Candidate) -> bool:
    """Whether `law` has u_tt only as every first-order law does, once it is differentiated in time."""
    if other.catalogue.lead(other.choice) != "u_t" or "u_tt" not in law.choice or law.choice <= EIGHT:
        return False
    if law.choice > other.choice and "viscosity" not in law.choice:
        return False
    close = other.misfit + other.hidden_misfit < tolerances.MOST_MISFIT / 2
    return close and other.is_well_posed and other.length <= law.length


class Search:
    """Over the equations that a library holds for one field. It goes on from a fit to `like` data, if
    given.
    """

    def __init__(self, forms: Sequence[WeakForm], library: Library, like: Candidate | None = None) -> None:
        self.catalogue, self._like = Catalogue.of(forms, library), like
        self._solved: dict[Choice, Candidate] = {}
        self._proposed: list[Choice] = []

    @property
    def problem(self) -> Problem:
        return self.catalogue.problem

    @cached_property
    def best(self) -> Candidate:
        best = (
            Candidate(self.catalogue, self._like.choice, self._like.solution.own)
            if self._like
            else self._first()
        )
        for _ in range(MOST_ROUNDS):
            problem, before = self.problem.recalibrated(best.solution.cost, best.solution.count), best
            if (problem := problem.inflated(best.solution.inflation())) is not self.problem:
                self.catalogue, self._solved = self.catalogue.on(problem), {}
                best = self._solved[best.choice] = Candidate(self.catalogue, best.choice, best.solution.own)
            self._proposals = Proposals(self.catalogue, best.solution)
            self._proposed = [*self._proposals.near(best.choice), *self._proposals.grown()]
            best = self._winner(self._pruned(best) or best, [*best.longer()[:2], *self._promising(best)])
            if best is before:
                break
        return best

    def solved(self, choice: Choice) -> Candidate:
        if choice not in self._solved:
            self._solved[choice] = Candidate(self.catalogue, choice, self._proposals.start(choice))
        return self._solved[choice]

    def as_good(self) -> list[Candidate]:
        """The other equations, no longer than the best, that fit as well."""
        best, catalogue = self.best, self.catalogue
        short = [
            choice
            for choice in dict.fromkeys([*self._proposed, *self._solved])
            if catalogue.length(choice) <= best.length and catalogue.is_primitive(choice)
            if not (choice >= best.reported or choice < best.choice)
        ]
        behind = self._behind(short, best)
        near = [choice for choice, own in zip(short, behind, strict=True) if own < self._slack(best)]
        near += [
            choice
            for choice in best.swaps()
            if catalogue.length(choice) <= best.length and catalogue.is_primitive(choice)
        ]
        # Where very many fit, the likeliest are enough to show it.
        near = sorted(dict.fromkeys(near), key=catalogue.price)[: 4 * SOLVED_PER_ROUND]
        return [
            other
            for other in map(self.solved, near)
            if other.is_well_posed and not (catalogue.library.others and follows_from(other, best))
            if self._beats(other, best, -catalogue.margin(best.choice - other.choice))
            if self._pruned(other, tolerances.MARGIN) is other
        ]

    def has_one_rate(self) -> bool:
        """Whether every point follows one rate or one frequency, so that no term in space is needed."""
        pointwise = frozenset(["u_t", "1", self.catalogue.library.field])
        choices = [pointwise, pointwise | {"u_tt"}] if "u_t" in self.catalogue.groups else []
        near = (
            choice for choice in choices if self._proposals.residuals([choice])[0] < tolerances.MOST_MISFIT**2
        )
        return any(fit.misfit + fit.hidden_misfit < tolerances.EXACT_MISFIT for fit in map(self.solved, near))

    def _first(self) -> Candidate:
        """The best under weights for equal shares of the common terms and, unless that fits closely, ∇⁴u."""
        common = [key for key, group in self.catalogue.groups.items() if group.common]
        self._proposals = Proposals(self.catalogue, None, common)
        # The common terms are always worth a try, however the screen ranks them.
        usual = [frozenset(common) - set(LEADS[:n]) for n, lead in enumerate(LEADS) if lead in common]
        first = [*reversed(usual), *self._proposals.steps(self._proposals.grown())]
        best = self.solved(frozenset(["diffusion"]))
        for choice in first:
            settled = best.misfit + best.hidden_misfit < 2 * tolerances.EXACT_MISFIT and best.choice <= EIGHT
            best = (
                best
                if settled and self.catalogue.price(choice) > best.price
                else self._winner(best, [choice])
            )
        if (
            best.misfit > tolerances.EXACT_MISFIT
            or best.hidden_misfit > tolerances.MOST_HIDDEN / 2
            or self.catalogue.library.others
        ):
            self._proposals = proposals = Proposals(self.catalogue, None, [*common, "fourth"])
            best = self._winner(
                best, [*proposals.steps(proposals.grown()), *proposals.steps(proposals.pared())]
            )
        return best

    def _winner(self, best: Candidate, choices: Iterable[Choice]) -> Candidate:
        """Each equation challenges the best so far, without the groups that do not pay their way in it."""
        for choice in dict.fromkeys(choices):
            if (
                choice > best.choice
                and not best.excess
                and best.gain(choice, best.variance) < tolerances.MARGIN
            ):
                continue
            if (other := self.solved(choice)) is best or not self._beats(
                other, best, -np.inf if other.solution.excess < best.excess else -best.price
            ):
                continue
            if (pruned := self._pruned(other)) and pruned is not best and not follows_from(pruned, best):
                if pruned.is_lawful != best.is_lawful and (pruned if pruned.is_lawful else best).holds:
                    best = pruned if pruned.is_lawful else best
                elif follows_from(best, pruned) or self._beats(pruned, best, pruned.price - best.price):
                    best = pruned
        return best

    def _pruned(self, fit: Candidate, least: float | None = None) -> Candidate | None:
        """Without each group that gains less than its price, or than `least`. None if no equation is left."""
        while True:
            bar = 30 * tolerances.PRICE if fit.solution.excess else 3 * tolerances.PRICE
            doubtful = [key for key, value in fit.significances.items() if value < bar]
            fewer = [fit.choice - {key} for key in doubtful if not (fit.choice - {key}).isdisjoint(LEADS)]
            ranked = [fewer[n] for n in np.argsort(self._proposals.residuals(fewer))[:2]] if fewer else []
            for shorter in map(self.solved, ranked):
                if shorter.is_lawful >= fit.is_lawful and self._beats(
                    shorter, fit, -(least or self.catalogue.price(fit.choice - shorter.choice))
                ):
                    fit = shorter
                    break
            else:
                leads = [fit.significances.get(lead, np.inf) for lead in LEADS if lead in fit.choice]
                return (
                    fit
                    if self.catalogue.is_primitive(fit.choice) and max(leads) > tolerances.MARGIN
                    else None
                )

    def _beats(self, one: Candidate, other: Candidate, by: float) -> bool:
        return by == -np.inf or (advantage(one, other, at_most=True) > by and advantage(one, other) > by)

    def _promising(self, best: Candidate) -> list[Choice]:
        """The proposals not yet solved that have the best chance."""
        fresh = [
            c
            for c in dict.fromkeys(self._proposed)
            if c not in self._solved and self.catalogue.is_primitive(c)
        ]
        scores = self._behind(fresh, best) + np.array([*map(self.catalogue.price, fresh)]) - best.price
        return [fresh[n] for n in np.argsort(scores)[:SOLVED_PER_ROUND] if scores[n] < self._slack(best) / 2]

    def _behind(self, choices: list[Choice], best: Candidate) -> np.ndarray:
        """Roughly, by how much χ²."""
        residuals = self._proposals.residuals([best.choice, *choices])
        return (residuals[1:] - residuals[0]) * best.balance.parts[0] ** 2 / best.solution.variance

    def _slack(self, best: Candidate) -> float:
        """How far that may be off."""
        solution = best.solution
        return (
            4 * tolerances.MARGIN + 4 * np.sqrt(2 * solution.count) * self.problem.noise / solution.variance
        )
