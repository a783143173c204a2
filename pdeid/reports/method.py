"""How a model was obtained, as a paragraph for a paper."""

import numpy as np
import xarray as xr

import pdeid
from pdeid import fields
from pdeid.inference.model import Model
from pdeid.reports.verdict import with_signs

SEARCH = (
    "The equation {} was selected from a library of linear and nonlinear terms, by the χ² of its residual "
    "plus a fixed price for each term."
)
MAPPED = (
    "The equation {} was selected over equations with constant coefficients and with other kinds of map, by "
    "how well it predicts the parts of the weak form that were left out of its fit."
)
WRITTEN = "The equation {} was specified and fitted."
WEAK_FORM = (
    "The parameters were estimated in the weak form (as in Messenger and Bortz's weak SINDy): each term was "
    "integrated against B-spline test functions, and the noise in every term was allowed for."
)
MAPS = (
    "Each unknown function was represented by cubic B-splines under a smoothness prior whose strength was "
    "set by the evidence, and is given with a 95% band where the data determine it."
)


def method(model: Model, searched: bool, replay: xr.Dataset | None = None, repeat: int = 0) -> str:
    """`searched` is whether `identify` chose the equation. The `replay` is of that `repeat`."""
    names = " and ".join(model.law.fields)
    pooled = f"{len(model.data)} repeats, pooled; the first has " * (len(model.data) > 1)
    # A simulation takes the weak form's place on a sparse line, and the assumptions then say so.
    simulated = any("simulated and fitted" in one for one in model.assumptions)
    chosen = WRITTEN if not searched else MAPPED if model.law.unknowns else SEARCH
    program = f"pdeid {pdeid.__version__}"
    holds = "was" if model.holds else "was not"
    sentences = [
        f"The data for {names} ({pooled}{_sampling(model.data[0])}) were analysed with {program}.",
        chosen.format(with_signs(model.equation)),
        WEAK_FORM * (not simulated),
        MAPS * bool(model.law.unknowns),
        _estimates(model),
        f"The misfit beyond the noise was {model.misfit or 0:.2%}, and the equation {holds} judged adequate.",
        model.reason,
    ]
    if replay is not None:
        which = f" of repeat {repeat + 1}" * (len(model.data) > 1)
        sentences.append(
            f"Simulated from the measured start and edges{which}, it differs from the data by "
            f"{float(replay['error']):.1%} of their standard deviation (root mean square, noise included)."
        )
    return " ".join(filter(None, [*sentences, *model.assumptions]))


def _sampling(u: xr.Dataset) -> str:
    def step(axis: str) -> str:
        points = fields.coordinate(u, axis)
        mean = "" if fields.is_even(points) else "mean "
        size = np.ptp(points) / (len(points) - 1)
        return f"{mean}Δ{axis} = {size:.4g} {fields.unit(u, axis) or ''}".strip()

    space = fields.axes_of(u).removeprefix("t")
    points = f"{' × '.join(str(u.sizes[axis]) for axis in space)} points at {', '.join(map(step, space))}"
    frames = u.sizes.get("t", 1)
    return f"{frames} frames at {step('t')}, of {points}" if frames > 1 else f"one snapshot of {points}"


def _estimates(model: Model) -> str:
    each = [
        f"{name} {'as' if name in model.law.unknowns else '='} {value}"
        + (f" ({note.removeprefix('95%: ')})" if note else "")
        for name, value, note in model.shown.rows
    ]
    brackets = ", with 95% intervals in brackets," * any(note for *_, note in model.shown.rows)
    return f"The estimates{brackets} are: {'; '.join(each)}." if each else ""
