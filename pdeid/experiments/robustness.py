"""How leave-one-out holds up under noise, on other solver grids and at other resolutions."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from pdeid.checks import several, whole
from pdeid.errors import InputError
from pdeid.experiments.protocols import leave_one_out
from pdeid.experiments.study_features import study_features
from pdeid.features.catalogue import FAMILY_SETS, Choice, chosen
from pdeid.progress import Reporting, reporting
from pdeid.simulation.study import Study, study_or
from pdeid.threads import part_of


def robustness(
    study: Study | None = None,
    family_sets: Mapping[str, Choice] = FAMILY_SETS,
    noise: Sequence[float] = (0, 0.01, 0.1, 0.5, 1),
    solver_points: Sequence[int] | None = None,
    points: Sequence[int] = (11, 21, 41),
    held_out: int | None = None,
    progress: Reporting = None,
) -> xr.Dataset:
    """The accuracy of each set of families as one setting of a study changes.

    The variables are `against_noise`, `against_solver_points` (by default 2, 3 and 4 solver cells to each of
    the movie's) and `against_points`, the movie's own resolution.

    study: by default the paper's, with 64 samples.
    family_sets: a name for each set of families to compare.
    noise, solver_points, points: the values that each setting takes.
    held_out, progress: as in `leave_one_out`.

    >>> study = pdeid.Study(samples=2, frames=50)
    >>> curves = pdeid.robustness(study, noise=[0, 0.1], solver_points=[], points=[])
    >>> curves.against_noise.dims
    ('families', 'noise')
    """
    study = study_or(study, samples=64)
    if not isinstance(family_sets, Mapping) or not family_sets:
        raise InputError(
            f'family_sets names each set, as in {{"mine": ["motion"]}}, not {family_sets!r:.80}.'
        )
    if solver_points is None:
        least = max(2, math.ceil(study.peclet[1] / (study.points - 1)))
        solver_points = [k * (study.points - 1) + 1 for k in range(least, least + 3)]
    sweeps = {
        "noise": [replace(study, noise=level) for level in several("noise", noise, "[0, 0.1]")],
        "solver_points": [
            replace(study, solver_points=count)
            for count in several("solver_points", solver_points, "[41, 61]")
        ],
        "points": [
            _resampled(study, whole("points", count, 5)) for count in several("points", points, "[11, 21]")
        ],
    }
    sets = [chosen(families) for families in family_sets.values()]
    variants = list(dict.fromkeys(variant for sweep in sweeps.values() for variant in sweep))
    accuracy = {}
    with reporting(progress) as report:
        for done, variant in enumerate(variants):
            # One pass over the movies serves every set.
            study_features(
                variant, [family for each in sets for family in each], part_of(report, done, len(variants))
            )
            accuracy[variant] = [
                leave_one_out(study_features(variant, each), held_out=held_out).accuracy for each in sets
            ]
    return xr.Dataset(
        {
            f"against_{setting}": xr.DataArray(
                np.reshape([accuracy[variant] for variant in sweep], (-1, len(sets))).T,
                {"families": list(family_sets), setting: [getattr(variant, setting) for variant in sweep]},
            )
            for setting, sweep in sweeps.items()
        },
        attrs={"samples": study.samples},
    )


def _resampled(study: Study, points: int) -> Study:
    """The study at another resolution, on the nearest solver grid that is no coarser than its own."""
    cells = max(points - 1, 1)
    return replace(
        study, points=points, solver_points=math.ceil((study.solver_points - 1) / cells) * cells + 1
    )
