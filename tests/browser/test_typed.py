"""The Playground with a typed equation, in Chromium."""

import re

from playwright.sync_api import expect

from pdeid.ui.playground.quiz import HARDER, LETTERS
from pdeid.ui.playground.state import PlaygroundState
from testbed.driving import alert, card, enter, settled, slider

BOX = "Equation to run"


def test_an_equation_is_typed_mended_tuned_and_handed_on(visit):
    page = visit("?tab=playground&mode=any")
    verdict, shown = page.locator("[data-figure=rediscovery]"), card(page, "Equation").locator("annotation")
    expect(verdict).to_contain_text("Rediscovered: Fisher")
    page.get_by_label(BOX).fill("u_t = nu*lap(u)")
    expect(shown).to_contain_text(r"\nu")
    expect(card(page, "Equation")).to_contain_text("Press Enter")

    enter(page, BOX, "u_t = <img src=x onerror=alert(1)>")
    expect(alert(page, "has no meaning")).to_be_visible()
    expect(page.locator("[data-figure=fault]")).to_contain_text("<img src=x")
    expect(card(page, "Verdict")).to_have_class(re.compile("stale"))

    enter(page, BOX, "u_t = D*lap(u) + gain*(u - u^3)")
    expect(verdict).to_contain_text("Rediscovered: Allen")
    slider(page, "gain").press("Home")
    expect(verdict).to_contain_text("Rediscovered: diffusion")
    enter(page, "D", "3.25")
    expect(card(page, "Verdict").get_by_role("cell", name="3.25").first).to_be_visible()
    expect(slider(page, "D:")).to_have_attribute("aria-valuemax", "6.5")
    enter(page, "D", "many")
    expect(page.get_by_text("D cannot be “many”")).to_be_visible()
    expect(page.get_by_label("D", exact=True)).to_have_value("3.25")

    again = visit("?" + page.url.partition("?")[2] + "&only=values")
    expect(card(again, "Verdict").get_by_role("cell", name="3.25").first).to_be_visible()
    expect(again.get_by_label(BOX)).to_be_hidden()
    expect(again.locator(".noUi-handle:visible")).to_have_count(2)
    page.get_by_role("button", name="The eight").click()
    expect(page.locator("[data-figure=verdict]")).to_contain_text("equation 5")
    expect(card(page, "Equation")).to_be_hidden()
    settled(page)


def test_a_lesson_has_c_painted_and_the_map_comes_back(visit):
    page = visit("?tab=lessons&lesson=7&step=2&prediction=3")
    verdict = page.locator("[data-figure=rediscovery]")
    expect(verdict).to_contain_text("diffusion")
    box = card(page, "Map").get_by_role("img").bounding_box()
    x, y = box["x"] + box["width"] / 4, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 25, y - 25, steps=5)
    page.mouse.up()
    expect(page.locator("[data-figure=explanation]")).to_contain_text("As you predicted")
    expect(card(page, "Map")).to_contain_text("Measured on")
    expect(card(page, "Verdict").locator("annotation")).to_contain_text(r"c\left(x, y\right)")

    page.get_by_role("combobox").select_option(index=5)
    enter(page, "r", "1")
    expect(page.locator("[data-figure=trial]")).to_contain_text("does not hold")
    page.get_by_role("button", name="Next").click()
    enter(page, "Fit another equation to it", "u_t = c*lap(u) + f(u)")
    expect(page.locator("[data-figure=trial]")).to_contain_text("It holds")
    expect(card(page, "Misfit").get_by_role("img", name="f(u)")).to_be_visible()
    settled(page)


def test_the_harder_quiz_hides_the_equation_until_the_guess(visit):
    seed = next(n for n in range(99) if PlaygroundState(level="harder", seed=n).truth == 6)
    page = visit(f"?tab=playground&mode=quiz&level=harder&seed={seed}")
    expect(card(page, "Mystery movie 1 of 6").get_by_role("img", name="from")).to_be_visible()
    second_field = page.get_by_role("button", name="v", exact=True)
    for telling in (
        card(page, "Verdict"),
        page.get_by_role("region", name="Equation", exact=True),
        second_field,
    ):
        expect(telling).to_be_hidden()
    page.get_by_role("button", name=LETTERS[5], exact=True).click()
    page.get_by_role("button", name="Check my guess").click()
    expect(page.locator("[data-figure=answer]")).to_contain_text(f"right: F, {HARDER[5]}")
    expect(page.locator("[data-figure=rediscovery]")).to_contain_text("Rediscovered")
    page.get_by_role("button", name="Play with this movie").click()
    expect(slider(page, "b:")).to_be_visible()
    second_field.click()
    settled(page)
