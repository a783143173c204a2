"""Rectangles, discs and L-shapes in scikit-fem, on triangles that do not line up with the output grid."""

import numpy as np
import skfem
from scipy import sparse

from testbed.reference.space import Space

FORMS = {
    "mass": lambda u, v, _: u * v,
    "dx": lambda u, v, _: u.grad[0] * v,
    "dy": lambda u, v, _: u.grad[1] * v,
    "dxx": lambda u, v, _: -u.grad[0] * v.grad[0],
    "dyy": lambda u, v, _: -u.grad[1] * v.grad[1],
    "dxy": lambda u, v, _: -(u.grad[0] * v.grad[1] + u.grad[1] * v.grad[0]) / 2,
}


def finite_elements(problem, coarse=False):
    mesh = _mesh(problem, coarse)
    basis = skfem.Basis(mesh, skfem.ElementTriP2() if problem.order > 2 else skfem.ElementTriP1())
    free = np.ones(basis.N, bool)
    held = mesh.facets_satisfying(lambda p: _is_held(problem, *p), boundaries_only=True)
    free[basis.get_dofs(held).all()] = False
    matrices = {name: sparse.csr_array(skfem.BilinearForm(f).assemble(basis)) for name, f in FORMS.items()}

    x, y = np.meshgrid(*problem.grid, indexing="ij")
    inside = _is_inside(problem, x, y)
    points = np.array([x[inside], y[inside]])
    # scikit-fem tries every point against every candidate element, so it is asked a few rows at a time.
    probes = sparse.vstack([basis.probes(part) for part in np.array_split(points, len(x) // 2, axis=1)])

    def sample(nodal):
        movie = np.full((len(nodal), *x.shape), np.nan)
        movie[:, inside] = (probes @ nodal.T).T
        return movie

    return Space(*basis.doflocs, free, sample=sample, **matrices)


def _mesh(problem, coarse):
    if problem.shape == "disc":
        refinements = (4 if problem.order > 2 else 6) - coarse
        return skfem.MeshTri.init_circle(refinements).scaled([0.5, 0.5]).translated([0.5, 0.5])
    steps = np.linspace(0, 1, problem.cells // (1 + coarse) + 1)
    mesh = skfem.MeshTri.init_tensor(steps, problem.height * steps)
    if problem.shape == "L":
        return mesh.remove_elements(mesh.elements_satisfying(lambda p: ~_is_inside(problem, *p)))
    return mesh


def _is_inside(problem, x, y):
    if problem.shape == "disc":  # Within the coarsest polygon that stands for the circle.
        return np.hypot(x - 0.5, y - 0.5) < 0.495
    if problem.shape == "L":
        return (x < 0.5 - 1e-9) | (y < problem.height / 2 - 1e-9)
    return np.ones(x.shape, bool)


def _is_held(problem, x, y):
    """The outline falls into four stretches (left, right, bottom, top) by the diagonals of its box."""
    across, up = x - 0.5, y / problem.height - 0.5
    side = np.where(abs(across) > abs(up), across > 0, 2 + (up > 0))
    return np.array(problem.edges)[side] == "held"
