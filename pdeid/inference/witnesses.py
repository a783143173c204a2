"""Laws beyond the library. If one does as well as the best equation, that only mimics the law."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from pdeid.equations.library import Group, Slot
from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import Catalogue, Choice, is_steady
from pdeid.inference.comparison import is_ahead
from pdeid.inference.proposals import Proposals

WITNESS = "witness "  # before the key of each such group. Its `words` are the reason to give.
POWERS, NONLOCAL = f"{WITNESS}powers", f"{WITNESS}nonlocal"


def witness_against(fit: Candidate) -> tuple[str, Candidate] | None:
    """A reason, and the equation that shows it: a witness that the fit asks for, or that stands in for it."""
    if not fit.chosen and fit.misfit < tolerances.CLOSE_MISFIT:
        return None
    # Only a long equation can mimic a law so closely that it leaves nothing to explain.
    witnesses = [
        one
        for one in (*_of_linear_laws(fit), *_higher_powers(fit))
        if fit.most_misfit > _least(one) / 2 or (len(fit.chosen) > 2 and one.key != POWERS)
    ]
    if not witnesses:
        return None
    linear = frozenset(["u_t", "diffusion"]) | fit.reported & {"convection", "anisotropy"}
    linear = fit.choice if fit.is_one_of_eight or is_steady(fit.reported) else linear
    same = _beside(fit, witnesses, linear)
    catalogue = same.catalogue
    proposals = Proposals(catalogue, None, linear)
    for witness in witnesses:
        added, instead = (catalogue.closed(own | {witness.key}) for own in (fit.choice, linear))
        explains = same.explained_by([witness.key]) > _least(witness)
        # One of the eight was not bent to fit, so it may leave what a camera's errors do.
        is_bent = fit.chosen and fit.holds
        if is_bent and explains and same.need_for([witness.key]) > catalogue.price([witness.key]):
            return witness.words, Candidate(catalogue, added, same.solution.own)
        if (
            witness.key != POWERS
            and (explains or not instead > fit.choice)
            and proposals.residuals([instead])[0] < tolerances.MOST_HIDDEN**2
            and _stands_in(other := Candidate(catalogue, instead, proposals.start(instead)), same, fit)
        ):
            return witness.words, other
    return None


def _least(witness: Group) -> float:
    """The misfit that it must explain."""
    return tolerances.SERIES_MISFIT if witness.key == POWERS else tolerances.EXACT_MISFIT


def _stands_in(other: Candidate, same: Candidate, fit: Candidate) -> bool:
    if other.misfit > tolerances.CLOSE_MISFIT / 2 or other.most_misfit > tolerances.MOST_HIDDEN:
        return False
    if NONLOCAL in other.choice and not other.is_well_posed:
        return False
    # So many terms can follow the field more closely than a curve of three can.
    if len(fit.chosen) > 3 and other.misfit < fit.misfit + tolerances.EXACT_MISFIT:
        return True
    dearer = other.catalogue.price(other.choice - {"1"} | fit.choice & {"1"}) - fit.price
    return is_ahead(other, same, dearer - tolerances.MARGIN)


def _higher_powers(fit: Candidate) -> Iterator[Group]:
    """The next two, of a polynomial that has the library's highest degree."""
    u = fit.catalogue.library.field
    level = fit.solution.problem.forms[0].movie.scales[u].level
    kinds = [kind for key, kind in {f"{u}**3": "{}", "diffusion3": "lap({})"}.items() if key in fit.reported]
    if texts := [kind.format(f"({u} - {level!r})**{degree}") for kind in kinds for degree in (4, 5)]:
        reason = (
            "Higher powers than the library's are needed too, so a polynomial only approximates the law; "
            f"fit a curve f({u}), or pass the form that you suspect in `terms`."
        )
        yield _group("powers", reason, texts)


def _of_linear_laws(fit: Candidate) -> Iterator[Group]:
    """A coefficient as a curve in time, and a rate of decay that is no parabola in the wavenumber."""
    library, movie = fit.catalogue.library, fit.solution.problem.forms[0].movie
    if library.others or is_steady(fit.reported):
        return
    u, t = library.field, movie.points["t"]
    # Unlike those of t, these powers are not multiplied out, and lose no digits to a late start.
    powers = [f"tanh((t - {float(t.mean())!r})/{float(np.ptp(t))!r})**{degree}" for degree in (1, 2, 3)]
    for words, factors, needs in (
        ("c", [f"lap({u})"], ()),
        ("the flow", [f"{u}_{axis}" for axis in movie.space], ("convection",)),
        ("a loss or a gain", [u, "1"], ("1", u)),
    ):
        reason = (
            f"An equation fits at least as well if {words} varies in time. "
            "To measure that, fit a function such as k(t)."
        )
        yield _group(words, reason, [f"{power}*{factor}" for power in powers for factor in factors], needs)
    # With ∇²u_t the rate is (r + c·k²)/(1 + ν·k²), which follows any power of k below the second.
    reason = (
        "Spreading that is not local, as in fractional diffusion, fits at least as well; "
        "less noise, or detail at more length scales, would tell it from a decay."
    )
    yield replace(_group("nonlocal", reason, [f"lap({u}_t)"], ("1", u)), common=True)


def _group(key: str, reason: str, texts: list[str], needs: tuple[str, ...] = ()) -> Group:
    slots = tuple(Slot(f"{key} {n}", text) for n, text in enumerate(texts))
    return Group(WITNESS + key, reason, slots, needs=needs)


def _beside(fit: Candidate, witnesses: list[Group], linear: Choice) -> Candidate:
    """The same equation, in a library of its own groups, the witnesses and what they need."""
    problem, library = fit.solution.problem, fit.catalogue.library
    keys = fit.choice.union(linear, *(witness.needs for witness in witnesses))
    library = replace(
        library, only=(*(own for own in library.groups.values() if own.key in keys), *witnesses)
    )
    narrow = Catalogue.of(problem.forms, library, (), problem.level, problem.noise)
    narrow = narrow.on(narrow.problem.inflated(problem.inflation))
    return Candidate(narrow, fit.choice, narrow.problem.vector(problem.equation(fit.solution.own)))
