"""A runner's `fallback`, which takes its work while its quota is spent or its login has lapsed."""

import json
import shlex

import pytest

from tests.adapters.agents.contract import until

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


def test_check_names_a_fallback_that_is_none_or_cannot_keep_a_roles_limits(office):
    runners = (
        "runners:\n  default: {kind: claude, fallback: script}\n  script: {command: [a], fallback: defualt}\n"
    )
    office.write("company/company.yaml", runners)
    office.write("roles/cto.md", "---\ntools: Read\n---\nYou build it.\n")
    report = office.run("check", code=1).out
    assert "company.yaml:3" in report and "'default'" in report
    assert "cannot be held to a list of tools" in report
