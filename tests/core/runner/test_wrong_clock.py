"""A clock that is set back, or is far ahead for a while."""

import random
import shutil
from collections import Counter
from datetime import datetime, timedelta
from itertools import count

import pytest

from orgos.core.schedule.dispatch import Result
from tests import crash

DAILY = "daily: {cron: 0 16 * * *, role: cto, prompt: Go.}"
HOURLY = "hourly: {cron: 0 * * * *, role: cmo, prompt: Go.}"
BRIEF = "brief: {cron: 0 8 * * *, do: brief}"


def tick_at(office, *times):
    for time in times:
        office.at(time if "-" in time else f"2026-04-06T{time}")
        office.run("tick")


def a_year_ahead_and_back(office):
    """With two fresh signals, of which one escalates. Gives their ids."""
    office.write("protocols/schedules.yaml", f"jobs:\n  {BRIEF}\n")
    office.write("protocols/signals.yaml", "types:\n  bug: {escalate_to: cpo, expires: never}\n")
    sent = {office.send("cto", "Fresh"), office.send("cmo", "Broken", "--type", "bug")}
    tick_at(office, "09:00", "2027-04-06T09:00")
    assert [signal["type"] for signal in office.signals().values()].count("escalation") == 1
    assert "If the clock is wrong, put it right" in office.read("company/briefs/2027-04-06-morning.md")
    office.at("2026-04-06T09:05")
    return sent


def assert_no_mark(office, sent):
    assert set(office.signals()) == sent
    brief = office.json("brief")
    assert brief["summary"].startswith("Nothing needs you")
    assert (brief["expired_unhandled"], brief["runs"], brief["problems"]) == ([], [], [])
    assert [run["outcome"] for run in office.json("runs")] == ["ok"]


@pytest.mark.parametrize("back_to", ["15:30", "16:10", "2026-04-05T20:00"])
def test_a_slot_that_has_run_is_not_run_again_when_the_clock_is_set_back(plant, back_to):
    plant.jobs(DAILY)
    tick_at(plant, "09:00", "16:40", back_to, "16:00", "16:30")
    assert "not running" not in plant.run("brief").out
    tick_at(plant, "16:50", "2026-04-07T16:00")
    assert [run["slot"][:10] for run in plant.json("runs")] == ["2026-04-06", "2026-04-07"]


def test_a_clock_that_was_a_year_ahead_leaves_no_mark(office):
    sent = a_year_ahead_and_back(office)
    before = office.tree()
    assert_no_mark(office, sent)
    assert office.tree() == before, "reading changes nothing"
    office.run("tick")
    assert_no_mark(office, sent)
    assert {file.stem for file in office.root.glob("signals/**/*.md")} == sent
    assert not list(office.root.glob("company/briefs/*"))
    assert "has been put right" in office.run("brief").out
    shutil.rmtree(office.root / ".orgos")
    assert_no_mark(office, sent)

    tick_at(office, "2026-04-07T08:00")
    assert "clock" not in office.run("brief").out
    tick_at(office, "2026-04-16T08:00")
    assert [signal["title"] for signal in office.json("brief")["expired_unhandled"]] == ["Fresh"]
    assert "escalation" in [signal["type"] for signal in office.signals().values()], "when it is really due"


def test_what_was_really_done_under_a_wrong_clock_stands_and_counts_as_done_now(office):
    waiting = office.send("cto", "Waiting", "--expires", "never")
    office.later(days=365)
    office.act("cto", "signal", "done", waiting)
    sent = office.send("cmo", "Sent meanwhile", "--sla", "2h")
    office.later(days=-365)
    office.run("tick")
    assert list(office.signals()) == [sent]
    office.later(hours=3)
    assert [signal["id"] for signal in office.json("brief")["overdue"]] == [sent]
    assert office.json("brief")["problems"] == []


def test_a_goal_and_an_absence_that_a_wrong_clock_ended_go_on(office):
    goal = "---\ntitle: Grow\nowner: cmo\nstart: 0\ntarget: 9\nfrom: 2026-04-06\nby: 2026-06-30\n---\n"
    office.write("company/goals/grow.md", goal)
    office.run("away", "5d", "--as", "founder")
    tick_at(office, "09:00", "2027-04-06T09:00")
    assert office.signals("--for", "cmo")
    tick_at(office, "09:05")
    assert (office.json("goal", "list")[0]["state"], office.signals()) == ("on-track", {})
    assert "away" in office.run("status").out.lower()


def test_a_lease_that_a_wrong_clock_ended_costs_no_attempt(office):
    office.write("protocols/workflow.yaml", "attempts: 1\n")
    office.write("company/tasks/feed.md", "Mend the feed\n")
    office.act("cto", "task", "claim", "feed")
    office.act("cto", "task", "heartbeat", "feed", "--checkpoint", "Half done")
    tick_at(office, "2027-04-06T09:00")
    assert office.json("task", "show", "feed")["dead_letter"]
    tick_at(office, "09:05")
    assert office.json("brief")["queue"] == []
    task = office.act("cto", "task", "claim", "feed")
    assert (task["failures"], task["checkpoint"]) == (0, "Half done")


def test_a_lease_and_a_delay_from_a_wrong_clock_do_not_last_a_year(office):
    for name in ("held", "failed"):
        office.write(f"company/tasks/{name}.md", "Mend it\n")
    tick_at(office, "09:00", "2027-04-06T09:00")
    office.act("cmo", "task", "claim", "failed")
    office.act("cmo", "task", "release", "failed", "--failed")
    office.act("cto", "task", "claim", "held")
    office.act("cto", "task", "heartbeat", "held")
    tick_at(office, "09:05")
    assert office.json("task", "show", "held")["lease"]["until"] == "2026-04-06T09:35:00+00:00"
    tick_at(office, "09:40")
    assert office.json("task", "show", "held")["lease"] is None
    assert office.act("cmo", "task", "claim", "failed")["failures"] == 1


