"""The fields are a yardstick: their solvers must match closed forms, and their truths the fields."""

from types import SimpleNamespace

import numpy as np
import pytest
import sympy
import xarray as xr
from scipy.special import i0, j0, jn_zeros

from testbed.laws import LAWS, UNGOVERNED, has_true_terms, make_field, make_ungoverned, noisy
from testbed.laws.solvers.elements import Plate
from testbed.laws.solvers.grid import Grid
from testbed.laws.solvers.spectral import Box
from testbed.laws.solvers.walls import Walls
from testbed.laws.terms import shares


def line(points, pixel, duration):
    grid = Grid((points,), np.array([pixel]), np.linspace(0, duration, 11))
    return grid, grid.t[:, None]


def test_the_spectral_code_carries_a_kdv_soliton():
    grid, t = line(200, 0.4, duration=10)
    box = Box(np.random.default_rng(0), grid)
    (k,), (x,) = box.k, box.axes
    exact = 3 / np.cosh((x - 30 - t) / 2) ** 2
    u = box.evolve(1j * k**3, lambda modes, _: -0.5j * k * box.modes(box.values(modes) ** 2), exact[0], 0.01)
    np.testing.assert_allclose(u, exact[:, *box.recorded], atol=1e-6)


def test_py_pdes_operator_keeps_a_sine_gordon_breather():
    grid, t = line(256, 0.2, duration=10)
    walls = Walls(grid, "held")
    envelope = 0.8 / 0.6 / np.cosh(0.8 * (walls.axes[0] - 25))
    exact = 4 * np.arctan(envelope * np.cos(0.6 * t))
    u, _ = walls.evolve(lambda u, v: (v, walls.lap(u) - np.sin(u)), exact[0], 0 * exact[0])
    np.testing.assert_allclose(u, exact, atol=1e-4)


def test_py_pdes_operator_follows_barenblatts_front():
    grid, t = line(128, 1.0, duration=100)
    walls = Walls(grid, refinement=9, order=2)
    stretch = (1 + t / 10) ** (1 / 3)
    exact = np.maximum(1 - ((walls.axes[0] - 64) / stretch) ** 2 / 120, 0) / stretch
    (u,) = walls.evolve(lambda u: walls.lap(u * abs(u)), exact[0], method="LSODA", lband=1, uband=1)
    assert np.median(abs(u - exact[:, *walls.recorded])[u > 0.01]) < 2e-5


def test_the_elements_give_bessel_functions_on_a_disc():
    grid = Grid((32, 32), np.array([1 / 16, 1 / 16]), np.linspace(0, 0.2, 11))
    plate, root = Plate(grid, "disc"), jn_zeros(0, 1)[0]
    nodes, pixels = np.hypot(*plate.basis.doflocs - 1), np.hypot(*np.ix_(*np.array(grid.axes) - 1))
    pixels, stiffness = np.where(plate.inside, pixels, np.nan), plate.stiffness(np.eye(2))
    steady = plate.settle(stiffness + 9 * plate.mass, 18, 2 + i0(3 * nodes))
    np.testing.assert_allclose(steady, 2 + i0(3 * pixels), rtol=1e-5)
    # The mesh is a polygon of 64 sides, which is 0.16% smaller than the disc.
    middle = plate.relax(stiffness, j0(root * nodes), held=True)[:, 16, 16]
    assert -np.diff(np.log(middle)) / grid.t[1] == pytest.approx(root**2, rel=0.002)


@pytest.mark.parametrize("name", LAWS)
def test_the_truth_balances_the_field_in_its_own_units_and_no_shortened_law_does(name):
    field = make_field(name, 0)
    dataset = field.data if isinstance(field.data, xr.Dataset) else field.data.to_dataset()

    def residual(equation):
        return max(found["residual"] for found in shares(equation, field.parameters, dataset))

    assert residual(field.equation) <= LAWS[name].most_residual
    assert all(residual(equation) > 0.19 for equation in field.shortened)


def test_a_shortened_law_lacks_one_term():
    assert make_field("burgers_1d", 0).shortened == ("u_t = -a*u*u_x", "u_t = nu*u_xx")


@pytest.mark.parametrize("name", UNGOVERNED)
def test_an_ungoverned_field_moves(name):
    u = make_ungoverned(name, 0).data
    assert np.isfinite(u).all()
    assert u.std("t").mean() > 0.1 * u.std()


@pytest.mark.parametrize("name", ["cooling_plate", "nls", "fitzhugh_nagumo"])
def test_noise_is_a_share_of_each_variable(name):
    data = make_field(name, 0).data
    share = (noisy(data, 0.5) - data).std() / data.std()
    assert np.asarray(share.to_array() if isinstance(share, xr.Dataset) else share) == pytest.approx(
        0.5, 0.02
    )


def model(*equations):
    return SimpleNamespace(to_sympy=lambda: [sympy.Eq(*sides) for sides in equations])


def test_terms_are_compared_whatever_their_form():
    t, x = sympy.symbols("t x")
    u, a, b = (sympy.Function(name)(t, x) for name in "uab")
    porous, nls = make_field("porous_fronts", 0), make_field("nls", 0)
    assert has_true_terms(model((u.diff(t), 3 * sympy.Derivative(u * u.diff(x), x))), porous)
    assert not has_true_terms(model((u.diff(t), u * u.diff(x, 2))), porous)
    assert not has_true_terms(model((u.diff(t), (u**2).diff(x, 2) + 1e-9)), porous)

    parts = (a.diff(t), -b.diff(x, 2) - (a**2 + b**2) * b), (b.diff(t), a.diff(x, 2) + (a**2 + b**2) * a)
    assert has_true_terms(model(*parts), nls)
    assert has_true_terms(model((u.diff(t), sympy.I * (u.diff(x, 2) + u**2 * u.conjugate()))), nls)
    assert not has_true_terms(model(parts[0], (b.diff(t), a.diff(x, 2) + a**3)), nls)
