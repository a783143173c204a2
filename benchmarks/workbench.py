"""How long the Your data tab takes to answer, in Chromium on a fresh server.

python -m benchmarks.workbench
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import xarray as xr
from playwright.sync_api import expect

from benchmarks.stopwatch import lone_page, report, waited, watch
from benchmarks.timing import row, timed
from pdeid.examples import EXAMPLES
from testbed.driving import PATIENCE, card, download, drop, settled

REPEATS = 7
NEW_EXAMPLES = ("cooling.nc", "defect.nc", "kymograph.tif", "pattern.nc")
# The seconds from the last key to the frame in which the typeset equation has changed.
TYPESET = """area => new MutationObserver(() => requestAnimationFrame(() => setTimeout(() => {
    waits.typeset ??= (performance.now() - pressed) / 1000;
}))).observe(area, { childList: true })"""


def write_field(path):
    """Two drops that spread, drift and decay, at 64 × 64 × 200 with 5% noise."""
    t, y, x = np.meshgrid(np.arange(200) * 0.05, np.arange(64.0), np.arange(64.0), indexing="ij")
    u = sum(
        np.exp(-((x - x0 - t) ** 2 + (y - y0 - t / 2) ** 2) / (8 * (t + age)) - t / 20) / (t + age)
        for x0, y0, age in ((20, 22, 3), (36, 38, 5))
    )
    u += 0.05 * u.std() * np.random.default_rng(0).normal(size=u.shape)
    xr.DataArray(u, {"t": t[:, 0, 0], "y": y[0, :, 0], "x": x[0, 0]}, name="u").to_netcdf(path)


def answered(page, control, *names):
    """Press Enter on a control, and wait until all that follows from it is over."""
    control.press("Enter")
    times = [waited(page, name) for name in names]
    settled(page)
    return times


def refits(page):
    watch(page, "Verdict", "Replay")
    page.get_by_label("Typeset equation").evaluate(TYPESET)
    button = partial(page.get_by_role, "button", exact=True)
    box, both = page.get_by_label("Equation", exact=True), ("Verdict first", "Replay first")

    # Each of these presses leads to an equation that has not been fitted yet.
    chips = ("source", "u2", "∇u", "source", "u", "u2", "source")
    verdicts, replays = zip(*(answered(page, button(name=name), *both) for name in chips), strict=True)
    report("Your data: chip → refit, at 64 × 64 × 200", verdicts, "0.5 s")
    report("Your data: chip → replay", replays)

    typeset, verdicts = [], []
    for k in range(REPEATS):
        box.fill(f"u_t = D*lap(u) - a*u_x - b*u_y - u/tau{k}")
        page.wait_for_timeout(300)
        box.press("0")
        typeset.append(waited(page, "typeset"))
        verdicts.append(answered(page, box, *both)[0])
    report("Your data: key → typeset equation", typeset)
    report("Your data: typed equation → refit", verdicts, "0.5 s")

    for view in ("Residual", "Forecast"):
        row(f"Your data: {view.lower()}", f"{answered(page, button(name=view), f'{view} first')[0]:.2f} s")


def show_example(page, name):
    page.get_by_label("Or pick an example").select_option(label=EXAMPLES[name].title)
    expect(card(page, "Verdict")).to_contain_text(EXAMPLES[name].truth[-8:], timeout=1000 * PATIENCE)


def main():
    with tempfile.TemporaryDirectory() as folder, lone_page("your_data") as page:
        write_field(path := Path(folder) / "drops.nc")
        drop(page, path)
        expect(card(page, "Verdict")).to_contain_text("linear reaction", timeout=1000 * PATIENCE)
        settled(page)
        refits(page)
        for kind in ("Report", "PDF"):
            row(
                f"Your data: download ({kind})", f"{timed(partial(download, page, kind, Path(folder))):.1f} s"
            )
        page.get_by_role("button", name="Replay").click()
        for name in NEW_EXAMPLES:
            row(f"Your data: {name} made and searched", f"{timed(partial(show_example, page, name)):.1f} s")
            settled(page)


if __name__ == "__main__":
    main()
