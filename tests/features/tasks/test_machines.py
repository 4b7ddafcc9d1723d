"""Tasks in two clones of a real repository."""

import pytest

from tests.features.tasks.steps import add, do, ready, refused, show
from tests.fleet import Fleet

pytestmark = pytest.mark.slow  # each test syncs several clones through git


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    return Fleet(tmp_path, monkeypatch)


def test_one_holder_across_machines_and_no_claim_offline(fleet):
    first = add(fleet.a, "First")
    second = add(fleet.a, "Second")
    a, b = fleet.start("b")
    for clone in (a, b):
        clone.run("boot", "cto")
    do(a, "cto", "claim", first)
    assert "held by cto on a" in refused(b, "cto", "claim", first)
    b.connect(False)
    refused(b, "cto", "claim", second)
    b.connect(True)
    do(a, "cto", "close", first, "--summary", "ok")
    fleet.converge()
    assert (ready(b), show(b, first)["status"]) == ([second], "done")


def test_a_hand_edit_that_both_machines_route_is_told_once(fleet):
    key = add(fleet.a, "Feed", "--assignee", "cto")
    a, b = fleet.start("b")
    for clone in (a, b):
        clone.replace(f"company/tasks/{key}.md", "status: new", "status: approved")
        clone.run("boot", "cmo")
    fleet.converge()
    assert sorted(signal["type"] for signal in b.signals("--all").values()) == ["task-approved", "task-new"]


@pytest.mark.parametrize("busier", ["a", "b"])
@pytest.mark.parametrize("status", ["in_progress", "done"])
def test_a_silent_machines_lease_is_recovered_and_its_return_undoes_nothing(fleet, busier, status):
    fleet.a.replace("company/company.yaml", "silent_after: 30d", "silent_after: 1h")
    key = add(fleet.a)
    a, b = fleet.start("b")
    b.run("boot", "cto")
    do(b, "cto", "claim", key)
    for _ in range(2):
        fleet.later(minutes=20)
        do(b, "cto", "heartbeat", key, "--checkpoint", "Parser done.")
        fleet.converge()
    assert show(a, key)["lease"]["holder"] == "cto"
    for _ in range(20):  # which decides whose events come last in the merged journal
        {"a": a, "b": b}[busier].run("boot", "cpo")
    for _ in range(4):
        fleet.later(minutes=40)
        a.sync()
    assert a.act("cmo", "task", "claim", key)["checkpoint"] == "Parser done."
    if status == "done":
        do(a, "cmo", "close", key, "--summary", "ok")
    fleet.converge()
    refused(b, "cto", "close", key, "--summary", "late")
    assert f"status: {status}" in b.read(f"company/tasks/{key}.md")
    assert (show(b, key)["lease"] or {}).get("holder") == ("cmo" if status == "in_progress" else None)
