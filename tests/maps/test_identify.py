import numpy as np
import pytest

import pdeid
from testbed.maps.fields import Box, case, heat, noisy, stiff_inclusion, uniform, vortex
from testbed.reference import make_case


@pytest.mark.parametrize(
    ("kind", "equation", "rival"),
    [
        (heat, "u_t = div(c(x,y)*grad(u))", "a coefficient c that varies in space"),
        (stiff_inclusion, "u_tt = div(c(x,y)*grad(u))", "a coefficient c that varies in space"),
        (vortex, "u_t = c*lap(u) - bx(x,y)*u_x - by(x,y)*u_y", "a flow that varies in space"),
    ],
)
def test_the_kind_of_map_is_named(kind, equation, rival):
    found = pdeid.identify(noisy(case(kind).u, 0.1))
    assert (found.status, found.rival, found.model.equation) == ("outside", rival, equation)
    assert found.model.holds
    assert rival in found.reason


def test_a_heater_on_a_line():
    box = Box(96, "x")
    heater = 0.2 * box.blob([40], 4)
    u = box.run(lambda u, _: 2 * box.lap(u) + heater, box.pattern(np.random.default_rng(0), 3), 15, 60)
    model = pdeid.identify(noisy(u, 0.02)).model
    assert model.equation == "u_t = c*lap(u) + s(x)"
    assert model.parameters["c"] == pytest.approx(2, rel=0.03)
    assert float(abs(model.parameters["s"] - box.seen(heater))[8:-8].max()) < 0.02
    assert "mobile_fraction" not in model.derived


@pytest.mark.parametrize("noise", [0, 0.1, 0.5])
def test_a_uniform_field_gets_no_map(noise):
    assert pdeid.identify(noisy(case(uniform).u, noise)).equation == 1


def test_a_constant_law_that_holds_is_not_replaced_by_a_source():
    found = pdeid.identify(noisy(make_case("fourth order", 0).u, 0.1))
    assert "fourth-order" in found.rival


def test_one_pattern_in_space_gets_no_map():
    """Any kind of map would fit it."""
    box, t = Box(), np.linspace(0, 20, 60)
    shape = box.blob([28, 35], 9) + 0.5 * box.blob([40, 22], 6)
    found = pdeid.identify(noisy(box.seen(np.multiply.outer(np.cos(t + t**2 / 40), shape), t), 0.01))
    assert found.model is None


def test_a_travelling_pulse_finds_an_inclusion_far_from_its_start():
    box = Box()
    c = 1 + 0.8 * box.blob([44, 28], 5)
    u = box.run(lambda u, _: box.spread(c, u), box.blob([14, 34], 2.7), 90, order=2)
    found = pdeid.identify(noisy(u, 0.1)).model.parameters["c"]
    assert float(found.sel(x=44, y=28)) == pytest.approx(1.8, rel=0.05)
