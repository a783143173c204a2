"""The settled field: c∇²u = B·∇u, and any further terms."""

import numpy as np
from scipy.sparse import csc_array
from scipy.sparse.linalg import splu

from pdeid.errors import InputError
from pdeid.simulation.problem import Problem


def settle(problem: Problem) -> np.ndarray:
    free, start = problem.free.ravel(), problem.start.ravel()
    if free.all():
        raise InputError("With every side insulated, any constant is a steady field. Hold a side at a value.")
    count = int(free.sum())
    unknown = np.cumsum(free) - 1
    # Reflection makes the node inside an insulated border stand for the one beyond it.
    node = np.pad(np.arange(free.size).reshape(problem.free.shape), 1, mode="reflect")
    shifted = [node[:-2, 1:-1], node[2:, 1:-1], node[1:-1, :-2], node[1:-1, 2:]]
    weight, centre = np.repeat(problem.weights, count), sum(problem.weights) + problem.decay
    if (diagonals := problem.diagonals) is not None:
        shifted += [node[:-2, :-2], node[:-2, 2:], node[2:, :-2], node[2:, 2:]]
        weight = np.concatenate([weight, diagonals[:, problem.free].ravel()])
    weight = weight / centre
    neighbour = np.concatenate([each[problem.free] for each in shifted])
    own = np.arange(count)
    row = np.tile(own, len(shifted))
    coupled = free[neighbour]

    corners = 0 if diagonals is None else diagonals[:, problem.free].sum(axis=0) / centre
    entries = np.concatenate([np.ones(count) + corners, -weight[coupled]])
    places = np.concatenate([own, row[coupled]]), np.concatenate([own, unknown[neighbour[coupled]]])
    pull_of_held = np.bincount(row, np.where(coupled, 0, weight * start[neighbour]), minlength=count)
    # The matrix has a heavy diagonal and a symmetric pattern, so it needs no pivoting.
    factors = splu(
        csc_array((entries, places), shape=(count, count)),
        permc_spec="MMD_AT_PLUS_A",
        diag_pivot_thresh=0,
        panel_size=2,
    )
    u = start.astype(float)
    u[free] = factors.solve(pull_of_held)
    return u.reshape(problem.free.shape)
