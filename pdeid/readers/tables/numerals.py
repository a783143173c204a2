"""Numbers as people and programs write them in tables."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from pdeid.errors import InputError
from pdeid.readers.names import NARROW

# Any cell without a digit is a missing value. These are the ones that a row of nothing else is made of.
MISSING = (
    "",
    "NaN",
    "nan",
    "NAN",
    "-nan",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "null",
    "NULL",
    "None",
    "Indeterminate",
)

_SPELLING = NARROW | str.maketrans(
    {"−": "-", "–": "-", "{": "", "}": "", "\u00a0": " ", "\u202f": " ", "’": "'"}
)
# Mathematica's 1.5*^-7, Fortran's 1.5D-07, and 1.5×10^-7.
_EXPONENT = re.compile(r"(?<=[\d.])(?:\*\^|[dD]|\s*[*×x]\s*10\^)(?=[+-]?\d+$)")
_PLAIN = re.compile(r"[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?", re.ASCII)
_FRACTION = re.compile(r"([+-]?\d{1,18})/([1-9]\d{0,17})", re.ASCII)
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:[, ']\d{3})+(?:\.\d*)?", re.ASCII),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:[. ']\d{3})+(?:,\d*)?", re.ASCII),
}
_WITH_UNIT = re.compile(
    r"([-+−]?[\d.,]+(?:[eE][-+]?\d+)?)(\s?(?:[°%]\w*|[nµμumck]?m|[mµμu]?s|min|h|px)|\s(?![ij]$)[^\W\d][\w/^·]*)"
)
_NOT_A_NUMBER = re.compile(r"\D*|[+-]?1[.,]#[A-Z]+0*|#DIV/0!|DirectedInfinity\[-?1\]")


def number(cell: str, decimal: str = ".") -> float | None:
    """The cell's value: NaN for a word, and None for anything else that is no number."""
    if decimal == "." and _PLAIN.fullmatch(cell):
        return float(cell)
    cell = cell.translate(_SPELLING).strip().lstrip("'")
    if _NOT_A_NUMBER.fullmatch(cell):
        return np.nan
    if len(cell) > 400:
        return None
    if _GROUPED[decimal].fullmatch(cell):
        cell = re.sub(rf"[^\d+\-{decimal}]", "", cell)
    if decimal == ",":
        if "." in cell:
            return None
        cell = cell.replace(",", ".")
    cell = _EXPONENT.sub("e", cell)
    if fraction := _FRACTION.fullmatch(cell):
        return int(fraction[1]) / int(fraction[2])
    return float(cell) if _PLAIN.fullmatch(cell) else None


def is_missing(word: str) -> bool:
    return word in MISSING or word.lower().startswith(("nan", "inf", "complexinf", "directedinf"))


def with_unit(cell: str, decimal: str) -> tuple[float, str] | None:
    """A cell such as "0.5 s", "12mm" or "20.1 °C", as its number and its unit."""
    typed = _WITH_UNIT.fullmatch(cell.strip()[:80])
    value = number(typed[1], decimal) if typed else None
    return (value, typed[2].strip()) if typed and value is not None and value == value else None


def complex_number(cell: str) -> complex | None:
    """As NumPy, MATLAB and COMSOL write one: (1+2j), 1 + 2i."""
    spelled, imaginary = re.subn(r"\*?[iIj](?=\)?$)", "j", cell.replace(" ", "").replace("+-", "-"))
    try:
        return complex(spelled) if imaginary and re.search(r"\d", cell) else None
    except ValueError:
        return None


def is_number(cell: str) -> bool:
    return bool(_PLAIN.fullmatch(cell)) or any(
        (value := number(cell, mark)) is not None and value == value for mark in ".,"
    )


def decimal_mark(cells: Iterable[str], delimiter: str | None) -> str:
    """Point or comma, from the cells that only one of them can read."""
    votes, unsure = {".": 0, ",": 0}, None
    for cell in dict.fromkeys(cells):
        point, comma = number(cell, "."), number(cell, ",")
        if (point is None) != (comma is None):
            votes["." if comma is None else ","] += 1
        elif point is not None and point == point != comma:
            unsure = unsure if unsure and "," in unsure else cell
    if any(votes.values()):
        return max(votes, key=votes.__getitem__)
    if unsure and "," in unsure and delimiter != ",":
        raise InputError(
            f"The comma in {unsure.strip()} could mark decimals or thousands: save it with decimal points "
            f"and no thousands separators."
        )
    return "," if delimiter == ";" and not unsure else "."


def column_of(cells: pd.Series, decimal: str) -> tuple[np.ndarray, pd.Series]:
    """A column as floats, and its cells that are neither numbers nor words."""
    codes, distinct = pd.factorize(cells)
    read = [number(cell, decimal) if isinstance(cell, str) else float(cell) for cell in distinct]
    read.append(np.nan)  # The code of an empty cell is -1.
    odd = np.array([value is None for value in read])
    return np.array(read, dtype=float)[codes], cells[odd[codes]]
