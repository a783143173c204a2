import json
import pickle

import numpy as np
import pytest
import sympy
import xarray as xr
from matplotlib.mathtext import MathTextParser

from pdeid import InputError, Model
from pdeid.equations.parser import parse

t, x, y = sympy.symbols("t x y")
u, v = (sympy.Function(name)(t, x, y) for name in "uv")
LAP = u.diff(x, 2) + u.diff(y, 2)
FISHER = "u_t = D*lap(u) + r*u*(1 - u/K)"
GRID = {"t": [0.0, 1.0], "x": np.arange(6.0)}
ONES = xr.DataArray(np.ones((2, 6)), GRID)
MAP = xr.DataArray([1.0, np.nan, 3.0], {"x": [0, 1, 2]})


def fitted(**changes):
    facts = {
        "intervals": {"D": (0.09, np.inf), "r": (1.99991, 2.00012), "K": (np.float32(3), 5)},
        "units": {"D": "mm²/s", "r": "1/s", "K": None, "front_speed": "mm/s"},
        "derived": {"front_speed": 0.894},
        "name": "Fisher's equation",
        "misfit": 0.0123,
        "holds": np.False_,
        "reason": "The data ask for more.",
        "assumptions": ("<b>$5",),
        "data": (ONES.to_dataset(name="u"),),
        "bound": parse(FISHER, "tx"),
        "residuals": lambda: [ONES.to_dataset(name="u")],
    }
    return Model(FISHER, {"D": np.float64(0.1), "r": 2.00001, "K": 4}, **facts | changes)


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (Model(FISHER, {"D": 0.5, "r": 2, "K": 4}), [u.diff(t) - 0.5 * LAP - 2 * u + 0.5 * u**2]),
        (Model("u_tt + d*u_t = lap(u)"), [u.diff(t, 2) + sympy.Symbol("d") * u.diff(t) - LAP]),
        (Model("u_t = lap(u) - v; v_t = sin(u)"), [u.diff(t) - LAP + v, v.diff(t) - sympy.sin(u)]),
        (Model("u_t = 1j*lap(u) + abs(u)**2*u"), [u.diff(t) - sympy.I * LAP - abs(u) ** 2 * u]),
        (Model("u_t = lap(u) + s(x)", {"s": MAP}), [u.diff(t) - LAP - sympy.Function("s")(x)]),
        (Model("u_t = E*lap(u) + N"), [u.diff(t) - sympy.Symbol("E") * LAP - sympy.Symbol("N")]),
    ],
)
def test_to_sympy(model, expected):
    for equation, residual in zip(model.to_sympy(), expected, strict=True):
        assert sympy.expand((equation.lhs - equation.rhs).doit() - residual) == 0


def test_sympy_s_functions_have_the_data_s_axes():
    assert fitted().to_sympy()[0].lhs == sympy.Function("u")(t, x).diff(t)
    assert Model("lap(u) = 1").to_sympy()[0].atoms(sympy.Function) == {sympy.Function("u")(x, y)}


def test_py_pde_gives_the_rates_of_a_closed_form():
    import pde

    grid = pde.CartesianGrid([[0, 2 * np.pi]] * 2, 64, periodic=True)
    X, Y = np.moveaxis(grid.cell_coords, -1, 0)
    wave, rate = np.sin(X + 2 * Y), np.cos(Y)
    equation = Model("2*N_tt + N_t = -0.1*lap(lap(N)) + N*N_x + N_xy + cos(x)").to_pde()
    assert equation.rhs["field1"] == "N_t"
    assert "laplace(laplace(" in equation.rhs["N_t"]
    found = equation.evolution_rate(pde.FieldCollection([pde.ScalarField(grid, one) for one in (wave, rate)]))
    expected = (-rate - 2.5 * wave + wave * np.cos(X + 2 * Y) - 2 * wave + np.cos(X)) / 2
    np.testing.assert_allclose(found.data, [rate, expected], atol=0.02)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("u_t = D*lap(u)", "no value for D"),
        ("lap(u) = 1", "steady"),
        ("u_t = lap(u) + s(x)", "varies"),
        ("u_t**2 = u_xx", "cannot be written as u_t"),
    ],
)
def test_what_py_pde_cannot_take(text, cause):
    with pytest.raises(InputError, match=cause):
        Model(text).to_pde()


def test_the_summary_leads_with_the_equation():
    lines = repr(fitted()).splitlines()
    assert lines[:2] == ["u_t = 0.1*lap(u) + 2*u*(1 - u/4)", "Fisher's equation"]
    assert lines[2].split() == ["D", "0.1", "mm²/s", "95%:", "0.09", "to", "inf"]
    assert lines[3].split() == ["r", "2.00001", "1/s", "95%:", "1.99991", "to", "2.00012"]
    assert lines[5].split() == ["front", "speed", "0.894", "mm/s"]
    assert lines[6] == "The equation does not hold. Misfit beyond the noise: 1.23%. The data ask for more."
    assert "&lt;b&gt;<span>$</span>5" in fitted()._repr_html_()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("u_t = 2.5e-7*lap(u) - u*(1 - u)", r"u_{t} = 2.5\times 10^{-7}\,\nabla^2 u - u\,\left(1 - u\right)"),
        ("u_t = -nu*lap(u**2)/2", r"u_{t} = \frac{-{\nu}\,\nabla^2 \left(u^{2}\right)}{2}"),
        (
            "1j*u_t = abs(u)**2 - (a - b)*-2",
            r"i\,u_{t} = \left|u\right|^{2} - \left(a - b\right)\,\left(-2\right)",
        ),
        ("div(D(x,y)*grad(u)) = k_on_2", r"\nabla\cdot \left(D\left(x, y\right)\,\nabla u\right) = k_{on,2}"),
    ],
)
def test_latex(text, expected):
    assert Model(text).latex == expected
    MathTextParser("path").parse(f"${expected}$")


def test_it_survives_json_pickle_and_its_own_text():
    model = pickle.loads(pickle.dumps(fitted()))
    plain = json.loads(json.dumps(model.to_dict(), allow_nan=False))
    assert plain["model_intervals"]["D"] == [0.09, None]
    assert plain["holds"] is False
    assert Model(plain["model"]).to_sympy() == Model(FISHER, plain["parameters"]).to_sympy()
    assert model.residual.sum() == 12
    assert Model("u_t = s(x)", {"s": MAP}).to_dict()["parameters"] == {"s": "a function of x, from 1 to 3"}
    assert Model("u_t = -div(u*grad(c))").law.inputs == ("c",)


def test_the_residual_s_axes():
    pair = xr.Dataset({"u": ONES, "v": 2 * ONES})
    assert fitted().residual.dims == ("t", "x")
    assert fitted(residuals=lambda: [pair, pair]).residual.dims == ("repeat", "field", "t", "x")
    assert fitted(residuals=lambda: [pair, pair.isel(x=slice(5))]).residual["repeat"].item() == 0
    with pytest.raises(InputError, match="fitted"):
        _ = Model(FISHER).residual


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([1, 2], "dict"),
        ({"d": 1}, "no parameter 'd'. It has D, s"),
        ({"D": "1"}, "finite number"),
        ({"D": np.nan}, "finite number"),
        ({"D": np.ones(3)}, "finite number"),
        ({"s": 1}, "DataArray over x"),
        ({"s": MAP.rename(x="y")}, "DataArray over x"),
        ({"s": MAP * np.nan}, "finite"),
    ],
)
def test_bad_parameters(values, cause):
    with pytest.raises(InputError, match=cause):
        Model("u_t = D*lap(u) + s(x)", values)
