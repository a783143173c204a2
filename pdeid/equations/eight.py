"""The eight equations in e·u_tt + d·u_t − c∇²u + B·∇u = 0, their terms and their coefficients.

A study may add further terms to them. Equation n with decay is n + 8, with anisotropy n + 16.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from pdeid.equations.further import FURTHER


class Coefficients(NamedTuple):
    e: float = 0.0
    d: float = 0.0
    c: float = 1.0
    bx: float = 0.0
    by: float = 0.0


COEFFICIENTS = Coefficients._fields
# The terms that may be absent. Every equation has c∇²u.
TERMS = ("u_tt", "u_t", "convection")
TERM_TEXT = {"u_tt": "u_tt", "u_t": "u_t", "convection": "B·∇u"}
TERM_LATEX = {"u_tt": "u_{tt}", "u_t": "u_t", "convection": r"\mathbf{B}\cdot\nabla u"}


@dataclass(frozen=True)
class Equation:
    number: int
    name: str
    u_tt: bool
    u_t: bool
    convection: bool
    further: tuple[str, ...] = ()

    @property
    def terms(self) -> tuple[str, ...]:
        return tuple(term for term in TERMS if getattr(self, term)) + self.further

    @property
    def steady(self) -> bool:
        return not (self.u_tt or self.u_t)

    @property
    def coefficients(self) -> tuple[str, ...]:
        """The coefficients that are not zero. The first is the leading one, which is 1 by convention."""
        present = (self.u_tt, self.u_t, True, self.convection, self.convection)
        own = (name for name, there in zip(COEFFICIENTS, present, strict=True) if there)
        return (*own, *(name for term in self.further for name in FURTHER[term].columns))

    @property
    def text(self) -> str:
        return self._written(TERM_TEXT, "d·", "−", "c∇²u", [FURTHER[term].text for term in self.further])

    @property
    def latex(self) -> str:
        return self._written(
            TERM_LATEX, r"d\,", "-", r"c\nabla^2 u", [FURTHER[term].latex for term in self.further]
        )

    def preset(self, space: str = "xy") -> str:
        """The text that `fit` takes for one of the eight, for a field with these axes of space."""
        in_time = " + d*".join(term for term in self.terms if term != "convection")
        flow = "".join(f" - b{axis}*u_{axis}" for axis in space if self.convection)
        return f"{in_time} = c*lap(u){flow}" if in_time else f"lap(u){flow} = 0"

    def _written(
        self, symbols: dict[str, str], damping: str, minus: str, diffusion: str, further: list[str]
    ) -> str:
        in_time = f" + {damping}".join(symbols[term] for term in TERMS[:2] if term in self.terms)
        convection = ["+", symbols["convection"]] * self.convection
        return " ".join([in_time, minus, diffusion, *convection, *further, "= 0"]).lstrip()

    def __str__(self) -> str:
        return f"{self.number} {self.name}"


EQUATIONS = {
    equation.number: equation
    for equation in (
        Equation(1, "diffusion", u_tt=False, u_t=True, convection=False),
        Equation(2, "convection-diffusion", u_tt=False, u_t=True, convection=True),
        Equation(3, "Laplace", u_tt=False, u_t=False, convection=False),
        Equation(4, "steady convection-diffusion", u_tt=False, u_t=False, convection=True),
        Equation(5, "wave", u_tt=True, u_t=False, convection=False),
        Equation(6, "wave with convection", u_tt=True, u_t=False, convection=True),
        Equation(7, "damped wave", u_tt=True, u_t=True, convection=False),
        Equation(8, "damped wave with convection", u_tt=True, u_t=True, convection=True),
    )
}


def _with_further_terms() -> dict[int, Equation]:
    equations = dict(EQUATIONS)
    for term in FURTHER:
        for number, plain in enumerate(list(equations.values()), start=len(equations) + 1):
            name = f"{plain.name}, {term}"
            equations[number] = replace(plain, number=number, name=name, further=(*plain.further, term))
    return equations


ALL_EQUATIONS = _with_further_terms()
ALL_TERMS = (*TERMS, *FURTHER)


def terms_among(equations: Iterable[int]) -> tuple[str, ...]:
    """The terms of the study that these samples make up: the paper's, and any further one that some have."""
    found = {term for number in set(equations) for term in ALL_EQUATIONS[number].further}
    return TERMS + tuple(term for term in FURTHER if term in found)


def equations_from(terms: Collection[str]) -> dict[int, Equation]:
    """The eight, and each of them with every choice of the further terms among `terms`."""
    return {number: each for number, each in ALL_EQUATIONS.items() if set(each.further) <= set(terms)}


def equation_with(u_tt: bool, u_t: bool, convection: bool) -> Equation:
    """The equation that has exactly these terms."""
    wanted = (u_tt, u_t, convection)
    return next(eq for eq in EQUATIONS.values() if (eq.u_tt, eq.u_t, eq.convection) == wanted)
