"""Decay and anisotropy beside scikit-fem, whose natural boundary condition stops the whole flux."""

from dataclasses import replace

import numpy as np
import pytest
import skfem
from scipy.sparse.linalg import splu
from skfem.helpers import dot, mul
from skfem.models.poisson import mass

import pdeid
from pdeid import Study
from pdeid.equations import ALL_EQUATIONS, FURTHER, Coefficients
from pdeid.equations.further import factors_of
from pdeid.simulation.solver import solve
from pdeid.simulation.square import pose


def hill(x, y):
    return np.exp(-((x - 0.5) ** 2 + (y - 0.55) ** 2) / 0.06) * (np.sin(np.pi * x) * np.sin(np.pi * y)) ** 2


@pytest.mark.parametrize("equation", [ALL_EQUATIONS[n] for n in (9, 17, 21, 26, 27, 28, 32)], ids=str)
def test_within_one_percent_of_scikit_fem(equation):
    drawn = {"e": 1, "d": 2, "c": 1.5, "bx": 3, "by": -2, "k": 20, "axx": 0.4, "axy": -0.7}
    values = {name: value * (name in equation.coefficients) for name, value in drawn.items()}
    e, d, c, bx, by, k, axx, axy = values.values()
    times = np.linspace(0, 0.8 if e else 0.1, 101)
    fine = np.linspace(0, 1, 81)
    sides = {
        "left": lambda t, s: np.sin(np.pi * s) ** 2 * equation.steady,
        "right": "insulated",
        "top": "insulated",
    }
    problem = pose(Coefficients(e, d, c, bx, by), hill(fine[:, None], fine), sides, times[:1])
    ours = solve(replace(problem, further=factors_of(FURTHER, values)), times, stride=4).reshape(
        len(times), -1
    )

    side, tensor = fine[::4], np.array([[c + axx, axy], [axy, c - axx]])[..., None, None]
    basis = skfem.Basis(skfem.MeshQuad.init_tensor(side, side), skfem.ElementQuad2())
    form = skfem.BilinearForm(
        lambda u, v, _: dot(mul(tensor, u.grad), v.grad) + (bx * u.grad[0] + by * u.grad[1] + k * u) * v
    )
    stiffness, held = form.assemble(basis), basis.get_dofs(lambda x: x[0] * x[1] == 0).all()
    probe = basis.probes(np.reshape(np.meshgrid(side, side, indexing="ij"), (2, -1)))
    x, y = basis.doflocs
    if equation.steady:
        theirs = probe @ skfem.solve(*skfem.condense(stiffness, x=(x == 0) * np.sin(np.pi * y) ** 2, D=held))
    else:
        free, step = basis.complement_dofs(held), times[1] / 4
        m, stiffness = (matrix[free][:, free] for matrix in (mass.assemble(basis), stiffness))
        factors = splu(((2 * e / step + d) * m + step / 2 * stiffness).tocsc())
        u, v, frames = hill(x, y)[free], np.zeros(free.size), []
        for _ in range(4 * len(times)):
            frames.append(u)
            mean_v = factors.solve(2 * e / step * (m @ v) - stiffness @ u)
            u, v = u + step * mean_v, 2 * mean_v - v
        theirs = (probe.tocsc()[:, free] @ np.transpose(frames[::4])).T
    assert np.abs(ours - theirs).max() < 0.01 * np.abs(theirs).max()


def test_a_wide_sample_solves_the_equation_on_its_label():
    one = pdeid.make_dataset(Study.wide(samples=1, noise=0, points=41, frames=100)).isel(sample=25)
    text = "u_t = c*lap(u) + axx*(u_xx - u_yy) + 2*axy*u_xy - bx*u_x - by*u_y - k*(u - u0)"
    fitted = pdeid.fit(one.u.reset_coords(drop=True).compute(), text).parameters
    for name in ("c", "axx", "axy", "bx", "by", "k"):
        assert fitted[name] == pytest.approx(float(one[name]), rel=0.05, abs=0.02 * float(one.c))


def test_the_wide_study_draws_from_its_ranges():
    table = pdeid.make_dataset(Study.wide()).drop_dims(["t", "x", "y"]).to_dataframe()
    split = np.hypot(table.axx, table.axy) / table.c
    for drawn, has, ends in [
        (table.k / table.c, (table.equation - 1) // 8 % 2 == 1, (10, 100)),
        (2 * split / (1 - split), table.equation > 16, (0.5, 3)),  # The diffusivities' ratio, less one.
    ]:
        assert (drawn[has].min(), drawn[has].max()) == pytest.approx(ends, rel=0.01)
        assert not drawn[~has].any()
