"""Channels in company.yaml, and `orgos channel`."""

import pytest

from tests.adapters.chat.service import BOT_ID, FOUNDER_ID, KINDS, TOKEN


@pytest.mark.parametrize("kind", KINDS)
def test_a_set_up_is_tested(chat, office, kind, monkeypatch):
    service = chat.add(kind)
    assert office.json("channel", "test")[0]["ok"]
    assert "Acme: the channel founder works" in service.texts()[0]
    monkeypatch.setenv("SECRET_OF_FOUNDER", f"{service.url}/wrong" if kind not in KINDS[:2] else "1:wrong")
    assert "Check SECRET_OF_FOUNDER" in office.run("channel", "test", code=1).out
    monkeypatch.setenv("SECRET_OF_FOUNDER", "two words")
    assert "does not hold" in office.run("channel", "test", code=1).out
    monkeypatch.delenv("SECRET_OF_FOUNDER")
    assert "SECRET_OF_FOUNDER is not set" in office.run("channel", "test", code=1).out
    assert "Did you mean 'founder'" in office.refused("channel", "test", "foundr")


def test_a_bot_that_would_not_hear_is_found_out(chat, office):
    chat.add("discord").flags = 0
    chat.add("telegram", "cto").webhook = "https://elsewhere.test"
    results = {row["name"]: row["message"] for row in office.json("channel", "test", code=1)}
    assert "Message Content Intent" in results["founder"]
    assert "has a webhook" in results["cto"]
    chat.tick()
    assert ["cto cannot receive" in warning for warning in chat.warnings()] == [True]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("founder: {kind: telegrm}", "Did you mean 'telegram'"),
        ("founder: {kind: discord}", "has no 'chat'"),
        (f"founder: {{kind: telegram, chat: 1, token: '{TOKEN}'}}", "does not belong in this file"),
        (f"founder: {{kind: telegram, chat: 1, token_env: '{TOKEN}'}}", "not the secret"),
        ("founder: {kind: telegram, founder_id: '@me'}", "not a numeric id"),
        ("founder: {kind: slack, founder_id: 1}", "cannot receive"),
        ("phone: {kind: slack}", "for: founder"),
        ("phone: {kind: slack, for: ctoo}", "Did you mean 'cto'"),
    ],
)
def test_a_mistake_is_named_and_spares_the_other_channels(chat, office, line, message):
    service = chat.add("slack", "good", roles="founder")
    office.append("company/company.yaml", f"{line}\n")
    office.write(
        "company/company.yaml", office.read("company/company.yaml").replace(f"\n{line}", f"\n  {line}")
    )
    [problem] = office.json("check", code=1)["problems"]
    assert (message in problem["message"], problem["line"], TOKEN in problem["message"]) == (True, 6, False)
    assert office.json("channel", "test", "good")[0]["ok"]
    assert message in office.refused("channel", "test")
    chat.critical()
    chat.tick()
    assert len(service.posts) == 2


def test_no_agent_gets_a_token_even_of_a_channel_with_a_mistake(chat, office, monkeypatch):
    chat.add("slack")
    chat.add("telegram", "cto", chat="not a number")
    monkeypatch.setenv("ORGOS_DISCORD_TOKEN", TOKEN)
    office.agent("open('env.txt', 'w').write(str(os.environ))")
    office.run("run", "cto")
    assert "ORGOS_ROLE" in office.read("env.txt")
    assert TOKEN not in office.read("env.txt")


def test_a_telegram_group_that_hides_the_founders_answers_is_found_out(chat, office):
    chat.add("telegram").privacy_mode = True
    office.run("channel", "test")  # it hides nothing in a private chat
    group = chat.add("telegram", "cto", chat=-100123)
    office.run("channel", "test")
    group.privacy_mode = True
    assert "/setprivacy" in office.run("channel", "test", code=1).out
    group.members[BOT_ID] = {"status": "administrator"}
    office.run("channel", "test")
    group.members[FOUNDER_ID] = {"status": "creator", "is_anonymous": True}
    assert "Remain Anonymous" in office.run("channel", "test", code=1).out
    group.chat_type = "channel"
    assert "Use a group" in office.run("channel", "test", code=1).out
