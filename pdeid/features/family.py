"""What a feature family is, and the batch of movies that it reads."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeVar

import numpy as np

from pdeid.equations import FURTHER

Value = TypeVar("Value")

# The pipeline's models: u_tt present? u_t, given no u_tt? u_t, given u_tt? B·∇u? Each further term?
TERM_MODELS = ("u_tt", "u_t", "damping", "convection", *FURTHER)


@dataclass(frozen=True)
class Movies:
    """A few movies on one grid, with ascending float coordinates.

    `values` is C-ordered float32 of shape (sample, t, x, y), of a size and offset that float32 carries well.
    NaN marks a point with no data. Families must not write to it.
    """

    values: np.ndarray
    t: np.ndarray
    x: np.ndarray
    y: np.ndarray
    _shared: dict[Callable, Any] = field(default_factory=dict, repr=False)

    def shared(self, step: Callable[["Movies"], Value]) -> Value:
        """`step(self)`, computed once however many families ask for it."""
        if step not in self._shared:
            self._shared[step] = step(self)
        return self._shared[step]


@dataclass(frozen=True, eq=False)
class Family:
    """A group of features.

    name, about: what it is called, and a sentence on it.
    features: each one's name, and a sentence on what it measures.
    measure: from a batch of `Movies` to one row per movie and one column per feature.
    feeds: for each term model, the features that it gets. By default all get all.

    >>> from pdeid.features import Family
    >>> def spread(movies):
    ...     return np.nanstd(movies.values[:, -1], axis=(1, 2))[:, None]
    >>> ending = Family("ending", "The last frame.", {"spread": "Its standard deviation."}, spread)
    >>> pdeid.extract_features(pdeid.make_dataset(pdeid.Study(samples=1, frames=20)), ending).shape
    (8, 1)
    """

    name: str
    about: str
    features: Mapping[str, str]
    measure: Callable[[Movies], np.ndarray]
    feeds: Mapping[str, tuple[str, ...]] | None = None

    def inputs_of(self, model: str) -> tuple[str, ...]:
        return tuple(self.features) if self.feeds is None else self.feeds.get(model, ())
