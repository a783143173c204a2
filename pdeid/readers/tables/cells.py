"""A block of cells, from a text file or a sheet, as a Table."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd

from pdeid.readers.names import role
from pdeid.readers.tables.header import COMMENT, Layout
from pdeid.readers.tables.numerals import column_of, is_missing
from pdeid.readers.tables.table import Table

_FIRST_WORD = re.compile(r'[\s",;|]*([^\W\d_][^\t,;|=:"\d]*)')


def table_of(cells: pd.DataFrame, layout: Layout, text_of: Callable[[int], str] | None) -> Table:
    """`cells` are indexed by their line, whose text tells blank lines and titles from missing values."""
    odd = {}
    for column in [column for column, dtype in enumerate(cells.dtypes) if dtype.kind not in "iuf"]:
        labels = cells[column].dropna()
        cells[column], odd[column] = column_of(cells[column], layout.decimal)
        if layout.names and role(layout.names[column]) == "repeat":  # Runs are often named in words.
            odd[column] = labels
    numbers, lines = cells.to_numpy(float, copy=True), cells.index.to_numpy()
    numbers[np.isinf(numbers)] = np.nan

    titles: dict[float, str] = {}
    data = np.ones(len(numbers), bool)
    counts = np.isfinite(numbers).sum(axis=1)
    for row in np.flatnonzero(counts <= max(2, layout.numbers / 4)).tolist() if text_of else ():
        text = text_of(lines[row]) if text_of else ""
        if not text.strip(" \r\n\x1a"):
            data[row] = False
        elif COMMENT.match(text) or _is_title(text, counts[row], layout):
            data[row], titles[int(lines[row])] = False, text[:1000]
    odd = {column: texts for column, texts in odd.items() if len(texts)}
    return Table(numbers, lines, layout.names, layout.corner, odd, titles=titles).rows(data)


def _is_title(text: str, numbers: int, layout: Layout) -> bool:
    """It starts with a word, and lacks the numbers that a row of data has."""
    word = _FIRST_WORD.match(text)
    if not word or is_missing(word[1].split()[0]):
        return False
    return numbers < layout.numbers - 1 or (numbers < layout.numbers and role(word[1]) in ("t", "frame"))
