"""A runner's `fallback`, which takes its work while its quota is spent or its login has lapsed."""

import json
import shlex

import pytest

from tests.adapters.agents.contract import until
from tests.fleet import Fleet

SPENT = "You've hit your usage limit. Try again in 2 hours."


def runner(name, then="", **keys):
    """It notes its start, and reports what the file NAME.json holds."""
    note = f'echo "{name} $ORGOS_MODEL $ORGOS_MAX_USD $ORGOS_SESSION" >> started; cat > {name}.prompt'
    return {"command": ["sh", "-c", f'{note}; cp {name}.json "$ORGOS_USAGE"; {then or "true"}'], **keys}


def set_up(office, main, spare, then="", **company):
    runners = {
        "default": runner("main", fallback="spare"),
        "spare": runner("spare", then, model="small", fallback="default"),
    }
    office.write("company/company.yaml", json.dumps({"timezone": "UTC", "runners": runners, **company}))
    office.write("roles/cto.md", "---\nmodel: big\nresume: yes\n---\nYou build it.\n")
    office.write("main.json", json.dumps(main))
    office.write("spare.json", json.dumps(spare))


def started(office):
    return [shlex.split(line) for line in office.read("started").splitlines()]


def brakes(office):
    return [brake["id"] for brake in office.json("status")["brakes"]]


@pytest.mark.parametrize(
    ("error", "kind"), [(SPENT, "quota"), pytest.param("Not logged in", "login", marks=pytest.mark.slow)]
)
def test_it_takes_the_refused_run_and_the_next_and_the_founder_is_told_once(office, error, kind):
    set_up(
        office, {"error": error, "cost_usd": 4, "tokens": 10, "session": "s1"}, {"cost_usd": 1, "tokens": 5}
    )
    run = office.json("run", "cto")
    assert (run["outcome"], run["cost_usd"], run["tokens"]) == ("ok", 5, 15)
    assert started(office) == [["main", "big", "10.0000"], ["spare", "small", "6.0000"]]
    assert "Another agent began this run" in office.read("spare.prompt")
    assert office.events("run.ended")[-1]["data"]["refused"] == ["default"]
    assert brakes(office) == [f"{kind}:runner:default"]

    office.run("run", "cto")
    office.later(hours=3)
    office.run("run", "cto")
    assert [line[0] for line in started(office)[2:]] == ["spare", "main", "spare"]
    (notice,) = office.json("signal", "list", "--for", "founder")
    assert "Its fallback, spare, takes its work." in notice["title"]

    office.later(hours=3)
    assert ("not logged in" in office.run("brief").out) == (kind == "login")
    office.write("main.json", "{}")
    office.run("run", "cto")
    assert started(office)[-1] == ["main", "big", "10.0000", "s1"], "with its conversation"
    assert not office.signals("--for", "founder")


def test_when_both_are_refused_the_role_waits(office):
    set_up(office, {"error": SPENT}, {"error": SPENT})
    office.run("run", "cto", code=1)
    assert brakes(office) == ["quota:runner:default", "quota:runner:spare"]
    assert "and its fallback are both paused" in str(office.run("run", "cto", code=1))
    assert len(started(office)) == 2


@pytest.mark.parametrize("report", [{"error": "The tests fail."}, {"error": SPENT, "cost_usd": 10}])
def test_it_takes_no_other_failure_and_no_run_whose_budget_is_spent(office, report):
    set_up(office, report, {})
    office.run("run", "cto", code=1)
    assert len(started(office)) == 1


@pytest.mark.slow
def test_a_scheduler_that_is_killed_loses_neither_the_brake_nor_what_both_spent(office):
    set_up(office, {"error": SPENT, "cost_usd": 4}, {"cost_usd": 1}, then="touch working; sleep 600")
    with office.spawn("run", "cto") as scheduler:
        until((office.root / "working").exists)
        scheduler.kill()
    until(lambda: not office.json("status")["running"])
    office.run("tick")
    (run,) = office.json("runs", "--role", "cto")
    assert (run["outcome"], run["cost_usd"], brakes(office)) == ("interrupted", 5, ["quota:runner:default"])


@pytest.mark.slow
def test_under_serve_it_takes_a_wake_and_then_another_roles(office):
    office.at(None)
    set_up(office, {"error": SPENT}, {})
    office.write("protocols/schedules.yaml", "jobs:\n")
    with office.spawn("serve") as server:
        try:
            for role in ("cto", "cmo"):
                office.write(f"signals/{role}.md", f"To: {role}\nPriority: critical\n\nFire.\n")
                until(
                    lambda role=role: any(
                        run["outcome"] == "ok" for run in office.json("runs", "--role", role)
                    )
                )
        finally:
            server.terminate()
    assert [line[0] for line in started(office)].count("main") == 1
    assert [it["type"] for it in office.signals("--for", "founder").values()].count("brake") == 1


def two_machines(tmp_path, monkeypatch, error_on_a, error_on_b):
    fleet = Fleet(tmp_path, monkeypatch)
    set_up(fleet.a, {}, {}, silent_after="30d")
    for report in ("main.json", "spare.json"):  # each machine gets its own
        (fleet.a.root / report).unlink()
    a, b = fleet.start("b")
    for clone, error in ((a, error_on_a), (b, error_on_b)):
        clone.write("main.json", json.dumps({"error": error} if error else {}))
        clone.write("spare.json", "{}")
    return fleet, a, b


@pytest.mark.slow
@pytest.mark.parametrize("has_heard", [True, False])
def test_a_spent_quota_holds_on_every_machine_and_is_told_once(tmp_path, monkeypatch, has_heard):
    fleet, a, b = two_machines(tmp_path, monkeypatch, SPENT, SPENT)
    a.run("run", "cto")
    if has_heard:
        a.sync()
        b.sync()
    fleet.later(minutes=1)
    b.run("run", "cmo")
    for clone in (b, a, b):
        clone.sync()
    assert [line[0] for line in started(b)] == (["spare"] if has_heard else ["main", "spare"])
    assert brakes(a) == brakes(b) == ["quota:runner:default"]
    assert len(a.signals("--for", "founder")) == 1


@pytest.mark.slow
def test_a_lapsed_login_is_one_machines_alone(tmp_path, monkeypatch):
    fleet, a, b = two_machines(tmp_path, monkeypatch, None, "Not logged in")
    for _ in range(2):
        b.run("run", "cmo")
        b.sync()
        a.sync()
        a.run("run", "cto")
        fleet.later(hours=2)
        a.run("run", "cto")
        a.sync()
        b.sync()
    assert {line[0] for line in started(a)} == {"main"}
    (notice,) = a.signals("--for", "founder").values()
    assert "The runner default is not logged in on b." in notice["title"]
    assert not a.events("brake.lifted")

    b.run("run", "cmo")
    assert "Lifts this brake from default on b." in b.run("brief").out
    b.run("resume", "default", "--as", "founder")
    assert brakes(b) == []


def test_check_names_a_fallback_that_is_none_or_cannot_keep_a_roles_limits(office):
    runners = (
        "runners:\n  default: {kind: claude, fallback: script}\n  script: {command: [a], fallback: defualt}\n"
    )
    office.write("company/company.yaml", runners)
    office.write("roles/cto.md", "---\ntools: Read\n---\nYou build it.\n")
    report = office.run("check", code=1).out
    assert "company.yaml:3" in report and "'default'" in report
    assert "cannot be held to a list of tools" in report
