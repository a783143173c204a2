"""Longitude and latitude as lengths on a plane."""

from dataclasses import replace

import numpy as np

from pdeid.errors import InputError
from pdeid.readers.stored import Axis

UNITS = ("degrees_east", "degrees_north")
# Along a great circle of the Earth's mean radius, 6371.0088 km.
KM_PER_DEGREE = 111.19508
# How far a degree of longitude may differ, within the region, from its length at the middle.
MOST_STRETCH = 0.05


def projected(axes: dict[str, Axis], picks: dict[str, range], notes: list[str]) -> dict[str, Axis]:
    """In km, with distances true along the middle of the crop."""
    east, north = (next((dim for dim, axis in axes.items() if axis.unit == unit), None) for unit in UNITS)
    if north is None:
        # Without a latitude, a degree of longitude has no known length.
        return axes | ({east: replace(axes[east], unit="degree")} if east else {})
    latitudes = axes[north].values[picks[north]].astype(float)
    if abs(latitudes).max() > 90:
        raise InputError("Its latitudes go past 90°, so they are no degrees: give --dx and --length-unit.")
    middle = (latitudes.min() + latitudes.max()) / 2
    flat = {north: replace(axes[north], values=(axes[north].values - middle) * KM_PER_DEGREE, unit="km")}
    if east:
        width = np.cos(np.radians(middle))
        if abs(np.cos(np.radians(latitudes)) / width - 1).max() > MOST_STRETCH:
            raise InputError(
                f"It runs from latitude {latitudes.min():.4g}° to {latitudes.max():.4g}°, too far to be "
                f"flat: a degree of longitude changes by over {MOST_STRETCH:.0%} there. Keep fewer rows "
                f"with --region."
            )
        longitudes = axes[east].values.astype(float)
        flat[east] = replace(
            axes[east], values=(longitudes - longitudes[0]) * KM_PER_DEGREE * width, unit="km"
        )
    notes.append(f"Degrees are projected to lengths on the Earth, true at latitude {middle:.4g}°.")
    return axes | flat
