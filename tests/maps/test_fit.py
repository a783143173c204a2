import json
import pickle

import numpy as np
import pytest
import xarray as xr

import pdeid
from testbed.maps import elements
from testbed.maps.fields import Box, case, heat, noisy, photons, scores, shear, stiff_inclusion, vortex, wave

RNG = np.random.default_rng


def error(found, truth):
    """Relative, where it is measured."""
    return float(np.sqrt(((found - truth) ** 2).mean() / (truth**2).where(found.notnull()).mean()))


def covered(model, name, truth):
    low, high = model.intervals[name]
    return float(((low <= truth) & (truth <= high)).where(low.notnull()).mean())


@pytest.fixture(scope="module")
def plate():
    """In millimetres and seconds, with y running down the rows as in a picture."""
    one = case(heat)
    u = (293 + noisy(one.u, 0.1)).assign_coords(x=one.u.x / 2, y=one.u.y / 2).transpose("t", "y", "x")
    u.x.attrs["units"] = u.y.attrs["units"] = "mm"
    u.t.attrs["units"] = "s"
    truth = (one.truth["D"] / 4).assign_coords(x=u.x, y=u.y)
    return u, truth, pdeid.fit(u, one.equation)


@pytest.mark.parametrize(
    ("kind", "noise", "most"),
    [(heat, 0, 0.003), (heat, 0.5, 0.04), (wave, 0.1, 0.005), (shear, 0.1, 0.05), (vortex, 0.1, 0.05)],
)
def test_a_map_is_found_and_its_band_holds(kind, noise, most):
    one = case(kind)
    model = pdeid.fit(noisy(one.u, noise), one.equation)
    wrong, inside, measured = scores(model, one)
    assert model.holds
    assert wrong < most
    assert inside > 0.9
    assert measured > 0.95


def test_a_map_has_the_data_s_coordinates_and_units(plate):
    u, truth, model = plate
    found, (low, high) = model.parameters["D"], model.intervals["D"]
    assert found.dims == low.dims == high.dims == ("y", "x")
    xr.testing.assert_identical(found.x, u.x)
    assert found.attrs["units"] == model.units["D"] == "mm²/s"
    assert error(found[8:-8, 8:-8], truth) < 0.01
    assert float((high - low).median()) < 0.06 * 0.25


def test_a_model_with_a_map_replays_simulates_and_exports(plate):
    u, _, model = plate
    assert float(model.replay().error) < 0.12
    again = model.simulate(case(heat).u[0].assign_coords(x=u.x, y=u.y), u.t.values[:20])
    assert float(abs(again - case(heat).u[:20].values)[:, 12:-12, 12:-12].max()) < 0.03
    assert "D(x, y)" in str(model.to_sympy()[0])
    assert pdeid.Model(str(model), model.parameters).law.unknowns.keys() == {"D"}
    assert json.loads(json.dumps(model.to_dict(), allow_nan=False))["holds"] is True
    assert "function of y, x" in model.summary()
    xr.testing.assert_identical(pickle.loads(pickle.dumps(model)).residual, model.residual)


def test_noise_does_not_pull_a_map_towards_zero():
    one = case(heat)
    found = [pdeid.fit(noisy(one.u, 1.0, seed), one.equation).parameters["D"] for seed in range(2)]
    assert float((xr.concat(found, "seed") / one.truth["D"]).mean()) == pytest.approx(1, abs=0.04)


def test_a_map_is_missing_where_the_dye_never_came():
    one = case(shear)
    model = pdeid.fit(100 + photons(one.u, 200), one.equation)
    reached = one.u.max("t")
    assert model.parameters["bx"].where(reached < 1e-3).isnull().all()
    assert model.parameters["bx"].notnull().where(reached > 0.3).min()
    assert model.intervals["c"][0] < 0.1 < model.intervals["c"][1]


def test_a_stiff_inclusion_is_placed_and_keeps_its_edge():
    one = case(stiff_inclusion)
    found, truth = pdeid.fit(noisy(one.u, 0.1), one.equation).parameters["c"], one.truth["c"]
    assert ((found > 1.5) != (truth > 1.5)).sum() < 0.2 * (truth > 1.5).sum()
    assert float(found.where(truth > 1.9).mean()) == pytest.approx(2, rel=0.1)
    assert float(abs(found - 1).where(truth < 1 + 1e-5)[8:-8, 8:-8].quantile(0.99)) < 0.1


def test_the_wrong_kind_of_map_does_not_hold():
    model = pdeid.fit(noisy(case(vortex).u, 0.02), "u_t = div(D(x,y)*grad(u))")
    assert not model.holds
    assert "misfit is largest near" in model.reason
    assert model.residual.dims == ("t", "x", "y")


def test_a_hole_has_no_map():
    one = case(heat)
    hole = np.hypot(one.u.x - 20, one.u.y - 44) < 7
    found = pdeid.fit(noisy(one.u, 0.05).where(~hole), one.equation).parameters["D"]
    assert found.where(hole).isnull().all()
    assert found.notnull().mean() > 0.75
    assert error(found, one.truth["D"]) < 0.02


@pytest.mark.parametrize(("box", "frames"), [(Box(128, "x"), 60), (Box(24, "xyz"), 24)])
def test_one_and_three_dimensions(box, frames):
    one = heat(RNG(0), box, frames)
    found = pdeid.fit(noisy(one.u, 0.02), one.equation).parameters["D"]
    assert found.notnull().mean() > 0.6
    assert error(found, one.truth["D"]) < 0.03


