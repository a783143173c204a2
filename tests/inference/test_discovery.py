"""`identify` beyond the eight equations: right where the data single a law out, and silent where they
do not.
"""

import json

import numpy as np
import pytest
import xarray as xr

import pdeid
from pdeid import InputError, identify
from testbed.laws import LAWS, UNGOVERNED, has_true_terms, make_field, make_ungoverned, noisy
from tests.identification.movies import DRIFT, heat, movie

pytestmark = pytest.mark.filterwarnings("error")
IN_LIBRARY = [name for name, law in LAWS.items() if law.in_library and not law.inputs]
X, Y = np.meshgrid(*[np.arange(64.0)] * 2, indexing="ij")
K2 = np.add.outer(*[(2 * np.pi * np.fft.fftfreq(64)) ** 2] * 2)


def labelled(values, t):
    return xr.DataArray(values, {"t": t, "x": X[:, 0], "y": Y[0]})


@pytest.mark.parametrize(("noise", "least_right"), [(0, 23), (0.1, 21), (0.5, 17)])
def test_most_laws_are_found_and_hardly_any_is_mistaken(noise, least_right):
    fields = [make_field(name, 0) for name in IN_LIBRARY]
    models = [identify(noisy(field.data, noise, field.seed)).model for field in fields]
    right = [has_true_terms(model, field) for model, field in zip(models, fields, strict=True) if model]
    assert sum(right) >= least_right
    assert right.count(False) <= (noise > 0)


@pytest.mark.parametrize("name", ["porous_medium", "porous_fronts"])
def test_a_porous_medium_under_heavy_noise_is_no_fault_of_the_camera(name):
    fields = [make_field(name, index) for index in range(3)]
    models = [identify(noisy(field.data, 0.5, field.seed)).model for field in fields]
    assert all(model and has_true_terms(model, field) for model, field in zip(models, fields, strict=True))


def test_one_of_two_species_that_react_gets_no_law_of_second_order():
    a, b, frames = *(spread(K2, seed).values[0] for seed in (0, 1)), []
    a, b = (one / np.ptp(one) - one.min() / np.ptp(one) for one in (a, b))
    for step in range(1200):
        frames += [a] * (step % 20 == 0)
        a, b = (
            np.fft.ifft2(np.fft.fft2(one - 0.15 * a * b / 40) * np.exp(-c * K2 / 40)).real
            for one, c in ((a, 0.5), (b, 0.2))
        )
    assert identify(noisy(labelled(np.array(frames), np.arange(60) / 2), 0.02, 0)).model is None


def test_hardly_any_ungoverned_field_gets_a_law():
    fields = [make_ungoverned(name, 0) for name in UNGOVERNED]
    found = [identify(noisy(field.data, 0.02, field.seed)) for field in fields]
    assert sum(one.model is not None for one in found) <= 1
    assert all(one.rival is None and one.misfit is not None for one in found if not one.model)


@pytest.mark.parametrize(
    ("law", "name", "figure", "expected"),
    [
        ("fisher", "Fisher–KPP", "front_speed", lambda p: 2 * np.sqrt(p["D"] * p["r"])),
        (
            "cooling_plate",
            "diffusion with a linear reaction",
            "decay_length",
            lambda p: np.sqrt(p["D"] / p["k"]),
        ),
        ("klein_gordon", "Klein–Gordon", "wave_speed", lambda p: p["c"]),
        (
            "rotated_tensor",
            "anisotropic diffusion",
            "major_angle_in_degrees",
            lambda p: np.degrees(np.arctan2(2 * p["Dxy"], p["Dxx"] - p["Dyy"]) / 2) % 180,
        ),
    ],
)
def test_the_result_leads_with_the_equation_its_name_and_its_figures(law, name, figure, expected):
    field = make_field(law, 0)
    found = identify(field.data)
    assert (found.status, found.equation, found.model.name) == ("outside", None, name)
    assert found.model.derived[figure] == pytest.approx(expected(field.parameters), rel=1e-3)
    assert str(found).startswith(found.model.shown.equations[0])
    plain = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert next(iter(plain)) == "model"
    assert (plain["model"], plain["parameters"]) == (str(found.model), found.model.parameters)
    assert pdeid.fit(field.data, plain["model"]).holds


