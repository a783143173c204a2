"""An equation and its values, read before there are any data to say what its axes and inputs are."""

import ast
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from pdeid.checks import number
from pdeid.equations.law import Law
from pdeid.equations.parser import OPERATORS, axes_named, parse, subscripted_names
from pdeid.equations.syntax import lines_of
from pdeid.errors import InputError
from pdeid.fields import AXES


def unbound(text: str, values: Mapping[str, Any]) -> Law:
    """The law in the axes that its text names. Where it has lap, grad or div, these include x and y."""
    calls = [node for line in lines_of(text) for node in line.nodes() if isinstance(node, ast.Call)]
    names = [getattr(call.func, "id", "") for call in calls]
    axes = {"t", "x", *axes_named(text), *("y" if {"lap", "grad", "div"} & set(names) else "")}
    # What is differentiated, as the c of grad(c) or of c_t, varies: it is a field or a known input.
    operands = (call.args for call, name in zip(calls, names, strict=True) if name in OPERATORS)
    varying = {one.id for args in operands for one in args if isinstance(one, ast.Name) and "_" not in one.id}
    varying |= subscripted_names(text, values)
    maps = set(values) - set(numbers_of(values)) - set(names)
    return parse(text, "".join(sorted(axes)), (varying - set(values) - set(AXES)) | maps)


def numbers_of(values: Mapping[str, Any]) -> dict[str, float]:
    """Those of the values that are no maps or curves."""
    return {name: value for name, value in values.items() if not isinstance(value, xr.DataArray)}


def checked_values(text: str, values: Any) -> dict[str, Any]:
    """A copy of the values that a user gives an equation's names, or an InputError."""
    if not isinstance(values, Mapping):
        raise InputError(f'The parameters are a dict, such as {{"D": 0.1}}, not {type(values).__name__}.')
    values = {
        name: value.item() if isinstance(value, xr.DataArray | np.ndarray) and not value.ndim else value
        for name, value in values.items()
    }
    law = unbound(text, values)
    known = (*law.parameters, *law.unknowns, *law.inputs)
    for name, value in values.items():
        if name not in known:
            raise InputError(f"The equation has no parameter {name!r}. It has {', '.join(known) or 'none'}.")
        if name in law.parameters:
            values[name] = number(name, value)
            continue
        over = [str(one) for one in law.unknowns[name].arguments] if name in law.unknowns else list(AXES)
        if not (isinstance(value, xr.DataArray) and set(value.dims) <= set(over)):
            raise InputError(f"{name} is a function, so its value is a DataArray over {', '.join(over)}.")
        if value.dtype.kind not in "biuf" or np.isinf(value).any() or value.isnull().all():
            raise InputError(f"{name} must hold real, finite numbers, with NaN only where it is not known.")
    return values
