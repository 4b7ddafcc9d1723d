"""The manual's commands run, its links lead somewhere, and its reference is current."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from orgos import app
from tests import event_reference, reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def commands(page):
    """Each `$ ` line of a console block, with its continuation lines and here-document."""
    blocks = "".join(re.findall(r"(?ms)^```console\n(.*?)^```$", page.read_text()))
    return [
        found[1]
        for found in re.finditer(r"(?m)^\$ (.*<<'?(?P<end>\w+)'?\n(?s:.*?)^(?P=end)$|(?:.*\\\n)*.*)", blocks)
    ]


def shown_output(page):
    blocks = "".join(re.findall(r"(?ms)^```console\n(.*?)^```$", page.read_text()))
    for command in commands(page):
        blocks = blocks.replace(f"$ {command}\n", "", 1)
    return [line for line in blocks.splitlines() if line.strip() not in ("", "...")]


def comparable(text):
    """Without the random ends of ids, and the padding of tables."""
    return re.sub(r" +", " ", re.sub(r"-[0-9a-f]{4,10}\b", "-ID", text))


@pytest.mark.parametrize("page", [page for page in PAGES if commands(page)], ids=lambda page: page.name)
@pytest.mark.slow
def test_console_blocks_run_and_print_what_they_show(example, tmp_path, page):
    starts_from_nothing = commands(page)[0].startswith("orgos init")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    script = "\n".join(["set -ex", *commands(page)])
    done = subprocess.run(
        ["bash", "-c", script],
        env=os.environ | {"PATH": path},
        cwd=tmp_path if starts_from_nothing else example.root,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stdout[-1500:]
    printed = comparable(done.stdout)
    assert [line for line in shown_output(page) if comparable(line) not in printed] == [], done.stdout


@pytest.mark.slow
def test_the_readmes_brief_is_the_demos(office, tmp_path):
    office.at("2026-04-09T09:00")
    sample = re.search(r"(?ms)^```markdown\n(.*?)^```$", (ROOT / "README.md").read_text())[1]
    assert comparable(sample).strip() == comparable(office.json("demo", tmp_path / "demo")["brief"]).strip()


def test_the_readme_lists_every_page():
    table = (ROOT / "README.md").read_text().partition("## Manual")[2]
    assert set(re.findall(r"\(docs/([\w-]+\.md)\)", table)) == {page.name for page in ROOT.glob("docs/*.md")}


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


def test_the_event_reference_is_current():
    assert (ROOT / "docs/events.md").read_text() == event_reference.page(), "run: make docs"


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
