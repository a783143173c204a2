"""Whether what `identify` found is a linear law, seen through a camera whose response is not linear."""

from dataclasses import replace

from pdeid.inference import tolerances
from pdeid.inference.candidate import Candidate
from pdeid.inference.findings import found_in, noted
from pdeid.inference.measurement import Measurement
from pdeid.inference.rescaling import LINEAR, SLIGHTEST_MISFIT, Rescaled
from pdeid.inference.response import NEARLY, response_beside
from pdeid.inference.result import Identification
from pdeid.inference.verdict import ORDERS, Verdict, verdicts_on

NONLINEAR_DIFFUSION = frozenset(["diffusion2", "diffusion3"])


def on_a_linear_scale(verdict: Verdict, measurement: Measurement) -> Identification | None:
    """The linear law that holds after a change of scale, if one holds as well as what the data gave."""
    best, name = verdict.best, verdict.search.problem.name
    if not (_may_be_a_response(verdict) and (response := response_beside(best.solution))):
        return None
    if not response.is_sure:
        reason = f"Slightly nonlinear diffusion fits, and so does a linear law after {response.words}."
        is_slight = "diffusion" in best.reported and "fourth" not in best.reported
        is_slight &= bool(best.reported & NONLINEAR_DIFFUSION)
        return _uncalibrated(reason, measurement) if is_slight else None
    if not (rescaled := Rescaled.by(response, best.solution, measurement, ORDERS)):
        return None
    verdicts = verdicts_on(rescaled.forms, [name])
    other = verdicts[name].best
    if not _does_as_well(verdicts[name], verdict):
        return None
    if beyond := _nonlinear(other):
        is_slight = max(map(other.balance.size, beyond)) < tolerances.SLIGHT * other.solution.largest
        reason = f"A linear law nearly holds after {response.words}."
        return _uncalibrated(reason, measurement) if is_slight else None
    found = found_in(verdicts, noted(rescaled.measurement, verdicts))
    if found.model and response.is_exponential:
        reason = f"{rescaled.sentence} A term |∇u|² does the same; a calibration would settle it."
        return Identification("undetermined", reason, assumptions=found.assumptions, models=found.models)
    return replace(found, reason=f"{found.reason} {rescaled.sentence}")


def _may_be_a_response(verdict: Verdict) -> bool:
    """A response adds |∇u|² to a law, which a reaction or a nonlinear flow follows only roughly."""
    best = verdict.best
    if best.holds and any(key.startswith("own ") for key in best.reported):
        return False
    if any(one.misfit < SLIGHTEST_MISFIT and not _nonlinear(one) for one in verdict.fits):
        return False
    if verdict.doubt or not (beyond := _nonlinear(best)):
        return True
    if len(beyond) > 2 and beyond & NONLINEAR_DIFFUSION:  # So many terms can follow it exactly.
        return True
    is_rough = beyond.isdisjoint([*NONLINEAR_DIFFUSION, "viscosity", "third", "fourth"])
    share = max(map(best.balance.size, beyond)) / best.solution.largest
    return best.most_misfit > max(SLIGHTEST_MISFIT, NEARLY * share * is_rough)


def _does_as_well(rescaled: Verdict, given: Verdict) -> bool:
    other, best = rescaled.best, given.best
    return (
        other.holds
        and other.is_lawful
        and other.misfit <= min(best.misfit + tolerances.EXACT_MISFIT, NEARLY)
        # A scale can raise the noise until that hides a misfit.
        and not (best.holds and other.most_misfit > max(3 * best.most_misfit, tolerances.CLOSE_MISFIT))
        # It can flatten all but one patch, which then has one rate under any law.
        and all("diffusion" in one.reported for one in (other, *rescaled.fits))
        # A law of first order with a coefficient that varies in time is simpler than a wave.
        and not (given.witness and "u_tt" in other.reported - given.witness.choice)
    )


def _nonlinear(fit: Candidate) -> frozenset[str]:
    """Its groups beyond those of the laws that a response is sought for."""
    return fit.reported - LINEAR - {fit.catalogue.library.field}


def _uncalibrated(reason: str, measurement: Measurement) -> Identification:
    reason = f"{reason} Calibrate the camera's response."
    return Identification("undetermined", reason, assumptions=measurement.assumptions)
