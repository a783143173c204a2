"""Checks on single arguments, with messages that say what is allowed."""

import math
from collections.abc import Collection, Hashable, Mapping
from numbers import Real
from typing import Any

import numpy as np

from pdeid.errors import InputError


def number(
    name: str, value: Any, least: float = -math.inf, most: float = math.inf, above: float = -math.inf
) -> float:
    # NumPy counts a span of time among its integers.
    if not isinstance(value, Real) or isinstance(value, np.timedelta64) or not abs(value) < 1e308:  # type: ignore[operator]
        raise InputError(f"{name} must be a finite number, not {value!r:.80}.")
    given = float(value)
    for broken, rule in (
        (given <= above, f"above {above:,}"),
        (given < least, f"at least {least:,}"),
        (given > most, f"at most {most:,}"),
    ):
        if broken:
            raise InputError(f"{name} must be {rule}, not {given:g}.")
    return given


def whole(name: str, value: Any, least: int, most: float = math.inf) -> int:
    if number(name, value, least, most) % 1:
        raise InputError(f"{name} must be a whole number, not {value!r:.80}.")
    return int(value)


def several(name: str, value: Any, example: str) -> list[Any]:
    """`value`'s entries, if it is a list or the like. `example` shows one in the message."""
    if isinstance(value, str | bytes | Mapping) or not np.iterable(value):
        raise InputError(f"{name} must be a list, such as {example}, not {value!r:.80}.")
    return list(value)


def one_of(name: str, value: Any, choices: Collection) -> Any:
    # An array would be compared entry by entry, and a span of one second equals 1.
    if not isinstance(value, Hashable) or isinstance(value, np.timedelta64) or value not in list(choices):
        raise InputError(f"{name} must be one of {', '.join(map(str, choices))}, not {value!r:.80}.")
    return value
