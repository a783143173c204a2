"""The Experiment tab shows the library's numbers."""

from dataclasses import replace

from playwright.sync_api import expect

import pdeid
from pdeid.equations import EQUATIONS
from pdeid.plots.style import in_percent
from testbed.driving import (
    alert,
    card,
    click_cell,
    enter,
    eventually,
    plotted,
    settled,
    shown_counts,
    slider,
)
from tests.ui.library import library_features, library_result

# With some noise the paper's features err, so that every change shows in the matrix.
LINK = "?samples=8&noise=0.02"
STUDY = pdeid.Study(samples=8, noise=0.02)
LAST_STEP_SHOWN = """() => Math.floor([...Bokeh.index.all_views()]
    .find(({ model }) => model.left?.[0]?.axis_label === "accuracy, %").model.x_range.end)"""


def shows(page, result):
    shown_counts(page, result.confusion.values)
    expect(page.locator("[data-figure=accuracy]")).to_have_text(f"{result.accuracy:.1%}")


def test_sliders_and_the_held_out_equation_move_every_number(visit):
    page = visit(LINK)
    shows(page, library_result(STUDY))
    expect(page.locator("[data-figure=published]")).to_have_text("98.7%")
    expect(card(page, "Leave one out")).to_contain_text("8 samples per equation")

    # The mouse drags a coefficient to the end of its slider.
    handle = slider(page, "Wave stiffness").last
    handle.hover()
    page.mouse.down()
    page.mouse.move(400, handle.bounding_box()["y"], steps=3)
    page.mouse.up()
    stiffer = replace(STUDY, stiffness=(100, 2000))
    assert not library_result(stiffer).confusion.equals(library_result(STUDY).confusion)
    shows(page, library_result(stiffer))

    page.get_by_label("Held-out equation").select_option("5 wave")
    shows(page, library_result(stiffer, held_out=5))
    expect(page.locator("[data-figure=published]")).to_have_text("94.5%")
    features = library_features(stiffer)
    bars = pdeid.ablation(features, held_out=5).sel(protocol="leave_one_out").values.ravel()
    eventually(page, lambda: plotted(page, "Ablation", "text"), [f"{100 * bar:.1f}" for bar in bars])
    shares = (100 * pdeid.importance(features).T.values.ravel()).round()
    eventually(
        page,
        lambda: plotted(page, "Importance", "text"),
        [f"{share:.0f}%" if share else "" for share in shares],
    )

    page.get_by_role("button", name="balance").click()
    shows(page, library_result(stiffer, "balance", held_out=5))
    page.get_by_role("checkbox", name="balance").uncheck()
    expect(card(page, "Leave one out").get_by_role("alert")).to_contain_text("No feature family")
    expect(card(page, "Leave one out").get_by_text("Out of date")).to_be_visible()


def test_a_click_on_a_wrong_cell_shows_which_term_erred(visit):
    page, result = visit(LINK), library_result(STUDY)
    shows(page, result)
    wrong = result.predictions.where(result.predictions.equation != result.predictions.predicted, drop=True)
    true, predicted = int(wrong.equation[0]), int(wrong.predicted[0])

    click_cell(page, true, predicted)
    sample = card(page, "Sample")
    expect(sample).to_contain_text(f"1 of {int(result.confusion.sel(true=true, predicted=predicted))}")
    for row, probability in zip(
        sample.get_by_role("row").all()[1:], wrong.probability[0].values, strict=True
    ):
        expect(row).to_contain_text(f"{probability:.0%} present")
    differing = set(EQUATIONS[true].terms) ^ set(EQUATIONS[predicted].terms)
    expect(sample.get_by_text("erred")).to_have_count(len(differing))
    expect(sample.locator(".bk-events")).to_be_visible()  # The time signal.


def test_the_varied_study_and_its_robustness(visit):
    page, study = visit("?samples=1&families=[%22balance%22]"), pdeid.Study.varied(samples=1)
    expect(page.get_by_text("One sample each is too few")).to_be_visible()
    page.get_by_role("button", name="Varied study").click()
    expect(slider(page, "Noise")).to_have_attribute("aria-valuenow", "0.1")
    shows(page, library_result(study, "balance"))

    page.get_by_role("button", name="Robustness").click()
    curves = pdeid.robustness(study).sel(families="paper")
    for label, against in (("movie grid", "points"), ("noise", "noise")):
        page.get_by_role("button", name=label).click()
        accuracy = curves[f"against_{against}"].values
        eventually(page, lambda: plotted(page, "Robustness", "y"), list(100 * accuracy))
        eventually(page, lambda: page.evaluate(LAST_STEP_SHOWN), len(accuracy) - 1)
    settled(page)


def test_controls_show_what_is_used_and_a_click_opens_its_own_cell(visit):
    page = visit("?samples=2&noise=0.005&seed=3&held_out=7")
    expect(page.get_by_text("Noise: 0.5%")).to_be_visible()
    for refused in ("-1", "1e12", "abc", ""):
        enter(page, "Seed", refused)
        expect(alert(page, f"Seed cannot be “{refused}”, and stays 3")).to_be_visible()
        expect(page.get_by_label("Seed")).to_have_value("3")
    enter(page, "Seed", "4")
    page.wait_for_url("**seed=4**")
    expect(alert(page, "Seed")).to_be_hidden()

    settled(page)
    click_cell(page, 2, 3)
    expect(alert(page, "Only equation 7 is held out")).to_be_visible()
    expect(page.get_by_label("True equation")).to_have_value("2 convection-diffusion")


def test_the_wide_study_its_curve_and_the_way_back(visit):
    page, study = visit("?setup=wide&samples=2&noise=1"), pdeid.Study.wide(samples=2, noise=1)
    result = library_result(study, "balance")
    assert 0.3 < result.accuracy < 1
    shown_counts(page, result.confusion.where(result.confusion.true != result.confusion.predicted, 0).values)
    expect(page.locator("[data-figure=accuracy]")).to_have_text(f"{result.accuracy:.1%}")
    curve = pdeid.transfer(library_features(study, "balance"))
    eventually(page, lambda: plotted(page, "Transfer", "text"), [in_percent(share) for share in curve.values])
    expect(slider(page, "Decay").first).to_be_visible()

    true, predicted = 29, int(result.confusion.sel(true=29).idxmax())
    click_cell(page, true, predicted, equations=32)
    expect(page.get_by_label("True equation")).to_have_value("29 wave, decay, anisotropy")
    expect(card(page, "Sample").get_by_role("row")).to_have_count(6)

    page.get_by_label("Held-out equation").select_option("29 wave, decay, anisotropy")
    page.wait_for_url("**held_out=29**")
    page.get_by_role("button", name="Paper's study").click()
    expect(page.get_by_label("Held-out equation")).to_have_value("each in turn")
    expect(page.get_by_label("Held-out equation").get_by_role("option")).to_have_count(9)
    eventually(page, lambda: len(plotted(page, "Leave one out", "text")), 64)
    expect(slider(page, "Decay")).to_have_count(0)
