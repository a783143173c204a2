"""From a table's first lines: what separates its cells, where its data start, and what its columns are."""

import csv
import itertools
import re
import statistics
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.names import role, split_unit
from pdeid.readers.tables import comsol
from pdeid.readers.tables.numerals import MISSING, complex_number, decimal_mark, is_number, with_unit

# None stands for any run of white space.
DELIMITERS = ("\t", ";", ",", "|", None)
# "#N/A" is a cell, not a comment.
COMMENT = re.compile(r"\s*(?:#(?![A-Z/]+0?[!?]|N/A)|%|//|!)")
_MARK = re.compile(r"^ *(?:[#%!/]+|VARIABLES\s*=) *", re.IGNORECASE)
# Of a wide table, this many cells a line tell all that there is to know.
_GLANCE = 40


@dataclass(frozen=True)
class Layout:
    delimiter: str | None
    decimal: str
    width: int
    # The number of lines before the data.
    start: int
    names: tuple[str, ...] | None
    # The first cell of the data as text: a matrix with coordinates may name its axes there.
    corner: str
    # How many numbers a row of data usually has.
    numbers: int


def split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|[^ \t\r\n]+', line)]
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def _head(lines: Sequence[Any], text: Callable[[Any], str]) -> Sequence[Any]:
    """Enough lines to tell the layout. Those without a digit, as atop a masked picture, do not count."""
    wanted = 300 if not lines or len(text(lines[len(lines) // 2])) < 400 else 40
    numeric = (number for number, line in enumerate(lines[:5000]) if re.search(r"\d", text(line)))
    return lines[: next(itertools.islice(numeric, wanted, None), 5000)]


def layout_of_lines(first: list[str]) -> Layout:
    lines = list(_head(first, str))
    if any("\x00" in line for line in lines):
        raise InputError("It is named like a text table but is not text: check what wrote it.")
    body = {i: line for i, line in enumerate(lines) if line.strip() and not COMMENT.match(line)}
    delimiter = _delimiter(list(body.values())[len(body) // 2 :][:8])
    rows = {i: split(line, delimiter) for i, line in body.items()}
    return _layout(lines, rows, rows, delimiter, lambda i: _readings(lines[i], delimiter))


def layout_of_cells(sheet: list[list[Any]]) -> Layout:
    """A sheet's cells are apart already, and only those that hold text say how decimals are marked."""
    head = _head(sheet, str)
    cells = [["" if cell is None else str(cell) for cell in row] for row in head]
    lines = ["\t".join(row) for row in cells]
    rows = {i: row for i, row in enumerate(cells) if not COMMENT.match(lines[i])}
    written = {i: [cell for cell in head[i] if isinstance(cell, str)] for i in rows}
    return _layout(
        lines,
        rows,
        written,
        "\t",
        lambda i: [[_MARK.sub("", cell, 1) for cell in cells[i][:1]] + cells[i][1:]],
    )


def _layout(
    lines: list[str],
    rows: dict[int, list[str]],
    written: dict[int, list[str]],
    delimiter: str | None,
    readings: Callable[[int], list[list[str]]],
) -> Layout:
    numeric = {i: row for i, row in rows.items() if _is_data(row)}
    if not numeric:
        raise InputError("It holds no rows of numbers: give a table of x, y, t and a value, or a matrix.")
    width = Counter(map(len, numeric.values())).most_common(1)[0][0]
    limits.check_count(width, limits.TABLE_COLUMNS, "columns")

    # A title or a setting may look like a row of data, but three such lines together do not.
    filled = [i for i, row in rows.items() if any(row)]
    runs = (filled[k] for k in range(len(filled)) if all(i in numeric for i in filled[k : k + 3]))
    first = next((i for i in runs if len(rows[i]) >= width - 1), min(numeric))
    names, start = _header(lines[:first], delimiter, width, readings)
    if names is None:
        start = min(i for i in numeric if len(rows[i]) == width or i == first)
        if not any(i < start for i in filled):  # Rows of empty cells at a matrix's top are part of it.
            start = min((i for i, row in rows.items() if len(row) == width), default=start)
    elif len(names) > width:
        width = len(names)
    body = [i for i in numeric if i >= start][:: 1 + width // 8]
    cells = (_bare(cell) for i in body for cell in _glance(written[i]))
    usual = statistics.median_low([sum(map(is_number, rows[i][:_GLANCE])) for i in body[:9]] or [0])
    corner = rows[start][0] if start in rows else ""
    return Layout(delimiter, decimal_mark(cells, delimiter), width, start, names, corner, usual)


def _bare(cell: str) -> str:
    """Without a unit that was typed after its number."""
    typed = with_unit(cell, ".") or with_unit(cell, ",")
    return cell.strip().removesuffix(typed[1]).strip() if typed else cell


def _delimiter(sample: list[str]) -> str | None:
    """A tab, a semicolon or a bar that parts numbers beats the spaces and commas within its cells."""
    for delimiter in (mark for mark in "\t;|" if mark in "".join(sample)):
        rows = [[cell.strip(' "') for cell in line.split(delimiter)] for line in sample]
        cells = [cell for row in rows for cell in _glance(row) if not is_number(cell)]
        spaced = any(" " in cell and all(map(is_number, cell.split())) for cell in cells)
        if not spaced and 2 * sum(len(row) > 1 and _is_data(row) and any(row[1:]) for row in rows) > len(
            rows
        ):
            return delimiter
    used = [mark for mark in DELIMITERS if mark is None or mark in "".join(sample)]
    return max(used, key=lambda delimiter: _fitness(sample, delimiter))


def _glance(row: list[str]) -> list[str]:
    filled = [cell for cell in row if cell not in MISSING]
    return filled[:: len(filled) // _GLANCE + 1]


def _fitness(lines: list[str], delimiter: str | None) -> tuple[float, int]:
    """The share of cells that are numbers, and then how alike the rows' lengths are."""
    try:
        rows = [split(line, delimiter) for line in lines]
    except csv.Error:  # One cell would be longer than any number.
        return -1, 0
    seen = [(len(row) > 1, _glance(row)) for row in rows]
    shares = (
        sum(is_number(_bare(c)) for c in cells) / len(cells) if cells else 1
        for parted, cells in seen
        if parted
    )
    return round(sum(shares), 6), -len(set(map(len, rows)))


def _is_data(row: list[str]) -> bool:
    seen = _glance(row)
    words = [cell for cell in seen if not is_number(cell)]
    if len(row) < 2 or not any(row) or (words and _names_axes(row)):
        return False
    # A time of day, a number with its unit and a complex number are data too, beside a plain number.
    valued = [w for w in words if is_number(_bare(w)) or complex_number(w) or re.search(r"\d:\d\d", w)]
    numbers = len(seen) - len(words)
    if numbers >= 2 or len(valued) == len(words) == 0 or all(map(complex_number, seen)):
        return True
    # A header of times, or of places, has only those.
    placed = [re.search(r"\d ?[nµμumck]?m$", cell) is not None for cell in valued]
    mixed = numbers > 0 or 0 < sum(placed) < len(placed)
    return mixed and not role(row[0]) and (len(valued) == len(words) or numbers + len(valued) > 2)


def _names_axes(cells: list[str]) -> bool:
    roles = {role(cell) for cell in cells[:_GLANCE] + cells[-_GLANCE:]}
    return len(roles & {"x", "y", "z"}) >= 2 or (
        bool(roles & {"x", "y", "z", "t"})
        and not any(is_number(cell) for cell in cells[:_GLANCE])
        and not any(re.match(r"[-+.]?\d.*:\d\d|[=:]$", cell) for cell in cells[:_GLANCE])
    )


def _header(
    lines: list[str], delimiter: str | None, width: int, readings: Callable[[int], list[list[str]]]
) -> tuple[tuple[str, ...] | None, int]:
    """The columns' names, and the number of lines up to and including them."""
    if (names := comsol.column_names(lines, delimiter, width)) is not None:
        return names, len(lines)
    unnamed = None
    for i in reversed(range(len(lines))):
        for cells in readings(i):
            # R leaves out the name of its column of row names.
            cells = ["", *cells] if len(cells) == width - 1 and lines[i].startswith('"') else cells
            named = sum(map(bool, cells))
            # A title such as "Time,,,," fills a sheet's row too.
            fits = (len(cells) >= width - 1 if delimiter else len(cells) == width) and named >= min(
                width / 4, 3
            )
            if fits and named > 1 and _names_axes(cells):
                below = readings(i + 1)[0] if i + 1 < len(lines) else []
                return _with_units(cells + [""] * (width - len(cells)), below, i)
            worded = sum(bool(cell) and not is_number(cell) for cell in cells[:_GLANCE])
            full = len(cells) == width and worded >= max(2, min(width, _GLANCE) / 4)
            if unnamed is None and full and not _MARK.match(lines[i]):
                unnamed = tuple(cells), i + 1
            if delimiter and len(cells) >= width - 1:  # Its cells are apart, whatever spaces they hold.
                break
    return unnamed or (None, len(lines))


def _readings(line: str, delimiter: str | None) -> list[list[str]]:
    """A header is not always separated as its data are, and its names may have spaces in them."""
    line = _MARK.sub("", line, 1).strip(" \r\n")
    words = re.findall(r'"[^"]*"|\S+(?: [(\[][^)\]]{0,40}[)\]](?!\S))?', line)
    spaced = [[word.strip('"') for word in words], re.split(r"\s{2,}|\t", line)]
    return [split(line, delimiter), *spaced[:1]] if delimiter else [*spaced, split(line, ",")]


def _with_units(names: list[str], below: list[str], at: int) -> tuple[tuple[str, ...], int]:
    """Origin and data loggers put the units in a row of their own, under the names."""
    if len(below) != len(names) or any(is_number(cell) or "=" in cell for cell in below if cell != "1"):
        return tuple(names), at + 1
    if any(re.search(r"(?i)frame\W*\d", cell) for cell in below):  # The first frame's title.
        return tuple(names), at + 1
    units = [cell.strip("()[] -") for cell in below]
    return tuple(
        f"{name} ({unit})" if unit and name and not split_unit(name)[1] else name
        for name, unit in zip(names, units, strict=True)
    ), at + 2
