"""Scattered points onto a grid, smoothly enough for second derivatives, and with holes left open."""

import numpy as np
from scipy import sparse
from scipy.interpolate import CubicSpline
from scipy.spatial import Delaunay, KDTree, QhullError

from pdeid.errors import InputError
from pdeid.readers import limits
from pdeid.readers.gridding.points import Points
from pdeid.threads import thread_map

NEIGHBOURS = 32
DEGREE = 4
# Just enough that points which nearly coincide do not amplify noise. Polynomials stay exact.
SMOOTHING = 3e-3
MOST_CELLS = 400**2


def along_line(parts: list[Points]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The values as (frame, x), and x, for points that move along a line from frame to frame."""
    densest = max(parts, key=lambda part: len(part.positions)).positions
    x = np.linspace(densest.min(), densest.max(), len(densest))
    frames = []
    for part in parts:
        order = np.argsort(part.positions[:, 0])
        for values in part.values[:, order]:
            known = np.isfinite(values)
            nodes = part.positions[order[known], 0]
            frames.append(
                CubicSpline(nodes, values[known], extrapolate=False)(x) if len(nodes) > 3 else x * np.nan
            )
    return np.array(frames), [x]


def over_plane(parts: list[Points]) -> tuple[np.ndarray, list[np.ndarray]]:
    """The values as (frame, y, x), and x and y."""
    densest = max(parts, key=lambda part: len(part.positions))
    x, y = _grid(densest)
    limits.check_decoded((sum(len(part.values) for part in parts), len(y), len(x)), 8, "Save fewer times.")
    origin = np.array([x[0], y[0]])
    cells = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2) - origin
    frames = [_frames(part.positions - origin, part.values, cells) for part in parts]
    return np.concatenate(frames).reshape(-1, len(y), len(x)), [x, y]


def _grid(part: Points) -> tuple[np.ndarray, np.ndarray]:
    """About as fine as the points are: a finer grid would only repeat them."""
    nodes = part.positions
    low, (width, height) = nodes.min(axis=0), np.ptp(nodes, axis=0)
    sample = nodes[:: len(nodes) // 2000 + 1]
    # A disc out to the sixth neighbour holds about 4.5 points' area on a mesh, and 6 at random.
    spacing = np.median(KDTree(nodes).query(sample, [7])[0]) * np.sqrt(np.pi / 5)
    spacing = max(spacing, np.sqrt(width * height / min(4 * len(nodes), MOST_CELLS)))
    nx, ny = (int(np.clip(round(side / spacing) + 1, 8, MOST_CELLS // 8)) for side in (width, height))
    return low[0] + np.linspace(0, width, nx), low[1] + np.linspace(0, height, ny)


def _frames(nodes: np.ndarray, values: np.ndarray, cells: np.ndarray) -> np.ndarray:
    try:
        mesh = Delaunay(nodes)
    except QhullError:
        raise InputError("A frame's points lie on one line, and the others' do not: leave it out.") from None
    tree = KDTree(nodes)
    triangle = mesh.find_simplex(cells, tol=1e-9)
    inside = np.flatnonzero((triangle >= 0) & _solid(mesh, tree)[triangle])
    nearest = tree.query(cells[inside])[1]
    frames = np.full((len(values), len(cells)), np.nan, np.result_type(values, float))

    known = np.isfinite(values).any(axis=0)
    if known.sum() < NEIGHBOURS:
        raise InputError(f"A frame has {known.sum()} scattered values, and needs at least {NEIGHBOURS}.")
    inside, nearest = inside[known[nearest]], nearest[known[nearest]]
    weights = _weights(nodes, known, cells[inside])

    frames[:, inside] = (weights @ values.T).T
    # A value that is missing in one frame would spoil every cell near it: those are done again without it.
    for frame, row in zip(frames, values, strict=True):
        spoilt = inside[np.isnan(frame[inside]) & np.isfinite(row[nearest])]
        if len(spoilt) and np.isfinite(row).sum() >= NEIGHBOURS:
            again = _weights(nodes, np.isfinite(row), cells[spoilt])
            frame[spoilt] = np.where(_sound(again), again @ row, np.nan)
    linear = inside[~_sound(weights)]
    frames[:, linear] = _linear(mesh, triangle[linear], cells[linear], values)
    return frames


def _solid(mesh: Delaunay, tree: KDTree) -> np.ndarray:
    """Which triangles are part of the domain.

    A triangle's circumcircle holds no point. Across a hole or a bay it is far wider, for the spacing of the
    points at its corners, than the circles of this set of points otherwise are.
    """
    a, b, c = mesh.points[mesh.simplices].transpose(1, 0, 2)
    area = abs((b - a)[:, 0] * (c - a)[:, 1] - (b - a)[:, 1] * (c - a)[:, 0]) / 2
    sides = np.linalg.norm([b - a, c - b, a - c], axis=2)
    spacing = tree.query(mesh.points, range(2, 6))[0].mean(axis=1)[mesh.simplices].mean(axis=1)
    with np.errstate(divide="ignore"):
        width = np.log(sides.prod(axis=0) / (4 * area) / spacing)
    low, usual, high = np.quantile(width[np.isfinite(width)], [0.16, 0.5, 0.84])
    return width <= usual + max(np.log(1.6), 4 * min(usual - low, high - usual))


def _weights(nodes: np.ndarray, known: np.ndarray, cells: np.ndarray) -> sparse.csr_array:
    """(cell, node): polyharmonic splines with quartic polynomials through each cell's nearest known nodes."""
    usable = np.flatnonzero(known)
    distance, near = KDTree(nodes[usable]).query(cells, NEIGHBOURS)
    near = usable[near]

    def solve(batch: slice) -> np.ndarray:
        return _stencils((nodes[near[batch]] - cells[batch, None]) / distance[batch, -1, None, None])

    batches = thread_map(solve, [slice(start, start + 256) for start in range(0, len(cells), 256)])
    rows = np.arange(len(cells) + 1) * NEIGHBOURS
    entries = np.concatenate([*batches, np.empty((0, NEIGHBOURS))]).ravel()
    return sparse.csr_array((entries, near.ravel(), rows), shape=(len(cells), len(nodes)))


def _sound(weights: sparse.csr_array) -> np.ndarray:
    """Where the neighbours lie on a few lines, or all to one side, weights are wild or miss a constant."""
    return (abs(weights).sum(axis=1) < 20) & (abs(weights.sum(axis=1) - 1) < 1e-6)


def _stencils(offsets: np.ndarray) -> np.ndarray:
    """The weights that give the value at the origin from points at these (cell, neighbour, 2) offsets."""
    x, y = offsets[..., 0], offsets[..., 1]
    powers = np.stack([x**i * y**j for i in range(DEGREE + 1) for j in range(DEGREE + 1 - i)], axis=-1)
    n, size = NEIGHBOURS, NEIGHBOURS + powers.shape[-1]
    squared = (x[:, :, None] - x[:, None]) ** 2 + (y[:, :, None] - y[:, None]) ** 2
    system = np.zeros((len(x), size, size))
    system[:, :n, :n] = squared * np.sqrt(squared)
    system[:, :n, n:], system[:, n:, :n] = powers, powers.transpose(0, 2, 1)
    # The second number keeps the system solvable where the points lie on too few lines to fix a quartic.
    system += np.diag(np.where(np.arange(size) < n, SMOOTHING, -1e-10))
    target = np.zeros((len(x), size, 1))
    target[:, :n, 0], target[:, n] = np.hypot(x, y) ** 3, 1
    return np.linalg.solve(system, target)[:, :n, 0]


def _linear(mesh: Delaunay, triangles: np.ndarray, cells: np.ndarray, values: np.ndarray) -> np.ndarray:
    transform = mesh.transform[triangles]
    shares = np.einsum("cij,cj->ci", transform[:, :2], cells - transform[:, 2])
    shares = np.column_stack([shares, 1 - shares.sum(axis=1)])
    return np.einsum("fck,ck->fc", values[:, mesh.simplices[triangles]], shares)
