"""Start a server and a browser on this machine, and work the dashboard as a person would."""

import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from playwright.sync_api import expect, sync_playwright

PATIENCE = 120  # seconds
PDEID = [sys.executable, "-c", "import sys, pdeid.cli; sys.exit(pdeid.cli.main())"]
# Even headless, each window draws its address bar as pages of its own, for two seconds of CPU. This list
# replaces Playwright's, and so repeats its entries that keep the browser predictable and off the network.
UNNEEDED = (
    "InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,"
    "AvoidUnnecessaryBeforeUnloadCheckSync,DestroyProfileOnBrowserClose,PaintHolding,HttpsUpgrades,"
    "AimEnabled,LensOverlay,MediaRouter,NetworkTimeServiceQuerying,OptimizationHints,PreconnectToSearch"
)


class Server(NamedTuple):
    url: str
    pid: int
    log: Path


@contextmanager
def serving(log, command=(*PDEID, "serve"), path="/app", port=0, **options):
    """Run a server's command until the block ends, by default on a free port."""
    with socket.create_server(("127.0.0.1", port)) as free:
        port = free.getsockname()[1]
    with log.open("w") as output:
        process = subprocess.Popen([*command, "--port", str(port)], stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + PATIENCE
        while not _listening(port):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield Server(f"http://localhost:{port}{path}", process.pid, log)
    finally:
        process.terminate()
        try:
            process.wait(20)
        except subprocess.TimeoutExpired:
            process.kill()


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def chromium():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    assert program, "The browser tests need Chromium on PATH."
    options = {"executable_path": program, "args": ["--disable-gpu", f"--disable-features={UNNEEDED}"]}
    with sync_playwright() as playwright, playwright.chromium.launch(**options) as browser:
        yield browser


@contextmanager
def firefox():
    program = shutil.which("firefox") or shutil.which("firefox-esr")
    assert program, "Firefox is not on PATH."
    ordinary = {"channel": "moz-firefox", "executable_path": program}  # Driven through WebDriver BiDi.
    with sync_playwright() as playwright, playwright.firefox.launch(**ordinary) as browser:
        yield browser


class Visitor:
    """A page at a projector's size with no internet. `faults` gathers its errors and outside requests."""

    def __init__(self, browser, offline=True, **context):
        self.faults = []
        self.page = browser.new_context(**{"viewport": {"width": 1280, "height": 720}} | context).new_page()
        self.page.set_default_timeout(1000 * PATIENCE)
        self.page.on("pageerror", lambda error: self.faults.append(error.stack or error.message))
        if offline:  # Routing slows every request.
            self.page.route(
                lambda url: urlsplit(url).hostname not in ("localhost", "127.0.0.1"), self._refuse
            )

    def _refuse(self, route):
        self.faults.append(f"Outside request: {route.request.url}")
        route.abort()

    def open(self, url):
        self.page.goto(url)
        self.page.get_by_role("tab", selected=True).wait_for()


def card(page, title):
    return page.get_by_role("region", name=title)


def settled(page):
    """Wait until no card is at work. After a change, first wait for a sign that the server has it."""
    page.get_by_role("region").first.wait_for()
    expect(page.locator("[aria-busy=true]:visible")).to_have_count(0, timeout=1000 * PATIENCE)


def slider(page, label):
    """The handles of the slider with this label. Arrow keys move one by a step."""
    return page.locator(".bk-input-group:visible", has_text=label).get_by_role("slider")


# A column of the data that a card's plot draws.
_PLOTTED = """(card, column) => {
    const inside = (node) => node && (node === card || inside(node.parentNode ?? node.host));
    for (const view of Bokeh.index.all_views()) {
        const values = view.model.data_source?.data[column];
        if (values && inside(view.parent.el)) return [...values];
    }
}"""


def plotted(page, title, column):
    """A column of the data that the browser draws in a card, or None."""
    return card(page, title).evaluate(_PLOTTED, column)


def eventually(page, read, expected):
    """Wait until `read()` gives `expected`."""
    deadline = time.monotonic() + PATIENCE
    while (found := read()) != expected:
        assert time.monotonic() < deadline, f"{found} is not {expected}"
        page.wait_for_timeout(100)


def shown_counts(page, counts):
    """Wait until the confusion matrix on the screen has these rows."""
    cells = [str(count or "") for row in counts for count in row]
    eventually(page, lambda: plotted(page, "Leave one out", "text"), cells)


def click_cell(page, true, predicted, equations=8):
    matrix = card(page, "Leave one out").locator(".bk-events")
    box = matrix.bounding_box()
    matrix.click(
        position={
            "x": box["width"] * (predicted - 0.5) / equations,
            "y": (box["height"] - 44) * (true - 0.5) / equations,
        }
    )


def enter(page, label, text):
    box = page.get_by_label(label, exact=True).filter(visible=True)
    box.fill(text)
    box.press("Enter")


def alert(page, text):
    return page.get_by_role("alert").filter(has_text=text)


def drop(page, files):
    page.get_by_label("Drop a file").set_input_files(files)


def run_cell(page, index):
    page.locator(".jp-CodeCell .jp-InputPrompt").nth(index).click()
    page.keyboard.press("Control+Enter")


def download(page, label, folder):
    with page.expect_download() as started:
        page.get_by_role("button", name=label).click()
    started.value.save_as(folder / started.value.suggested_filename)
    return folder / started.value.suggested_filename
