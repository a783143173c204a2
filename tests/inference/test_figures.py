import xml.etree.ElementTree as ElementTree

import holoviews as hv
import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pdeid import InputError, Model
from pdeid.reports.verdict_page import model_entry, report
from testbed.laws import make_field
from tests.identification.movies import DRIFT, heat, movie
from tests.simulation.fitted import fitted

ROD = movie(heat(0.1, [(1, 1, 1)])).isel(y=20, x=[2, 9, 20, 27, 36, 45])


def of_law(name):
    field = make_field(name, 0)
    model = fitted(field.data, field.equation, field.parameters)
    return fitted(field.data, field.equation, field.parameters, residuals=lambda: [model.data[0].thin(4)])


@pytest.mark.parametrize(
    ("name", "pictures", "axes"),
    [
        ("burgers_1d", 4, "xt"),
        ("fisher", 7, "xy"),
        ("gray_scott", 8, "xy"),
        ("drift_3d", 7, "xy"),
        ("screened_poisson", 4, "xy"),
        ("nls", 8, "xt"),
    ],
)
def test_every_kind_of_field_is_drawn(name, pictures, axes, tmp_path):
    model = of_law(name)
    layout = model.plot()
    images = [plot for plot in layout if isinstance(plot, hv.Image)]
    assert len(images) == pictures
    assert {image.opts["xlabel"] + image.opts["ylabel"] for image in images} == {axes}
    data, replay, difference = (image.dimension_values("u") for image in images[:3])
    np.testing.assert_allclose(replay - data, difference, atol=1e-6 * np.nanmax(np.abs(data)))
    hv.render(layout, backend="bokeh")
    model.save_figure(tmp_path / "fit.pdf")
    assert (tmp_path / "fit.pdf").read_bytes().startswith(b"%PDF")


def test_the_formats_and_their_text(tmp_path):
    rod = ROD.assign_coords(
        x=ROD.x.assign_attrs(units="$<m>{"), t=pd.date_range("2026", periods=50, freq="s")
    )
    model = fitted(rod, "u_t = D*u_xx", {"D": 0.2 / 49})
    model.save_figure(tmp_path / "fit.SVG")
    words = "".join(ElementTree.parse(tmp_path / "fit.SVG").getroot().itertext())
    assert "x (<m>)" in words
    assert "t (s)" in words
    model.save_figure(tmp_path / "fit.png")
    assert 1900 < Image.open(tmp_path / "fit.png").width < 2200
    for path, cause in (("fit.txt", "pdf, svg, png"), ("missing/fit.pdf", "folder")):
        with pytest.raises(InputError, match=cause):
            model.save_figure(tmp_path / path)
    assert {path.name for path in tmp_path.iterdir()} == {"fit.SVG", "fit.png"}


def test_without_a_replay_the_data_are_shown():
    with pytest.warns(UserWarning, match="no replay.*blows up"):
        layout = fitted(DRIFT, "u_t = 99*u**2 + 99").plot()
    assert [plot.opts["title"] for plot in layout] == ["t = 0", "t = 0.49", "t = 1"]
    with pytest.raises(InputError, match="no data"):
        Model("u_t = u_xx").plot()


def test_a_model_s_report_keeps_text_as_text():
    model = fitted(ROD, "u_t = D*u_xx", {"D": 0.2}, name="<i>heat", holds=True, assumptions=("<b>",))
    page = report([model_entry("rod.csv", [ROD, ROD], model, "pdeid.fit(u, '<')")])
    for part in (
        "6 points, 50 frames, the first of 2",
        "0.2·u<sub>xx</sub>",
        "&lt;i&gt;heat",
        "<li>&lt;b&gt;",
        "Replay",
    ):
        assert part in page
