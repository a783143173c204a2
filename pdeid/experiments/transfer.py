"""How few equations the term models need to see, to name all the others."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from pdeid.checks import several, whole
from pdeid.errors import InputError
from pdeid.experiments import folds
from pdeid.experiments.protocols import count_right
from pdeid.models.table import Table, equations_of
from pdeid.progress import Reporting, reporting
from pdeid.threads import thread_map

SEEN = (2, 3, 4, 6, 8, 12, 16, 24)


def transfer(
    features: xr.DataArray,
    seen: Sequence[int] | int | None = None,
    choices: int = 20,
    seed: int = 0,
    progress: Reporting = None,
) -> xr.DataArray:
    """The accuracy on unseen equations along `seen`, the number of equations trained on.

    It is the mean over random choices of those, each of which shows every term both present and absent. The
    coordinates `lowest` and `highest` are the worst and the best choice's accuracy.

    features: labelled, as from `extract_features(make_dataset(study))`.
    seen: one count or several; by default from the fewest that will do to all but one.
    choices: how many are drawn for each count.
    seed: of those draws.
    progress: True for a bar, or a function of the share done.

    >>> features = pdeid.extract_features(pdeid.make_dataset(pdeid.Study(samples=4)), ["balance"])
    >>> pdeid.transfer(features, choices=2).seen.values.tolist()
    [2, 3, 4, 6, 7]
    """
    table, equations = Table.of(features), equations_of(features)
    choices, seed, most = (
        whole("choices", choices, 1, 10_000),
        whole("seed", seed, 0),
        len(set(equations)) - 1,
    )
    if seen is None:
        counts = [count for count in SEEN if count < most] + [most]
    else:
        counts = [
            whole("seen", count, 2, most)
            for count in ([seen] if np.isscalar(seen) else several("seen", seen, "[4, 8]"))
        ]
    tests = {count: folds.all_but_a_few(equations, count, choices, seed) for count in counts}
    if seen is None:
        tests = {count: own for count, own in tests.items() if own}
    if not tests or not all(tests.values()):
        raise InputError(
            "Too few equations are seen to show each term both present and absent, with one left to test. "
            "Raise `seen`, or add samples of more equations."
        )
    with reporting(progress) as report:
        jobs = [fold for own in tests.values() for fold in own]
        shares = thread_map(lambda fold: count_right(table, equations, fold) / fold.sum(), jobs, report)
    accuracy = np.reshape(shares, (len(tests), choices))
    ends = {"lowest": ("seen", accuracy.min(axis=1)), "highest": ("seen", accuracy.max(axis=1))}
    return xr.DataArray(accuracy.mean(axis=1), {"seen": list(tests)} | ends, "seen", name="accuracy")
