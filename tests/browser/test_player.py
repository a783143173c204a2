"""What the movie player paints, read back from its canvas."""

import io

import numpy as np
import pytest
import xarray as xr
from bokeh.palettes import Viridis256
from bokeh.resources import INLINE

from pdeid.ui.player import MoviePlayer, movie
from testbed.driving import Visitor, eventually

# The colours 60 pixels from the middle of the canvas: top left, top right, bottom left, bottom right.
CORNERS = """canvas => [[-1, -1], [1, -1], [-1, 1], [1, 1]].map(([x, y]) =>
    [...canvas.getContext("2d")
        .getImageData(canvas.width / 2 + 60 * x, canvas.height / 2 + 60 * y, 1, 1).data])"""
LOW, HIGH = ([*bytes.fromhex(Viridis256[end][1:]), 255] for end in (0, -1))
HOLE = [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("positive", "corners"), [("up", [LOW, HOLE, HIGH, LOW]), ("down", [HIGH, LOW, LOW, HOLE])]
)
def test_y_runs_the_way_that_the_field_says_and_holes_stay_empty(browser, positive, corners):
    u = xr.DataArray([[7, -2], [-2, np.nan]], {"y": ("y", [0, 1], {"positive": positive}), "x": [0, 1]})
    html = io.StringIO()
    MoviePlayer(movies=[movie(u)], sizing_mode="fixed", width=400, height=340).save(html, resources=INLINE)
    page = Visitor(browser).page
    page.route(
        "http://localhost/player", lambda route: route.fulfill(body=html.getvalue(), content_type="text/html")
    )
    page.goto("http://localhost/player")
    canvas = page.get_by_role("img", name="from −2 to 7")
    eventually(page, lambda: canvas.evaluate(CORNERS), corners)
    page.context.close()
