"""What the brief leads with, what the evening counts as finished, and the account of a period."""

import re

from orgos.core.schedule.dispatch import Result


def headings(page):
    return re.findall(r"(?m)^## (.*)", page)


def test_the_founder_comes_first_then_goals_then_what_is_overdue(office):
    office.write(
        "company/goals/late.md", "---\ntarget: 5\nfrom: 2026-01-01\nby: 2026-02-01\nowner: cpo\n---\n"
    )
    for name in "abc":
        office.write(f"company/goals/{name}.md", "---\ntarget: 5\nby: 2026-12-01\n---\n")
    asked = office.act("founder", "signal", "send", "--to", "cto", "--title", "Why?")["id"]
    office.act("cto", "signal", "done", asked, "--note", "Because.")
    office.send("founder")
    office.send("cto", "Late", "--sla", "1h")
    office.later(hours=3)
    page = office.run("brief").out
    assert headings(page)[:4] == ["Needs you", "Goals off track", "Answers to you", "Overdue"]
    assert "## Goals\n- 3 goals on track.\n" in page


def test_only_releases_keep_their_lines_and_the_json_has_every_handoff(office):
    office.act("cto", "signal", "send", "--to", "cmo", "--type", "pipeline-done", "--title", "v2 is out")
    for number in range(70):
        office.write(f"signals/{number}.md", f"To: cpo\nFrom: cto\n\nChore {number}")
    office.run("boot", "cto")
    brief = office.json("brief")
    assert "- cto → cmo: v2 is out (pipeline-done)\n- 70 other handoffs" in brief["text"]
    assert "Chore" not in brief["text"]
    assert (len(brief["handoffs"]), brief["goals"]) == (71, [])
    assert "71 handoffs" in office.json("brief", "--evening")["summary"]


def test_the_evening_lists_no_failure_as_finished(office):
    office.write("company/tasks/feed.md", "---\ntitle: Feed\nassignee: cto\nstatus: ci_failed\n---\n")
    office.write("signals/dropped.md", "To: cto\nStatus: cancelled\n\nDropped idea")
    office.send("cto", "Real work")
    for signal in office.signals():
        office.act("cto", "signal", "done", signal)
    page = office.run("brief", "--evening").out
    assert "**1 finished" in page
    assert "## Finished\n- **Real work** (cto)\n\n" in page
    setbacks = page.partition("## Setbacks and cancellations")[2]
    assert "Feed" in setbacks
    assert "Dropped idea" in setbacks


def test_an_answer_to_the_founder_never_turns_red(office):
    asked = office.act("founder", "signal", "send", "--to", "cto", "--title", "Why?")["id"]
    office.act("cto", "signal", "reply", asked, "Because.")
    office.later(days=30)
    brief = office.json("brief")
    assert [item["kind"] for item in brief["queue"]] == ["reply"]
    assert brief["overdue"] == []
    assert [signal["colour"] for signal in office.signals().values()] == ["green"]


def test_since_gives_an_account_of_just_that_period(plant):
    plant.jobs('daily: {cron: "0 10 * * *", role: cto, prompt: Work.}')
    plant.write("company/goals/users.md", "---\ntitle: Users\ntarget: 500\nby: 2026-12-01\n---\n")
    plant.ticks(hours=1)
    for day, result in enumerate([Result("failed", cost_usd=9), Result("failed"), Result("ok", cost_usd=2)]):
        plant.work = lambda run, result=result: result
        plant.act("founder", "goal", "report", "users", 100 + day)
        plant.act("cto", "signal", "send", "--to", "cmo", "--type", "pipeline-done", "--title", f"v{day}")
        plant.ticks(days=1)
    plant.run("brief", "--save")
    before = plant.tree()
    brief = plant.json("brief", "--since", "2026-04-07")
    assert plant.tree() == before
    assert "100 → 102 of 500" in brief["text"]
    assert re.findall(r": (v\d) \(pipeline-done", brief["text"]) == ["v2", "v1"]
    assert "$2.00 in 2 runs, 1 of them of unknown cost. 1 failed. Most by cto ($2.00)." in brief["text"]
    assert [run["outcome"] for run in brief["runs"]] == ["failed"]
    assert "in the future" in plant.refused("brief", "--since", "2027-01-01")
    assert "has no unit" in plant.refused("brief", "--since", "7")
