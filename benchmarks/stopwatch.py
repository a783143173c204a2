"""What the benchmarks in a browser share: a fresh server, and pages that time themselves."""

import statistics
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks.timing import row
from testbed.driving import Visitor, card, chromium, serving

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


@contextmanager
def fresh_server():
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder) / "log") as server:
        yield server


@contextmanager
def timed_page(browser, url):
    """A new visitor's page, with the stopwatch. An error in it fails the run."""
    visitor = Visitor(browser, offline=False)
    visitor.page.add_init_script(STOPWATCH)
    visitor.open(url)
    yield visitor.page
    visitor.page.context.close()
    assert not visitor.faults, visitor.faults


@contextmanager
def lone_page(tab):
    """A timed page on this tab, alone on a fresh server that has come to rest."""
    with (
        fresh_server() as server,
        chromium() as browser,
        timed_page(browser, f"{server.url}?tab={tab}") as page,
    ):
        rest(server)
        yield page


def rest(server):
    """Wait until the server and its workers have finished what they were computing."""

    def spent():
        process = psutil.Process(server.pid)
        return sum(sum(one.cpu_times()[:4]) for one in (process, *process.children()))

    before = -1
    while (now := spent()) > before + 0.1:
        before = now
        time.sleep(2)


def opened(page):
    """The seconds that it took to draw its first result."""
    return page.wait_for_function("window.opened", polling=50).json_value()


def watch(page, *titles):
    for title in titles:
        card(page, title).evaluate("card => watchCard(card)")


def waited(page, name):
    return page.wait_for_function("name => waits[name]", arg=name, polling=100).json_value()


def report(job, times, target=""):
    row(job, f"{statistics.median(times):.2f} s, at worst {max(times):.2f} s", target)
