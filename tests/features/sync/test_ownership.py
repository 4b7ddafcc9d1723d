"""Each job runs on one machine, whatever each of them believes."""

import shutil

import pytest

from orgos.core.schedule.events import SlotClaimed
from orgos.files import times
from tests.fleet import Clone
from tests.plant import eventually

pytestmark = pytest.mark.slow  # each test syncs several clones through git

JOBS = "protocols/schedules.yaml"


@pytest.fixture
def pair(fleet):
    """`plain` belongs to the primary, a; `pinned` names b."""
    jobs = fleet.counting_job("plain") + fleet.counting_job("pinned", 'cron: "0 * * * *", machine: b')
    fleet.a.write(JOBS, f"jobs:\n{jobs}")
    return fleet.start("b")


def hour(fleet, *clones):
    """Who ran what in the next slot."""
    before = len(fleet.ran())
    fleet.later(hours=1)
    for clone in clones or fleet.clones:
        clone.run("tick")
    return sorted(f"{job} {machine}" for job, machine, _ in fleet.ran()[before:])


def primaries(clone):
    return [row["name"] for row in clone.json("machine") if row["primary"]]


def test_a_job_runs_on_its_machine_and_otherwise_on_the_primary(fleet, pair):
    fleet.clone("c")
    assert hour(fleet) == ["pinned b", "plain a"]
    assert "kept by a" in pair[1].refused("state", "refresh")


def test_a_fresh_clone_that_syncs_first_does_not_become_the_primary(fleet):
    fleet.a.write(JOBS, "jobs:\n" + fleet.counting_job("plain"))
    fleet.a.git("add", ".")
    fleet.a.git("commit", "-m", "Start")
    fleet.a.git("push", "-u", "origin", "main")
    b = fleet.clone("b")
    assert "No machine is the primary" in b.run("sync").err
    assert hour(fleet, b) == []
    fleet.converge()
    assert (primaries(b), hour(fleet)) == (["a"], ["plain a"])


def test_a_copy_of_the_primarys_folder_is_not_the_primary(fleet):
    a = fleet.a
    a.name = ""
    a.run("machine", "name", "desk")
    a.sync()
    copy = Clone(fleet, "", shutil.copytree(a.root, fleet.folder / "copy"))
    assert copy.sync()["machine"] != "desk"
    assert primaries(copy) == ["desk"]
    assert "--force" in copy.refused("machine", "name", "desk")


def test_a_renamed_machine_keeps_its_work(fleet):
    a = fleet.a
    a.name = ""
    a.write(JOBS, "jobs:\n" + fleet.counting_job("plain"))
    a.sync()
    a.run("machine", "name", "desk")
    assert [(row["name"], row["primary"], row["jobs"]) for row in a.json("machine")] == [
        ("desk", True, ["plain"])
    ]
    assert hour(fleet) == ["plain -"]


def test_an_edit_moves_a_job_only_once_its_holder_has_released_it(fleet, pair):
    a, b = pair
    a.replace(JOBS, "machine: b", "machine: a")
    assert "Waiting to move from b to a" in a.run("sync").err
    assert hour(fleet) == ["pinned b", "plain a"]
    b.sync()
    a.sync()
    assert hour(fleet) == ["pinned a", "plain a"]


def test_naming_a_primary_in_the_file_waits_for_the_old_one_too(fleet, pair):
    a, b = pair
    b.append("company/company.yaml", "primary: b\n")
    b.sync()
    assert hour(fleet) == ["pinned b", "plain a"]
    fleet.converge()
    assert (primaries(a), hour(fleet)) == (["b"], ["pinned b", "plain b"])


def test_a_job_for_an_unknown_machine_waits_and_is_reported(fleet, pair):
    a, _ = pair
    a.replace(JOBS, "machine: b", "machine: sever")
    fleet.converge()
    assert hour(fleet) == ["plain a"]
    assert "no machine called sever" in a.run("check").out


def test_release_moves_work_without_touching_the_files(fleet, pair):
    a, b = pair
    written = b.read(JOBS)
    assert "held by a" in b.refused("machine", "release", "plain", "--to", "a", "--as", "founder")
    assert b.act("founder", "machine", "release", "--to", "a")["moved"] == ["job:pinned"]
    assert hour(fleet) == ["plain a"]
    a.sync()
    assert (hour(fleet), a.read(JOBS)) == (["pinned a", "plain a"], written)
    a.act("founder", "machine", "release", "primary", "--to", "b")
    b.sync()
    assert hour(fleet) == ["pinned a", "plain b"]


