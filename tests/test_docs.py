"""The manual's commands run, its links lead somewhere, and its reference is current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from orgos import app
from tests import reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    """Each `$ ` line of a console block, with its continuation lines and here-document."""
    blocks = "".join(re.findall(r"(?ms)^```console\n(.*?)^```$", page.read_text()))
    return [
        found[1]
        for found in re.finditer(r"(?m)^\$ (.*<<'?(?P<end>\w+)'?\n(?s:.*?)^(?P=end)$|(?:.*\\\n)*.*)", blocks)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
def test_console_blocks_run_in_the_example_company(example, page):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "\n".join(["set -ex", *commands(page)])
    done = subprocess.run(
        ["bash", "-c", script],
        env=os.environ | {"PATH": path},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr[-1500:]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!https?:)([\w./-]+)(?:#([\w-]+))?\)", page.read_text()):
        assert (page.parent / target).exists(), target
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / target).read_text())
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_command_reference_is_current():
    assert (ROOT / "docs/commands.md").read_text() == reference.page(), "run: make docs"


def test_the_architectures_example_feature_works(plant, monkeypatch):
    source = re.findall(r"(?ms)^```python\n(.*?)^```$", (ROOT / "docs/architecture.md").read_text())[-1]
    example = {"__name__": __name__}
    exec(source, example)
    example["JUBILEE"] = 2
    monkeypatch.setattr(app, "FEATURES", [*app.FEATURES, example["Jubilees"]()])
    plant.run("run", "cto")
    assert not plant.signals()
    plant.run("run", "cto")
    assert [signal["title"] for signal in plant.signals("--for", "cto").values()] == ["Thank you"]
    assert "## Jubilees\n- cto\n" in plant.run("brief").out
