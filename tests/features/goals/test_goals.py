"""Goals and commitments, from the command line."""

import shutil

import pytest

from orgos.core.schedule.dispatch import Result
from tests import crash

ORGANISERS = {
    "title": "500 organisers",
    "owner": "growth-lead",
    "start": 100,
    "target": 500,
    "from": "2026-04-01",
    "by": "2026-06-30",
}
NEWSLETTER = {
    "title": "The newsletter goes out",
    "owner": "cmo",
    "every": '"0 12 * * 3"',
    "expects": "newsletters/*.md",
}


def write(office, name, keys, **changes):
    lines = [f"{key}: {value}\n" for key, value in (keys | changes).items() if value is not None]
    office.write(f"company/goals/{name}.md", f"---\n{''.join(lines)}---\n")


def state(office, name):
    return next(goal["state"] for goal in office.json("goal", "list") if goal["id"] == name)


def report(office, value, name="organisers"):
    return office.act("founder", "goal", "report", name, value)


def setbacks(office):
    return [signal["title"] for signal in office.signals("--all").values() if signal["type"] == "goal"]


def test_each_state_follows_from_the_value_and_the_time(office):
    write(office, "organisers", ORGANISERS)
    assert state(office, "organisers") == "on-track"
    office.at("2026-04-08T00:00")
    assert state(office, "organisers") == "unmeasured"
    office.at("2026-05-16T12:00")  # half way, where the line is at 300
    assert [report(office, value)["state"] for value in (260, 259, 500, 499)] == [
        "on-track",
        "behind",
        "reached",
        "on-track",
    ]
    office.at("2026-06-30T23:59")
    assert report(office, 499)["state"] == "on-track"
    office.later(minutes=1)
    (goal,) = office.json("brief")["goals"]
    assert (goal["state"], goal["value"], goal["by"]) == ("missed", 499, "2026-06-30T23:59:59+00:00")


def test_less_is_better_and_a_fall_after_the_deadline_undoes_nothing(office):
    write(office, "churn", ORGANISERS, start="8%", target="3%")
    office.at("2026-06-01T09:00")
    assert "could be 5% or 0.05%" in office.refused("goal", "report", "churn", "0.05", "--as", "founder")
    assert "counts in %" in office.refused("goal", "report", "churn", "$5", "--as", "founder")
    assert report(office, "7.5%", "churn")["state"] == "behind"
    assert report(office, "-1", "churn")["state"] == "reached"
    office.at("2026-07-09T09:00")
    assert report(office, "6%", "churn")["state"] == "reached"


def test_only_the_owner_and_those_above_report(office):
    write(office, "organisers", ORGANISERS, owner="Growth Lead")
    assert office.act("cmo", "goal", "report", "org", "12,400")["value"] == 12400
    assert office.act("growth-lead", "goal", "report", "org", "130")["value"] == 130
    refusal = office.act("analyst", "goal", "report", "org", "1", code=1)
    assert "only growth-lead and those above" in refusal["error"]["message"]


def test_the_owner_is_woken_once_and_again_only_after_a_recovery(plant):
    write(plant, "organisers", ORGANISERS)
    plant.at("2026-05-16T12:00")
    report(plant, 150)
    plant.ticks(3, days=1)
    assert plant.woken == ["growth-lead"]
    assert "it should be at 300 by now" in plant.boots[0]
    report(plant, 320)
    report(plant, 150)
    plant.ticks(2, days=60)  # from behind to missed is no new setback
    assert plant.woken == ["growth-lead"] * 2
    assert setbacks(plant) == ["Behind: 500 organisers"] * 2


def test_a_mistyped_value_that_is_put_right_wakes_nobody(plant):
    write(plant, "organisers", ORGANISERS)
    plant.at("2026-05-16T12:00")
    report(plant, 31)
    report(plant, 310)
    plant.ticks()
    assert plant.woken == []


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo 0; echo no database >&2; exit 3", "exit 3: no database"),
        ("true", "printed nothing"),
        ("echo 404 Not Found", "not one number"),
    ],
)
def test_a_failing_measure_is_reported_and_is_never_a_zero(plant, script, cause):
    write(plant, "organisers", ORGANISERS, measure='{command: [sh, count.sh], cron: "0 7 * * *"}')
    plant.write("count.sh", "echo counting; echo 130")
    plant.ticks(2, hours=11)
    assert len(plant.events("goal.measured")) == 1
    plant.write("count.sh", script)
    plant.ticks()
    assert plant.json("goal", "show", "organisers")["value"] == 130
    brief = plant.run("brief").out
    assert "1 measure failing" in brief
    assert cause in brief
    assert "(growth-lead): in doubt, 130 of 500" in brief
    assert "on track" not in brief
    plant.write("count.sh", "echo 140")
    plant.later(hours=1)
    plant.ticks()
    assert "failing" not in plant.run("brief").out
    assert plant.woken == []


