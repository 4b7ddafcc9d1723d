"""Jobs, slots and runs."""

import shutil
import subprocess
from datetime import datetime
from itertools import islice, takewhile
from zoneinfo import ZoneInfo

import pytest
from cronsim import CronSim

from orgos.core.schedule import cron

CONSUME = """
    open("launched", "a").write(role + "\\n")
    for signal in orgos("signal", "list", "--for", role):
        orgos("signal", "done", signal["id"])
    print("OUTPUT of", role)
"""


def schedule(office, *lines):
    office.write("protocols/schedules.yaml", "jobs:\n" + "".join(f"  {line}\n" for line in lines))


def outcomes(office, key="role"):
    return [(run[key], run["outcome"]) for run in office.json("runs")]


def test_with_no_schedule_the_brief_and_the_board_are_the_jobs(office):
    for time in ("2026-04-06T09:00", "2026-04-06T23:00", "2026-04-07T08:00"):
        office.at(time)
        office.run("tick")
    assert outcomes(office, "job") == [("nightly-board", "ok"), ("morning-brief", "ok")]
    assert "morning brief" in office.read("company/briefs/2026-04-07-morning.md")
    assert "orgos:pending" in office.read("company/COMPANY-STATE.md")


def test_a_department_runs_lead_first_and_tests_for_work_before_each(office):
    office.agent(CONSUME)
    schedule(office, "growth: {cron: 0 9 * * *, department: growth}")
    office.send("growth")
    office.run("tick")
    assert outcomes(office) == [("growth-lead", "ok"), ("analyst", "skipped")]
    assert (office.read("launched"), office.signals()) == ("growth-lead\n", {})


def test_a_runner_gets_the_boot_its_environment_and_its_workdir(office):
    office.write("roles/cto.md", "---\nworkdir: code\n---\nYou build it.")
    office.write(
        "code/agent.py",
        "import os, sys; print(sys.stdin.read(), os.getcwd(), [v for k, v in os.environ.items() if 'ORGOS_R' in k])",
    )
    office.agent("")
    run = office.json("run", "cto", "--prompt", "DO THIS")
    assert all(
        words in run["output"]
        for words in ("DO THIS", f"{office.root}/code", f"'{office.root}'", "'cto'", run["id"])
    )
    assert "You build it" in office.run("runs", "show", run["id"]).out
    assert (run["tokens"], run["cost_usd"], run["context_fill"]) == (None, None, None)


@pytest.mark.parametrize(
    ("script", "outcome"), [(CONSUME, "ok"), ("sys.exit(3)", "failed"), ("time.sleep(600)", "timeout")]
)
def test_emits_fires_only_when_the_job_is_ok(office, script, outcome):
    office.agent(script)
    timeout = "1s" if outcome == "timeout" else "5m"
    schedule(
        office,
        f"release: {{cron: 0 9 * * *, role: cto, prompt: Go., emits: pipeline-done, timeout: {timeout}}}",
    )
    office.write("protocols/signals.yaml", "types:\n  pipeline-done: {to: [cmo, growth]}\n")
    office.run("tick")
    office.run("tick")
    assert outcomes(office) == [("cto", outcome)]
    emitted = [
        (s["to"], "OUTPUT of cto" in s["body"])
        for s in office.signals().values()
        if s["type"] == "pipeline-done"
    ]
    assert emitted == [(["cmo", "growth"], True)] * (outcome == "ok")


@pytest.mark.parametrize("failing", ["growth-lead", "analyst", "nobody"])
def test_a_department_emits_only_if_none_of_its_roles_failed(office, failing):
    office.agent(f"sys.exit(role == {failing!r})")
    schedule(office, "growth: {cron: 0 9 * * *, department: growth, prompt: Go., emits: pipeline-done}")
    office.write("protocols/signals.yaml", "types:\n  pipeline-done: {to: cmo}\n")
    office.run("tick")
    assert outcomes(office) == [
        (role, "failed" if role == failing else "ok") for role in ("growth-lead", "analyst")
    ]
    emitted = [signal for signal in office.signals().values() if signal["type"] == "pipeline-done"]
    assert len(emitted) == (failing == "nobody")


