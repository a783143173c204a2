"""An equation's coefficients, read by the library's slots and groups."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pdeid.inference.catalogue import Catalogue, Choice
from pdeid.inference.solution import Solution


@dataclass(frozen=True, eq=False)
class Balance:
    """`own` and `spread`, a root of its covariance, are over the terms, under `solution`'s weights."""

    catalogue: Catalogue
    choice: Choice
    solution: Solution
    own: np.ndarray
    spread: np.ndarray

    @cached_property
    def parts(self) -> np.ndarray:
        """Each slot's coefficient, times the size of its column."""
        return self._coordinates @ self.own

    def numbers(self, lead: str | None = None) -> dict[str, tuple[float, float]]:
        """Each slot's parameter and its standard error, over that of this name, or else the first."""
        names = [self.catalogue.slots[column].name for column in self._columns]
        held, scales = names.index(lead) if lead else 0, self._sizes * self.catalogue.scales[self._columns]
        values, errors = (
            self.parts / self.parts[held],
            np.linalg.norm(self._spread_beside(held) / self.parts[held], axis=1),
        )
        each = zip(names, values.tolist(), errors.tolist(), (scales[held] / scales).tolist(), strict=True)
        return {name: (value * factor, error * factor) for name, value, error, factor in each}

    def of(self, keys: Iterable[str]) -> np.ndarray:
        """The coefficients over the terms, of these groups alone."""
        own = self._within(*keys)
        return self.catalogue.span[:, self._columns][:, own] @ (self.parts / self._sizes)[own]

    def size(self, key: str) -> float:
        """A group's part in the balance. Terms that cancel within it, as for Laplace, still count."""
        whole = np.sqrt(self.solution.signal_in(self.of([key])))
        return float(max(whole, np.abs(self.parts[self._within(key)]).max()))

    def error(self, key: str) -> float:
        """The standard error of that."""
        return float(np.linalg.norm(self._spread_of(key), 2))

    def significance(self, key: str) -> float:
        """Wald's χ²."""
        root = self._spread_of(key)
        errors = np.linalg.norm(root, axis=1) + 1e-300
        whitened = np.linalg.lstsq(root / errors[:, None], self.parts[self._within(key)] / errors)[0]
        return float(whitened @ whitened)

    def moved(self, key: str, share: float) -> np.ndarray:
        """The coefficients, moved the way that the data fix least until a group has this share."""
        held = self._largest_beside(key)
        root = self._spread_beside(held)
        way = root @ np.linalg.svd(root[self._within(key)])[2][0]
        slot = np.argmax(np.abs(way) * self._within(key))
        wanted = share * abs(self.parts[held]) * np.sign(self.parts[1 if slot == 0 else 0])
        parts = self.parts + way * (wanted - self.parts[slot]) / way[slot]
        return self.catalogue.span[:, self._columns] @ (parts / self._sizes)

    def _spread_of(self, key: str) -> np.ndarray:
        return self._spread_beside(self._largest_beside(key))[self._within(key)]

    def _largest_beside(self, key: str) -> int:
        return int(np.argmax(np.where(self._within(key), -1, np.abs(self.parts))))

    def _spread_beside(self, held: int) -> np.ndarray:
        """Of the `parts`, while one is held. A change of scale is no change of equation."""
        root = self._coordinates @ self.spread
        return root - np.outer(self.parts, root[held] / self.parts[held])

    def _within(self, *keys: str) -> np.ndarray:
        own = self.catalogue.columns(keys)
        return np.array([column in own for column in self._columns])

    @cached_property
    def _columns(self) -> list[int]:
        return self.catalogue.columns(self.choice)

    @cached_property
    def _sizes(self) -> np.ndarray:
        return np.abs(self.catalogue.span[:, self._columns].T * self.solution.sizes).max(axis=1) + 1e-300

    @cached_property
    def _coordinates(self) -> np.ndarray:
        sized = self.catalogue.span[:, self._columns] * self.solution.sizes[:, None] / self._sizes
        return np.linalg.pinv(sized, rtol=1e-14) * self.solution.sizes
