"""`extract_features`: movies in, a labelled table out."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from pdeid import fields
from pdeid.equations.further import FURTHER, checked_further
from pdeid.errors import InputError
from pdeid.features.catalogue import Choice, chosen
from pdeid.features.family import TERM_MODELS, Family, Movies
from pdeid.features.scaling import unit_range
from pdeid.progress import Reporting, reporting
from pdeid.simulation.dataset import study_in
from pdeid.threads import batch_size, compute, thread_map


def extract_features(
    dataset: xr.Dataset | xr.DataArray,
    families: Choice = None,
    progress: Reporting = None,
    further: Sequence[str] | None = None,
) -> xr.DataArray:
    """The features (sample, feature) of a Dataset's `u`, of a stack of movies, or of one movie.

    dataset: a lazy one is read a chunk at a time, on the Dask cluster if one is active.
    families: names or `Family` objects, by default the paper's five.
    progress: True for a bar, or a function of the share done.
    further: the terms that `balance` weighs beside the paper's. By default they are those of the dataset's
        study, and for movies of no study all that a study can have: "decay" and "anisotropy".

    >>> pdeid.extract_features(pdeid.make_dataset(pdeid.Study(samples=1)), ["motion", "symmetry"]).shape
    (8, 5)
    """
    u = fields.stack_of(dataset)
    if further is None:
        further = study.further if (study := study_in(dataset.attrs)) else tuple(FURTHER)
    asked = chosen(families, checked_further(further))
    measure = partial(measure_all, coords=_coords(u), families=asked)
    with reporting(progress) as report:
        if u.chunks:
            blocks = u.data.rechunk({1: -1, 2: -1, 3: -1})
            shape = (blocks.chunks[0], sum(len(family.features) for family in asked))
            rows = blocks.map_blocks(measure, drop_axis=(2, 3), chunks=shape, meta=np.empty((0, 0)))
            values = compute(rows, report)
        else:
            parts = thread_map(lambda batch: measure(u.variable[batch].values), _batches(u.shape), report)
            values = np.concatenate(parts)
    labels = {name: coord.variable for name, coord in u.coords.items() if coord.dims == ("sample",)}
    return labelled(
        values, asked, labels, {key: value for key, value in dataset.attrs.items() if key == "study"}
    )


def movies_in(u: xr.Dataset | xr.DataArray) -> Movies:
    """One field, or a few, as the families read them."""
    u = fields.stack_of(u)
    return Movies(unit_range(u.values), **_coords(u))


def measure_all(
    values: np.ndarray, coords: Mapping[str, np.ndarray], families: tuple[Family, ...]
) -> np.ndarray:
    """The families' features of the movies (sample, t, x, y), side by side."""
    batches = (Movies(unit_range(values[batch]), **coords) for batch in _batches(values.shape))  # type: ignore[arg-type]
    return np.vstack([np.hstack([_measured(family, movies) for family in families]) for movies in batches])


def labelled(
    values: np.ndarray, families: tuple[Family, ...], labels: Mapping, attrs: Mapping
) -> xr.DataArray:
    """All that the models need travels as coordinates, so it survives selection and a trip through a file."""
    columns = [
        (
            f"{family.name}_{name}",
            family.name,
            about,
            " ".join(model for model in TERM_MODELS if name in family.inputs_of(model)),
        )
        for family in families
        for name, about in family.features.items()
    ]
    coords: dict[str, Any] = {
        name: ("feature", np.array(column, dtype=object))
        for name, column in zip(
            ("feature", "family", "about", "feeds"), zip(*columns, strict=True), strict=True
        )
    }
    return xr.DataArray(values, coords | dict(labels), ("sample", "feature"), name="features", attrs=attrs)


def _measured(family: Family, movies: Movies) -> np.ndarray:
    rows, wanted = np.asarray(family.measure(movies), float), (len(movies.values), len(family.features))
    if rows.shape != wanted and (*rows.shape, 1) != wanted:
        raise InputError(
            f"The family {family.name} returned shape {rows.shape}. "
            f"It must return one row per movie and one column per feature: {wanted}."
        )
    return rows.reshape(wanted)


def _coords(u: xr.DataArray) -> dict[str, Any]:
    return {axis: fields.coordinate(u, axis) for axis in fields.MOVIE_AXES}


def _batches(shape: tuple[int, ...]) -> list[slice]:
    size = batch_size(shape[1:])
    return [slice(first, first + size) for first in range(0, shape[0], size)]
