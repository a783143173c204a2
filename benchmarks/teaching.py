"""How long the Playground and the Features or CNN tab take to answer, in Chromium on a fresh server.

python -m benchmarks.teaching
"""

import statistics
import tempfile
import time
from pathlib import Path

import psutil
from playwright.sync_api import expect

from benchmarks.dashboard import STOPWATCH, waited
from benchmarks.timing import row
from testbed.driving import PATIENCE, Visitor, card, chromium, serving, settled, slider

VERDICT, TERMS = "Verdict", "Term probabilities"
REPEATS = 7


def playground(page):
    settled(page)
    for title in (VERDICT, TERMS):
        card(page, title).evaluate("card => watchCard(card)")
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
            measured = f"{statistics.median(times):.2f} s, at worst {max(times):.2f} s"
            row(f"Playground slider → {job} ({scene.lower()}, {preset[2:]})", measured, target)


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
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(Path(folder) / "log") as server,
        chromium() as browser,
    ):
        visitor = Visitor(browser, offline=False)
        visitor.page.add_init_script(STOPWATCH)
        visitor.open(server.url + "?tab=playground")
        while psutil.Process(server.pid).cpu_percent(1) > 10:  # It computes the default screens first.
            pass
        playground(visitor.page)
        contest(visitor.page)
        assert not visitor.faults, visitor.faults


if __name__ == "__main__":
    main()
