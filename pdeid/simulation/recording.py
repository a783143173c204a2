"""Measured fields as a solver needs them: few enough points, no gaps, and no noise."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
import xarray as xr
from scipy import ndimage

from pdeid import fields
from pdeid.equations.modes import linear_terms
from pdeid.errors import InputError
from pdeid.preparation.gaps import filled
from pdeid.simulation.splines import denoised, in_time, nearest_filled
from pdeid.simulation.system import System
from pdeid.threads import thread_map

_SLAB_VALUES = 2**21


@dataclass(frozen=True, eq=False)
class Recording:
    """Each movie is (t, *space), with NaN where there are no data. A snapshot is one frame, at t = 0."""

    movies: dict[str, np.ndarray]
    t: np.ndarray
    points: dict[str, np.ndarray]

    @classmethod
    def of(cls, u: xr.Dataset, points: int, frames: int) -> "Recording":
        """Averaged down to between this many points and frames and twice as many. Empty frames go."""
        axes = "t" + fields.axes_of(u).removeprefix("t")
        along = [fields.coordinate(u, axis) if axis in u.dims else np.zeros(1) for axis in axes]
        sizes = [
            max(1, len(one) // (frames if axis == "t" else points))
            for axis, one in zip(axes, along, strict=True)
        ]
        shape = dict(zip(axes, map(len, along), strict=True))
        movies = {str(name): _averaged(one.variable, shape, sizes) for name, one in u.items()}
        t, *space = (_block_means(one, [size]) for one, size in zip(along, sizes, strict=True))
        shown = np.all([~np.isnan(one).reshape(len(t), -1).all(axis=1) for one in movies.values()], axis=0)
        if not shown.any():
            raise InputError("Every value of the field is missing.")
        movies = movies if shown.all() else {name: one[shown] for name, one in movies.items()}
        return cls(movies, t[shown], dict(zip(axes[1:], space, strict=True)))

    @property
    def valid(self) -> np.ndarray:
        """The points at which the fields are known throughout, once their gaps are bridged."""
        return self._bridged[0]

    def whole(self, name: str) -> np.ndarray:
        """With a value everywhere: in a hole, the nearest."""
        return self._bridged[1][name]

    def smooth(self, name: str, frames: slice = slice(None)) -> np.ndarray:
        return denoised(self.whole(name)[frames], [self.t[frames], *self.points.values()])

    def states(self, system: System, frames: slice = slice(None)) -> tuple[np.ndarray, np.ndarray]:
        """The system's state (t, variable, *space) without noise, and the least that each variable can be.

        That is zero if only noise takes a field below it, as many laws run away from a negative density.
        """
        movies: list[np.ndarray] = []
        floors = np.full((len(system.rates), 1), -np.inf)
        for k, name in enumerate(system.rates):
            if name not in self.movies:
                movies.append(in_time(self.t[frames], movies[-1], 5)(self.t[frames], 1))
                continue
            movies.append(smooth := self.smooth(name, frames))
            raw = self.whole(name)[frames]
            positive = raw.min() >= 0 or -smooth.min() <= min(4 * np.std(raw - smooth), smooth.max() / 3)
            floors[k] = 0 if positive and linear_terms(system.law) is None else -np.inf
        return np.stack(movies, axis=1), floors

    def labelled(self, name: str) -> xr.DataArray:
        return xr.DataArray(self.movies[name], {"t": self.t, **self.points})

    @cached_property
    def _bridged(self) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        movies = {name: self._without_gaps(movie) for name, movie in self.movies.items()}
        missing = np.any([np.isnan(movie).any(axis=0) for movie in movies.values()], axis=0)
        if missing.all():
            raise InputError("No point has data in most frames, so there is nothing to simulate from.")
        return ~missing, {name: nearest_filled(movie, missing) for name, movie in movies.items()}

    def _without_gaps(self, movie: np.ndarray) -> np.ndarray:
        if not np.isnan(movie).any():
            return movie
        movie = filled(movie, list(self.points.values()))
        if ndimage.binary_erosion(~np.isnan(movie).any(axis=0)).mean() < 0.5:
            movie = filled(movie, list(self.points.values()), boldly=True)
        gaps = np.isnan(movie).mean(axis=0)
        for place in np.argwhere((gaps > 0) & (gaps < 0.5)):
            series = movie[(slice(None), *place)]
            series[:] = np.interp(self.t, self.t[~np.isnan(series)], series[~np.isnan(series)])
        return movie


def _averaged(source: xr.Variable, shape: dict[str, int], sizes: list[int]) -> np.ndarray:
    """Read once, in slabs across the axis that it is stored along."""
    size_of = dict(zip(shape, sizes, strict=True))
    across = source.dims[int(np.argmax([len(chunks) for chunks in source.chunks])) if source.chunks else 0]
    block, length = size_of[str(across)], source.sizes[across]
    thickness = block * max(1, _SLAB_VALUES * length // (source.size * block))

    def slab(cut: tuple[int, int]) -> np.ndarray:
        part = source.isel({across: slice(*cut)}).compute()
        values = part.set_dims(shape | dict(part.sizes)).transpose(*shape).values
        if values.dtype.kind == "f":
            fields.refuse_infinities(values)
        return _block_means(values, sizes)

    cuts = [*range(0, length - length % block, thickness), length - length % block]
    return np.concatenate(thread_map(slab, list(pairwise(cuts))), axis=list(shape).index(str(across)))


def _block_means(values: np.ndarray, sizes: list[int]) -> np.ndarray:
    """NaN where half of a block is missing."""

    def sums(of: np.ndarray) -> np.ndarray:
        of = of.astype(np.result_type(of.dtype, np.float32), copy=False)
        for axis in np.argsort(np.abs(of.strides))[::-1]:
            lined, size = np.moveaxis(of, axis, 0), sizes[axis]
            first, *others = (lined[k : len(lined) // size * size : size] for k in range(size))
            of = np.moveaxis(sum(others, first), 0, axis)
        return of

    block = int(np.prod(sizes))
    if not np.isnan(total := sums(values)).any() or block == 1:
        return total / block
    count = sums(~np.isnan(values))
    return sums(np.nan_to_num(values)) / np.where(2 * count > block, count, np.nan)
