"""Laws that make patterns: of fourth order, or of two coupled fields."""

import numpy as np

from testbed.laws.law import Solution, about, law
from testbed.laws.solvers.grid import draw_grid
from testbed.laws.solvers.spectral import Box
from testbed.laws.solvers.walls import Walls


@law(
    "u_t = -a*u - b*lap(u) - c*lap(lap(u)) - g*u**3",
    lambda L, T, U: {"a": 1 / T, "b": L**2 / T, "c": L**4 / T, "g": 1 / T / U**2},
)
def swift_hohenberg(rng):
    box, p = Box(rng, draw_grid(rng, 2, pixel=0.5, duration=5)), about(rng, a=0.4, c=1, g=1)
    p.b = 2 * np.sqrt(p.c * (p.a + rng.uniform(0.5, 0.8)))  # The best wavenumber grows at this rate.
    linear = -p.a + p.b * box.k2 - p.c * box.k2**2

    def saturation(modes, _):
        u = box.values(modes)
        return -p.g * box.modes(u * u * u)

    return Solution(box.grid, p, {"u": box.evolve(linear, saturation, box.pattern(rng, 1), 0.02, lead_in=2)})


@law(
    "u_t = a*lap(u**3) - b*lap(u) - c*lap(lap(u))",
    lambda L, T, U: {"a": L**2 / T / U**2, "b": L**2 / T, "c": L**4 / T},
)
def cahn_hilliard(rng):
    box, p = Box(rng, draw_grid(rng, 2, pixel=0.55, duration=12)), about(rng, a=1, b=1, c=1)

    def separation(modes, _):
        u = box.values(modes)
        return -p.a * box.k2 * box.modes(u * u * u)

    start = rng.uniform(-0.2, 0.2) + 0.7 * box.pattern(rng, 0.7)
    u = box.evolve(p.b * box.k2 - p.c * box.k2**2, separation, start, step=0.03, lead_in=4)
    return Solution(box.grid, p, {"u": u})


@law(
    "u_t = -a*u*u_x - b*u_xx - c*u_xxxx",
    lambda L, T, U: {"a": L / T / U, "b": L**2 / T, "c": L**4 / T},
    chaotic=True,
)
def kuramoto_sivashinsky(rng):
    box, p = Box(rng, draw_grid(rng, 1, pixel=0.4, duration=60)), about(rng, a=1, b=1, c=1)

    def steepening(modes, _):
        return -0.5j * p.a * box.k[0] * box.modes(box.values(modes) ** 2)

    u = box.evolve(p.b * box.k2 - p.c * box.k2**2, steepening, 2 * box.pattern(rng, 0.7), 0.02, lead_in=30)
    return Solution(box.grid, p, {"u": u})


@law(
    "u_t = Du*lap(u) - a*u*v**2 + F*(u0 - u); v_t = Dv*lap(v) + a*u*v**2 - k*v",
    lambda L, T, U: {"Du": L**2 / T, "Dv": L**2 / T, "a": 1 / T / U**2, "F": 1 / T, "u0": U, "k": 1 / T},
)
def gray_scott(rng):
    walls = Walls(draw_grid(rng, 2, pixel=0.8, duration=60))
    p = about(rng, Du=1, Dv=0.6, a=1.2, F=0.03, u0=1, k=0.08)

    def rates(u, v):
        reaction = p.a * u * v**2
        return p.Du * walls.lap(u) - reaction + p.F * (p.u0 - u), p.Dv * walls.lap(v) + reaction - p.k * v

    u, v = walls.evolve(
        rates, p.u0 * (0.7 + 0.3 * walls.pattern(rng, 0.28)), 0.5 * np.tanh(3 * walls.pattern(rng, 0.28)) ** 2
    )
    return Solution(walls.grid, p, {"u": u, "v": v})


@law(
    "u_t = Du*lap(u) + r*u - g*u**3 - v; v_t = Dv*lap(v) + e*u - k*v",
    lambda L, T, U: (
        {"Du": L**2 / T, "r": 1 / T, "g": 1 / T / U**2, "Dv": L**2 / T, "e": 1 / T**2, "k": 1 / T, "v": U / T}
    ),
)
def fitzhugh_nagumo(rng):
    walls = Walls(draw_grid(rng, 2, pixel=0.4, duration=8))
    p = about(rng, Du=1, r=1, g=1, Dv=1, e=0.5, k=0.3)

    def rates(u, v):
        return p.Du * walls.lap(u) + p.r * u - p.g * u * u * u - v, p.Dv * walls.lap(v) + p.e * u - p.k * v

    u, v = walls.evolve(rates, walls.pattern(rng, 1.1), walls.pattern(rng, 1.1))
    return Solution(walls.grid, p, {"u": u, "v": v})


@law(
    "u_t = D*lap(u) + r*u - g*(u**2 + v**2)*u + w*(u**2 + v**2)*v; "
    "v_t = D*lap(v) + r*v - g*(u**2 + v**2)*v - w*(u**2 + v**2)*u",
    lambda L, T, U: {"D": L**2 / T, "r": 1 / T, "g": 1 / T / U**2, "w": 1 / T / U**2},
)
def lambda_omega(rng):
    box = Box(rng, draw_grid(rng, 2, pixel=0.45, duration=6), refinement=1, real=False)
    p = about(rng, D=1, r=1, g=1, w=1)

    def saturation(modes, _):
        z = box.values(modes)
        return -(p.g + 1j * p.w) * box.modes((z.real**2 + z.imag**2) * z)

    z = box.evolve(p.r - p.D * box.k2, saturation, box.pattern(rng, 0.9) + 1j * box.pattern(rng, 0.9), 0.04)
    return Solution(box.grid, p, {"u": z.real, "v": z.imag})
