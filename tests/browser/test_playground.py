"""The Playground in Chromium."""

import re

from playwright.sync_api import expect

from pdeid.ui.playground.quiz import mystery
from pdeid.ui.playground.state import PlaygroundState
from testbed.driving import card, enter, eventually, plotted, settled, slider


def test_the_keyboard_alone_changes_the_movie_and_a_link_brings_it_back(visit):
    page = visit("?tab=playground&edges=zero&paint=h50,50&duration=0.05")
    verdict = page.locator("[data-figure=verdict]")
    expect(verdict).to_contain_text("equation 5, wave")
    page.get_by_role("button", name="1 diffusion").press("Enter")
    expect(verdict).to_contain_text("equation 1, diffusion")
    slider(page, "Flow B along x").press("End")
    expect(verdict).to_contain_text("equation 2, convection-diffusion")
    page.get_by_role("button", name="Dab").press("Enter")

    state = PlaygroundState(edges="zero", paint="h50,50", duration=0.05, e=0, d=40, bx=3000)
    state.add_dab()
    shares = [f"{100 * share:.0f}" for share in state.wait().portrait.share.values]
    page.wait_for_url(lambda url: state.paint in url)
    eventually(page, lambda: plotted(page, "Balance of terms", "text"), shares)
    page.get_by_role("button", name="Copy as Python").press("Enter")
    expect(page.get_by_label("The copied text")).to_have_value(state.python())

    again = visit("?" + page.url.partition("?")[2] + "&theme=dark")
    eventually(again, lambda: plotted(again, "Balance of terms", "text"), shares)


def test_the_brush_paints_and_the_movie_plays_without_the_server(visit):
    page = visit("?tab=playground&edges=zero&paint=")
    expect(card(page, "Verdict")).to_contain_text("Nothing happens yet")
    screen = card(page, "Movie").get_by_role("img")
    box = screen.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x - 60, y)
    page.mouse.down()
    page.mouse.move(x + 30, y - 40, steps=5)
    page.mouse.up()
    expect(page.locator("[data-figure=verdict]")).to_contain_text("equation 5, wave")
    expect(screen).to_have_accessible_name(re.compile(r"from −0\.\d+ to 0\.\d+"))
    settled(page)

    page.evaluate("() => { window.sent = 0; WebSocket.prototype.send = () => window.sent++; }")
    frame = page.get_by_label("Frame")
    for _ in range(5):
        expect(frame).not_to_have_value(frame.input_value())
    assert page.evaluate("sent") == 0


def test_the_quiz_hides_the_answer_until_the_guess(visit):
    page = visit("?tab=playground&mode=quiz&seed=1")
    truth = mystery(1, 1).equation
    expect(card(page, "What to look for")).to_be_visible()
    for telling in (card(page, "Verdict"), card(page, "Spectrum"), slider(page, "Inertia")):
        expect(telling).to_be_hidden()
    page.get_by_role("button", name="Copy as Python").click()
    expect(page.get_by_label("The copied text")).to_have_value(re.compile("^# [^=]*$"))
    page.get_by_role("button", name="Close").click()
    for term, box in zip(("u_tt", "u_t", "convection"), page.get_by_role("checkbox").all(), strict=True):
        box.set_checked(term in truth.terms)
    page.get_by_role("button", name="Check my guess").dblclick()
    expect(page.locator("[data-figure=answer]")).to_contain_text(f"right: {truth.name}")
    expect(page.locator("[data-figure=score]")).to_have_text("1 of 1")
    expect(card(page, "Spectrum")).to_be_visible()
    page.get_by_role("button", name="Pause").click()
    page.get_by_role("button", name="Next movie").dblclick()
    expect(card(page, "Mystery movie 2 of 8")).to_be_visible()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()

    page.get_by_role("button", name="The eight").click()
    enter(page, "Seed", "9")
    page.get_by_role("button", name="Quiz", exact=True).click()
    page.wait_for_url("**seed=9&mode=quiz**")
    expect(page.locator("[data-figure=score]")).to_have_text("1 of 1")
    expect(card(page, "Verdict")).to_be_hidden()
    settled(page)


def test_the_quiz_ends_and_undo_takes_back_a_scene_and_a_clearing(visit):
    page = visit("?tab=playground&mode=quiz&question=8&answers=1111111&paint=h50,50&e=0&edges=raised")
    page.get_by_role("button", name="Check my guess").click()
    expect(page.get_by_text("the end of this quiz")).to_be_visible()
    expect(page.get_by_role("button", name="Next movie")).to_be_disabled()
    page.get_by_role("button", name="New quiz").click()
    expect(card(page, "Mystery movie 1 of 8")).to_be_visible()

    page.get_by_role("button", name="The eight").click()
    verdict = page.locator("[data-figure=verdict]")
    expect(verdict).to_contain_text("equation 3, Laplace")
    page.get_by_role("button", name="Pond").click()
    expect(verdict).to_contain_text("equation 5, wave")
    for name in ("Clear", "Undo", "Undo"):
        page.get_by_role("button", name=name).click()
    expect(verdict).to_contain_text("equation 3, Laplace")
    assert "paint=h50,50&" in page.url
    settled(page)
