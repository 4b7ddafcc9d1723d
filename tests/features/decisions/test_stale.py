"""Decisions that are needed by a date, withdrawing them, and which word makes a door one-way."""

import shutil

import pytest

from tests.features.decisions.test_decisions import ask
from tests.features.desk.test_queue import answer, numbered
from tests.office import Office


def test_a_date_orders_the_queue_and_is_shown(office):
    ask(office, "Undated", "--blocks", "a", "--blocks", "b")
    assert ask(office, "Friday", "--needed-by", "2026-04-10")["needed_by"] == "2026-04-11T00:00:00+00:00"
    ask(office, "Soon", "--needed-by", "2h")
    assert list(numbered(office)) == ["Soon", "Friday", "Undated"]
    for command in (["brief"], ["review"], ["decision", "list"]):
        assert "needed by Mon 06 Apr 11:00" in office.run(*command).out
    ask(office, "Friday", "--needed-by", "1h", role="cto")
    ask(office, "Friday", "--needed-by", "9d", role="cmo")
    assert list(numbered(office)) == ["Friday", "Soon", "Undated"]


@pytest.mark.parametrize("written", ["2026-04-01", "soon", "3"])
def test_a_date_that_cannot_be_kept_is_refused(office, written):
    words = ("decision", "ask", "Go?", "--door", "one-way", "--why", "Time", "--needed-by", written)
    assert "needed-by: " in office.act("cpo", *words, code=1)["error"]["message"]


def test_past_its_date_the_asker_is_told_once_and_nothing_is_approved(plant):
    ask(plant, "Book the venue?", "--needed-by", "1d")
    plant.ticks(6, hours=12)
    assert plant.woken == ["cpo"] and "decision withdraw book-the-venue" in plant.boots[0]
    assert [decision["state"] for decision in plant.json("decision", "list", "--all")] == ["waiting"]
    assert "was needed by Tue 07 Apr 09:00" in plant.run("brief").out
    ask(plant, "Book the venue?", "--needed-by", "1d")
    plant.ticks(4, hours=12)
    assert plant.woken == ["cpo", "cpo"]


def test_a_verdict_closes_the_notice_that_none_has_come(office):
    ask(office, "Book the venue?", "--needed-by", "1h")
    office.later(hours=2)
    answer(office, numbered(office)["Book the venue?"], "yes")
    assert [signal["type"] for signal in office.signals().values()] == ["verdict"]


def test_a_question_that_went_stale_is_not_finished_work(office):
    office.act("cpo", "decision", "ask", "Book it", "--door", "one-way", "--why", "Now", "--needed-by", "1h")
    office.later(hours=2)
    office.act("cpo", "decision", "withdraw", "book")
    report = office.run("brief", "--evening").out
    assert "**Not decided in time: Book it**" in report
    assert "## Finished" not in report


def test_it_leaves_the_queue_when_its_last_asker_withdraws(office):
    asked = ask(office, "Book the venue?")
    ask(office, "Book the venue?", role="cto")
    assert numbered(office) == {"Book the venue?": 1}
    for outsider in ("cmo", "founder"):
        office.act(outsider, "decision", "withdraw", "book", code=1)
    assert office.act("cpo", "decision", "withdraw", "book")["asked_by"] == ["cto"]
    assert office.act("cto", "decision", "withdraw", "book", "--note", "It is taken")["state"] == "withdrawn"
    assert "**Book the venue?** (cto): It is taken" in office.run("brief").out
    assert "Withdrawn by cto" in office.read(asked["path"])
    assert "was withdrawn by cto" in answer(office, 1, "yes", code=1)["error"]["message"]
    assert "withdrawn already" in office.refused("decision", "approve", "book", "--as", "founder")
    assert ask(office, "Book the venue?", door="two-way")["state"] == "waiting"


def test_two_clones_send_one_notice_and_a_verdict_outranks_a_withdrawal(office, tmp_path, monkeypatch):
    ask(office, "Book the venue?", "--needed-by", "1h")
    other = Office(
        shutil.copytree(office.root, tmp_path / "other", ignore=lambda *_: [".orgos"]), monkeypatch
    )
    office.later(hours=2)
    for clone in (office, other):
        monkeypatch.setenv("ORGOS_MACHINE", clone.root.name)
        clone.run("boot", "cpo")
    assert len(office.signals()) == 1 and list(office.signals()) == list(other.signals())
    other.act("cpo", "decision", "withdraw", "book")
    monkeypatch.setenv("ORGOS_MACHINE", office.root.name)
    office.act("founder", "decision", "approve", "book")
    shutil.copytree(other.root / "company/journal/other", office.root / "company/journal/other")
    assert office.json("decision", "show", "book")["state"] == "approved"


def test_the_word_that_made_it_one_way_is_named(office):
    office.write("protocols/gates.yaml", "one_way: [' ', '-', hiring, pricing]\n")
    (remark,) = ask(office, "Add an index", door="two-way", why="The price of a query")["remarks"]
    assert "'price' in the why is on the topic 'pricing'" in remark and "one_way_in_title" in remark
    assert ask(office, "Use SQLite", door="two-way")["state"] == "recorded"


def test_a_topic_can_be_limited_to_titles(office):
    office.write("protocols/gates.yaml", "one_way_in_title: [pricing]\n")
    assert office.json("check")["problems"] == []
    assert ask(office, "Add an index", door="two-way", why="The price of a query")["state"] == "recorded"
    assert ask(office, "Raise prices", door="two-way")["state"] == "waiting"
    assert ask(office, "Charge more", "--topic", "pricing", door="two-way")["state"] == "waiting"
