"""A table's cells as numbers, with what is needed to point at a bad one."""

from bisect import bisect_left
from collections import ChainMap
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from pdeid import units
from pdeid.errors import InputError
from pdeid.readers import clocks
from pdeid.readers.gridding.points import numbered
from pdeid.readers.names import split_unit
from pdeid.readers.tables.numerals import complex_number, with_unit


@dataclass(frozen=True)
class Table:
    # (row, column). NaN where a cell is not a number.
    numbers: np.ndarray
    # Each row's line in the file, from 1.
    lines: np.ndarray
    names: tuple[str, ...] | None = None
    corner: str = ""
    # Per column, by line: the cells that have digits but are no numbers, such as dates and typing errors.
    odd: dict[int, pd.Series] = field(default_factory=dict)
    # The line and the number of cells of each row that has too few.
    short: tuple[tuple[int, int], ...] = ()
    # By line, the text that stands above and between the rows.
    titles: dict[float, str] = field(default_factory=dict)
    # Per column, the unit that was typed into its cells.
    units: dict[int, str] = field(default_factory=dict)

    @staticmethod
    def joined(blocks: list["Table"], preamble: dict[float, str], decimal: str) -> "Table":
        columns = {column for block in blocks for column in block.odd}
        whole = replace(
            blocks[-1],
            numbers=np.concatenate([b.numbers for b in blocks]) if len(blocks) > 1 else blocks[0].numbers,
            lines=np.concatenate([block.lines for block in blocks]),
            odd={c: pd.concat([block.odd[c] for block in blocks if c in block.odd]) for c in columns},
            short=tuple(row for block in blocks for row in block.short),
            titles=dict(ChainMap(preamble, *(block.titles for block in blocks))),
        )
        for column in columns:
            whole._take_units(column, decimal)
        return whole

    def _take_units(self, column: int, decimal: str) -> None:
        """A column of cells such as "0.5 s" and "2 min" becomes numbers in one unit."""
        cells = self.odd[column]
        if not with_unit(str(cells.iloc[0]), decimal):
            return
        codes, distinct = pd.factorize(cells)
        typed = [found for cell in distinct if (found := with_unit(str(cell), decimal))]
        named = {unit for _, unit in typed}
        kinds = {units.kind(unit) for unit in named} if len(named) > 1 else {"one"}
        # Beside bare numbers, other than zero, such a cell is more likely a slip.
        bare = np.nan_to_num(self.numbers[:, column]).any()
        if len(typed) < len(distinct) or len(kinds) > 1 or None in kinds or bare:
            return
        together = clocks.in_one_unit(*zip(*typed, strict=True))
        self.numbers[np.searchsorted(self.lines, cells.index), column] = together.values[codes]
        self.units[column] = str(together.unit)
        del self.odd[column]

    def unit(self, column: int) -> str | None:
        return self.units.get(column) or split_unit(self.label(column))[1]

    def varies(self, column: int) -> bool:
        if column in self.odd:
            return self.odd[column].nunique() > 1 or not np.isnan(self.numbers[:, column]).all()
        low, high = (end.reduce(self.numbers[:, column]) for end in (np.fmin, np.fmax))
        return bool(high - low > 1e-14 * abs(high))

    def counts_rows(self, column: int) -> bool:
        return len(self.numbers) > 2 and bool((np.diff(self.numbers[:, column]) == 1).all())

    def identifies(self, columns: list[int]) -> bool:
        """Whether nearly every row has its own combination of these columns' cells."""
        keys = self.numbers[:, columns]
        for place, column in enumerate(columns):
            if column in self.odd:
                keys[np.searchsorted(self.lines, self.odd[column].index), place] = pd.factorize(
                    self.odd[column]
                )[0]
        keys = keys[~np.isnan(keys).all(axis=1)]
        return len(numbered(keys)[1]) > 0.8 * len(keys)

    def stamp(self, columns: list[int]) -> str | None:
        """The first row's date or time of day."""
        return " ".join(str(self.odd[column].iloc[0]) for column in columns if column in self.odd) or None

    def holds_complex(self, column: int) -> bool:
        cells = self.odd[column].head(50) if column in self.odd else ()
        return any(complex_number(str(cell)) is not None for cell in cells)

    def values(self, columns: list[int]) -> np.ndarray:
        """These columns, complex if their cells are. Any other cell that is no number is refused."""
        values = self.numbers[:, columns]
        for place, column in enumerate(columns):
            if self.holds_complex(column):
                read = [complex_number(str(cell)) for cell in self.odd[column]]
                if None not in read:
                    values = values.astype(complex, copy=False)
                    values[np.searchsorted(self.lines, self.odd[column].index), place] = read
                    continue
            self.check_cells([column])
        return values

    @property
    def title(self) -> str:
        """The text above its first row."""
        return "\n".join(text for line, text in sorted(self.titles.items()) if line < self.lines[0])

    def starts(self) -> np.ndarray:
        """The first row, and each that follows a title."""
        rows = np.unique(np.searchsorted(self.lines, [0, *self.titles]))
        return rows[rows < len(self.lines)]

    def label(self, column: int) -> str:
        return (self.names and self.names[column]) or f"column {column + 1}"

    @cached_property
    def filled(self) -> list[int]:
        """The columns that hold more than words."""
        return [c for c, empty in enumerate(np.isnan(self.numbers).all(axis=0)) if not empty or c in self.odd]

    def rows(self, keep: np.ndarray) -> "Table":
        if keep.all():
            return self
        lines = self.lines[keep]
        odd = {column: cells[cells.index.isin(lines)] for column, cells in self.odd.items()}
        dropped = set(self.lines[~keep].tolist())
        return replace(
            self,
            numbers=self.numbers[keep],
            lines=lines,
            odd={column: cells for column, cells in odd.items() if len(cells)},
            short=tuple(row for row in self.short if row[0] not in dropped),
        )

    def blocks(self, starts: np.ndarray) -> list["Table"]:
        """Split before each of these rows. A block keeps the titles that lead up to it."""
        if len(starts) < 2 or len(starts) > len(self.lines) / 5:
            return [self]
        blocks, titled = [], sorted(self.titles)
        for start, stop in zip(starts, [*starts[1:], len(self.lines)], strict=True):
            lines, before = self.lines[start:stop], self.lines[start - 1] if start else 0
            odd = {c: part for c, cells in self.odd.items() if len(part := cells.loc[lines[0] : lines[-1]])}
            short = self.short[
                bisect_left(self.short, (lines[0], 0)) : bisect_left(self.short, (lines[-1] + 1, 0))
            ]
            titles = {
                n: self.titles[n] for n in titled[bisect_left(titled, before) : bisect_left(titled, lines[0])]
            }
            blocks.append(
                replace(
                    self, numbers=self.numbers[start:stop], lines=lines, odd=odd, short=short, titles=titles
                )
            )
        return blocks

    def check_cells(self, columns: Iterable[int]) -> None:
        for column in columns:
            if column in self.odd:
                line, cell = next(iter(self.odd[column].items()))
                raise InputError(
                    f"Line {line} has {str(cell)[:40]!r} under {self.label(column)[:40]}, which is not a "
                    f"number: mend it, or write NaN for a missing value."
                )

    def check_lengths(self, spare: int = 0) -> None:
        """Refuse a row that lacks more than `spare` cells, and a last row that lacks any."""
        width = max(self.filled, default=0) + 1
        for line, count in self.short:
            if line == self.lines[-1] and count < width:
                raise InputError(f"It is cut off: its last line, {line}, has {count} of {width} cells.")
            if count < width - spare:
                raise InputError(f"Line {line} has {count} cells where the others have {width}: mend it.")


def missing_note(count: int, size: int) -> tuple[str, ...]:
    if count == size:
        raise InputError("All of its values are missing.")
    if count == 1:
        return ("1 value is missing (a word or an empty cell) and is left out.",)
    return (f"{count:,} values are missing (words or empty cells) and are left out.",) if count else ()
