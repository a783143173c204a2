"""Equations that are worth solving, by their rough residuals under one set of weights."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from pdeid.inference.catalogue import LEADS, Catalogue, Choice
from pdeid.inference.screening import Screen
from pdeid.inference.solution import Solution

BEAM = 10
ANY_LENGTH = 99


class Proposals:
    """The weights are those of a `solution`, or else suit equal shares of the groups `even`."""

    def __init__(self, catalogue: Catalogue, solution: Solution | None, even: Iterable[str] = ()) -> None:
        self.catalogue = catalogue
        self._screen = Screen(catalogue.problem, catalogue.span, solution, catalogue.columns(even))
        self._residuals: dict[Choice, float] = {}

    def residuals(self, choices: Sequence[Choice]) -> np.ndarray:
        """As shares of the square of each one's lead."""
        if fresh := [choice for choice in choices if choice not in self._residuals]:
            residuals = self._screen.residuals([self.catalogue.columns(choice) for choice in fresh])
            self._residuals |= zip(fresh, residuals.tolist(), strict=True)
        return np.array([self._residuals[choice] for choice in choices])

    def start(self, choice: Choice) -> np.ndarray:
        return self._screen.coefficients(self.catalogue.columns(choice))

    def grown(self, most: int = ANY_LENGTH) -> Iterator[Choice]:
        """For each lead, the best few equations of each size (beam search), up to `most` groups."""
        for lead, groups in self._leads():
            # Without a time term, powers under ∇² can cancel each other, which the screen takes for a fit.
            groups -= {
                key
                for key in groups
                if lead == "diffusion" and self.catalogue.groups[key].words.endswith("nonlinear diffusion")
            }
            beam, least = [frozenset([lead])], [np.inf, np.inf]
            while len(least) <= most and (wider := self.catalogue.extensions(beam, groups)):
                residuals = self.residuals(wider)
                order = np.argsort(residuals, kind="stable")[:BEAM]
                yield from (beam := [wider[place] for place in order])
                least.append(residuals[order[0]])
                if least[-1] > 0.8 * least[-3] and len(least) > 5:
                    break

    def pared(self) -> Iterator[Choice]:
        """From the whole library down. Terms that only help together are found this way."""
        for lead, choice in self._leads():
            while fewer := [choice - {key} for key in self.catalogue.free(choice) if key != lead]:
                choice = fewer[np.argmin(self.residuals(fewer))]
                yield from [choice] * (self.catalogue.length(choice) <= self.catalogue.longest)

    def near(self, choice: Choice) -> Iterator[Choice]:
        """With up to two groups fewer, and up to one other, which may bring the constant of an offset."""
        fewer = (choice - set(out) for count in range(3) for out in combinations(sorted(choice), count))
        bases = list(dict.fromkeys(map(self.catalogue.closed, fewer)))
        wider = self.catalogue.extensions(bases, self.catalogue.groups)
        wider += [
            one | {"1"} for one in wider if self.catalogue.length(one | {"1"}) == self.catalogue.length(one)
        ]
        return (other for other in (*bases, *wider) if not other.isdisjoint(LEADS))

    def steps(self, choices: Iterable[Choice]) -> list[Choice]:
        """For each lead, the best of each length, if it leaves under half of what any shorter one does."""
        catalogue, found, least = self.catalogue, [], dict[str, float]()
        choices = [choice for choice in choices if catalogue.is_primitive(choice)]
        residuals = dict(zip(choices, self.residuals(choices).tolist(), strict=True))
        for choice in sorted(choices, key=lambda choice: (catalogue.length(choice), residuals[choice])):
            if residuals[choice] < least.get(lead := catalogue.lead(choice), 1) / 2:
                least[lead] = residuals[choice]
                found.append(choice)
        return found

    def _leads(self) -> Iterator[tuple[str, Choice]]:
        """Each with the groups that may follow it."""
        groups = self.catalogue.groups
        for n, lead in enumerate(LEADS):
            if lead in groups:
                yield (
                    lead,
                    frozenset(
                        key for key in groups if self.catalogue.closed(frozenset([key])).isdisjoint(LEADS[:n])
                    ),
                )
