"""Links, themes, the keyboard and the movie player, in a real browser."""

import psutil
from playwright.sync_api import expect

from testbed.driving import card, eventually, settled, slider


def background(page):
    return card(page, "Leave one out").evaluate("card => getComputedStyle(card).backgroundColor")


def test_a_link_reproduces_the_screen_and_visitors_stay_apart(visit):
    page = visit("?samples=2", permissions=["clipboard-read", "clipboard-write"])
    other = visit("?samples=2&only=noise", color_scheme="dark")
    settled(page)
    slider(page, "Damping").first.press("ArrowRight")
    assert background(page) == "rgb(255, 255, 255)"
    page.get_by_role("button", name="Dark").press("Enter")
    page.wait_for_url("**damping=[160,300]**theme=dark")
    assert background(page) == background(other) != "rgb(255, 255, 255)"

    page.get_by_role("button", name="Copy as Python").press("Enter")
    expect(page.get_by_role("dialog")).to_contain_text("Copied")
    assert "damping=(160.0, 300.0)" in page.evaluate("navigator.clipboard.readText()")

    assert "damping" not in other.url
    expect(other.get_by_role("slider")).to_have_count(1)
    expect(other.get_by_label("Held-out equation")).to_have_count(0)
    other.goto(page.url)
    expect(slider(other, "Damping").first).to_have_attribute("aria-valuenow", "160.0")


def test_a_bad_link_is_named_as_text_and_the_result_fits_a_projector(visit):
    page = visit("?noise=<b>loud</b>")
    expect(page.get_by_role("alert").first).to_contain_text("noise cannot be “<b>loud</b>”")
    page.get_by_role("button", name="Dismiss").click()
    expect(page.locator("[data-figure=accuracy]")).to_contain_text("%")
    for part in (card(page, "Leave one out"), card(page, "Importance"), page.get_by_label("Solver grid")):
        expect(part).to_be_in_viewport(ratio=1)


def test_the_movie_plays_with_no_word_from_the_server(visit):
    page = visit("?samples=2&detail=samples&true=1&predicted=1&families=[%22balance%22]")
    sample = card(page, "Sample")
    expect(sample.get_by_role("img")).to_have_accessible_name("Movie, from 0 to 1")
    settled(page)
    page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => window.sent++; }")
    frame = sample.get_by_role("slider", name="Frame")
    seen = set()
    eventually(page, lambda: seen.add(frame.input_value()) or len(seen) > 3, True)
    assert page.evaluate("sent") == 0
    frame.press("End")
    expect(sample.get_by_role("status")).to_contain_text("t = 0.0499")
    expect(sample.get_by_role("button", name="Play")).to_be_visible()


def test_the_server_listens_on_loopback_alone(server):
    sockets = psutil.Process(server.pid).net_connections()
    assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
