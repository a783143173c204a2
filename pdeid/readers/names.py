"""What the names that programs give to coordinates mean."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import TypeVar

from pdeid import units

Item = TypeVar("Item")

# A counter or a time within a name.
NUMBER = re.compile(r"\d+(?:\.\d+)?")

# East Asian keyboards type full-width digits and brackets.
NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}

_FILLER = (
    r"(?:coord(?:inate)?s?|pos(?:ition)?s?|points?|grid|mesh|axis|star|val(?:ue)?s?|vec(?:tor)?|arr(?:ay)?"
    r"|data|cent(?:er|re)s?|nodes?)"
)
_KEPT = r"(?:eval|saved?|stored?|out(?:put)?|snap(?:shot)?s?|sol(?:ution)?|sim(?:ulation)?|plot|frames?)"
_TIME_UNITS = r"(?:milli)?seconds?|secs?|minutes?|hours?|hrs?|days?|weeks?|years?"
_COUNTERS = {
    "x": r"cols?|columns?",
    "y": r"rows?",
    # These stand for time only where there is no time.
    "frame": r"(?:frames?|(?:time)?steps?|iter(?:ation)?s?)(?:no|nr|number|index|id)?",
}
_ROLES = {
    "x": (
        rf"x|xs|xx|xc|xi|r?lon|longitude|easting|westeast|points0|{_COUNTERS['x']}"
        r"|pos(?:itions?)?|distance|arclength"
    ),
    "y": rf"y|ys|yy|yc|yi|r?lat|latitude|northing|southnorth|points1|{_COUNTERS['y']}",
    "z": r"z|zs|zz|zc|depth|points2",
    "t": (
        rf"ts|tt|(?:t|time)(?:span|list|range|hist(?:ory)?|{_KEPT})?|times|timestamps?|datetime|dates?"
        rf"|(?:valid|flow|physical|rel(?:ative)?|abs(?:olute)?|elapsed|{_KEPT})times?"
        rf"|elapsed|{_TIME_UNITS}"
    ),
    "frame": _COUNTERS["frame"],
    "repeat": r"(?:rep(?:eat|licate|etition)?|run|trial|member|ensemble|reali[sz]ation)s?(?:id|member)?",
}
_ROLE_PATTERNS = {role: re.compile(f"{_FILLER}?(?:{words}){_FILLER}?") for role, words in _ROLES.items()}


def plain(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _role(name: str) -> str | None:
    name = plain(name[:80])
    return next((role for role, pattern in _ROLE_PATTERNS.items() if pattern.fullmatch(name)), None)


def split_unit(label: str) -> tuple[str, str | None]:
    """'x (mm)', 'x [mm]', 'x/mm' and 'x_mm' are all x, in mm. Only a coordinate's unit needs no brackets."""
    label = label.translate(NARROW).strip()
    if bracketed := re.fullmatch(r"([^(\[]+)[(\[]([^)\]]*)[)\]]", label):
        unit = bracketed[2].strip()
        return bracketed[1].strip(), None if unit in ("", "1", "-") else unit
    if re.fullmatch(_TIME_UNITS, label.lower()):
        return label, label
    suffixed = re.fullmatch(r"(.+)[_/ ]([^\W\d]+)", label)
    if suffixed and (suffixed[2] == "s" or not _role(label)):
        name = re.sub(r"[ _]in$", "", suffixed[1]).strip(" ,/")
        axis = _role(name) or _role(re.sub(r"^(?:delta_?|d)", "", name.lower()))
        wanted = {"t": "time", "x": "length", "y": "length", "z": "length"}.get(axis or "")
        if wanted and (units.kind(suffixed[2]) == wanted or units.symbol(suffixed[2]) in ("px", "deg")):
            return name, suffixed[2]
    return label, None


@lru_cache(maxsize=4096)
def role(label: str) -> str | None:
    """Which axis a name stands for: "x", "y", "z", "t", "frame" or "repeat"."""
    return _role(split_unit(label[:80])[0])


def is_counter(label: str) -> bool:
    """Whether the name says that it counts rows, columns, frames or pixels, and measures nothing."""
    name, unit = split_unit(label)
    if unit:
        return units.symbol(unit) in ("px", "frame")
    return re.fullmatch("|".join(_COUNTERS.values()), plain(name)) is not None


def degrees(label: str, unit: str | None) -> str | None:
    """CF's unit, if a coordinate with this name and unit is a longitude or a latitude."""
    if bearing := re.fullmatch(r"(?:degrees?|deg|°)[_ ]?(?:(e|east)|n|north)", (unit or "").lower()):
        return "degrees_east" if bearing[1] else "degrees_north"
    named = re.search(r"(lon)|lat", plain(split_unit(label)[0]))
    if named and (not unit or re.fullmatch(r"(?:decimal.)?(?:degrees?|deg|°)", unit.lower())):
        return "degrees_east" if named[1] else "degrees_north"
    return None


def numbers_in(names: Sequence[str]) -> list[list[float]]:
    """The numbers in each name. 0.25 is one number, unless there are both a run0.1 and a run0.10."""
    readings = ([list(map(float, re.findall(n, name))) for name in names] for n in (NUMBER.pattern, r"\d+"))
    return max(readings, key=lambda found: len(set(map(tuple, found))))


def in_natural_order(items: Iterable[Item], name: Callable[[Item], str]) -> list[Item]:
    """frame2 before frame10, and t0.25 before t0.5."""
    listed = sorted(items, key=name)
    names = [name(item) for item in listed]
    keys = [(NUMBER.sub("#", text.casefold()), n) for text, n in zip(names, numbers_in(names), strict=True)]
    return [listed[index] for index in sorted(range(len(listed)), key=keys.__getitem__)]
