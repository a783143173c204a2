"""A table whose rows and columns are two axes of the field."""

import re
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import clocks, limits, stored
from pdeid.readers.names import is_counter, role, split_unit
from pdeid.readers.options import Dims, Request
from pdeid.readers.problems import Question
from pdeid.readers.stored import Axis
from pdeid.readers.tables.labels import place_in, time_in
from pdeid.readers.tables.table import Table, missing_note


@dataclass(frozen=True)
class Matrix:
    values: np.ndarray
    # The coordinates of the rows, and of the columns, where it has them.
    borders: tuple[Axis | None, Axis | None]
    # What its corner calls the rows and the columns.
    roles: tuple[str | None, ...] = (None, None)


def is_matrix(table: Table, request: Request) -> bool:
    """A field has at least five points each way, so a matrix is wider than a long table without a header."""
    filled, named = table.filled, [dim for dim in request.dims or () if isinstance(dim, str)]
    if not filled:
        raise InputError("It holds no numbers.")
    if len(filled) < 5:
        return False
    if table.names is not None:
        labels = [table.names[column] for column in filled]
        numbered = {re.sub(r"\d+", "0", label) for label in labels[1:]}
        located = any(role(label) and not (is_counter(label) and role(label) == "y") for label in labels[:2])
        return len(numbered) == 1 and "0" in numbered.pop() and not located
    if len(filled) <= 8 and len(named) > 2 and not table.titles:
        return False
    rows = len(table.numbers) / max(len(table.starts()), 1)
    return (
        len(filled) > 8 or rows < 50 * len(filled) or any(corner(table)) or (len(named) == 2 and "t" in named)
    )


def corner(table: Table) -> list[str]:
    """The names of the rows' and the columns' axes in a first cell such as "y (mm) \\ x (mm)"."""
    parts = [part.strip() for part in re.split(r"[/\\|](?![^(\[]*[)\]])", table.corner)]
    parts = parts if len(parts) == 2 and all(map(role, parts)) else [table.corner, ""]
    return [part if role(part) else "" for part in parts]


def matrix_of(table: Table, frame: bool) -> Matrix:
    """`frame` is whether it is one of several."""
    filled = np.flatnonzero(~np.isnan(table.numbers).all(axis=1))
    last = table.lines[filled[-1] if len(filled) else -1]
    notes = [line for line, _ in table.short if line > last]  # Such as "Exported by ...".
    table = table.rows(~np.isin(table.lines, notes))
    table.check_lengths()
    if table.names is not None:
        return _under_names(table)
    worded = 0 in table.odd and table.odd[0].astype(str).str.contains(r"[^\W\d]").all()  # Such as "Row 1".
    labelled = bool(worded and np.isnan(table.numbers[:, 0]).all())
    values = table.values(list(range(labelled, table.numbers.shape[1])))
    labels = corner(table)
    values, *borders = _without_borders(values, frame) if values.dtype.kind == "f" else (values, None, None)
    if any(labels) and any(border is None for border in borders) and not _counts(table.numbers[0, 1:]):
        raise InputError(
            f"Its corner says {table.corner[:40]}, but its first row and column do not each rise or fall: "
            f"mend their coordinates."
        )
    down, across = (
        None if at is None else Axis(at, split_unit(label)[1] or unit, {"label": label})
        for at, label, unit in zip(borders, labels, (table.units.get(0), None), strict=True)
    )
    return Matrix(values, (down, across), tuple(role(label) for label in labels))


def _under_names(table: Table) -> Matrix:
    """Its columns are named V1, V2, … or for their times or places."""
    assert table.names
    labelled = not re.search(r"\d", table.names[0])
    values = table.values(list(range(labelled, table.numbers.shape[1])))
    left = table.numbers[:, 0]
    down = Axis(left, table.units.get(0)) if labelled and _monotonic(left) and not _counts(left) else None
    for read in (time_in, place_in):
        stamps = [stamp for name in table.names[labelled:] if (stamp := read(name)) and stamp[2]]
        if len(stamps) == values.shape[1]:
            across = clocks.in_one_unit(*zip(*(stamp[1:] for stamp in stamps), strict=True))
            return Matrix(values, (down, across), ("x", "t") if read is time_in else (None, None))
    return Matrix(values, (down, None))


