"""The size that each parameter would have if its term mattered, from dimensions alone."""

from collections.abc import Mapping, Sequence
from math import prod

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.equations.dimensions import dimensions
from pdeid.equations.law import Law


def natural_sizes(law: Law, repeats: Sequence[xr.Dataset]) -> dict[str, float]:
    """From the duration, a tenth of the width and each field's largest value; else 1."""
    first = repeats[0]
    spans = {axis: float(np.ptp(fields.coordinate(first, axis))) for axis in fields.axes_of(first)}
    bases = {"t": spans.pop("t", 1.0), "x": max(spans.values()) / 10}
    for name, field in first.items():
        some = field.isel({dim: slice(None, None, 1 + size // 32) for dim, size in field.sizes.items()})
        bases[str(name)] = float(np.abs(np.nan_to_num(some.values.astype(float))).max())
    return {
        name: prod((bases[base] or 1.0) ** power for base, power in (powers or {}).items())
        for name, powers in dimensions(law).items()
    }


def sizes_beside(law: Law, sizes: Mapping[str, float], values: Mapping[str, float]) -> dict[str, float]:
    """The natural `sizes`, once there are `values`: a parameter whose dimension is open has only its own."""
    powers = dimensions(law)
    return {
        name: (abs(value) if powers[name] is None else 0) or sizes[name] for name, value in values.items()
    }
