"""A machine that stops is noticed once, and one that only has another time is not."""

import pytest

from tests.fleet import git

pytestmark = pytest.mark.slow  # each test syncs several clones through git


@pytest.fixture
def trio(fleet):
    fleet.a.replace("company/company.yaml", "silent_after: 30d\n", "")
    return fleet.start("b", "c")


def wait(fleet, *clones, minutes):
    for _ in range(minutes // 10):
        fleet.later(minutes=10)
        for clone in clones:
            clone.sync()


def alarms(clone):
    return [
        (s["title"], s["state"]) for s in clone.signals("--all").values() if s["type"] == "machine-silent"
    ]


def test_heartbeats_add_no_commit_and_one_ref_a_machine(fleet, trio):
    tip = git(fleet.remote, "rev-parse", "main")
    wait(fleet, *trio, minutes=60)
    assert git(fleet.remote, "rev-parse", "main") == tip
    assert len(git(fleet.remote, "for-each-ref", "refs/orgos").splitlines()) == 3


def test_a_silent_primary_raises_one_signal_which_closes_when_it_returns(fleet, trio):
    a, b, c = trio
    wait(fleet, b, c, minutes=70)
    assert alarms(b) == alarms(c) == [("The machine a is silent", "open")]
    assert "a is silent" in b.run("status").out
    assert "a is silent" in c.run("brief").out
    assert [row["name"] for row in b.json("status")["machines"] if row["silent"]] == ["a"]
    fleet.converge()
    assert alarms(a) == [("The machine a is silent", "done")]
    assert "silent" not in b.run("status").out
    wait(fleet, b, c, minutes=50)
    assert sorted(state for _, state in alarms(b)) == ["done", "open"]


def test_skewed_clocks_are_no_silence(fleet, trio):
    _, b, c = trio
    b.skew = -7200
    c.skew = 20 * 60
    wait(fleet, *trio, minutes=60)
    assert alarms(fleet.a) == []


def test_a_machine_that_is_offline_itself_blames_nobody(fleet, trio):
    a, b, c = trio
    c.connect(False)
    wait(fleet, a, b, minutes=20)
    c.skew = 3600
    c.refused("sync")
    c.connect(True)
    c.skew = 0
    fleet.converge()
    assert alarms(c) == []


def test_a_forgotten_machine_is_not_waited_for(fleet, trio):
    a, b, _ = trio
    wait(fleet, a, b, minutes=50)
    assert "takeover" in b.refused("machine", "forget", "a", "--as", "founder")
    a.act("founder", "machine", "forget", "c")
    wait(fleet, a, b, minutes=50)
    assert ([row["name"] for row in a.json("machine")], alarms(a)) == (
        ["a", "b"],
        [("The machine c is silent", "done")],
    )


def test_a_silent_machines_task_comes_back_with_its_checkpoint(fleet, trio):
    a, b, c = trio
    key = a.json("task", "add", "Feed")["id"]
    a.replace(f"company/tasks/{key}.md", "status: new", "status: approved")
    a.sync()
    b.act("cto", "task", "claim", key)
    b.act("cto", "task", "heartbeat", key, "--checkpoint", "Parser done")
    wait(fleet, b, a, c, minutes=20)
    b.act("cto", "task", "heartbeat", key)
    wait(fleet, b, a, c, minutes=20)
    assert "held by cto" in a.act("cpo", "task", "claim", key, code=1)["error"]["message"]
    wait(fleet, a, c, minutes=60)
    assert a.act("cpo", "task", "claim", key)["checkpoint"] == "Parser done"
