"""The one decider: the equation with the best score, if it holds and no other as short fits as well."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pdeid.equations import TERMS
from pdeid.equations.library import Library
from pdeid.inference import tolerances
from pdeid.inference.adequacy import where_it_misfits
from pdeid.inference.candidate import Candidate
from pdeid.inference.evidence import Evidence, evidence_for
from pdeid.inference.examination import without_rims
from pdeid.inference.selection import Search
from pdeid.preparation.movie import Movie
from pdeid.weak_form.system import WeakForm

EIGHT = frozenset([*TERMS, "diffusion"])


@dataclass(frozen=True)
class Verdict:
    """On one field. `fits` are the equations that hold, best first; `doubt` says why none is singled out."""

    search: Search
    best: Candidate
    fits: tuple[Candidate, ...] = ()
    doubt: str = ""
    evidence: dict[str, Evidence] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def decide(forms: Sequence[WeakForm], library: Library) -> Verdict:
    """Optics blur, meshes err and held values jump at the edges. If only they misfit, they go."""
    whole = Search(forms, library)
    misfit = whole.best.misfit
    if misfit > tolerances.RIM_MISFIT and (inner_forms := without_rims(forms)):
        inner = Search(inner_forms, library)
        if inner.best.misfit < misfit / 2 and inner.best.solution.largest > whole.best.solution.largest / 20:
            return _judged(inner, ("The edges fit far worse than the rest, and were left out.",))
    return _judged(whole, ())


def is_one_of_eight(fit: Candidate) -> bool:
    """With e, d and c of one sign."""
    numbers = fit.numbers()
    return (
        "diffusion" in fit.choice
        and fit.choice <= EIGHT
        and all(numbers[name][0] > 0 for name in "edc" if name in numbers)
    )


def _judged(search: Search, notes: tuple[str, ...]) -> Verdict:
    best, movie = search.best, search.problem.forms[0].movie
    if best.misfit > tolerances.MOST_MISFIT:
        doubt = (
            f"No equation of the library holds. The closest leaves {best.misfit:.0%} of its largest "
            "term, and "
            f"{where_it_misfits(best.solution)}. The sampling may be too coarse, or the physics of "
            "another kind."
        )
        return Verdict(search, best, doubt=doubt, notes=notes)
    rivals = search.as_good()
    if _viscosity_is_a_solvers(best, movie):
        best = search.solved(best.choice - {"viscosity"}, best)
        notes += (
            "Short waves fade a little faster than long ones, by no more than a solver's steps can cause.",
        )
    if not best.choice <= EIGHT and (flaw := _flaw(movie)):
        return Verdict(
            search, best, doubt=f"None of the eight equations fits, but {flaw} may be the cause.", notes=notes
        )

    evidence = {term: evidence_for(search, best, term) for term in TERMS}
    # Whatever the equation, a hint counts. Only for the eight must every absent term also be bounded.
    unsettled = [
        term for term, own in evidence.items() if own.present is None and (own.share or best.choice <= EIGHT)
    ]
    fits = (best, *rivals, *(search.example(best, term) for term in unsettled))
    for term in TERMS:
        if any((term in rival.choice) != (term in best.choice) for rival in rivals):
            evidence[term] = replace(evidence[term], present=None, sentence=_DISPUTED)
    if len(fits) > 1:
        return Verdict(
            search,
            best,
            fits,
            f"{len(fits)} equations fit equally well; {_remedy(best, fits)} would settle it.",
            evidence,
            notes,
        )
    if movie.may_change and not best.choice <= EIGHT:
        doubt = "Either the field is steady, or it changes too slowly to see; a longer movie would settle it."
        return Verdict(search, best, fits, doubt, notes=notes)
    return Verdict(search, best, fits, "", evidence, notes)


_DISPUTED = "Of the equations that fit, some have it and some do not."


def _viscosity_is_a_solvers(fit: Candidate, movie: Movie) -> bool:
    numbers = fit.numbers()
    if not {"u_tt", "diffusion", "viscosity"} <= fit.choice:
        return False
    return abs(numbers["nu"][0]) < tolerances.SOLVER_VISCOSITY * abs(numbers["c"][0]) * movie.steps["t"]


def _flaw(movie: Movie) -> str | None:
    """What is wrong with the data themselves, if that could pass for a term."""
    if movie.clipped:
        return "saturation at the highest value"
    return "the many gaps that had to be filled in" if movie.bridged else None


def _remedy(best: Candidate, fits: Sequence[Candidate]) -> str:
    if best.solution.variance > 10 * best.solution.problem.noise and best.misfit > 0.01:
        return "a finer grid or more frames"
    if best.solution.count * best.solution.problem.noise > best.solution.largest**2 / 30:
        return "less noise, repeats, or a start with more contrast at several length scales"
    if not any(fit.choice & {"u_t", "u_tt"} for fit in fits):
        return "a field that varies in every direction, at several length scales,"
    return (
        "a start with detail at several length scales and in every direction, filmed until its shape changes,"
    )
