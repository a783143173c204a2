"""Values at listed points: frames that share their points, and the plane or line that those lie in."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from pdeid.errors import InputError

# Points along one axis.
FEWEST = 5


@dataclass(frozen=True)
class Points:
    """Frames that share their points."""

    # (point, axis)
    positions: np.ndarray
    times: np.ndarray | None
    # (frame, point), NaN where there is no value.
    values: np.ndarray


def of_rows(positions: np.ndarray, t: np.ndarray | None, values: np.ndarray) -> list[Points]:
    """From one row per point and time."""
    if t is None:
        return [Points(positions, None, values[None])]
    frame, times = pd.factorize(t, sort=True)
    if len(t) < FEWEST ** min(2, int((np.ptp(positions, axis=0) > 0).sum())) * len(times):
        raise InputError(
            f"Its {len(t):,} rows have {len(times):,} different times, too few points a frame: give the "
            f"points of one frame the same t, or name the columns in their order with --dims."
        )
    point, first = numbered(positions)
    if len(times) * len(first) <= 3 * len(t):
        cells = merged(frame * len(first) + point, values[None], len(times) * len(first), positions)
        return [Points(positions[first], times, cells.reshape(len(times), -1))]
    frames = np.split(np.argsort(frame, kind="stable"), np.cumsum(np.bincount(frame))[:-1])
    return [Points(positions[rows], t[rows[:1]], values[None, rows]) for rows in frames]


def of_frames(parts: list[Points]) -> list[Points]:
    """Parts that were read one by one, together if they have the same points, in whatever order."""
    first, times = parts[0], np.concatenate([part.times for part in parts])  # type: ignore[misc]
    if all(np.array_equal(part.positions, first.positions) for part in parts):
        return [Points(first.positions, times, np.concatenate([part.values for part in parts]))]
    if any(len(part.values) > 1 for part in parts):
        return parts
    positions = np.concatenate([part.positions for part in parts])
    t = np.repeat(times, [len(part.positions) for part in parts])
    return of_rows(positions, t, np.concatenate([part.values[0] for part in parts]))


def numbered(positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row, the same for equal rows; and a row that has each number."""
    point = np.zeros(len(positions), int)
    for column in positions.T:
        code, distinct = pd.factorize(column, use_na_sentinel=False)
        point = pd.factorize(point * len(distinct) + code)[0]
    rows = np.empty(point.max(initial=-1) + 1, int)
    rows[point] = np.arange(len(point))
    return point, rows


def merged(cell: np.ndarray, values: np.ndarray, cells: int, positions: np.ndarray) -> np.ndarray:
    """(frame, cell) from (frame, row). Meshes list a node once per element, with nearly one value."""
    if np.iscomplexobj(values):
        return merged(cell, values.real, cells, positions) + 1j * merged(cell, values.imag, cells, positions)
    means = np.full((len(values), cells), np.nan)
    means[:, cell] = values
    if np.bincount(cell).max() > 1:
        grouped = pd.DataFrame(values.T).groupby(cell).mean()
        means[:, grouped.index] = grouped.to_numpy().T
        clash = np.fmax.reduce(abs(values - means[:, cell]), axis=0)
        if (clash > 0.02 * (np.fmax.reduce(values, None) - np.fmin.reduce(values, None))).any():
            point = ", ".join(f"{at:g}" for at in positions[np.nanargmax(clash)])
            raise InputError(
                f"It gives different values for the point ({point}) at one time: "
                f"call its columns x, y, z, t or repeat, name them with --dims, or keep one run or layer."
            )
    return means


def distinct(part: Points) -> Points:
    low, size = part.positions.min(axis=0), np.ptp(part.positions, axis=0).max()
    point, rows = numbered(np.round((part.positions - low) / size, 8))
    return Points(part.positions[rows], part.times, merged(point, part.values, len(rows), part.positions))


def flattened(parts: list[Points], dims: list[str]) -> tuple[list[Points], list[str], list[str]]:
    """The points in the line or plane that holds them all; its axes; and a note if it is tilted."""
    positions = np.concatenate([part.positions for part in parts])
    extent = np.ptp(positions, axis=0)
    spread = extent > 1e-9 * extent.max()
    if not spread.any():
        raise InputError("All of its values are at one point, and a field needs an axis of space.")
    dims, positions = [dim for dim, kept in zip(dims, spread, strict=True) if kept], positions[:, spread]
    parts = [replace(part, positions=part.positions[:, spread]) for part in parts]
    # Each axis by its own extent, or a long thin strip would pass for a line.
    sample = positions[:: len(positions) // 50_000 + 1]
    variances, directions = np.linalg.eigh(np.atleast_2d(np.cov((sample / extent[spread]).T)))
    within = variances > 1e-8 * variances[-1]
    if within.all() or len(positions) < FEWEST:
        return parts, dims, []
    span = np.linalg.qr(directions[:, within] * extent[spread, None])[0]
    # The new axes are the shadows of the old, so that x stays x wherever the plane holds it.
    basis: list[np.ndarray] = []
    for shadow in span @ span.T:
        shadow = shadow - sum((shadow @ earlier) * earlier for earlier in basis)
        if np.linalg.norm(shadow) > 1e-3 and len(basis) < within.sum():
            basis.append(shadow / np.linalg.norm(shadow))
    along = " and ".join(
        f"{dim} along ({', '.join(f'{round(c, 3) + 0:g}' for c in axis)})"
        for dim, axis in zip("xy", basis, strict=False)
    )
    note = f"Its points lie in a tilted {'line' if len(basis) == 1 else 'plane'}, with {along}."
    turned = [replace(part, positions=part.positions @ np.transpose(basis)) for part in parts]
    return turned, list("xy"[: len(basis)]), [note]
