"""Equations with maps, fitted roughly on a few rows so that they can be compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdeid.equations.expression import field
from pdeid.equations.parser import parse
from pdeid.equations.terms import Term
from pdeid.inference import tolerances
from pdeid.inference.maps.design import Design
from pdeid.inference.maps.kinds import STEADY, USUAL, Guess
from pdeid.inference.maps.regression import Regression
from pdeid.inference.maps.rows import Rows
from pdeid.weak_form.system import WeakForm

MOST_ROWS, COPIES, REVISIONS = 1200, 2, 4
LEAST_LEAD = 0.1  # of the largest term: a smaller derivative in time is a correction, and no lead
SLIGHT = 0.015  # of the largest term: a solver's error can pass for a smaller group
PATTERN_MODES = 120


@dataclass(frozen=True, eq=False)
class Trial:
    guess: Guess
    fit: Regression

    def score(self, judge: "Trial") -> float:
        """χ² and prices, for rows of the variance that the `judge` leaves. Both have the same weights."""
        fit, variance = self.fit, judge.fit.cautious_variance
        return fit.fair_cost / variance + fit.occam * min(1, fit.variance / variance) + self.guess.price

    def value(self, name: str) -> float:
        """A number, or a map's mean."""
        place = self.fit.design.places[name]
        return float(np.average(self.fit.theta[place], weights=np.diag(self.fit.gram)[place] + 1e-300))

    @property
    def has_its_lead(self) -> bool:
        """Its derivative in time is no mere correction, or it is steady with no need of u_t."""
        if self.guess.lead == STEADY:
            return "u_t" not in self.needed
        # Where u_t outweighs u_tt, the pair can be the derivative of any law of first order.
        damping = self.fit.term_sizes[1] * ("u_t" in self.guess.groups)
        return bool(self.fit.term_sizes[0] > max(LEAST_LEAD * self.fit.largest, damping))

    @property
    def is_lawful(self) -> bool:
        """It has its lead, could be run forwards and gains no energy."""
        if self.guess.lead == STEADY or not self.has_its_lead:
            return self.has_its_lead
        return self._spreads and ("u_t" not in self.needed or self.value("d") > 0)

    @property
    def _spreads(self) -> bool:
        """Whether c is surely positive, in the mean."""
        fit, place = self.fit, self.fit.design.places["c"]
        mean = np.diag(fit.gram)[place] / np.diag(fit.gram)[place].sum()
        variance = mean @ fit.covariance[place, place] @ mean * fit.cautious_variance / fit.variance
        return bool(self.value("c") > np.sqrt(tolerances.PRICE * variance))

    @cached_property
    def needed(self) -> frozenset[str]:
        """Its groups, less those that do not pay their way once the less significant ones are gone."""
        fit, left = self.fit, set(self.guess.groups)
        theta, covariance = fit.theta, fit.covariance * (fit.cautious_variance / fit.variance)
        places = {key: [fit.design.places[name].start for name in self.guess.numbers(key)] for key in left}

        def gain(key: str) -> float:
            own = places[key]
            if np.linalg.norm(fit.columns[:, own] @ theta[own]) < SLIGHT * fit.largest:
                return 0.0
            return float(theta[own] @ np.linalg.pinv(covariance[np.ix_(own, own)]) @ theta[own])

        # Beside a decay, the constant is the level that the field decays to.
        while doubtful := [
            key for key in sorted(left - {"1" * ("decay" in left)}) if gain(key) < tolerances.PRICE
        ]:
            left.remove(key := min(doubtful, key=lambda key: (key in USUAL, gain(key))))
            pull = np.linalg.pinv(covariance[np.ix_(places[key], places[key])]) @ covariance[places[key]]
            theta, covariance = (
                theta - theta[places[key]] @ pull,
                covariance - covariance[:, places[key]] @ pull,
            )
        return frozenset(left)


class Trials:
    """On the repeats of one field."""

    def __init__(self, forms: Sequence[WeakForm], name: str) -> None:
        self.forms, self.name = forms, name

    @cached_property
    def repeats(self) -> list[Rows]:
        return [Rows(form, [self.name], MOST_ROWS, COPIES, n) for n, form in enumerate(self.forms)]

    def of(self, guess: Guess, budget: int, near: Trial | None = None, weights: Trial | None = None) -> Trial:
        """With `budget` coefficients, from the values of a trial `near` it, and with another's `weights`."""
        design = Design(parse(guess.text, guess.library.axes, [self.name]), self.repeats, budget)
        start = design.taken_from(near.fit.design, near.fit.theta) if near else np.zeros(design.size)
        variances = weights.fit.variances if weights else None
        return Trial(guess, Regression(design, start, REVISIONS * bool(guess.kind), variances, damped=True))

    @cached_property
    def tested_share(self) -> float:
        """The share of ∇²u that lies beyond its first pattern in space, and above the noise.

        Any kind of map can be made to explain one pattern. Only the others put it to a test.
        """
        count, whitened = min(PATTERN_MODES, *(form.basis.space.mix.shape[-1] for form in self.forms)), []
        for form in self.forms:
            curvatures = [2 * axis for axis in form.movie.space]
            columns = np.sum(form.columns([Term(axes, field(self.name)) for axes in curvatures]), axis=0)
            noise = form.basis.noise(curvatures).of_product(np.ones((len(curvatures),) * 2))
            whitened.append((columns / np.sqrt(noise * form.noise[self.name].long_wave))[:, :count])
        stacked = np.vstack(whitened)
        squares = (
            np.linalg.svd(stacked, compute_uv=False) ** 2 - 1.2 * np.sqrt(stacked.shape).sum() ** 2
        ).clip(0)
        return float(np.sqrt(squares[1:].sum() / (squares.sum() + 1e-300)))
