"""All that was found in one set of data, and that as JSON, as NetCDF and as a figure."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import xarray as xr

from pdeid import fields
from pdeid.equations.latex import latex_of
from pdeid.inference.model import Model
from pdeid.inference.result import Identification
from pdeid.plots.functions import function_panels
from pdeid.plots.panels import Panel, forecast_panels, labelled_like, model_panels
from pdeid.reports.method import method
from pdeid.reports.ranking import Trial


@dataclass(frozen=True)
class Findings:
    """`code` gives them again. `model` is the one that was `found`, or else one that the user wrote."""

    name: str
    u: fields.Data
    code: str
    found: Identification | None
    model: Model | None
    ranking: Sequence[Trial] = ()
    repeat: int = 0  # the one that is pictured
    replay: xr.Dataset | None = None
    forecast: xr.Dataset | None = None
    lacking: Sequence[str] = ()  # why there is no replay, or no forecast

    @property
    def searched(self) -> bool:
        """Whether the result is the search's, and not a fit of the user's equation."""
        return self.found is not None and self.model is self.found.model

    @property
    def data(self) -> xr.Dataset:
        return fields.repeats_of(self.u)[self.repeat]

    @property
    def residual(self) -> xr.DataArray | None:
        return residual_of(self.model, self.repeat) if self.model and self.model.residuals else None

    @property
    def functions(self) -> list[Panel]:
        model = self.model
        return function_panels(model.parameters, model.intervals, model.law) if model else []

    @property
    def method(self) -> str:
        return method(self.model, self.searched, self.replay, self.repeat) if self.model else ""

    def as_json(self) -> bytes:
        """What `pdeid identify --json` gives or, for the user's equation, `pdeid fit --json`; and more."""
        assert self.found
        result = self.found.to_dict()
        if self.model and not self.searched:
            result = self.model.to_dict() | {"search": result}
        more = {
            "ranking": list(map(asdict, self.ranking)),
            "method": self.method or None,
            "python": self.code,
        }
        return (json.dumps({"path": self.name} | result | more, allow_nan=False) + "\n").encode()

    def as_netcdf(self) -> bytes:
        """The replay's variables, the residual, the forecast, and each map with the ends of its band."""
        assert self.model
        forecast = None if self.forecast is None else fields.stacked(self.forecast)
        arrays = {"residual": [("", self.residual)], "forecast": [("", forecast)]}
        for number, name in enumerate(self.model.law.unknowns, 1):
            each = (self.model.parameters[name], *self.model.intervals[name])
            arrays[f"map_{name if name.isascii() else number}"] = [
                (end, one.assign_attrs(long_name=name + end))
                for end, one in zip(("", "_low", "_high"), each, strict=True)
            ]
        whole = xr.Dataset() if self.replay is None else self.replay.copy()
        for name, parts in arrays.items():
            for end, array in parts:
                if array is not None:
                    whole[name + end] = _beside(whole, array, name)
        attrs = {"source": self.name, "equation": str(self.model), "python": self.code, "method": self.method}
        whole.attrs = attrs | ({"lacking": " ".join(self.lacking)} if self.lacking else {})
        return bytes(whole.drop_encoding().to_netcdf(engine="scipy"))

    def as_figure(self, kind: str) -> bytes:
        """What `Model.save_figure` writes, with the forecast below."""
        from pdeid.plots.printed import printed

        assert self.model
        rows = model_panels(self.data, self.replay, self.residual, self.functions)
        rows += [] if self.forecast is None else forecast_panels(self.forecast)
        return printed(rows, list(map(latex_of, self.model.shown.equations)), kind)


def residual_of(model: Model, repeat: int) -> xr.DataArray:
    """Of one repeat, whatever the others' grids."""
    assert model.residuals
    return labelled_like(fields.stacked(model.residuals()[repeat]), model.data[repeat])


def _beside(whole: xr.Dataset, array: xr.DataArray, name: str) -> xr.DataArray:
    """An axis whose points are not those of `whole` gets a name of its own, such as t_forecast."""
    own: dict[Any, str] = {
        dim: f"{dim}_{name}"
        for dim in array.dims
        if dim in whole.variables and not array[dim].variable.equals(whole[dim].variable)
    }
    return array.reset_coords(drop=True).rename(own)
