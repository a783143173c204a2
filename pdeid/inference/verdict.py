"""The one decider: the equation with the best score, if it holds and no other as short fits as well."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pdeid.equations import TERMS
from pdeid.equations.library import Library
from pdeid.inference import doubts, tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import EIGHT, library_for
from pdeid.inference.evidence import Evidence, evidence_for, is_open
from pdeid.inference.examination import without_rims
from pdeid.inference.selection import Search
from pdeid.inference.steadying import in_turns
from pdeid.inference.witnesses import witness_against
from pdeid.weak_form.system import WeakForm

ORDERS = (2, 4)  # of the library's highest derivatives, in time and in space


@dataclass(frozen=True)
class Verdict:
    """On one field. `fits` are the equations that hold, best first; `doubt` says why none is singled out.

    A `witness` is an equation beyond the library that does as well as the best.
    """

    search: Search
    best: Candidate
    fits: tuple[Candidate, ...] = ()
    doubt: str = ""
    evidence: dict[str, Evidence] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    witness: Candidate | None = None


def verdicts_on(
    forms: list[WeakForm], names: Sequence[str], terms: tuple[str, ...] = ()
) -> dict[str, Verdict]:
    """On each named field, once an instrument's smooth errors are taken out. `terms` are the user's own."""
    return in_turns(
        forms,
        ORDERS,
        lambda forms: {name: _decided(forms, library_for(forms, name, terms)) for name in names},
        lambda verdicts: [one.best.solution for one in verdicts.values()],
    )


def _decided(forms: Sequence[WeakForm], library: Library) -> Verdict:
    """Optics blur, meshes err and held values jump at the edges. If only they misfit, they go."""
    whole = Search(forms, library)
    best = whole.best
    misfits = best.misfit > tolerances.RIM_MISFIT
    if (misfits or _has_terms_that_edges_cause(best)) and (inner_forms := without_rims(forms)):
        anew = (misfits and not (best.is_one_of_eight and best.holds)) or "viscosity" in best.choice
        inner = Search(inner_forms, library, None if anew else best)
        lost = _surely_gone(inner.best, best)
        swapped = best.chosen - inner.best.chosen and inner.best.chosen - best.chosen
        if best.holds and inner.best.holds and (swapped or 0 < sum(lost) < len(lost)):
            doubt = "Different equations fit with and without the edges, so neither is the law."
            return Verdict(whole, best, doubt=doubt)
        if _is_rid_of(inner.best, best, lost):
            return _judged(inner, ("The edges fit far worse than the rest, and were left out.",))
    return _judged(whole, ())


def _judged(search: Search, notes: tuple[str, ...]) -> Verdict:
    best = search.best
    if against := witness_against(best):
        return Verdict(search, best, doubt=against[0], notes=notes, witness=against[1])
    if doubt := doubts.rejection(best):
        return Verdict(search, best, doubt=doubt, notes=notes)
    notes += tuple(
        f"The fit has {search.catalogue.groups[key].words}, but no more than a solver's error could give."
        for key in sorted(best.choice - best.reported)
    )
    rivals, evidence = search.as_good(), {term: evidence_for(best, term) for term in TERMS}
    fits = (best, *rivals, *_not_ruled_out(best, evidence))
    for term in TERMS:
        if any((term in rival.choice) != (term in best.choice) for rival in rivals):
            sentence = "Of the equations that fit, some have it and some do not."
            evidence[term] = replace(evidence[term], present=None, sentence=sentence)
    if len(fits) > 1:
        return Verdict(search, best, fits, doubts.tie(fits), evidence, notes)
    if doubt := doubts.untested(search):
        return Verdict(search, best, fits, doubt, notes=notes)
    return Verdict(search, best, fits, "", evidence, notes)


def _not_ruled_out(fit: Candidate, evidence: dict[str, Evidence]) -> list[Candidate]:
    """The equation with each group that the data leave open. Beyond the eight, they must also hint at it."""
    beyond = not fit.is_one_of_eight
    keys = [term for term, own in evidence.items() if own.present is None]
    keys += [key for key in fit.wanted if key not in TERMS and is_open(fit, key) and _matters(fit, key)]
    keys = [key for key in keys if not beyond or fit.wanted.get(key, 0) > tolerances.MARGIN]
    longer = (one for one in (_example(fit, key) for key in keys) if one.reported > fit.reported)
    return [one for one in longer if beyond or one.is_lawful or one.reported <= EIGHT]


def _matters(fit: Candidate, key: str) -> bool:
    """Powers of a field with an offset can be large and cancel, so what they explain must count too."""
    size, largest = fit.extended(key).size(key), fit.solution.largest
    return (
        size > tolerances.NEGLIGIBLE * largest
        and fit.explained_by(fit.extended(key).choice) > tolerances.EXACT_MISFIT / 2
        and not fit.could_be_a_solvers(key, size)
    )


def _example(fit: Candidate, key: str) -> Candidate:
    """The equation with one more group. If any amount of that fits, it is a fifth of the largest term."""
    wider = fit.extended(key)
    is_free = wider.error(key) > fit.solution.largest / 5
    return Candidate(fit.catalogue, wider.choice, wider.moved(key, 1 / 5) if is_free else wider.own)


def _has_terms_that_edges_cause(fit: Candidate) -> bool:
    """Slight ones, or high derivatives, which feel the edges most. None could fit an edge's error exactly."""
    slight = tolerances.SLIGHT * fit.solution.largest
    return fit.most_misfit > tolerances.EXACT_MISFIT / 10 and any(
        key in ("third", "fourth", "viscosity") or fit.balance.size(key) < slight
        for key in fit.reported - EIGHT
    )


def _surely_gone(inner: Candidate, whole: Candidate) -> list[bool]:
    """For each group that is lost without the edges: whether it is gone, and not just lost in the noise."""

    def is_gone(key: str) -> bool:
        if inner.lead not in whole.numbers:
            return True
        before, after = (balance.numbers(inner.lead) for balance in (whole.balance, inner.extended(key)))
        names = (slot.name for slot in whole.catalogue.groups[key].slots)
        return any(abs(after[name][0] - before[name][0]) > 2 * after[name][1] for name in names)

    return [*map(is_gone, whole.catalogue.free(whole.reported - inner.choice))]


def _is_rid_of(inner: Candidate, whole: Candidate, lost: list[bool]) -> bool:
    """Whether a misfit or a term is surely gone without the edges."""
    if inner.solution.largest < tolerances.LEAST_INSIDE * whole.solution.largest:
        return False
    if lost:
        return inner.holds and (not whole.holds or all(lost))
    return inner.misfit < whole.misfit / 2 or (inner.holds and inner.reported < whole.reported)
