"""Flow and diffusion, linear or not."""

from types import SimpleNamespace

import numpy as np

from testbed.laws.law import Solution, about, law
from testbed.laws.solvers.elements import Plate
from testbed.laws.solvers.grid import draw_grid
from testbed.laws.solvers.spectral import Box
from testbed.laws.solvers.walls import Walls

POROUS = "u_t = D*lap(u**2)", lambda L, T, U: {"D": L**2 / T / U}


def _either_way(rng, count):
    return rng.choice([-1, 1], count)


@law(
    "u_t = Dxx*u_xx + 2*Dxy*u_xy + Dyy*u_yy",
    lambda L, T, U: dict.fromkeys(["Dxx", "Dxy", "Dyy"], L**2 / T),
)
def rotated_tensor(rng):
    plate = Plate(draw_grid(rng, 2, pixel=1, duration=30), rng.choice(["disc", "L"]))
    angle = rng.uniform(0, np.pi)
    fibre = np.array([np.cos(angle), np.sin(angle)])
    tensor = 0.4 * (np.eye(2) + rng.uniform(1, 4) * np.outer(fibre, fibre))
    u = plate.relax(plate.stiffness(tensor), plate.pattern(rng, 0.35), held=rng.random() < 0.5)
    return Solution(
        plate.grid, SimpleNamespace(Dxx=tensor[0, 0], Dxy=tensor[0, 1], Dyy=tensor[1, 1]), {"u": u}
    )


@law(
    "u_t = D*lap(u) - a*u_x - b*u_y - c*u_z",
    lambda L, T, U: {"D": L**2 / T} | dict.fromkeys("abc", L / T),
)
def drift_3d(rng):
    box = Box(rng, draw_grid(rng, 3, pixel=1, duration=12), refinement=1)
    p = about(rng, D=0.6, **dict(zip("abc", 0.3 * _either_way(rng, 3), strict=True)))
    rate = -p.D * box.k2 - 1j * (p.a * box.k[0] + p.b * box.k[1] + p.c * box.k[2])
    return Solution(box.grid, p, {"u": box.exactly(lambda t: np.exp(rate * t), box.pattern(rng, 0.5))})


@law(
    "u_t = D*lap(u) - vx*u_x - vy*u_y",
    lambda L, T, U: {"D": L**2 / T, "vx": L / T, "vy": L / T},
    in_library=False,
    inputs=("vx", "vy"),
)
def stirred_dye(rng):
    box, p = Box(rng, draw_grid(rng, 2, pixel=1, duration=30), refinement=1), about(rng, D=0.5)
    gradient = 1j * np.array(np.broadcast_arrays(*box.k))
    # Two sets of eddies, from their stream functions, take turns.
    eddies = [box.values([[[1]], [[-1]]] * gradient[::-1] * box.modes(box.pattern(rng, 0.18))) for _ in "ab"]

    def velocity(t):
        return 7 * (np.cos(t / 15) * eddies[0] + np.sin(t / 15) * eddies[1])

    def carried(modes, t):
        return -box.modes((velocity(t) * box.values(gradient * modes)).sum(axis=0))

    u = box.evolve(-p.D * box.k2, carried, 1 + box.pattern(rng, 0.3), step=0.25)
    vx, vy = np.stack([velocity(t)[:, *box.recorded] for t in box.grid.t], axis=1)
    return Solution(box.grid, p, {"u": u, "vx": vx, "vy": vy})


@law("u_t = nu*u_xx - a*u*u_x", lambda L, T, U: {"nu": L**2 / T, "a": L / T / U})
def burgers_1d(rng):
    box, p = Box(rng, draw_grid(rng, 1, pixel=1, duration=70)), about(rng, nu=1, a=1)
    slope = -0.5j * p.a * box.k[0]
    u = box.evolve(
        -p.nu * box.k2, lambda m, _: slope * box.modes(box.values(m) ** 2), box.pattern(rng, 0.2), 0.2
    )
    return Solution(box.grid, p, {"u": u})


@law(
    "u_t = nu*lap(u) - a*u*u_x - b*u*u_y",
    lambda L, T, U: {"nu": L**2 / T, "a": L / T / U, "b": L / T / U},
)
def burgers(rng):
    box = Box(rng, draw_grid(rng, 2, pixel=1, duration=25))
    p = about(rng, nu=0.7, **dict(zip("ab", 0.8 * _either_way(rng, 2), strict=True)))
    slope = -0.5j * (p.a * box.k[0] + p.b * box.k[1])
    u = box.evolve(
        -p.nu * box.k2, lambda m, _: slope * box.modes(box.values(m) ** 2), box.pattern(rng, 0.25), 0.4
    )
    return Solution(box.grid, p, {"u": u})


@law("u_t = nu*u_xx + lam/2*u_x**2", lambda L, T, U: {"nu": L**2 / T, "lam": L**2 / T / U}, in_library=False)
def kpz(rng):
    box, p = Box(rng, draw_grid(rng, 1, pixel=1, duration=150)), about(rng, nu=1, lam=1)

    def growth(modes, _):
        return p.lam / 2 * box.modes(box.values(1j * box.k[0] * modes) ** 2)

    return Solution(box.grid, p, {"u": box.evolve(-p.nu * box.k2, growth, 8 * box.pattern(rng, 0.3), 0.2)})


@law(*POROUS, most_residual=0.15)  # Differences cannot follow the kink at a front.
def porous_fronts(rng):
    """Mounds that spread into dry ground. Higher orders would ring at a front, so cells are many instead."""
    walls, p = Walls(draw_grid(rng, 1, pixel=1, duration=100), refinement=9, order=2), about(rng, D=1)
    (x,), (length,) = walls.axes, walls.grid.lengths
    centres = length * (np.array([0.2, 0.5, 0.8]) + rng.uniform(-0.08, 0.08, 3))
    start = sum(
        rng.uniform(0.3, 1) * np.maximum(1 - ((x - at) / rng.uniform(8, 20)) ** 2, 0) for at in centres
    )
    (u,) = walls.evolve(lambda u: p.D * walls.lap(u * abs(u)), start, method="LSODA", lband=1, uband=1)
    return Solution(walls.grid, p, {"u": np.where(u > 1e-8, u, 0)})  # Below the integrator's tolerance.


@law(*POROUS)
def porous_medium(rng):
    walls, p = Walls(draw_grid(rng, 2, pixel=1, duration=40)), about(rng, D=1)
    (u,) = walls.evolve(lambda u: p.D * walls.lap(u**2), 0.15 + walls.pattern(rng, 0.2) ** 2)
    return Solution(walls.grid, p, {"u": u})