def test_a_run_that_cannot_start_fails_with_the_remedy(office):
    assert "runners:" in office.refused("run", "cto")
    office.append("company/company.yaml", "runners: {default: {command: [no-such-program]}}\n")
    assert "cannot start no-such-program" in office.refused("run", "cto")


def test_a_script_that_is_not_executable_gets_its_own_remedy(office):
    office.write("agent.sh", "#!/bin/sh\n")
    office.append("company/company.yaml", "runners: {default: {command: [./agent.sh]}}\n")
    assert "Permission denied. Make it executable" in office.refused("run", "cto")


def test_after_downtime_the_newest_slot_runs_and_the_rest_are_missed(office):
    schedule(office, "j: {cron: 0 10 * * *, command: ['true']}")
    office.run("tick")
    office.later(days=3, hours=2)
    office.run("tick")
    assert outcomes(office, "slot") == [
        (f"2026-04-0{day}T10:00:00+00:00", "missed" if day < 9 else "ok") for day in (6, 7, 8, 9)
    ]
    assert "missed 3 slots" in office.run("brief").out


def test_a_changed_or_resumed_job_owes_nothing_from_before(office):
    for line in ("cron: 0 20 * * *", "cron: 0 7 * * *", "cron: 0 7 * * *, paused: yes", "cron: 0 7 * * *"):
        schedule(office, f"j: {{{line}, command: ['true']}}")
        office.run("tick")
        office.later(days=2)
    assert office.json("runs") == []


def test_a_broken_job_suspends_itself_alone_and_catches_up_when_mended(office):
    jobs = ["a: {cron: 0 10 * * *, command: ['true']}", "b: {cron: 0 10 * * *, command: ['true']}"]
    schedule(office, *jobs)
    office.run("tick")
    office.later(hours=1)
    schedule(office, jobs[0], jobs[1].replace("10", "25"))
    office.run("tick")
    assert outcomes(office, "job") == [("a", "ok")]
    assert "schedules.yaml:3" in office.run("brief").out
    schedule(office, *jobs)
    office.run("tick")
    assert outcomes(office, "job") == [("a", "ok"), ("b", "ok")]


@pytest.mark.parametrize("path", ["protocols/schedules.yaml", "company/company.yaml"])
def test_a_file_that_cannot_be_read_never_falls_back_to_the_default_jobs(office, path):
    office.write(path, "jobs: {\ntimezone: {\n")
    office.at("2026-04-06T08:00")
    office.run("tick")
    assert office.json("runs") == []


def test_ticks_at_once_run_a_slot_once(office):
    schedule(office, "j: {cron: 0 9 * * *, command: [sh, -c, 'echo ran >> count; sleep 0.5']}")
    ticks = [office.spawn("tick") for _ in range(6)]
    assert [(tick.communicate()[1], tick.returncode) for tick in ticks] == [("", 0)] * 6
    assert (office.read("count"), outcomes(office, "job")) == ("ran\n", [("j", "ok")])


def test_a_tick_dated_in_the_future_does_not_advance_the_schedule(office):
    schedule(office, "j: {cron: 0 10 * * *, command: [sh, -c, 'echo ran >> count']}")
    for time in ("2026-04-06T09:00", "2026-05-01T10:00", "2026-04-06T10:00", "2026-04-06T10:01"):
        office.at(time)
        office.run("tick")
    assert office.read("count") == "ran\n" * 2


