"""A study's features, kept in small blocks so that a change recomputes only what it touches."""

import threading

import numpy as np
import xarray as xr

from pdeid.cache import shared
from pdeid.features.catalogue import Choice, chosen
from pdeid.features.extraction import labelled, measure_all
from pdeid.features.family import Family
from pdeid.progress import Reporting, reporting
from pdeid.simulation.dataset import attrs_of, labels_of
from pdeid.simulation.samples import movies_of
from pdeid.simulation.study import Study
from pdeid.threads import batch_size, thread_map

# The most samples of one equation that are kept together, and so computed anew if the last block grows.
BLOCK = 16


def study_features(study: Study, families: Choice = None, progress: Reporting = None) -> xr.DataArray:
    """What `extract_features(make_dataset(study), families)` gives, reusing earlier work."""
    asked, stride = chosen(families, study.further), len(study.equations)
    size = min(BLOCK, batch_size(map(len, study.coords.values())))
    blocks = [
        (
            study.bearing_on(equation),
            range(first * stride + offset, min(first + size, study.samples) * stride, stride),
        )
        for first in range(0, study.samples, size)
        for offset, equation in enumerate(study.equations.values())
    ]
    values = np.empty((study.samples * stride, sum(len(family.features) for family in asked)))
    with reporting(progress) as report:
        parts = thread_map(lambda block: _block_features(*block, asked), blocks, report)
    for (_, samples), part in zip(blocks, parts, strict=True):
        values[samples] = part
    return labelled(values, asked, labels_of(study), attrs_of(study))


# With all six families a block takes about 10 kB, so this holds 30 full studies in 60 MB.
@shared(most=6000)
def _block(study: Study, samples: range) -> tuple[dict[Family, np.ndarray], threading.Lock]:
    return {}, threading.Lock()


def _block_features(study: Study, samples: range, families: tuple[Family, ...]) -> np.ndarray:
    known, lock = _block(study, samples)
    with lock:
        missing = tuple(family for family in families if family not in known)
        if missing:
            values = measure_all(movies_of(study, np.array(samples)), study.coords, missing)
            ends = np.cumsum([len(family.features) for family in missing])
            known.update(zip(missing, np.split(values, ends[:-1], axis=1), strict=True))
        return np.hstack([known[family] for family in families])