def test_the_missed_newsletter_leads_the_brief_until_it_goes_out(plant):
    plant.jobs('brief: {cron: "0 8 * * *", do: brief}')
    write(plant, "newsletter", NEWSLETTER)
    plant.write("newsletters/12.md", "Old news")
    plant.write("newsletters/11.md", "Older news")
    plant.send("cto", "Late", "--sla", "1h")
    plant.write("newsletters/12.md", "Old news")  # saved again, and no different
    (plant.root / "newsletters/11.md").unlink()
    plant.at("2026-04-09T08:00")
    plant.ticks()
    lines = plant.read("company/briefs/2026-04-09-morning.md").splitlines()
    assert lines[2].startswith("**1 goal off track, 1 red")
    assert lines[4] == "## Goals off track"
    assert lines[5].startswith(
        "- 🔴 **The newsletter goes out** (cmo): missed, newsletters/*.md was due Wed 08 Apr"
    )
    assert plant.woken == ["cmo"]

    plant.write("newsletters/13.md", "News")
    before = plant.tree()
    brief = plant.json("brief")
    assert brief["goals"] == []
    assert "off track" not in brief["text"]
    assert plant.tree() == before


def test_one_issue_in_time_meets_one_due_time_however_late_it_is_seen(plant):
    write(plant, "newsletter", NEWSLETTER)
    plant.ticks()
    plant.write("newsletters/13.md", "News")
    plant.at("2026-04-08T15:00")
    plant.ticks(days=6)
    assert state(plant, "newsletter") == "on-track"
    plant.later(days=1)
    assert state(plant, "newsletter") == "missed"
    assert plant.woken == []


@pytest.mark.parametrize(("late", "in_doubt"), [("2026-04-09T10:00", True), ("2026-04-14T10:00", False)])
def test_a_late_issue_does_not_hide_that_the_next_never_came(plant, late, in_doubt):
    write(plant, "newsletter", NEWSLETTER)
    plant.ticks(days=3)
    plant.ticks()
    plant.at(late)
    plant.write("newsletters/13.md", "News")
    plant.ticks()
    assert "1 goal on track" in plant.run("brief").out
    plant.at("2026-04-16T08:00")
    brief = plant.run("brief").out
    assert state(plant, "newsletter") == "on-track"
    assert ("(cmo): in doubt, nothing came for Wed 15 Apr 12:00 but a file" in brief) == in_doubt
    assert ("1 goal on track" in brief) != in_doubt
    plant.write("newsletters/14.md", "More news")
    assert "in doubt" not in plant.run("brief").out
    plant.ticks()
    plant.at("2026-04-23T08:00")
    assert ("1 commitment in doubt" in plant.run("brief").out) == in_doubt


@pytest.mark.parametrize("header", ["To: cto\ngoal: {}\n", "---\nGoal: {}\nto: cto\n---"])
def test_a_goal_in_a_signal_that_was_written_by_hand_is_checked(office, header):
    write(office, "organisers", ORGANISERS)
    for name, goal in {"slip": "organizers", "right": "organisers", "prose": "win them over"}.items():
        office.write(f"signals/{name}.md", f"{header.format(goal)}\nImport their events\n")
    (warning,) = [line for line in office.run("check").out.splitlines() if line.startswith("signals/")]
    assert warning.startswith(
        "signals/slip.md:2: warning: unknown goal 'organizers'. Did you mean 'organisers'?"
    )
    assert office.json("goal", "show", "organisers")["signals"] == ["right"]
    assert office.signals()["right"]["title"] == "Import their events"


def test_a_pace_that_has_run_out_promises_no_day_in_the_past(office):
    write(office, "organisers", ORGANISERS)
    report(office, 450)
    office.later(days=20)
    assert "would have been reached on 07 Apr" in office.run("goal", "show", "organisers").out


