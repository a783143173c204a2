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

    `features` maps each name to a sentence on what it measures. `measure` returns one row per movie and one
    column per feature. `feeds` maps a term model to the features that it gets; by default all get all.
    """

    name: str
    about: str
    features: Mapping[str, str]
    measure: Callable[[Movies], np.ndarray]
    feeds: Mapping[str, tuple[str, ...]] | None = None

    def inputs_of(self, model: str) -> tuple[str, ...]:
        return tuple(self.features) if self.feeds is None else self.feeds.get(model, ())
