"""How much of the balance each term carries: its root mean square over that of the largest term."""

import numpy as np
from scipy.ndimage import binary_erosion, correlate1d

FIRST, SECOND = np.array([1, -8, 0, 8, -1]) / 12, np.array([-1, 16, -30, 16, -1]) / 12


def term_shares(problem, movie):
    """The present terms' shares and, as "rival", that of what they leave unbalanced."""
    stride = max(1, min(problem.points) // 32)  # Wider than the kinks between elements.
    u = movie[:, ::stride, ::stride]
    steps = problem.duration / (problem.frames - 1), *(axis[stride] - axis[0] for axis in problem.grid)

    def derivative(axis, order):
        stencil = FIRST if order == 1 else SECOND
        return correlate1d(u, stencil, axis, mode="constant", cval=np.nan) / steps[axis] ** order

    u_xx, u_yy = derivative(1, 2), derivative(2, 2)
    terms = {"diffusion": -u_xx - u_yy}
    if problem.e:
        terms["u_tt"] = derivative(0, 2)
    if problem.d:
        terms["u_t"] = problem.d * derivative(0, 1)
    if problem.bx or problem.by:
        terms["convection"] = problem.bx * derivative(1, 1) + problem.by * derivative(2, 1)
    left = sum(terms.values())
    # Differences mean nothing at the singularities of an inner corner, or where held meets insulated.
    counted = np.isfinite(left) & binary_erosion(np.isfinite(u[0]), np.ones((7, 7)))

    def size(term):
        return float(np.sqrt(np.mean(term[counted] ** 2)))

    # In a steady field ∇²u is itself a balance, of u_xx against u_yy.
    largest = max(map(size, [*terms.values(), u_xx, u_yy]))
    if problem.scheme == "steady":
        del terms["diffusion"]
    if problem.rival and problem.rival != "opposite signs":
        terms["rival"] = left
    return {name: size(term) / largest for name, term in terms.items()}
