"""A law with its values: numbers in place, maps and inputs as known fields, and curves as functions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from scipy.interpolate import BSpline

from pdeid import fields
from pdeid.equations.binding import numbers_of
from pdeid.equations.evolution import rates_of, require_values
from pdeid.equations.expression import Call, Expression, field
from pdeid.equations.law import Law
from pdeid.errors import InputError
from pdeid.simulation.sampled import conservative, highest_order, strengths
from pdeid.simulation.splines import Curve, in_time, nearest_filled, resampled


@dataclass(frozen=True, eq=False)
class Known:
    """Known fields and their rates, flattened. A course is a spline in time, which is level past its ends."""

    constants: dict[str, np.ndarray]
    courses: dict[str, BSpline]

    def __call__(self, time: Any) -> dict[str, np.ndarray]:
        now = {name: course(np.clip(time, *course.t[[0, -1]])) for name, course in self.courses.items()}
        return self.constants | now


@dataclass(frozen=True, eq=False)
class System:
    law: Law
    known: dict[str, xr.DataArray]
    curves: dict[str, Curve]

    @classmethod
    def of(cls, law: Law, values: Mapping[str, Any], u: xr.Dataset, inputs: Any) -> "System":
        """For fields like `u`. `inputs` maps the name of each known input to its DataArray."""
        require_values(law, values)
        curves = {name: call for name, call in law.unknowns.items() if call.arguments[0].names("field")}
        maps = {call: field(name) for name, call in law.unknowns.items() if name not in curves}
        try:
            numeric = {name: one.substituted(numbers_of(values)) for name, one in law.residuals.items()}
        except ArithmeticError:
            raise InputError("With these values, the equation divides by zero or overflows.") from None
        residuals = {
            name: one.mapped(lambda atom: maps.get(atom, atom) if isinstance(atom, Call) else atom)
            for name, one in numeric.items()
        }
        law = replace(law, residuals=residuals)
        known = {name: inputs[name] if name in inputs else values[name] for name in law.inputs}
        for name, one in known.items():
            if extra := set(one.dims) - {"t", *law.space}:
                raise InputError(f"{name} varies along {extra.pop()}, and the field has no such axis.")
            for axis in set(one.dims) - set(one.coords):
                if one.sizes[axis] != u.sizes.get(axis):
                    raise InputError(f"{name} has no {axis} coordinate, and not as many points as the field.")
                known[name] = known[name].assign_coords({axis: fields.coordinate(u, str(axis))})
        return cls(law, known, {name: Curve.through(values[name]) for name in curves})

    @property
    def steady(self) -> bool:
        return not any(map(self.law.order, self.law.fields))

    @cached_property
    def rates(self) -> dict[str, Expression]:
        """Those of the state's variables. For a steady law, its residuals."""
        rates = self.law.residuals if self.steady else rates_of(self.law)[0]
        return {name: conservative(rate) for name, rate in rates.items()}

    @cached_property
    def formulas(self) -> dict[str, Expression]:
        """Of the fields that follow from the state."""
        return {} if self.steady else {name: conservative(one) for name, one in rates_of(self.law)[1].items()}

    @cached_property
    def order(self) -> int:
        return highest_order(*self.rates.values())

    def diffusivities(self, name: str) -> list[Expression]:
        """What multiplies its own field's second derivatives, in the rate of this variable."""
        own = (name, name.removesuffix("_t"))
        found = strengths(self.rates[name]).items()
        return [one for (of, axes), one in found if of in own and axes in ("xx", "yy", "zz")]

    def known_on(self, nodes: Mapping[str, np.ndarray]) -> Known:
        shape = tuple(map(len, nodes.values()))
        needed = {name for one in (self.rates | self.formulas).values() for name in one.names("field")}
        constants, courses = {}, {}
        for name, one in self.known.items():
            one = fields.ascending(one.expand_dims([axis for axis in ("t", *nodes) if axis not in one.dims]))
            values = one.transpose("t", *nodes).values.astype(float)
            if not np.isfinite(values).any() or np.isinf(values).any():
                raise InputError(f"{name} must hold finite numbers, with NaN only where it is not known.")
            t, *space = (fields.coordinate(one, axis) for axis in ("t", *nodes))
            values = nearest_filled(values, np.isnan(values))
            values = resampled(values, space, nodes.values(), None)
            course = in_time(t, values.reshape(len(t), np.prod(shape)))
            for order, label in enumerate((name, f"{name}_t", f"{name}_tt")):
                if label in needed and len(t) > 1 and order <= course.k:
                    courses[label] = course.derivative(order)
                elif label in needed:
                    constants[label] = course(t[0], order)
        return Known(constants, courses)
