"""The public Python API."""

import re
from pathlib import Path

import pytest

import orgos


def test_the_manuals_example_runs(example):
    page = (Path(__file__).parent.parent / "docs/python.md").read_text()
    exec(re.search(r"(?s)```python\n(.*?)```", page)[1], {})
    assert [(s["state"], s["from"]) for s in example.signals("--all").values()] == [("done", "scout")]


def test_results_and_rules_are_those_of_the_command_line(office):
    office.write("protocols/schedules.yaml", "jobs:\n  j: {cron: 0 9 * * *, command: ['true']}\n")
    sent, cto = orgos.Client(office.root, actor="cpo").send("Hello", to="cto"), orgos.Client(actor="cto")
    assert cto.signals() == [sent] == office.json("signal", "list")
    with pytest.raises(orgos.OrgosError, match="has not booted"):
        cto.reply(sent["id"], "Hi")
    assert "Hello" in cto.boot("cto")
    assert cto.reply(sent["id"], "Hi")["to"] == ["cpo"]
    assert cto.tick() == office.json("runs") != []
    assert (cto.brief(), cto.check()) == (office.json("brief"), [])
