"""Excel workbooks, through openpyxl. Stored results are read; formulas and macros are never run."""

import datetime
import io
import warnings
import zipfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import openpyxl
import pandas as pd
import xarray as xr

from pdeid.errors import InputError
from pdeid.readers import limits, stored
from pdeid.readers.options import Request
from pdeid.readers.problems import Question, choose
from pdeid.readers.series import across
from pdeid.readers.tables import frame_tables, layouts, matrix
from pdeid.readers.tables.cells import table_of
from pdeid.readers.tables.frame_tables import Frame
from pdeid.readers.tables.header import layout_of_cells
from pdeid.readers.tables.labels import time_in
from pdeid.readers.tables.table import Table
from pdeid.readers.tables.text import table_in

# openpyxl warns of every feature that it would not write back.
warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")


def read(path: Path, request: Request) -> xr.Dataset:
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(entry.file_size for entry in archive.infolist())
    limits.check_count(unpacked, limits.WORKBOOK_BYTES, "bytes when unpacked", "Save the sheet as CSV.")
    sheet, _, column = (request.var or "").partition("!")
    with path.open("rb") as file:
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        if sheet not in book.sheetnames:
            sheet, column = "", request.var or ""
        found = _tables([book[sheet]] if sheet else book.worksheets)
    request = replace(request, var=column or None)
    matrices = len(found) >= 5 and all(matrix.is_matrix(t, across(request)[1]) for t in found.values())
    if matrices or (len(found) > 2 and all((stamp := time_in(name)) and stamp[2] for name in found)):
        frames = [Frame(name, name, table) for name, table in found.items()]
        return stored.noted(frame_tables.dataset_of(frames, request), "Each sheet is taken as one frame.")
    table = found[choose(dict.fromkeys(found, "a sheet"), None)]
    try:
        return layouts.dataset_of(table, request)
    except Question as error:
        if sheet and error.variables:  # Asks again, for the sheet and the column together.
            choose(
                {f"{sheet}!{name}": "" for name in error.variables}, f"{sheet}!{column}" if column else None
            )
        raise


def _tables(sheets: list[Any]) -> dict[str, Table]:
    """The sheets that hold a table of some size. The others are notes."""
    found, problems = {}, []
    for sheet in sheets:
        try:
            found[sheet.title] = _table(_rows(sheet))
        except InputError as error:
            problems.append(error)
    large = {name: table for name, table in found.items() if len(table.filled) > 2 and len(table.lines) > 4}
    if not found:
        raise problems[0]
    return large or found


def _rows(sheet: Any) -> list[list[Any]]:
    sheet.reset_dimensions()  # Many programs state them wrongly.
    rows, width = [], 0
    for row in sheet.iter_rows(values_only=True):
        cells = [_value(cell) for cell in row]
        while cells and cells[-1] is None:
            cells.pop()
        rows.append(cells)
        width = max(width, len(cells))
        limits.check_count(len(rows) * width, limits.WORKBOOK_BYTES // 20, "cells", "Save the sheet as CSV.")
    return [row + [None] * (width - len(row)) for row in rows]


def _value(cell: Any) -> float | str | None:
    """A number as it is. Dates and times are spelled in the one way that is never ambiguous."""
    if cell is None or type(cell) in (int, float):
        return cell
    if isinstance(cell, datetime.timedelta):
        cell = pd.Timedelta(cell)
    return " ".join(str(cell).split()) or None


def _table(rows: list[list[Any]]) -> Table:
    if rows and len(rows[0]) == 1:  # Lines of text, pasted into one column.
        return table_in(io.StringIO("\n".join(str(row[0] or "") for row in rows)))

    def text_of(line: int) -> str:
        return "\t".join("" if cell is None else str(cell) for cell in rows[line - 1])

    layout = layout_of_cells(rows)
    cells = pd.DataFrame(rows[layout.start :], index=range(layout.start + 1, len(rows) + 1))
    preamble: dict[float, str] = {line: text_of(line) for line in range(1, layout.start + 1)}
    return Table.joined([table_of(cells, layout, text_of)], preamble, layout.decimal)
