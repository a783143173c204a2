"""Terms that a study may add to the paper's eight equations. Each doubles their number."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pdeid.checks import one_of, several


class Further(NamedTuple):
    """A linear term of at most second order in space, on the left of e·u_tt + d·u_t − c∇²u + B·∇u = 0."""

    text: str
    latex: str
    columns: dict[str, dict[str, float]]  # What each of its coefficients multiplies, as a sum of derivatives.
    typical: float  # The size of those coefficients over c, on the unit square, at which it matters.


# An equation's number depends on this order, so a new term goes last.
FURTHER = {
    "decay": Further("+ k·u", r"+ k\,u", {"k": {"": 1}}, typical=16),
    # A is symmetric with no trace: the diffusion tensor is c·I + A.
    "anisotropy": Further(
        "− ∇·(A∇u)",
        r"- \nabla\cdot(\mathbf{A}\nabla u)",
        {"axx": {"xx": -1, "yy": 1}, "axy": {"xy": -2}},
        typical=0.3,
    ),
}


def checked_further(terms: Iterable[str]) -> tuple[str, ...]:
    """A user's choice of them, in their usual order."""
    asked = [one_of("A further term", term, FURTHER) for term in several("further", terms, '["decay"]')]
    return tuple(term for term in FURTHER if term in asked)


def factors_of(terms: Iterable[str], coefficients: Mapping[str, float]) -> dict[str, float]:
    """What multiplies each derivative in the sum of these terms."""
    factors: dict[str, float] = defaultdict(float)
    for term in terms:
        for name, column in FURTHER[term].columns.items():
            for axes, factor in column.items():
                factors[axes] += factor * coefficients[name]
    return dict(factors)
