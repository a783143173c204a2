"""Dead pixels, filled in so that they do not cost every bump that touches them."""

from collections.abc import Sequence

import numpy as np


def filled(values: np.ndarray, space: Sequence[np.ndarray], boldly: bool = False) -> np.ndarray:
    """A copy of `values` (t, *space) with lone gaps bridged by a cubic through two points on each side.

    `boldly` also bridges any gap up to three points wide along any one axis, such as a dead row.
    """
    missing = np.isnan(values)
    # A mask that stays the same in every frame needs its neighbours found only once.
    static = (missing == missing[0]).all()
    gaps = missing[:1] if static else missing
    place = np.nonzero(gaps)
    bridges = [_bridge(gaps, place, axis, points, 4 if boldly else 2) for axis, points in enumerate(space, 1)]
    count = sum(found.astype(int) for _, _, found in bridges)
    short = count >= (1 if boldly else len(space))

    index = [along[short, None] for along in place]
    index[0] = np.arange(len(values))[:, None, None] if static else index[0]
    total = sum(
        np.nan_to_num(values[(*index[:axis], near[short], *index[axis + 1 :])] * weights[short]).sum(axis=-1)
        for axis, (near, weights, _) in enumerate(bridges, 1)
    )
    values = values.copy()
    values[tuple(along[..., 0] for along in index)] = total / np.asarray(count)[short]
    return values


def _bridge(
    gaps: np.ndarray, place: tuple[np.ndarray, ...], axis: int, points: np.ndarray, reach: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each gap: four valid neighbours along an axis, their Lagrange weights, and whether they exist."""
    here = place[axis]
    near = np.zeros((len(here), 4), int)
    found = np.ones(len(here), bool)
    for side, step in ((0, -1), (2, 1)):
        count = np.zeros(len(here), int)
        for distance in range(1, reach + 1):
            there = here + step * distance
            index = (*place[:axis], there.clip(0, len(points) - 1), *place[axis + 1 :])
            take = np.flatnonzero((there == index[axis]) & ~gaps[index] & (count < 2))
            near[take, side + count[take]] = there[take]
            count[take] += 1
        found &= count == 2
    found &= near[:, 2] - near[:, 0] <= reach

    nodes = points[near[found]] - points[here[found], None]
    weights = np.zeros(near.shape)
    spans = (nodes[:, None, :] - nodes[:, :, None] + np.eye(4)).prod(axis=2)
    weights[found] = nodes.prod(axis=1, keepdims=True) / nodes / spans
    return near, weights, found
