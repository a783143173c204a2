"""Diffusion with growth, decay or uptake."""

import numpy as np

from testbed.laws.law import Solution, about, law
from testbed.laws.solvers.elements import Plate
from testbed.laws.solvers.grid import draw_grid
from testbed.laws.solvers.walls import Walls

logistic = law("u_t = D*lap(u) + r*u*(1 - u/K)", lambda L, T, U: {"D": L**2 / T, "r": 1 / T, "K": U})
bistable = law(
    "u_t = D*lap(u) + r*u - g*u**3", lambda L, T, U: {"D": L**2 / T, "r": 1 / T, "g": 1 / T / U**2}
)


def _colonies(rng, walls):
    p = about(rng, D=1, r=1, K=1)
    start = p.K * np.tanh(3 * walls.pattern(rng, 0.9) ** 2) ** 2
    (u,) = walls.evolve(lambda u: p.D * walls.lap(u) + p.r * u * (1 - u / p.K), start)
    return Solution(walls.grid, p, {"u": u})


@logistic
def fisher_1d(rng):
    return _colonies(rng, Walls(draw_grid(rng, 1, pixel=0.3, duration=4)))


@logistic
def fisher(rng):
    return _colonies(rng, Walls(draw_grid(rng, 2, pixel=0.4, duration=4)))


def _domains(rng, grid):
    walls, p = Walls(grid, rng.choice(["insulated", "held"])), about(rng, D=1, r=1, g=1)
    (u,) = walls.evolve(lambda u: p.D * walls.lap(u) + p.r * u - p.g * u * u * u, walls.pattern(rng, 1))
    return Solution(grid, p, {"u": u})


@bistable
def allen_cahn(rng):
    return _domains(rng, draw_grid(rng, 2, pixel=0.45, duration=3.5))


@bistable
def allen_cahn_3d(rng):
    return _domains(rng, draw_grid(rng, 3, pixel=0.55, duration=3))


@law("u_t = D*lap(u) - V*u/(K + u)", lambda L, T, U: {"D": L**2 / T, "V": U / T, "K": U}, in_library=False)
def saturating_uptake(rng):
    walls, p = Walls(draw_grid(rng, 2, pixel=0.5, duration=4)), about(rng, D=1, V=1, K=1)
    start = 0.1 + 12 * walls.pattern(rng, 0.6) ** 2
    (u,) = walls.evolve(lambda u: p.D * walls.lap(u) - p.V * u / (p.K + u), start)
    return Solution(walls.grid, p, {"u": u})


@law("u_t = D*lap(u) - k*(u - u0)", lambda L, T, U: {"D": L**2 / T, "k": 1 / T, "u0": U})
def cooling_plate(rng):
    plate = Plate(draw_grid(rng, 2, pixel=1, duration=25), rng.choice(["disc", "L"]))
    p = about(rng, D=1, k=0.03, u0=1)
    matrix = plate.stiffness(p.D * np.eye(2)) + p.k * plate.mass
    excess = plate.relax(matrix, rng.uniform(0, 0.5) + plate.pattern(rng, 0.35), held=rng.random() < 0.5)
    return Solution(plate.grid, p, {"u": p.u0 + excess})


@law("lap(u) = u/ell**2 - s", lambda L, T, U: {"ell": L, "s": U / L**2})
def screened_poisson(rng):
    plate = Plate(draw_grid(rng, 2, pixel=1 / 128, duration=None), "disc")
    p = about(rng, ell=0.12, s=40)
    u = plate.settle(plate.stiffness(np.eye(2)) + plate.mass / p.ell**2, p.s, plate.pattern(rng, 10))
    return Solution(plate.grid, p, {"u": u})
