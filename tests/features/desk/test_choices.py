"""An answer does what its words say."""

import pytest

from tests.features.decisions.test_decisions import ask
from tests.features.desk.test_queue import answer

SPONSORS = "Charge sponsors from May?"
OPTIONS = ("--option", "From May", "--option", "Wait for 500 organisers")


def effects(office):
    (item,) = office.json("review")
    return {choice["words"]: choice["effect"] for choice in item["choices"]}


@pytest.mark.parametrize(
    "title", [SPONSORS, "Should we charge", "Charge from May? (pricing)", "五月开始收费？"]
)
def test_a_bare_yes_is_refused_where_a_question_recommends_another_than_its_first_option(office, title):
    ask(office, title, *OPTIONS, "--recommend", "2")
    for words in ("yes", "ok", "approve", "yes go ahead", "yes: tell legal"):
        refusal = answer(office, 1, words, code=1)["error"]["message"]
        assert "option 1 (From May), option 2 (Wait for 500 organisers)" in refusal
    assert list(effects(office)) == ["option 2", "option 1", "no", "ask YOUR QUESTION", "snooze"]


@pytest.mark.parametrize(("title", "option"), [(SPONSORS, 1), ("May sponsors", 2)])
def test_a_bare_yes_takes_a_first_option_or_that_of_a_statement(office, title, option):
    asked = ask(office, title, *OPTIONS, "--recommend", option)
    assert f"`orgos answer 1 yes` Approves option {option} (" in office.run("brief").out
    assert f"option {option} (" in answer(office, 1, "yes")["message"]
    assert office.json("decision", "show", asked["id"])["option"] == option


def test_the_option_is_named_where_it_is_offered_and_where_it_is_confirmed(office):
    ask(office, SPONSORS, *OPTIONS, "--recommend", "2")
    for command in (["brief"], ["review"], ["review", 1]):
        shown = office.run(*command).out
        assert "orgos answer 1 option 2" in shown and "orgos answer 1 yes" not in shown
        assert "Approves option 2 (Wait for 500 organisers), and tells cpo" in shown
    confirmation = f"Approved option 2 (Wait for 500 organisers) of: {SPONSORS} Told cpo."
    assert answer(office, 1, "option 2")["message"] == confirmation
    (verdict,) = office.signals().values()
    assert verdict["title"] == f"Approved option 2 of: {SPONSORS}"
    assert "first `--option` is yes" in office.run("boot", "cpo").out


def test_a_role_that_has_left_is_neither_promised_a_verdict_nor_said_to_have_one(office):
    ask(office, "Rename it")
    (office.root / "roles/cpo.md").unlink()
    assert effects(office)["yes"] == "Approves it. No role is told."
    assert "nobody to ask" in answer(office, 1, "why?", code=1)["error"]["message"]
    assert answer(office, 1, "yes")["message"] == "Approved: Rename it."


def test_a_proposal_that_cannot_be_applied_offers_no_approval(office):
    office.write("new.md", "Shorter.\n")
    office.act("cmo", "propose", "roles/cmo.md", "--from", "new.md")
    assert "roles/cmo.md has the proposed text" in effects(office)["yes"]
    office.write("roles/cmo.md", "The founder's own edit.\n")
    assert "yes" not in effects(office)
    assert "It cannot be approved: roles/cmo.md has changed since" in office.run("brief").out


def test_a_signal_says_who_gets_the_reply_and_what_its_closing_sets_off(office):
    office.write(
        "protocols/signals.yaml", "types:\n  sign-off: {to: founder, then: ship}\n  ship: {to: cto}\n"
    )
    office.act("cpo", "signal", "send", "--type", "sign-off", "--title", "Ready")
    handed_on = "Whatever the answer, it is handed on as ship to cto."
    assert effects(office)["no"] == f"Replies 'no' to cpo, and closes it. {handed_on}"
    assert answer(office, 1, "no")["message"] == f"Replied to cpo. {handed_on}"
    assert sorted(signal["to"] for signal in office.signals().values()) == [["cpo"], ["cto"]]


def test_a_signal_from_no_role_promises_no_reply(office):
    office.send("founder,cto", "The domain expires")
    offered = effects(office)
    assert list(offered) == ["done", "YOUR WORDS", "snooze"]
    assert "none gets a reply. It stays open for cto." in offered["YOUR WORDS"]


def test_a_dead_letter_offers_only_the_moves_that_its_workflow_allows(office):
    office.write("protocols/workflow.yaml", "attempts: 1\n")
    office.write("company/tasks/feed.md", "---\npr: 7\n---\nMend the feed\n")
    office.act("cto", "task", "claim", "feed")
    office.act("cto", "task", "release", "feed", "--failed")
    assert list(effects(office)) == ["yes", "no", "snooze"]  # a pull request is done only after QA
    assert answer(office, 1, "no")["message"] == "The task is now cancelled."
