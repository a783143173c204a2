"""Rectangles in py-pde: its cell-centred operators and ghost-cell edges, read off as matrices.

py-pde compiles for seconds on each new grid, and its own steppers are explicit or iterate. Its Cartesian
operators are products of one-dimensional ones, so those are probed once and combined here.
"""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.interpolate import make_interp_spline

from testbed.reference.space import Space


def finite_volumes(problem, coarse=False):
    nx, ny = (n * problem.refinement // (1 + coarse) for n in problem.points)
    x, dx, dxx = _axis(nx, 1.0, problem.edges[:2])
    y, dy, dyy = _axis(ny, problem.height, problem.edges[2:])
    same_x, same_y = sparse.eye_array(nx + 2), sparse.eye_array(ny + 2)
    factors = {
        "mass": (same_x, same_y),
        "dx": (dx, same_y),
        "dy": (same_x, dy),
        "dxx": (dxx, same_y),
        "dyy": (same_x, dyy),
        "dxy": (dx, dy),
    }
    matrices = {name: sparse.kron(*pair, format="csr") for name, pair in factors.items()}
    onto_x, onto_y = (
        make_interp_spline(nodes[1:-1], np.eye(len(nodes) - 2), k=5)(output)
        for nodes, output in zip((x, y), problem.grid, strict=True)
    )

    def sample(nodal):
        return onto_x @ nodal.reshape(-1, nx + 2, ny + 2)[:, 1:-1, 1:-1] @ onto_y.T

    free = np.pad(np.ones((nx, ny), bool), 1).ravel()
    return Space(np.repeat(x, ny + 2), np.tile(y, nx + 2), free, sample=sample, **matrices)


def _axis(cells, length, edges):
    """The nodes (an edge, the cell centres, an edge) and the first and second derivative on them."""
    step = length / cells
    first, second = _unit_derivatives(cells, edges)
    return np.r_[0, (np.arange(cells) + 0.5) * step, length], first / step, second / step**2


@cache
def _unit_derivatives(cells, edges):
    import pde

    grid = pde.UnitGrid([cells], periodic="periodic" in edges)
    first, second = np.zeros((2, cells + 2, cells + 2))
    for node, unit in enumerate(np.eye(cells + 2)):
        sides = {
            side: {"value": value} if kind == "held" else {"derivative": 0}
            for side, kind, value in zip(("x-", "x+"), edges, unit[[0, -1]], strict=True)
        }
        field = pde.ScalarField(grid, unit[1:-1])
        field.set_ghost_cells("periodic" if "periodic" in edges else sides)
        first[1:-1, node] = field.gradient(None, backend="scipy").data[0]
        second[1:-1, node] = field.laplace(None, backend="scipy").data
    return sparse.csr_array(first), sparse.csr_array(second)
