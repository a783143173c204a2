"""`simulate`: one movie on the unit square, on a solver grid as fine as it needs."""

import math
import warnings
from collections.abc import Callable, Mapping
from numbers import Real

import numpy as np
import xarray as xr

from pdeid.checks import number, whole
from pdeid.equations import Coefficients
from pdeid.errors import InputError
from pdeid.simulation.patterns import Pattern, evaluate, on_grid
from pdeid.simulation.problem import Problem
from pdeid.simulation.solver import solve, work
from pdeid.simulation.square import INSULATED, SIDES, Side, pose

MAX_VALUES = 2**29
MAX_SOLVER_NODES = 2**23
# Refinement stops at this estimated error, as a share of the field's range.
TOLERANCE = 2e-3
FAR_OFF = 0.02  # Past this, there is a warning.
# Node updates spent on accuracy: a few seconds, or a moment where a sharp front makes finer grids futile.
SMOOTH_BUDGET, SHARP_BUDGET = 1e10, 1e8


def simulate(
    *,
    e: float = 0.0,
    d: float = 0.0,
    c: float = 1.0,
    bx: float = 0.0,
    by: float = 0.0,
    initial: Pattern | None = None,
    velocity: Pattern | None = None,
    sides: Mapping[str, Side] | None = None,
    mask: Pattern | None = None,
    nx: int = 21,
    ny: int = 21,
    frames: int = 500,
    dt: float | None = None,
    refine: int | None = None,
) -> xr.DataArray:
    """Solve e·u_tt + d·u_t − c∇²u + B·∇u = 0 on the unit square, giving u(t, x, y).

    e, d, c, bx, by: the coefficients. With e = d = 0 the field is steady.
    initial, velocity, mask: the start, its u_t, and where the domain is: functions of (x, y), or DataArrays.
    sides: for "left", "right", "bottom" and "top", a value, "insulated" or a function of (t, s), s being the
        place along the side. The default is 0.
    nx, ny, frames: the movie's size.
    dt: the time between frames, by default from the equation's own time scale.
    refine: solver cells to each of the movie's. By default it is doubled until the error is small.

    `attrs["estimated_error"]` gives what error remains, and past 2% of the range there is a warning.

    >>> u = pdeid.simulate(sides={"left": 1}, frames=1)
    >>> round(u.sel(x=0.5, y=0.5).item(), 3)
    0.25
    """
    coefficients = Coefficients(
        number("e", e, 0), number("d", d, 0), number("c", c, above=0), number("bx", bx), number("by", by)
    )
    nx, ny, frames = whole("nx", nx, 2), whole("ny", ny, 2), whole("frames", frames, 1)
    if nx * ny * frames > MAX_VALUES:
        raise InputError(
            f"{frames} × {nx} × {ny} values are past the limit of {MAX_VALUES:,}. Ask for fewer."
        )
    if initial is not None and not (e or d):
        raise InputError("A steady equation (e = d = 0) has no start. Drop `initial`, or give e or d.")
    if velocity is not None and not e:
        raise InputError("Only an equation with u_tt has a starting velocity. Drop `velocity`, or give e.")
    sides = _checked({} if sides is None else sides)
    dt = _time_scale(coefficients) / max(frames, 2) if dt is None else number("dt", dt, above=0)
    times = dt * np.arange(frames)

    def problem_at(factor: int) -> Problem:
        shape = (nx - 1) * factor + 1, (ny - 1) * factor + 1
        return pose(
            coefficients,
            np.zeros(shape) if initial is None else on_grid("initial", initial, shape),
            sides,
            knots=np.linspace(0, times[-1], max(frames - 1, min(50 * max(shape), 4000)) + 1 if e or d else 1),
            inside=None if mask is None else on_grid("mask", mask, shape, degree=1) >= 0.5,
            velocity=None if velocity is None else on_grid("velocity", velocity, shape),
        )

    # Cell Péclet numbers above 1 are stable up to 2, but far from right.
    least = max(1, math.ceil(min(max(abs(bx) / (nx - 1), abs(by) / (ny - 1)) / c, MAX_SOLVER_NODES)))
    factor = max(least, math.ceil(20 / (min(nx, ny) - 1))) if refine is None else whole("refine", refine, 1)
    if nx * ny * factor**2 > MAX_SOLVER_NODES:
        raise InputError(
            f"The solver would need more than {MAX_SOLVER_NODES:,} grid points. "
            f"Lower the Péclet number |B|/c (now {math.hypot(bx, by) / c:.3g}) or the number of points."
        )
    movie, error = solve(problem_at(factor), times, factor), math.nan
    if refine is None:
        sharp = mask is not None or (
            e > 0 and _starts_with_a_jump(problem_at(factor), problem_at(2 * factor))
        )
        movie, factor, error = _refined(problem_at, times, movie, factor, sharp)
    if error > FAR_OFF:
        warnings.warn(
            f"This movie may be off by {error:.0%} of its range, as it has a front or an outline that is "
            "too sharp for the solver's grid. Start from a smooth field that meets its sides.",
            stacklevel=2,
        )
    if mask is not None:
        movie[:, on_grid("mask", mask, (nx, ny), degree=1) < 0.5] = np.nan
    return xr.DataArray(
        movie,
        coords={"t": times, "x": np.linspace(0, 1, nx), "y": np.linspace(0, 1, ny)},
        dims=("t", "x", "y"),
        name="u",
        attrs={**coefficients._asdict(), "refine": factor, "estimated_error": error},
    )


