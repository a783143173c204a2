"""Which families the models lean on: the paper's figure 5."""

import numpy as np
import xarray as xr

from pdeid.features.family import TERM_MODELS
from pdeid.models.pipeline import fit_pipeline
from pdeid.models.table import Table, equations_of
from pdeid.models.trees import fit_trees
from pdeid.progress import Reporting, reporting
from pdeid.threads import part_of, thread_map


def importance(features: xr.DataArray, progress: Reporting = None) -> xr.DataArray:
    """Each family's gain over the number of its features that a model reads, as a share: (model, family).

    The models are the four of the term pipeline and the one eight-class model. A family that a model does not
    read has 0, and so has every family if the model found nothing to learn.
    """
    table, equations = Table.of(features), equations_of(features)
    families = list(dict.fromkeys(table.families))
    with reporting(progress) as report:
        models = fit_pipeline(table, equations, part_of(report, 0, 2)).trees
        (eight_class,) = thread_map(
            lambda values: fit_trees(values, equations), [table.values], part_of(report, 1, 2)
        )
    readers = [(models[model], table.families[table.columns_of(model)]) for model in TERM_MODELS]

    gain = np.zeros((len(readers) + 1, len(families)))
    for row, (trees, read) in zip(gain, [*readers, (eight_class, table.families)], strict=True):
        gains = trees.gains()
        row[:] = [gains[read == family].mean() if family in read else 0 for family in families]
        row /= row.sum() or 1
    return xr.DataArray(gain, {"model": [*TERM_MODELS, "eight_class"], "family": families}, name="importance")
