"""A spacing stored as dt, dx, dy or dz. It is often the solver's own, and not that of what was saved."""

import re

import numpy as np

from pdeid import units
from pdeid.errors import InputError
from pdeid.readers.arrays.variable import Variable, number
from pdeid.readers.names import plain, split_unit
from pdeid.readers.options import Request
from pdeid.readers.problems import Question
from pdeid.readers.spacing import usual_step
from pdeid.readers.stored import Axis

# What solvers call how often they save, how many steps they take, and when they end.
_EVERY = re.compile(
    r"\w*(?:every|stride|skip|interval|subsampl|save|snap|dump|output|plot|write|perframe|dtout)\w*|nout"
)
_COUNT = re.compile(r"(?:n|num|total|max)(?:t|(?:time)?steps?|iter\w*)|(?:time)?steps")
_END = re.compile(r"(?:t|time)(?:end|max|f|final|stop|total)|(?:end|final|stop|total|max)(?:t|time)|duration")


def _step(dim: str, settings: list[Variable]) -> Variable | None:
    return next((v for v in settings if plain(split_unit(v.label)[0]) in (f"d{dim}", f"delta{dim}")), None)


def spaced(field: Variable, others: list[Variable]) -> set[str]:
    """The axes that the file has a spacing for."""
    settings = field.settings(others)
    return {dim for dim in "txyz" if _step(dim, settings)}


def reconciled(
    dim: str,
    size: int,
    axis: Axis | None,
    stride: float | None,
    field: Variable,
    others: list[Variable],
    request: Request,
) -> Axis | None:
    """The axis's own coordinate if it measures, or else one from the spacing, unless the file belies that.

    stride: how many of the solver's steps the frames' names count from each to the next.
    """
    settings = field.settings(others)
    scalar = _step(dim, settings)
    counts = axis is None or units.symbol(axis.unit) in ("px", "frame")
    # Whole numbers without a unit may be the steps' numbers.
    if scalar is None or not (axis is None or counts or (not axis.unit and axis.values.dtype.kind in "iu")):
        return axis
    step = number(scalar.read())
    if not step and dim not in request.stated:
        raise InputError(f"Its {scalar.label} is not a spacing: mend it in the file, or give --d{dim}.")
    if not step or (not counts and axis and np.isclose(usual_step(axis.values), step)):
        return axis
    doubt = None
    if axis and (not counts or usual_step(axis.values) != 1):
        doubt = f"its {axis.attrs['label']} goes in steps of {usual_step(axis.values):g}"
    elif stride not in (None, 1) and not np.isclose(stride or 0, step):
        doubt = f"its frames are numbered in steps of {stride:g}"
    doubt = doubt or _other_vector(size, step, field, others)
    doubt = doubt or (_other_setting(size, step, settings) if dim == "t" else None)
    if not doubt:
        return Axis((axis.values if axis else np.arange(size)) * step, scalar.unit)
    if dim in request.stated:
        return axis
    between = "time between its saved frames" if dim == "t" else "distance between its saved points"
    raise Question(f"Its {scalar.label} is {step:g}, but {doubt}: give the {between} with --d{dim}.")


def _other_vector(size: int, step: float, field: Variable, others: list[Variable]) -> str | None:
    for vector in others:
        if vector.lengths == (size,) and not vector.role and vector.values.dtype.kind in "iuf":
            gaps = np.diff(vector.line().astype(float))
            # A quantity that merely grows, such as a mass, does not do so evenly.
            even = np.ptp(gaps) <= 0.05 * gaps.mean() or re.search(r"(?i)time|^t|^[xyz]", vector.label)
            if gaps.min() > 0 and even and not np.allclose(gaps, step, rtol=0.01) and (gaps != 1).any():
                return f"its {vector.name} goes in steps of {usual_step(vector.line()):g}"
    return None


def _other_setting(size: int, step: float, settings: list[Variable]) -> str | None:
    for setting in settings:
        name, value = plain(split_unit(setting.label)[0]), number(setting.read())
        if not value:
            continue
        frames = value / step if _END.fullmatch(name) else value if _COUNT.fullmatch(name) else size
        if setting.label == "T" and np.isclose(value / step, round(value / step)):
            frames = max(value / step, size)
        often = _EVERY.fullmatch(name) and value not in (1, size) and not np.isclose(value, step)
        if often or frames > size + 1.5:
            return f"with {size} frames its {setting.label} is {value:g}"
    return None
