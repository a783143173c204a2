"""Units of length and time, for reading, converting and reporting. Pint knows them; others pass through."""

import re
from collections.abc import Mapping
from functools import cache, lru_cache
from typing import Any, Literal, NamedTuple

Kind = Literal["length", "time"]

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
_NO_UNIT = ("", "1", "-", "none", "a.u.", "dimensionless")
# Pint's pixel is a 96th of an inch.
_COUNTS = {"px": "px", "pix": "px", "pixel": "px", "pixels": "px", "frame": "frame", "frames": "frame"}
# Of pint's units of length and time, those that a file may mean by a short word. "th" is seldom a thou.
_KINDS: dict[str, Kind] = {
    **dict.fromkeys(("meter", "micron", "angstrom", "inch", "foot", "yard", "mile"), "length"),
    **dict.fromkeys(("second", "minute", "hour", "day", "week", "month", "year"), "time"),
}
# Already spelled as pint would, which spares most files the quarter of a second that it takes to start.
_USUAL: dict[str, Kind] = {
    **dict.fromkeys(("nm", "µm", "mm", "cm", "m", "km"), "length"),
    **dict.fromkeys(("ms", "s", "min", "h"), "time"),
}


class _Known(NamedTuple):
    symbol: str
    kind: Kind


@cache
def _registry() -> Any:
    import pint

    return pint.UnitRegistry()


@lru_cache(maxsize=1000)
def _known(text: str) -> _Known | None:
    if text in _USUAL:
        return _Known(text, _USUAL[text])
    if not (text.isalpha() and len(text) < 20) or text in ("a", "A"):
        return None
    # In a header in capitals, MM is no megamolar.
    for word in (text.lower(), text) if text.isupper() else (text, text.lower()):
        # One word is looked up, and no expression is evaluated. Without a prefix first: min is no milli-inch.
        for prefix, name, _ in sorted(_registry().parse_unit_name(word)):
            if name in _KINDS and (not prefix or name in ("meter", "second") or word.endswith("yr")):
                short = _registry().get_symbol(prefix + name).replace("μ", "µ")
                return _Known({"micron": "µm", "year": f"{short[:-1]}yr"}.get(name, short), _KINDS[name])
    return None


def symbol(unit: object) -> str | None:
    """The usual symbol of `unit`, however it is spelled. An unknown one comes back, and no unit is None."""
    text = "" if unit is None else str(unit).strip()
    if text.lower() in _NO_UNIT:
        return None
    if text.lower() in _COUNTS:
        return _COUNTS[text.lower()]
    known = _known(text.removesuffix("."))
    return known.symbol if known else text


def kind(unit: object) -> Kind | None:
    """Whether `unit` measures length or time. None for px, frame and all others."""
    short = symbol(unit)
    known = _known(short) if short and short not in _COUNTS else None
    return known.kind if known else None


def factor(unit: str, wanted: str) -> float | None:
    """How many of `wanted` make one `unit`. None if one cannot be turned into the other."""
    if symbol(unit) == symbol(wanted):
        return 1.0
    if kind(unit) is None or kind(unit) != kind(wanted):
        return None
    # Pint goes by way of metres and seconds, which leaves rounding in the last digit.
    return float(f"{_registry().convert(1.0, symbol(unit), symbol(wanted)):.15g}")


def compound(powers: Mapping[str, float]) -> str:
    """A product of units as reports write it.

    powers: each unit's exponent.

    >>> compound({"mm": 2, "s": -1}), compound({"s": -1}), compound({})
    ('mm²/s', '1/s', '')
    """
    used = {unit: power for unit, power in powers.items() if unit and power}
    if list(used.values()) == [1]:
        return next(iter(used))
    above = "·".join(_raised(unit, power) for unit, power in used.items() if power > 0)
    below = [_raised(unit, -power) for unit, power in used.items() if power < 0]
    if not below:
        return above
    return f"{above or 1}/{below[0] if len(below) == 1 else '(' + '·'.join(below) + ')'}"


def _raised(unit: str, power: float) -> str:
    base = f"({unit})" if re.search(r"[/*·^ \d⁰¹²³⁴⁵⁶⁷⁸⁹]", unit) else unit
    if power == 1:
        return base
    return base + (str(int(power)).translate(_SUPERSCRIPTS) if power == int(power) else f"^{float(power):g}")
