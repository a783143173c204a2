"""Terms beyond the library. If the data want them, the best equation only mimics the law."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import Catalogue, is_steady
from pdeid.inference.comparison import is_ahead
from pdeid.inference.proposals import Proposals


def needs_higher_powers(fit: Candidate) -> bool:
    """Whether a polynomial of the library's highest degree asks for the next two powers."""
    u = fit.catalogue.library.field
    level, kinds = (
        fit.solution.problem.forms[0].movie.scales[u].level,
        {f"{u}**3": "{}", "diffusion3": "lap({})"},
    )
    powers = [f"({u} - {level!r})**{degree}" for degree in (4, 5)]
    if not (
        texts := [kinds[key].format(power) for key in sorted(kinds.keys() & fit.reported) for power in powers]
    ):
        return False
    same, added = _beside(fit, texts), _keys(texts)
    return same.need_for(added) > tolerances.PRICE and same.explained_by(added) > tolerances.SERIES_MISFIT


def varying_in_time(fit: Candidate) -> str | None:
    """The coefficient of a linear law that, as a curve in time, explains a misfit or several chosen terms."""
    library, movie = fit.catalogue.library, fit.solution.problem.forms[0].movie
    u, t, chosen = library.field, movie.points["t"], len(fit.chosen)
    if library.others or is_steady(fit.reported) or not (chosen > 1 or fit.misfit > tolerances.CLOSE_MISFIT):
        return None
    # Unlike those of t, these powers are not multiplied out, and lose no digits to a late start.
    powers = [f"tanh((t - {float(t.mean())!r})/{float(np.ptp(t))!r})**{degree}" for degree in (1, 2, 3)]
    kinds = {
        "c": [f"{power}*lap({u})" for power in powers],
        "the flow": [f"{power}*{u}_{axis}" for power in powers for axis in movie.space],
        "a loss or a gain": [f"{power}*{factor}" for power in powers for factor in (u, 1)],
    }
    means = dict(zip(kinds, ({"diffusion"}, {"convection"}, {u, "1"}), strict=True))
    same = _beside(fit, [text for texts in kinds.values() for text in texts])
    catalogue, linear = same.catalogue, fit.reported & {"convection"} | {"u_t", "diffusion"}
    linear = fit.choice if fit.is_one_of_eight else linear
    proposals = Proposals(catalogue, None, linear)
    for kind, texts in kinds.items():
        choice = linear | _keys(texts) | means[kind]
        other = Candidate(catalogue, choice, proposals.start(choice))
        # The curve is priced as one group.
        price = (
            catalogue.price(linear)
            + tolerances.PRICE
            + tolerances.PRICE_PER_COEFFICIENT * (len(choice - linear) - 1)
        )
        holds = other.misfit < tolerances.CLOSE_MISFIT / 2 and other.most_misfit < tolerances.MOST_HIDDEN
        # So many terms can follow the field more closely than a curve of three can.
        mimics = chosen > 3 and other.misfit < fit.misfit + tolerances.EXACT_MISFIT
        if holds and (mimics or is_ahead(other, same, price - fit.price - tolerances.MARGIN)):
            return kind
    return None


def _beside(fit: Candidate, texts: list[str]) -> Candidate:
    """The same equation, in a library that has these terms too."""
    problem, library = fit.solution.problem, fit.catalogue.library
    library = replace(library, extra=(*library.extra, *texts))
    wider = Catalogue.of(problem.forms, library, (), problem.level, problem.noise)
    wider = wider.on(wider.problem.inflated(problem.inflation))
    return Candidate(wider, fit.choice, wider.problem.vector(problem.equation(fit.solution.own)))


def _keys(texts: Iterable[str]) -> frozenset[str]:
    return frozenset(f"own {text}" for text in texts)
