"""What a solver library gives: a domain's nodes and its derivatives as matrices."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array


@dataclass(frozen=True)
class Space:
    """`dxx @ u` stands for `mass @ u_xx`, and so on. Only the rows of free nodes mean anything."""

    x: np.ndarray
    y: np.ndarray
    free: np.ndarray
    mass: csr_array
    dx: csr_array
    dy: csr_array
    dxx: csr_array
    dyy: csr_array
    dxy: csr_array
    # Nodal values (frame, node) → the movie (t, x, y) on the output grid, NaN outside the domain.
    sample: Callable[[np.ndarray], np.ndarray]

    @property
    def laplace(self):
        return self.dxx + self.dyy
