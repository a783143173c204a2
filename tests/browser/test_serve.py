"""The two ways to serve, the login, and a server that goes away."""

import os
import sys
from pathlib import Path
from urllib.parse import urlsplit

import psutil
from playwright.sync_api import expect

import pdeid
from testbed.driving import Visitor, alert, serving, slider
from tests.ui.library import library_result

APP = Path(__file__).parents[2] / "app.py"


def test_a_page_behind_the_login_outlasts_a_server_that_hangs_and_stops(browser, tmp_path):
    login = os.environ | {"PANEL_BASIC_AUTH": "Physics101", "PANEL_COOKIE_SECRET": "only-for-this-test"}
    page = (visitor := Visitor(browser)).page
    results, figure = page.get_by_role("tabpanel"), page.locator("[data-figure=accuracy]")
    with serving(tmp_path / "log", env=login) as server:
        link = "?samples=2&playground.paint=h35,40&playground.answers=12"
        page.goto(server.url.replace("localhost", "127.0.0.1") + link)
        for password, warning in (("physics101", ""), ("Physics101", "That name or password is wrong.")):
            expect(page.get_by_role("alert", include_hidden=True)).to_have_text(warning)
            page.locator("[name=username]").fill("student")
            page.locator("[name=password]").fill(password)
            with page.expect_navigation():
                page.get_by_role("button", name="Sign in").click()
        expect(page.get_by_text("2 samples per equation", exact=True)).to_be_visible()

        # As on a dead network, no socket closes.
        (process := psutil.Process(server.pid)).suspend()
        try:
            slider(page, "Noise").press("End")
            expect(alert(page, "does not answer")).to_be_visible()
            expect(results).to_have_css("opacity", "0.35")
        finally:
            process.resume()
        accuracy = f"{library_result(pdeid.Study(samples=2, noise=1)).accuracy:.1%}"
        expect(figure).to_have_text(accuracy)
        expect(results).to_have_css("opacity", "1")
        address = page.url

    expect(alert(page, "connection to the server is lost")).to_be_visible()
    expect(results).to_have_css("opacity", "0.35")
    with serving(tmp_path / "log", port=urlsplit(address).port, env=login):
        expect(results).to_have_css("opacity", "1")
        expect(figure).to_have_text(accuracy)
        assert page.url == address and "h35,40" in address and "answers=12" in address
        page.context.close()
    assert visitor.faults == []


def test_plain_panel_serve_needs_no_internet(browser, tmp_path):
    command = [sys.executable, "-m", "panel", "serve", APP, "--address", "127.0.0.1"]
    with serving(tmp_path / "log", command, cwd=APP.parent) as server:
        visitor = Visitor(browser)
        visitor.open(server.url + "?samples=2")
        expect(visitor.page.get_by_text("of 16 right")).to_be_visible()
        visitor.page.context.close()
    assert visitor.faults == []
