"""The tour's dashboard in a real JupyterLab."""

from playwright.sync_api import expect

import pdeid
from testbed.driving import card, run_cell, settled, shown_counts, slider
from tests.ui.library import library_result

PANEL_ECHOES = """() => {
    const roots = Bokeh.documents.flatMap((each) => each.roots());
    const comm = roots.find((root) => root.type.endsWith("CommManager"));
    const idle = { _event_buffer: [], _blocked: true };
    Object.getPrototypeOf(comm)._document_changed.call(idle, { sync: false });
    return idle._event_buffer.length;
}"""


def counts(noise, held_out=None):
    return library_result(pdeid.Study(samples=8, noise=noise), held_out=held_out).confusion.values


def test_widgets_and_cells_both_move_the_plot(lab):
    page = lab.page
    assert (counts(0) != counts(0.05)).any()
    run_cell(page, 0)
    shown_counts(page, counts(0))

    slider(page, "Noise").press("PageUp")
    shown_counts(page, counts(0.05))

    run_cell(page, 1)
    expect(page.get_by_text("noise is 0.05")).to_be_visible()
    shown_counts(page, counts(0.05, held_out=7))
    expect(page.get_by_label("Held-out equation")).to_have_value("7 damped wave")

    settled(page)
    expect(page.get_by_text("Out of date").filter(visible=True)).to_have_count(0)

    # Parts made after the cell has run must also load with no internet.
    page.get_by_role("button", name="Samples", exact=True).click()
    predicted = int(counts(0.05, held_out=7)[6].argmax())
    page.get_by_label("True equation").select_option(index=6)
    page.get_by_label("Predicted as").select_option(index=predicted)
    expect(card(page, "Sample").get_by_role("img")).to_have_accessible_name("Movie, from 0 to 1")
    settled(page)
    assert lab.faults == []


def test_the_matrix_and_the_bars_fit_the_cell_and_come_back_after_a_reload(lab):
    page = lab.page
    run_cell(page, 0)
    shown_counts(page, counts(0))
    for title in ("Leave one out", "Ablation", "Importance"):
        expect(card(page, title)).to_be_in_viewport(ratio=0.99)
    assert page.evaluate(PANEL_ECHOES), "ignoreEchoes in overrides.js is no longer needed."

    page.get_by_role("tab", name="Playground").click()
    expect(page.get_by_role("tab", name="Playground")).to_have_attribute("aria-selected", "true")
    page.get_by_title("Save and create checkpoint").click()
    page.get_by_text("Saving completed").wait_for()

    # JupyterLab finds the kernel only once Panel has stopped looking for it.
    held = []
    page.route("**/api/sessions?*", lambda route: held.append(route))
    page.route("**/api/sessions?*", lambda route: route.continue_(), times=1)  # JupyterLab's own start.
    with page.expect_console_message(lambda message: "never activated" in message.text):
        page.reload()
    for route in held:
        route.continue_()
    page.unroute("**/api/sessions?*")
    expect(page.locator("[data-figure=verdict]:visible")).to_contain_text("equation 5")
    expect(page.get_by_role("tab", name="Playground")).to_have_attribute("aria-selected", "true")
    page.get_by_role("button", name="1 diffusion").click()
    expect(page.locator("[data-figure=verdict]:visible")).to_contain_text("equation 1")

    page.reload()
    expect(page.locator("[data-figure=verdict]:visible")).to_contain_text("equation 1")
