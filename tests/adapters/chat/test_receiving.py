"""The founder's messages, from Telegram and from Discord."""

import shutil
from itertools import count

import pytest

from tests.adapters.chat.service import FOUNDER_ID, STRANGER_ID, Service
from tests.plant import eventually

pytestmark = pytest.mark.parametrize("kind", ["telegram", "discord"])


def exchange(chat, service, *messages, **where):
    """The replies to these messages."""
    chat.tick()
    before = len(service.posts)
    for words in messages:
        service.say(words, **where)
    chat.tick()
    return service.texts()[before:]


def test_answers_settle_items(chat, office, kind):
    service = chat.add(kind)
    first = chat.decision("Raise prices")
    second = chat.decision("Drop the free plan")
    replies = exchange(chat, service, f"{first} Yes", f"#{second}: no too risky", f"{first} no", "99 yes")
    assert "Approved" in replies[0] and "Rejected" in replies[1]
    assert "settled already" in replies[2] and "no item 99" in replies[3]
    assert [event["title"] for event in office.events("decision.approved")] == ["Raise prices"]
    assert [event["note"] for event in office.events("decision.rejected")] == ["too risky"]
    assert any(f"Answer: {first} yes" in text for text in service.texts())


def test_commands(chat, office, kind):
    service = chat.add(kind)
    number = chat.decision()
    brief, review, paused, status = exchange(chat, service, "Brief", "review", "/pause@acme_bot", "status?")
    assert "morning brief" in brief and review.startswith(f"[{number}] Raise prices")
    assert "paused" in paused.lower() and "paused" in status.lower()
    _, status = exchange(chat, service, "resume", "status")
    assert "paused" not in status.lower()


def test_words_go_to_a_role_and_its_answer_comes_back_there(chat, office, kind):
    service = chat.add(kind)
    chat.add(kind, "cto", service, chat=77)
    office.agent("""
        for signal in orgos("signal", "list", "--for", role):
            if role == "cpo":
                orgos("signal", "done", signal["id"], "--note", f"{role} on {signal['title']}")
            else:
                orgos("signal", "reply", signal["id"], f"{role} on {signal['title']}")
    """)
    service.say("@CMO draft the launch post")
    service.say("what about Android")
    service.say("is the feed up", chat=77)
    chat.tick()
    founders = "\n".join(service.texts(FOUNDER_ID))
    ctos = "\n".join(service.texts(chat=77))
    assert "cmo on draft the launch post" in founders and "cpo on what about Android" in founders
    assert "cto on is the feed up" in ctos and "feed" not in founders
    assert len(service.posts) == 6


def test_unclear_text_changes_nothing_and_gets_a_line(chat, office, kind):
    service = chat.add(kind)
    n = chat.decision()
    unclear = [
        "yes",
        f"{n}",
        f"yes {n}",
        "stauts",
        "/nope",
        "pause the ads campaign",
        "@cmo",
        "@cmoo hi",
        "",
        "👍",
    ]
    before = len(office.events())
    replies = exchange(chat, service, *unclear)
    assert [len(reply.splitlines()) for reply in replies] == [1] * len(unclear)
    assert all(event["event"].startswith(("chat.", "queue.numbered")) for event in office.events()[before:])
    assert not office.signals()


def test_only_what_the_founder_types_counts(chat, office, kind):
    service = chat.add(kind)
    words = f"{chat.decision()} yes"
    chat.tick()
    service.say(words, user=STRANGER_ID)
    service.say(words, chat=555)
    if kind == "telegram":
        service.say(words, forward_origin={"type": "user"})
        service.say(words, via_bot={"id": 5})
        service.say(words, **{"from": {"id": FOUNDER_ID, "is_bot": True}})
        service.say(words)
        service.updates[-1]["edited_message"] = service.updates[-1].pop("message")
    else:
        service.say(words, message_snapshots=[{"message": {"content": words}}])
        service.say(words, webhook_id="5")
        service.say(words, author={"id": str(FOUNDER_ID), "bot": True})
    before = office.tree()
    assert exchange(chat, service) == []
    assert (office.tree(), len(service.posts), service.updates) == (before, 1, [])


