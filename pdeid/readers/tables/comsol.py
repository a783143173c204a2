"""The header of COMSOL's spreadsheet export: lines that start with %, the last of which names the columns."""

import re

from pdeid.errors import InputError

_SETTING = re.compile(r"%\s*(Model|Version|Dimension|Nodes|Expressions|Length unit)[:,;\t]\s*(.*)")
# Such as "u (K) @ t=0.1", "u (K) @ 3: t=0.1" or "u (K) @ t=0.1 s, D=2".
_TIME = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"
_TIMED = re.compile(rf"(.*?)\s*@\s*(?:\d+:\s*)?(.*?)\b(?:t|Time)\s*=\s*({_TIME}) ?([a-zµ]+\b(?!=))?(.*)")


def settings(lines: list[str]) -> dict[str, str]:
    found = (_SETTING.match(line.lstrip('"')) for line in lines)
    return {setting[1]: setting[2].strip(' \t\r\n",;') for setting in found if setting}


def column_names(lines: list[str], delimiter: str | None, width: int) -> tuple[str, ...] | None:
    """The names in COMSOL's own way of writing them, or None for any other file."""
    stated = settings(lines)
    comments = [line.strip('% \t\r\n"') for line in lines if line.lstrip('"').startswith("%")]
    comments = [comment for comment in comments if re.search(r"\w", comment)]
    if not comments or not ("COMSOL" in stated.get("Version", "") or "@ t=" in comments[-1]):
        return None
    if comments[-1].strip(",; \t") in ("Grid", "Coordinates") or "Data" in comments:
        raise InputError("It is COMSOL's grid or sectionwise export: set Data format to Spreadsheet there.")
    if _SETTING.match(f"% {comments[-1]}"):  # The names were edited into an ordinary header, or deleted.
        return None
    names = _names(comments[-1], delimiter, width)
    if len(names) != width:
        raise InputError(f"Its header names {len(names)} columns and its rows have {width}: export it again.")
    axes = {"1": 1, "3": 3}.get(stated.get("Dimension", ""), 2 - ("@" in names[1]))
    unit = f" ({stated['Length unit']})" if stated.get("Length unit") else ""
    if [name.lower() for name in names[:2]] == ["r", "z"]:
        raise InputError("It is an axisymmetric model, whose ∇² is not that of a plane: export a planar one.")
    return (*(f"{dim}{unit}" for dim in "xyz"[:axes]), *names[axes:])


def _names(header: str, delimiter: str | None, width: int) -> list[str]:
    if delimiter in (",", ";"):  # A sweep's "@ t=0, D=2" has the delimiter inside the name.
        return [name.strip('" ') for name in re.split(rf"{delimiter}(?! \w+=)", header)]
    if len(padded := re.split(r"\s{2,}|\t", header)) == width:
        return padded
    # Names are padded to a width, and long ones are left only one space apart.
    setting = r"(?:\d+: )?\w+=\S+(?: [a-zµ]{1,3}(?=,|\s\s|$))?"
    return re.findall(rf"\S+(?: \([^@\s]*\))?(?: @ {setting}(?:(?<=,) {setting})*)?", header)


def timed(name: str) -> tuple[str, float, str | None] | None:
    """The quantity, time and unit of time that a column's name gives, if it has them."""
    match = _TIMED.fullmatch(name[:200])
    if match is None:
        return None
    others = f"{match[2]}{match[5]}".strip(" ,")
    return f"{match[1]} @ {others}" if others else match[1], float(match[3]), match[4]