def test_after_git_rewinds_the_journal_a_slot_does_not_run_again(office):
    schedule(office, "j: {cron: 0 10 * * *, command: [sh, -c, 'echo ran >> .git/count']}")
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    office.run("tick")
    for command in (["init"], ["add", "."], ["commit", "-m", "x"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    office.later(hours=1)
    office.run("tick")
    subprocess.run([*git, "stash"], check=True, capture_output=True)
    assert "rewound" in office.run("brief").out
    office.run("tick")
    assert (office.read(".git/count"), "rewound" in office.run("brief").out) == ("ran\n", True)
    office.later(days=1)
    office.run("tick")
    assert office.read(".git/count") == "ran\n" * 2


def test_deleting_the_private_folder_loses_no_run_and_repeats_none(office):
    schedule(office, "j: {cron: 0 9 * * *, command: ['true']}")
    office.run("tick")
    shutil.rmtree(office.root / ".orgos")
    office.run("tick")
    assert outcomes(office, "job") == [("j", "ok")]


@pytest.mark.parametrize(
    "expression", ["0 8 * * *", "30 1 * * *", "30 2 * * *", "*/20 * * * *", "15 1,2,3 * * 0"]
)
@pytest.mark.parametrize(
    ("zone", "day"),
    [
        ("America/New_York", "03-07"),
        ("America/New_York", "10-31"),
        ("Europe/Berlin", "10-24"),
        ("Australia/Lord_Howe", "04-04"),
    ],
)
def test_slots_across_a_change_of_the_clocks_agree_with_another_cron(expression, zone, day):
    start = datetime.fromisoformat(f"2026-{day}").replace(tzinfo=ZoneInfo(zone))
    end = start.timestamp() + 3 * 86400
    ours = list(takewhile(end.__gt__, cron.after(expression, start.tzinfo, start.timestamp())))
    assert ours == [moment.timestamp() for moment in islice(CronSim(expression, start), len(ours))]
    assert [next(cron.after(expression, start.tzinfo, slot)) for slot in ours[:-1]] == ours[1:]
    assert [cron.latest(expression, start.tzinfo, slot + 600) for slot in ours] == ours


@pytest.mark.parametrize(
    "expression", ["0 8 * * * *", "R 8 * * *", "*/90 * * * *", "0 8 31 2 *", "daily", "0 25 * * *"]
)
def test_cron_expressions_that_would_mislead_are_refused(expression):
    with pytest.raises(ValueError, match="five fields"):
        cron.parse(expression)


def test_a_range_with_equal_ends_means_that_value():
    assert cron.parse("0 8 * * 1-1") == "0 8 * * 1"


@pytest.mark.parametrize(("minutes", "runs"), [(1, [("j", "ok")]), (120, [])])
def test_a_job_that_is_missing_for_a_moment_keeps_its_slot(office, minutes, runs):
    job = "j: {cron: 0 10 * * *, command: ['true']}"
    for line, later in ((job, 60), ("# half saved", minutes), (job, 0)):
        schedule(office, line)
        office.run("tick")
        office.later(minutes=later)
    assert outcomes(office, "job") == runs


def test_an_entry_that_lacks_its_indent_is_named(office):
    schedule(office, "a: {cron: 0 8 * * *, do: brief}\nb: {cron: 0 9 * * *, role: cto}")
    office.write("protocols/signals.yaml", "types:\n  a: {to: cto}\nb: {to: cmo}\n")
    office.append("company/company.yaml", "runners:\ndefault: {kind: claude}\n")
    said = office.run("check").out
    assert all(f"Indent it under '{home}:'" in said for home in ("jobs", "types", "runners"))


def test_check_says_which_days_a_step_and_a_weekday_mean(office):
    schedule(office, "odd: {cron: 0 9 */2 * 1, do: brief}", "plain: {cron: 0 9 */2 * *, do: brief}")
    said = office.run("check").out
    assert "odd: runs only on days that match both" in said
    assert "plain" not in said
    assert {row["job"]: row["next"][:10] for row in office.json("schedule")}["odd"] == "2026-04-13"
    schedule(office, "j: {cron: '0 9 * * 1#1,1#3', do: brief}")
    assert office.json("schedule")[0]["next"][:10] == "2026-04-20"


@pytest.mark.parametrize("words", [("signal", "send", "--to", "cto", "--title", "Hi"), ("tell", "cto", "Hi")])
def test_a_sender_is_told_when_no_scheduler_is_running(plant, words):
    def said():
        return "".join(plant.run(*words, "--as", "founder")[1:])

    plant.jobs("daily: {cron: 0 15 * * *, role: cto}")
    assert "no scheduler is running. Start one" in said()
    plant.run("tick")
    assert "scheduler" not in said()
    plant.later(days=3)
    assert "no scheduler is running (last tick 3d ago)" in said()
