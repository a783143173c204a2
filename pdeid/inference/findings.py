"""From the verdicts on a measurement's fields to the result that is given."""

from dataclasses import replace

from pdeid.equations import TERM_TEXT
from pdeid.inference.catalogue import EIGHT
from pdeid.inference.discovered import discovered
from pdeid.inference.examination import notes_on
from pdeid.inference.identifiability import listed
from pdeid.inference.measurement import Measurement
from pdeid.inference.model import Model
from pdeid.inference.quantities import coefficients_of, equation_of, quantities
from pdeid.inference.result import Identification, OneOfEight
from pdeid.inference.verdict import Verdict

MOST_MODELS = 6


def noted(measurement: Measurement, verdicts: dict[str, Verdict]) -> Measurement:
    notes = notes_on(measurement.repeats, next(iter(verdicts.values())).search.problem.forms)
    notes += [note for own in verdicts.values() for note in own.notes]
    return replace(measurement, assumptions=tuple(dict.fromkeys([*measurement.assumptions, *notes])))


def found_with_map(model: Model, rival: str) -> Identification:
    reason = f"Beyond the eight equations it has {rival}, and no other kind of map fits as well."
    found = Identification("outside", reason, rival=rival, assumptions=model.assumptions, misfit=model.misfit)
    return replace(found, model=model, models=(model,))


def found_in(verdicts: dict[str, Verdict], measurement: Measurement) -> Identification:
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
