"""While the founder is away nothing of theirs turns late or is lost, and the return brings one page."""

import shutil

import pytest

from orgos.core.schedule.dispatch import Result
from tests import crash


def away(office, *arguments):
    return office.act("founder", "away", *arguments)


def queue(office):
    return sorted(item["title"] for item in office.json("review"))


def test_every_role_is_told_until_the_return(office):
    assert office.json("away")["until"] is None
    said = away(office, "10d", "--deputy", "CPO")
    assert (said["until"], said["deputy"]) == ("2026-04-16T09:00:00+00:00", "cpo")
    assert (
        "The founder is away until Thu 16 Apr 09:00. cpo gets their signals" in office.run("boot", "cto").out
    )
    assert "You get their signals" in office.run("boot", "cpo").out
    assert (
        "It goes to cpo"
        in office.run("signal", "send", "--to", "founder", "--title", "Hi", "--as", "cto").err
    )
    office.later(days=10)
    assert "is away" not in office.run("boot", "cto").out


def test_only_the_founder_leaves_and_only_for_a_time_that_makes_sense(office):
    assert "only the founder" in office.act("cto", "away", "3d", code=1)["error"]["message"]
    for arguments, cause in (
        (["10"], "has no unit"),
        (["2026-01-01"], "not in the future"),
        (["3d", "--deputy", "ctoo"], "Did you mean 'cto'"),
        (["--end"], "you are not away"),
    ):
        assert cause in office.refused("away", *arguments, "--as", "founder")
    assert office.events("away.set") == []


def test_the_clock_stops_for_what_waits_on_the_founder(office):
    before = office.send("founder", "Before", "--sla", "2d", "--expires", "3d")
    office.later(days=1)
    away(office, "2", "weeks")
    office.later(days=1)
    during = office.send("founder", "During", "--sla", "4h", "--expires", "1d")
    shared = office.send("founder,cto", "Shared", "--sla", "4h", "--expires", "1d")
    office.later(days=8)
    assert [signal["title"] for signal in office.json("brief")["overdue"]] == ["Shared"]
    away(office, "--end")  # on the 16th, five days early
    signals = office.signals()
    assert (signals[before]["due"], signals[before]["expires"]) == (
        "2026-04-17T09:00:00+00:00",
        "2026-04-18T09:00:00+00:00",
    )
    assert signals[during]["due"] == "2026-04-16T13:00:00+00:00"
    assert signals[shared]["expires"] == "2026-04-17T09:00:00+00:00"


@pytest.mark.parametrize("met", ["2026-04-10T09:00", "2026-04-16T10:00"])
def test_a_file_that_is_first_met_after_its_expiry_still_waits(office, met):
    away(office, "10d")
    office.write(
        "signals/press.md", "To: founder\nCreated: 2026-04-07 09:00\nExpires: 1d\n\nA reporter asks\n"
    )
    office.write("signals/stale.md", "To: founder\nCreated: 2026-04-01 09:00\nExpires: 1d\n\nOver before\n")
    office.write("signals/other.md", "To: cto\nCreated: 2026-04-07 09:00\nExpires: 1d\n\nNot theirs\n")
    office.at(met)
    office.run("boot", "cpo")
    assert office.signals()["press"]["expires"] == "2026-04-17T09:00:00+00:00"
    assert sorted(event["signal"] for event in office.events("signal.expired")) == ["other", "stale"]


def test_a_deputy_gets_signals_and_no_verdict_and_what_it_leaves_comes_back(office):
    left = office.send("founder", "Left alone", "--expires", "2d")
    away(office, "10d", "--deputy", "cpo")
    handled = office.act("cto", "signal", "send", "--to", "founder", "--title", "Handled")["id"]
    passed_back = office.send("founder", "Passed back")
    office.act("cpo", "signal", "send", "--to", "founder", "--title", "The deputy's own")
    office.act("cto", "decision", "ask", "Raise prices", "--door", "one-way", "--why", "Costs")
    assert set(office.signals("--for", "cpo")) == {left, handled, passed_back}
    decision = office.json("brief")["decisions"][0]["id"]
    office.act("cpo", "decision", "approve", decision, code=1)
    office.act("cpo", "signal", "done", handled, "--note", "I chose the blue one.")
    office.act("cpo", "signal", "forward", passed_back, "--to", "founder")
    assert queue(office) == ["Passed back", "Raise prices", "The deputy's own"]

    office.later(days=10, hours=1)
    page = away(office, "--end")["text"]
    assert "## Handled by your deputy\n- **Handled** (cpo): done. I chose the blue one.\n\n" in page
    assert queue(office) == ["Left alone", "Passed back", "Raise prices", "The deputy's own"]
    assert office.json("brief")["overdue"] == []
    assert len(office.events("away.ended")) == 1


