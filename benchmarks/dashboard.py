"""How long a visitor waits, from a key press to the painted result, in Chromium on a fresh server.

python -m benchmarks.dashboard
"""

import argparse

from playwright.sync_api import expect

from benchmarks.stopwatch import fresh_server, opened, report, rest, timed_page, waited, watch
from benchmarks.timing import row
from testbed.driving import chromium, slider

MATRIX, BARS = "Leave one out", "Ablation"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=5, choices=range(1, 8))
    repeats = range(parser.parse_args().repeats)

    def change(control, key):
        """Each press reaches a setting that the server has not seen."""
        control.press(key)
        names = [f"{title} {stage}" for title in (MATRIX, BARS) for stage in ("first", "full")]
        return [waited(page, name) for name in names]

    def opening():
        with timed_page(browser, server.url) as other:
            return opened(other)

    def widening(seed):
        with timed_page(browser, f"{server.url}?samples=1&seed={seed}") as other:
            opened(other)
            watch(other, MATRIX)
            rest(server)
            other.get_by_role("button", name="Wide study").press("Enter")
            return [waited(other, f"{MATRIX} {stage}") for stage in ("first", "full")]

    with fresh_server() as server, chromium() as browser, timed_page(browser, server.url) as page:
        row("opening the page as the server starts → first result", f"{opened(page):.2f} s")
        watch(page, MATRIX, BARS)
        rest(server)
        report("opening the page on a running server → first result", [opening() for _ in repeats], "3 s")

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

        first, full = zip(*(widening(1 + seed) for seed in repeats), strict=True)
        report("wide study chosen → first confusion matrix", first, "3 s")
        report("wide study chosen → the full study's", full)


if __name__ == "__main__":
    main()
