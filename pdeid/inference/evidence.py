"""For and against each of the paper's terms, beside an equation that holds."""

from dataclasses import dataclass

import numpy as np

from pdeid.equations import TERM_TEXT
from pdeid.equations.expression import field
from pdeid.equations.terms import Term
from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.selection import Search


@dataclass(frozen=True)
class Evidence:
    """For and against one term.

    `share` is its size as a part of the whole balance, from 0 to 1, and `bound` the largest share that the
    data allow. `significance` is by how many standard errors the fit worsens without it, where noise,
    sampling and a solver's error all count as error. `present` is None if the data do not tell.
    """

    present: bool | None
    share: float
    bound: float
    significance: float
    sentence: str


def evidence_for(search: Search, fit: Candidate, key: str) -> Evidence:
    text = TERM_TEXT[key]
    if key not in fit.catalogue.groups:
        return Evidence(False, 0.0, 0.0, 0.0, f"Nothing changes in time, so {text} is zero.")
    with_it = search.solved(fit.choice | {key}, fit)
    size, error = with_it.size_of(key)
    rest = sum(with_it.size_of(other)[0] for other in fit.choice - {key})
    share, bound = size / (size + rest), (size + 2 * error) / (size + 2 * error + rest)
    if key in fit.choice:
        z = float(np.sqrt(fit.significances.get(key, (size / error) ** 2)))
        return Evidence(
            True, share, bound, z, f"{text} carries {share:.1%} of the balance, at {z:,.0f} standard errors."
        )
    gain = fit.wanted.get(key, 0.0)
    z = float(np.sqrt(gain))
    if gain > fit.catalogue.margin([key]):
        return Evidence(None, share, bound, z, f"{text} is hinted at, but only at {z:.1f} standard errors.")
    if bound > tolerances.RULED_OUT:
        return Evidence(
            None, 0.0, bound, z, f"{text} is not needed, but could carry {bound:.0%} of the balance."
        )
    if key == "u_t" and "u_tt" in fit.choice and _damping_ratio(with_it) > tolerances.RULED_OUT:
        return Evidence(
            None, 0.0, bound, z, f"{text} is not needed, but the movie is too brief to show damping."
        )
    return Evidence(
        False, 0.0, bound, z, f"{text} is not needed, and carries at most {bound:.1%} of the balance."
    )


def _damping_ratio(wave: Candidate) -> float:
    """Its bound. A wave that has hardly begun to move has little u_t, so a small share can hide heavy
    damping.
    """
    problem, numbers = wave.solution.problem, wave.numbers()
    if "c" not in numbers:
        return 0.0
    slopes, curvatures = (
        np.linalg.norm(
            [
                wave.solution.sizes[problem.place[Term(n * axis, field(problem.name))]]
                for axis in problem.forms[0].movie.space
            ]
        )
        for n in (1, 2)
    )
    return float(
        (abs(numbers["d"][0]) + 2 * numbers["d"][1])
        / (2 * np.sqrt(abs(numbers["c"][0])) * curvatures / slopes)
    )
