"""What the dashboard's browser tests share, beside the fixtures in conftest.py."""

from pathlib import Path

import pytest

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
PATIENCE = 30_000  # milliseconds
expect.set_options(timeout=PATIENCE)
AXE = Path(__file__).parents[2] / ".tools/axe/node_modules/axe-core/axe.min.js"
PHONE = {"width": 390, "height": 800}
DESK = {"width": 1360, "height": 900}


def serious_findings(page):
    assert AXE.exists(), "run tests/integration/install-axe.sh"
    page.evaluate(AXE.read_text())
    violations = page.evaluate("axe.run({resultTypes: ['violations']})")["violations"]
    return [
        (violation["id"], node["html"][:200], node["failureSummary"])
        for violation in violations
        if violation["impact"] in ("serious", "critical")
        for node in violation["nodes"]
    ]


def assert_usable(page, address, status=200):
    """It fits a phone, and axe-core finds nothing serious: narrow and dark, then wide and light."""
    for size, theme in ((PHONE, "dark"), (DESK, "light")):
        page.set_viewport_size(size)
        assert page.goto(address).status == status, address
        page.evaluate("for (const part of document.querySelectorAll('details')) part.open = true")
        page.evaluate("theme => document.documentElement.style.colorScheme = theme", theme)
        assert page.evaluate("document.documentElement.scrollWidth") <= size["width"], address
        findings = serious_findings(page)
        assert not findings, f"{address}, {theme}: {findings}"
