"""Waves: massive, viscous, bending and dispersive."""

import numpy as np

from testbed.laws.law import Solution, about, law
from testbed.laws.solvers.grid import draw_grid
from testbed.laws.solvers.spectral import Box
from testbed.laws.solvers.walls import Walls


def _vibration(rng, grid, p, restoring, height, refinement=1):
    """u_tt = c²∇²u − restoring(u), between walls that reflect."""
    walls = Walls(grid, rng.choice(["insulated", "held"]), refinement)
    starts = height * walls.pattern(rng, 1.2), height * rng.uniform(0, 0.6) * walls.pattern(rng, 1.2)
    u, _ = walls.evolve(lambda u, v: (v, p.c**2 * walls.lap(u) - restoring(u)), *starts)
    return Solution(grid, p, {"u": u})


@law("u_tt = c**2*lap(u) - m**2*u", lambda L, T, U: {"c": L / T, "m": 1 / T})
def klein_gordon(rng):
    p = about(rng, c=1, m=0.8)
    return _vibration(rng, draw_grid(rng, 2, pixel=0.3, duration=12), p, lambda u: p.m**2 * u, height=1)


@law("u_tt = c**2*u_xx - a*u - g*u**3", lambda L, T, U: {"c": L / T, "a": 1 / T**2, "g": 1 / (T * U) ** 2})
def cubic_klein_gordon(rng):
    p, grid = about(rng, c=1, a=0.6, g=1), draw_grid(rng, 1, pixel=0.2, duration=20)
    return _vibration(rng, grid, p, lambda u: p.a * u + p.g * u**3, height=1.5, refinement=3)


@law("u_tt = c**2*u_xx - g*sin(u)", lambda L, T, U: {"c": L / T, "g": 1 / T**2, "u": 1}, in_library=False)
def sine_gordon(rng):
    p, grid = about(rng, c=1, g=1), draw_grid(rng, 1, pixel=0.18, duration=20)
    return _vibration(rng, grid, p, lambda u: p.g * np.sin(u), height=6, refinement=3)


@law("u_tt = -B*lap(lap(u))", lambda L, T, U: {"B": L**4 / T**2})
def bending_plate(rng):
    box, p = Box(rng, draw_grid(rng, 2, pixel=1, duration=90), refinement=1), about(rng, B=1)
    u = box.exactly(lambda t: np.cos(np.sqrt(p.B) * box.k2 * t), box.pattern(rng, 0.35))
    return Solution(box.grid, p, {"u": u})


@law("u_tt = c**2*lap(u) + nu*lap(u_t)", lambda L, T, U: {"c": L / T, "nu": L**2 / T})
def viscous_wave(rng):
    box, p = Box(rng, draw_grid(rng, 2, pixel=1, duration=45), refinement=1), about(rng, c=1, nu=0.9)
    damping = p.nu * box.k2 / 2
    frequency = np.emath.sqrt(p.c**2 * box.k2 - damping**2)

    def from_rest(t):
        swing = np.cos(frequency * t) + damping * t * np.sinc(frequency * t / np.pi)
        return np.exp(-damping * t) * swing

    return Solution(box.grid, p, {"u": box.exactly(from_rest, box.pattern(rng, 0.35))})


@law("u_t = -a*u*u_x - b*u_xxx", lambda L, T, U: {"a": L / T / U, "b": L**3 / T})
def kdv(rng):
    box, p = Box(rng, draw_grid(rng, 1, pixel=0.4, duration=18)), about(rng, a=1, b=1)
    (k,) = box.k

    def steepening(modes, _):
        return -0.5j * p.a * k * box.modes(box.values(modes) ** 2)

    u = box.evolve(1j * p.b * k**3, steepening, 2 * box.pattern(rng, 0.4), step=0.01)
    return Solution(box.grid, p, {"u": u})


@law("u_t = 1j*a*u_xx + 1j*g*abs(u)**2*u", lambda L, T, U: {"a": L**2 / T, "g": 1 / T / U**2})
def nls(rng):
    box, p = Box(rng, draw_grid(rng, 1, pixel=0.14, duration=4), real=False), about(rng, a=0.5, g=1)

    def focusing(modes, _):
        u = box.values(modes)
        return 1j * p.g * box.modes(abs(u) ** 2 * u)

    start = 1.2 * (box.pattern(rng, 1.2) + 1j * box.pattern(rng, 1.2))
    return Solution(box.grid, p, {"u": box.evolve(-1j * p.a * box.k2, focusing, start, step=0.004)})