def test_what_was_spent_under_a_wrong_clock_counts_on_the_companys_real_day(plant):
    plant.write("company/company.yaml", plant.read("company/company.yaml").replace("UTC", "Pacific/Honolulu"))
    plant.header("cto", "budget: {day: {usd: 1}}")
    plant.work = lambda run: Result("ok", cost_usd=1)
    plant.send("cmo", "Before", "--expires", "never")
    plant.later(days=365)
    plant.run("run", "cto")
    tick_at(plant, "09:05")  # still 5 April there
    assert [(row["day"], row["cost_usd"]) for row in plant.json("costs")] == [("2026-04-05", 1)]
    assert plant.json("run", "cto", code=1)["outcome"] == "blocked"


def spend_the_budget(plant):
    plant.header("cto", "budget: {day: {usd: 1}}")
    plant.work = lambda run: Result("ok", cost_usd=2)
    plant.run("run", "cto")
    return "budget:role:cto"


def spend_the_quota(plant):
    reset = plant.now + timedelta(hours=4)
    plant.work = lambda run: Result("failed", data={"runner": "default", "quota_until": reset.isoformat()})
    plant.run("run", "cto", code=1)
    return "quota:runner:default"


@pytest.mark.parametrize("spend", [spend_the_budget, spend_the_quota])
def test_a_brake_that_lapsed_by_a_wrong_clock_holds_again(plant, spend):
    brake = spend(plant)
    tick_at(plant, "2027-04-06T09:00")
    assert plant.brakes() == []
    tick_at(plant, "09:05")
    assert plant.brakes() == [brake]
    tick_at(plant, "2026-04-07T09:00")
    assert plant.brakes() == []


@pytest.mark.parametrize("notice_closed", [False, True])
@pytest.mark.parametrize("spend", [spend_the_budget, spend_the_quota])
def test_a_brake_from_a_wrong_clock_does_not_hold_for_a_year(plant, spend, notice_closed):
    plant.send("cmo", "Before", "--expires", "never")
    plant.later(days=365)
    brake = spend(plant)
    assert plant.brakes() == [brake]
    if notice_closed:
        (notice,) = plant.signals("--for", "founder")
        plant.act("founder", "signal", "done", notice)
    tick_at(plant, "09:05", "2026-04-07T09:00")
    assert plant.brakes() == []
    plant.work = plant.consume
    assert plant.json("run", "cto")["outcome"] == "ok"


def test_a_company_that_was_off_for_months_goes_on(plant):
    plant.jobs(DAILY)
    plant.send("cmo", "Stale")
    tick_at(plant, "09:00", "2026-10-06T16:00", "2026-10-07T16:00")
    assert Counter(plant.outcomes()) == {"missed": 183, "ok": 2}
    assert len(plant.json("brief")["expired_unhandled"]) == 1


@pytest.mark.parametrize("behind", ["2025-04-09T09:00", "2026-04-06T18:00"])
def test_a_clock_that_falls_behind_takes_nothing_back_and_owes_nothing(plant, behind):
    plant.jobs(DAILY)
    plant.send("cmo", "Stale", "--expires", "2d")
    tick_at(plant, "09:00", *(f"2026-04-{day:02}T16:00" for day in range(6, 11)))
    tick_at(plant, behind, "2026-04-10T17:00", "2026-04-11T16:00")
    assert plant.outcomes() == ["ok"] * 6
    assert (plant.events("clock.corrected"), len(plant.json("brief")["expired_unhandled"])) == ([], 1)


@pytest.mark.slow
def test_a_correction_survives_a_kill_at_any_point(office, tmp_path):
    sent = a_year_ahead_and_back(office)
    original = office.root
    for point in count(1):
        office.root = shutil.copytree(original, tmp_path / f"copy-{point}")
        survived = crash.survives(office.root, point, "tick")
        office.run("tick")
        assert_no_mark(office, sent)
        if survived:
            break


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 8))])
@pytest.mark.slow
def test_with_random_steps_of_the_clock_each_slot_has_one_outcome(plant, seed):
    chance = random.Random(seed)
    plant.jobs(DAILY, HOURLY)
    start = true_time = plant.now
    error = timedelta()
    plant.run("tick")
    latest = start
    for _ in range(25):
        true_time += timedelta(minutes=chance.choice([1, 10, 40, 90, 300]))
        if chance.random() < 0.5:
            minutes = chance.choice([0, 0, 3, 30, 70, 200, 1500, 4000])
            error = timedelta(minutes=minutes * chance.choice([-1, 1]))
        latest = max(latest, true_time + error)
        tick_at(plant, (true_time + error).isoformat())
    # Past every time that the clock has shown, so that each slot is owed.
    end = (max(latest, true_time) + timedelta(days=1)).replace(hour=16, minute=0)
    tick_at(plant, end.isoformat())

    launches = Counter((run.job, run.slot) for run in plant.launched)
    assert max(launches.values()) == 1
    outcomes = Counter((run["job"], datetime.fromisoformat(run["slot"])) for run in plant.json("runs"))
    hours = [start + timedelta(hours=hour) for hour in range((end - start) // timedelta(hours=1) + 1)]
    slots = [("hourly", hour) for hour in hours] + [("daily", hour) for hour in hours if hour.hour == 16]
    assert [slot for slot in slots if outcomes[slot] != 1] == []
    assert max(outcomes.values()) == 1
