"""What a role's card and page say of it."""

import re

import pytest

JOB = "jobs:\n  daily: {cron: '0 9 * * *', role: cto, prompt: Work.}\n"


def card(web, role="cto"):
    return re.search(rf'(?s)id="role-{role}".*?</article>', web.page("/team"))[0]


def states(web, role="cto"):
    return re.findall(r'class="chip \w+">([a-z ]+)<', card(web, role))


def test_a_role_that_cannot_work_is_not_idle_and_promises_no_run(office, web):
    office.write("protocols/schedules.yaml", JOB)
    assert states(web) == ["no runner"] and "none without a runner" in card(web)
    assert "No role can run yet" in web.page("/team")
    office.agent("")
    assert not states(web) and "idle" in card(web) and "Tue 09:00" in card(web)
    for name, brake in (("cto", "pause:role:cto"), ("all", "pause:all")):
        web.do("pause", role=name, reason="Until May")
        assert states(web) == ["paused"] and "Until May" in card(web) and "none while paused" in card(web)
        web.do("resume", brake=brake)
    assert "the limit is 200" in web.do("pause", status=400, role="cto", reason="x" * 201)
    office.act("founder", "pause", "daily")
    assert "none: daily is paused" in card(web)
    office.send("cto", "Hello", "--sla", "1h")
    office.later(hours=2)
    assert states(web) == ["stuck"] and "idle" not in card(web)


@pytest.mark.slow
def test_a_failure_a_spent_budget_and_an_unknown_cost_show(office, web):
    office.agent("sys.exit('No disk.')")
    office.write("protocols/schedules.yaml", JOB)
    office.run("tick")
    assert (states(web), states(web, "cmo")) == (["failing"], [])
    assert "No disk." in card(web) and "unknown <span" in card(web)
    office.append("company/company.yaml", "budgets: {role: {day: {runs: 1}}}\n")
    assert states(web) == ["braked", "failing"] and "none while braked" in card(web)
    assert "Resume" not in card(web)


def test_a_roles_page_has_its_scorecard_definition_and_boot_and_leaves_no_record(office, web):
    office.send("cto", "Mend the feed")
    before = office.tree()
    page = web.page("/team", role="cto")
    assert all(words in page for words in ("Signals consumed", "<p>You build it.</p>", "Mend the feed"))
    assert office.tree() == before
    office.write("company/context/identity.md", "")
    assert "It cannot boot" in web.page("/team", role="cto")
    assert web.get("/team?role=nobody").status_code == 404
