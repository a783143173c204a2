"""Where the bumps go: how many along each axis, and how close together."""

from dataclasses import dataclass
from math import prod

import numpy as np

from pdeid.preparation.movie import LEAST_CHANGE, CannotTell, Movie
from pdeid.preparation.noise import Correlation
from pdeid.weak_form.basis import Basis
from pdeid.weak_form.bumps import even_knots, graded_knots
from pdeid.weak_form.modes import space_modes, time_modes, whole, with_one_mean


@dataclass(frozen=True)
class Budget:
    """Bumps along an axis: for a smooth field, and at most."""

    time: tuple[int, int]
    space: tuple[int, int]
    # Holes call for narrower bumps: until this many are whole, or there are that many along a side.
    narrowing: tuple[tuple[int, int], ...]


BUDGETS = {
    1: Budget((32, 128), (48, 160), ((24, 160),)),
    2: Budget((14, 48), (16, 40), ((130, 26), (60, 48))),
    3: Budget((10, 24), (10, 18), ((150, 14), (40, 22))),
}
BUMPS_PER_WAVE = 4.5
MOST_PLATE_BUMPS = 800  # Their modes take a dense eigenproblem.


def basis_for(
    movie: Movie, orders: tuple[int, int], correlation: Correlation = (), fixed_pattern: bool = False
) -> Basis:
    """Test functions that suit derivatives up to these `orders` in time and in space."""
    side = prod(float(np.ptp(movie.points[axis])) ** (1 / len(movie.space)) for axis in movie.space)
    units = {"t": float(np.ptp(movie.points["t"])) or 1.0} | dict.fromkeys(movie.space, side)
    # Rounded, so that grids of one shape share their modes whatever their units.
    t, *space = (((own - own[0]) / units[axis]).round(12) for axis, own in movie.points.items())
    counts = _counts(movie)
    if not whole(movie.valid, counts).any():
        raise CannotTell("The data are too patchy: crop them to a region with fewer gaps.")
    # Higher derivatives need test functions that fade more gently, over about a third of a wavelength.
    wavenumber = 2 * np.pi * max(2, round(max(movie.waves[axis] for axis in movie.space)))
    energy = ((2, 1.0), (4, (FADE * wavenumber) ** -4))[: 1 + (orders[1] > 2)]
    time = time_modes(t, _knots(movie), ((max(orders[0], 1), 1.0),))
    return Basis(
        with_one_mean(time) if fixed_pattern else time,
        space_modes(space, movie.valid, counts, correlation, energy),
        units,
    )


FADE = 2.0


def _counts(movie: Movie) -> list[int]:
    budget = BUDGETS[len(movie.space)]
    counts = [int(np.clip(BUMPS_PER_WAVE * movie.waves[axis], *budget.space)) for axis in movie.space]
    if movie.valid.all():
        return counts
    while whole(movie.valid, counts).sum() > MOST_PLATE_BUMPS:
        counts = [count - 1 - count // 16 for count in counts]
    for enough, most in budget.narrowing:
        while whole(movie.valid, counts).sum() < enough and min(counts) < most:
            counts = [max(count, min(count + 2, most)) for count in counts]
    return counts


def _knots(movie: Movie) -> np.ndarray:
    """Enough for the shortest period, and closer where the action is."""
    frames, (least, most) = movie.frames, BUDGETS[len(movie.space)].time
    if frames <= 24:
        return even_knots(frames, frames)
    count = int(np.clip(BUMPS_PER_WAVE * movie.waves["t"], least, most))
    if movie.speeds.sum() < LEAST_CHANGE:
        return even_knots(frames, count)
    # Spread out, so that the spacing grows gradually.
    speeds = np.convolve(movie.speeds, 1 / (2 + np.abs(np.arange(2 - frames, frames - 1))) ** 2, "valid")
    return graded_knots(speeds / speeds.mean() + 1, count + 4)