def dims_of(matrix: Matrix, request: Request, frame: bool) -> tuple[Dims, list[str]]:
    """`frame` is whether it is one of several, which leaves it no axis of time."""
    if request.dims:
        return stored.fit_dims(request.dims, matrix.values.shape), []
    rows, columns = ("t" if found == "frame" else found for found in matrix.roles)
    columns = columns or ("x" if rows in ("y", "t") else "y" if frame and rows == "x" else None)
    if rows and columns and rows != columns:
        return (rows, columns), []
    if frame:
        return ("y", "x"), ["Each row of the matrix is taken as one y, and each column as one x."]
    orders = ["x,y", "x,t"] if rows == "x" else ["y,x", "t,x", "x,t"]
    raise Question(
        f"It is one matrix of {limits.shape_text(matrix.values.shape)}, which may be a picture or a line "
        f"in time: name its rows and columns, as {' or '.join(f'--dims {order}' for order in orders)}.",
        orders=orders,
    )


def dataset_of(
    values: np.ndarray, matrix: Matrix, dims: Dims, axes: dict[str, Axis], notes: list[str]
) -> xr.Dataset:
    """`values` are those of `matrix`, or of several like it, and lose the empty cells at their ends."""
    empty = np.isnan(values).reshape(-1, *values.shape[-2:]).all(axis=0)
    # Empty cells before the first row or column too are a mask's, and stay.
    ends = [
        len(e) if e[0] else len(e) - int(e[::-1].argmin()) for e in (empty.all(axis=1), empty.all(axis=0))
    ]
    values, axes = values[..., : ends[0], : ends[1]], dict(axes)
    for dim, border, end in zip(dims[-2:], matrix.borders, ends, strict=True):
        if border:
            axes[str(dim)] = replace(border, values=border.values[:end])
    if dims[-2] == "y" and "y" not in axes:
        axes["y"] = Axis(np.arange(ends[0], dtype=float), "px", {"positive": "down"})
    return stored.dataset(
        values, dims, axes, [*notes, *missing_note(int(np.isnan(values).sum()), values.size)]
    )


def _without_borders(
    cells: np.ndarray, frame: bool
) -> tuple[np.ndarray, np.ndarray | None, np.ndarray | None]:
    """The values, and the coordinates in the first column and the first row if they are there."""
    if min(cells.shape) < 4:
        return cells, None, None
    # A table may start anywhere on its sheet, and have empty rows, which have no coordinate either.
    inner = cells[np.ix_(~np.isnan(cells).all(axis=1), ~np.isnan(cells).all(axis=0))]
    if len(inner) > 4 and np.isnan(inner[-1, 0]):  # Totals.
        inner = inner[:-1]
    top, left = inner[:1, 1:].ravel(), inner[1:, :1].ravel()
    ordered = min(inner.shape) >= 4 and _monotonic(top) and _monotonic(left)
    if ordered and (
        np.isnan(inner[0, 0]) or (_stands_apart(inner[:, 1:], 2) and _stands_apart(inner[1:].T, 2))
    ):
        # pandas numbers the columns and the rows unless it is told not to.
        return (inner[1:, 1:], None, None) if _counts(top) and _counts(left) else (inner[1:, 1:], left, top)
    borders = []
    for _ in range(2):
        counts = _counts(cells[0])
        # A movie may start with a ramp held on one edge of an even field, which is no coordinate.
        start = frame and not counts and np.ptp(cells[1:3]) == 0
        ramp = (
            _monotonic(cells[0]) and not start and _stands_apart(cells, 2 if counts else 20 if frame else 4)
        )
        borders.append(cells[0] if ramp and not counts else None)
        cells = cells[int(ramp) :].T
    across, down = borders
    return cells, down, None if across is None else across[-cells.shape[1] :]


def _monotonic(line: np.ndarray) -> bool:
    return bool((np.diff(line) > 0).all() or (np.diff(line) < 0).all())


def _counts(line: np.ndarray) -> bool:
    return line[0] in (0, 1) and bool((np.diff(line) == 1).all())


def _stands_apart(cells: np.ndarray, factor: float) -> bool:
    """Whether the first row is a ramp that the rows under it do not continue."""
    steps = np.diff(cells[0])
    jump, next_jump = np.nan_to_num(abs(np.diff(cells[:3], axis=0)), nan=0).sum(axis=1)
    return bool(
        np.ptp(steps) <= 0.05 * abs(steps[0]) and (jump > factor * next_jump or np.isnan(cells[1]).all())
    )
