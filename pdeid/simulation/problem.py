"""One equation on one grid, as the solver takes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from pdeid.equations import Coefficients

# Past this, central differences oscillate.
MAX_CELL_PECLET = 2.0


class Drive(NamedTuple):
    """Held nodes whose values vary in time, linearly between the knots."""

    nodes: np.ndarray  # flat indices into the grid
    knots: np.ndarray  # two or more ascending times, which span the movie
    values: np.ndarray  # (knot, node)


@dataclass(frozen=True)
class Problem:
    """The equation holds at the `free` nodes of an even (x, y) grid; all others keep their `start` value.

    A free node on the grid's border is insulated. `start` is finite everywhere, and `velocity` is u_t at
    the start, which only an equation with u_tt needs. `further` adds to the equation's left side: it maps
    any of "", "xx", "yy" and "xy" to the factor of that derivative of u.
    """

    coefficients: Coefficients
    dx: float
    dy: float
    start: np.ndarray
    free: np.ndarray
    velocity: np.ndarray | None = None
    drive: Drive | None = None
    further: Mapping[str, float] = field(default_factory=dict)

    @property
    def diffusivities(self) -> tuple[float, float]:
        """Along x and along y."""
        c = self.coefficients.c
        return c - self.further.get("xx", 0), c - self.further.get("yy", 0)

    @property
    def decay(self) -> float:
        return float(self.further.get("", 0))

    @property
    def weights(self) -> tuple[float, float, float, float]:
        """c∇²u − B·∇u is the sum of these times (neighbour − u), for the west, east, south and north one."""
        (cx, cy), (*_, bx, by) = self.diffusivities, self.coefficients
        spread_x, spread_y = cx / self.dx**2, cy / self.dy**2
        drift_x, drift_y = bx / (2 * self.dx), by / (2 * self.dy)
        return spread_x + drift_x, spread_x - drift_x, spread_y + drift_y, spread_y - drift_y

    @property
    def diagonals(self) -> np.ndarray | None:
        """The same for u_xy, as (neighbour, x, y): the south-west, north-west, south-east and north-east one.

        Each cell joins its opposite corners, and there is none beyond the border. So an insulated side stops
        the whole flux, which is oblique to the gradient, and a wave keeps its energy.
        """
        if not self.further.get("xy"):
            return None
        cells = np.pad(np.ones(np.subtract(self.free.shape, 1)), 1)
        around = np.array([cells[:-1, :-1], -cells[:-1, 1:], -cells[1:, :-1], cells[1:, 1:]])
        return around / np.abs(around).sum(axis=0) * -self.further["xy"] / (self.dx * self.dy)

    @property
    def stiffness(self) -> float:
        """A bound on the size of that operator's eigenvalues."""
        return 2 * sum(self.weights) + self.decay

    @property
    def cell_peclet(self) -> float:
        (cx, cy), (*_, bx, by) = self.diffusivities, self.coefficients
        return max(abs(bx) * self.dx / cx, abs(by) * self.dy / cy)
