import holoviews as hv
import numpy as np
import pytest
import xarray as xr

import pdeid
from pdeid.plots.functions import function_panels
from pdeid.reports import verdict_page
from testbed.maps.fields import Box, case, noisy, shear


@pytest.fixture(scope="module")
def flow():
    return pdeid.fit(noisy(case(shear).u, 0.1), "u_t = c*lap(u) + p(x,y)*u_x - q(x,y)*u_y")


def test_a_flow_gets_arrows_that_point_its_way(flow):
    speed, *maps = function_panels(flow.parameters, flow.intervals, flow.law)
    assert [panel.title for panel in maps] == ["p", "p: ± at 95%", "q", "q: ± at 95%"]
    assert speed.arrows[0].min() > 0.1
    layout = flow.plot()
    (arrows,) = layout.traverse(specs=[hv.VectorField])
    assert np.abs(arrows["Angle"]).max() < 0.1
    hv.render(layout)


def test_the_report_shows_the_maps(flow):
    page = verdict_page.report([verdict_page.model_entry("dye", case(shear).u, flow, "")])
    assert "Maps and curves" in page
    assert "speed" in page


def test_a_curve_is_a_line_in_its_band(tmp_path):
    box = Box(128, "x")
    start = 0.5 + 0.5 * np.tanh(box.pattern(np.random.default_rng(0), 4))
    model = pdeid.fit(box.run(lambda u, _: box.lap(u) + u * (1 - u) / 4, start, 10, 40), "u_t = u_xx + f(u)")
    (band,) = model.plot().traverse(specs=[hv.Area])
    assert (band["high"] > band["y"]).all()
    model.save_figure(tmp_path / "fit.svg")
    assert "f, with its 95% band" in (tmp_path / "fit.svg").read_text()


def test_a_level_map_is_not_stretched_into_a_landscape():
    level = xr.DataArray(1 + 1e-5 * np.eye(9), {"y": range(9), "x": range(9)})
    law = pdeid.Model("u_t = c(x,y)*lap(u)", {"c": level}).law
    picture, _ = function_panels({"c": level}, {"c": (level - 0.01, level + 0.01)}, law)
    assert picture.limits == pytest.approx((0.98, 1.02), abs=1e-4)
