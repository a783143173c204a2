"""The Playground, the CNN tab and the lessons, each alone in a JupyterLab cell."""

from playwright.sync_api import expect

from testbed.driving import card, enter, run_cell, slider


def test_each_tab_works_alone_in_a_cell(lab):
    page = lab.page

    def show(tab, link=""):
        code = f"import pdeid; pdeid.dashboard({tab!r}, link={link!r})"
        page.locator(".jp-CodeCell .cm-content").first.fill(code)
        run_cell(page, 0)

    show("playground", "edges=zero&paint=h50,50")
    expect(page.locator("[data-figure=verdict]")).to_contain_text("equation 5")
    slider(page, "Drag d").press("PageUp")
    expect(page.locator("[data-figure=verdict]")).to_contain_text("equation 7")
    expect(card(page, "Term probabilities").locator("canvas").first).to_be_visible()

    page.get_by_role("button", name="Any equation").click()
    expect(page.locator("[data-figure=rediscovery]")).to_contain_text("Rediscovered: Fisher")
    enter(page, "Equation to run", "u_t = lap(u) + g*(u - u**3)")
    expect(page.locator("[data-figure=rediscovery]")).to_contain_text("Rediscovered: Allen")
    enter(page, "g", "0")
    expect(page.locator("[data-figure=rediscovery]")).to_contain_text("Rediscovered: diffusion")

    show("cnn", "samples=4&train=false")
    page.get_by_label("Held-out equation").select_option(index=2)
    expect(page.get_by_text("right on equation 3 (Laplace)")).to_be_visible()

    show("lessons", "step=5")
    page.get_by_role("button", name="Next", exact=True).click()
    # In one tick, and so in one patch.
    act = page.get_by_role("button", name="Do it for me").element_handle()
    page.get_by_role("radio", name="A smooth decline").evaluate(
        "(radio, act) => (radio.click(), act.click())", act
    )
    expect(page.locator("[data-figure=explanation]")).to_contain_text("As you predicted")
    expect(card(page, "Time signal").locator("canvas").first).to_be_visible()
    assert [fault for fault in lab.faults if fault.startswith("Outside")] == []
