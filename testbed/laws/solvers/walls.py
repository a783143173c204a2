"""A box with walls: py-pde's cell-centred Laplacian, stepped by SciPy.

py-pde compiles for seconds on each new grid, so its operator along one axis is read off as a matrix.
"""

from functools import cache

import numpy as np
from scipy import sparse
from scipy.integrate import solve_ivp

from testbed.laws.solvers.grid import pattern

# h²∂² as a series in the second difference δ², which is py-pde's operator. Each term gains two orders.
SERIES = (1, -1 / 12, 1 / 90, -1 / 560, 1 / 3150)


class Walls:
    def __init__(self, grid, edges="insulated", refinement=1, order=10):
        """An odd `refinement` puts a cell's centre on each recorded point."""
        self.grid, self.edges = grid, edges
        self.recorded = (slice(refinement // 2, None, refinement),) * len(grid.points)
        self.axes, self.second = [], []
        for points, h in zip(grid.points, grid.pixel / refinement, strict=True):
            difference = _second_difference(points * refinement, edges)
            powers = (sparse.linalg.matrix_power(difference, n + 1) for n in range(order // 2))
            self.second.append(sum(c * power for c, power in zip(SERIES, powers, strict=False)) / h**2)
            self.axes.append((np.arange(points * refinement) + 0.5) * h)

    def pattern(self, rng, wavenumber):
        return pattern(rng, self.axes, self.grid.lengths, self.edges, wavenumber)

    def lap(self, u):
        total = 0
        for axis, matrix in enumerate(self.second):
            turned = u.swapaxes(0, axis)
            total += (matrix @ turned.reshape(len(turned), -1)).reshape(turned.shape).swapaxes(0, axis)
        return total

    def evolve(self, rates, *starts, method="RK45", **options):
        """The movie of each field. `rates` takes the fields and gives the rate of each."""
        shape, t = np.shape(starts), self.grid.t

        def rate(_, state):
            return np.ravel(rates(*state.reshape(shape)))

        solved = solve_ivp(rate, t[[0, -1]], np.ravel(starts), method, t, rtol=1e-7, atol=1e-8, **options)
        assert solved.success, solved.message
        return np.moveaxis(solved.y.reshape(*shape, -1), -1, 1)[..., *self.recorded]


@cache
def _second_difference(cells, edges):
    import pde

    condition = {"value": 0} if edges == "held" else {"derivative": 0}
    # A cell feels only its neighbours, so three combs reveal every entry.
    teeth = np.arange(cells) % 3 == np.arange(3)[:, None]
    fields = (pde.ScalarField(pde.UnitGrid([cells]), 1.0 * comb) for comb in teeth)
    responses = np.array([field.laplace(condition, backend="scipy").data for field in fields])
    rows, columns = sparse.diags_array([1.0] * 3, offsets=[-1, 0, 1], shape=(cells, cells)).nonzero()
    return sparse.csr_array((responses[columns % 3, rows], (rows, columns)))
