"""The core runs a company with no feature at all, and needs none in particular."""

import ast
import sys
from functools import cache
from pathlib import Path

import pytest

import orgos
from orgos import app

PACKAGE = Path(orgos.__file__).parent
STEPS = [
    "The board",
    "Your role",
    "The knowledge-base protocol",
    "Context",
    "Your inbox",
    "Expired signals",
    "Begin work",
]


def folder_of(feature):
    return type(feature).__module__.removesuffix(".feature")


@cache
def imports_of(folder):
    """The other features' folders that this one imports."""
    files = PACKAGE.parent.joinpath(*folder.split(".")).rglob("*.py")
    nodes = (node for file in files for node in ast.walk(ast.parse(file.read_text())))
    modules = (node.module for node in nodes if isinstance(node, ast.ImportFrom))
    folders = {".".join(module.split(".")[:3]) for module in modules}
    return {other for other in folders - {folder} if other.startswith(("orgos.features.", "orgos.adapters."))}


def needs(folder, wanted):
    return folder == wanted or any(needs(other, wanted) for other in imports_of(folder))


def play_the_card(office):
    office.write("agent.py", "import os\nprint(os.environ['ORGOS_ROLE'], 'is done')\n")
    office.append("company/company.yaml", f"runners:\n  default: {{command: [{sys.executable}, agent.py]}}\n")
    office.write("protocols/signals.yaml", "types:\n  pipeline-done: {to: [cmo]}\n")
    office.write(
        "protocols/schedules.yaml",
        """\
        jobs:
          growth: {cron: "0 10 6 4 *", department: growth, prompt: Find users., emits: pipeline-done}
          morning-brief: {cron: "0 8 * * *", do: brief}
        """,
    )
    office.write("signals/yellow.md", "To: cto\nSLA: 16h\n\nThe feed is empty\n")
    office.write("signals/red.md", "To: cto\nSLA: 2h\n\nThe site is slow\n")
    office.write("signals/lapsed.md", "To: cto\nExpires: 3h\n\nA reporter is waiting\n")

    boot = office.json("boot", "cto")
    assert [step["name"] for step in boot["steps"]] == STEPS
    assert {signal["id"] for signal in boot["signals"]} == {"yellow", "red", "lapsed"}
    assert "You build it." in boot["steps"][1]["text"]

    office.run("tick")
    office.at("2026-04-06T10:00:00")
    office.run("tick")
    ran = [(run["role"], run["outcome"]) for run in office.json("runs")]
    assert ran == [("growth-lead", "ok"), ("analyst", "ok")]
    (handoff,) = office.json("boot", "cmo")["signals"]
    assert handoff["type"] == "pipeline-done"
    assert "analyst is done" in handoff["body"]

    office.at("2026-04-07T08:00:00")
    office.run("tick")
    brief = office.read("company/briefs/2026-04-07-morning.md")
    assert "🟡 **The feed is empty**" in brief
    assert "🔴 **The site is slow**" in brief
    assert "**A reporter is waiting**: never handled by cto" in brief
    assert "growth finished (pipeline-done)" in brief
    assert office.json("boot", "cto")["expired"] == ["lapsed"]
    assert (office.root / "signals/archive/2026-04/lapsed.md").is_file()


def test_the_card_works_with_no_feature(office, monkeypatch):
    monkeypatch.setattr(app, "FEATURES", [])
    play_the_card(office)


@pytest.mark.parametrize("removed", app.FEATURES, ids=lambda feature: feature.name)
def test_the_card_works_without_any_one_feature(office, monkeypatch, removed):
    kept = [feature for feature in app.FEATURES if not needs(folder_of(feature), folder_of(removed))]
    monkeypatch.setattr(app, "FEATURES", kept)
    play_the_card(office)
