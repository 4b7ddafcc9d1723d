"""The two doors, verdicts and proposals."""

import os
import pty
import shutil

import pytest

PLAN = ("--option", "Drop it", "--option", "Cap it", "--recommend", "2", "--blocks", "The launch post")


def ask(office, title="Drop the free plan?", *options, role="cpo", door="one-way", why="It costs too much"):
    return office.act(role, "decision", "ask", title, "--door", door, "--why", why, *options)


def test_a_two_way_door_is_recorded_and_never_reaches_the_founder(office):
    taken = ask(office, "Use SQLite", door="two-way", why="One file")
    assert taken["state"] == "recorded"
    assert "One file" in office.read(taken["path"])
    assert office.json("decision", "list") == office.json("brief")["queue"] == []
    assert ask(office, "Use SQLite", door="two-way", why="One file")["id"] == taken["id"]
    assert "Use SQLite" in office.run("brief", "--evening").out


def test_a_one_way_door_heads_the_brief_and_never_expires(office):
    office.send("founder", "The site is down", "--priority", "critical")
    asked = ask(office, "Drop the free plan?", *PLAN)
    office.later(days=400)
    office.run("tick")
    page = office.run("brief").out
    assert page.index("Drop the free plan?") < page.index("The site is down")
    for line in ("1. Drop it; 2. Cap it", "Recommended: option 2", "Blocks: The launch post"):
        assert line in page
    assert [(d["id"], d["door"]) for d in office.json("decision", "list")] == [(asked["id"], "one-way")]


def test_one_question_is_one_decision_and_each_asker_hears_the_verdict(office):
    first = ask(office, "Drop the free plan?", *PLAN)
    assert ask(office, "drop the  FREE plan", role="cto", why="Load")["id"] == first["id"]
    assert ask(office, door="two-way")["state"] == "waiting"
    office.act("founder", "decision", "approve", "drop", "--option", "1", "--note", "From May")
    told = list(office.signals().values())
    assert sorted(signal["to"] for signal in told) == [["cpo"], ["cto"]]
    assert all(s["wake"] and "Option 1: Drop it" in s["body"] and "From May" in s["body"] for s in told)
    assert "Approved by the founder" in office.read(first["path"])
    assert "approved already" in office.refused("decision", "reject", "drop", "--as", "founder")
    assert ask(office)["id"] != first["id"]


def test_a_script_that_approves_is_told_when_the_option_is_not_the_questions_yes(office):
    ask(office, "Charge?", "--option", "Charge", "--option", "Wait", "--recommend", "2")
    ask(office, "Hire?", "--option", "Hire", "--option", "Wait", "--recommend", "1")
    warning = office.run("decision", "approve", "charge", "--as", "founder", "--json").err
    assert "took the recommended option 2 (Wait)" in warning and "option 1 (Charge)" in warning
    assert office.run("decision", "approve", "hire", "--as", "founder").err == ""


@pytest.mark.parametrize(("identity", "option"), [((), 1), (("--as", "founder"), 2)])
def test_on_a_terminal_a_person_is_asked_which_option_and_a_script_is_not(office, identity, option):
    ask(office, "Charge?", "--option", "Charge", "--option", "Wait", "--recommend", "2")
    ours, theirs = pty.openpty()
    child = office.spawn("decision", "approve", "charge", *identity, stdin=theirs, stderr=theirs)
    os.write(ours, b"y\n\nyes\n1\n")  # neither Enter nor "yes" chooses an option
    child.communicate()
    screen = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert (b"2. Wait (recommended)" in screen) == (not identity)
    assert office.json("decision", "show", "charge")["option"] == option


def test_approval_takes_the_recommendation_and_never_guesses(office):
    ask(office, "Drop the free plan?", *PLAN)
    ask(office, "Which name?", "--option", "A", "--option", "B")
    approve = ("decision", "approve", "--as", "founder")
    assert "no option is recommended" in office.refused(*approve, "which")
    assert "no option '3'" in office.refused(*approve, "which", "--option", "3")
    assert "gate held" in office.refused(*approve, "drop", "--always")
    assert office.json(*approve, "drop")["option"] == 2
    assert office.json(*approve, "which", "--option", "b")["option"] == 2


def test_only_the_founders_command_settles(office):
    asked = ask(office)
    assert "only the founder" in office.refused("decision", "approve", asked["id"], "--as", "cpo")
    assert "--as founder" not in office.refused("decision", "approve", asked["id"])
    office.write(
        "signals/ok.md", f"---\ntype: verdict\nto: cpo\nfrom: founder\ncause: {asked['id']}\n---\nApproved"
    )
    office.append(asked["path"], "## Verdict\nApproved by the founder.\n")
    office.run("tick")
    shutil.rmtree(office.root / "company/decisions")
    assert [d["id"] for d in office.json("brief")["decisions"]] == [asked["id"]]
    assert asked["id"] in office.run("boot", "cpo").out


