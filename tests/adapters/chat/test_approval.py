"""From a held command to its one run, by way of the founder's phone."""

import subprocess
import sys
from pathlib import Path

import pytest

from tests.adapters.chat.service import STRANGER_ID
from tests.office import ORGOS

pytestmark = pytest.mark.parametrize("kind", ["telegram", "discord"])
AGENT = f"""
    call = json.dumps({{"tool_name": "Bash", "tool_input": {{"command": "git push --force origin main"}}}})
    for _ in range(2 if os.path.exists("asked") else 1):
        if subprocess.run([*{ORGOS!r}, "gate", "hook"], input=call, text=True).returncode == 0:
            open("pushed", "a").write("once\\n")
    open("asked", "w")
    for signal in orgos("signal", "list", "--for", role):
        orgos("signal", "done", signal["id"])
"""


def with_kills():
    killer = subprocess.run(
        [sys.executable, Path(__file__).with_name("killer.py")], capture_output=True, text=True, check=False
    )
    assert (killer.returncode, killer.stderr) == (0, "")
    assert int(killer.stdout) > 3


@pytest.mark.parametrize("killing", [False, True])
@pytest.mark.slow
def test_a_held_command_is_approved_from_chat_and_runs_once(chat, office, kind, killing):
    service = chat.add(kind)
    exchange = with_kills if killing else chat.tick
    office.agent(AGENT)
    office.run("run", "cto")
    office.run("brief", "--save")
    exchange()
    [n] = [item["n"] for item in office.json("review")]
    assert any("morning brief" in text and "git push --force" in text for text in service.texts())
    assert any(
        f"Answer: {n} yes" in text and "git push --force origin main" in text for text in service.texts()
    )

    service.say(f"{n} yes", user=STRANGER_ID)
    chat.tick()
    assert not office.events("decision.approved") and not (office.root / "pushed").exists()

    service.say(f"{n} yes")
    exchange()
    chat.tick()
    chat.tick()
    assert office.read("pushed") == "once\n"
    assert len(office.events("decision.approved")) == len(office.events("chat.received")) == 1


@pytest.mark.slow
def test_with_a_kill_at_every_step_each_message_takes_effect_once(chat, office, kind):
    service = chat.add(kind)
    first = chat.decision("Raise prices")
    second = chat.decision("Drop the free plan")
    office.act("cmo", "signal", "send", "--to", "founder", "--title", "Which day?")
    third = next(item["n"] for item in office.json("review") if item["kind"] == "signal")
    chat.tick()
    before = len(service.posts)
    said = [
        f"{third} on Friday",
        f"{first} no",
        f"{second} snooze 2d",
        "@cmo draft it",
        "plain words",
        "pause",
    ]
    for words in said:
        service.say(words)
    with_kills()
    effects = [
        event["event"] for event in office.events() if "via" in event and event["event"] != "chat.received"
    ]
    # Words for one role are also a turn of the founder's talk with it, which the same write records.
    turns = effects.count("talk.said")
    assert turns == effects.count("chat.told") == 2
    assert len(effects) - turns == len(office.events("chat.received")) == len(said), effects
    assert sorted(signal["to"] for signal in office.signals().values()) == [["cmo"]] * 3 + [["cpo"]]
    confirmations = [text.replace("\u2060", "") for text in service.texts()[before:]]
    assert [sum(words in text for text in set(confirmations)) for words in said] == [1] * len(said)
    # Only a Discord bot can be told that a post is a repeat.
    assert kind != "discord" or len(confirmations) == len(said)
