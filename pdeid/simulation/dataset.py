"""A study as a lazy xarray Dataset."""

import json
from dataclasses import asdict
from functools import partial

import numpy as np
import xarray as xr

from pdeid.equations import COEFFICIENTS, EQUATIONS
from pdeid.simulation.samples import coefficients_of, equation_of, movies_of
from pdeid.simulation.study import Study, study_or

# About 16 default movies: small enough to stay in the processor's cache, large enough to hide Dask's cost.
_CHUNK_VALUES = 3_600_000


def make_dataset(study: Study | None = None) -> xr.Dataset:
    """u(sample, t, x, y), simulated when it is needed, with each sample's equation and coefficients."""
    import dask.array as da

    study = study_or(study)
    count = study.samples * len(EQUATIONS)
    shape = (study.frames, study.points, study.points)
    samples = da.arange(count, chunks=max(1, _CHUNK_VALUES // int(np.prod(shape))))
    u = samples.map_blocks(
        partial(movies_of, study),
        new_axis=(1, 2, 3),
        chunks=(samples.chunks[0], *shape),
        meta=np.empty((0, 0, 0, 0), np.float32),
    )
    return xr.Dataset(
        {"u": (("sample", "t", "x", "y"), u)}, coords=labels_of(study) | study.coords, attrs=attrs_of(study)
    )


def labels_of(study: Study) -> dict[str, tuple[str, np.ndarray]]:
    """The coordinates along sample."""
    samples = range(study.samples * len(EQUATIONS))
    coefficients = np.array([coefficients_of(study, sample) for sample in samples])
    labels = {
        "sample": np.array(samples),
        "equation": np.array([equation_of(sample).number for sample in samples]),
        **dict(zip(COEFFICIENTS, coefficients.T, strict=True)),
    }
    return {name: ("sample", values) for name, values in labels.items()}


def attrs_of(study: Study) -> dict[str, str]:
    """`Study(**json.loads(attrs["study"]))` gives the study back."""
    return {"study": json.dumps(asdict(study))}
