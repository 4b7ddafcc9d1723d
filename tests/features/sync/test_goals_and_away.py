"""Goals and the founder's absence, across two clones."""

import pytest

GOAL = "---\nowner: cmo\nstart: 100\ntarget: 500\nfrom: 2026-01-01\nby: 2026-06-30\n---\n"


@pytest.mark.slow
def test_a_value_from_one_clone_tells_the_owner_once(fleet):
    fleet.a.write("company/goals/organisers.md", GOAL)
    a, b = fleet.start("b")
    assert b.act("cmo", "goal", "report", "organisers", "120")["state"] == "behind"
    for _ in range(2):
        fleet.converge()
        a.run("boot", "cto")
        b.run("boot", "cto")
    fleet.converge()
    assert [signal["type"] for signal in b.signals("--all").values()] == ["goal"]


@pytest.mark.slow
def test_two_clones_stop_a_signals_clock_once_and_give_one_account(fleet):
    a, b = fleet.start("b")
    signal = a.send("founder", "Waits", "--sla", "1d", "--expires", "2d")
    due = a.signals()[signal]["due"]
    b.act("founder", "away", "10d", "--deputy", "cpo")
    for days in (0, 5, 5):
        fleet.converge()
        fleet.later(days=days)
        a.run("boot", "cto")
        b.run("boot", "cto")
    fleet.converge()
    shown = b.signals()[signal]
    assert (shown["waiting_on"], shown["due"]) == (["founder"], due.replace("04-07", "04-17"))
    assert len(b.events("away.ended")) == 1
