"""A real browser on the real dashboard. Playwright and the `web` extra are imported only by tests that use them."""

import os
import shutil

import pytest


@pytest.fixture(scope="module")
def browser():
    from tests.integration.browser import playwright

    if firefox := os.environ.get("FIREFOX"):
        with playwright.sync_playwright() as driver:
            # A stock Firefox, over WebDriver BiDi. See install-firefox.sh.
            yield driver.firefox.launch(channel="moz-firefox", executable_path=firefox)
        return
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    program = next(filter(None, map(shutil.which, names)), None)
    assert program, "run tests/integration/install-chromium.sh"
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=program, args=["--disable-background-networking"])


@pytest.fixture
def page(office, browser):
    """On Today. Any script error, and any request beyond loopback, fails the test."""
    from tests.integration.browser import PATIENCE
    from tests.web.served import served

    with served(office) as web, browser.new_context(base_url=str(web.base_url)) as context:
        page = context.new_page()
        faults = []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
        page.goto(web.link)
        yield page
        assert not faults
