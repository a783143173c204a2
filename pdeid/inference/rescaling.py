"""A measurement on the scale where a linear law holds, so that a camera's response passes for no physics."""

from dataclasses import dataclass, replace

import xarray as xr

from pdeid.inference.examination import movies_of, weak_forms
from pdeid.inference.measurement import Measurement
from pdeid.inference.response import Response
from pdeid.inference.solution import Solution
from pdeid.preparation.movie import CannotTell
from pdeid.weak_form.system import WeakForm

LINEAR = frozenset(["u_tt", "u_t", "diffusion", "anisotropy", "convection", "1"])  # and the field itself
SLIGHTEST_MISFIT = 0.003  # A linear law that leaves less needs no change of scale.
MOST_IN_MEMORY = 2**24  # values


@dataclass(frozen=True)
class Rescaled:
    response: Response
    measurement: Measurement
    forms: list[WeakForm]

    @classmethod
    def by(
        cls, response: Response, solution: Solution, measurement: Measurement, orders: tuple[int, int]
    ) -> "Rescaled | None":
        """After the response that was found beside this solution; None if nothing is then left to fit."""
        (name,) = measurement.names
        repeats = [one.assign({name: _applied(response, one[name])}) for one in measurement.repeats]
        note = f"The response was taken as not linear: {name} stands for the data after {response.words}."
        earlier = solution.problem.forms[0].movie
        notes = (*(earlier.notes if earlier.set_off is not None else ()), note)
        try:
            movies = [
                replace(movie, linear_law=response.law, notes=(*movie.notes, *notes))
                for movie in movies_of(repeats)
            ]
            forms = weak_forms(movies, orders, [name])
        except CannotTell:
            return None
        if (forms[0].movie.frames > 1) != (earlier.frames > 1):
            return None
        return cls(response, replace(measurement, repeats=repeats), forms)

    @property
    def sentence(self) -> str:
        return f"The law holds after {self.response.words}, as when a camera's response is not linear."


def _applied(response: Response, u: xr.DataArray) -> xr.DataArray:
    u = u.chunk("auto") if u.size > MOST_IN_MEMORY and not u.chunks else u
    return xr.apply_ufunc(response, u, dask="parallelized", output_dtypes=[float], keep_attrs=True)
