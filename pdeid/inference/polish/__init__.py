"""The polish: fitting a law's simulated movie to the data, where that beats the weak form."""

import numpy as np
import xarray as xr

from pdeid.equations.law import Law
from pdeid.inference.estimate import Estimate
from pdeid.inference.polish.modal import in_modes

# With no more positions or frames than this, the weak form's integrals are too coarse.
SPARSE = 16


def polish(law: Law, repeats: list[xr.Dataset], start: Estimate | None) -> Estimate | None:
    """A better estimate than `start`, or None if that should stand.

    law: real, and in the names of the `repeats`.
    start: the weak form's estimate, or None if it had nothing to work with.
    """
    if law.unknowns or not law.parameters:
        return None
    moving = any(map(law.order, law.fields))
    fewest = min(one.sizes.get(axis, 1) for one in repeats for axis in "t" * moving + law.space)
    with np.errstate(all="ignore"):
        if len(law.space) == 1 and (fewest <= SPARSE or (start is None and not moving)):
            from pdeid.inference.polish.sparse import by_simulation  # The solvers are slow to load.

            return by_simulation(law, repeats, start)
        return start and in_modes(law, repeats, start)