def test_a_takeover_must_be_forced_warns_and_holds_when_the_old_machine_returns(fleet, pair):
    a, b = pair
    assert "--force" in b.refused("machine", "takeover", "a", "--as", "founder")
    assert "may run twice" in b.run("machine", "takeover", "a", "--force", "--as", "founder").err
    assert hour(fleet, b) == ["pinned b", "plain b"]
    fleet.converge()
    assert (primaries(a), hour(fleet)) == (["b"], ["pinned b", "plain b"])
    assert "took over from a" in a.run("brief").out


def test_a_takeover_ends_the_slot_that_the_old_machine_left_open(fleet, pair):
    a, b = pair
    a.enter()
    with a.company.write() as tx:
        slot = times.from_iso("2026-04-06T09:00:00+00:00")
        tx.record(SlotClaimed(job="plain", slot=slot, roles=("",), machine="a"))
    a.sync()
    b.act("founder", "machine", "takeover", "primary", "--force")
    assert hour(fleet, b) == ["pinned b", "plain b"]


def test_a_move_is_the_founders_and_is_refused_offline(fleet, pair):
    _, b = pair
    assert (
        "only the founder" in b.act("cto", "machine", "takeover", "a", "--force", code=1)["error"]["message"]
    )
    assert "able to sync" not in b.run("brief").out
    b.connect(False)
    assert "offline" in b.refused("machine", "takeover", "a", "--force", "--as", "founder")
    assert primaries(b) == ["a"]


def test_a_slot_that_a_fast_clock_has_run_is_not_run_again_after_a_handover(fleet, pair):
    a, b = pair
    hour(fleet)
    a.skew = 5400
    a.run("tick")
    a.act("founder", "machine", "release", "--to", "b")
    b.sync()
    fleet.later(minutes=30)
    b.run("tick")
    fleet.later(minutes=-30)
    assert hour(fleet, b) == ["pinned b"]


def test_a_role_runs_on_its_machine_until_that_is_taken_over(fleet):
    fleet.a.agent("print('ran')")
    fleet.a.append("company/company.yaml", "sync_paths: [agent.py]\n")
    fleet.a.write("roles/cto.md", "---\nmachine: b\n---\nYou build it.\n")
    a, b = fleet.start("b")
    a.send("cto", "Now", "--priority", "critical")
    fleet.converge()
    assert [[run["role"] for run in clone.json("tick")["runs"]] for clone in (a, b)] == [[], ["cto"]]
    assert "runs on b" in a.refused("run", "cto")
    a.act("founder", "machine", "takeover", "cto", "--force")
    assert a.json("run", "cto")["machine"] == "a"


def test_two_clones_with_one_name_are_reported(fleet):
    a, twin = fleet.start("b")
    twin.name = "a"
    twin.send("cto")
    twin.sync()
    a.sync()
    assert "If two clones have that name" in a.run("brief").out


def test_a_claim_counts_only_once_it_is_pushed(fleet):
    a, b = fleet.start("b")
    key = a.json("task", "add", "Feed")["id"]
    a.replace(f"company/tasks/{key}.md", "status: new", "status: approved")
    fleet.converge()
    b.connect(False)
    assert "offline" in b.act("cpo", "task", "claim", key, code=1)["error"]["message"]
    b.connect(True)
    a.act("cto", "task", "claim", key)
    assert "held by cto" in b.act("cpo", "task", "claim", key, code=1)["error"]["message"]


def test_a_run_on_another_machine_is_stopped_once_both_have_synced(fleet):
    fleet.a.agent("open('../began', 'w'); time.sleep(600)")
    fleet.a.append("company/company.yaml", "sync_paths: [agent.py]\n")
    a, b = fleet.start("b")
    with a.spawn("run", "cto") as scheduler:
        try:
            eventually((a.root.parent / "began").exists)
            a.sync()
            b.sync()
            assert "is on a, which stops it" in b.run("runs", "stop", "cto", "--as", "founder").out
            b.sync()
            a.sync()
            a.run("tick")
            assert scheduler.wait() == 1
        finally:
            scheduler.terminate()
    assert [run["reason"] for run in a.json("runs", "--role", "cto")] == ["stopped by founder"]
