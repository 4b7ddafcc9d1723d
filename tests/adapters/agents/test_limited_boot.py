"""A boot follows the role's tool limits and its worktree."""

import re

import pytest

from orgos.adapters.agents.feature import Agents
from tests import plant as plants
from tests.fleet import git


def work_step(plant, monkeypatch, kind, *header):
    """Step 7 of a run's boot, under a runner of this kind."""
    monkeypatch.setattr(Agents, "runner_kinds", lambda self: {kind: plants.scripted})
    plant.write("company/company.yaml", plant.read("company/company.yaml").replace("scripted", kind))
    plant.header("cto", *header)
    plant.send("cto")
    plant.run("run", "cto")
    return plant.boots[-1].partition("## Step 7")[2]


@pytest.mark.parametrize(
    ("kind", "limit", "has_shell"),
    [
        ("claude", "tools: Read, Grep", False),
        ("claude", "tools: Read, Bash(git log *)", False),
        ("claude", "tools: Read, Bash(orgos *)", True),
        ("claude", "disallowed_tools: Bash(rm *)", True),
        ("codex", "disallowed_tools: Bash(rm *)", False),
        ("codex", "tools: Read, Bash", True),
    ],
)
def test_a_role_with_no_shell_is_taught_tools(plant, monkeypatch, kind, limit, has_shell):
    step = work_step(plant, monkeypatch, kind, limit)
    assert ("`orgos " in step) == has_shell
    assert ("the orgos tool `signal_reply`" in step) != has_shell


def test_only_the_tools_that_it_may_call_are_taught(plant, monkeypatch):
    step = work_step(plant, monkeypatch, "claude", "tools: Read, mcp__orgos__signal_done")
    assert re.findall(r"tool `(\w+)`", step) == ["signal_done"]


def test_in_a_worktree_a_path_is_in_full_unless_it_is_committed_work(office):
    office.agent("print(boot)")
    office.write("src/feed.py", "pass\n")
    office.write("roles/cto.md", "---\nisolation: worktree\n---\nYou build it.\n")
    git(office.root, "init", "--quiet")
    git(office.root, "add", ".")
    git(office.root, "commit", "--quiet", "-m", "Begin")
    office.write("drafts/spec.md", "A feed.\n")
    office.send(
        "cto", "Feed", "--body", "Mend src/feed.py by drafts/spec.md and company/context/identity.md."
    )
    log = office.run("runs", "show", office.json("run", "cto")["id"]).out
    root = office.root
    assert f"Mend src/feed.py by {root}/drafts/spec.md and {root}/company/context/identity.md." in log
