"""`kind: acp`, with a scripted agent for what OpenCode does not do. OpenCode itself is in tests/integration."""

import json
import sys
from pathlib import Path

import pytest

from tests.adapters.agents.contract import until

pytestmark = pytest.mark.slow  # each test starts an agent, with its servers

AGENT = str(Path(__file__).with_name("acp_agent.py"))
REMOVE = {"toolCallId": "1", "kind": "execute", "title": "Tidy", "rawInput": {"command": "git push --force"}}


def playing(office, *steps, **keys):
    runner = {"kind": "acp", "command": [sys.executable, AGENT, json.dumps(steps)], **keys}
    office.write("company/company.yaml", json.dumps({"runners": {"default": runner}}))


def received(office):
    return [json.loads(line) for line in office.read("received.jsonl").splitlines()]


def answers(office):
    return [message["result"]["outcome"]["optionId"] for message in received(office) if "result" in message]


def ran(id, kind, status="completed"):
    return {
        "tell": {"sessionUpdate": "tool_call", "toolCallId": id, "title": id, "kind": kind, "status": status}
    }


def test_a_held_call_is_explained_and_one_approval_covers_two_requests_about_it(office):
    announced = {"tell": {"sessionUpdate": "tool_call", **REMOVE}}
    playing(office, announced, {"ask": REMOVE}, {"ask": REMOVE})
    assert office.json("run", "cto")["output"] == "Done."
    (decision,) = office.json("decision", "list")
    assert f"Held for the founder as decision {decision['id']}" in json.dumps(received(office)[-1])
    office.run("decision", "approve", decision["id"], "--as", "founder")
    office.run("run", "cto")
    assert answers(office) == ["reject_once", "reject_once", "allow_once", "allow_once"]


def test_a_call_that_is_forbidden_or_not_described_is_refused_and_unasked_ones_are_told(office):
    office.write("roles/cto.md", "---\ndisallowed_tools: WebFetch\n---\nYou build it.\n")
    vague = {"toolCallId": "2", "kind": "execute", "title": "Run a command"}
    unasked = [
        ran("a", "read"),
        ran("b", "execute", "failed"),
        ran("c", "edit", "in_progress"),
        ran("e", "delete", "pending"),
        ran("d", "other", "failed"),
    ]
    playing(office, {"ask": {"toolCallId": "1", "kind": "fetch"}}, {"ask": vague}, *unasked)
    office.run("run", "cto")
    assert answers(office) == ["reject_once", "reject_once"]
    brief = office.run("brief").out
    assert "tools that the gate never saw: Bash, edit_file." in brief
    assert "without saying for what" in brief


def test_a_conversations_cost_is_billed_once_and_cached_tokens_are_not_counted_twice(office):
    def run_until(dollars):
        cost = {"amount": dollars, "currency": "USD"}
        usage = {"totalTokens": 1100, "inputTokens": 1000, "cachedReadTokens": 600, "outputTokens": 100}
        update = {"sessionUpdate": "usage_update", "used": 50, "size": 100, "cost": cost}
        playing(office, {"tell": update}, {"result": {"stopReason": "end_turn", "usage": usage}}, resume=True)
        run = office.json("run", "cto")
        return run["tokens"], run["cost_usd"], run["context_fill"]

    assert [run_until(0.5), run_until(0.75)] == [(1100, 0.5, 0.5), (1100, 0.25, 0.5)]
    assert "session/load" in office.read("received.jsonl")


def test_a_killed_schedulers_run_keeps_its_cost_and_the_next_is_not_billed_for_it(office):
    def costing(dollars):
        cost = {"amount": dollars, "currency": "USD"}
        return {"tell": {"sessionUpdate": "usage_update", "used": 50, "size": 100, "cost": cost}}

    playing(office, costing(0.25), resume=True)
    office.run("run", "cto")
    playing(office, costing(1), {"ask": {"toolCallId": "1", "kind": "read"}}, {"sleep": 600}, resume=True)
    with office.spawn("run", "cto") as scheduler:
        until(lambda: answers(office))
        scheduler.kill()
    until(lambda: not office.json("status")["running"])
    office.run("tick")
    playing(office, costing(1.5), resume=True)
    office.run("run", "cto")
    runs = sorted((run["cost_usd"], run["outcome"]) for run in office.json("runs", "--role", "cto"))
    assert runs == [(0.25, "ok"), (0.5, "ok"), (0.75, "interrupted")]


@pytest.mark.parametrize(
    ("step", "keys", "reason"),
    [
        ({"exit": "The disk is on fire."}, {}, "exit 1: The disk is on fire."),
        ({"result": {"stopReason": "max_tokens"}}, {}, "its limit of output tokens"),
        ({"result": {"stopReason": 7}}, {}, "breaks the protocol"),
        ({"error": {"code": -32603, "message": "Failed", "data": {"details": "No route"}}}, {}, "No route"),
        ({}, {"model": "big"}, "did not take the model 'big'"),
        ({}, {"command": ["no-such-agent"]}, "cannot start no-such-agent"),
    ],
)
def test_a_failure_says_why(office, step, keys, reason):
    playing(office, step, **keys)
    assert reason in office.json("run", "cto", code=1)["reason"]


def test_the_doctor_finds_an_agent_that_is_not_logged_in(office):
    playing(office, "logged out")
    (finding,) = [it for it in office.json("doctor", code=1)["checks"] if it["name"] == "runner default"]
    assert (finding["status"], "is not logged in" in finding["message"]) == ("error", True)


def test_it_needs_a_command(office):
    office.write("company/company.yaml", "runners:\n  default: {kind: acp}\n")
    assert "[opencode, acp]" in office.run("check", code=1).out