def test_another_deputy_takes_over_what_the_first_has_left(office):
    signal = office.send("founder")
    away(office, "10d", "--deputy", "cpo")
    away(office, "12d", "--deputy", "cto")
    assert office.signals()[signal]["waiting_on"] == ["cto"]
    away(office, "12d")
    assert office.signals()[signal]["waiting_on"] == ["founder"]


def test_the_return_by_date_saves_one_page_to_which_the_brief_points(plant):
    away(plant, "2d")
    plant.ticks(4, days=1)
    assert [event["path"] for event in plant.events("brief.saved")] == ["company/briefs/2026-04-08-period.md"]
    plant.at("2026-04-09T08:00")
    assert "`orgos brief --since 2026-04-06T09:00`" in plant.run("brief").out
    plant.later(days=2)
    assert "Welcome back" not in plant.run("brief").out


@pytest.mark.slow
@pytest.mark.parametrize("command", [("5d", "--deputy", "cto"), ("--end",)])
def test_a_kill_at_any_point_loses_no_signal_and_moves_no_clock_twice(office, tmp_path, command):
    signal = office.send("founder", "Waits", "--sla", "1d", "--expires", "2d")
    away(office, "10d", "--deputy", "cpo")
    office.later(days=3)
    clean = shutil.copytree(office.root, tmp_path / "clean")
    point = 0
    finished = False
    while not finished:
        point += 1
        shutil.rmtree(office.root)
        shutil.copytree(clean, office.root)
        finished = crash.survives(office.root, point, "away", *command, "--as", "founder")
        office.run("away", "--end", "--as", "founder")
        shown = office.signals()[signal]
        assert (shown["waiting_on"], shown["due"]) == (["founder"], "2026-04-10T09:00:00+00:00")
        assert len(office.events("away.ended")) == 1
    assert point > 3


@pytest.mark.slow
def test_fourteen_days_away_with_thirty_one_roles(plant):
    for number in range(26):
        plant.header(f"staff/role-{number}")
    roles = [role["id"] for role in plant.json("role", "list")]
    assert len(roles) == 31
    plant.jobs(
        'brief: {cron: "0 8 * * *", do: brief}',
        'staff: {cron: "0 9 * * 1", department: staff, prompt: Work.}',
        'release: {cron: "0 9 * * *", role: cto, prompt: Release., emits: pipeline-done}',
        'launches: {cron: "0 9 * * *", role: cmo}',
        'backup: {cron: "0 9 * * *", command: ["false"]}',
    )
    plant.write("protocols/signals.yaml", "types:\n  pipeline-done: {to: cmo}\n")
    for number in range(5):
        plant.write(f"company/goals/goal-{number}.md", "---\ntarget: 500\nby: 2026-12-01\nowner: cmo\n---\n")

    def work(run):
        plant.consume(run, most=1)
        return Result("ok", cost_usd=0.5)

    plant.work = work
    away(plant, "14d", "--deputy", "cpo")
    sent = []
    for day in range(14):
        for role in roles[day::7]:
            title = f"{role} asks on day {day}"
            plant.act(
                role, "signal", "send", "--to", "founder", "--title", title, "--sla", "4h", "--expires", "2d"
            )
            plant.act(role, "decision", "ask", f"May {title}?", "--door", "one-way", "--why", "It is final.")
            sent += [title, f"May {title}?"]
        for number in range(5):
            plant.act("founder", "goal", "report", f"goal-{number}", day * number)
        if day % 5 == 0:
            plant.run("run", "cpo")
        plant.ticks(days=1)
    plant.ticks()

    page = plant.read("company/briefs/2026-04-20-period.md")
    assert len(page.splitlines()) <= 60
    for heading in (
        "Needs you",
        "Goals",
        "Shipped",
        "Handled by your deputy",
        "Failed and missed runs",
        "Spend",
    ):
        assert f"## {heading}\n" in page
    assert all(f"**goal-{number}** (cmo)" in page for number in range(5))
    handled = [signal["title"] for signal in plant.signals("--all").values() if signal["state"] == "done"]
    assert len(set(handled) & set(sent)) == 3
    assert set(sent) - set(handled) <= set(queue(plant))
    brief = plant.json("brief")
    assert brief["expired_unhandled"] == []
    assert [signal for signal in brief["overdue"] if "founder" in signal["waiting_on"]] == []