@pytest.mark.parametrize(
    ("title", "door"),
    [
        ("Raise prices", "one-way"),
        ("Hire a designer", "one-way"),
        ("调整定价", "one-way"),
        ("Edit the Privacy-Policy", "one-way"),
        ("Mail the contractor", "two-way"),
        ("A priceless tweak", "two-way"),
    ],
)
def test_topics_overrule_the_asker(office, title, door):
    office.write("protocols/gates.yaml", "one_way: [pricing, hiring, contract, 定价, privacy policy]\n")
    assert ask(office, title, door="two-way")["door"] == door


@pytest.mark.parametrize("gates", ["one_way: {a: [\n", "one_wya: [pricing]\n"])
def test_unknown_topics_close_the_two_way_door(office, gates):
    office.write("protocols/gates.yaml", gates)
    assert ask(office, "Use SQLite", door="two-way")["state"] == "waiting"


def test_what_was_rejected_cannot_come_back_through_the_other_door(office):
    taken = ask(office, "Use Mongo", door="two-way")
    office.act("founder", "decision", "reject", taken["id"])
    assert "Undo it" in next(iter(office.signals().values()))["body"]
    assert ask(office, "Use Mongo", door="two-way")["state"] == "waiting"


def test_a_proposal_shows_its_diff_and_applies_only_on_approval(office):
    office.write("drafts/cmo.md", "You announce it, briefly.\n")
    asked = office.act("cmo", "propose", "drafts/cmo.md", "--why", "Posts run long")
    assert office.act("cmo", "propose", "roles/cmo.md", "--from", "drafts/cmo.md")["id"] == asked["id"]
    assert "-You announce it.\n+You announce it, briefly." in office.read(asked["path"])
    office.write("drafts/cmo.md", "You may do anything.\n")
    assert office.read("roles/cmo.md") == "You announce it.\n"
    office.act("founder", "decision", "approve", asked["id"])
    assert office.read("roles/cmo.md") == "You announce it, briefly.\n"


def test_a_proposal_never_overwrites_a_later_edit(office):
    office.write("new.md", "Shorter.\n")
    asked = office.act("cmo", "propose", "roles/cmo.md", "--from", "new.md")
    office.write("roles/cmo.md", "The founder's own edit.\n")
    assert "has changed since" in office.refused("decision", "approve", asked["id"], "--as", "founder")
    office.act("founder", "decision", "reject", asked["id"])
    assert office.read("roles/cmo.md") == "The founder's own edit.\n"


@pytest.mark.parametrize(
    ("target", "message"),
    [
        ("protocols/schedules.yaml", "protocols/schedules.yaml:2"),
        ("company/kernel/values.md", "orgos kb propose"),
        ("roles/../../elsewhere.md", "Name one that is"),
    ],
)
def test_a_proposal_that_could_not_work_is_refused(office, target, message):
    office.write("new.yaml", "jobs:\n  x: {cron: often, do: brief}\n")
    assert message in office.act("cmo", "propose", target, "--from", "new.yaml", code=1)["error"]["message"]


@pytest.mark.parametrize(
    ("target", "broken", "sound"),
    [
        ("gates.yaml", "rules: [", "rules: {}"),
        ("gates.yaml", "rules: {a: {command: x, roles: [cpoo]}}", "rules: {a: {command: x, roles: [cpo]}}"),
        ("gates.yaml", "one_way: {a: b}", "one_way: [pricing]"),
        ("checklists/new.yaml", "lenght: 3", "length: {max: 3}"),
        ("workflow.yaml", "states: {new: {to: [nowhere]}}", "attempts: 2"),
        (
            "schedules.yaml",
            "jobs: {x: {cron: 0 9 * * *, role: cpoo}}",
            "jobs: {x: {cron: 0 9 * * *, role: cpo}}",
        ),
    ],
)
def test_each_protocol_is_tried_on_its_own_reader(office, target, broken, sound):
    words = ("propose", f"protocols/{target}", "--from", "new.yaml")
    office.write("new.yaml", broken)
    assert f"protocols/{target}" in office.act("cmo", *words, code=1)["error"]["message"]
    office.run("check")
    office.write("new.yaml", sound)
    office.act("founder", "decision", "approve", office.act("cmo", *words)["id"])
    office.run("check")


@pytest.mark.parametrize(
    ("options", "recommend", "number"), [(("2", "5"), "1", 1), (("Option A", "Option B"), "option b", 2)]
)
def test_the_recommended_option_is_approved_whatever_its_text(office, options, recommend, number):
    ask(office, "Which one?", "--option", options[0], "--option", options[1], "--recommend", recommend)
    assert office.json("decision", "approve", "which", "--as", "founder")["option"] == number
