"""A table as a field, by its layout: a list of points, a matrix, or blocks of either."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from pdeid.readers import stored
from pdeid.readers.names import role, split_unit
from pdeid.readers.options import Request
from pdeid.readers.tables import frame_tables, matrix, rows, titles
from pdeid.readers.tables.frame_tables import Frame
from pdeid.readers.tables.table import Table


def dataset_of(table: Table, request: Request) -> xr.Dataset:
    table = _with_sensors_named(table)
    if table.names is None and len(table.filled) > 6 and _starts_with_a_grid(table):
        names = ("x", "y", *(f"frame {number}" for number in range(table.numbers.shape[1] - 2)))
        note = "It has no header: the columns are taken as x, y and one frame each."
        return stored.noted(rows.dataset_of(replace(table, names=names), Request()), note)
    table = _with_titles_apart(table)
    is_matrix = matrix.is_matrix(table, request)
    if blocks := _blocks(table, is_matrix):
        frames = [Frame(f"the block from line {b.lines[0]}", titles.frame_number(b.title), b) for b in blocks]
        return stored.noted(
            frame_tables.dataset_of(frames, request), "Each block of rows is taken as one frame."
        )
    if not is_matrix:
        return rows.dataset_of(table, request)
    found = matrix.matrix_of(table, frame=False)
    dims, notes = matrix.dims_of(found, request, frame=False)
    return matrix.dataset_of(found.values, found, dims, {}, notes)


def of_numbers(numbers: np.ndarray, request: Request) -> xr.Dataset:
    return rows.dataset_of(Table(numbers.astype(float), np.arange(len(numbers)) + 1), request)


def _starts_with_a_grid(table: Table) -> bool:
    """Whether the first two columns list each point of a grid once, as no picture's columns would."""
    x, y = table.numbers[:, :2].T
    nx, ny = len(pd.unique(x)), len(pd.unique(y))
    return min(nx, ny) >= 5 and nx * ny == len(x) and table.identifies([0, 1])


def _with_sensors_named(table: Table) -> Table:
    """A first row such as "time, 0, 5, 10" is a header, though it is mostly numbers."""
    down, across = matrix.corner(table)
    if table.names is not None or role(down) not in ("t", "frame") or not len(table.lines):
        return table
    unit = split_unit(across)[1] or ""
    places = (
        f"{place!r} {unit}".strip() if place == place else "" for place in table.numbers[0, 1:].tolist()
    )
    return replace(table.rows(table.lines > table.lines[0]), names=(down, *places))


def _with_titles_apart(table: Table) -> Table:
    """Some programs give a frame's title, or its time alone, in the first cell of a matrix's rows."""
    if table.names is not None or len(table.filled) < 5:
        return table
    first = table.odd.get(0, pd.Series())
    if np.isnan(table.numbers[:, 0]).all() and 0 < len(first) <= len(table.lines) / 5:
        # Half a line up, so that it stands before the row that it shares.
        named = {line - 0.5: str(cell) for line, cell in first.items()}  # type: ignore[operator]
        odd = {column - 1: cells for column, cells in table.odd.items() if column}
        short = tuple((line, count - 1) for line, count in table.short)
        return replace(table, numbers=table.numbers[:, 1:], odd=odd, short=short, titles=table.titles | named)
    written = np.isfinite(table.numbers[:, 0]) | np.isin(table.lines, first.index)
    lone = np.flatnonzero(written & np.isnan(table.numbers[:, 1:]).all(axis=1))
    # At even steps, unlike the tip of a mask or a line that was cut short.
    if len(lone) < 2 or np.ptp(np.diff(lone, append=len(table.lines))) > 0 or lone[1] - lone[0] < 5:
        return table
    alone = table.lines[lone].tolist()
    cells = zip(alone, table.numbers[lone, 0].tolist(), strict=True)
    named = {line: str(first.get(line, value)) for line, value in cells}
    return replace(table.rows(~np.isin(table.lines, alone)), titles=table.titles | named)


def _blocks(table: Table, is_matrix: bool) -> list[Table]:
    """The frames that were written one after another, if that is what its blocks of rows are."""
    titled = table.blocks(table.starts())
    if not is_matrix:
        if len(titled) < 2 or any(role(name) in ("t", "frame") and name != "T" for name in table.names or ()):
            return []
        names = [block.title for block in titled]
        return titled if titles.times_in(names) or all(map(titles.frame_number, names)) else []
    # A sheet has no blank lines, only rows of empty cells. So has a masked picture, but not at even steps.
    spaced = table.rows(~np.isnan(table.numbers).all(axis=1))
    apart, emptied = (t.blocks(np.flatnonzero(np.diff(t.lines, prepend=-1) > 1)) for t in (table, spaced))
    for blocks in (titled, apart, emptied):
        heights = {len(block.lines) for block in blocks}
        if len(blocks) > 1 + (blocks is emptied) and len(heights) == 1 and min(heights) >= 5:
            return blocks
    # Blocks of different heights are refused by name, further on.
    return apart if len(apart) > 2 and min(len(block.lines) for block in apart) >= 5 else []
