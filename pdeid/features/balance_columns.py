"""The weak-form columns of a study's terms, for a whole batch of movies."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from pdeid.equations import FURTHER
from pdeid.features.family import Movies
from pdeid.preparation.gaps import filled
from pdeid.preparation.movie import along
from pdeid.preparation.noise import ROUNDING, probes
from pdeid.weak_form.basis import Basis, RowNoise
from pdeid.weak_form.bumps import graded_knots
from pdeid.weak_form.modes import SpaceModes, reach, space_modes, time_modes, whole
from pdeid.weak_form.rows import long_wave_variance

TIME_BUMPS = 10
# Holes need narrower bumps, which cost more: the first count that leaves whole ones all over is taken.
SPACE_BUMPS = (7, 10, 15, 24)
ENOUGH_BUMPS = 30

# For each term, what each of its coefficients multiplies, as a sum of derivatives.
PAPERS: dict[str, dict[str, dict[str, float]]] = {
    "u_tt": {"e": {"tt": 1}},
    "u_t": {"d": {"t": 1}},
    "laplacian": {"c": {"xx": -1, "yy": -1}},
    "convection": {"bx": {"x": 1}, "by": {"y": 1}},
}
E, D, C, BX, BY = range(5)
FIVE, FLOW = np.s_[: BY + 1], np.s_[BX : BY + 1]
_UNITS = dict.fromkeys("txy", 1.0)


@dataclass(frozen=True)
class Terms:
    """The paper's terms and some further ones. One in u itself brings a constant column, for u's offset."""

    further: tuple[str, ...]

    @cached_property
    def groups(self) -> dict[str, list[dict[str, float]]]:
        tables = PAPERS | {term: FURTHER[term].columns for term in self.further}
        own = {term: list(table.values()) for term, table in tables.items()}
        return {term: sums + [{}] * any("" in one for one in sums) for term, sums in own.items()}

    @cached_property
    def members(self) -> dict[str, np.ndarray]:
        """For each term, which columns are its own."""
        owners = np.array([term for term, sums in self.groups.items() for _ in sums])
        return {term: owners == term for term in self.groups}

    @cached_property
    def derivatives(self) -> list[str]:
        return list(dict.fromkeys(axes for sums in self.groups.values() for one in sums for axes in one))

    @cached_property
    def factors(self) -> np.ndarray:
        """(column, derivative)."""
        columns = [one for sums in self.groups.values() for one in sums]
        return np.array([[one.get(axes, 0) for axes in self.derivatives] for one in columns], float)

    @cached_property
    def constant(self) -> np.ndarray:
        return np.count_nonzero(self.factors, axis=1) == 0


class Rows(NamedTuple):
    """Movies that share their test functions."""

    samples: list[int]
    columns: np.ndarray  # (movie, column, time mode, space mode)
    noise: RowNoise  # if the movies' is 1
    variance: np.ndarray  # of each movie's noise
    varies: np.ndarray  # whether each has any two values that differ

    def of_the_paper(self) -> "Rows":
        noise = RowNoise(self.noise.in_time[FIVE, FIVE], self.noise.in_space[FIVE, FIVE])
        return self._replace(columns=self.columns[:, FIVE], noise=noise)


def rows_of(movies: Movies, terms: Terms) -> Iterator[Rows]:
    """Lengths are in sides of the region, and times in movies. One with no room for a bump is left out."""
    side = np.sqrt(np.ptp(movies.x) * np.ptp(movies.y))
    points = (movies.x - movies.x[0]) / side, (movies.y - movies.y[0]) / side
    t = (movies.t - movies.t[0]) / (np.ptp(movies.t) or 1)
    sums = _over_time(movies.values, t)
    masks = ~np.isnan(sums[:, 0])
    alike = defaultdict(list)
    for sample, valid in enumerate(masks):
        alike[valid.tobytes()].append(sample)
    for samples in alike.values():
        if _has_room(valid := masks[samples[0]]):
            yield from _rows(samples, sums if len(alike) == 1 else sums[samples], valid, t, points, terms)
            continue
        for sample in samples:
            if (shown := ~np.isnan(movies.values[sample]).all(axis=(1, 2))).any():
                movie = movies.values[sample, shown]
                # A small hole may be an obstacle, so gaps are bridged only if they leave too few bumps.
                if not _has_room(~np.isnan(movie).any(axis=0)):
                    movie = filled(movie, points, boldly=True)
                own = _over_time(movie[None], t[shown])
                yield from _rows([sample], own, ~np.isnan(own[0, 0]), t[shown], points, terms)


def _has_room(valid: np.ndarray) -> bool:
    return bool(valid.all() or whole(valid, (SPACE_BUMPS[-1],) * 2).sum() >= ENOUGH_BUMPS)


def _over_time(values: np.ndarray, t: np.ndarray) -> np.ndarray:
    """All the sums over time, in one pass over the movies: (movie, sum, x, y). They are NaN at gaps."""
    return along(_in_time(t.tobytes())[1], values, -3)


@lru_cache(maxsize=16)
def _in_time(t_bytes: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The time modes (order, mode, frame), and the weights (sum, frame) of `_over_time`.

    Those give the mean, three frames, the modes' integrals, and the flicker that shows the noise.
    """
    t = np.frombuffer(t_bytes)
    # The knots crowd at the start, where a field that settles early does all its changing.
    knots = graded_knots(1 / (np.linspace(0, 1, len(t))[1:] + 0.02), TIME_BUMPS) if len(t) > 1 else t
    modes = time_modes(t, knots)[:3]
    frames = np.equal.outer([0, len(t) // 2, len(t) - 1], np.arange(len(t)))
    return modes, np.vstack([np.full(len(t), 1 / len(t)), frames, *modes, probes(t)]).astype(np.float32)


def _in_space(valid: np.ndarray, points: tuple[np.ndarray, np.ndarray]) -> SpaceModes | None:
    *wider, narrowest = [(count, count) for count in SPACE_BUMPS]
    if not (most := reach(valid, narrowest)):
        return None
    serving = (c for c in wider if whole(valid, c).sum() >= ENOUGH_BUMPS and reach(valid, c) > 0.85 * most)
    return space_modes(points, valid, next(serving, narrowest))


def _rows(
    samples: list[int],
    sums: np.ndarray,
    valid: np.ndarray,
    t: np.ndarray,
    points: tuple[np.ndarray, np.ndarray],
    terms: Terms,
) -> Iterator[Rows]:
    if (space := _in_space(valid, points)) is None:
        return
    time = _in_time(t.tobytes())[0]
    count = time[..., 0].size
    _, frames, integrated, flicker = np.split(
        sums if valid.all() else np.where(valid, sums, 0), [1, 4, 4 + count], axis=1
    )
    done_in_time = Basis(np.eye(count).reshape(*time.shape[:2], count), space, _UNITS)
    integrals = done_in_time.integrals(integrated, terms.derivatives, sums.dtype)
    columns = along(terms.factors, integrals, -3)
    basis = Basis(time, space, _UNITS)
    if terms.constant.any():
        columns[:, terms.constant] = basis.integrals(np.ones((1, 1, 1)), [""])

    frames = frames[..., valid]
    rounding = (ROUNDING * np.abs(frames).max(axis=(1, 2)).astype(float)) ** 2 + 1e-60
    variance = np.maximum(long_wave_variance(basis, flicker) * (len(t) > 1), rounding)
    yield Rows(samples, columns, _noise(basis, terms), variance, np.ptp(frames, axis=(1, 2)) > 0)


def _noise(basis: Basis, terms: Terms) -> RowNoise:
    noise, factors = basis.noise(terms.derivatives), terms.factors
    # A snapshot's derivatives in time get a nominal noise, which keeps ratios finite.
    nominal = np.eye(len(terms.derivatives))[..., None] * (noise.in_time == 0) * (basis.time.shape[-1] == 1)
    firsts = np.argmax(factors != 0, axis=1)
    in_space = factors @ np.tensordot(factors, noise.in_space, 1)
    return RowNoise((noise.in_time + nominal)[np.ix_(firsts, firsts)], in_space)