def test_with_the_real_clock_a_file_counts_from_when_it_came(office):
    office.at(None)
    office.write("newsletters/13.md", "Written before the commitment was")
    write(office, "newsletter", NEWSLETTER, every="@yearly")
    office.run("boot", "cmo")
    met = office.events("goal.met")[0]
    assert int(met["owed"][:4]) == int(met["at"][:4]) + 2


def test_a_commitment_may_expect_a_passing_command(plant):
    write(plant, "newsletter", NEWSLETTER, expects="{command: [test, -e, sent]}")
    plant.write("sent", "")
    plant.ticks(days=3)
    plant.run("boot", "cto")  # keeps house before the command has had its chance
    plant.ticks(days=7)
    assert plant.woken == []
    (plant.root / "sent").unlink()
    plant.ticks(2, minutes=5)
    assert (state(plant, "newsletter"), plant.woken) == ("missed", ["cmo"])
    plant.write("sent", "")
    plant.ticks()
    assert state(plant, "newsletter") == "on-track"


def test_only_the_primary_measures_and_judges(plant):
    plant.append("company/company.yaml", "primary: elsewhere\n")
    write(plant, "organisers", ORGANISERS, measure="{command: [echo, 1]}", by="2026-04-02")
    plant.ticks()
    assert [event for event in plant.events() if event["event"].startswith("goal.")] == []
    assert state(plant, "organisers") == "missed"


def test_a_boot_has_its_own_goals_and_their_parents(office):
    write(office, "profitable", ORGANISERS, title="Break even", owner="cpo", start="$0", target="$9k")
    write(office, "organisers", ORGANISERS, parent="profitable")
    write(office, "newsletter", NEWSLETTER)
    report(office, 130)
    boot = office.run("boot", "growth-lead").out
    assert "- 500 organisers (organisers): on-track, 130 of 500 by 30 Jun\n" in boot
    assert "- Break even (parent, cpo's): on-track, no value yet, target $9,000 by 30 Jun\n" in boot
    assert "orgos goal report ID VALUE" in boot
    assert "newsletter" not in boot
    assert "goal" not in office.run("boot", "cto").out.replace(str(office.root), "")


def test_show_gives_the_trend_the_pace_and_what_serves_it(plant):
    write(plant, "organisers", ORGANISERS)
    write(plant, "newsletter", NEWSLETTER, parent="organisers", every="@yearly")
    plant.jobs('outreach: {cron: "0 10 * * *", role: cmo, prompt: Write., goal: newsletter}')
    plant.work = lambda run: plant.consume(run) or Result("ok", cost_usd=1.5)
    task = plant.json("task", "add", "Call organisers", "--goal", "org")
    assert task["goal"] == "organisers"
    plant.send("cto", "Import their events", "--goal", "organisers", "--wake")
    plant.send("analyst", "Something else", "--wake")
    plant.ticks(2, hours=1)
    for day in range(1, 5):
        plant.at(f"2026-04-{1 + day * 7:02}T00:00")
        report(plant, 100 + day * 70)
    shown = plant.json("goal", "show", "organisers")
    assert (shown["sparkline"], shown["projected"]) == ("▁▃▆█", "2026-05-11T00:00:00+00:00")
    assert [serving["id"] for serving in shown["tasks"]] == [task["id"]]
    assert (shown["jobs"], shown["runs"], shown["cost_usd"]) == (["outreach"], 2, 3)
    assert "reached on 11 May, which is in time" in plant.run("goal", "show", "organisers").out
    assert "Did you mean 'organisers'" in plant.refused("task", "add", "More", "--goal", "organizers")


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"target": "1,5"}, "target: the comma in '1,5'"),
        ({"target": None}, "'target' is missing"),
        ({"target": 100}, "'start' is the same as 'target'"),
        ({"by": "03/04/2026"}, "by: '03/04/2026' could have the day or the month first"),
        ({"by": "2026-03-01"}, "'by' is not after 'from'"),
        ({"owner": "cmoo"}, "Did you mean 'cmo'"),
        ({"parent": "organisers"}, "goes in a circle"),
        ({"parent": "nothing"}, "unknown goal 'nothing'"),
        ({"every": "@weekly"}, "Make it two files"),
    ],
)
def test_a_bad_file_is_named_and_spares_the_rest(office, changes, problem):
    write(office, "organisers", ORGANISERS, **changes)
    write(office, "newsletter", NEWSLETTER)
    assert problem in office.run("check", code=1).out
    assert problem in office.run("brief").out
    assert state(office, "newsletter") == "on-track"