def test_an_offset_changes_the_polynomial_but_not_the_law():
    field = make_field("fisher", 0)
    offset = 50 * field.parameters["K"]
    model = identify(noisy(field.data, 0.02, 0) + offset).model
    assert model.name == "Fisher–KPP"
    assert model.derived["carrying_capacity"] - offset == pytest.approx(field.parameters["K"], rel=0.01)


@pytest.mark.parametrize(("law", "term"), [("sine_gordon", "sin(u)"), ("kpz", "u_x**2")])
def test_the_user_s_own_terms(law, term):
    field = make_field(law, 0)
    data = noisy(field.data, 0.05, 0).rename("angle")
    assert identify(data).model is None
    found = identify(data, terms=[term])
    assert has_true_terms(found.model, field)
    assert term in found.rival


@pytest.mark.parametrize(
    ("terms", "message"), [(["k*u"], "holds k"), (["u_t = u"], 'no "="'), (3, "list"), (["sni(u)"], "sin")]
)
def test_bad_terms(terms, message):
    with pytest.raises(InputError, match=message):
        identify(DRIFT, terms=terms)


def test_a_variable_with_no_time_axis_is_a_known_input():
    square = (DRIFT.x - 0.4) ** 2 + (DRIFT.y - 0.6) ** 2
    hill = np.exp(-square / 0.05)
    u, source = movie(heat(0.02)) + hill, 0.02 * (80 - 1600 * square) * hill
    model = identify(xr.Dataset({"u": u, "q": source})).model
    assert sorted(model.parameters.values()) == pytest.approx([0.02, 1], rel=1e-3)


def test_one_axis_of_space_has_the_eight_equations_too():
    u = movie(
        lambda t, x, y: np.exp(-((x - 0.3 - 0.2 * t) ** 2) / (0.04 * (t + 0.2))) / np.sqrt(t + 0.2), 50, 80
    ).isel(y=0)
    found = identify(noisy(u, 0.02, 0))
    assert found.equation == 2
    assert found.coefficients == pytest.approx({"e": 0, "d": 1, "c": 0.01, "bx": 0.2, "by": 0}, rel=0.02)


