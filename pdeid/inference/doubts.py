"""Why the best equation of a search may still not be given, in sentences."""

from collections.abc import Sequence

from pdeid.inference import tolerances
from pdeid.inference.adequacy import where_it_misfits
from pdeid.inference.candidate import Candidate
from pdeid.inference.catalogue import EIGHT, is_steady
from pdeid.inference.selection import Search
from pdeid.preparation.noise import has_a_jump

TOO_NOISY = "The noise is too strong to test so long an equation; less noise, or repeats, would settle it."


def rejection(fit: Candidate) -> str:
    """Why it does not hold, if it does not."""
    movie = fit.solution.problem.forms[0].movie
    if fit.holds and not fit.is_lawful:
        return (
            "What fits best is an equation that could not be solved, as when a field has one pattern or "
            "varies along one direction; detail in every direction and at several scales would settle it."
        )
    if not fit.holds:
        how = where_it_misfits(fit.solution)
        return (
            f"No equation of the library holds. The closest leaves {fit.misfit:.1%} of its largest term, "
            f"and {how}. The sampling may be too coarse, or the physics of another kind."
        )
    if _leaves_out_time(fit) and (has_a_jump(movie) or not fit.is_within(tolerances.MOST_STEADY_MISFIT)):
        return "The field changes, but too fast or too little to measure a time term."
    if not fit.is_one_of_eight and (flaw := _flaw(fit)):
        return f"None of the eight equations fits, but {flaw} may be the cause."
    return ""


def untested(search: Search) -> str:
    """Why the best equation proves little by fitting, if it does."""
    fit = search.best
    if fit.is_one_of_eight:
        return TOO_NOISY * (fit.hidden_misfit > tolerances.MOST_COMMON_HIDDEN)
    if search.problem.forms[0].movie.may_change:
        return "Either the field is steady, or it changes too slowly to see; a longer movie would settle it."
    if fit.reported <= {"u_tt", "u_t", "1", fit.catalogue.library.field} or search.has_one_rate():
        return (
            "Every point follows one rate or frequency, as any linear law allows; "
            "detail that changes at another rate, or the start-up, would settle it."
        )
    if fit.reported == {"u_t", "convection"}:
        return (
            "The pattern only drifts, as any law's travelling wave does; a change of shape would settle it."
        )
    if _leaves_out_time(fit):
        return "The field changes, and this equation does not say how; a longer movie would settle it."
    if _only_decays(fit):
        return (
            "The field hardly swings, so a law with u_tt may stand for a second field that was not filmed; "
            "that field, or a start that sets this one swinging, would settle it."
        )
    most = tolerances.MOST_HIDDEN * min(1, tolerances.USUAL_COUNT / len(fit.numbers))
    return TOO_NOISY * (fit.hidden_misfit > most)


def tie(fits: Sequence[Candidate]) -> str:
    """What data would choose among equations that fit equally well."""
    best = fits[0]
    if best.misfit > tolerances.EXACT_MISFIT and best.solution.excess:
        remedy = "a finer grid or more frames"
    elif best.hidden_misfit > tolerances.CLOSE_MISFIT:
        remedy = "less noise, repeats, or a start with more contrast at several length scales"
    elif all(is_steady(fit.choice) for fit in fits):
        remedy = "a field that varies in every direction and at several length scales"
    else:
        remedy = "a start with detail at several length scales, filmed until its shape changes,"
    return f"{len(fits)} equations fit equally well; {remedy} would settle it."


def _leaves_out_time(fit: Candidate) -> bool:
    return "u_t" in fit.catalogue.groups and is_steady(fit.reported)


def _only_decays(fit: Candidate) -> bool:
    """Whether a law of second order is too damped to swing. A hidden second field gives such laws."""
    if "u_tt" not in fit.reported:
        return False
    damping = sum(map(fit.balance.size, fit.reported & {"u_t", "viscosity"}))
    return damping > fit.balance.size("u_tt") * fit.solution.problem.forms[0].movie.waves["t"] / 2


def _flaw(fit: Candidate) -> str | None:
    """What is wrong with the data themselves, if that could pass for a term."""
    problem = fit.solution.problem
    if any(fit.balance.size(key) ** 2 < problem.quantisation for key in fit.reported - EIGHT):
        return "rounding to so few levels"
    if any(form.movie.clipped for form in problem.forms):
        return "saturation at the highest value"
    return (
        "the many gaps that had to be filled in"
        if any(form.movie.bridged for form in problem.forms)
        else None
    )
