"""Which families the models lean on: the paper's figure 5."""

import numpy as np
import xarray as xr

from pdeid.equations import terms_among
from pdeid.models.table import Table, equations_of
from pdeid.models.term_models import fit_term_models
from pdeid.models.trees import fit_trees
from pdeid.progress import Reporting, reporting
from pdeid.threads import part_of, thread_map


def importance(features: xr.DataArray, progress: Reporting = None) -> xr.DataArray:
    """Each family's gain over the number of its features that a model reads, as a share: (model, family).

    The models are those of the term pipeline, and "eight_class", which names the equation outright. A family
    that a model does not read has 0, and so has every family if the model found nothing to learn.

    features, progress: as in `leave_one_out`.

    >>> features = pdeid.extract_features(pdeid.make_dataset(pdeid.Study(samples=2)))
    >>> pdeid.importance(features).sel(model="convection", family="symmetry").item()
    1.0
    """
    table, equations = Table.of(features), equations_of(features)
    families = list(dict.fromkeys(table.families))
    with reporting(progress) as report:
        models = fit_term_models(table, equations, terms_among(equations), part_of(report, 0, 2))
        (eight_class,) = thread_map(
            lambda values: fit_trees(values, equations), [table.values], part_of(report, 1, 2)
        )
    readers = [
        (trees, table.families[np.isin(table.names, models.inputs[name])])
        for name, trees in models.trees.items()
    ]

    gain = np.zeros((len(readers) + 1, len(families)))
    for row, (trees, read) in zip(gain, [*readers, (eight_class, table.families)], strict=True):
        gains = trees.gains()
        row[:] = [gains[read == family].mean() if family in read else 0 for family in families]
        row /= row.sum() or 1
    return xr.DataArray(
        gain, {"model": [*models.trees, "eight_class"], "family": families}, name="importance"
    )
