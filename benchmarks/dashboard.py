"""How long a visitor waits, from a key press to the painted result, in Chromium on a fresh server.

python -m benchmarks.dashboard
"""

import argparse
import statistics
import tempfile
from pathlib import Path

import psutil
from playwright.sync_api import expect

from benchmarks.timing import row
from testbed.driving import Visitor, card, chromium, enter, serving, slider

MATRIX, BARS = "Leave one out", "Ablation"

# Notes, by the page's own clock, the last key press and when each card next became fresh and then idle.
# A timeout set in an animation frame fires once that frame is painted.
STOPWATCH = """
Object.assign(window, { pressed: 0, waits: {} });
addEventListener("keydown", () => Object.assign(window, { pressed: performance.now(), waits: {} }), true);
window.watchCard = (card) => {
    let stale = false, busy = false;
    const note = (name) => requestAnimationFrame(() => setTimeout(() => {
        waits[`${card.ariaLabel} ${name}`] ??= (performance.now() - pressed) / 1000;
    }));
    new MutationObserver((changes) => {
        stale ||= changes.some((change) => change.oldValue?.includes("stale")) || card.matches(".stale");
        busy ||= stale;
        if (stale && !card.matches(".stale")) stale = (note("first"), false);
        if (busy && card.ariaBusy === "false") busy = (note("full"), false);
    }).observe(card, { attributeFilter: ["class", "aria-busy"], attributeOldValue: true });
};
(function untilDrawn() {
    const plots = [...(window.Bokeh?.index?.all_views?.() ?? [])].filter((view) => view.model.data_source);
    if (plots.some((view) => view.model.data_source.data.text && view.parent.has_finished())) {
        requestAnimationFrame(() => setTimeout(() => (window.opened = performance.now() / 1000)));
    } else setTimeout(untilDrawn, 20);
})();
"""


def timed_page(browser, url):
    """A new visitor with a stopwatch, and the seconds that their page took to show a result."""
    visitor = Visitor(browser, offline=False)
    visitor.page.add_init_script(STOPWATCH)
    visitor.open(url)
    opened = visitor.page.wait_for_function("window.opened", polling=50).json_value()
    for title in (MATRIX, BARS):
        card(visitor.page, title).evaluate("card => watchCard(card)")
    return visitor, opened


def rest(server):
    """Wait until the server has finished what it computes as it starts."""
    process = psutil.Process(server.pid)
    while process.cpu_percent(2) > 5:
        pass


def waited(page, name):
    return page.wait_for_function("name => waits[name]", arg=name, polling=100).json_value()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, choices=range(1, 8))
    repeats = range(parser.parse_args().repeats)

    def report(job, times, target=""):
        row(job, f"{statistics.median(times):.2f} s, at worst {max(times):.2f} s", target)

    def change(control, key):
        """Each press reaches a setting that the server has not seen."""
        control.press(key)
        names = [f"{title} {stage}" for title in (MATRIX, BARS) for stage in ("first", "full")]
        return [waited(page, name) for name in names]

    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder) / "log") as server,
        chromium() as browser,
    ):
        visitor, opened = timed_page(browser, server.url)
        row("opening the page as the server starts → first result", f"{opened:.2f} s")
        page = visitor.page
        rest(server)

        openings = []
        for _ in repeats:
            other, opened = timed_page(browser, server.url)
            openings.append(opened)
            other.page.context.close()
        report("opening the page on a running server → first result", openings, "3 s")

        held_out = page.get_by_label("Held-out equation")
        matrix, _, bars, _ = zip(*(change(held_out, "ArrowDown") for _ in repeats), strict=True)
        report("held-out equation → first confusion matrix", matrix, "0.2 s")
        report("held-out equation → first ablation bars", bars, "1 s")
        change(held_out, "Home")

        report(
            "family ticked → first confusion matrix",
            [change(page.get_by_role("checkbox", name=name), "Space")[0] for name in ("motion", "balance")],
            "0.5 s",
        )
        change(page.get_by_role("button", name="Paper's five"), "Enter")

        for label in ("Diffusivity", "Wave stiffness", "Edge values"):
            first, full, _, _ = zip(
                *(change(slider(page, label).last, "ArrowRight") for _ in repeats), strict=True
            )
            report(f"{label.lower()} slider → first confusion matrix", first, "1 s")
            report(f"{label.lower()} slider → the full study's", full, "20 s")
        expect(page.get_by_text("384 samples per equation", exact=True)).to_be_visible()

        waits, labels = (
            [],
            {name: page.get_by_role("button", name=f"{name} study") for name in ("Wide", "Varied")},
        )
        for seed in repeats:
            labels["Varied"].click()
            enter(page, "Seed", str(1 + seed))
            page.wait_for_url(f"**seed={1 + seed}**")
            rest(server)
            labels["Wide"].press("Enter")
            waits.append([waited(page, f"{MATRIX} {stage}") for stage in ("first", "full")])
        first, full = zip(*waits, strict=True)
        report("wide study chosen → first confusion matrix", first, "3 s")
        report("wide study chosen → the full study's", full)
        assert not visitor.faults, visitor.faults


if __name__ == "__main__":
    main()
