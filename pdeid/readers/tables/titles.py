"""The lines between a table's blocks of numbers, such as "Frame 12" or "# t = 0.5 s"."""

import re
from collections.abc import Sequence

import pandas as pd

from pdeid import units
from pdeid.readers import clocks
from pdeid.readers.names import role, split_unit
from pdeid.readers.series import FLOAT
from pdeid.readers.stored import Axis

_CLOCK = r"(?:\d+[-/.]\d+[-/.]\d+[T ]+)?(?:\d+:){2,3}\d\d(?:[.,]\d+)?(?: ?[AP]M)?"
_SETTING = re.compile(
    rf'([^\W\d][\w ]{{0,30}}?(?:[(\[][^)\]]{{1,20}}[)\]])?)[\s"]*[\s=:,;][\s",;=]*'
    rf"(?:({_CLOCK})|(-?{FLOAT}(?:,\d+(?![.\d,]))?) ?([a-zµ]+\b(?! ?=))?)"
)
_FRAME = re.compile(r"(?:frame|image|picture|step|snapshot|bild)[^\d\n]{0,12}(\d+)", re.IGNORECASE)


def frame_number(title: str) -> str:
    found = _FRAME.search(title)
    return found[1] if found else title.strip() if re.fullmatch(FLOAT, title.strip()) else ""


def times_in(titles: Sequence[str]) -> Axis | None:
    """Each frame's time, if every title gives one and they are not all the same."""
    for stamps in zip(*map(_stamps, titles), strict=False):
        if len(set(stamps)) < 2:
            continue
        if all(isinstance(stamp, str) for stamp in stamps):
            seconds = clocks.seconds_of(pd.Series(stamps))
            return None if seconds is None else Axis(seconds, "s")
        if not any(isinstance(stamp, str) for stamp in stamps):
            return clocks.in_one_unit(*zip(*stamps, strict=True))
    return None


def _stamps(title: str) -> list[str | tuple[float, str | None]]:
    """The clock readings in a title, and the numbers that it calls a time."""
    stamps: list[str | tuple[float, str | None]] = []
    for line in title.splitlines()[-40:]:
        for key, clock, value, word in _SETTING.findall(line[:400]):
            name, unit = split_unit(key)
            # A T is as often a temperature, and an "exposure time" is not the frame's.
            if name.strip() == "T" or not (
                role(name) == "t" or re.search(r"(?:\bt|\b(?:at|\d+) time)$", name)
            ):
                continue
            unit = word if word and units.kind(word) == "time" else unit
            stamps.append(clock or (float(value.replace(",", ".")), unit))
        if re.match(r"[\W_]*(?:frame|image|\d)", line, re.IGNORECASE):
            stamps += re.findall(_CLOCK, line[:400])
    return stamps
