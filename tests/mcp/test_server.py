"""The SDK's client drives `orgos mcp` as a real subprocess."""

import asyncio
import json
import os
import re

import pytest
from mcp import Client, StdioServerParameters

from tests.office import ORGOS

pytestmark = pytest.mark.slow  # each test starts a server


class Session:
    def __init__(self, client):
        self.client = client

    async def text(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        return result.content[0].text

    async def json(self, tool, **arguments):
        return json.loads(await self.text(tool, **arguments))

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content
        return result.content[0].text


def drive(office, role, script, mode="legacy"):
    arguments = [*ORGOS[1:], "mcp", "--as", role, "--root", str(office.root)]
    server = StdioServerParameters(
        command=ORGOS[0], args=arguments, env=dict(os.environ), cwd=office.root.parent
    )

    async def session():
        async with Client(server, mode=mode) as client:
            await script(Session(client))

    asyncio.run(session())


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_role_boots_and_handles_its_signals(office, mode):
    first, second, third = (office.send("cto", title) for title in ("Feed is empty", "Pricing", "Question"))
    others = office.send("cmo")

    async def script(cto):
        assert "has not booted" in await cto.refused("signal_done", id=first)
        assert "Feed is empty" in await cto.text("boot")
        assert (await cto.json("signal_list"))["total"] == 3
        assert (await cto.json("signal_done", id=first, note="Fixed"))["state"] == "done"
        assert (await cto.json("signal_forward", id=second, to=["cpo"]))["waiting_on"] == ["cpo"]
        assert (await cto.json("signal_reply", id=third, text="Yes"))["to"] == ["founder"]
        assert "not waiting on cto" in await cto.refused("signal_done", id=others)
        assert "Did you mean 'cmo'" in await cto.refused("signal_send", to="cmoo", title="Shipped")
        sent = await cto.json("signal_send", to="cmo, cpo", title="Shipped 日本", priority="P1")
        assert sent.items() >= office.signals()[sent["id"]].items()
        assert (sent["from"], sent["priority"], sent["to"]) == ("cto", "high", ["cmo", "cpo"])

    drive(office, "cto", script, mode)
    assert not office.signals("--for", "cto")


def test_it_starts_only_as_a_role(office, monkeypatch):
    assert "--as ROLE" in office.refused("mcp")
    assert "never as the founder" in office.refused("mcp", "--as", "founder")
    assert "cto" in office.refused("mcp", "--as", "ctoo")
    monkeypatch.setenv("ORGOS_ROLE", "cmo")
    assert "no other identity" in office.refused("mcp", "--as", "cto")


def test_knowledge_and_decisions(office):
    office.write("protocols/gates.yaml", "one_way: [pricing]\n")

    async def script(cpo):
        await cpo.text("boot")
        note = {"title": "Rival charges twelve", "body": "Twelve dollars a seat.", "tags": ["pricing"]}
        path = (await cpo.json("kb_add", **note))["path"]
        assert path in await cpo.refused("kb_add", **note)
        assert (await cpo.json("kb_search", query="rival seat"))["results"][0]["path"] == path
        assert "Twelve dollars" in await cpo.text("kb_read", path=path)
        await cpo.refused("kb_read", path="company/company.yaml")
        await cpo.text("remember", text="Halfway through the feed")
        assert "Halfway through the feed" in await cpo.text("boot")
        assert (await cpo.json("decision_ask", title="Use SQLite", door="two-way", why="One file"))[
            "go_ahead"
        ]
        held = await cpo.json(
            "decision_ask", title="Charge more", door="two-way", why="Costs", topic="pricing"
        )
        assert not held["go_ahead"]
        assert [waiting["id"] for waiting in office.json("decision", "list")] == [held["id"]]

    drive(office, "cpo", script)


def test_the_tools_are_described_and_strict(office):
    async def script(cto):
        tools = (await cto.client.list_tools()).tools
        assert all(len(tool.description) > 60 for tool in tools)
        reading = {tool.name for tool in tools if tool.annotations.read_only_hint}
        assert reading == {
            "signal_list",
            "task_list",
            "kb_search",
            "kb_read",
            "meeting_list",
            "goal_list",
            "runs_show",
            "role_show",
        }
        assert "Did you mean 'body'" in await cto.refused("signal_send", to="cmo", title="Hi", bdy="Lost")
        assert "unknown argument 'as'" in await cto.refused("signal_done", **{"id": "x", "as": "founder"})
        assert "unknown tool" in await cto.refused("decision_approve", id="x")
        sends = (cto.json("signal_send", to="cmo", title=f"At once {n}") for n in range(8))
        assert {sent["id"] for sent in await asyncio.gather(*sends)} == set(office.signals())

    drive(office, "cto", script)


def test_tasks(office):
    async def script(cto):
        first = (await cto.json("task_add", title="Parser", body="Read ICS.", assignee="cto"))["id"]
        second = (await cto.json("task_add", title="Feed", depends_on=[first]))["id"]
        assert "has not booted" in await cto.refused("task_claim")
        await cto.text("boot")
        assert [task["id"] for task in (await cto.json("task_list"))["tasks"]] == [first]
        assert (await cto.json("task_list", status="all"))["total"] == 2
        assert first in await cto.refused("task_claim", id=second)
        assert (await cto.json("task_claim"))["body"].strip() == "Read ICS."
        await cto.text("task_lease", id=first, action="heartbeat", checkpoint="Half")
        await cto.text("task_lease", id=first, action="release")
        assert (await cto.json("task_claim", id=first))["checkpoint"] == "Half"
        assert "Did you mean 'done'" in await cto.refused("task_move", id=first, status="dnoe")
        assert (await cto.json("task_move", id=first, status="done", note="It parses"))["unblocked"] == [
            second
        ]
        assert await cto.json("task_list", id=first) == office.json("task", "show", first)

    drive(office, "cto", script)


def test_a_deliverable_is_refused_until_it_is_whole(office):
    asked = office.send("analyst", "Why did sign-ups fall?")

    async def script(analyst):
        await analyst.text("boot")
        skeleton = (await analyst.text("deliver")).partition("\n\n")[2]
        assert "Next options: is empty" in await analyst.refused("deliver", text=skeleton)
        filled = re.sub("<!--.*-->", "The form broke on Monday.", skeleton).replace(
            "title:", "title: Sign-ups"
        )
        for title, words in {"Next options": "1. Mend it\n2. Drop it", "Next owner": "cto"}.items():
            filled = re.sub(f"(## {title}\n).*", rf"\g<1>{words}", filled)
        filed = await analyst.json("deliver", text=filled, answers=asked)
        assert "The form broke" in office.read(filed["path"])
        assert (asked in office.signals(), list(office.signals("--for", "cto"))) == (
            False,
            filed["signals"][:1],
        )

    drive(office, "analyst", script)


def test_arguments_are_taken_as_the_command_line_takes_them(office):
    async def script(cto):
        await cto.text("boot")
        key = (await cto.json("task_add", title="Parser", body=None))["id"]
        assert (await cto.json("task_add", title=2027, depends_on=key))["depends_on"] == [key]
        assert "needs a note" in await cto.refused("task_move", id=key, status="done")
        assert (await cto.json("task_move", id=key, status="pr_submitted", pr=12))["pr"] == "12"
        for said, tool, arguments in (
            ("has no unit", "signal_send", {"to": "cmo", "title": "Hi", "sla": 24}),
            ("title: is missing", "signal_send", {"to": "cmo"}),
            ("body: must be a valid string", "task_add", {"title": "Hi", "body": {"a": 1}}),
            ("limit: must be less than or equal to 200", "task_list", {"limit": 999}),
            ("'heartbeat', 'release' or 'fail'", "task_lease", {"id": key, "action": "drop"}),
        ):
            message = await cto.refused(tool, **arguments)
            assert said in message
            assert "pydantic" not in message

    drive(office, "cto", script)


def test_a_role_calls_speaks_in_and_ends_a_meeting(office):
    office.append("company/company.yaml", "runners: {default: {kind: command, command: [cat]}}\n")
    office.run("boot", "cto")

    async def script(cto):
        key = (await cto.json("meeting_start", topic="The feed", members="cpo, cmo"))["id"]
        await cto.json("meeting_say", id=key, text="@cmo first")
        (listed,) = (await cto.json("meeting_list"))["meetings"]
        assert (listed["next"], listed["turns"][0]["role"]) == ("cmo", "cto")
        assert (await cto.json("meeting_end", id=key))["reason"] == "It was ended by cto."

    drive(office, "cto", script)


def test_a_role_reports_on_its_goal_and_withdraws_its_question(office):
    office.write(
        "company/goals/organisers.md", "---\nowner: cmo\nstart: 100\ntarget: 500\nby: 2026-06-30\n---\n"
    )
    office.write("company/goals/uptime.md", "---\nowner: cto\nstart: 90\ntarget: 99\nby: 2026-06-30\n---\n")
    office.run("boot", "cmo")

    async def script(cmo):
        assert (await cmo.json("goal_report", id="organisers", value=500))["state"] == "reached"
        assert "cto" in await cmo.refused("goal_report", id="uptime", value="99")
        listed = (await cmo.json("goal_list"))["goals"]
        assert {goal["id"]: goal["value"] for goal in listed} == {"organisers": 500, "uptime": None}
        assert (await cmo.json("goal_list", id="org"))["target"] == 500
        asked = await cmo.json("decision_ask", title="Rename us?", door="one-way", why="A clash")
        assert [item["id"] for item in office.json("review")] == [asked["id"]]
        assert (await cmo.json("decision_withdraw", id=asked["id"], note="No clash"))["state"] == "withdrawn"

    drive(office, "cmo", script)
    assert office.json("review") == []


def test_a_role_reads_a_runs_receipt(office):
    office.agent("open('plan.md', 'w').write('Ship it.\\n')")
    run = office.json("run", "cpo")["id"]

    async def script(cto):
        shown = await cto.json("runs_show", id=run, diff=True)
        assert shown["receipt"] == office.json("runs", "show", run)["receipt"]
        assert "+++ b/plan.md\n@@ -0,0 +1 @@\n+Ship it.\n" in shown["diff"]

    drive(office, "cto", script)