@pytest.mark.slow
def test_a_kill_at_any_point_tells_the_owner_exactly_once(office, tmp_path):
    write(office, "organisers", ORGANISERS, measure="{command: [echo, 110]}")
    office.write("protocols/schedules.yaml", "jobs: {}\n")
    office.at("2026-05-16T12:00")
    clean = shutil.copytree(office.root, tmp_path / "clean")
    point = 0
    finished = False
    while not finished:
        point += 1
        shutil.rmtree(office.root)
        shutil.copytree(clean, office.root)
        finished = crash.survives(office.root, point, "tick")
        office.run("tick")
        assert setbacks(office) == ["Behind: 500 organisers"]
        assert len(office.events("goal.measured")) == 1
    assert point > 3


@pytest.mark.slow
def test_a_quarter_with_five_goals(plant):
    """Each change of state is in the next brief, and only a setback launches a model."""
    plant.jobs('brief: {cron: "0 8 * * *", do: brief}')
    values = {
        "steady": lambda day: 100 + 5 * day,
        "stalls": lambda day: 100 + 4.5 * day if not 20 < day < 45 else 190,
        "fails": lambda day: 100 + day,
    }
    for name, owner in zip(values, ("cpo", "cto", "analyst"), strict=True):
        write(plant, name, ORGANISERS, title=name, owner=owner, measure=f"{{command: [cat, {name}.txt]}}")
    write(plant, "by-hand", ORGANISERS, title="by-hand")
    write(plant, "newsletter", NEWSLETTER, title="newsletter")
    plant.at("2026-04-01T13:00")
    states = dict.fromkeys((*values, "by-hand", "newsletter"), "on-track")
    seen = []
    for day in range(1, 94):
        for name, value in values.items():
            plant.write(f"{name}.txt", str(value(day)))
        plant.ticks(hours=19)
        if day in range(5, 30, 5) or day in range(33, 91, 3):
            report(plant, 100 + 4.5 * day, "by-hand")
        if day % 7 == 6 and day != 34:
            plant.write(f"newsletters/{day}.md", "News")
        plant.ticks()
        brief = plant.read(f"company/briefs/{plant.now:%Y-%m-%d}-morning.md")
        assert len(brief.splitlines()) <= 60
        for goal in plant.json("goal", "list"):
            name = goal["id"]
            if goal["state"] != states[name]:
                wording = {"reached": f"**{name}**", "on-track": f"{name} (was {states[name]})"}
                assert wording.get(goal["state"], f"**{name}** ({goal['owner']}): {goal['state']}") in brief
                seen.append((name, goal["state"]))
                states[name] = goal["state"]
        plant.later(hours=5)
    assert sorted(seen) == [
        ("by-hand", "on-track"),
        ("by-hand", "reached"),
        ("by-hand", "unmeasured"),
        ("fails", "behind"),
        ("fails", "missed"),
        ("newsletter", "missed"),
        ("newsletter", "on-track"),
        ("stalls", "behind"),
        ("stalls", "on-track"),
        ("stalls", "reached"),
        ("steady", "reached"),
    ]
    assert sorted(plant.woken) == ["analyst", "cmo", "cto"]


def test_a_script_beside_a_goal_of_its_name_is_no_goal(office):
    write(office, "organisers", ORGANISERS)
    for name in ("organisers.csv", "organisers.sh", "count.sh"):
        office.write(f"company/goals/{name}", "echo 120\n")
    assert report(office, 120)["value"] == 120
    write(office, "newsletter", NEWSLETTER, parent="count")
    assert "parent: " in office.run("check", code=1).out


def test_of_two_files_with_one_id_the_second_is_an_error(office):
    write(office, "organisers", ORGANISERS)
    office.write("company/goals/organisers.markdown", "---\ntarget: 9\nby: 2026-06-30\n---\n")
    assert [goal["path"] for goal in office.json("goal", "list")] == ["company/goals/organisers.md"]
    assert office.json("goal", "show", "organisers")["target"] == 500
    problem = "company/goals/organisers.markdown: "
    (line,) = [line for line in office.run("check", code=1).out.splitlines() if problem in line]
    assert "has the id of company/goals/organisers.md" in line
