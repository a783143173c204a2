"""A stage that jitters, a lamp that flickers and an offset that drifts: found and taken out, frame by frame.

Frame n reads u + Σₖ aₖ(n)·Pₖ, with the patterns P = u, 1 and ∇u. Physics is smooth in time, so the part of
each course aₖ that is rough belongs to the instrument. It is corrected here, and tells how large the smooth
part must be. That is left as a `Wander`, to be fitted along with the equation.
"""

from dataclasses import replace
from functools import reduce

import numpy as np

from pdeid.fields import is_even
from pdeid.preparation.differences import stencils
from pdeid.preparation.movie import Movie, Wander, along, along_each, periods_in
from pdeid.preparation.noise import correlation, flicker
from pdeid.preparation.smoothing import continued

GAIN, OFFSET = "gain", "offset"  # The other patterns are named by their axes.
WINDOWS = {1: 96, 2: 16, 3: 8}  # along each axis of space
NEIGHBOURS = 4  # windows along each axis, over which the noise may be correlated
ORDER = 6  # of the differences in time that pass nothing of a field that is filmed fast enough
FEWEST_FRAMES, PROBED_FRAMES = 16, 72
SLIGHTEST = 3e-4  # of the field's standard deviation. Solvers and single precision are as rough.
CHANCE = 15.0  # Over n frames, noise alone seldom swings by more than 1 + CHANCE/√n times its variance.
SPLINES, SPLINES_PER_PERIOD = 14, 5  # that follow the physics
MOST_LEFT = 0.02  # of the swings that a correction took out, squared
TOO_FAST = (
    "Part of the field swings from frame to frame, and no shift, gain or offset explains it. "
    "The frames may be too far apart for the motion."
)
DRIFT = "The level of whole frames wanders, which was put down to a drifting offset or ambient."


