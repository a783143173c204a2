"""A library's groups as columns of one weak system, and the rules for choosing among them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from pdeid.equations.eight import EQUATIONS
from pdeid.equations.library import Library
from pdeid.inference import tolerances
from pdeid.inference.problem import Equation, Problem, equation_of
from pdeid.weak_form.system import WeakForm

LEADS = ("u_tt", "u_t", "diffusion")  # Every equation has one. The first that it has gets the coefficient 1.
EIGHT = frozenset([*LEADS, "convection"])  # the groups of the paper's equations
PAPERS = [frozenset(["diffusion", *one.terms]) for one in EQUATIONS.values()]
MOST_FIELDS = 4  # that the library couples
SEARCHED_ROWS = 500  # The strongest rows choose among equations as well as all do, and far sooner.

Choice = frozenset[str]  # of groups, by key


def is_steady(choice: Choice) -> bool:
    return choice.isdisjoint(["u_t", "u_tt"])


def library_for(forms: Sequence[WeakForm], name: str, extra: tuple[str, ...] = ()) -> Library:
    movie = forms[0].movie
    others = tuple(other for other in movie.values if other != name)[: MOST_FIELDS - 1]
    offset = (own for own, (level, spread) in movie.scales.items() if abs(level) > tolerances.OFFSET * spread)
    return Library(name, "t" * (movie.frames > 1) + movie.space, others, frozenset(offset), extra)


class Catalogue:
    """`span` (term, slot) has a column for each slot of each group, in the library's order."""

    def __init__(self, library: Library, equations: Sequence[Equation], problem: Problem) -> None:
        self.library, self.groups, self.equations, self.problem = library, library.groups, equations, problem
        # In extreme units a power overflows, and is then left out.
        self.span = np.nan_to_num(problem.matrix(equations), posinf=0, neginf=0)
        self.scales = np.abs(self.span).max(axis=0) + 1e-300
        self.span /= self.scales
        self.slots = [slot for group in self.groups.values() for slot in group.slots]
        self._columns, self._needs = _columns_in(library), _needs(library)
        self._lengths = {key: group.length for key, group in self.groups.items()}
        self.longest = tolerances.LONGEST + tolerances.LONGER_IF_COUPLED * bool(library.others)
        self._reactions = {key for key, group in self.groups.items() if "reaction" in group.words}
        self._prices = {
            key: (tolerances.COMMON_PRICE if group.common else tolerances.PRICE) + self._surcharge([key])
            for key, group in self.groups.items()
        }

    @classmethod
    def of(
        cls,
        forms: Sequence[WeakForm],
        library: Library,
        also: Iterable[Equation] = (),
        level: float = 1,
        noise: float = 1,
    ) -> "Catalogue":
        """The system gets the terms of the equations `also`, too."""
        slots = (slot for group in library.groups.values() for slot in group.slots)
        equations = [equation_of(library.expression(slot), forms[0].movie.scales) for slot in slots]
        terms = (term for equation in (*equations, *also) for term in equation)
        return cls(library, equations, Problem(forms, library.field, terms, level, noise, SEARCHED_ROWS))

    def on(self, problem: Problem) -> "Catalogue":
        return Catalogue(self.library, self.equations, problem)

    def columns(self, keys: Iterable[str]) -> list[int]:
        """In the library's order, which has the lead first."""
        return self._columns(frozenset(keys))

    def price(self, keys: Iterable[str]) -> float:
        return sum(map(self._prices.__getitem__, keys))

    def margin(self, keys: Iterable[str]) -> float:
        """The χ² that these groups must gain, to be more than chance."""
        return tolerances.MARGIN + self._surcharge(keys)

    def length(self, choice: Choice) -> int:
        """Beside a reaction, a constant may be the camera's offset, and does not count."""
        return sum(map(self._lengths.__getitem__, choice)) + ("1" in choice and not choice & self._reactions)

    def lead(self, choice: Choice) -> str:
        return next(lead for lead in LEADS if lead in choice)

    def is_primitive(self, choice: Choice) -> bool:
        """Not a lone term in time, which says only that the movie is brief, nor a law's derivative."""
        in_time = choice & {"u_tt", "u_t"}
        if in_time:
            return bool(choice - in_time - {"viscosity"})
        return choice != {"diffusion", "fourth"}

    def closed(self, choice: Choice) -> Choice:
        """With all that its groups need."""
        return choice.union(*(self._needs[key] for key in choice))

    def free(self, choice: Choice) -> list[str]:
        """The groups that no other needs."""
        return sorted(choice.difference(*(self.groups[key].needs for key in choice)))

    def extensions(self, choices: Iterable[Choice], keys: Collection[str]) -> list[Choice]:
        """Each with one more of these groups."""
        needs = [own for key, own in self._needs.items() if key in keys]
        wider = dict.fromkeys(choice | own for choice in choices for own in needs if not own <= choice)
        return [c for c in wider if len(c) <= self.longest or self.length(c) <= self.longest]

    def _surcharge(self, keys: Iterable[str]) -> float:
        return tolerances.PRICE_PER_COEFFICIENT * max(len(self.columns(keys)) - 1, 0)


@lru_cache(maxsize=8)
def _columns_in(library: Library) -> Callable[[Choice], list[int]]:
    keys = [key for key, group in library.groups.items() for _ in group.slots]
    return lru_cache(2**13)(lambda choice: [place for place, key in enumerate(keys) if key in choice])


@lru_cache(maxsize=64)
def _needs(library: Library) -> dict[str, Choice]:
    """Each group with all that it needs. The library lists those first."""
    needs: dict[str, Choice] = {}
    for key, group in library.groups.items():
        needs[key] = frozenset([key]).union(*(needs[needed] for needed in group.needs))
    return needs
