"""Claims, heartbeats, dead holders and dead letters."""

import shutil

import pytest

from orgos.features.tasks import leases
from orgos.features.tasks.events import TaskBid
from orgos.files import times
from orgos.files.errors import OrgosError
from tests.features.tasks.steps import add, do, ready, refused, show


def test_a_claim_keeps_everyone_off_and_a_release_undoes_it(team):
    key = add(team)
    before = team.read(f"company/tasks/{key}.md")
    task = do(team, "cto", "claim")
    assert (task["status"], task["assignee"]) == ("in_progress", "cto")
    assert task["lease"]["until"] == "2026-04-06T09:30:00+00:00"
    assert ready(team) == []
    assert "held by cto" in refused(team, "cto", "claim", key)
    for verb, *more in (
        ["claim"],
        ["heartbeat"],
        ["release"],
        ["close", "--summary", "x"],
        ["move", "approved"],
    ):
        assert "held by cto" in refused(team, "cmo", verb, key, *more)
    assert do(team, "cto", "release", key)["failures"] == 0
    assert team.read(f"company/tasks/{key}.md") == before
    assert ready(team) == [key]


def test_heartbeats_extend_the_lease_and_do_not_grow_the_journal(team):
    key = add(team)
    do(team, "cto", "claim", key)
    events = team.events()
    for step in range(6):
        team.later(minutes=25)
        do(team, "cto", "heartbeat", key, "--checkpoint", f"step {step}")
    assert team.events() == events
    assert show(team, key)["lease"]["until"] == "2026-04-06T12:00:00+00:00"


def test_a_dead_holders_task_comes_back_with_its_checkpoint_and_the_holder_is_refused(team):
    key = add(team)
    first = do(team, "cto", "claim", key)["lease"]["id"]
    do(team, "cto", "heartbeat", key, "--checkpoint", "Parser done.")
    shutil.rmtree(team.root / ".orgos")
    team.later(minutes=30, seconds=10)
    before = team.tree()
    assert ready(team) == []
    team.later(seconds=20)
    assert ready(team) == [key]
    assert team.tree() == before
    assert do(team, "cmo", "claim", key)["checkpoint"] == "Parser done."
    assert "taken over" in refused(team, "cto", "close", key, "--summary", "late")
    assert "taken over" in refused(team, "cto", "heartbeat", key)
    do(team, "cmo", "release", key)
    do(team, "cto", "claim", key)
    assert "taken over" in refused(team, "cto", "close", key, "--summary", "late", "--lease", first)


def test_delays_grow_and_three_lost_attempts_make_a_dead_letter_that_retry_reopens(team):
    key = add(team, "Feed", "--assignee", "cto")
    for delay in (30, 120):
        do(team, "cto", "claim", key)
        do(team, "cto", "release", key, "--failed")
        team.later(seconds=delay - 1)
        assert "comes back in 1s" in refused(team, "cto", "claim", key)
        team.later(seconds=1)
    do(team, "cto", "claim", key)
    team.later(hours=2)
    brief = team.run("brief").out
    assert "dead letter after 3 attempts" in brief
    assert ready(team) == []
    assert "dead letter" in refused(team, "cto", "claim", key)
    assert do(team, "founder", "retry", key)["dead_letter"] is False
    assert "dead letter" not in team.run("brief").out
    assert ready(team) == [key]


def test_the_founder_settles_a_dead_letter_from_the_queue(team):
    team.write("protocols/workflow.yaml", "attempts: 1\n")
    key = add(team)
    do(team, "cto", "claim", key)
    do(team, "cto", "release", key, "--failed", "--note", "No network.")
    (item,) = team.json("review")
    assert (item["kind"], item["id"]) == ("dead-letter", key)
    team.run("answer", item["n"], "no", "--as", "founder")
    assert (show(team, key)["status"], team.json("review")) == ("cancelled", [])


def test_no_does_not_finish_a_dead_letter_where_nothing_can_be_cancelled(team):
    states = "{idea: {to: [in_progress, done], ready: yes}, in_progress: {to: [done]}, done: {}}"
    team.write("protocols/workflow.yaml", f"attempts: 1\nstates: {states}\n")
    key = add(team)
    do(team, "cto", "claim", key)
    do(team, "cto", "release", key, "--failed")
    (item,) = team.json("review")
    assert "no cancelled state" in team.refused("answer", item["n"], "no", "--as", "founder")
    assert show(team, key)["dead_letter"]
    team.run("answer", item["n"], "done", "--as", "founder")
    assert show(team, key)["status"] == "done"


def test_a_roles_tasks_are_in_its_boot_and_are_work_and_a_run_that_keeps_one_is_flagged(team):
    team.write("protocols/schedules.yaml", "jobs:\n  day: {cron: '0 * * * *', role: [cto, cmo]}\n")
    team.write("roles/cpo.md", "---\nwake: never\n---\nYou decide.\n")
    key = add(team, "Calendar feed", "--assignee", "cto")
    team.agent(f"""
        if role == "cto":
            assert "Calendar feed" in boot
            orgos("task", "claim", "{key}")
            os.environ["ORGOS_NOW"] = "2026-04-06T11:00:00Z"
            assert orgos("task", "show", "{key}")["lease"]["holder"] == "cto"
    """)
    team.run("tick")
    assert [(run["role"], run["outcome"]) for run in team.json("runs") if run["job"]] == [
        ("cto", "ok"),
        ("cmo", "skipped"),
    ]
    task = show(team, key)
    assert (task["status"], task["lease"], task["failures"]) == ("new", None, 1)
    assert "still holding it" in team.run("brief").out
    do(team, "cto", "close", key, "--summary", "ok")
    assert "still holding it" not in team.run("brief").out


EXCHANGES = []


def share(company):
    EXCHANGES.pop(0)()
    return True


@pytest.mark.parametrize("meanwhile", ["nothing", "rival", "offline"])
def test_between_machines_a_claim_counts_only_once_its_push_has_won(team, monkeypatch, meanwhile):
    key = add(team)

    def push():
        assert show(team, key)["status"] == "new"
        if meanwhile == "offline":
            raise OrgosError("offline")
        if meanwhile == "rival":
            with team.company.write("cmo") as tx:
                until = times.from_iso("2026-04-06T09:30:00Z")
                tx.record(TaskBid(task=key, lease="theirs", machine="far", until=until))

    EXCHANGES[:] = [list, push, list]
    monkeypatch.setattr(leases, "_sync", share)
    company = team.company
    if meanwhile == "nothing":
        assert leases.claim(company, "cto", key).status == "in_progress"
    else:
        with pytest.raises(OrgosError, match=r"offline|another machine"):
            leases.claim(company, "cto", key)
    task = show(team, key)
    assert (task["lease"] or {}).get("holder") == {"nothing": "cto", "rival": "cmo", "offline": None}[
        meanwhile
    ]
    assert task["failures"] == 0
