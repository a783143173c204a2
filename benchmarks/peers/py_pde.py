"""py-pde simulating a sample of the default study, on cells as wide as pdeid's.

Its steppers are compiled once for all samples: the coefficients and the edge values are read from linked
arrays. The first call compiles, so leave it out of a timing. `python -m benchmarks.peers.py_pde` shows that
the two solvers' errors are alike.
"""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pde
from pde.backends.numba.utils import make_array_constructor

from pdeid.simulation import Study
from pdeid.simulation.samples import equation_of, movies_of, problem_of
from pdeid.simulation.study import DT

CELLS = 40
GRID = pde.CartesianGrid([(0, 1), (0, 1)], CELLS)
# One set for all steppers: py-pde caches an operator by its edges' values, whatever they are linked to.
LEFT, BOTTOM = np.zeros(CELLS), np.zeros(CELLS)
EDGES = GRID.get_boundary_conditions({"value": 0})
EDGES[0].low.link_value(LEFT)
EDGES[1].low.link_value(BOTTOM)
# Explicit Euler's limit, at c = 1.
STABLE_STEP = 0.9 / (4 * CELLS**2)


class Family(pde.PDEBase):
    """The rate of u, or of (u, u_t) for a wave. Without convection, no gradient is taken."""

    def __init__(self, convection):
        super().__init__()
        self.convection, self.coefficients = convection, np.zeros(5)

    def evolution_rate(self, state, t=0):
        raise NotImplementedError("Only the compiled rate is used.")

    def make_evolution_rate(self, state, backend):
        laplace, gradient = (
            GRID.make_operator(name, EDGES, backend=backend) for name in ("laplace", "gradient")
        )
        coefficients, convection = make_array_constructor(self.coefficients), self.convection

        @backend.compile_function
        def push(u):
            _, _, c, bx, by = coefficients()
            total = c * laplace(u)
            if convection:
                slope = gradient(u)
                total -= bx * slope[0] + by * slope[1]
            return total

        if isinstance(state, pde.ScalarField):
            return lambda u, t: push(u)
        return lambda both, t: np.stack((both[1], push(both[0]) - coefficients()[1] * both[1]))


@cache
def _stepper(wave, convection):
    """Euler for diffusion, in a time scaled so that its step is 1; Runge-Kutta for waves, a step a frame."""
    family = Family(convection)
    state = pde.FieldCollection([pde.ScalarField(GRID) for _ in range(2)]) if wave else pde.ScalarField(GRID)
    solver = (pde.RungeKuttaSolver if wave else pde.EulerSolver)(family, backend="numba", adaptive=False)
    return family, state, solver.make_stepper(state, DT if wave else 1.0)


def py_pde_movie(study, sample):
    """The sample's movie (t, x, y), scaled to [0, 1] like `movies_of(study, [sample])[0]`."""
    equation, (problem, _) = equation_of(study, sample), problem_of(study, sample)
    coefficients, start = problem.coefficients, problem.start
    family, state, advance = _stepper(equation.u_tt, equation.convection)
    LEFT[:], BOTTOM[:], state.data[:] = start[0, 1], start[1, 0], 0
    if equation.u_tt:
        family.coefficients[:], gap = coefficients, DT
    else:
        # py-pde has no steady solver with convection, and stepping is quicker than its one for Laplace.
        interval = 8 / (2 * np.pi**2 + math.hypot(*coefficients[3:]) ** 2 / 4) if equation.steady else DT
        gap = math.ceil(interval * coefficients.c / STABLE_STEP)
        family.coefficients[:] = np.array(coefficients) * interval / gap

    cells = np.zeros((1 if equation.steady else study.frames, CELLS, CELLS))
    for frame in cells if equation.steady else cells[1:]:
        advance(state, 0.0, gap)
        frame[:] = state.data[0] if equation.u_tt else state.data

    # pdeid's points are the corners of these cells.
    stride = CELLS // (study.points - 1)
    before, after = slice(stride - 1, -1, stride), slice(stride, None, stride)
    movie = np.empty((study.frames, study.points, study.points), np.float32)
    movie[:] = start[:: len(start) // (study.points - 1), :: len(start) // (study.points - 1)]
    movie[:, 1:-1, 1:-1] = sum(cells[:, i, j] for i in (before, after) for j in (before, after)) / 4
    return (movie - movie.min()) / np.ptp(movie)


def main():
    study, samples = Study(), np.arange(8)
    fine = movies_of(replace(study, solver_points=321), samples)
    print("| equation | pdeid | py-pde |\n|---|---|---|")
    for sample, ours, truth in zip(samples.tolist(), movies_of(study, samples), fine, strict=True):
        errors = ((movie - truth).std() / truth.std() for movie in (ours, py_pde_movie(study, sample)))
        print(f"| {equation_of(study, sample)} | {' | '.join(f'{error:.2%}' for error in errors)} |")


if __name__ == "__main__":
    main()
