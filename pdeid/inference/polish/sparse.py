"""Few positions or few frames on a line: the estimate from simulations, and its intervals."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np
import xarray as xr

from pdeid.equations.law import Law
from pdeid.errors import InputError
from pdeid.inference.estimate import Estimate, Z
from pdeid.inference.identifiability import identifiability
from pdeid.inference.polish.calibration import calibrated
from pdeid.inference.polish.collocation import Budget, Exhausted
from pdeid.inference.polish.leftover import CHANCE, Leftover
from pdeid.inference.polish.profile import profile
from pdeid.inference.polish.shooting import Point, Shooting, Trial
from pdeid.inference.scales import natural_sizes, sizes_beside

MOST_VALUES, MOST_REPEATS = 2**22, 24
LEAST_NOISE = 1e-4  # as a share of the field's spread
UNSURE = 0.01  # A smaller misfit may come from what the edges did between the frames.
SECONDS = 8
NOTE = "As the data are sparse, the equation was simulated and fitted to them, start and edges included."
PINNED = "The values are those from the first frame as measured, and the intervals cover a fitted start too."


def by_simulation(law: Law, repeats: list[xr.Dataset], start: Estimate | None) -> Estimate | None:
    """None if the law is not of second order in space, or the data are too few or too many."""
    if len(repeats) > MOST_REPEATS or sum(one[law.fields[0]].size for one in repeats) > MOST_VALUES:
        return None
    try:
        trials = [Trial.of(law, one) for one in repeats]
    except InputError:
        return None
    if trials[0].system.order != 2 or min(min(len(one.t) + 2, len(one.x)) for one in trials) < 4:
        return None
    try:
        found = calibrated(trials, partial(_estimate, law, trials, natural_sizes(law, repeats), start))
    except (Exhausted, np.linalg.LinAlgError):
        return None
    if found is None or start is None:
        return found
    if not found.holds and start.holds and found.misfit < UNSURE:
        found = replace(found, holds=True, reason=start.reason)
    # Of two that hold, the more precise stands. Open parameters have no precision to compare.
    if start.intervals:
        return found
    spans = [np.log(np.diag(one.covariance)).sum() for one in (found, start)]
    return None if found.holds and start.holds and spans[0] > spans[1] else found


def _estimate(
    law: Law,
    trials: list[Trial],
    sizes: dict[str, float],
    start: Estimate | None,
    kind: Callable[..., Shooting],
) -> Estimate | None:
    spreads = np.mean([np.nanstd(one.data, axis=(1, 2)) for one in trials], axis=0)
    rough = kind(trials, law.parameters, 0.03 * spreads, Budget(SECONDS * len(trials) ** 0.5))
    if not spreads.all() or not (point := _searched(rough, sizes, start)).blocks:
        return None
    rough = replace(rough, noise=np.maximum(Leftover(rough, point).noise, LEAST_NOISE * spreads))
    point = rough.descended(rough.at(point.values, point.sides), steps=15)
    fine = rough.finer()
    best = fine.descended(fine.at(point.values, point.sides), steps=8)
    if not best.blocks or (left := Leftover(fine, best)).freedom < 1:
        return None

    values = dict(zip(law.parameters, best.values.tolist(), strict=True))
    sizes = sizes_beside(law, sizes, values)
    open_ = identifiability(lambda at: left.slopes_at(np.array([*at.values()])), values, sizes)
    white, inflation = open_.inverse @ open_.inverse.T, left.inflation(open_.inverse)
    # The finer solver's change to the values bounds its own error.
    unsure = np.diag(((best.values - point.values) / 2) ** 2 + (LEAST_NOISE * best.values) ** 2)
    fixed = white * np.sqrt(np.outer(inflation, inflation)) * (left.quantile / Z) ** 2 + unsure
    misfit, objection = left.objection(spreads)
    pinned = _from_the_first_frame(fine, best) if misfit > UNSURE and objection and not open_.names else None

    intervals = {}
    for k, (name, value) in enumerate(values.items()):
        reach = np.inf if name in open_.names else Z * np.sqrt(fixed[k, k])
        ends = [value - reach, value + reach]
        if not open_.names and reach > 0.2 * abs(value):  # So far out, χ² is no parabola.
            with suppress(Exhausted):
                ends = profile(
                    rough, point, k, reach, reach**2 / white[k, k] * left.variance, white[k] / white[k, k]
                )
        ends += [value, *([] if pinned is None else np.add(ends, pinned[k] - value))]
        # Neither method can claim more for a law that both reject, as when the points are too far apart.
        ends += [start.values[name]] if objection and start and not start.holds and pinned is None else []
        intervals[name] = (float(min(ends)), float(max(ends)))
    return Estimate(
        values if pinned is None else dict(zip(values, pinned.tolist(), strict=True)),
        fixed + open_.open_ @ open_.open_.T,
        misfit,
        not objection,
        lambda: [one.labelled(movie) for one, movie in zip(trials, left.movies, strict=True)],
        (NOTE,) if pinned is None else (NOTE, PINNED),
        intervals,
        " ".join(filter(None, [objection, open_.sentence])),
        {
            text: (value, float(np.sqrt(slope @ fixed @ slope)))
            for text, (value, slope) in open_.combinations.items()
        },
    )


def _searched(shooting: Shooting, sizes: dict[str, float], start: Estimate | None) -> Point:
    """The lower of the descents from the two best of some rough guesses."""
    natural = np.array([sizes[name] for name in shooting.names])
    guesses = [shooting.balanced(natural), *(natural * factor for factor in (0.1, 1, 10))]
    guesses += [np.abs(guesses[0])] * bool((guesses[0] < 0).any())
    guesses += [np.array([start.values[name] for name in shooting.names])] if start else []
    first, second, *_ = sorted(guesses, key=lambda values: shooting.at(values, more=None).cost)
    points = [shooting.descended(shooting.at(first))]
    if not points[0].blocks or Leftover(shooting, points[0]).roughness()[0] < CHANCE:
        points.append(shooting.descended(shooting.at(second), steps=20))
    return min(points, key=lambda point: point.cost)


def _from_the_first_frame(shooting: Shooting, best: Point) -> np.ndarray | None:
    """Where a law does not hold, a free start bends to hide that, and takes the parameters with it."""
    if shooting.trials[0].system.steady or any(len(one.x) < len(one.t) for one in shooting.trials):
        return None
    pinned = replace(shooting, trials=[one.pinned() for one in shooting.trials])
    point = pinned.descended(pinned.at(best.values))
    return point.values if point.blocks else None
