"""Faults of a sensor that show without any law, mended before one is sought: `lag`, `spikes` and `leads`.

Each takes values (t, *space) and the points along each axis. It gives the mended values and a note, or None.
"""

from collections.abc import Mapping

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.preparation.faults.lag import without_lag
from pdeid.preparation.faults.leads import without_faulty_leads
from pdeid.preparation.faults.spikes import without_spikes
from pdeid.preparation.streaming import BLOCK_VALUES, read


def is_small(data: xr.Dataset) -> bool:
    """Whether it is mended as given. Larger data are mended once they have been averaged down."""
    return all(field.size <= BLOCK_VALUES for field in data.values())


def mended(data: xr.Dataset) -> tuple[xr.Dataset, list[str]]:
    """Small data in memory and without their faults, with a note on each."""
    axes, data = fields.axes_of(data), data.compute()
    whole = {str(name): read(field.variable) for name, field in data.items() if field.ndim == len(axes)}
    values, notes = mended_values(whole, {axis: fields.coordinate(data, axis) for axis in axes})
    changed = {
        name: (list(axes), own, data[name].attrs) for name, own in values.items() if own is not whole[name]
    }
    return data.assign(changed) if changed else data, notes


def mended_values(
    values: Mapping[str, np.ndarray], points: Mapping[str, np.ndarray]
) -> tuple[dict[str, np.ndarray], list[str]]:
    result, notes = dict(values), []
    for name, own in values.items():
        own = own.astype(np.result_type(own.dtype, np.float32), copy=False)
        for mend in (without_lag, without_spikes, without_faulty_leads):
            with np.errstate(all="ignore"):  # Infinities are refused later.
                found = mend(own, points)
            if found:
                result[name] = own = found[0]
                notes.append(f"For {name}: " * (len(values) > 1) + found[1])
    return result, notes
