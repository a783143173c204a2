"""The Lessons tab in Chromium."""

from playwright.sync_api import expect

from testbed.driving import card, plotted, settled, slider


def test_a_step_by_keyboard_its_link_and_what_follows(visit):
    page = visit("?tab=lessons&lesson=2&step=5")
    explanation = page.locator("[data-figure=explanation]")
    expect(card(page, "Symmetry")).to_be_visible()
    expect(card(page, "Spectrum")).to_be_hidden()
    expect(page.locator(".noUi-handle:visible")).to_have_count(1)

    page.get_by_role("radio", name="Pull them apart").press("Space")
    expect(page.get_by_text("Now try it")).to_be_visible()
    slider(page, "Flow B along y").press("End")
    expect(explanation).to_contain_text("As you predicted")
    quoted = f"at {plotted(page, 'Term probabilities', 'text')[2]}%"
    expect(explanation).to_contain_text(quoted)

    again = visit("?" + page.url.partition("?")[2])
    expect(again.locator("[data-figure=explanation]")).to_contain_text(quoted)
    expect(again.get_by_role("radio", name="Pull them apart")).to_be_checked()

    page.get_by_role("button", name="Next").press("Enter")
    expect(card(page, "Leave one out")).to_be_visible()
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    page.get_by_role("radio", name="by luck").check()
    page.get_by_role("button", name="Do it for me").press("Enter")
    expect(explanation).to_contain_text("The answer: “Nearly all”")
    expect(page.get_by_label("Held-out equation")).to_have_value("7 damped wave")

    page.get_by_role("button", name="Back").click()
    expect(page.get_by_role("radio", name="Pull them apart")).to_be_checked()
    expect(slider(page, "Flow B along y")).to_have_attribute("aria-valuenow", "3000.0")
    expect(explanation).to_contain_text(quoted)
    settled(page)
