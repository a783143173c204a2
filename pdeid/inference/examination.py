"""From a measurement to its weak forms, unless there is nothing to fit."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.equations.expression import field
from pdeid.equations.terms import Term
from pdeid.inference.measurement import Measurement
from pdeid.preparation import noise
from pdeid.preparation.events import after_any_jump
from pdeid.preparation.excerpt import excerpt
from pdeid.preparation.faults import mended
from pdeid.preparation.missing import FEWEST_FRAMES
from pdeid.preparation.movie import CannotTell, Movie, movie_of
from pdeid.preparation.noise import ROUNDING, Noise
from pdeid.preparation.unsteadiness import steadied
from pdeid.threads import Progress, part_of
from pdeid.weak_form.basis import Basis
from pdeid.weak_form.layout import basis_for
from pdeid.weak_form.rows import STANDS_OUT, long_wave_variance, standing_out
from pdeid.weak_form.system import WeakForm

FEWEST_ROWS = 12
FIXED_PATTERN = 0.003  # of the field's standard deviation; below it, a field's own fine detail is as rough


def movies_of(repeats: Sequence[xr.Dataset], progress: Progress | None = None) -> list[Movie]:
    """All on the scales of the first."""
    movies: list[Movie] = []
    for index, repeat in enumerate(repeats):
        scales = movies[0].scales if movies else None
        movie = movie_of(excerpt(repeat, scales, part_of(progress, index, len(repeats))))
        movies.append(steadied(after_any_jump(movie)).while_it_changes())
    return movies


def from_any_event(measurement: Measurement, movies: Sequence[Movie]) -> Measurement:
    """Without the frames before a bleach, from which a replay could not start, and a sensor's faults."""
    given = (mended(u)[0] if m.faults else u for u, m in zip(measurement.repeats, movies, strict=True))
    repeats = [
        one
        if movie.set_off is None
        else one.isel(
            t=slice(fields.coordinate(one, "t").searchsorted(movie.set_off - movie.steps["t"] / 2), None)
        )
        for one, movie in zip(given, movies, strict=True)
    ]
    notes = dict.fromkeys(note for movie in movies for note in movie.faults)
    return replace(measurement, repeats=repeats, assumptions=(*measurement.assumptions, *notes))


def weak_forms(movies: Sequence[Movie], orders: tuple[int, int], names: Sequence[str]) -> list[WeakForm]:
    """With test functions for derivatives up to these `orders` in time and in space, of the named fields."""
    forms = [weak_form(movie, orders) for movie in movies]
    if (
        len({form.movie.frames == 1 for form in forms}) > 1
    ):  # A repeat that happens to rest still has a time axis.
        forms = [_of_moving(movie, orders) for movie in movies]
    slopes = [order * axis for axis in movies[0].space for order in (1, 2)]
    for name in names:
        if not any(_stands_out(form, name, slopes) for form in forms):
            whose = f" of {name}" * (len(names) > 1)
            raise CannotTell(
                f"No pattern in space{whose} stands above the noise, or it is finer than the sampling."
            )
    if sum(form.basis.time.shape[1] * form.basis.space.mix.shape[-1] for form in forms) < FEWEST_ROWS:
        raise CannotTell(
            "The grid is too small to test an equation on: it takes about 12 whole points a side."
        )
    return forms


