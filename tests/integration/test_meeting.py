"""A meeting of the real Claude Code and the real Codex, against the scripted model."""

import json

import pytest

from tests.adapters.agents.contract import Bench
from tests.integration.model_server import Call, Model

pytestmark = pytest.mark.integration

QUESTION = "The feed is late. @cto, can you take it?"
OFFER = "I will build the feed by Friday."
CONCLUSION = "cto builds the feed."


class Members(Model):
    """It answers by what the boot holds, so each line shows that the one before reached it."""

    def next_call(self, request):
        heard = json.dumps(request)
        self.script = ()
        if "You are the chair" in heard and OFFER in heard:
            self.script = (Call("mcp__orgos__task_add", {"title": "Build the feed", "assignee": "cto"}),)
            self.answer = CONCLUSION
        elif OFFER in heard:
            self.answer = "PASS"
        else:
            self.answer = OFFER if QUESTION in heard else QUESTION
        return super().next_call(request)


def test_a_meeting_of_two_runners_ends_in_an_assigned_task(office):
    with Members() as model:
        bench = Bench(office, model, "codex")
        runners = {"default": {"kind": "codex"}, "claude": {"kind": "claude", "model": "claude-haiku-4-5"}}
        office.write("company/company.yaml", json.dumps({"timezone": "UTC", "runners": runners}))
        office.write("roles/cpo.md", "---\nrunner: claude\n---\nYou decide what gets built.\n")
        meeting = bench.orgos(
            "meeting", "start", "The feed", "--with", "cpo,cto", "--wait", "--as", "founder"
        )
        model.shutdown()
    assert [turn["text"] for turn in meeting["turns"]] == [QUESTION, OFFER, "PASS", "PASS"]
    assert meeting["conclusion"] == CONCLUSION
    used = [ended["data"]["runner"] for ended in office.events("run.ended")]
    assert used == ["claude", "default", "claude", "default", "claude"]
    assert [(task["title"], task["assignee"]) for task in office.json("task", "list")] == [
        ("Build the feed", "cto")
    ]
