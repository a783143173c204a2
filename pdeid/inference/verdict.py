"""The one decider: the equation with the best score, if it holds and no other as short fits as well."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pdeid.equations import TERMS
from pdeid.equations.library import Library
from pdeid.inference import tolerances
from pdeid.inference.adequacy import where_it_misfits
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import EIGHT
from pdeid.inference.evidence import Evidence, evidence_for
from pdeid.inference.examination import without_rims
from pdeid.inference.selection import Search
from pdeid.preparation.movie import Movie
from pdeid.preparation.noise import has_a_jump
from pdeid.weak_form.system import WeakForm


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
    best = whole.best
    slight = [
        key
        for key in best.reported - EIGHT
        if best.balance.size(key) < tolerances.SLIGHT * best.solution.largest
    ]
    # The higher a derivative, the more it feels the edges.
    suspect = (
        slight or best.reported & {"third", "fourth", "viscosity"} or best.misfit > tolerances.RIM_MISFIT
    )
    if suspect and (inner_forms := without_rims(forms)):
        inner = Search(
            inner_forms,
            library,
            best if best.misfit < tolerances.RIM_MISFIT and "viscosity" not in best.choice else None,
        )
        if inner.best.solution.largest > best.solution.largest / 20 and _is_rid_of(inner.best, best):
            return _judged(inner, ("The edges fit far worse than the rest, and were left out.",))
    return _judged(whole, ())


def is_one_of_eight(fit: Candidate) -> bool:
    """With e, d and c of one sign."""
    numbers = fit.numbers
    return (
        "diffusion" in fit.reported
        and fit.reported <= EIGHT
        and all(numbers[name][0] > 0 for name in "edc" if name in numbers)
    )


def _is_rid_of(inner: Candidate, whole: Candidate) -> bool:
    """Whether most of the misfit, or of a term, is surely gone without the edges, and not just lost in
    noise.
    """

    def is_gone(key: str) -> bool:
        if inner.lead not in whole.numbers:
            return True
        before, after = (balance.numbers(inner.lead) for balance in (whole.balance, inner.extended(key)))
        names = (slot.name for slot in whole.catalogue.groups[key].slots)
        return any(abs(after[name][0] - before[name][0]) > 2 * after[name][1] for name in names)

    if lost := whole.catalogue.free(whole.reported - inner.choice):
        return inner.holds and (not whole.holds or all(map(is_gone, lost)))
    return inner.misfit < whole.misfit / 2 or (inner.holds and inner.reported < whole.reported)


def _judged(search: Search, notes: tuple[str, ...]) -> Verdict:
    best, movie = search.best, search.problem.forms[0].movie
    beyond = not is_one_of_eight(best)
    if not best.holds or not best.is_lawful:
        doubt = (
            f"No equation of the library holds. The closest leaves {best.misfit:.1%} of its largest "
            "term, and "
            f"{where_it_misfits(best.solution) if best.is_lawful else 'could not be run forwards'}. "
            "The sampling may be too coarse, or the physics of another kind."
        )
        return Verdict(search, best, doubt=doubt, notes=notes)
    if (
        movie.frames > 1
        and best.reported.isdisjoint(["u_t", "u_tt"])
        and (has_a_jump(movie) or not best.is_within(3 * tolerances.EXACT_MISFIT))
    ):
        return Verdict(
            search,
            best,
            doubt="The field changes, but too fast or too little to measure a time term.",
            notes=notes,
        )
    if beyond and (flaw := _flaw(best, movie)):
        return Verdict(
            search, best, doubt=f"None of the eight equations fits, but {flaw} may be the cause.", notes=notes
        )
    notes += tuple(
        f"The fit has {search.catalogue.groups[key].words}, but no more than a solver's error could give."
        for key in sorted(best.choice - best.reported)
    )

    rivals, evidence = search.as_good(), {term: evidence_for(best, term) for term in TERMS}
    # Whatever the equation, a hint counts. Only for the eight must every absent term also be bounded.
    unsettled = [term for term, own in evidence.items() if own.present is None and (own.share or not beyond)]
    unsettled += [key for key in best.wanted if key not in TERMS and _is_hinted(best, key)]
    examples = (_example(best, key) for key in unsettled)
    fits = (
        best,
        *rivals,
        *(
            example
            for example in examples
            if example.reported > best.reported and (beyond or example.is_lawful or example.reported <= EIGHT)
        ),
    )
    for term in TERMS:
        if any((term in rival.choice) != (term in best.choice) for rival in rivals):
            evidence[term] = replace(evidence[term], present=None, sentence=_DISPUTED)
    if len(fits) > 1:
        doubt = f"{len(fits)} equations fit equally well; {_remedy(best, fits)} would settle it."
        return Verdict(search, best, fits, doubt, evidence, notes)
    if beyond and (doubt := _untested(search, movie)):
        return Verdict(search, best, fits, doubt, notes=notes)
    return Verdict(search, best, fits, "", evidence, notes)


def _untested(search: Search, movie: Movie) -> str:
    """Why an equation beyond the eight proves little by fitting, if it does."""
    fit = search.best
    if movie.may_change:
        return "Either the field is steady, or it changes too slowly to see; a longer movie would settle it."
    if fit.reported <= {"u_tt", "u_t", "1", fit.catalogue.library.field} or search.has_one_rate():
        return (
            "Every point follows one rate or frequency, as under any linear law that is driven at it; "
            "a second frequency, or the start-up, would settle it."
        )
    if movie.frames > 1 and fit.reported.isdisjoint(["u_t", "u_tt"]):
        return (
            "The field changes, and this equation does not say how; more frames, or a longer movie, "
            "would settle it."
        )
    if fit.hidden_misfit > tolerances.MOST_HIDDEN:
        return (
            "The noise is too strong to test an equation of this length; less noise, or repeats, "
            "would settle it."
        )
    return ""


def _is_hinted(fit: Candidate, key: str) -> bool:
    added = fit.catalogue.closed(fit.choice | {key}) - fit.choice
    if fit.gain(added, fit.variance) < fit.catalogue.price(added) - tolerances.HINT:
        return False
    size = fit.extended(key).size(key)
    return size > tolerances.NEGLIGIBLE * fit.solution.largest and not fit.could_be_a_solvers(key, size)


def _example(fit: Candidate, key: str) -> Candidate:
    """The equation with one more group. If any amount of that fits, it is a fifth of the largest term."""
    wider = fit.extended(key)
    is_open = wider.error(key) > fit.solution.largest / 5
    return Candidate(fit.catalogue, wider.choice, wider.moved(key, 1 / 5) if is_open else wider.own)


_DISPUTED = "Of the equations that fit, some have it and some do not."


def _flaw(fit: Candidate, movie: Movie) -> str | None:
    """What is wrong with the data themselves, if that could pass for a term."""
    if any(fit.balance.size(key) ** 2 < fit.solution.problem.terraces for key in fit.reported - EIGHT):
        return "rounding to so few levels"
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
