"""What the user says about the axes."""

import datetime
import re
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from pdeid.errors import InputError
from pdeid.readers import clocks
from pdeid.readers.options import parse_positive, parse_unit
from pdeid.readers.stored import Axis


@dataclass(frozen=True)
class Scale:
    # The spacings that were given, by axis.
    steps: dict[str, float]
    times: Axis | None
    time_unit: str | None
    length_unit: str | None

    @classmethod
    def of(cls, given: dict[str, Any]) -> Self:
        if given.get("dt") is not None and given.get("times") is not None:
            raise InputError("Give --dt for even frames or --times for uneven ones, not both.")
        steps = {dim: step for dim in "txyz" if (step := parse_positive(given.get(f"d{dim}"), f"d{dim}"))}
        time, length = (
            parse_unit(given.get("time_unit"), "time"),
            parse_unit(given.get("length_unit"), "length"),
        )
        return cls(steps, _times(given.get("times")), time, length)

    @property
    def stated(self) -> frozenset[str]:
        """As `Request` has it. dx stands in for dy."""
        implied = ["y"] * ("x" in self.steps) + ["t", "times"] * (self.times is not None)
        return frozenset([*self.steps, *implied])


def _times(times: Any) -> Axis | None:
    if times is None:
        return None
    if isinstance(times, str):
        times = re.findall(r"[^\s,;\[\]]+", times)
    try:
        values = np.asarray(times)
        if values.dtype.kind == "O" and values.size and isinstance(values.flat[0], datetime.timedelta):
            values = pd.to_timedelta(values).to_numpy()
        plain = values.dtype.kind in "biuf" or not any(
            re.search(r"\d:\d|\d-\d+-\d", str(v)) for v in values.flat
        )
        axis = (
            Axis(values.astype(float))
            if plain and values.dtype.kind not in "mM"
            else clocks.time_axis(values)
        )
    except (TypeError, ValueError, IndexError):
        axis = None
    if axis is None or axis.values.ndim != 1 or np.iscomplexobj(values):
        raise InputError(f"--times is one number or date per frame, such as 0,86,140, not {times!r:.80}.")
    if not np.isfinite(axis.values).all() or (np.diff(axis.values) <= 0).any():
        raise InputError("--times must rise from each frame to the next, such as 0,86,140.")
    return Axis(axis.values - axis.values[:1], "s") if "since" in axis.attrs else axis
