"""The map that `identify` gives, if one kind of map and no other makes an equation hold.

Coarse maps show whether it is worth trying, finer ones pick the kind, and the finest must predict its rows.
"""

from dataclasses import replace

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.catalogue import EIGHT
from pdeid.inference.maps.estimation import estimate
from pdeid.inference.maps.kinds import COEFFICIENT, FLOW, SOURCE, STEADY, Guess
from pdeid.inference.maps.models import model_of
from pdeid.inference.maps.suspicion import is_doubtful, may_mimic
from pdeid.inference.maps.trials import Trial, Trials
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.scales import natural_sizes
from pdeid.inference.verdict import Verdict

COARSE, MEDIUM = 64, 225  # coefficients of a map
HOPELESS = 0.7  # A constant c leaves less where the true one varies tenfold.
PROMISING = 0.25  # the most misfit that a coarse map may leave
MOST_MISFIT = 0.03  # that the finest may; it must also leave no more than these shares of
OF_CONSTANT, OF_TESTED = 0.4, 0.2  # the constant equation's misfit, and of what puts a map to a test
LEAST_TESTED = 0.02
MOST_HIDDEN = 0.15  # of a misfit, by the noise


class MapSearch:
    def __init__(self, verdict: Verdict, measurement: Measurement) -> None:
        self.best, self.measurement, self.library = (
            verdict.best,
            measurement,
            verdict.search.catalogue.library,
        )
        self.trials = Trials(verdict.search.problem.forms, self.library.field)

    def model(self) -> tuple[Model, str] | None:
        """With the first lead that holds: a law of first order implies one of second order."""
        is_steady = self.best.reported.isdisjoint(["u_t", "u_tt"])
        for lead in ("u_t", "u_tt", *[STEADY] * is_steady):
            if (
                lead in self.library.groups
                and (coarse := self._screened(lead))
                and (winner := self._winner(coarse))
            ):
                guess, law = winner.guess, winner.fit.design.law
                fit = estimate(law, self.trials.forms, natural_sizes(law, self.measurement.repeats))
                if self._holds(Trial(guess, fit)):
                    return model_of(guess.text, fit, self.measurement), guess.kind
        return None

    def _holds(self, trial: Trial, slack: float = 1) -> bool:
        most = min(MOST_MISFIT / (1 + (trial.guess.kind == FLOW)), OF_TESTED * self.trials.tested_share)
        if self.best.is_lawful and not may_mimic(self.best):
            most = min(most, OF_CONSTANT * self.best.misfit)
        return trial.fit.misfit <= slack * most and trial.is_lawful

    def _screened(self, lead: str) -> list[Trial]:
        """Coarse maps of each kind that the data can put to a test, if one of them is promising."""
        # A source takes up a steady pattern only, so even one pattern tests it, as that fades.
        kinds = (
            [COEFFICIENT, FLOW, SOURCE]
            if self.trials.tested_share > LEAST_TESTED
            else [SOURCE] * (lead == "u_t")
        )
        if not kinds:
            return []
        tried = self.trials.of
        level = tried(constant := Guess.widest(self.library, lead), 1, tried(constant, 1))
        if level.fit.misfit > HOPELESS:  # Only a flow or a source can be most of a law, and of first order.
            kinds = [kind for kind in kinds if kind != COEFFICIENT and lead == "u_t"]
        elif lead != "u_t" and level.fit.misfit < PROMISING and not level.is_lawful:
            return []
        trials = [tried(Guess.widest(self.library, lead, kind), COARSE, level, level) for kind in kinds]
        if COEFFICIENT in kinds and lead != STEADY and trials[0].fit.misfit < 2 * PROMISING:
            trials.append(tried(replace(trials[0].guess, outside=True), COARSE, level, level))
        trials = [one for one in trials if one.has_its_lead]
        misfit = min((trial.fit.misfit for trial in trials), default=np.inf)
        return trials if misfit <= min(PROMISING, 0.85 * level.fit.misfit) else []

    def _winner(self, coarse: list[Trial]) -> Trial | None:
        """The kind that is ahead of every other, and of the constant equations, with finer maps."""
        tried, first = self.trials.of, min(coarse, key=lambda trial: trial.fit.fair_cost)
        # A coarse source that misses a narrow peak drags c along, and with it the weights.
        weights = tried(first.guess, MEDIUM if first.guess.kind == SOURCE else COARSE, first)
        near = (one for one in coarse if one.fit.misfit <= 2.5 * first.fit.misfit + MOST_MISFIT / 3)
        wide = [tried(one.guess, MEDIUM, weights if one is first else one, weights) for one in near]
        wide = [one for one in wide if self._holds(one, 3) or one.fit.misfit < 0.6 * first.fit.misfit]
        if not any(map(_is_telling, wide)):
            return None
        trials = [
            tried(one.guess.having(one.needed), MEDIUM, one, weights)
            if one.needed < one.guess.groups
            else one
            for one in wide
        ]
        judge = min(trials, key=lambda trial: trial.fit.fair_cost)
        winner = min(trials, key=lambda trial: trial.score(judge))
        score = winner.score(judge)
        others = [one for one in trials if one.guess.kind != winner.guess.kind]
        if any(one.score(judge) < score + tolerances.MARGIN for one in others) or not _is_telling(winner):
            return None
        return winner if self._beats_constants(winner, judge, weights) else None

    def _beats_constants(self, winner: Trial, judge: Trial, weights: Trial) -> bool:
        """The usual ones, and the search's own, whose further terms must be of no use beside the map."""

        def lead_over(guess: Guess) -> float:
            rival = self.trials.of(guess, 1, weights, weights)
            return Trial(guess.having(rival.needed), rival.fit).score(judge) - winner.score(judge)

        usual = Guess.widest(self.library, winner.guess.lead)
        least = tolerances.PRICE
        if self.best.reported <= EIGHT:  # It gives way only to a map that explains much of what it leaves.
            least = max(least, (self.best.misfit * judge.fit.largest / 2) ** 2 / judge.fit.cautious_variance)
        if winner.guess.kind == SOURCE:  # Whatever fades slowly passes for one.
            least = max(
                least, (2 * judge.fit.hidden_misfit * judge.fit.largest) ** 2 / judge.fit.cautious_variance
            )
        if lead_over(usual) < least:
            return False
        own = self.best.reported - EIGHT - {"1", "viscosity", self.library.field}
        if own and not is_doubtful(self.best):
            return False
        if not own or not self.best.holds or self.best.reported.isdisjoint([winner.guess.lead]):
            return True
        both = self.trials.of(winner.guess.having(winner.guess.groups | own), MEDIUM, winner, weights)
        gain = (winner.fit.fair_cost - both.fit.fair_cost) / both.fit.cautious_variance
        if both.is_lawful and both.needed & own and gain > tolerances.PRICE:
            return False
        return lead_over(usual.having(usual.groups | own)) > 0


def _is_telling(trial: Trial) -> bool:
    """A flow or a source mimics any law for a while, and with a decay for longer. So less may be hidden."""
    freedom = 3 if "decay" in trial.needed else 1 if trial.guess.kind == COEFFICIENT else 2
    return trial.fit.hidden_misfit < MOST_HIDDEN / freedom