@pytest.mark.parametrize("viscosity", [0.2, 0.5, 1.5])
def test_a_viscous_wave_is_not_called_undamped(viscosity):
    t = np.arange(80) / 2
    loss = viscosity * K2 / 2
    frequency = np.sqrt(K2 - loss**2 + 0j) + 1e-12
    start, times = np.fft.fft2(np.exp(-((X - 32) ** 2 + (Y - 32) ** 2) / 18)), t[:, None, None]
    course = np.exp(-loss * times) * (
        np.cos(frequency * times) + loss / frequency * np.sin(frequency * times)
    )
    model = identify(noisy(labelled(np.fft.ifft2(start * course).real, t), 0.02, 0)).model
    assert model.name == "viscous wave"
    assert model.parameters == pytest.approx({"c": 1, "nu": viscosity}, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_steady_decay_is_no_flow(seed):
    counts = 100 + np.random.default_rng(seed).poisson(300 * np.exp(-X / 20))
    found = identify(labelled(counts[None], [0]))
    assert (found.status, found.model) == ("undetermined", None)


def test_a_plate_at_one_frequency_is_no_wave():
    t = np.arange(80.0)
    u = sum(np.cos(0.3 * (X * np.cos(a) + Y * np.sin(a)) - 0.19 * t[:, None, None] + a * a) for a in range(8))
    found = identify(noisy(labelled(u, t), 0.05, 0))
    assert found.model is None
    assert "would settle it" in found.reason


def test_a_cooling_plate_over_a_large_offset():
    u = 293 + 10 * movie(heat(0.02, reaction=1))
    model = identify(u + 0.03 * np.random.default_rng(0).normal(size=u.shape)).model
    assert model.derived["ambient_level"] == pytest.approx(293, abs=0.05)
    assert model.derived["decay_time"] == pytest.approx(1, rel=0.02)


def test_repeats_settle_what_each_leaves_open():
    modes = [movie(heat(0.05, [mode])) for mode in ((1, 1, 1), (2, 1, 1), (1, 3, 1))]
    assert [identify(one).model for one in modes] == [None] * 3
    assert identify(modes).coefficients["c"] == pytest.approx(0.05, rel=1e-3)


@pytest.mark.parametrize("noise", [0, 0.05])
def test_a_cubic_that_only_approximates_a_saturating_reaction_is_no_model(noise):
    found = identify(noisy(make_field("saturating_uptake", 1).data, noise, 0))
    assert found.model is None
    assert "fit a curve f(u)" in found.reason


def blob(width, height, centre=0):
    """A Gaussian whose squared width, height and centre are functions of time."""
    t, x = (
        xr.DataArray(own, {axis: own}) for axis, own in {"t": np.linspace(1, 20, 50), "x": X[:, 0]}.items()
    )
    return height(t) * np.exp(-((x - 24 - centre * t**2) ** 2) / 2 / width(t))


@pytest.mark.parametrize(
    ("u", "varies"),
    [
        (blob(lambda t: 4 + 9 * t**0.5, lambda t: (4 + 9 * t**0.5) ** -0.5), "c"),
        (blob(lambda t: 9 + t, lambda t: (9 + t) ** -0.5, centre=0.01), "the flow"),
        (blob(lambda t: 9 + 2 * t, lambda t: 1), "a loss or a gain"),
        (blob(lambda t: 4 + 2 * t, lambda t: (t * (4 + 2 * t)) ** -0.5), "a loss or a gain"),
    ],
    ids=["subdiffusion", "a flow that speeds up", "each frame scaled to its peak", "the surface of a solid"],
)
def test_a_coefficient_that_varies_in_time_gets_no_constant_law(u, varies):
    found = identify(noisy(u, 0.02, 0))
    assert found.model is None
    assert f"if {varies} varies in time" in found.reason


def spread(rate, seed):
    """A pattern with detail at two scales, each of whose waves decays at its own `rate`."""
    t, random = np.linspace(0, 60, 60), np.random.default_rng(seed)
    modes = np.fft.fft2(random.normal(size=K2.shape)) * (np.exp(-K2 / 0.03) + 0.2 * np.exp(-K2 / 0.7))
    return labelled(np.fft.ifft2(modes * np.exp(-rate * t[:, None, None])).real, t)


@pytest.mark.parametrize("seed", range(3))
def test_fractional_diffusion_is_neither_a_decay_nor_a_map(seed):
    assert identify(noisy(spread(0.5 * K2**0.7, seed), 0.1, seed)).model is None
    assert (
        identify(noisy(spread(K2 + 0.02, seed), 0.1, seed)).model.name == "diffusion with a linear reaction"
    )


@pytest.mark.parametrize("strength", [3, 5])
def test_a_growing_surface_is_no_diffusion_through_a_camera(strength):
    """Cole and Hopf: the logarithm of heat obeys the KPZ equation."""
    warm = spread(K2, 0)
    warm = (warm - warm.min()) / (warm.max() - warm.min()) + np.exp(-strength)
    assert identify(noisy(np.log(warm), 0.02, 0)).model is None


def test_a_flow_that_speeds_up_sharply_gets_no_law():
    assert (
        identify(noisy(blob(lambda t: 9 + t, lambda t: (9 + t) ** -0.5, centre=0.03), 0.02, 0)).model is None
    )


def test_a_travelling_front_is_no_advection():
    t, x = np.ogrid[0:15:50j, 0:60:100j]
    u = xr.DataArray((1 + np.exp((x - 12) / 6**0.5 - 5 * t / 6)) ** -2, {"t": t[:, 0], "x": x[0]})
    found = identify(noisy(u, 0.05, 0))
    assert found.model is None
    assert "would settle it" in found.reason


def test_a_radial_average_gets_no_law_of_a_line():
    t, r = np.ogrid[0:20:40j, 1:30:60j]
    u = xr.DataArray(np.exp(-(r**2) / (18 + 8 * t)) / (9 + 4 * t), {"t": t[:, 0], "x": r[0]})
    assert identify(noisy(u, 0.02, 0)).model is None
    assert pdeid.fit(noisy(u, 0.02, 0), "u_t = D*(u_xx + u_x/x)").parameters["D"] == pytest.approx(
        2, rel=0.03
    )
