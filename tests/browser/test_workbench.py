"""The Your data tab's equations and views in a real browser, on each kind of field."""

import json
import re

import pytest
import xarray as xr
from playwright.sync_api import expect

from testbed.driving import alert, card, download, drop, enter, settled, slider
from tests.ui import recordings


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, title, *pictures):
    expect(card(page, title).get_by_role("img")).to_have_accessible_name(re.compile(".*".join(pictures)))


def test_from_chips_and_typing_to_a_forecast_and_a_figure(visit, tmp_path):
    page = visit("?tab=your_data&example=cooling.nc")
    verdict, box = card(page, "Verdict"), page.get_by_label("Equation", exact=True)
    ranking = page.get_by_role("list", name="best first").get_by_role("button")
    expect(verdict).to_contain_text(re.compile("Found: diffusion with a linear reaction.*ambient level21"))
    expect(box).to_have_value("T_t = c*lap(T) + s + r1*T")

    press(page, "source")
    expect(verdict).to_contain_text("Your equation does not hold")
    expect(page.get_by_role("button", name="source")).to_have_attribute("aria-pressed", "false")
    press(page, "Residual")
    shows(page, "Residual", "Residual", "Root mean square")

    box.fill("T_t = a*lapl(T)")
    expect(alert(page, "did you mean lap?").locator("mark")).to_have_text("lapl(T)")
    box.fill("T_t = a*(1 + T + x + y)**5")
    expect(alert(page, "A server fits up to 48 terms")).to_be_visible()
    box.fill("T_t = alpha*lap(T) - (T - T0)/tau")
    expect(page.get_by_label("Typeset equation").locator(".katex-html")).to_contain_text(re.compile("α.*τ"))
    expect(verdict).to_contain_text("does not hold")  # Nothing is fitted before Enter.
    box.press("Enter")
    expect(verdict).to_contain_text(re.compile(r"Your equation holds.*tau(49\.9|50\.0)"))
    expect(ranking).to_contain_text(["found", "holds", "does not hold"])

    press(page, "Forecast")
    enter(page, "Time ahead", "20")
    shows(page, "Forecast", "Last frame", "Forecast")
    assert xr.load_dataset(download(page, "NetCDF", tmp_path))["t_forecast"][-1] == 59.5
    assert "forecast" in download(page, "SVG", tmp_path).read_text(encoding="utf-8")
    verdict.get_by_text("Method, to paste").click()
    expect(verdict.get_by_text("was specified and fitted")).to_be_visible()

    page.reload()  # The address holds the equation and the view.
    expect(verdict).to_contain_text("Your equation holds")
    ranking.first.click()
    expect(verdict).to_contain_text("Found: diffusion")
    settled(page)
    assert "equation=" not in page.url


def test_a_kymograph_is_cropped_by_dragging_and_gives_a_curve_in_its_band(visit):
    page = visit("?tab=your_data&example=kymograph.tif")
    shows(page, "Replay", "Data", "Replay", "Difference", "Data and replay")
    picture = card(page, "Preview").get_by_role("img").bounding_box()
    x, y = picture["x"] + picture["width"] / 2, picture["y"] + picture["height"] / 2
    page.mouse.move(x - 130, y - 100)
    page.mouse.down()
    page.mouse.move(x + 60, y + 10, steps=5)
    page.mouse.up()
    page.wait_for_url(re.compile(r"frames=\d+%3A\d+&region=\d+%3A\d+(&|$)"))
    expect(card(page, "Preview").get_by_role("img")).to_have_attribute(
        "title", re.compile(r"x = .*, t = .*: \d")
    )
    settled(page)
    press(page, "c(x)")
    shows(page, "Maps", r"c \(µm²/s\), with its 95% band")


def test_a_volume_coupled_channels_and_repeats(visit, tmp_path):
    page = visit("?tab=your_data&example=own")
    drop(page, recordings.volume(tmp_path))
    shows(page, "Preview", "z = 10", "y = 10", "x = 10")
    expect(card(page, "Replay")).to_contain_text("The slice is at z = 7.37 mm")
    slider(page, "Slice").press("End")
    expect(card(page, "Replay")).to_contain_text("The slice is at z = 14 mm")

    drop(page, recordings.channels(tmp_path))
    page.get_by_label("Variable").select_option(label="all, coupled")
    shows(page, "Preview", "bound", "free")
    shows(page, "Replay", "bound: Data", "bound: Difference", "free: Data", "free: Difference")

    left, right = recordings.repeats(tmp_path)
    drop(page, left)
    expect(card(page, "Verdict")).to_contain_text("equation 1, diffusion")
    page.get_by_label("Pool with repeats").set_input_files(right)
    expect(card(page, "Preview")).to_contain_text("the first of 2 repeats")
    page.get_by_label("Repeat", exact=True).select_option(label="2")
    page.wait_for_url("**repeat=2**")
    result = json.loads(download(page, "JSON", tmp_path).read_text())
    assert result["parameters"]["c"] == pytest.approx(0.5, rel=0.02)
    assert "2 repeats, pooled" in result["method"] and "of repeat 2" in result["method"]
