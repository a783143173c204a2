"""Points onto a grid: their own if they lie on one, otherwise by interpolation."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from pdeid import units
from pdeid.errors import InputError
from pdeid.readers import limits, stored
from pdeid.readers.gridding.points import FEWEST, Points, distinct, flattened, merged
from pdeid.readers.markers import marker_note, markers_in
from pdeid.readers.options import SPACE
from pdeid.readers.spacing import evened, unwrapped
from pdeid.readers.stored import Axis

Gridded = tuple[np.ndarray, list[np.ndarray]]


def on_grid(
    parts: list[Points], axes: Mapping[str, Axis], notes: Iterable[str], name: str, unit: str | None
) -> xr.Dataset:
    """`axes` has the unit of t, and of each of x, y and z that the positions have, in that order."""
    if not all(np.isfinite(part.positions).all() for part in parts):
        raise InputError("Some of its points have no position: fill them in, or delete them.")
    if markers := markers_in(np.concatenate([part.values.ravel() for part in parts])):
        parts = [replace(p, values=np.where(np.isin(p.values, markers), np.nan, p.values)) for p in parts]
    parts, space = _in_one_unit(parts, {dim: axes[dim].unit for dim in SPACE if dim in axes})
    parts, dims, tilt = flattened(parts, list(space))
    notes = [*notes, *marker_note(markers), *tilt]
    fewest = min(len(part.positions) for part in parts)
    if fewest < FEWEST ** min(len(dims), 2):
        raise InputError(f"A frame has {fewest} points, and a field needs at least {FEWEST} along each axis.")
    own = _on_own_grid(parts[0]) if len(parts) == 1 else None
    values, lines = own or _interpolated([distinct(part) for part in parts])
    if not own:
        count, shape = max(len(p.positions) for p in parts), limits.shape_text([len(at) for at in lines])
        notes.append(
            f"{count:,} scattered points are interpolated onto a {shape} grid, with holes left open."
        )
    found = {
        dim: Axis(at, space[dim], {"interpolated": not own}) for dim, at in zip(dims, lines, strict=True)
    }
    if parts[0].times is not None:
        times, first = np.unique(np.concatenate([part.times for part in parts]), return_index=True)  # type: ignore[misc]
        if len(times) < len(values):
            raise InputError("It has several frames at one time: keep one run of the sweep.")
        values = values if (np.diff(first) > 0).all() else values[first]
        found["t"] = replace(axes.get("t", Axis(times)), values=evened(times, coarsest=0.2))
    return stored.dataset(
        values, ("t" if len(values) > 1 else 0, *dims[::-1]), found, notes, name=name, unit=unit
    )


def _in_one_unit(
    parts: list[Points], space: dict[str, str | None]
) -> tuple[list[Points], dict[str, str | None]]:
    """Distances between points mean something only then, and with no jump in longitude."""
    positions = np.concatenate([part.positions for part in parts]).astype(float)
    common = next(filter(None, space.values()), None)
    for column, (dim, unit) in enumerate(space.items()):
        if unit == "degrees_east":
            positions[:, column] = unwrapped(positions[:, column])
        elif unit and common and unit != common and (factor := units.factor(unit, common)):
            positions[:, column] *= factor
            space[dim] = common
    ends = np.cumsum([len(part.positions) for part in parts])[:-1]
    return [replace(p, positions=at) for p, at in zip(parts, np.split(positions, ends), strict=True)], space


def _on_own_grid(part: Points) -> Gridded | None:
    places, lines = zip(*map(_levels, part.positions.T), strict=True)
    shape = tuple(len(at) for at in lines[::-1])
    if math.prod(shape) > 10 * len(part.positions):
        return None
    present = np.zeros(shape, bool)
    present[places[::-1]] = True
    # Staggered and refined meshes lie on a grid too, but leave gaps between their points.
    beside = (np.moveaxis(present, axis, 0) for axis in range(present.ndim))
    if min((p[1:] & p[:-1]).sum() / max(p[1:].sum(), 1) for p in beside) < 0.75:
        return None
    limits.check_decoded((len(part.values), *shape), 8, "Save a smaller part of it.")
    values = merged(np.ravel_multi_index(places[::-1], shape), part.values, present.size, part.positions)
    return values.reshape(-1, *shape), [evened(at, coarsest=0.7) for at in lines]


def _levels(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each position's grid line, and the lines. Positions that differ only by rounding share one."""
    code, levels = pd.factorize(positions, sort=True)
    tolerance = 2e-5 * np.ptp(levels)
    starts = np.diff(levels, prepend=-np.inf) > tolerance
    line = np.cumsum(starts) - 1
    if (levels - levels[starts][line]).max() > tolerance:  # So dense that they chain: no grid.
        return code, levels
    return line[code], levels[starts]


def _interpolated(parts: list[Points]) -> Gridded:
    from pdeid.readers.gridding import scattered

    for part in parts:
        limits.check_count(len(part.positions), limits.SCATTERED_POINTS, "scattered points in a frame")
    if parts[0].positions.shape[1] == 3:
        raise InputError(
            "Its points fill a volume or a curved surface, and lie on no grid: export a plane slice, or "
            "resample it onto a grid. To leave out a table's z, give --dims x,y."
        )
    return (scattered.along_line if parts[0].positions.shape[1] == 1 else scattered.over_plane)(parts)
