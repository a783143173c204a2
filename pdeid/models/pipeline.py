"""A pipeline to keep: trained on labelled movies or their features, saved, and asked about new ones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from pdeid.checks import several
from pdeid.equations import FURTHER, terms_among
from pdeid.errors import InputError
from pdeid.features import FAMILIES, extract_features
from pdeid.features.catalogue import Choice
from pdeid.fields import stack_of
from pdeid.models.familiarity import Ranges
from pdeid.models.storage import read, write
from pdeid.models.table import Table, equations_of, numbers_of
from pdeid.models.term_models import TermModels, fit_term_models
from pdeid.models.terms import predictions
from pdeid.outputs import PathLike

# Features, one movie, a stack of them along `sample`, or a list of any of these.
Samples = xr.DataArray | xr.Dataset | Sequence[xr.DataArray | xr.Dataset]


@dataclass(frozen=True)
class Pipeline:
    """Term models, and the ranges of the features that they were trained on."""

    models: TermModels
    features: dict[str, str]  # each one's family
    ranges: Ranges

    def __repr__(self) -> str:
        counts = ", ".join(f"{model} {len(names)}" for model, names in self.models.inputs.items())
        return f"<Trained term pipeline. Features per model: {counts}>"

    def predict(self, samples: Samples) -> xr.Dataset:
        """For each sample: the `predicted` equation, each term's `probability`, and whether it is `familiar`.

        A sample is familiar if it is like those trained on. If not, the probabilities mean little.

        samples: movies, or their features.

        >>> pipeline = pdeid.train(pdeid.make_dataset(pdeid.Study(samples=4)))
        >>> noise = xr.DataArray(np.random.default_rng(0).random((50, 21, 21)), dims=("t", "x", "y"))
        >>> pipeline.predict(noise).familiar.item()
        False
        """
        parts, families = _parts_of(samples), set(self.features.values())
        if (own := families - set(FAMILIES)) and not all("feature" in part.dims for part in parts):
            raise InputError(f"The family {min(own)} is your own. Pass extract_features(movies, families).")
        further = [term for term in FURTHER if f"balance_wide_{term}" in self.features]
        features = _features_of(parts, families, further)
        table = Table.of(features)
        found = predictions(self.models.probabilities(table), self.models.terms, features["sample"].values)
        names = np.array(list(self.features))
        given = np.isin(names, table.names)
        return found.assign(
            familiar=("sample", self.ranges.of_only(given).hold(table.named(names[given].tolist())))
        )

    def save(self, path: PathLike) -> None:
        """Write one JSON file, whole or not at all, which `load_pipeline` reads.

        path: the file to write. `load_pipeline` has an example.
        """
        write(path, self.models, self.features, self.ranges)


def train(
    samples: Samples, equations: Sequence[int | str] | None = None, families: Choice = "balance"
) -> Pipeline:
    """Train one model per term.

    samples: features, or movies: a stack along `sample`, or a list, whose grids may differ.
    equations: each sample's number or name; by default its coordinate `equation`.
    families: what to measure in movies. The paper's five suit only movies like its own.

    >>> movies = list(pdeid.make_dataset(pdeid.Study.varied(samples=4)).u)
    >>> pipeline = pdeid.train(movies[::8] + movies[4::8], ["diffusion"] * 4 + ["wave"] * 4)
    >>> pipeline.predict(movies[4]).predicted.item()
    5
    """
    parts = _parts_of(samples)
    labelled = [part if "feature" in part.dims else stack_of(part) for part in parts]
    if equations is None:
        numbers = np.concatenate([equations_of(part) for part in labelled])
    else:
        numbers = numbers_of(several("equations", np.asarray(equations, object), '[1, "wave"]'))
    if len(numbers) != (count := sum(part.sizes.get("sample", 1) for part in labelled)):
        raise InputError(f"There are {count} samples and {len(numbers)} equations. Give one for each.")
    terms = terms_among(numbers)
    table = Table.of(_features_of(parts, families, [term for term in terms if term in FURTHER]))
    features = dict(zip(table.names, table.families, strict=True))
    return Pipeline(fit_term_models(table, numbers, terms), features, Ranges.of(table.values, numbers))


def load_pipeline(path: PathLike) -> Pipeline:
    """The pipeline that `save` wrote. Nothing in the file is run.

    path: that file.

    >>> import pdeid, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     pdeid.train(pdeid.make_dataset(pdeid.Study(samples=2))).save(f"{folder}/pipeline.json")
    ...     pdeid.load_pipeline(f"{folder}/pipeline.json")
    <Trained term pipeline. Features per model: u_tt 1, u_t 1, damping 1, convection 1>
    """
    return Pipeline(*read(path))


def _parts_of(samples: Samples) -> list[xr.DataArray | xr.Dataset]:
    parts = list(samples) if isinstance(samples, list | tuple) else [samples]
    if not parts or not all(isinstance(part, xr.DataArray | xr.Dataset) for part in parts):
        raise InputError("Pass movies or their features, as a DataArray, a Dataset or a list of them.")
    return parts  # type: ignore[return-value]


def _features_of(parts: list, families: Choice, further: list[str]) -> xr.DataArray:
    each = [
        part if "feature" in part.dims else extract_features(part, families, further=further)
        for part in parts
    ]
    if len(each) == 1:
        return each[0]
    if len({tuple(Table.of(part).names) for part in each}) > 1:
        raise InputError("These samples have different features. Extract the same families from each.")
    bare = [
        part.drop_vars([name for name in part.coords if part[name].dims != ("feature",)]) for part in each
    ]
    return xr.concat(bare, "sample")
