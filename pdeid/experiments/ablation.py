"""What each feature family is worth: the accuracy with it alone, and without it."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from pdeid.checks import one_of, several
from pdeid.errors import InputError
from pdeid.experiments import folds
from pdeid.experiments.protocols import count_right
from pdeid.models.table import Table, equations_of
from pdeid.progress import Reporting, reporting
from pdeid.threads import thread_map

PROTOCOLS = ("leave_one_out", "split")


def ablation(
    features: xr.DataArray,
    held_out: int | None = None,
    seed: int = 0,
    protocols: Sequence[str] = PROTOCOLS,
    progress: Reporting = None,
) -> xr.DataArray:
    """The accuracy (protocol, mode, family), the modes being "alone" and "without".

    The coordinate `all_families` is each protocol's accuracy with nothing taken away. With one family,
    "without" leaves no features and is NaN.

    features, held_out, progress: as in `leave_one_out`.
    seed: of the split.
    protocols: "leave_one_out", "split" or both.

    >>> features = pdeid.extract_features(pdeid.make_dataset(pdeid.Study(samples=2)), ["motion", "symmetry"])
    >>> pdeid.ablation(features, protocols=["split"]).shape
    (1, 2, 2)
    """
    table, equations = Table.of(features), equations_of(features)
    families = list(dict.fromkeys(table.families))
    alone = [table.families == family for family in families]
    selections = [*alone, *(~columns for columns in alone), np.ones(table.names.size, bool)]
    protocols = [protocols] if isinstance(protocols, str) else several("protocols", protocols, '["split"]')
    if not protocols:
        raise InputError(f"No protocol is chosen. Choose at least one of {', '.join(PROTOCOLS)}.")
    tests = [
        folds.stratified(equations, seed)
        if one_of("A protocol", protocol, PROTOCOLS) == "split"
        else folds.each_equation(equations, held_out)
        for protocol in protocols
    ]
    jobs = [
        (row, column, fold)
        for row, protocol_folds in enumerate(tests)
        for column, selection in enumerate(selections)
        for fold in protocol_folds
        if selection.any()
    ]

    def right_in(job: tuple[int, int, np.ndarray]) -> int:
        _, column, fold = job
        return count_right(table.columns(selections[column]), equations, fold)

    right, tested = np.zeros((2, len(tests), len(selections)))
    with reporting(progress) as report:
        counts = thread_map(right_in, jobs, report)
    for (row, column, fold), count in zip(jobs, counts, strict=True):
        right[row, column] += count
        tested[row, column] += fold.sum()
    accuracy = right / np.where(tested, tested, np.nan)
    return xr.DataArray(
        accuracy[:, :-1].reshape(len(tests), 2, len(families)),
        {"protocol": list(protocols), "mode": ["alone", "without"], "family": families},
        name="accuracy",
    ).assign_coords(all_families=("protocol", accuracy[:, -1]))
