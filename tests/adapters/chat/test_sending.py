"""Pushes, through the outbox, to each service."""

import logging
import shutil
import threading

import pytest

from orgos.adapters.chat import ticks
from tests.adapters.chat.service import KINDS, TOKEN

every_kind = pytest.mark.parametrize("kind", KINDS)


@every_kind
def test_the_founder_is_pushed_what_matters_once(chat, office, kind):
    office.run("brief", "--save")  # from before the channel
    service = chat.add(kind)
    office.write("protocols/signals.yaml", "types:\n  incident: {to: cto, sla: 1h, escalate_to: founder}\n")
    jobs = 'jobs:\n  a: {cron: "0 8 * * *", do: brief}\n  b: {cron: "0 21 * * *", do: evening-report}\n'
    office.write("protocols/schedules.yaml", jobs)
    office.send("cto", "Disk is full", "--priority", "critical")
    office.send("founder", "Nothing pressing")
    office.run("signal", "send", "--type", "incident", "--title", "Feed is slow")
    chat.decision()
    for hours in (0, 12, 11, 0):
        office.later(hours=hours)
        chat.tick()
        shutil.rmtree(office.root / ".orgos/chat", ignore_errors=True)
    heads = [text.splitlines()[0] for text in service.texts()]
    wanted = ("CRITICAL Disk is full", "Raise prices", "Feed is slow", "evening report", "morning brief")
    assert [sum(word in head for head in heads) for word in wanted] == [1] * 5
    assert len(heads) == 5


@every_kind
def test_a_long_message_is_split_and_resumes_at_its_failed_part(chat, office, kind):
    service = chat.add(kind)
    path = office.json("brief", "--save")["path"]
    office.write(path, words := "".join(f"line {n} 😀😀😀 a*b\n" for n in range(500)) + "😀" * 3000)
    service.refuse = "line 400 "
    chat.tick()
    service.refuse = None
    office.later(minutes=1)
    chat.tick()
    assert "".join("".join(service.texts()).split()) == "".join(words.split())
    assert (len(service.posts) == 1) == (kind == "webhook")


@pytest.mark.parametrize("kind", KINDS[:4])
def test_an_agents_text_mentions_nobody(chat, kind):
    service = chat.add(kind)
    chat.critical(
        "@everyone look", "--body", "<!channel> <@U123> @someone /pause [safe](https://x.test) rm a/* b/*"
    )
    chat.tick()
    [post] = service.posts
    if "discord" in kind:
        assert post["allowed_mentions"] == {"parse": []}
        assert r"\[safe](https://x.test) rm a/\* b/\*" in post["content"]
    elif kind == "slack":
        assert "&lt;!channel&gt; &lt;@U123&gt;" in post["text"]
    else:
        assert not any(live in post["text"] for live in ("@everyone", "@someone", "/pause"))
        assert "parse_mode" not in post


@pytest.mark.parametrize(
    ("kind", "reply"),
    [
        ("telegram", (429, {"ok": False, "parameters": {"retry_after": 90}})),
        ("discord", (429, {"retry_after": 89.5, "global": False}, ("Retry-After", 1))),
        ("slack", (429, "rate_limited", ("Retry-After", 90))),
    ],
)
def test_a_rate_limit_is_obeyed(chat, office, kind, reply):
    service = chat.add(kind)
    service.replies.append(reply)
    chat.critical()
    for seconds, posts in ((0, 0), (89, 0), (2, 1)):
        office.later(seconds=seconds)
        chat.tick()
        assert (len(service.posts), chat.warnings()) == (posts, [])


@every_kind
def test_a_channel_that_is_down_shows_in_the_brief_and_leaks_no_secret(chat, office, kind, caplog):
    caplog.set_level(logging.DEBUG)
    service = chat.add(kind)
    other = chat.add("slack", "spare", roles="founder")
    service.replies += [(500, f"failed on /hooks/{TOKEN}")] * 3
    chat.critical("First", "--body", "Hello")
    printed = chat.tick()
    chat.critical("Second")
    for seconds in (1, 5, 11):
        office.later(seconds=seconds)
        chat.tick()
    [warning] = chat.warnings()
    assert "founder cannot send" in warning
    assert (len(other.posts), len(service.posts), len(office.events("trouble.raised"))) == (2, 0, 1)
    assert {row["name"]: row["waiting"] for row in office.json("channel", "list")} == {
        "founder": 2,
        "spare": 0,
    }
    files = b"".join(file.read_bytes() for file in office.root.rglob("*") if file.is_file())
    assert TOKEN not in f"{files} {printed} {caplog.text}"
    office.later(minutes=1)
    chat.tick()
    assert ["First" in text for text in service.texts()] == [True, False]
    assert chat.warnings() == []


