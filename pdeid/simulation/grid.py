"""An even grid in one to three axes, and its derivatives as sparse matrices.

Each is a series in the three-point differences δ² and μδ. These alone know the edges, so a wide stencil sees
the field mirrored at a wall or a hole just as the narrow one does.
"""

from dataclasses import dataclass, field
from functools import cached_property, reduce
from operator import matmul

import numpy as np
from scipy import ndimage, sparse

from pdeid.equations.modes import HELD, INSULATED, PERIODIC, WALL
from pdeid.fields import is_even

# The weights of 1, δ², δ⁴, … in each derivative. An odd one has a factor μδ besides.
_SERIES = {
    1: (1, -1 / 6, 1 / 30, -1 / 140),
    2: (0, 1, -1 / 12, 1 / 90, -1 / 560),
    3: (0, 1, -1 / 4, 7 / 120),
    4: (0, 0, 1, -1 / 6, 7 / 240),
}


@dataclass(frozen=True, eq=False)
class Grid:
    nodes: dict[str, np.ndarray]
    inside: np.ndarray
    edges: str
    reach: int  # A stencil takes this many nodes on each side, from 1 to 4, and its order is twice that.
    _matrices: dict[str, sparse.csr_array] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def steps(self) -> dict[str, float]:
        return {axis: float(np.ptp(along)) / (len(along) - 1) for axis, along in self.nodes.items()}

    @cached_property
    def positions(self) -> dict[str, np.ndarray]:
        """Those of every node, flattened."""
        meshes = np.meshgrid(*self.nodes.values(), indexing="ij")
        return {axis: mesh.ravel() for axis, mesh in zip(self.nodes, meshes, strict=True)}

    def deeper_than(self, rim: int) -> np.ndarray:
        """The nodes that are left without a rim of this width, along the edges and around the holes."""
        return ndimage.minimum_filter(self.inside, 2 * rim + 1, mode="constant")

    def near(self, region: np.ndarray) -> np.ndarray:
        """The nodes that a stencil reaches from a region."""
        return ndimage.maximum_filter(region, 2 * self.reach + 1)

    def matrix(self, axes: str) -> sparse.csr_array:
        """The derivative along each letter of `axes` in turn."""
        if axes not in self._matrices:
            if len(set(axes)) == 1:
                self._matrices[axes] = self._along(axes[0], len(axes)) / self.steps[axes[0]] ** len(axes)
            else:
                factors = [self.matrix(axis * axes.count(axis)) for axis in sorted(set(axes))]
                # Beside a hole they do not commute, and only the mean of both orders is stable.
                self._matrices[axes] = (reduce(matmul, factors) + reduce(matmul, factors[::-1])) / 2
        return self._matrices[axes]

    def ripples(self, axis: str) -> sparse.csr_array:
        """Keeps the grid's shortest wave whole, and next to nothing of a resolved one."""
        return sparse.linalg.matrix_power(self._differences(axis)[1] / -4, self.reach)

    def _along(self, axis: str, order: int) -> sparse.csr_array:
        if order not in _SERIES:
            return self._along(axis, order - 2) @ self._along(axis, 2)
        first, second = self._differences(axis)
        one = sparse.eye_array(self.inside.size, format="csr")
        weights = _SERIES[order][: self.reach + 1 - order % 2]
        series = reduce(lambda higher, weight: higher @ second + weight * one, weights[::-1], 0 * one)
        if order == 3:  # This order alone would feed energy in at one edge.
            return (first @ series + series @ first) / 2
        return first @ series if order % 2 else series

    def _differences(self, axis: str) -> tuple[sparse.csr_array, sparse.csr_array]:
        """μδ and δ². At a held edge both vanish, as the field is continued oddly about its value there."""
        along = list(self.nodes).index(axis)
        own = np.arange(self.inside.size).reshape(self.inside.shape)
        before, after = np.roll(own, 1, along), np.roll(own, -1, along)
        if self.edges != PERIODIC:
            for neighbour, end, mirror in ((before, 0, 1), (after, -1, -2)):
                np.moveaxis(neighbour, along, 0)[end] = own.take(
                    mirror if self.edges == INSULATED else end, along
                )
        before, after = (np.where(self.inside & self.inside.flat[one], one, own) for one in (before, after))
        if self.edges == HELD:
            ends = (before == own) | (after == own)
            before, after = np.where(ends, own, before), np.where(ends, own, after)
        back, stay, forth = (
            sparse.csr_array((np.ones(own.size), one.ravel(), np.arange(own.size + 1)), shape=(own.size,) * 2)
            for one in (before, own, after)
        )
        return (forth - back) / 2, forth + back - 2 * stay


def even_nodes(points: np.ndarray, factor: int = 1, edges: str = HELD) -> np.ndarray:
    """Evenly spaced over the same domain, and `factor` times as close as the points are at their closest."""
    gaps = len(points) - 1
    count = gaps if is_even(points) else min(round(np.ptp(points) / np.diff(points).min()), 4 * gaps)
    step = np.ptp(points) / count
    if edges not in (PERIODIC, WALL):
        return np.linspace(points[0], points[-1], count * factor + 1)
    shift = (1 - factor) / 2 if edges == WALL else 0
    return points[0] + (np.arange((count + 1) * factor) + shift) * step / factor
