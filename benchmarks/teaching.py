"""How long the Playground and the Features or CNN tab take to answer, in Chromium on a fresh server.

python -m benchmarks.teaching
"""

import statistics
import time

from playwright.sync_api import expect

from benchmarks.stopwatch import lone_page, report, waited, watch
from benchmarks.timing import row
from pdeid.ui.playground.typed.presets import PRESETS
from testbed.driving import PATIENCE, settled, slider

MOVIE, VERDICT, TERMS = "Movie", "Verdict", "Term probabilities"
REPEATS = 7


def playground(page):
    settled(page)
    watch(page, VERDICT, TERMS)
    for scene, preset in (
        ("Double slit", "5 wave"),
        ("Pond", "1 diffusion"),
        ("Paper's square", "7 damped wave"),
    ):
        for name in (scene, preset):
            page.get_by_role("button", name=name).click()
            page.wait_for_timeout(1000)
            settled(page)
        waits = []
        for _ in range(REPEATS):
            slider(page, "Spreading c").press("ArrowRight")
            waits.append([waited(page, name) for name in (f"{VERDICT} first", f"{TERMS} first")])
            page.wait_for_timeout(300)
        jobs = {"movie and verdict": "0.3 s", "feature panels": ""}
        for (job, target), times in zip(jobs.items(), zip(*waits, strict=True), strict=True):
            report(f"Playground slider → {job} ({scene.lower()}, {preset[2:]})", times, target)


def typed(page):
    """Each press gives values that the server has not seen, so nothing comes from a cache."""
    page.get_by_role("button", name="Any equation").click()
    expect(page.locator("[data-figure=rediscovery]")).to_be_visible(timeout=1000 * PATIENCE)
    watch(page, MOVIE, VERDICT)
    for name, preset in PRESETS.items():
        page.get_by_role("button", name=name).click()
        page.wait_for_timeout(1000)
        settled(page)
        waits = []
        for _ in range(REPEATS):
            slider(page, f"{next(iter(preset.sliders))}:").press("ArrowRight")
            waits.append([waited(page, f"{title} first") for title in (MOVIE, VERDICT)])
            page.wait_for_timeout(300)
        expect(page.locator("[data-figure=rediscovery]")).to_contain_text("Rediscovered")
        movies, verdicts = zip(*waits, strict=True)
        measured = (
            f"movie {statistics.median(movies):.2f} s; verdict {statistics.median(verdicts):.2f} s, "
            f"at worst {max(verdicts):.2f} s"
        )
        row(f"Playground slider → movie and verdict ({name})", measured, "" if preset.patches else "1 s")


def contest(page):
    start = time.perf_counter()
    page.get_by_role("tab", name="Features or CNN").click()
    for model, target in (("features", ""), ("cnn", "60 s")):
        expect(page.locator(f"[data-figure={model}]")).to_contain_text("%", timeout=1000 * PATIENCE)
        row(
            f"opening Features or CNN → first accuracy ({model})",
            f"{time.perf_counter() - start:.1f} s",
            target,
        )


def main():
    with lone_page("playground") as page:
        playground(page)
        typed(page)
        contest(page)


if __name__ == "__main__":
    main()
