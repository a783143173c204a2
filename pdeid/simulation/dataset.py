"""A study as a lazy xarray Dataset."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import partial

import numpy as np
import xarray as xr

from pdeid.simulation.samples import coefficients_of, movies_of
from pdeid.simulation.study import Study, study_or
from pdeid.threads import batch_size


def make_dataset(study: Study | None = None) -> xr.Dataset:
    """u(sample, t, x, y), simulated when it is needed, with each sample's equation and coefficients.

    study: by default the paper's.

    >>> pdeid.make_dataset(pdeid.Study(samples=2)).u.shape
    (16, 500, 21, 21)
    """
    import dask.array as da

    study = study_or(study)
    count = study.samples * len(study.equations)
    shape = (study.frames, study.points, study.points)
    samples = da.arange(count, chunks=batch_size(shape))
    u = samples.map_blocks(
        partial(movies_of, study),
        new_axis=(1, 2, 3),
        chunks=(samples.chunks[0], *shape),
        meta=np.empty((0, 0, 0, 0), np.float32),
    )
    attrs = attrs_of(study)
    return xr.Dataset({"u": (("sample", "t", "x", "y"), u, attrs)}, labels_of(study) | study.coords, attrs)


def labels_of(study: Study) -> dict[str, tuple[str, np.ndarray]]:
    """The coordinates along sample."""
    samples = range(study.samples * len(study.equations))
    coefficients = [coefficients_of(study, sample) for sample in samples]
    labels = {
        "sample": np.array(samples),
        "equation": np.tile(list(study.equations), study.samples),
        **{name: np.array([each[name] for each in coefficients]) for name in coefficients[0]},
    }
    return {name: ("sample", values) for name, values in labels.items()}


def attrs_of(study: Study) -> dict[str, str]:
    """`Study(**json.loads(attrs["study"]))` gives the study back."""
    return {"study": json.dumps(asdict(study))}


def study_in(attrs: Mapping) -> Study | None:
    """The study that `attrs_of` wrote. Other data may have none, or mean something else by the word."""
    try:
        return Study(**json.loads(attrs["study"]))
    except (KeyError, TypeError, ValueError):
        return None