def test_a_backlog_is_read_in_order_and_once(chat, office, kind):
    service = chat.add(kind)
    service.say("@cto first")
    for _ in range(230):
        service.say("chatter", user=STRANGER_ID)
    service.say("@cto second")
    unconfirmed = list(service.updates)
    chat.tick()
    shutil.rmtree(office.root / ".orgos")
    service.updates += unconfirmed
    chat.tick()
    assert [event["sends"][0]["title"] for event in office.events("chat.told")] == ["first", "second"]
    assert len(service.posts) == 2


def test_neither_old_history_nor_a_lower_number_misleads(chat, office, kind):
    service = Service(kind)
    if kind == "discord":
        service.say("@cto from before orgos")
    chat.add(kind, service=service)
    exchange(chat, service, "@cto first")
    if kind == "telegram":
        service.ids = count(start=5)  # as after an idle week
    exchange(chat, service, "@cto second")
    assert sorted(signal["title"] for signal in office.signals().values()) == ["first", "second"]


def test_several_answers_in_one_message_change_nothing(chat, office, kind):
    service = chat.add(kind)
    a = chat.decision("One")
    b = chat.decision("Two")
    several = [f"{a} yes\n{b} no", f"{a} no, {b} no", f"{a} yes\n{b} why", f"{a} and {b} yes"]
    several += [f"{a} yes\n@cmo go", f"{a} yes\npause", f"@cmo hi\n{b} no"]
    replies = exchange(chat, service, *several)
    assert ["by itself" in reply for reply in replies] == [True] * len(several)
    assert len(office.json("decision", "list")) == 2 and not office.signals()


def test_a_confirmation_says_who_got_what_and_when(chat, office, kind):
    service = chat.add(kind)
    office.agent("pass")
    _, both = exchange(chat, service, "pause", "@cpo @cmo sync up")
    assert "Sent to cpo, cmo" in both and "paused" in both and "woken" not in both
    if kind == "telegram":
        service.say("", caption="@cmo use this", photo=[{"file_id": "a"}])
    else:
        service.say("@cmo use this", attachments=[{"id": "1"}])
    chat.tick()
    assert "attachment was not passed on" in service.texts()[-1]
    assert sorted(s["title"] for s in office.signals("--for", "cmo").values()) == ["sync up", "use this"]
    office.send("cto", "Down", "--priority", "critical")
    chat.tick()
    assert "(message to cto)" in service.texts()[-1].replace("\\", "")


def test_stop_ends_a_run_that_another_process_started(chat, office, kind):
    service = chat.add(kind)
    office.agent("open('began', 'w'); time.sleep(600)")
    with office.spawn("run", "cto") as scheduler:
        try:
            eventually((office.root / "began").exists)
            bare, idle, stopping = exchange(chat, service, "stop", "stop cmo", "orgos runs stop CTO")
            assert scheduler.wait() == 1
        finally:
            scheduler.terminate()
    assert "Nothing was stopped" in bare and "not running" in idle and "Stopping cto" in stopping
    assert [run["reason"] for run in office.json("runs", "--role", "cto")] == ["stopped by founder"]


def test_a_decision_is_posted_with_its_options_and_again_with_the_answer_to_a_question(chat, office, kind):
    service = chat.add(kind)
    options = ("--option", "From May", "--option", "Wait", "--recommend", "2")
    office.act("cpo", "decision", "ask", "Charge from May?", "--door", "one-way", "--why", "Asked", *options)
    refused, asked = exchange(chat, service, "1 yes", "1 what would it cost?")
    assert any("1 option 2: Approves option 2 (Wait), and tells cpo" in text for text in service.texts())
    assert "unclear" in refused and "Asked cpo" in asked
    before = len(service.posts)
    office.act("cpo", "signal", "reply", next(iter(office.signals())), "Nothing at all")
    (confirmed,) = exchange(chat, service, "1 option 1")
    assert confirmed == "[1] Approved option 1 (From May) of: Charge from May? Told cpo."
    answered, _ = service.texts()[before:]
    assert answered.startswith("[1] Charge from May?") and "Nothing at all" in answered
