"""One dashboard server and one browser for all tests: Chromium, unless PDEID_BROWSER is firefox."""

import os
import secrets
import sys
from pathlib import Path

import nbformat
import pytest
from playwright.sync_api import expect

from testbed.driving import PATIENCE, Visitor, chromium, firefox, serving

ROOT = Path(__file__).parents[2]

expect.set_options(timeout=1000 * PATIENCE)  # Only a failing test waits this long.


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("server") / "log") as running:
        yield running


@pytest.fixture(scope="session")
def browser():
    with firefox() if os.environ.get("PDEID_BROWSER") == "firefox" else chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, server):
    """`visit("?tab=playground")` is a new visitor's page. Errors and outside requests fail the test."""
    visitors, logged = [], len(server.log.read_text())

    def visit(query="", **context):
        visitors.append(Visitor(browser, **context))
        visitors[-1].open(server.url + query)
        return visitors[-1].page

    yield visit
    for visitor in visitors:
        visitor.page.context.close()
    assert [fault for visitor in visitors for fault in visitor.faults] == []
    assert "Traceback" not in server.log.read_text()[logged:]


@pytest.fixture
def lab(browser, tmp_path):
    """The tour, open in JupyterLab. Its study is smaller, and a last cell sets the dashboard."""
    tour = nbformat.read(ROOT / "notebooks" / "tour.ipynb", as_version=4)
    first = next(cell for cell in tour.cells if cell.cell_type == "code")
    first.source = first.source.replace("dashboard()", 'dashboard(link="samples=8")')
    steer = "board.experiment.held_out = 7\nprint('noise is', board.experiment.noise)"
    tour.cells = [first, nbformat.v4.new_code_cell(steer)]
    nbformat.write(tour, tmp_path / "tour.ipynb")

    token = secrets.token_hex()
    folders = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    settings = {name: str(tmp_path / name) for name in folders} | {
        "JUPYTER_TOKEN": token,
        "PYTHONPATH": str(ROOT),
    }
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip", "127.0.0.1"]
    offline = [
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
    ]
    path = f"/lab/tree/tour.ipynb?token={token}"
    with serving(
        tmp_path / "log", command + offline, path, cwd=tmp_path, env=os.environ | settings
    ) as server:
        visitor = Visitor(browser, viewport={"width": 1280, "height": 1100})
        visitor.page.goto(server.url)
        visitor.page.get_by_text("| Idle").wait_for()
        yield visitor
        visitor.page.context.close()
