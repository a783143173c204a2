"""Coordinates and their units, from what the file says and what the user adds."""

from dataclasses import replace

import numpy as np
import xarray as xr

from pdeid import units
from pdeid.errors import InputError
from pdeid.readers import clocks
from pdeid.readers.calibration import globe
from pdeid.readers.calibration.scale import Scale
from pdeid.readers.names import plain
from pdeid.readers.options import SPACE
from pdeid.readers.problems import Question
from pdeid.readers.spacing import usual_step
from pdeid.readers.stored import Axis

# Where numbers without a unit may be dates: their range, the unit that they then count, and whose they are.
_EPOCHS = (
    (3e4, 6e4, "d", "a spreadsheet's dates"),
    (7.1e5, 7.6e5, "d", "MATLAB's dates"),
    (2.44e6, 2.48e6, "d", "Julian dates"),
    *((9e8 * 1e3**k, 2.6e9 * 1e3**k, unit, "Unix times") for k, unit in enumerate(("s", "ms", "µs", "ns"))),
)


def calibrated(
    fields: xr.Dataset, scale: Scale, picks: dict[str, range]
) -> tuple[dict[str, Axis], list[str]]:
    """Values and a unit for each axis of the crop, and what had to be assumed."""
    notes: list[str] = []
    axes = _space({dim: _stored(fields, dim) for dim in SPACE if dim in fields.sizes}, scale, picks, notes)
    if "t" in fields.sizes:
        axes["t"] = _time(_stored(fields, "t"), scale, picks["t"], notes)
    elif scale.times:
        raise InputError("It is a single picture, so --times does not apply.")
    for dim, text, unit in (
        ("x", "No dx given: lengths are in pixels", scale.length_unit),
        ("t", "No dt given: times are in frames", scale.time_unit),
    ):
        if dim in axes and _counts(axes[dim]):
            notes.append(f"{text}, not {unit}." if unit not in (None, axes[dim].unit) else f"{text}.")
    cropped = {}
    for dim, axis in axes.items():
        down = {"positive": "down"} if axis.attrs.get("positive") == "down" else {}
        cropped[dim] = Axis(axis.values[picks[dim]].astype(float), axis.unit, down)
    return cropped, notes


def _stored(fields: xr.Dataset, dim: str) -> Axis:
    if dim not in fields.coords:
        return Axis(np.arange(fields.sizes[dim], dtype=float), "frame" if dim == "t" else "px")
    axis = Axis.of(fields[dim])
    return replace(axis, unit=axis.unit if axis.unit in globe.UNITS else units.symbol(axis.unit))


def _counts(axis: Axis) -> bool:
    return axis.unit in ("frame", "px", "slice")


def _time(axis: Axis, scale: Scale, frames: range, notes: list[str]) -> Axis:
    if scale.times:
        axis = replace(scale.times, values=_spread(scale.times.values, len(axis.values), frames))
        return _converted(axis, "t", scale.time_unit)
    # Times count from the first before they become floats, which would lose a nanosecond clock's digits.
    start = axis.values[0] if "since" in axis.attrs else 0
    axis = replace(axis, values=(axis.values - start).astype(float))
    if "since" in axis.attrs and axis.unit not in ("month", "yr") and units.kind(axis.unit) == "time":
        axis = _converted(axis, "t", "s")
    if not axis.unit and (seconds := clocks.dates_in_digits(axis.values)) is not None:
        axis = Axis(seconds, "s")
        notes.append("Its times are read as the digits of dates or times of day.")
    if "t" in scale.steps:
        return _respaced(axis, "t", scale.steps["t"], scale.time_unit or _kept(axis, "time"), notes)
    _check_kind(axis, "t", "time")
    _check_for_dates(axis, scale.time_unit)
    return axis if _counts(axis) else _converted(axis, "t", scale.time_unit)


def _check_for_dates(axis: Axis, unit: str | None) -> None:
    low, high = np.fmin.reduce(axis.values), np.fmax.reduce(axis.values)
    dated = "date" in plain(axis.attrs.get("label", "")) or "stamp" in plain(axis.attrs.get("label", ""))
    for first, last, counted, whose in () if axis.unit else _EPOCHS:
        likely = counted != "d" or dated or (usual_step(axis.values) < 0.5 and high - low < low / 100)
        if first < low and high < last and likely and unit != counted and (unit or counted != "s"):
            raise Question(
                f"Its times, such as {low:.10g}, may be {whose}, which count in {counted}. If they are, give "
                f'--time-unit "{counted}"; if not, give --dt, or put their unit in the file.'
            )


