import numpy as np
import pytest
from numpy import cos, exp, pi, sin

import pdeid
from pdeid import identify
from testbed.reference import family_cases, noisy
from tests.identification.movies import (
    DRIFT,
    MODES,
    WAVE,
    X,
    Y,
    heat,
    laplacian,
    layers,
    movie,
    slope,
    snapshot,
    spot,
    stepped,
    wave,
)

FINE_MODES = ((30, 21, 1), (25, 40, 1), (12, 33, 1))
SOLUTIONS = {
    "spreading spot": (lambda: movie(spot(0.01)), 1, {"c": 0.01}),
    "drifting spot": (lambda: DRIFT, 2, {"c": 0.01, "bx": 0.15, "by": -0.1}),
    "fast spot": (lambda: movie(spot(0.002, 0.6, width=0.05, x0=0.2), 40, 64), 2, {"c": 0.002, "bx": 0.6}),
    "speck in a large frame": (lambda: movie(spot(1e-4, width=0.01, x0=0.3), 20, 512), 1, {"c": 1e-4}),
    "two decaying modes": (lambda: movie(heat(0.05, MODES[:2])), 1, {"c": 0.05}),
    "settles early": (lambda: movie(lambda t, x, y: heat(0.5)(t, x, y) + x * y, 400), 1, {"c": 0.5}),
    "settles in ten frames": (lambda: movie(lambda t, x, y: heat(2)(t, x, y) / 9 + x * y, 400), 1, {}),
    "saddle": (lambda: snapshot(lambda x, y: x**2 - y**2), 3, {}),
    "harmonic, repeated": (lambda: movie(lambda t, x, y: exp(3 * x) * sin(3 * y), 10), 3, {}),
    "harmonic, driven": (
        lambda: movie(lambda t, x, y: sin(5 * t) * exp(3 * x) * sin(3 * y) + 5 * t * x * y),
        3,
        {},
    ),
    "boundary layers": (lambda: snapshot(layers), 4, {"bx": 8, "by": 5}),
    "drum": (lambda: WAVE, 5, {"c": 1}),
    "short waves": (lambda: movie(wave(modes=FINE_MODES), 60, 256, duration=0.15), 5, {"c": 1}),
    "hundreds of periods": (lambda: movie(wave(), 5000, 24, duration=100), 5, {"c": 1}),
    "amplified wave": (lambda: movie(wave(bx=3), 60, duration=1.5), 6, {"c": 1, "bx": 3}),
    "damped wave": (lambda: movie(wave(d=2), 60, duration=1.5), 7, {"d": 2, "c": 1}),
    "overdamped wave": (lambda: movie(wave(d=20), 100, duration=0.5), 7, {"d": 20, "c": 1}),
    "all terms": (lambda: movie(wave(d=2, bx=3), 60, duration=1.5), 8, {"d": 2, "c": 1, "bx": 3}),
}


@pytest.mark.parametrize(("noise", "tolerance"), [(0, 0.002), (0.1, 0.1)])
@pytest.mark.parametrize("name", SOLUTIONS)
def test_closed_form_solutions(name, noise, tolerance):
    make, equation, truth = SOLUTIONS[name]
    found = identify(noisy(make(), noise))
    assert found.equation == equation, found
    assert {name: found.coefficients[name] for name in truth} == pytest.approx(truth, rel=tolerance)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_other_solvers_fields(noise):
    for case in family_cases(per_equation=1):
        assert identify(noisy(case.u, noise, case.seed)).equation == case.equation, str(case)


def test_samples_of_the_default_study():
    found = pdeid.identify_each(pdeid.make_dataset(pdeid.Study(samples=1)))
    assert found.equation.values.tolist() == found.true_equation.values.tolist() == list(range(1, 9))
    assert found.c.values[:2] == pytest.approx(found.true_c.values[:2], rel=0.05)


@pytest.mark.parametrize(("modes", "duration"), [(MODES, 3), (MODES, 40)])
def test_damping_of_two_and_a_half_percent_is_found(modes, duration):
    d = -2 * np.log(0.975) / duration
    found = identify(movie(wave(d=d, modes=modes), 40 * duration, 32, duration))
    assert found.equation == 7
    assert found.coefficients["d"] == pytest.approx(d, rel=0.01)


