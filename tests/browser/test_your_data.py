"""The Your data tab in a real browser."""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from playwright.sync_api import expect

import pdeid
from testbed.driving import Visitor, alert, card, download, drop, enter, run_cell, slider

DATA = Path(__file__).parents[2] / "data"
KEEP_SOCKET = (
    "WebSocket = class extends WebSocket { constructor(...all) { window.socket = super(...all); } };"
)


def padded(path):
    """The ripples, in a file that takes several pieces to send."""
    path.write_bytes((DATA / "ripples.npy").read_bytes() + bytes(9_000_000))
    return path


def python(page):
    page.get_by_role("button", name="Copy as Python").click()
    expect(page.get_by_label("The copied text")).to_be_visible()
    code = page.get_by_label("The copied text").input_value()
    page.get_by_role("button", name="Close").click()
    return code


def test_from_a_bare_array_to_the_downloads(visit, browser, tmp_path, monkeypatch):
    page = visit("?tab=your_data")
    verdict = card(page, "Verdict")
    expect(verdict).to_contain_text("equation 2, convection-diffusion")

    drop(page, padded(tmp_path / "<img src=x onerror=alert(1)>.npy"))
    page.get_by_role("button", name="This one: y,x,t").click()
    expect(verdict).to_contain_text("equation 5, wave")
    expect(card(page, "Preview")).to_contain_text("img src=x")
    assert page.locator("img").count() == 0

    for label, text in (("dt", "0.5"), ("dx", "2"), ("Time unit", "s"), ("Unit", "mm")):
        enter(page, label, text)
    expect(verdict).to_contain_text("mm²/s²")
    slider(page, "Frames").first.press("ArrowRight")
    page.wait_for_url("**frames=1%3A36**")
    picture = card(page, "Preview").get_by_role("img").bounding_box()
    x, y = picture["x"] + picture["width"] / 2, picture["y"] + picture["height"] / 2
    page.mouse.move(x - 70, y - 60)
    page.mouse.down()
    page.mouse.move(x + 55, y + 35, steps=5)
    page.mouse.up()
    expect(page.get_by_label("Region", exact=True)).not_to_have_value("")

    shown = json.loads(download(page, "JSON", tmp_path).read_text())
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(python(page), names)
    assert names["u"].sizes["t"] == 35 and 10 < names["u"].sizes["x"] < 52
    assert shown["coefficients"] == pytest.approx(names["found"].coefficients)
    assert shown["coefficients"]["c"] == pytest.approx(0.49 * 4**2, rel=0.02)
    expect(verdict).to_contain_text(f"{shown['coefficients']['c']:.4g} mm²/s²")
    expect(card(page, "Replay").get_by_role("img")).to_have_accessible_name(
        re.compile("Data.*Replay.*Difference")
    )
    replay = xr.load_dataset(download(page, "NetCDF", tmp_path))
    xr.testing.assert_allclose(replay[list(names["replay"])], names["replay"])
    assert replay.attrs["equation"] == str(names["found"].model) and "img src=x" in replay.attrs["source"]

    reader = Visitor(browser)
    reader.page.set_content(download(page, "Report", tmp_path).read_text(encoding="utf-8"))
    expect(reader.page.get_by_text("equation 5, wave")).to_be_visible()
    expect(reader.page.locator(".bk-Figure")).to_have_count(11)
    assert reader.faults == []
    reader.page.context.close()


def test_bad_files_change_nothing_and_visitors_are_apart(visit, tmp_path):
    page, other = visit("?tab=your_data"), visit("?tab=your_data")
    drop(page, DATA / "plate.csv")
    expect(card(page, "Verdict")).to_contain_text("equation 3, Laplace")

    (tmp_path / "cut.nc").write_bytes((DATA / "drum.nc").read_bytes()[:9999])
    drop(page, tmp_path / "cut.nc")
    expect(
        page.get_by_role("alert").filter(has_text="cut.nc: It is not a whole, valid NetCDF")
    ).to_be_visible()
    with (tmp_path / "large.npy").open("wb") as file:
        file.truncate(1_100_000_000)
    drop(page, tmp_path / "large.npy")
    expect(page.get_by_role("alert").filter(has_text="past the limit of 1 GB")).to_be_visible()
    expect(card(page, "Verdict")).to_contain_text("equation 3, Laplace")

    np.savez(tmp_path / "void.npz", u=np.full((20, 21, 22), np.nan), t=range(20), y=range(21), x=range(22))
    drop(page, tmp_path / "void.npz")
    expect(page.get_by_role("button", name="Open it anyway")).to_be_visible()
    expect(card(page, "Verdict")).to_contain_text("equation 3, Laplace")
    drop(page, DATA / "ripples.npy")
    expect(card(page, "Which of these")).to_be_visible()
    page.get_by_role("button", name="Back to the earlier file").click()
    expect(card(page, "Verdict")).to_contain_text("equation 3, Laplace")

    enter(page, "Region", "0:900,0:9")
    expect(card(page, "Verdict")).to_contain_text("“Region” asks for 0:900 along x")
    expect(card(other, "Preview")).to_contain_text("dye.tif")