def test_a_service_that_hangs_holds_up_no_run_and_no_other_channel(chat, office, monkeypatch):
    hanging = chat.add("telegram")
    other = chat.add("slack", "spare", roles="founder")
    monkeypatch.setattr(ticks, "PATIENCE", 0.05)
    office.agent("print('ran')")
    office.send("cto", "Disk is full", "--priority", "critical")
    hanging.open.clear()
    office.run("tick")
    for thread in threading.enumerate():
        if thread.name == "chat send spare":
            thread.join()
    assert (office.json("runs")[0]["outcome"], len(other.posts), hanging.posts) == ("ok", 1, [])
    hanging.open.set()
    chat.tick()


def test_a_message_that_is_rejected_blocks_no_other_and_is_reported(chat):
    service = chat.add("slack")
    service.refuse = "Poison"
    chat.critical("Poison")
    chat.critical("Fine")
    chat.tick()
    assert len(service.posts) == 1
    assert ["would not take" in warning and "Poison" in warning for warning in chat.warnings()] == [True]


def test_a_deleted_discord_webhook_is_left_alone_until_it_is_tested(chat, office):
    service = chat.add("discord-webhook", thread=7)
    service.replies.append((404, {"message": "Unknown Webhook", "code": 10015}))
    chat.critical()
    chat.tick()
    office.later(days=1)
    chat.tick()
    assert service.requests == 1
    office.run("channel", "test")
    chat.tick()
    assert [post["query"] for post in service.posts] == [{"wait": "true", "thread_id": "7"}] * 2


def test_quiet_hours_hold_all_but_the_critical(chat, office):
    service = chat.add("telegram")
    office.append("company/company.yaml", "quiet_hours: 10pm - 7am\n")
    office.at("2026-04-06T23:00")
    chat.decision("Still open")
    settled = chat.decision("Settled by morning")
    chat.critical()
    chat.tick()
    service.say(f"{settled} yes")
    office.at("2026-04-07T06:59")
    chat.tick()
    assert len(service.posts) == 2  # the critical signal, and the confirmation
    office.at("2026-04-07T07:00")
    chat.tick()
    assert ["Still open" in text for text in service.texts()] == [False, False, True]


def test_task_moves_go_to_the_role_or_else_its_department(chat, office):
    founder = chat.add("slack")
    cto = chat.add("slack", "cto")
    growth = chat.add("webhook", "growth")
    for role in ("cto", "analyst"):
        task = office.json("task", "add", f"Work for {role}", "--assignee", role)["id"]
        office.act("founder", "task", "move", task, "approved")
    chat.tick()
    chat.tick()
    assert sum("Work for cto: new → approved" in text for text in cto.texts()) == 1
    assert sum("Work for analyst: new → approved" in text for text in growth.texts()) == 1
    assert not founder.posts and not any("analyst" in text for text in cto.texts())


def test_only_the_primary_speaks(chat, office):
    service = chat.add("telegram")
    office.append("company/company.yaml", "primary: another-machine\n")
    chat.critical()
    before = service.requests
    chat.tick()
    assert service.requests == before


def test_ticks_at_once_send_each_message_once(chat, office):
    service = chat.add("slack")
    for number in range(5):
        chat.critical(f"Alarm {number}")
    for process in [office.spawn("tick") for _ in range(3)]:
        assert (process.communicate()[1], process.returncode) == ("", 0)
    assert len(service.posts) == len(set(service.texts())) == 5


def test_what_waits_for_a_channel_that_is_removed_is_reported(chat, office):
    service = chat.add("slack")
    service.replies.append((503, "down"))
    chat.critical()
    chat.tick()
    office.write("company/company.yaml", office.read("company/company.yaml").partition("  founder:")[0])
    chat.tick()
    assert chat.warnings() == ["The channel founder was removed with 1 message unsent."]
