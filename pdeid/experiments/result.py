"""How a model did on the samples that it was tested on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xarray as xr

from pdeid.equations import ALL_EQUATIONS, equations_from


@dataclass(frozen=True, eq=False)
class Result:
    """`predictions` has, for each tested sample, its true `equation`, the `predicted` one and, from the
    models that work by terms, each term's `probability`."""

    predictions: xr.Dataset

    @cached_property
    def confusion(self) -> xr.DataArray:
        """Counts (true, predicted). The row of an untested equation is zero."""
        numbers = list(equations_from(self.predictions.coords.get("term", xr.DataArray([])).values.tolist()))
        counts = np.zeros((len(numbers), len(numbers)), int)
        np.add.at(
            counts,
            tuple(np.searchsorted(numbers, self.predictions[name]) for name in ("equation", "predicted")),
            1,
        )
        return xr.DataArray(counts, {"true": numbers, "predicted": numbers}, name="samples")

    @property
    def accuracy(self) -> float:
        return float(np.trace(self.confusion.values) / self.confusion.values.sum())

    @property
    def by_equation(self) -> dict[int, float]:
        """The accuracy on each tested equation."""
        counts = self.confusion.values
        rows = zip(self.confusion.true.values.tolist(), counts.diagonal(), counts.sum(axis=1), strict=True)
        return {number: float(right / tested) for number, right, tested in rows if tested}

    def __repr__(self) -> str:
        table = self.confusion.to_pandas().rename(index=lambda number: str(ALL_EQUATIONS[number]))
        return f"{self.accuracy:.2%} right, of {self.predictions.sizes['sample']:,} tested samples\n{table}"
