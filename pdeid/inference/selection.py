"""The search for the equation with the best score, and for those that fit as well.

Proposals are solved with weights of their own and challenge the best so far, until none of its neighbours
does better. The numbers in this file only spare work: a larger one changes no verdict but a missed one.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from pdeid.equations.library import Library
from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import EIGHT, LEADS, PAPERS, Catalogue, Choice, is_steady
from pdeid.inference.comparison import follows_from, is_ahead, is_better
from pdeid.inference.problem import Problem
from pdeid.inference.proposals import ANY_LENGTH, Proposals
from pdeid.weak_form.system import WeakForm

MOST_ROUNDS = 8
SOLVED_PER_ROUND = 4
SOLVED_FOR_TIES = 16  # Where very many fit, the likeliest are enough to show it.
# A group is tried without up to this many prices of significance: in noise, and where there is a misfit.
DOUBTFUL = (3, 30)
SLACK = 2 * tolerances.PRICE  # by which a longer equation's rough score may trail
HOPELESS = 8  # times the best equation's misfit, by the rough fit


class Search:
    """Over a library's equations for one field; from scratch, or on from a fit to `like` data."""

    def __init__(self, forms: Sequence[WeakForm], library: Library, like: Candidate | None = None) -> None:
        self.catalogue, self._like = Catalogue.of(forms, library), like
        self._candidates: dict[Choice, Candidate] = {}
        self._proposed: list[Choice] = []

    @property
    def problem(self) -> Problem:
        return self.catalogue.problem

    @cached_property
    def best(self) -> Candidate:
        best = self._anew(self._like) if self._like else self._first()
        for _ in range(MOST_ROUNDS):
            problem, before = self.problem.recalibrated(best.solution.cost, best.solution.count), best
            if (problem := problem.inflated(best.solution.inflation())) is not self.problem:
                self.catalogue = self.catalogue.on(problem)
                best = self._anew(best)
            self._proposals = Proposals(self.catalogue, best.solution)
            # Beside one that fits closely, a longer equation can only be a neighbour.
            longest = len(best.choice) if best.most_misfit < tolerances.EXACT_MISFIT else ANY_LENGTH
            proposed = dict.fromkeys([*self._proposals.near(best.choice), *self._proposals.grown(longest)])
            self._proposed = list(filter(self.catalogue.is_primitive, proposed))
            best = self._winner(self._pruned(best) or best, [*best.longer()[:2], *self._promising(best)])
            if best is before:
                break
        return best

    def candidate(self, choice: Choice) -> Candidate:
        if choice not in self._candidates:
            self._candidates[choice] = Candidate(self.catalogue, choice, self._proposals.start(choice))
        return self._candidates[choice]

    def as_good(self) -> list[Candidate]:
        """The other equations, no longer than the best, that fit as well."""
        best, catalogue = self.best, self.catalogue
        errors = best.choice - best.reported  # of a solver, which a rival may fit too

        def rivals(choices: Iterable[Choice]) -> list[Choice]:
            short = (
                one
                for one in choices
                if catalogue.length(one - errors) <= best.length and catalogue.is_primitive(one)
            )
            # A steady law does not say how a field changes. If it holds, so does one as short that does.
            moving = not is_steady(best.reported)
            short = (one for one in short if not (moving and is_steady(one)))
            return [one for one in short if not (one >= best.reported or one < best.choice)]

        known = [*self._proposed, *self._candidates]
        screened = rivals(dict.fromkeys([*known, *(one | errors for one in known)]))
        near = [
            one
            for one, own in zip(screened, self._behind(screened, best), strict=True)
            if own < self._slack(best)
        ]
        near += self._hopeful(rivals(best.swaps()), best)
        if "diffusion" not in best.reported:  # Its weights then make ∇²u look too noisy to fit.
            near += rivals(one for one in PAPERS if catalogue.lead(one) == catalogue.lead(best.reported))
        likeliest = sorted(dict.fromkeys(near), key=lambda one: catalogue.price(one - {"1"}))[
            :SOLVED_FOR_TIES
        ]
        return [
            other
            for other in map(self.candidate, sorted(likeliest, key=catalogue.price))
            # A pulse that runs one way follows from advection too, and is still a wave.
            if other.is_well_posed
            and (other.choice <= EIGHT | {"anisotropy"} or not follows_from(other, best))
            if is_ahead(other, best, -catalogue.margin(best.choice - other.choice))
            if other.most_misfit < _most_beside(best.most_misfit)
            if other.holds or (other.misfit <= best.misfit and not self.problem.is_brief)
            if self._pruned(other, tolerances.MARGIN) is other
        ]

    def has_one_rate(self) -> bool:
        """Whether every point follows one rate or one frequency, so that no term in space is needed."""
        pointwise = frozenset(["u_t", "1", self.catalogue.library.field])
        choices = [pointwise, pointwise | {"u_tt"}] if "u_t" in self.catalogue.groups else []
        near = (one for one in choices if self._proposals.residuals([one])[0] < tolerances.MOST_MISFIT**2)
        return any(
            fit.misfit < tolerances.EXACT_MISFIT and fit.most_misfit < tolerances.CLOSE_MISFIT
            for fit in map(self.candidate, near)
        )

    def _anew(self, fit: Candidate) -> Candidate:
        """The same equation on the present problem, as the only one solved."""
        self._candidates = {fit.choice: Candidate(self.catalogue, fit.choice, fit.solution.own)}
        return self._candidates[fit.choice]

    def _first(self) -> Candidate:
        """The best under weights for equal shares of the common terms and, unless that fits closely, ∇⁴u."""
        catalogue = self.catalogue
        common = [key for key in catalogue.groups if key in EIGHT]
        self._proposals = proposals = Proposals(catalogue, None, common)
        usual = [frozenset(common) - set(LEADS[:n]) for n, lead in enumerate(LEADS) if lead in common]
        best = self._of_rough(None, [*usual, frozenset(["diffusion"]), *proposals.steps(proposals.grown())])
        if best.misfit > tolerances.EXACT_MISFIT or best.hidden_misfit > tolerances.MOST_HIDDEN / 2:
            self._proposals = proposals = Proposals(catalogue, None, [*common, "fourth"])
            paths = (proposals.grown(), proposals.pared())
            best = self._of_rough(best, [choice for path in paths for choice in proposals.steps(path)])
        return best

    def _of_rough(self, best: Candidate | None, choices: list[Choice]) -> Candidate:
        """The winner of the choices, which go in the order of their rough scores."""
        best = best or next(
            filter(None, (self._pruned(self.candidate(one)) for one in self._ranked(choices))), None
        )
        best = best or self.candidate(frozenset(["diffusion"]))
        for choice in self._ranked(choices):
            own = max(self._proposals.residuals([best.choice])[0], best.misfit**2)
            other, dearer = self._proposals.residuals([choice])[0], self.catalogue.price(choice) - best.price
            if dearer > 0:
                behind = tolerances.MISFIT_DEGREES * np.log(other / own) + dearer
                worth = not best.is_lawful or (
                    behind < SLACK and best.most_misfit > 2 * tolerances.EXACT_MISFIT
                )
            else:
                worth = bool(self._hopeful([choice], best))
            best = self._winner(best, [choice] if worth else [])
        return best

    def _ranked(self, choices: list[Choice]) -> list[Choice]:
        prices = np.array([*map(self.catalogue.price, choices)])
        scores = tolerances.MISFIT_DEGREES * np.log(self._proposals.residuals(choices)) + prices
        return [choices[place] for place in np.argsort(scores, kind="stable")]

    def _hopeful(self, choices: list[Choice], best: Candidate) -> list[Choice]:
        """Those whose rough misfit is small, or not many times what the best could have."""
        if not best.is_lawful:
            return choices
        own, *others = np.sqrt(self._proposals.residuals([best.choice, *choices]))
        # A rough misfit is a share of the lead, which need not be the best's largest term.
        of_lead = {self.catalogue.lead(best.choice): own}
        own *= min(1, abs(best.balance.parts[0]) / best.solution.largest)
        most = {lead: _most_beside(max(of_lead.get(lead, own), best.most_misfit)) for lead in LEADS}
        each = zip(choices, others, strict=True)
        return [choice for choice, misfit in each if misfit < most[self.catalogue.lead(choice)]]

    def _winner(self, best: Candidate, choices: Iterable[Choice]) -> Candidate:
        """Each equation challenges the best so far, without the groups that do not pay their way in it."""
        for choice in dict.fromkeys(choices):
            only_adds = choice > best.choice and best.misfit < tolerances.EXACT_MISFIT
            if (only_adds and best.need_for(choice) < tolerances.MARGIN) or choice == best.choice:
                continue
            other = self.candidate(choice)
            hopeful = (
                not best.is_lawful
                or other.solution.excess < best.excess
                or follows_from(best, other)
                or is_ahead(other, best, -best.price)
            )
            if hopeful and (pruned := self._pruned(other)) and pruned is not best and is_better(pruned, best):
                best = pruned
        return best

    def _pruned(self, fit: Candidate, least: float | None = None) -> Candidate | None:
        """Without each group that gains less than its price, or than `least`. None if no equation is left."""
        bar = DOUBTFUL[fit.solution.excess > 0] * tolerances.PRICE
        fewer = [fit.choice - {key} for key, value in fit.significances.items() if value < bar]
        fewer = [choice for choice in fewer if not choice.isdisjoint(LEADS)]
        fewer = [fewer[place] for place in np.argsort(self._proposals.residuals(fewer))[:2]]
        # Those that are no more than chance can mostly go all at once, for the price of one.
        idle = {key for key, value in fit.significances.items() if value < tolerances.MARGIN} - {*LEADS}
        for choice in [fit.choice - idle] * (len(idle) > 1) + fewer:
            shorter = self.candidate(choice)
            price = least or min(self.catalogue.price([key]) for key in fit.choice - choice)
            if shorter.is_lawful >= fit.is_lawful and is_ahead(shorter, fit, -price):
                return self._pruned(shorter, least)
        lead = max(fit.significances.get(key, np.inf) for key in LEADS if key in fit.choice)
        return fit if self.catalogue.is_primitive(fit.choice) and lead > tolerances.MARGIN else None

    def _promising(self, best: Candidate) -> list[Choice]:
        """The proposals not yet solved that have the best chance."""
        fresh = self._hopeful([choice for choice in self._proposed if choice not in self._candidates], best)
        scores = self._behind(fresh, best) + np.array([*map(self.catalogue.price, fresh)]) - best.price
        return [fresh[n] for n in np.argsort(scores)[:SOLVED_PER_ROUND] if scores[n] < self._slack(best) / 2]

    def _behind(self, choices: list[Choice], best: Candidate) -> np.ndarray:
        """Roughly, by how much χ²."""
        residuals = self._proposals.residuals([best.choice, *choices])
        return (residuals[1:] - residuals[0]) * best.balance.parts[0] ** 2 / best.solution.variance

    def _slack(self, best: Candidate) -> float:
        """How far that may be off."""
        chance = np.sqrt(2 * best.solution.count) * self.problem.noise / best.solution.variance
        return 4 * (tolerances.MARGIN + chance)


def _most_beside(misfit: float) -> float:
    """The misfit past which an equation cannot compete with one that may have this much."""
    return max(HOPELESS * misfit, tolerances.CLOSE_MISFIT)