def _refined(
    problem_at: Callable[[int], Problem], times: np.ndarray, movie: np.ndarray, factor: int, sharp: bool
) -> tuple[np.ndarray, int, float]:
    """Double the solver's grid until the movie stops changing or the budget is spent."""
    error, budget = math.nan, SHARP_BUDGET if sharp else SMOOTH_BUDGET
    while not error <= TOLERANCE and movie[0].size * (2 * factor) ** 2 <= MAX_SOLVER_NODES:
        finer = problem_at(2 * factor)
        # On a fine grid the check itself would be the main cost.
        if work(finer, times) > (budget if min(movie.shape[1:]) < 128 or error > 0 else SHARP_BUDGET):
            break
        factor *= 2
        coarse, movie = movie, solve(finer, times, factor)
        coarse -= movie
        change = max(coarse.max(), -coarse.min()) / (np.ptp(movie) or 1)
        # At second order, halving the spacing removes three quarters of the error.
        error = float(change if sharp else change / 3)
    return movie, factor, error


def _starts_with_a_jump(coarse: Problem, fine: Problem) -> bool:
    """Steps between neighbours shrink on a finer grid, unless the start has a jump."""
    coarse_step, fine_step = (
        max(np.abs(np.diff(problem.start, axis=axis)).max() for axis in (0, 1)) for problem in (coarse, fine)
    )
    return fine_step > 0.95 * coarse_step


def _time_scale(coefficients: Coefficients) -> float:
    """Long enough for a wave to cross twice, or for a patch of dye to spread or drift out."""
    e, d, c, bx, by = coefficients
    return max(2 * math.sqrt(e / c), d / (10 * c + math.hypot(bx, by))) or 1.0


def _checked(sides: Mapping[str, Side]) -> dict[str, Side]:
    def checked(name: str, side: Side) -> Side:
        if name not in SIDES:
            raise InputError(f"There is no side {name!r}. The sides are {', '.join(SIDES)}.")
        if callable(side):
            return lambda t, s: evaluate(f"The {name} side", side, t, s)
        if isinstance(side, Real):
            return number(f"The {name} side", side)
        if isinstance(side, str) and side == INSULATED:
            return side
        raise InputError(f'The {name} side must be a number, "{INSULATED}" or a function of (t, s).')

    if not isinstance(sides, Mapping):
        raise InputError('`sides` must map sides to values, such as {"left": 3, "top": "insulated"}.')
    return {name: checked(name, side) for name, side in sides.items()}
