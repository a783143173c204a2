"""Steady fields with known maps, from scikit-fem's quadratic elements on the unit square."""

import numpy as np
import skfem
import xarray as xr
from skfem.helpers import dot, grad

POINTS = np.linspace(0, 1, 65)


def bump(x, y):
    return 1 + 0.6 * np.exp(-((x - 0.55) ** 2 + (y - 0.45) ** 2) / 0.03)


def on_grid(function):
    return xr.DataArray(function(POINTS[:, None], POINTS), {"x": POINTS, "y": POINTS})


def steady(edges, mass=0.0, source=0.0):
    """∇·(bump·∇u) + mass·u + source = 0, held at `edges(x, y)`, which may be complex."""
    basis = skfem.Basis(skfem.MeshQuad.init_tensor(POINTS[::2], POINTS[::2]), skfem.ElementQuad2())
    matrix = skfem.BilinearForm(lambda u, v, w: bump(*w.x) * dot(grad(u), grad(v)) - mass * u * v)
    load = skfem.LinearForm(lambda v, _: source * v).assemble(basis)
    held = edges(*basis.doflocs)
    system = matrix.assemble(basis).astype(held.dtype), load.astype(held.dtype)
    u = skfem.solve(*skfem.condense(*system, x=held, D=basis.get_dofs()))
    values = np.zeros((len(POINTS),) * 2, u.dtype)
    values[*np.rint(basis.doflocs * (len(POINTS) - 1)).astype(int)] = u
    return on_grid(lambda x, y: values)