@pytest.mark.parametrize(
    ("force", "options", "equation"),
    [
        (laplacian, {"dt": 1e-4}, 1),
        (laplacian, {"dt": 1e-3, "scheme": "backward Euler", "frames": 20}, 1),
        (
            lambda u: laplacian(u) - 40 * slope(u, 0),
            {"dt": 5e-4, "scheme": "backward Euler", "frames": 30},
            2,
        ),
        (lambda u: laplacian(u) - 20 * len(u) * (u - np.roll(u, 1, 0)), {"dt": 5e-5, "steps": 4}, 2),
        (laplacian, {"dt": 0.014, "scheme": "leapfrog wave"}, 5),
        (laplacian, {"dt": 5e-4, "scheme": "forward Euler wave", "steps": 30}, 5),
        (laplacian, {"dt": 4e-3, "scheme": "backward Euler wave", "steps": 4}, 5),
    ],
)
def test_a_solver_s_error_is_no_term(force, options, equation):
    assert identify(stepped(force, **options)).equation == equation


@pytest.mark.parametrize(("frames", "equation"), [(1, 1), (4, 7)])
def test_inertia_counts_from_about_two_frames(frames, equation):
    u = movie(wave(d=20), 60, duration=59 / 20 / frames)
    assert identify(u.isel(t=slice(8 // frames, None))).equation == equation


def explicit(extra):
    return stepped(lambda u: laplacian(u) + extra(u), 5e-5, steps=4)


OUTSIDE = {
    "uniform source": lambda: snapshot(lambda x, y: x**2 + y**2 + exp(3 * x) * sin(3 * y) / 20),
    "a linear reaction": lambda: movie(heat(0.02, reaction=1)),
    "linear reaction": lambda: movie(wave(mass=30), 60, duration=1.5),
    "nonlinear reaction": lambda: explicit(lambda u: 300 * u * (1 - 4 * u**2)),
    "nonlinear convection": lambda: explicit(lambda u: -30 * slope(u**2, 0)),
    "nonlinear diffusion": lambda: explicit(lambda u: 0.4 * laplacian(u**2)),
    "anisotropic": lambda: movie(heat(0.02, c_y=0.04)),
    "fourth-order": lambda: stepped(lambda u: laplacian(u - laplacian(u) / 200), 1e-4, "backward Euler"),
    "c that varies": lambda: explicit(lambda u: (X - 0.5) * 1.5 * laplacian(u)),
    "flow that varies": lambda: explicit(lambda u: 60 * ((Y - 0.5) * slope(u, 0) - (X - 0.5) * slope(u, 1))),
    "source that varies": lambda: explicit(lambda u: 200 * exp(-((X - 0.4) ** 2 + (Y - 0.6) ** 2) / 0.05)),
    "opposite signs": lambda: DRIFT.assign_coords(t=-DRIFT.t),
    "opposite": lambda: movie(wave(d=-1), 60, duration=1.5),
}


@pytest.mark.parametrize("noise", [0, 0.02])
@pytest.mark.parametrize("rival", OUTSIDE)
def test_the_rival_is_named(rival, noise):
    found = identify(noisy(OUTSIDE[rival](), noise))
    assert found.status == "outside"
    assert rival in found.rival
    assert found.rival in found.reason
    assert (found.equation, found.coefficients, found.intervals, found.derived) == (None,) * 4
    assert found.model.holds


@pytest.mark.parametrize("noise", [0, 0.01, 0.3])
def test_one_decaying_mode_lists_the_equations_that_fit(noise):
    found = identify(noisy(movie(heat(0.1, MODES[:1])), noise))
    assert found.status == "undetermined"
    assert "would settle it" in found.reason
    assert found.model is None
    rate, k2 = 0.2 * pi**2, 2 * pi**2
    by_text = {model.equation: model.parameters for model in found.models}
    assert by_text["u_t = c*lap(u)"]["c"] == pytest.approx(0.1, rel=0.05)
    assert by_text["u_t = r1*u"]["r1"] == pytest.approx(-rate, rel=0.05)
    assert found.candidates[0].equation == 1
    for e, d, c, *_ in (fit.coefficients.values() for fit in found.candidates):
        assert min(d, c) > 0
        assert e * rate**2 + c * k2 == pytest.approx(d * rate, rel=0.05)


@pytest.mark.parametrize("noise", [0, 0.1])
@pytest.mark.parametrize(
    ("make", "ours", "rival", "value"),
    [
        (lambda: snapshot(lambda x, y: exp(8 * x)), 4, "lap(u) + r1*u = 0", -64),
        (lambda: movie(wave(modes=MODES[:1]), duration=3), 5, "u_tt = r1*u", -2 * pi**2),
    ],
    ids=["one boundary layer", "one standing wave"],
)
def test_one_of_the_eight_gets_no_favour_where_another_equation_is_exact_too(make, ours, rival, value, noise):
    found = identify(noisy(make(), noise))
    assert (found.status, found.model) == ("undetermined", None)
    assert ours in [fit.equation for fit in found.candidates]
    by_text = {model.equation: model.parameters for model in found.models}
    assert by_text[rival]["r1"] == pytest.approx(value, rel=0.1)


@pytest.mark.parametrize(
    ("formula", "fitting"),
    [(lambda t, x, y: x + 2 * y, {3, 4}), (lambda t, x, y: sin(6 * x + 4 * y - 9 * t), {5, 6})],
)
def test_straight_level_lines_hide_a_flow(formula, fitting):
    found = identify(movie(formula))
    assert found.status == "undetermined"
    assert fitting <= {fit.equation for fit in found.candidates}


def test_an_unseen_component_of_the_flow_has_a_wide_interval():
    found = identify(movie(lambda t, x, y: spot(0.01, 0.15)(t, x, 0.5) * np.sqrt(0.08**2 + 0.02 * t)))
    assert found.coefficients["bx"] == pytest.approx(0.15, rel=0.01)
    assert found.intervals["by"][0] < -1 < 1 < found.intervals["by"][1]


NO_ANSWER = {
    "constant": lambda: movie(lambda t, x, y: 3.0),
    "noise": lambda: movie(lambda t, x, y: np.random.default_rng(0).random((50, 48, 48))),
    "uniform decay": lambda: movie(lambda t, x, y: exp(-t)),
    "pure drift": lambda: movie(spot(0, 0.3)),
    "over in one frame": lambda: movie(lambda t, x, y: heat(50)(t, x, y) + x * y, 30),
    "frames slower than the wave": lambda: movie(wave(), 20, duration=20),
    "a front within three points of the edge": lambda: pdeid.simulate(
        e=1, c=200, sides={"left": 3, "bottom": 8}, nx=41, ny=41, dt=1e-5, refine=2
    ),
    "three frames": lambda: DRIFT[::20],
    "six points": lambda: movie(lambda t, x, y: cos(t + x) * y, points=6),
}


@pytest.mark.parametrize("name", NO_ANSWER)
def test_data_without_an_answer(name):
    found = identify(NO_ANSWER[name]())
    assert found.status == "undetermined", found
    assert found.reason.endswith(".")


def test_intervals_hold_the_truth_and_are_no_wider_than_need_be():
    found = [identify(noisy(DRIFT, 0.2, seed)) for seed in range(40)]
    for name, truth in {"c": 0.01, "bx": 0.15, "by": -0.1, "e": 0}.items():
        low, high = np.transpose([one.intervals[name] for one in found])
        assert np.mean((low <= truth) & (truth <= high)) >= 0.85
    c, (low, high) = [one.coefficients["c"] for one in found], found[0].intervals["c"]
    assert (high - low) / 2 < 6 * np.std(c)


@pytest.mark.parametrize(("c_y", "status"), [(0.02004, "identified"), (0.022, "outside")])
def test_an_anisotropy_as_slight_as_a_mesh_s_is_no_term(c_y, status):
    assert identify(movie(heat(0.02, c_y=c_y))).status == status
