"""From a phone to a large monitor."""

import pytest
from playwright.sync_api import expect

from testbed.driving import card, click_cell, eventually, settled, slider

PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
# How wide the player draws: the longest run of opaque pixels in the canvas's middle row.
PICTURE_WIDTH = """canvas => {
    const { data } = canvas.getContext("2d").getImageData(0, canvas.height / 2 - 20, canvas.width, 1);
    const opaque = data.filter((_, k) => k % 4 === 3).reduce((row, alpha) => row + +(alpha === 255), "");
    return Math.max(...opaque.split("0").map((run) => run.length));
}"""


def test_what_belongs_together_is_in_sight_together(visit):
    page = visit("?samples=2&lessons.lesson=2&lessons.step=2")
    for tab, titles in {
        "Experiment": ("Leave one out", "Ablation", "Importance"),
        "Lessons": ("Movie", "Time signal", "Spectrum", "Term probabilities"),
        "Your data": ("Preview", "Verdict", "Replay", "Equations"),
    }.items():
        page.get_by_role("tab", name=tab).click()
        for width, height in ((1920, 1080), (900, 700), (1280, 720), (1024, 768)):
            page.set_viewport_size({"width": width, "height": height})
            for part in (*(card(page, title) for title in titles), page.get_by_role("button", name="Dark")):
                expect(part).to_be_in_viewport(ratio=0.99)
    preview = card(page, "Preview").get_by_role("img")
    eventually(page, lambda: 250 < preview.evaluate(PICTURE_WIDTH) < 350, True)
    settled(page)


@pytest.fixture
def phone(visit, browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("Only Chromium plays a phone.")
    return visit("?samples=2&playground.paint=&playground.edges=zero", **PHONE)


def test_on_a_phone_a_tap_brings_its_sample_into_view_and_a_swipe_scrolls(phone):
    page, touch = phone, phone.context.new_cdp_session(phone)
    settled(page)
    assert page.evaluate("[innerWidth, document.documentElement.scrollWidth]") == [390, 390]
    for part in (page.locator("[data-figure=accuracy]"), page.get_by_label("Held-out equation")):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("More ▾").filter(visible=True)).to_have_count(2)
    click_cell(page, 1, 1)
    expect(card(page, "Sample").get_by_role("img")).to_be_in_viewport(ratio=0.99)

    def swipe():
        box = screen.bounding_box()
        x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        for kind, rise in (("touchStart", 0), *(("touchMove", rise) for rise in range(20, 80, 10))):
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": x, "y": y - rise}]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    page.get_by_role("tab", name="Playground").tap()
    screen = card(page, "Movie").get_by_role("img", name="from 0")
    top = screen.bounding_box()["y"]
    swipe()
    eventually(page, lambda: screen.bounding_box()["y"] < top, True)
    slider(page, "Drag d").press("End")
    page.wait_for_url("**d=400**")
    assert "paint=&" in page.url

    page.get_by_role("button", name="Draw").tap()
    screen.scroll_into_view_if_needed()
    swipe()
    page.wait_for_url("**paint=h**")
    settled(page)
