"""Scenery for `simulate`: a start or walls from brush strokes, and a side that is shaken.

`Canvas` has the same for `Model.simulate`, on a square of any size.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr
from scipy.ndimage import gaussian_filter

from pdeid.equations.expression import Atom, Symbol
from pdeid.equations.parser import parse_term
from pdeid.errors import InputError

# x, y, x, y, … along the stroke, in hundredths of the square's side. One pair is a dab.
Stroke = Sequence[float]

HILL_WIDTH, WALL_WIDTH, PATCH_WIDTH, GRAIN = 0.06, 0.03, 0.08, 0.04
SHAKES = 40  # Per unit of time.
_SIDE = np.linspace(0, 1, 81)


def painted(
    hills: Iterable[Stroke] = (), hollows: Iterable[Stroke] = (), side: np.ndarray = _SIDE
) -> xr.DataArray:
    """A smooth start between −1 and 1. It levels off to zero at the edges, where a step would ring."""
    relief = np.tanh(_ink(hills, HILL_WIDTH, side) - _ink(hollows, HILL_WIDTH, side))
    margin = np.tanh(np.sin(np.pi * side) / (np.pi * HILL_WIDTH)) ** 2
    return xr.DataArray(relief * np.outer(margin, margin), {"x": side, "y": side})


def walled(walls: Iterable[Stroke], side: np.ndarray = _SIDE) -> xr.DataArray:
    """A mask that is true away from the walls."""
    return xr.DataArray(_ink(walls, WALL_WIDTH, side) < 0.5, {"x": side, "y": side})


def shaken(t: np.ndarray, s: np.ndarray) -> np.ndarray:
    """A side that swings like a skipping rope. It starts gently, as a jerk would send out a sharp front."""
    return np.minimum(SHAKES * t, 1) * np.sin(2 * np.pi * SHAKES * t) * 4 * s * (1 - s)


@dataclass(frozen=True)
class Canvas:
    """A square of side `size`, with `points` along each. A `periodic` one's random relief wraps round.

    >>> canvas = Canvas(size=10, points=11)
    >>> start = canvas.start({"u": "a + paint"}, {"a": 2}, hills=[[50, 50]])
    >>> start.u.sel(x=5, y=[0, 5]).values.round(2)
    array([2.  , 2.76])
    """

    size: float
    points: int
    periodic: bool = False

    def start(
        self,
        formulas: Mapping[str, str],
        numbers: Mapping[str, float],
        hills: Iterable[Stroke] = (),
        hollows: Iterable[Stroke] = (),
        walls: Iterable[Stroke] = (),
        seed: int = 0,
    ) -> xr.Dataset:
        """Each field from its formula, with NaN in the `walls`.

        A formula may use x, y, the side L, the `numbers`, `paint`, which the `hills` and `hollows` make, and
        `random`, a smooth relief of standard deviation 1 that the `seed` picks.
        """
        white = np.random.default_rng(seed).standard_normal((self.points, self.points))
        random = gaussian_filter(white, GRAIN * self.points, mode="wrap" if self.periodic else "mirror")
        x, y = np.meshgrid(self.size * self._side, self.size * self._side, indexing="ij")
        reliefs = {"paint": painted(hills, hollows, self._side).values, "random": random / random.std()}
        known = {"L": self.size, **numbers, **reliefs, "x": x, "y": y}
        inside = walled(walls, self._side).values
        fields = {name: np.where(inside, _evaluated(text, known), np.nan) for name, text in formulas.items()}
        return xr.Dataset({name: self._labelled(values) for name, values in fields.items()})

    def factor(self, more: Iterable[Stroke] = (), less: Iterable[Stroke] = ()) -> xr.DataArray:
        """A smooth map that is 1 away from these strokes, and tends to 2 under `more` and ½ under `less`."""
        ink = _ink(more, PATCH_WIDTH, self._side) - _ink(less, PATCH_WIDTH, self._side)
        return self._labelled(2 ** np.tanh(1.5 * ink))

    @property
    def _side(self) -> np.ndarray:
        return np.linspace(0, 1, self.points)

    def _labelled(self, values: np.ndarray) -> xr.DataArray:
        return xr.DataArray(values, {"x": self.size * self._side, "y": self.size * self._side})


def noisy(u: xr.Dataset, noise: float, seed: int) -> xr.Dataset:
    """With white noise, as a share `noise` of each field's standard deviation, that the `seed` picks.

    >>> u = xr.Dataset({"u": ("x", np.tile([-2.0, 2.0], 5000))})
    >>> round(float((noisy(u, 0.5, seed=0) - u).u.std()), 1)
    1.0
    """
    rng = np.random.default_rng(seed)
    return u.map(lambda one: one + noise * np.nanstd(one) * rng.standard_normal(one.shape))


def _evaluated(formula: str, known: Mapping[str, Any]) -> Any:
    def value_of(atom: Atom) -> Any:
        if not isinstance(atom, Symbol):
            raise InputError("It takes no derivatives")
        return known[atom.name]

    try:
        with np.errstate(all="ignore"):
            values = parse_term(formula, "xy", set(known) - {"x", "y"}).evaluated(value_of)
    except (InputError, ArithmeticError) as error:
        cause = str(error).splitlines()[0].split(". ")[0].rstrip(".")
        raise InputError(
            f"The start “{formula}” cannot be used. {cause}. Write one like paint + random/10 + sin(pi*x/L)."
        ) from None
    if not np.isfinite(values).all():
        raise InputError(f"The start “{formula}” is not finite everywhere.")
    return values


def _ink(strokes: Iterable[Stroke], width: float, side: np.ndarray) -> np.ndarray:
    """Gaussian dabs along each stroke, so that both a lone dab and a long line are 1 at the middle."""
    ink = np.zeros((side.size, side.size))
    for stroke in strokes:
        corners = np.reshape(stroke, (-1, 2)) / 100
        along = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
        dabs = np.linspace(0, along[-1], int(2 * along[-1] / width) + 1)
        across_x, across_y = (
            np.exp(-(((side[:, None] - np.interp(dabs, along, axis)) / width) ** 2) / 2) for axis in corners.T
        )
        weights = np.full(dabs.size, 1 / min(dabs.size, 2 * np.sqrt(2 * np.pi)))
        weights[[0, -1]] = max(weights[0], 0.5)  # An end has neighbours on one side only.
        ink += weights * across_x @ across_y.T
    return ink
