"""A task from `new` to `done` on a local repository, by the real Claude Code and Codex against the scripted model."""

import json
import shlex
import subprocess

import pytest

from tests.adapters.agents.contract import Bench
from tests.integration.model_server import Model

pytestmark = pytest.mark.integration

GIT = "git -c user.name=t -c user.email=t@example.com"
CONSUME = "orgos signal done $(orgos signal list --for cto | tail -1 | cut -d' ' -f1)"
CHECK = ["sh", "-c", "grep -q zones feed.txt || { echo 'FAILED: no time zones'; exit 1; }"]


def build(word):
    return (
        "orgos task claim feed",
        f"echo {word} >> feed.txt && git add . && {GIT} commit -qm {word}",
        "orgos task move feed pr_submitted",
    )


def judge(status, finding):
    report = f"printf '%s\\n' '{finding}' \"Tests: 1 passed, on $(paste -sd+ feed.txt).\" > qa.md"
    return (report, f"orgos task move feed {status} --report qa.md")


class Team(Model):
    """Each run is given the next part, once its boot has the words that should have brought it about."""

    parts = ()

    def next_call(self, request):
        heard = json.dumps(request)
        if self.parts and self.parts[0][0] in heard and self.mark not in heard:
            self.play(*self.parts.pop(0)[1])
        return super().next_call(request)


@pytest.mark.parametrize("kind", ["claude", "codex"])
def test_a_task_goes_through_a_failed_check_and_a_failed_qa_to_done(office, kind):
    with Team() as model:
        bench = Bench(office, model, kind)
        bench.configure({"isolation": "worktree"})
        office.write("roles/qa.md", "You try it first.\n")
        office.write("protocols/workflow.yaml", json.dumps({"ci": {"command": CHECK}}))
        start = f"git init -q -b main && {GIT} commit -q --allow-empty -m Start"
        subprocess.run(["sh", "-c", start], cwd=bench.workdir, env=bench.env, check=True)
        key = bench.orgos("task", "add", "Feed")["id"]
        model.parts = [
            ("New task: Feed", ["orgos task move feed approved --assignee cto"]),
            ("Approved: Feed", build("events")),
            ("FAILED: no time zones", build("zones")),
            ("Ready for QA: Feed", judge("qa_fail", "- P1: midnight is lost.")),
            ("midnight is lost", build("midnight")),
            ("RE-VERIFICATION REQUIRED", judge("qa_pass", "No P1 or P2 findings.")),
            ("Passed QA: Feed", [f"git -C {shlex.quote(str(bench.workdir))} merge orgos/{key}", CONSUME]),
        ]
        for _ in range(5):
            bench.orgos("tick")
        model.shutdown()
    task = bench.orgos("task", "show", key)
    moves = [entry["status"] for entry in task["history"] if entry["status"] not in (None, "in_progress")]
    assert moves == [
        *("new", "approved", "pr_submitted", "ci_failed", "pr_submitted", "ci_passed", "qa_fail"),
        *("pr_submitted", "ci_passed", "qa_pass", "done"),
    ]
    assert "on events+zones+midnight." in office.read(task["report"])
    assert (bench.workdir / "feed.txt").read_text() == "events\nzones\nmidnight\n"
    assert not list((bench.workdir / ".worktrees").glob("*/"))