class Windows:
    """Smooth local means of a frame, which keep white noise white, and the patterns in them."""

    def __init__(self, movie: Movie) -> None:
        valid, points, waves = movie.valid, movie.points, movie.waves
        self.valid, self.space = valid, movie.space
        counts = [max(WINDOWS[valid.ndim], round(3 * waves[axis])) for axis in self.space]
        self.means = [_windows(n, min(count, n // 2)) for n, count in zip(valid.shape, counts, strict=True)]
        sizes = [np.abs(own) / np.abs(own).sum(axis=1, keepdims=True) for own in self.means]
        self.kept = along_each(sizes, valid.astype(float)).ravel() > 0.98
        self.names = [GAIN, OFFSET, *(axis for axis in self.space if is_even(points[axis]))]

    def neighbourhoods(self) -> np.ndarray:
        """Tapers (neighbourhood, window), whose squares add up to one."""
        tapers = (_cosines(len(own), len(own) // NEIGHBOURS + 1) for own in self.means)
        return reduce(np.kron, (own / np.linalg.norm(own, axis=0) for own in tapers))[:, self.kept]

    def patterns(self, values: np.ndarray) -> np.ndarray:
        """(pattern, frame, window). The first is the field's own."""
        values, each = continued(values, self.valid), [along_each(self.means, np.ones(self.valid.shape))]
        for name in self.names[:1] + self.names[2:]:
            matrices = [
                own @ np.gradient(np.eye(own.shape[1]), axis=0) if axis == name else own
                for axis, own in zip(self.space, self.means, strict=True)
            ]
            each.insert(0 if name == GAIN else len(each), along_each(matrices, values))
        return np.reshape(np.broadcast_arrays(*each), (len(each), len(values), -1))[..., self.kept]


def steadied(movie: Movie) -> Movie:
    """The same with the instrument's rough errors taken out, if it has any."""
    # An error that all points share has chance peaks in its spectrum, which are no periods.
    periods = periods_in(movie.values, strong=25) if movie.waves["t"] > 2 else movie.waves["t"]
    if movie.frames < max(FEWEST_FRAMES, SPLINES_PER_PERIOD * periods):
        return movie
    given, windows, shift = movie, Windows(movie), 0.0
    for name in movie.values if windows.kept.sum() >= 4 * len(windows.names) else ():
        calm = replace(movie, waves=movie.waves | {"t": periods})
        if (rough := _unsteady(calm, name, windows)).any():
            steady, own = _without(calm, name, windows, rough)
            if _swings_on(movie.values[name], steady.values[name], windows, movie.points["t"]):
                return replace(given, notes=(*given.notes, TOO_FAST))
            movie, shift = steady, max(shift, own)
    return _within(movie, shift)


def with_any_offset(movie: Movie, name: str) -> Movie:
    """The same, with a field's offset free to drift smoothly, as far as the field itself varies."""
    free = wander(OFFSET, smooth_courses(movie), 0.0, 4 / movie.frames)
    wanders = movie.wanders | {name: (*movie.wanders.get(name, ()), free)}
    return replace(movie, wanders=wanders, notes=(*movie.notes, DRIFT))


def without_wanders(movie: Movie, name: str, factors: np.ndarray) -> Movie:
    """With a field's smooth errors taken out, given the factor of each of their courses in turn."""
    courses = dict[str, np.ndarray]()
    for one in movie.wanders.get(name, ()):
        own, factors = np.split(factors, [one.courses.shape[1]])
        course = own @ one.courses[0]
        course -= course.mean()
        # No test function sees the very ends, where the factors could give anything.
        inner = course[len(course) // 10 : -len(course) // 10]
        courses[one.pattern] = courses.get(one.pattern, 0) + course.clip(1.5 * inner.min(), 1.5 * inner.max())
        if one.pattern == GAIN:
            courses[OFFSET] = -one.pivot * courses[GAIN]
    steady = _corrected(movie.values[name], movie.valid, movie.space, courses) * movie.valid
    shift = max((np.abs(courses[axis]).max() for axis in movie.space if axis in courses), default=0)
    return _within(replace(movie, values=movie.values | {name: steady}), shift)


def _within(movie: Movie, shift: float) -> Movie:
    """Without the points by the sides and holes, which a shift has filled from beyond them."""
    rim = min(int(shift + 0.9), min(movie.valid.shape) // 8)
    return movie.without_rim(rim) if rim else movie


def _unsteady(movie: Movie, name: str, windows: Windows) -> np.ndarray:
    """For each of the windows' patterns, whether the instrument errs along it."""
    probed, t = movie.values[name][:PROBED_FRAMES], movie.points["t"][:PROBED_FRAMES]
    patterns, near = windows.patterns(probed), None
    if (rough := _rough(patterns, t)).any() and correlation(flicker(movie, name)[0]):
        rough = _rough(patterns, t, near := windows.neighbourhoods())
    rough[2:] = rough[2:].any()  # A stage may move along any axis.
    if rough[:2].any() and rough[2:].any():  # To second order, a shift changes the contrast too.
        shifts = np.array([False, False, *rough[2:]])
        registered = _registered(movie.values[name], windows, shifts, smooth_courses(movie)[0])[1]
        rough[:2] = _rough(windows.patterns(registered[:PROBED_FRAMES]), t, near)[:2]
    rough[1] |= rough[0]  # A lamp acts on the light above an unknown dark level.
    return rough


def _swings_on(before: np.ndarray, after: np.ndarray, windows: Windows, t: np.ndarray) -> bool:
    """Whether the corrected frames still jump to and fro, along a pattern that is no instrument's.

    A motion that is too fast for the frames can lean towards ∇u, u or 1, but is more than those.
    """
    t = t[:PROBED_FRAMES]
    probes, half = stencils(t, ORDER), (len(t) - ORDER) // 2
    given, patterns = (windows.patterns(own[: len(t)]) for own in (before, after))
    left = probes @ patterns[0]
    # Such patterns come from the later frames and are tested on the earlier, since noise has some too.
    ways = np.linalg.svd(left[half:], full_matrices=False)[2][:3]
    parts = (left[:half] @ ways.T, (probes @ given[0] - left)[:half])
    kept, taken = (np.median(-np.sum(own[1:] * own[:-1], axis=1)) for own in parts)
    each = np.stack(np.broadcast_arrays(*patterns[:2, : half + ORDER], *ways))
    return bool(kept > MOST_LEFT * taken and _rough(each, t[: half + ORDER])[2:].any())


def _without(movie: Movie, name: str, windows: Windows, rough: np.ndarray) -> tuple[Movie, float]:
    """Without one field's errors along the `rough` patterns. Also the largest shift, in points."""
    names = [pattern for pattern, found in zip(windows.names, rough, strict=True) if found]
    splines, pivot = smooth_courses(movie), 0.0
    courses, steady = _registered(movie.values[name], windows, rough, splines[0])
    if GAIN in names:
        pivot = -float(courses[0] @ courses[1] / (courses[0] @ courses[0]))
        courses[1] += pivot * courses[0]
    variances = {one: _variances(one, course, splines[0]) for one, course in zip(names, courses, strict=True)}
    wanders = tuple(wander(pattern, splines, *own, pivot) for pattern, own in variances.items())
    # A field that does not change hides no part of the courses.
    if _is_still(windows.patterns(steady)[[True, True, *rough[2:]]], splines[0]):
        whole, still = _registered(steady, windows, rough, np.full((1, movie.frames), movie.frames**-0.5))
        if _are_likely(whole, variances):
            steady, wanders = still, ()
    return replace(
        movie,
        values=movie.values | {name: steady * movie.valid},
        wanders=movie.wanders | {name: wanders},
        notes=(*movie.notes, *_notes(variances)),
    ), float(np.abs(courses[np.isin(names, list(movie.space))]).max(initial=0))


def smooth_courses(movie: Movie) -> np.ndarray:
    """(order, course, frame): splines that follow the physics, and their first two derivatives.

    They are orthonormal over the frames, and closest at the start, where a field changes fastest.
    """
    from scipy.interpolate import BSpline  # It is slow to load.

    t, periods = movie.points["t"], movie.waves["t"]
    count = int(min(SPLINES + SPLINES_PER_PERIOD * max(periods - 2, 0), 0.55 * len(t)))
    grading = 1 + 0.5 / max(periods / 2, 1) ** 2
    knots = np.interp(np.linspace(0, 1, count - 4) ** grading, np.linspace(0, 1, len(t)), t)
    spline = BSpline(np.pad(knots, 5, "edge"), np.eye(count), 5)
    _, sizes, ways = np.linalg.svd(spline(t), full_matrices=False)
    return np.array([ways / sizes[:, None] @ spline(t, order).T for order in range(3)])


def wander(pattern: str, splines: np.ndarray, white: float, walk: float, pivot: float = 0.0) -> Wander:
    """The smooth part of white noise plus a random walk, whose values and steps have these variances."""
    centred = splines[0] - splines[0].mean(axis=1, keepdims=True)
    steps = np.cumsum(centred, axis=1)
    powers, ways = np.linalg.eigh(white * centred @ centred.T + walk * steps @ steps.T)
    return Wander(pattern, (ways * np.sqrt(powers.clip(0))).T[1:] @ splines, pivot)


def _windows(points: int, count: int) -> np.ndarray:
    """Orthonormal raised cosines (window, point)."""
    left, _, right = np.linalg.svd(_cosines(points, count) ** 2, full_matrices=False)
    return left @ right


def _cosines(points: int, count: int) -> np.ndarray:
    """Arches (arch, point) that overlap by half."""
    places = (np.arange(points) + 0.5) / points * (count + 1) - 1 - np.arange(count)[:, None]
    return np.cos(np.pi / 2 * places.clip(-1, 1))


def _duals(patterns: np.ndarray) -> np.ndarray:
    """(frame, pattern, window): least squares in each frame. Patterns that look alike share their due."""
    by_frame = patterns.swapaxes(0, 1)
    gram = by_frame @ by_frame.swapaxes(1, 2)
    ridge = 1e-3 * np.einsum("nkk->k", gram) / len(gram) + 1e-6 * gram[:, 0, 0].mean() + 1e-30
    return np.linalg.solve(gram + np.diag(ridge), by_frame)


def _rough(patterns: np.ndarray, t: np.ndarray, near: np.ndarray | None = None) -> np.ndarray:
    """Which patterns jump to and fro in most frames, by more than the noise beside them could.

    Noise that is correlated in space is first summed over the windows that are `near` each other.
    """
    probes = stencils(t, ORDER)
    jumps, patterns = probes @ patterns[0], probes**2 @ patterns
    duals = _duals(patterns)
    sizes = np.einsum("nkw,nw->nk", duals, jumps)
    left = jumps - np.einsum("nk,knw->nw", sizes, patterns)
    parts = duals * left[:, None]
    noise = np.sum((parts if near is None else parts @ near.T) ** 2, axis=2)
    noise = np.maximum(noise, np.median(noise, axis=0))
    # What a fast field leaks has much the same size from one frame to the next, and noise changes its sign.
    swings = -sizes[1:] * sizes[:-1]
    ratios = swings / (noise[1:] + 1e-300)
    most = 10 * np.median(ratios, axis=0).clip(0)  # A sharp start is rough for a few frames only.
    stands_out = ratios.clip(-most, most).mean(axis=0) > 1 + CHANCE / np.sqrt(len(ratios))
    effect = np.median(swings, axis=0) * np.mean(patterns**2, axis=(1, 2)) / np.mean(patterns[1] ** 2)
    return stands_out & (effect > SLIGHTEST**2)


def _registered(
    values: np.ndarray, windows: Windows, rough: np.ndarray, smooth: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The courses (pattern, frame) that bring the frames closest to sums of `smooth`, and those frames."""
    names = [name for name, found in zip(windows.names, rough, strict=True) if found]
    courses, steady = np.zeros((len(names), len(values))), values
    for _ in range(4):
        patterns = windows.patterns(steady)
        means, patterns = patterns[0], smooth.T @ (smooth @ patterns[rough])
        duals, step = _duals(patterns), np.zeros_like(courses)
        for _ in range(4):
            left = means - np.einsum("kn,knw->nw", step, patterns)
            step += np.einsum("nkw,nw->kn", duals, left - smooth.T @ (smooth @ left))
            step -= step @ smooth.T @ smooth
        courses += step
        steady = _corrected(values, windows.valid, windows.space, dict(zip(names, courses, strict=True)))
        if np.abs(step).max() < 0.02 * np.abs(courses).max():
            break
    return courses, steady


def _corrected(
    values: np.ndarray, valid: np.ndarray, space: str, courses: dict[str, np.ndarray]
) -> np.ndarray:
    column = (-1, *[1] * valid.ndim)
    values = continued(values, valid)
    gain, offset = (np.reshape(courses.get(name, 0.0), column).astype(np.float32) for name in (GAIN, OFFSET))
    values = (values - offset) / np.maximum(1 + gain, np.float32(0.1))
    for axis, name in enumerate(space, -len(space)):
        if name in courses:
            values = _shifted(values, courses[name].reshape(column), axis)
    return values


def _shifted(values: np.ndarray, by: np.ndarray, axis: int) -> np.ndarray:
    """By a phase in each cosine, which unlike interpolation leaves the noise as strong and as white."""
    count = values.shape[axis]
    wavenumbers = np.pi * np.arange(count) / count
    angles = np.outer(wavenumbers, np.arange(count) + 0.5)
    cosines, sines = (wave(angles).astype(np.float32) for wave in (np.cos, np.sin))
    amplitudes = along(cosines / (cosines**2).sum(axis=1, keepdims=True), values, axis)
    phases = (by * wavenumbers.reshape(-1, *[1] * (-1 - axis))).astype(np.float32)
    return along(cosines.T, amplitudes * np.cos(phases), axis) + along(
        sines.T, amplitudes * np.sin(phases), axis
    )


def _variances(pattern: str, course: np.ndarray, smooth: np.ndarray) -> tuple[float, float]:
    """Of the white noise and of the random walk's steps that make a course's rough part likeliest."""
    frames = min(len(course), 256)
    _, lengths, turned = np.linalg.svd(smooth[:, :frames])
    rough = turned[np.count_nonzero(lengths > 1e-6) :]
    steps = np.cumsum(rough, axis=1)
    powers, ways = np.linalg.eigh(steps @ steps.T)
    squares, shares = (course[:frames] @ rough.T @ ways) ** 2, np.linspace(0, 1, 21)[:, None] ** 2
    shapes = 1 - shares + shares * powers
    sizes = (squares / shapes).mean(axis=1) + 1e-300
    deviances = len(squares) * np.log(sizes) + np.log(shapes).sum(axis=1)
    # The rough part shows little of a walk, so each mixture counts by its likelihood.
    odds = np.exp((deviances.min() - deviances) / 2)
    if pattern != OFFSET and odds[0] > 0.05:  # Stages and lamps seldom walk, and it would hide slow physics.
        return float(sizes[0]), 0.0
    white, walk = odds * sizes @ np.hstack([1 - shares, shares]) / odds.sum()
    return float(white), float(walk)


def _is_still(patterns: np.ndarray, smooth: np.ndarray) -> bool:
    """Whether, but for the patterns, the field changes no more along `smooth` courses than beside them."""
    usual = np.linalg.qr(patterns.mean(axis=1).T)[0]
    changes = patterns[0] - patterns[0].mean(axis=0)
    whole = np.sum(changes**2)
    changes = changes - changes @ usual @ usual.T
    slow = np.sum((smooth @ changes) ** 2)
    fast = (np.sum(changes**2) - slow) / (len(changes) - len(smooth))
    return bool(slow < 1.2 * fast * (len(smooth) - 1) + 1e-3 * whole)


def _are_likely(courses: np.ndarray, variances: dict[str, tuple[float, float]]) -> bool:
    """Whether smooth courses are no larger than the instrument's. An offset makes no pattern in any case."""
    return all(
        name == OFFSET or course.var() < 3 * white + walk * len(course) / 2
        for course, (name, (white, walk)) in zip(courses, variances.items(), strict=True)
    )


def _notes(variances: dict[str, tuple[float, float]]) -> list[str]:
    sizes = {name: np.sqrt(sum(own)) for name, own in variances.items()}
    notes = [DRIFT] * (OFFSET in sizes and GAIN not in sizes)
    if gain := sizes.pop(GAIN, 0):
        notes.append(f"The brightness flickers by {100 * gain:.2g}%, which was put down to the lamp.")
    if shift := max((size for name, size in sizes.items() if name != OFFSET), default=0):
        notes.append(f"The frames jitter by {shift:.2g} of a point, which was put down to the stage.")
    return notes
