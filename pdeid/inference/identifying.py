"""`identify`: from a measurement to the equation that it singles out, or to the reason why there is none."""

from collections.abc import Sequence
from dataclasses import replace

from pdeid import fields
from pdeid.equations import TERM_TEXT
from pdeid.errors import InputError
from pdeid.inference import tolerances
from pdeid.inference.catalogue import EIGHT, MOST_FIELDS, library_for
from pdeid.inference.discovered import discovered
from pdeid.inference.examination import notes_on
from pdeid.inference.identifiability import listed
from pdeid.inference.maps import mapped
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.quantities import coefficients_of, equation_of, quantities
from pdeid.inference.recovery import recovery_in
from pdeid.inference.rescaling import LINEAR, SLIGHTEST_MISFIT, Rescaled
from pdeid.inference.response import NEARLY
from pdeid.inference.result import Identification, OneOfEight
from pdeid.inference.reuse import prepared
from pdeid.inference.steadying import in_turns
from pdeid.inference.verdict import Verdict, decide
from pdeid.preparation.movie import CannotTell
from pdeid.progress import Reporting
from pdeid.threads import serial_blas
from pdeid.weak_form.system import WeakForm

MOST_MODELS = 6
MOST_TERMS = 20  # of the user's own


@serial_blas()
def identify(data: fields.Data, progress: Reporting = None, *, terms: Sequence[str] = ()) -> Identification:
    """The equation that governs the data, with its numbers; or why none can be singled out.

    data: a DataArray with one to three of the axes x, y and z and, unless it is steady, t; a Dataset of
        coupled fields; or a list of either, which are repeats. It may be lazy, and is never changed.
    progress: True for a bar, or a function that takes the share that is done.
    terms: further terms for the library, such as ["sin(u)", "u_x**2"].

    >>> found = pdeid.identify(pdeid.load("data/colony.mat"))
    >>> found.status, found.model.name
    ('outside', 'Fisher–KPP')
    """
    measurement = Measurement.of(data).real()
    terms = [terms] if isinstance(terms, str) else terms
    if not isinstance(terms, list | tuple) or len(terms) > MOST_TERMS:
        raise InputError(f'`terms` is a list of up to {MOST_TERMS} texts, such as ["sin(u)"].')
    if len(measurement.names) > MOST_FIELDS:
        raise InputError(
            f"There are {len(measurement.names)} real fields, and identify couples up to {MOST_FIELDS}. "
            'Pick some, as in data[["u", "v"]], or write the equations for pdeid.fit.'
        )
    measurement, terms = measurement.with_terms(terms)
    # A variable with no time axis in a movie is a known input.
    first = measurement.repeats[0]
    names = [name for name in measurement.names if "t" not in measurement.axes or "t" in first[name].dims]
    try:
        measurement, forms = prepared(measurement, (2, 4), names, progress)
    except CannotTell as reason:
        return Identification("undetermined", str(reason), assumptions=measurement.assumptions)

    verdicts = _decided(forms, names, terms)
    best = verdicts[names[0]].best
    recovery = recovery_in(forms) if best.most_misfit > SLIGHTEST_MISFIT or best.reported - EIGHT else None
    if recovery and (found := recovery.instead_of(best, measurement)):
        return found
    if recovery:
        verdicts = {name: recovery.settled(own) for name, own in verdicts.items()}
    if (linear := _on_a_linear_scale(verdicts, measurement)) and linear.models:
        return linear
    measurement = _noted(measurement, verdicts)
    # A map's fit knows nothing of an instrument's smooth errors, and would take them up.
    unsteady = any(form.movie.wanders for form in best.solution.problem.forms)
    if not (unsteady and best.is_within(tolerances.MOST_MISFIT / 3)) and (
        with_map := mapped(verdicts[names[0]], measurement)
    ):
        return _with_map(*with_map)
    found = linear or _found(verdicts, measurement)
    return recovery.added_to(found) if recovery else found


def _decided(forms: list[WeakForm], names: Sequence[str], terms: tuple[str, ...]) -> dict[str, Verdict]:
    return in_turns(
        forms,
        (2, 4),
        lambda forms: {name: decide(forms, library_for(forms, name, terms)) for name in names},
        lambda verdicts: [one.best.solution for one in verdicts.values()],
    )


def _noted(measurement: Measurement, verdicts: dict[str, Verdict]) -> Measurement:
    notes = notes_on(measurement.repeats, next(iter(verdicts.values())).search.problem.forms)
    notes += [note for own in verdicts.values() for note in own.notes]
    return replace(measurement, assumptions=tuple(dict.fromkeys([*measurement.assumptions, *notes])))


