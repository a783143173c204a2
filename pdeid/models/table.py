"""Features as the models read them. A table has no labels, so none can reach a prediction."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from pdeid.equations import ALL_EQUATIONS
from pdeid.errors import InputError

_NUMBERS: dict[object, int] = {
    label: number for number, equation in ALL_EQUATIONS.items() for label in (number, equation.name)
}


@dataclass(frozen=True)
class Table:
    values: np.ndarray  # (sample, feature)
    names: np.ndarray
    families: np.ndarray
    feeds: np.ndarray  # for each feature, the names of its term models with spaces between

    @classmethod
    def of(cls, features: xr.DataArray | xr.Dataset) -> "Table":
        if not isinstance(features, xr.DataArray) or not {"feature", "family", "feeds"} <= set(
            features.coords
        ):
            raise InputError("The XGBoost models take features. Pass pdeid.extract_features(dataset).")
        if set(features.dims) != {"sample", "feature"} or not features.size:
            raise InputError(
                "Features need the axes sample and feature, neither empty. "
                "Select with lists, as in features.isel(sample=[0])."
            )
        values = features.transpose("sample", "feature").values
        if (np.abs(values) > np.finfo(np.float32).max).any():
            raise InputError("A feature is infinite or beyond 1e38. Make its family return bounded values.")
        names, families, feeds = (
            features[name].values.astype(object) for name in ("feature", "family", "feeds")
        )
        return cls(values.astype(np.float32), names, families, feeds)

    def columns_of(self, model: str) -> np.ndarray:
        """The features that feed a term model; if its own families are all off, those that are on."""
        own = np.flatnonzero([model in feeds.split() for feeds in self.feeds])
        return own if own.size else np.arange(self.names.size)

    def named(self, names: Sequence[str]) -> np.ndarray:
        column = {name: index for index, name in enumerate(self.names)}
        if missing := [name for name in names if name not in column]:
            raise InputError(
                f"The feature {missing[0]} is missing. Extract the families used in training, "
                "or pass the movies themselves."
            )
        return self.values[:, [column[name] for name in names]]

    def rows(self, which: np.ndarray) -> "Table":
        return Table(self.values[which], self.names, self.families, self.feeds)

    def columns(self, which: np.ndarray) -> "Table":
        return Table(self.values[:, which], self.names[which], self.families[which], self.feeds[which])


def equations_of(samples: xr.DataArray | xr.Dataset) -> np.ndarray:
    """The true equation of each sample, which is labelled with its number or its name."""
    known = samples.variables if isinstance(samples, xr.Dataset) else getattr(samples, "coords", ())
    if "equation" not in known or samples["equation"].dims != ("sample",):
        raise InputError("Training needs each sample's equation, as the coordinate `equation` along sample.")
    return numbers_of(samples["equation"].values.tolist())


def numbers_of(labels: Sequence[object]) -> np.ndarray:
    for label in labels:
        if isinstance(label, bool) or not isinstance(label, Hashable) or label not in _NUMBERS:
            raise InputError(
                f"An equation is labelled with its number, 1 to {len(ALL_EQUATIONS)}, or its name, "
                f"such as 'damped wave' or 'diffusion, decay', not {label!r:.80}."
            )
    return np.array([_NUMBERS[label] for label in labels], int)
