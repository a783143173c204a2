"""Columns that are named for a time or a place, such as "t=0.1", "15 min" or "T at 10 cm"."""

import re

from pdeid import units
from pdeid.readers.names import NARROW
from pdeid.readers.series import FLOAT, SPAN, span_in
from pdeid.readers.tables import comsol

# The quantity, the time or the position, and its unit.
Stamp = tuple[str, float, str | None]

_TIMED = re.compile(
    rf"(?:(.*?)[ _(\[]*(?<![^\W_])(?:t|[Tt]ime|TIME|T(?= ?=)) ?[=_ ]? ?)?([-+]?{FLOAT}) ?([a-zµ]*)[)\]]?"
)
_DAY = re.compile(rf"(day|week|hour)[ _]?({FLOAT})", re.IGNORECASE)
_PLACED = re.compile(
    rf"(?:(?<![^\W_])([xyz]|pos(?:ition)?|depth) ?= ?)?((?<![\w.])-)?({FLOAT})[ _]?"
    r"([nµumck]?m|in|ft)?(?![^\W_])(?!\.\d)",
    re.IGNORECASE,
)


def _rest(label: str) -> str:
    """What a label says besides its time or place."""
    label = re.sub(r"[(\[]\s*[)\]]|\bat\b|@", " ", label)
    return " ".join(re.sub(r"_+(?=\s|$)", "", label).split()).strip(" _-,") or "u"


def time_in(label: str) -> Stamp | None:
    if stamp := comsol.timed(label):
        return stamp
    label = re.sub(r"(?<=\d),(?=\d)", ".", label[:80].translate(NARROW).strip())
    if match := _DAY.fullmatch(label):
        return "u", float(match[2]), match[1]
    if (match := _TIMED.fullmatch(label)) and (not match[3] or units.kind(match[3]) == "time"):
        return match[1] or "u", float(match[2]), match[3] or None
    span = span_in(label)
    return span and (_rest(SPAN.sub(" ", label)), *span)


def place_in(label: str) -> Stamp | None:
    """A number is a position if it has a unit of length, is called x, or is all that the label says."""
    label = re.sub(r"(?<=\d),(?=\d)", ".", label[:80].translate(NARROW).strip())
    for match in _PLACED.finditer(label):
        if match[1] or match[4] or match[0] == label:
            return _rest(label.replace(match[0], " ")), float((match[2] or "") + match[3]), match[4]
    return None