def _on_a_linear_scale(verdicts: dict[str, Verdict], measurement: Measurement) -> Identification | None:
    """The linear law that holds after a change of scale, if one holds as well as what the data gave."""
    name, best, witness = next((name, own.best, own.witness) for name, own in verdicts.items())
    linear = LINEAR | {name}
    users_own = best.holds and any(key.startswith("own ") for key in best.reported)
    misfit = best.misfit if best.choice <= linear else best.most_misfit
    # A response adds |∇u|² to a law, which only nonlinear diffusion follows closely.
    others = [key for key in best.reported - linear if not key.startswith("diffusion")]
    rough = max(map(best.balance.size, others), default=0) / best.solution.largest * NEARLY
    slightest = max(SLIGHTEST_MISFIT, rough * (len(others) == len(best.reported - linear)))
    if users_own or (misfit < slightest and not verdicts[name].doubt):
        return None
    if not (rescaled := Rescaled.beside(best.solution, measurement, (2, 4))):
        return None
    verdicts = _decided(rescaled.forms, [name], ())
    other = verdicts[name].best
    if not other.holds or other.misfit > min(best.misfit + tolerances.EXACT_MISFIT, NEARLY):
        return None
    if not other.is_lawful or any("diffusion" not in one.reported for one in (other, *verdicts[name].fits)):
        return None  # The scale has flattened all but one patch, which has one rate under any law.
    if witness and "u_tt" in other.reported - witness.choice:  # A law of first order does as well.
        return None
    if beyond := other.reported - linear:
        if max(map(other.balance.size, beyond)) > tolerances.SLIGHT * other.solution.largest:
            return None
        reason = (
            f"A linear law nearly holds after {rescaled.response.words}. Calibrate the camera's response."
        )
        return Identification("undetermined", reason, assumptions=measurement.assumptions)
    found = _found(verdicts, _noted(rescaled.measurement, verdicts))
    if found.model and rescaled.response.is_exponential:
        reason = f"{rescaled.sentence} A term |∇u|² does the same; a calibration would settle it."
        return Identification("undetermined", reason, assumptions=found.assumptions, models=found.models)
    return replace(found, reason=f"{found.reason} {rescaled.sentence}")


def _with_map(model: Model, rival: str) -> Identification:
    reason = f"Beyond the eight equations it has {rival}, and no other kind of map fits as well."
    found = Identification("outside", reason, rival=rival, assumptions=model.assumptions, misfit=model.misfit)
    return replace(found, model=model, models=(model,))


def _found(verdicts: dict[str, Verdict], measurement: Measurement) -> Identification:
    first, alone = next(iter(verdicts.values())), len(measurement.names) == 1
    doubts = [
        own.doubt if alone else f"For {name}: {own.doubt}" for name, own in verdicts.items() if own.doubt
    ]
    eight = sorted(
        (fit for fit in first.fits if alone and fit.is_one_of_eight),
        key=lambda fit: (fit.length, equation_of(fit).number),
    )
    found = Identification(
        "undetermined",
        " ".join(doubts),
        evidence=first.evidence if alone else {},
        candidates=tuple(OneOfEight(equation_of(fit).number, coefficients_of(fit)) for fit in eight),
        assumptions=measurement.assumptions,
        misfit=max(own.best.misfit for own in verdicts.values()),
    )
    if not all(own.fits for own in verdicts.values()):
        return found
    best = {name: own.best for name, own in verdicts.items()}
    if doubts:
        others = [best | {name: fit} for name, own in verdicts.items() for fit in own.fits[1:]]
        models = (
            discovered(list(one.values()), measurement, sharp=False)[0]
            for one in [best, *others][:MOST_MODELS]
        )
        return replace(found, models=tuple(models))

    model, values = discovered(list(best.values()), measurement, sharp=True)
    if not eight:
        rival = _beyond_the_eight(list(verdicts.values()))
        reason = f"Beyond the eight equations it has {rival}, and no other equation as short fits as well."
        reason = f"{reason[:-1]}, if the field is steady." if "t" not in measurement.axes else reason
        return replace(found, status="outside", reason=reason, rival=rival, model=model, models=(model,))
    own = quantities(
        first,
        measurement,
        values,
        dict(zip(values, map(model.intervals.__getitem__, model.parameters), strict=True)),
    )
    equation = equation_of(first.best)
    balance = (
        f"The terms {listed([*map(TERM_TEXT.__getitem__, equation.terms), 'c∇²u'])} balance"
        if equation.terms
        else "∇²u is zero"
    )
    return replace(
        found,
        status="identified",
        reason=f"{balance}, and no other term of the library is needed.",
        candidates=(OneOfEight(equation.number, own["coefficients"]),),
        model=model,
        models=(model,),
        **own,
    )


def _beyond_the_eight(verdicts: list[Verdict]) -> str:
    groups = [
        group
        for own in verdicts
        for key, group in own.best.catalogue.groups.items()
        if key in own.best.reported - EIGHT
    ]
    words = list(dict.fromkeys(group.words for group in groups))
    # The lower powers of a reaction are a part of it.
    for lower, higher in (("a uniform source", "reaction"), ("a linear reaction", "a nonlinear reaction")):
        words = [own for own in words if own != lower or not any(higher in other for other in words)]
    if words or len(verdicts) > 1:
        return listed(words) if words else "several fields"
    return "opposite signs of e, d and c" if "diffusion" in verdicts[0].best.reported else "no c∇²u"
