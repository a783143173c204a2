"""A random problem, in units where the domain's width and c are 1."""

from dataclasses import dataclass

import numpy as np

from pdeid.equations import EQUATIONS

SETTINGS = (
    ("py-pde", "rectangle"),
    ("scikit-fem", "disc"),
    ("scikit-fem", "L"),
    ("py-pde", "rectangle"),
    ("scikit-fem", "rectangle"),
)


@dataclass(frozen=True)
class Problem:
    library: str
    shape: str
    height: float
    edges: tuple[str, ...]  # Left, right, bottom, top: "held", "insulated" or "periodic".
    points: tuple[int, int]
    frames: int
    duration: float
    e: float
    d: float
    bx: float
    by: float
    wavenumber: float  # Typical of the start and the edges.
    start: str  # "ripples", "blobs", "flat" or, when steady, "no"
    driven: bool  # Whether held edges move in time.
    pattern_seed: int
    scheme: str
    substeps: int  # Per frame.
    order: int  # In space: 3 for quadratic elements, else 2.
    cells: int  # Of the element mesh, along a side.
    refinement: int  # py-pde's cells per output point.
    rival: str | None
    strength: float
    rival_angle: float

    @property
    def grid(self):
        """The output points, at the centres of pixels."""
        nx, ny = self.points
        return (np.arange(nx) + 0.5) / nx, (np.arange(ny) + 0.5) / ny * self.height


def log_uniform(rng, low, high):
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def draw_problem(rng, number, rival, library, shape):
    equation = EQUATIONS[number]
    nx = round(log_uniform(rng, 32, 128))
    ny = int(np.clip(nx * log_uniform(rng, 0.7, 1.3), 32, 128))
    # Most cameras have square pixels.
    height = 1.0 if shape == "disc" else ny / nx if rng.random() < 0.6 else rng.uniform(0.7, 1.3)
    frames = round(log_uniform(rng, 20, 200))

    if equation.steady:
        k, speed, duration = rng.uniform(3, 8), log_uniform(rng, 1, 16), 1.0
    elif equation.u_tt:
        k = rng.uniform(7, min(18, 0.4 * min(nx, ny)))
        speed = min(k * log_uniform(rng, 0.12, 0.7), 8)
        duration = min(rng.uniform(1, 4), frames / 14) * 2 * np.pi / k
    else:
        k = rng.uniform(7, min(18, 0.4 * min(nx, ny)))
        speed, duration = k * log_uniform(rng, 0.12, 2), log_uniform(rng, 0.7, 4) / k**2
    heading = rng.uniform(0, 2 * np.pi)
    bx, by = equation.convection * speed * np.array([np.cos(heading), np.sin(heading)])
    damping = k * log_uniform(rng, 0.1, 1.2) if equation.u_tt else 1.0

    edges = _edges(rng, equation, can_wrap=library == "py-pde" and not (equation.steady or equation.u_tt))
    driven = "held" in edges and not equation.steady and rng.random() < 0.5
    start = str(rng.choice(["ripples", "blobs", "flat"] if driven else ["ripples", "blobs"]))
    scheme, substeps = _stepping(rng, equation, library, rival, max(nx, ny))
    if scheme != "backward Euler" or rival or equation.u_tt:
        phase = duration * (k if equation.u_tt else 2 * k**2)
        substeps *= int(np.ceil(phase / 0.08 / frames))
    order = 3 if library == "scikit-fem" and rng.random() < 0.8 else 2
    return Problem(
        library=library,
        shape=shape,
        height=float(height),
        edges=edges,
        points=(nx, ny),
        frames=frames,
        duration=float(duration),
        e=float(equation.u_tt),
        d=float(equation.u_t * damping),
        bx=float(bx),
        by=float(by),
        wavenumber=float(k),
        start="no" if equation.steady else start,
        driven=bool(driven),
        pattern_seed=int(rng.integers(2**32)),
        scheme=scheme,
        substeps=substeps,
        order=order,
        cells=4 * int(rng.integers(7, 11) if order == 3 else rng.integers(16, 24)),
        refinement=2 if max(nx, ny) <= 56 and rng.random() < 0.5 else 1,
        rival=rival,
        strength=log_uniform(rng, 0.3, 1.2),
        rival_angle=float(rng.uniform(0, np.pi) if rng.random() < 0.5 else rng.integers(2) * np.pi / 2),
    )


def _edges(rng, equation, can_wrap):
    kind = rng.choice(["held", "mixed", "insulated", "periodic"], p=[0.4, 0.35, 0.15, 0.1])
    if kind == "periodic" and can_wrap:
        return ("periodic",) * 4
    if kind == "insulated" and not equation.steady:
        return ("insulated",) * 4
    if kind == "held":
        return ("held",) * 4
    return tuple(map(str, rng.permutation(["held", "held", "insulated", rng.choice(["held", "insulated"])])))


def _stepping(rng, equation, library, rival, points):
    """The scheme and its least steps per frame."""
    if equation.steady:
        return "steady", 1
    if rival == "nonlinear diffusion":  # Its stiff explicit part needs the damping.
        return "backward Euler", 2
    # Backward Euler damps a wave for real, so that the movie would no longer have the equation it is given.
    schemes = ["Crank-Nicolson"] if equation.u_tt else ["Crank-Nicolson", "backward Euler"]
    if library == "py-pde" and rival != "fourth order" and (equation.u_tt or points <= 72):
        schemes += ["Runge-Kutta"] * 2
    scheme = str(rng.choice(schemes))
    return scheme, int(rng.choice([1, 2, 4] if scheme == "backward Euler" else [1, 2, 3]))
