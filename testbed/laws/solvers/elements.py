"""A disc or an L in scikit-fem's quartic triangles. Recorded points outside it are NaN."""

import numpy as np
import skfem
from scipy import sparse
from scipy.interpolate import RectBivariateSpline
from scipy.signal import residue
from scipy.sparse.linalg import splu
from skfem.helpers import dot, grad

from testbed.laws.solvers.grid import pattern

# The (2, 3) Padé approximant of exp(z) in partial fractions: fifth order, and it damps the stiffest modes.
RESIDUES, POLES, _ = residue([1 / 20, 2 / 5, 1], [-1 / 60, 3 / 20, -3 / 5, 1])


class Plate:
    def __init__(self, grid, shape):
        self.grid = grid
        x, y = np.meshgrid(*grid.axes, indexing="ij")
        if shape == "disc":
            radius, centre = grid.lengths.min() / 2, grid.lengths / 2
            mesh = skfem.MeshTri.init_circle(4).scaled([radius, radius]).translated(centre)
            self.inside = np.hypot(x - centre[0], y - centre[1]) < 0.995 * radius
        else:
            corner = 0.6 * grid.lengths
            mesh = skfem.MeshTri.init_tensor(*(np.linspace(0, length, 21) for length in grid.lengths))
            mesh = mesh.remove_elements(mesh.elements_satisfying(lambda p: (corner < p.T).all(axis=1)))
            self.inside = (x < corner[0]) | (y < corner[1])
        self.basis = skfem.Basis(mesh, skfem.ElementTriP4())
        self.rim = self.basis.get_dofs().all()
        self.mass = skfem.BilinearForm(lambda u, v, _: u * v).assemble(self.basis)
        # scikit-fem tries every point against every candidate element, so it is asked a row at a time.
        rows = np.array_split(np.array([x, y])[:, self.inside], len(x), axis=1)
        self.probes = sparse.vstack([self.basis.probes(row) for row in rows]).tocsr()

    def pattern(self, rng, wavenumber):
        axes = [np.linspace(0, length, 100) for length in self.grid.lengths]
        values = pattern(rng, axes, 1.3 * self.grid.lengths, "periodic", wavenumber)
        return RectBivariateSpline(*axes, values).ev(*self.basis.doflocs)

    def stiffness(self, tensor):
        """The matrix of −∇·(tensor ∇u)."""
        form = skfem.BilinearForm(lambda u, v, _: dot(np.tensordot(tensor, grad(u), 1), grad(v)))
        return form.assemble(self.basis)

    def record(self, nodal):
        picture = np.full(self.inside.shape, np.nan)
        picture[self.inside] = self.probes @ nodal
        return picture

    def settle(self, matrix, source, rim_values):
        """The picture of matrix·u = source, with the rim held."""
        load = self.mass @ np.full(self.basis.N, source)
        return self.record(skfem.solve(*skfem.condense(matrix, load, x=rim_values, D=self.rim)))

    def relax(self, matrix, start, held):
        """The movie of mass·u_t + matrix·u = 0, with the rim insulated or held at 0.

        It begins once the start's mismatch with the rim has spread over a few pixels.
        """
        free = np.setdiff1d(np.arange(self.basis.N), self.rim if held else [])
        mass, matrix = self.mass[free][:, free], matrix[free][:, free]
        fractions = [
            (weight * (2 if pole.imag else 1), splu((-self.grid.t[1] * matrix - pole * mass).tocsc()))
            for weight, pole in zip(RESIDUES, POLES, strict=True)
            if pole.imag >= 0
        ]
        u, frames, lead_in = np.zeros(self.basis.N), [], 4
        u[free] = start[free]
        for _ in range(lead_in + len(self.grid.t)):
            frames.append(self.record(u))
            u[free] = sum(weight * factors.solve(mass @ u[free]) for weight, factors in fractions).real
        return np.array(frames[lead_in:])
