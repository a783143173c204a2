"""`identify_each`: a verdict on every sample of a stack, on the thread pool or on a Dask cluster."""

import dask
import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.equations import COEFFICIENTS
from pdeid.inference.identifying import identify
from pdeid.inference.result import Identification
from pdeid.progress import Reporting, reporting
from pdeid.threads import compute, thread_map

MOST_IN_A_TASK = 2**25  # values. Larger blocks are streamed, a sample at a time.


def identify_each(dataset: xr.Dataset | xr.DataArray, progress: Reporting = None) -> xr.Dataset:
    """`identify` along `sample`. Where no equation is identified, `equation` is 0 and the numbers are NaN.

    dataset: movies u(sample, t, x, y). Their labels are kept, with `true_` before any name that the result
        uses too. With a Dask client active, each chunk is examined on the cluster.
    progress: True for a bar, or a function that takes the share that is done.

    >>> found = pdeid.identify_each(pdeid.make_dataset(pdeid.Study(samples=1)))
    >>> found.equation.values.tolist()
    [1, 2, 3, 4, 5, 6, 7, 8]
    """
    u = fields.stack_of(dataset)
    sizes = u.chunksizes.get("sample") or (1,) * u.sizes["sample"]
    blocks = [u[stop - size : stop] for stop, size in zip(np.cumsum(sizes), sizes, strict=True)]
    with reporting(progress) as report:
        if max(block.size for block in blocks) > MOST_IN_A_TASK:
            each = thread_map(_verdicts, blocks, report)
        else:
            each = compute(dask.delayed(list)([*map(dask.delayed(_verdicts), blocks)]), report)
    return _table([one for block in each for one in block], u)


def _verdicts(block: xr.DataArray) -> list[Identification]:
    return [identify(sample).without_data() for sample in block]


def _table(found: list[Identification], u: xr.DataArray) -> xr.Dataset:
    columns = {
        "status": [one.status for one in found],
        "equation": [one.equation or 0 for one in found],
        "reason": [one.reason for one in found],
        "model": [str(one.model or "") for one in found],
        "rival": [one.rival or "" for one in found],
    }
    for name in COEFFICIENTS:
        columns[name] = [one.coefficients[name] if one.coefficients else np.nan for one in found]
        for end, suffix in enumerate(("low", "high")):
            columns[f"{name}_{suffix}"] = [
                one.intervals[name][end] if one.intervals else np.nan for one in found
            ]
    labels = {
        f"true_{name}" if name in columns else name: label.variable
        for name, label in u.coords.items()
        if label.dims == ("sample",)
    }
    return xr.Dataset({name: ("sample", column) for name, column in columns.items()}, labels)
