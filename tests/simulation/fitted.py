"""A model with its true numbers and its data, as `fit` would hand it over."""

import xarray as xr

from pdeid import Model, fields
from pdeid.equations.parser import parse


def fitted(data, text, values=None, **facts):
    repeats = fields.repeats_of(data)
    law = parse(text, fields.axes_of(repeats[0]), list(repeats[0]))
    if repeats[0].u.dtype.kind == "c":
        law = law.in_parts({"u": ("u_re", "u_im")})
        repeats = [xr.Dataset({"u_re": one.u.real, "u_im": one.u.imag}) for one in repeats]
    return Model(text, values or {}, data=tuple(repeats), bound=law, **facts)
