"""The Features or CNN tab in Chromium."""

from playwright.sync_api import expect

from pdeid.ui.cnn.state import CnnState
from testbed.driving import card, eventually, plotted, settled

BARS = "Naming an equation never seen"


def test_it_opens_on_the_features_and_trains_the_cnn(visit):
    page = visit("?tab=cnn&samples=4&seed=2&held_out=2&scope=one&train=false")
    contest = CnnState(samples=4, seed=2, held_out=2, scope="one").wait().contest
    expect(page.locator("[data-figure=features]")).to_have_text(f"{contest.features[2].accuracy:.0%}")
    expect(page.locator("[data-figure=cnn]")).to_have_text("–")

    page.get_by_role("button", name="Train the CNN").press("Enter")
    labels = [
        f"{100 * results[test].accuracy:.0f}" if test in results else "–"
        for results in (contest.features, contest.cnn)
        for test in ("seen", *range(1, 9))
    ]
    eventually(page, lambda: plotted(page, BARS, "text"), labels)
    expect(page.get_by_role("button", name="Nothing left to train")).to_be_disabled()


def test_training_can_be_stopped_whatever_is_hidden_and_its_tests_outlast_a_reload(visit):
    page = visit("?tab=cnn&samples=4&seed=2&held_out=2&only=none")
    accuracy = page.locator("[data-figure=cnn]")
    expect(accuracy).to_contain_text("%")
    expect(card(page, BARS)).to_contain_text("training the CNN for")
    expect(card(page, BARS).get_by_role("progressbar")).to_be_visible()
    page.get_by_role("button", name="Stop training").click()
    expect(card(page, BARS)).to_contain_text("stopped after")
    settled(page)
    expect(page.get_by_role("button", name="Train the CNN")).to_be_visible()

    before = accuracy.inner_text(), plotted(page, BARS, "text")
    page.reload()
    eventually(page, lambda: (accuracy.inner_text(), plotted(page, BARS, "text")), before)