def test_old_spacings_are_asked_about_and_a_box_shows_what_is_used(visit, tmp_path):
    page = visit("?tab=your_data&example=own&dt=0.5&dx=0.4")
    drop(page, DATA / "dye.tif")
    expect(card(page, "Which spacing")).to_contain_text("The file gives dt = 0.2 s.")
    expect(card(page, "Verdict")).to_be_hidden()
    page.get_by_role("button", name="Use the file's").click()
    expect(card(page, "Verdict")).to_contain_text(re.compile(r"0\.(79|80)\d* mm²/s"))

    enter(page, "dt", "0,4")
    expect(alert(page, "dt cannot be “0,4”")).to_be_visible()
    expect(page.get_by_label("dt", exact=True)).to_have_value("")
    page.get_by_label("dx", exact=True).fill("0.8")  # The click itself ends the typing.
    path = download(page, "JSON", tmp_path)
    assert path.name == "dye-verdict.json"
    assert json.loads(path.read_text())["coefficients"]["c"] == pytest.approx(4 * 0.8, rel=0.02)


def test_a_dropped_connection_keeps_even_the_upload(browser, server):
    page = (visitor := Visitor(browser)).page
    page.add_init_script(KEEP_SOCKET)
    visitor.open(server.url + "?tab=your_data")
    drop(page, DATA / "plate.csv")
    expect(card(page, "Verdict")).to_contain_text("equation 3, Laplace")
    with page.expect_navigation():
        page.evaluate("socket.close()")
    expect(card(page, "Verdict")).to_contain_text("equation 3, Laplace")
    enter(page, "Region", "0:900,0:9")
    expect(card(page, "Verdict")).to_contain_text("“Region” asks for")
    assert "session" not in page.url and visitor.faults == []
    page.context.close()


def test_a_dropped_folder_is_opened_or_else_explained(visit, tmp_path):
    page = visit("?tab=your_data")
    if page.context.browser.browser_type.name != "chromium":
        pytest.skip("Only Chromium lets a test drag a folder.")
    for folder in ("empty", "two/a", "two/b", "outer/inner"):
        (tmp_path / folder).mkdir(parents=True)
    shutil.copy(DATA / "plate.csv", tmp_path / "outer/inner")
    dragging, zone = page.context.new_cdp_session(page), page.get_by_text("Drop a file or").bounding_box()
    for folder, text in (("empty", "no file in"), ("two", "several folders"), ("outer", "equation 3")):
        data = {"items": [], "files": [str(tmp_path / folder)], "dragOperationsMask": 1}
        for kind in ("dragEnter", "dragOver", "drop"):
            where = {"x": zone["x"] + 5, "y": zone["y"] + 5}
            dragging.send("Input.dispatchDragEvent", {"type": kind, "data": data, **where})
        expect(page.get_by_text(text)).to_be_visible()


def test_an_upload_in_jupyterlab(lab, tmp_path):
    page = lab.page
    run_cell(page, 0)
    page.get_by_role("tab", name="Your data").click()
    expect(card(page, "Verdict")).to_contain_text("equation 2, convection-diffusion")
    drop(page, padded(tmp_path / "a.npy"))
    page.get_by_role("button", name="This one: y,x,t").click()
    expect(card(page, "Verdict")).to_contain_text("equation 5, wave")
    assert json.loads(download(page, "JSON", tmp_path).read_text())["equation"] == 5

    expect(card(page, "Replay").get_by_label("Frame")).not_to_have_value("0")  # It plays.
    box = page.get_by_label("Equation", exact=True)
    box.fill("u_tt = v**2*lap(u)")
    expect(page.get_by_label("Typeset equation").locator(".katex-html")).to_contain_text("v2")
    box.press("Shift+Enter")  # A new line here, and not the notebook's order to run the cell.
    expect(box).to_have_value("u_tt = v**2*lap(u)\n")
    box.press("Enter")
    expect(card(page, "Verdict")).to_contain_text(re.compile(r"Your equation holds.*v0\.(69|70)"))
    assert download(page, "PDF", tmp_path).read_bytes().startswith(b"%PDF")


def test_several_frames_and_a_reference(visit):
    link = "?tab=your_data&example=own&times=0,40,86,140,230,380&dx=2&level=0:40,0:40"
    page = visit(link)
    drop(page, sorted(DATA.glob("bleach/frame*")))
    expect(card(page, "Preview")).to_contain_text("6 files")
    page.get_by_label("Reference image").set_input_files(DATA / "bleach/lamp.jpg")
    options = {"times": "0,40,86,140,230,380", "dx": 2, "level": "0:40,0:40"}
    found = pdeid.identify(pdeid.load(DATA / "bleach", reference=DATA / "bleach/lamp.jpg", **options))
    expect(card(page, "Verdict")).to_contain_text("equation 1, diffusion")
    expect(card(page, "Verdict")).to_contain_text(f"{found.coefficients['c']:.4g}")
    enter(page, "Offset", "2")
    expect(card(page, "Verdict")).to_contain_text("A dark offset of 2 is subtracted")
