"""The generator is the yardstick, so it is checked against closed forms and against py-pde's own solver."""

from dataclasses import replace
from itertools import islice

import numpy as np
import pytest

from testbed.reference import CAMERAS, blurred, make_case, noisy, saturated
from testbed.reference.problems import draw_problem
from testbed.reference.schemes import ORDERS, System, march, settle
from testbed.reference.solutions import discretise, solve


def small_space(library, shape="rectangle"):
    problem = draw_problem(np.random.default_rng(0), 1, None, library, shape)
    problem = replace(problem, height=1.0, points=(32, 32), edges=("held",) * 4, order=3, cells=16)
    problem = replace(problem, order=2, refinement=1) if library == "py-pde" else problem
    return discretise(problem), *np.meshgrid(*problem.grid, indexing="ij")


def system_of(space, e, d, bx, held):
    stiffness = bx * space.dx - space.laplace
    return System(e, d, space.mass, stiffness, space.free, lambda t: held, np.zeros_like)


@pytest.mark.parametrize("shape", ["rectangle", "disc", "L"])
def test_steady_convection_matches_an_exponential(shape):
    space, x, _ = small_space("scikit-fem", shape)
    movie = space.sample(settle(system_of(space, 0, 0, 3, np.exp(3 * space.x[~space.free])))[None])
    assert np.nanmax(abs(movie[0] / np.exp(3 * x) - 1)) < 1e-3
    assert np.isfinite(movie).mean() == pytest.approx({"rectangle": 1, "disc": 0.77, "L": 0.75}[shape], 0.02)


@pytest.mark.parametrize("library", ["py-pde", "scikit-fem"])
def test_a_damped_wave_with_convection_matches_its_mode(library):
    space, x, y = small_space(library)
    d, bx, t = 2.0, 2.0, 0.6

    def mode(x, y):
        return np.exp(bx * x / 2) * np.sin(np.pi * x) * np.sin(np.pi * y)

    omega = np.sqrt(2 * np.pi**2 + bx**2 / 4 - d**2 / 4)
    exact = mode(x, y) * np.exp(-d * t / 2) * (np.cos(omega * t) + d / 2 / omega * np.sin(omega * t))
    system = system_of(space, 1, d, bx, np.zeros((~space.free).sum()))
    scheme = "Runge-Kutta" if library == "py-pde" else "Crank-Nicolson"
    (last,) = islice(march(system, mode(space.x, space.y), scheme, t / 100), 99, 100)
    np.testing.assert_allclose(space.sample(last[None])[0], exact, atol=3e-3)


@pytest.mark.parametrize("scheme", ORDERS)
def test_each_scheme_has_its_order(scheme):
    space, *_ = small_space("py-pde")
    system = system_of(space, 1, 2, 0, np.zeros((~space.free).sum()))
    start = np.sin(np.pi * space.x) * np.sin(np.pi * space.y)
    a, b, c = (next(islice(march(system, start, scheme, 0.4 / n), n - 1, None)) for n in (40, 80, 160))
    assert np.log2(abs(a - b).max() / abs(b - c).max()) == pytest.approx(ORDERS[scheme], abs=0.2)


def test_the_matrices_are_py_pdes_two_dimensional_laplacian():
    import pde

    space, *_ = small_space("py-pde")
    u = np.pad(np.random.default_rng(0).random((32, 32)), 1, constant_values=2.0)
    field = pde.ScalarField(pde.CartesianGrid([(0, 1), (0, 1)], 32), u[1:-1, 1:-1])
    theirs = field.laplace({"value": 2.0}, backend="scipy").data
    np.testing.assert_allclose((space.laplace @ u.ravel())[space.free], theirs.ravel(), atol=1e-8)


def test_the_truth_balances_the_field_in_its_own_units():
    case = make_case(8, 0)
    u, k = case.u, case.coefficients
    u_t, u_x, u_y = (u.differentiate(axis) for axis in "txy")
    diffusion = k["c"] * (u_x.differentiate("x") + u_y.differentiate("y"))
    left = k["e"] * u_t.differentiate("t") + k["d"] * u_t - diffusion + k["bx"] * u_x + k["by"] * u_y
    assert left[2:-2, 2:-2, 2:-2].std() < 0.05 * diffusion.std()


def test_the_error_estimate_is_near_the_distance_to_a_finer_solution():
    case = make_case(5, 0)
    finer = replace(case.problem, refinement=3 * case.problem.refinement)
    ours, truth = (solve(problem, discretise(problem)) for problem in (case.problem, finer))
    assert 0.5 < case.solver_error / ((ours - truth).std() / truth.std()) < 2


def test_tuning_and_report_fields_differ():
    assert make_case(3, 0, "tuning").problem != make_case(3, 0, "report").problem


def test_cameras_do_what_they_say_and_keep_holes():
    u = make_case(1, 1).u
    assert float((noisy(u, 0.5, correlation=1.5) - u).std() / u.std()) == pytest.approx(0.5, rel=0.05)
    clipped = saturated(u, 0.1)
    assert float((clipped == clipped.max()).sum() / u.count()) == pytest.approx(0.1, rel=0.01)
    assert float(abs(blurred(0 * u + 3, 2) - 3).max()) < 1e-12
    for camera in CAMERAS.values():
        assert (camera(u, 0).isnull() == u.isnull()).all()