def _spread(times: np.ndarray, count: int, frames: range) -> np.ndarray:
    """Times for every frame of the file, given those or only the times of the frames kept."""
    if len(times) == count:
        return times
    if len(times) != len(frames):
        raise InputError(f"It has {count} frames, but --times has {len(times)}: give one time per frame.")
    full = np.zeros(count)
    full[list(frames)] = times
    return full


def _space(axes: dict[str, Axis], scale: Scale, picks: dict[str, range], notes: list[str]) -> dict[str, Axis]:
    steps = {dim: step for dim, step in scale.steps.items() if dim in axes}
    for dim, axis in axes.items():
        if not np.isfinite(axis.values).all():
            raise InputError(f"Its {dim} coordinate has missing or infinite values: mend them in the file.")
        if steps and axis.attrs.get("interpolated"):
            raise InputError("Its points have their own positions, so --dx and --dy do not apply.")
    aspect = _aspect(axes)
    if "x" in steps and "y" in axes:
        steps.setdefault("y", steps["x"] * aspect)
    if "x" not in steps:
        axes = globe.projected(axes, picks, notes)
    measured = [dim for dim, axis in axes.items() if dim in steps or not _counts(axis)]
    for dim in (dim for dim in measured if dim not in steps):
        _check_kind(axes[dim], dim, "length")
    labelled = [dim for dim in measured if _kept(axes[dim], "length")]
    own = axes[labelled[0]].unit if labelled else None
    unit = scale.length_unit or own
    for dim in measured:
        if dim in steps:
            axes[dim] = _respaced(axes[dim], dim, steps[dim], unit, notes)
            continue
        if own and not axes[dim].unit:
            axes[dim] = replace(axes[dim], unit=own)
            notes.append(f"Its {dim} has no unit, and is taken to be in {own} like its {labelled[0]}.")
        axes[dim] = _converted(axes[dim], dim, unit)
    for dim in (dim for dim in axes if dim not in measured):
        if measured and axes[dim].unit == "slice":
            raise Question("Nothing says how far apart its slices are: give --dz.")
        if measured:
            step = usual_step(axes[measured[0]].values) * {"xy": aspect, "yx": 1 / aspect}.get(
                measured[0] + dim, 1
            )
            axes[dim] = _respaced(axes[dim], dim, step, axes[measured[0]].unit, notes)
        else:
            axes[dim] = replace(axes[dim], unit="px")
        if (measured and aspect == 1) or dim == "z":
            notes.append(f"No d{dim} given: it is taken to equal d{(measured or 'x')[0]}.")
    return axes


def _aspect(axes: dict[str, Axis]) -> float:
    """A pixel's height over its width."""
    if "y" not in axes:
        return 1
    if axes["x"].unit == axes["y"].unit == "px":
        return usual_step(axes["y"].values) / (usual_step(axes["x"].values) or 1) or 1
    return axes["y"].attrs.get("aspect", 1)


def _kept(axis: Axis, kind: units.Kind) -> str | None:
    """The file's unit, if a spacing from the user can be in it."""
    fits = not _counts(axis) and axis.unit not in globe.UNITS and units.kind(axis.unit) in (None, kind)
    return axis.unit if fits else None


def _check_kind(axis: Axis, dim: str, kind: units.Kind) -> None:
    if (found := units.kind(axis.unit)) not in (None, kind):
        raise InputError(
            f"The axis taken as {dim} is in {axis.unit}, a unit of {found}: check --dims, or give --d{dim} "
            f"and --{kind}-unit."
        )


def _respaced(axis: Axis, dim: str, step: float, unit: str | None, notes: list[str]) -> Axis:
    """The axis with the user's step. It keeps its direction and its gaps."""
    own = axis.attrs.get("step") or usual_step(axis.values[np.isfinite(axis.values)])
    if own == 0:
        return replace(axis, values=np.arange(len(axis.values)) * step, unit=unit)
    factor = (axis.unit and unit and units.factor(axis.unit, unit)) or 1
    if not _counts(axis) and not np.isclose(own * factor, step, rtol=1e-6, atol=0):
        stated = f"{own:.4g} {axis.unit or ''}".strip()
        notes.append(f"d{dim} = {step:.4g} replaces the file's own spacing of {stated}.")
    return replace(axis, values=axis.values * (step / own), unit=unit)


def _converted(axis: Axis, dim: str, unit: str | None) -> Axis:
    if unit is None:
        return axis
    factor = units.factor(axis.unit, unit) if axis.unit else 1.0
    if factor is None:
        raise InputError(
            f"Its {dim} is in {axis.unit}, which cannot be turned into {unit}: give --d{dim} and its unit."
        )
    return replace(axis, values=axis.values if factor == 1 else axis.values * factor, unit=unit)
