"""The options of `load`, checked. Each may be a Python value or the text that the command line takes."""

import datetime
import math
import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from pdeid import units
from pdeid.errors import InputError

SPACE = ("x", "y", "z")
# In the order that `load` gives them.
AXES = ("repeat", "t", "z", "y", "x")
# Per stored axis: its name, or the one index to keep.
Dims = tuple[str | int, ...]
Span = str | slice | range | Sequence[int | None]
Box = str | Sequence[Span] | Sequence[int]
Gamma = float | str


@dataclass(frozen=True)
class Request:
    """The options that a reader needs. The others act after it."""

    var: str | None = None
    dims: Dims | None = None
    gamma: Gamma | None = None
    # The axes whose spacing the user gives, and "times" if each frame's time is given.
    stated: frozenset[str] = frozenset()


def parse_var(var: str | Sequence[str] | None) -> str | tuple[str, ...] | None:
    if var is None or isinstance(var, str):
        return var
    names = tuple(var) if np.iterable(var) else ()
    if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise InputError(f"--var is a name, or a list of different names, not {var!r:.80}.")
    return names


def parse_dims(dims: str | Sequence[str | int] | None) -> Dims | None:
    if dims is None:
        return None
    words: Any = (
        re.findall(r"\d+|time|repeat|[^\s,'\"()\[\]]", dims.lower()) if isinstance(dims, str) else dims
    )
    entries = [str(word).lower().replace("time", "t") for word in words] if np.iterable(words) else []
    names = [entry for entry in entries if not entry.isdecimal()]
    if len(set(names)) < len(names) or not set(names) <= set(AXES) or not set(names) & set(SPACE):
        raise InputError(
            f"--dims names each axis in the file's order, such as t,y,x or x,t: each of t, x, y, z and "
            f"repeat at most once, or a number to keep that index of an axis. It cannot be {dims!r:.80}."
        )
    return tuple(int(entry) if entry.isdecimal() else entry for entry in entries)


def parse_positive(value: Any, option: str) -> float | None:
    """`value`, a number or its text, as a float above zero. `option` names it in a refusal."""
    if value is None:
        return None
    if isinstance(value, datetime.timedelta | np.timedelta64):
        raise InputError(f"--{option} is a number, not a span of time: give its unit with --time-unit.")
    try:
        number = math.nan if isinstance(value, bool) or np.iscomplexobj(value) else float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f"--{option} must be a number above zero, such as 0.5, not {value!r:.80}.")
    return number


def parse_gamma(gamma: Gamma | None) -> Gamma | None:
    return "sRGB" if str(gamma).lower() == "srgb" else parse_positive(gamma, "gamma")


def parse_unit(unit: Any, kind: units.Kind) -> str | None:
    example = "s" if kind == "time" else "mm"
    if unit is not None and not isinstance(unit, str):
        raise InputError(f"--{kind}-unit is the name of a unit, such as {example}, not {unit!r:.80}.")
    if (found := units.kind(unit)) not in (None, kind):
        raise InputError(
            f"--{kind}-unit is {unit}, a unit of {found}: give one of {kind}, such as {example}."
        )
    return units.symbol(unit)


def parse_span(span: Span | None, option: str) -> slice:
    """`span`, such as "10:200" or (10, 200), as a slice. `option` names it in a refusal."""
    if span is None:
        return slice(None)
    try:
        if isinstance(span, slice | range):
            parts = [span.start, span.stop, span.step]
        elif isinstance(span, str):
            parts = [int(part) if part.strip() else None for part in span.split(":")]
        else:
            parts = list(span)
        start, stop, *step = (None if part is None else operator.index(part) for part in parts)
        if len(step) > 1 or (step and step[0] is not None and step[0] < 1):
            raise ValueError
    except (TypeError, ValueError):
        raise InputError(f"--{option} takes whole-number ranges such as 10:200, not {span!r:.80}.") from None
    return slice(start, stop, *step)


def parse_box(box: Box | None, option: str, counts: Sequence[int] = (2,)) -> dict[str, slice]:
    """`box`, such as "0:100,20:80", as a slice for x, then y, then z.

    option: its name in a refusal.
    counts: how many ranges it may have.
    """
    if box is None:
        return {}
    spans: list[Any] = box.split(",") if isinstance(box, str) else list(box) if np.iterable(box) else [box]
    if len(spans) % 2 == 0 and all(end is None or isinstance(end, int | float | np.number) for end in spans):
        spans = [spans[at : at + 2] for at in range(0, len(spans), 2)]
    if len(spans) not in counts:
        raise InputError(f"--{option} is X0:X1,Y0:Y1, such as 0:100,20:80, not {box!r:.80}.")
    return {dim: parse_span(span, option) for dim, span in zip(SPACE, spans, strict=False)}


def indices(span: slice, size: int, option: str, axis: str) -> range:
    """The indices that a range picks. One that overshoots is refused: it often means swapped axes."""
    picked = range(size)[span]
    if not picked or any(end is not None and abs(end) > size for end in (span.start, span.stop)):
        text = ":".join("" if end is None else str(end) for end in (span.start, span.stop))
        raise InputError(f"--{option} asks for {text} along {axis}: give a range within 0:{size}.")
    return picked
