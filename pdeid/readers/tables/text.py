"""CSV, TSV and white-space tables, parsed by pandas a block at a time."""

import io
import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import xarray as xr
from charset_normalizer import from_bytes

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.options import Request
from pdeid.readers.problems import reading
from pdeid.readers.tables import comsol, frame_tables, layouts
from pdeid.readers.tables.cells import table_of
from pdeid.readers.tables.frame_tables import Frame
from pdeid.readers.tables.header import COMMENT, Layout, layout_of_lines, split
from pdeid.readers.tables.numerals import MISSING, is_number
from pdeid.readers.tables.table import Table

_LINE_CHARACTERS = 32 * limits.TABLE_COLUMNS
_BLOCK_CHARACTERS = 8 * 2**20


def read(path: Path, request: Request) -> xr.Dataset:
    return layouts.dataset_of(table_at(path), request)


def read_series(paths: list[Path], request: Request) -> xr.Dataset:
    limits.check_count(
        sum(p.stat().st_size for p in paths), limits.TABLE_BYTES, "bytes", "Give fewer frames."
    )
    frames = []
    for path in paths:
        with reading(path.name, "text table"):
            frames.append(Frame(path.name, path.stem, table_at(path)))
    return frame_tables.dataset_of(frames, request)


def table_at(path: Path) -> Table:
    limits.check_count(path.stat().st_size, limits.TABLE_BYTES, "bytes", "Save it as NetCDF or .npy.")
    with path.open("rb") as file:
        start = file.read(2**16).rstrip(bytes(range(128, 256)))  # Not within a character.
    matches = from_bytes(start, cp_isolation=["utf_8", "utf_16", "utf_16_le", "cp1252"], threshold=100)
    # What decodes as UTF-8 is that, however odd its symbols look as prose.
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset or 0 in start, default=None)
    with path.open(encoding=match.encoding if match else "utf_8", errors="replace") as file:
        return table_in(file)


def table_in(file: IO[str]) -> Table:
    blocks = _blocks(file)
    first = next(blocks, [""])
    first[0] = first[0].removeprefix("\ufeff")
    layout = layout_of_lines(first)
    parsed, line = [], layout.start + 1
    for block in itertools.chain([first[layout.start :]], blocks):
        parsed.append(_parsed(block, line, layout))
        line += len(block)
    table = Table.joined(parsed, dict(enumerate(first[: layout.start], 1)), layout.decimal)
    nodes = comsol.settings(first[: layout.start]).get("Nodes", "")
    if nodes.isdecimal() and len(table.lines) < int(nodes):
        raise InputError(
            f"It is cut off: its header lists {nodes} nodes, and it has {len(table.lines)} rows."
        )
    return table


def _blocks(file: IO[str]) -> Iterator[list[str]]:
    """The file's lines, without their line breaks, some megabytes at a time."""
    while text := file.read(_BLOCK_CHARACTERS):
        lines = (text + file.readline(_LINE_CHARACTERS)).removesuffix("\n").split("\n")
        if max(map(len, lines)) >= _LINE_CHARACTERS:
            raise InputError(f"It has a line of over {_LINE_CHARACTERS:,} characters, which no table has.")
        yield lines


def _parsed(block: list[str], first_line: int, layout: Layout) -> Table:
    # Blanking a line rather than dropping it keeps the line numbers for messages.
    given, text = block, "".join(block)
    if any(mark in text for mark in "#%/!"):
        block = ["" if COMMENT.match(line) else line for line in block]
    try:
        cells = _cells(block, layout)
    except pd.errors.ParserError:
        block = [_fitted(line, number, layout) for number, line in enumerate(block, first_line)]
        cells = _cells(block, layout)
    cells.index += first_line - 1
    if len(cells) != len(block):  # A quoted cell runs over several lines.
        return table_of(cells, layout, None)

    def text_of(line: int) -> str:
        # A note with too many cells was blanked, and stands as a comment would.
        return block[line - first_line] or (given[line - first_line] and f"# {given[line - first_line]}")

    table, short = table_of(cells, layout, text_of), []
    for line in table.lines[np.isnan(table.numbers[:, -1])].tolist():
        count = text_of(line).count(layout.delimiter) + 1 if layout.delimiter else len(text_of(line).split())
        if count < layout.width:
            short.append((line, count))
    return replace(table, short=tuple(short))


def _cells(block: list[str], layout: Layout) -> pd.DataFrame:
    # pandas takes the number of columns from the first line.
    ruler = (layout.delimiter or " ").join("0" * layout.width)
    return pd.read_csv(
        io.BytesIO("\n".join([ruler, *block, ""]).encode()),
        sep=layout.delimiter or r"\s+",
        decimal=layout.decimal,
        header=None,
        na_values=MISSING,
        skip_blank_lines=False,
        skipinitialspace=layout.delimiter != "\t",
        low_memory=False,
    ).iloc[1:]


def _fitted(line: str, number: int, layout: Layout) -> str:
    """A line with too many cells: only empty ones may be dropped, or all of it if it is a note."""
    if line.count('"') % 2:
        raise InputError(f"Line {number} has a quotation mark that is not closed: mend it.")
    cells = split(line, layout.delimiter)
    if len(cells) <= layout.width:
        return line
    if not any(cells[layout.width :]):
        return (layout.delimiter or " ").join(f'"{cell}"' for cell in cells[: layout.width])
    if 2 * sum(map(is_number, cells)) < len(cells) and not is_number(cells[0]):
        return ""
    raise InputError(f"Line {number} has {len(cells)} cells where the others have {layout.width}: mend it.")