def without_rims(forms: Sequence[WeakForm]) -> list[WeakForm]:
    """The same without the points near the sides and holes; none if the movies have too few to spare."""
    points = min(min(form.movie.valid.shape) for form in forms)
    try:
        inner = [
            replace(form, movie=form.movie.without_rim(max(4, points // 14)))
            for form in forms
            if points >= 28
        ]
        return [with_orders(form, (2, 4)) for form in inner]
    except CannotTell:
        return []


def notes_on(repeats: Sequence[xr.Dataset], forms: Sequence[WeakForm]) -> list[str]:
    """What was left out, in sentences."""
    first, movie = repeats[0], forms[0].movie
    notes = list(dict.fromkeys(note for form in forms for note in form.movie.notes))
    used = {
        axis: np.ptp(own) / np.ptp(fields.coordinate(first, axis))
        for axis, own in movie.points.items()
        if len(own) > 1
    }
    if parts := [f"{share:.0%} of {axis}" for axis, share in used.items() if share < 0.7]:
        notes.append(f"The fit rests on the most telling part of the field: {', '.join(parts)}.")
    if movie.frames == 1 < first.sizes.get("t", 1):
        notes.append("Nothing changes beyond the noise: a steady field shows neither e nor d, only B/c.")
    return notes


def weak_form(movie: Movie, orders: tuple[int, int]) -> WeakForm:
    """The movie's weak form or, if nothing changes beyond the noise, that of its mean frame."""
    some = slice(None, None, 1 + movie.frames // 16)
    if all(np.ptp(own[some][:, movie.valid], axis=1).max() <= ROUNDING for own in movie.values.values()):
        raise CannotTell("Every frame is uniform: there is no pattern in space.")
    moving = None
    if movie.frames >= FEWEST_FRAMES:
        moving = _of_moving(movie, orders)
        if any(_stands_out(moving, name, ["t"]) for name in movie.values):
            return moving
        # Noise is nowhere near as smooth as a field that changes too fast to follow.
        for name, own in moving.noise.items():
            change = noise.variance_in_time(movie, name)
            if noise.has_a_jump(movie) or (change > 1e-3 and own.long_wave > change * movie.valid.sum() / 20):
                raise CannotTell("The field changes too much from one frame to the next: film it faster.")
    elif any(
        noise.variance_in_time(movie, name) > 2 * noise.roughness(own[-1:], movie.valid) + ROUNDING
        for name, own in movie.values.items()
    ):
        raise CannotTell(
            f"The field changes, and {movie.frames} frames are too few to see how: it takes five."
        )
    return _of_still(movie, orders, moving)


def with_orders(form: WeakForm, orders: tuple[int, int]) -> WeakForm:
    """The same with test functions for derivatives up to these `orders` in time and in space."""
    fixed = any(own.fixed for own in form.noise.values())
    return replace(form, basis=basis_for(form.movie, orders, form.correlation, fixed))


def _of_moving(movie: Movie, orders: tuple[int, int]) -> WeakForm:
    flickers = {name: noise.flicker(movie, name) for name in movie.values}
    counted = [name for name, own in flickers.items() if noise.is_counted(movie, name, *own)]
    movie = replace(movie, rounding=movie.rounding | dict.fromkeys(counted, 0.0)) if counted else movie
    correlation = max((noise.correlation(jumps) for jumps, _ in flickers.values()), key=len)
    basis = basis_for(movie, orders, correlation)
    each = {name: _noise_in(movie, name, basis, *flicker) for name, flicker in flickers.items()}
    form = WeakForm(movie, basis, each, correlation)
    return with_orders(form, orders) if any(own.fixed for own in each.values()) else form


def _noise_in(movie: Movie, name: str, basis: Basis, jumps: np.ndarray, levels: np.ndarray) -> Noise:
    least = max(movie.rounding[name], ROUNDING**2)
    squares = jumps[:, movie.valid] ** 2
    point, gain = float(squares.mean()), noise.gain(squares.ravel(), levels[:, movie.valid].ravel())
    if not basis.space.colouring:
        # A fast signal leaks into the flicker, but far less into its fine detail.
        detail = noise.fine_detail(jumps, movie.valid) ** 2
        fine = float(np.nanmean(detail)) if not np.isnan(detail).all() else point
        point, gain = (fine, (1.0, 0.0)) if fine < 0.8 * point else (point, gain)
    # The test functions feel the middle most, and photon noise is strongest where that is bright.
    evened = jumps / np.sqrt(Noise(point, point, gain=gain).relative(levels), dtype=np.float32)
    long_wave = float(long_wave_variance(basis, evened))
    # Where the two agree, the one from every point is far more precise.
    long_wave = point if long_wave < 1.25 * point and not basis.space.colouring else long_wave
    # A sensor's fixed pattern, or the grain of a reference image, survives in the mean frame.
    mean = movie.values[name].mean(axis=0, keepdims=True)
    fixed = noise.roughness(mean, movie.valid) - 2 * long_wave / movie.frames
    return Noise(max(point, least), max(long_wave, least), fixed * (fixed > FIXED_PATTERN**2), gain)


def _of_still(movie: Movie, orders: tuple[int, int], moving: WeakForm | None) -> WeakForm:
    still, each, correlated = movie.averaged(), {}, False
    for name, values in still.values.items():
        left = moving.noise[name].long_wave / movie.frames if moving else 0.0
        # Noise dithers the rounding, which then averages out with it.
        rounding = movie.rounding[name] * (left * movie.frames < 4 * movie.rounding[name])
        seen = noise.in_a_snapshot(values, movie.valid)
        fixed = max(seen.point, rounding, (ROUNDING / 10) ** 2)
        point = moving.noise[name].point / movie.frames if moving else 0.0
        each[name] = Noise(max(point, fixed), max(left, fixed), gain=seen.gain)
        correlated |= left > 2 * fixed
    correlation = moving.correlation if moving and correlated else ()
    still = replace(still, may_change=max(noise.variance_in_time(movie, name) for name in each) > ROUNDING**2)
    return WeakForm(still, basis_for(still, orders, correlation), each, correlation)


def _stands_out(form: WeakForm, name: str, derivatives: list[str]) -> bool:
    columns = np.array(form.columns([Term(axes, field(name)) for axes in derivatives]))
    each, variance = form.basis.noise(derivatives).of_each(), np.array(form.noise[name].long_wave)
    return bool(standing_out(columns, each, variance).max() > STANDS_OUT)