def test_repeats_are_pooled():
    box = Box(64, "x")
    d = 1 + 0.5 * box.blob([30], 7)
    starts = box.blob([18], 2.5), box.blob([44], 2.5)
    repeats = [noisy(box.run(lambda u, _: box.spread(d, u), one, 12, 40), 0.02) for one in starts]
    alone, both = (pdeid.fit(own, "u_t = div(D(x)*grad(u))").parameters["D"] for own in (repeats[0], repeats))
    assert alone.sel(x=46).isnull()
    assert error(both.sel(x=slice(12, 50)), box.seen(d)) < 0.03
    assert both.sel(x=[18, 46]).notnull().all()


def test_a_drive_in_time():
    box = Box(96, "x")

    def drive(t):
        return 0.6 * np.sin(t / 3) + 0.2

    u = box.run(lambda u, t: 0.3 * box.lap(u) - drive(t) * box.grad(u)[0], box.pattern(RNG(0), 3), 30, 100)
    model = pdeid.fit(noisy(u, 0.05), "u_t = c*u_xx - b(t)*u_x")
    assert model.parameters["c"] == pytest.approx(0.3, rel=0.03)
    assert error(model.parameters["b"][8:-8], drive(u.t)) < 0.03
    assert covered(model, "b", drive(u.t)) > 0.85
    assert float(model.replay().error) < 0.1


CURVES = {
    "u_t = c*u_xx + f(u)": (
        lambda box, u: box.lap(u) + 0.3 * np.sin(np.pi * u),
        lambda u: 0.3 * np.sin(np.pi * u),
    ),
    "u_t = c*u_xx + u*f(u)": (lambda box, u: box.lap(u) + 0.5 * u * (1 - u**2), lambda u: 0.5 * (1 - u**2)),
    "u_t = div(f(u)*grad(u))": (lambda box, u: box.spread(np.exp(u), u), np.exp),
    "u_t + f(u)*u_x = c*u_xx": (
        lambda box, u: box.lap(u) - (1 + 2 * u**2) * box.grad(u)[0],
        lambda u: 1 + 2 * u**2,
    ),
}


@pytest.mark.parametrize("equation", CURVES)
def test_a_curve_of_the_field(equation):
    box, (rate, truth) = Box(256, "x"), CURVES[equation]
    u = box.run(lambda u, _: rate(box, u), 0.5 + 0.5 * np.tanh(box.pattern(RNG(0), 4) - 0.5), 12, 100)
    model = pdeid.fit(noisy(u, 0.1), equation)
    found = model.parameters["f"]
    assert model.holds
    assert found.sel(u=slice(0.1, 0.9)).notnull().all()
    assert error(found, truth(found.u)) < 0.05
    assert covered(model, "f", truth(found.u)) > 0.8
    assert float(model.replay().error) < 0.15


def test_a_map_may_enter_nonlinearly():
    box = Box(48)
    speed = 1 + 0.3 * box.blob([25, 22], 6)
    u = box.run(lambda u, _: speed**2 * box.lap(u), box.pattern(RNG(0), 3), 40, 60, order=2)
    found = pdeid.fit(noisy(u, 0.05), "u_tt = c(x,y)**2*lap(u)").parameters["c"]
    assert error(found[6:-6, 6:-6], box.seen(speed)) < 0.005


def test_a_wave_at_one_frequency():
    u = elements.steady(lambda x, y: np.exp(20j * x) + 0.5j * np.exp(-20j * y), mass=400)
    u = noisy(u.real, 0.02, 1) + 1j * noisy(u.imag, 0.02, 2)
    model, truth = pdeid.fit(u, "div(c(x,y)*grad(u)) + 400*u = 0"), elements.on_grid(elements.bump)
    assert model.holds
    assert error(model.parameters["c"][8:-8, 8:-8], truth) < 0.015
    assert covered(model, "c", truth) > 0.9


def test_steady_fields_with_no_source_fix_a_map_up_to_its_scale():
    repeats = [noisy(elements.steady(edges), 0.001) for edges in (lambda x, y: x, lambda x, y: y)]
    model = pdeid.fit(repeats, "div(D(x,y)*grad(u)) = 0")
    ratio = (model.parameters["D"] / elements.on_grid(elements.bump))[8:-8, 8:-8]
    assert ratio.notnull().all()
    assert float(ratio.std() / ratio.mean()) < 0.02
    assert float(model.parameters["D"].mean()) == pytest.approx(1, abs=0.15)
    assert any("scale of D" in sentence for sentence in model.assumptions)


def test_the_source_of_a_snapshot():
    u = elements.on_grid(lambda x, y: np.sin(5 * x) * np.exp(y))
    model = pdeid.fit(noisy(u, 0.002), "lap(u) + s(x,y) = 0")
    assert model.parameters["s"].notnull().mean() > 0.6
    assert error(model.parameters["s"][8:-8, 8:-8], 24 * u) < 0.03


@pytest.mark.parametrize(
    ("equation", "words"),
    [
        ("u_t = lap(u) + f(u)**2", "enter linearly"),
        ("u_t = k*div(D(x,y)*grad(u))", "k only multiplies D"),
        ("u_t = D(u)*lap(u)", "div"),
        ("u_t = lap(u) + sin(u - a(x,y))", "inside a function"),
        ("u_t = D(x,y)*lap(u) + u/(K + u)", "K stands inside"),
    ],
)
def test_what_cannot_be_fitted_is_refused(equation, words):
    with pytest.raises(pdeid.InputError, match=words):
        pdeid.fit(case(heat).u, equation)
