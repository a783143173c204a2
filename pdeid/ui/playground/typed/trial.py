"""Another equation, fitted to a typed equation's movie."""

from dataclasses import dataclass, replace

import xarray as xr

from pdeid.inference.fitting import fit
from pdeid.inference.model import Model


@dataclass(frozen=True, eq=False)
class Attempt:
    model: Model  # Without its data.
    residual: xr.DataArray

    @property
    def functions(self) -> dict[str, xr.DataArray]:
        """Its maps and curves."""
        return {name: one for name, one in self.model.parameters.items() if isinstance(one, xr.DataArray)}


def attempted(equation: str, u: xr.Dataset) -> Attempt:
    model = fit(u, equation)
    return Attempt(replace(model, data=(), residuals=None), model.residual)
