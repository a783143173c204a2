import numpy as np
import pytest
import xarray as xr

import pdeid


def test_the_default_movie_and_its_corners():
    u = pdeid.simulate(e=1, d=20, c=200, sides={"left": 3, "bottom": 8}, dt=1e-4)
    assert u.sizes == {"t": 500, "x": 21, "y": 21}
    assert u.t[-1] == pytest.approx(0.0499)
    assert (u.sel(x=0, y=0) == 5.5).all()
    assert (u.sel(x=0, y=1) == 1.5).all()
    assert (u.sel(x=0.5, y=0) == 8).all()
    assert (u[0, 1:, 1:] == 0).all()


@pytest.mark.filterwarnings("error")
def test_a_sharp_front_owns_up_to_its_error():
    with pytest.warns(UserWarning, match=r"may be off by \d+%"):
        assert pdeid.simulate(e=1, sides={"left": 1}).estimated_error > 0.05
    assert pdeid.simulate(d=1, sides={"left": 1}).estimated_error < 0.01


@pytest.mark.parametrize(
    "options", [{"bx": 150}, {"d": 1, "bx": 150, "frames": 50}, {"d": 1, "dt": 10, "frames": 5}]
)
def test_steep_or_stiff_problems_stay_within_their_edge_values(options):
    u = pdeid.simulate(sides={"left": 1}, **options)
    assert u.min() > -1e-3
    assert u.max() < 1 + 1e-3


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"c": 0}, "c must be above 0"),
        ({"d": -1}, "d must be at least 0"),
        ({"e": np.nan}, "finite"),
        ({"nx": 2.5}, "whole"),
        ({"initial": lambda x, y: x}, "no start"),
        ({"d": 1, "velocity": lambda x, y: x}, "u_tt"),
        ({"d": 1, "initial": np.zeros((21, 21))}, "DataArray"),
        ({"d": 1, "initial": lambda x, y: x * np.nan}, "finite"),
        ({"d": 1, "initial": lambda x, y: x[0]}, "one value per point"),
        ({"d": 1, "initial": xr.DataArray(np.eye(3), {"x": [0, 5, 10], "y": [0, 5, 10]})}, "0 to 1"),
        ({"d": 1, "initial": lambda x, y: 1 if x < 0.5 else 0}, "np.where"),
        ({"sides": np.ones(4)}, "must map sides"),
        ({"sides": {"left": np.ones(21)}}, "a number"),
        ({"sides": {"west": 1}}, "left, right"),
        ({"sides": {"left": "open"}}, "insulated"),
        ({"sides": dict.fromkeys(("left", "right", "top", "bottom"), "insulated")}, "any constant"),
        ({"bx": 1e6}, "Péclet"),
        ({"bx": 100, "refine": 1}, "oscillates"),
        ({"e": 1, "dt": 1e6}, "shorter time"),
        ({"nx": 10**5, "ny": 10**5}, "limit"),
    ],
)
def test_refusals_name_the_cause(options, cause):
    with pytest.raises(pdeid.InputError, match=cause):
        pdeid.simulate(**options)
