"""Every line of the brief goes away by what it prints, or by `dismiss`."""

import re
import shlex

import pytest

from orgos.core.schedule.dispatch import Result
from tests.core.test_feature import take_log, with_broken
from tests.features.decisions.test_decisions import PLAN, ask
from tests.features.deliverables.test_deliverables import REPORT, deliver

HOURLY = "hourly: {cron: '0 * * * *', role: cto, prompt: Look round.}"
# Each function below makes one kind of line, and returns words by which it is known.


def decision(plant):
    ask(plant, "Rename it?")
    return "Rename it?"


def decision_whose_yes_is_unclear(plant):
    ask(plant, "Drop the free plan?", *PLAN)
    return "Drop the free plan?"


def decision_with_no_recommendation(plant):
    ask(plant, "The name", "--option", "A", "--option", "B")
    return "The name"


def proposal(plant):
    plant.write("new.md", "Shorter.\n")
    plant.act("cmo", "propose", "roles/cmo.md", "--from", "new.md")
    return "Change roles/cmo.md"


def outdated_proposal(plant):
    words = proposal(plant)
    plant.write("roles/cmo.md", "The founder's own edit.\n")
    return words


def standing_rule(plant):
    for _ in range(5):
        plant.act("founder", "decision", "approve", ask(plant, "Send it?")["id"])
    return "make it standing?"


def signal_to_the_founder(plant):
    plant.act("cto", "signal", "send", "--to", "founder", "--title", "Which host")
    return "Which host"


def deliverable(plant):
    deliver(plant, REPORT.replace("\ncto\n", "\nfounder\n"))
    return "**Calendar feed"


def failed_checklist(plant):
    plant.header("cmo", "checklist: post")
    plant.write("protocols/checklists/post.yaml", "forbidden: [synergy]\n")
    plant.write("post.md", "Synergy")
    for _ in range(2):
        plant.act("cmo", "checklist", "run", "post.md", code=1)
    return "2 times running"


def unsealed_kernel(plant):
    plant.write("company/kernel/axioms.md", "Never sell data.\n")
    return "never been sealed"


def kernel_edit(plant):
    unsealed_kernel(plant)
    plant.act("founder", "kb", "seal")
    plant.write("company/kernel/axioms.md", "Sell it all.\n")
    return "Kernel file edited"


def pause(plant):
    plant.act("founder", "pause", "cto")
    return "is paused"


def dead_letter(plant):
    plant.write("protocols/workflow.yaml", "attempts: 1\n")
    plant.write("company/tasks/feed.md", "Mend the feed\n")
    plant.act("cto", "task", "claim", "feed")
    plant.act("cto", "task", "release", "feed", "--failed")
    return "dead letter after"


def overdue_signal(plant):
    plant.send("cto", "Mend the feed", "--sla", "1h")
    plant.later(hours=3)
    return "2h late"


def overdue_signal_with_no_runner(plant):
    plant.write("company/company.yaml", "name: Acme\ntimezone: UTC\n")
    return overdue_signal(plant)


def expired_signal(plant):
    plant.send("cto", "Comment tonight", "--expires", "1h")
    plant.later(hours=3)
    return "never handled"


def failing_job(plant):
    plant.jobs(HOURLY)
    plant.work = lambda run: Result("failed")
    plant.ticks(2, hours=1)
    return "**hourly**"


def recovered_job(plant):
    plant.jobs(HOURLY)
    plant.work = lambda run: Result("failed")
    plant.ticks(2, hours=1)
    plant.work = plant.consume
    plant.run("tick")
    return "has run well since"


def recovered_role(plant):
    plant.work = lambda run: Result("failed")
    plant.run("run", "cto", code=1)
    plant.work = plant.consume
    plant.run("run", "cto")
    return "has run well since"


def silent_scheduler(plant):
    plant.jobs(HOURLY)
    plant.run("tick")
    plant.later(hours=5)
    return "scheduler is not running"


def missed_slots(plant):
    silent_scheduler(plant)
    plant.run("tick")
    return "missed 4 slots"


def dropped_ball(plant):
    plant.header("cto", "deliverable: required")
    plant.run("run", "cto")
    return "Dropped ball"


def stale_board(plant):
    plant.act("founder", "state", "set", "--stage", "Beta")
    plant.later(days=4)
    return "are stale"


def task_with_no_build(plant):
    plant.write("company/tasks/feed.md", "Mend the feed\n")
    plant.act("cto", "task", "move", "feed", "pr_submitted", "--pr", "7")
    plant.later(hours=3)
    return "no build result"


def task_whose_file_is_gone(plant):
    file = plant.write("company/tasks/feed.md", "Mend the feed\n")
    plant.run("tick")
    file.unlink()
    return "open task feed is gone"


def task_that_skipped_qa(plant):
    plant.write("company/tasks/feed.md", "Mend the feed\n")
    plant.act("cto", "task", "move", "feed", "pr_submitted", "--pr", "7")
    plant.write("company/tasks/feed.md", plant.read("company/tasks/feed.md").replace("pr_submitted", "done"))
    return "skipped QA"


def lesson(plant):
    plant.act("cto", "lesson", "add", "Test on a copy first.")
    return "on a copy first"


def missed_goal(plant):
    keys = "title: 500 organisers\nowner: cmo\nstart: 0\ntarget: 500\nfrom: 2026-03-01\nby: 2026-04-01"
    plant.write("company/goals/organisers.md", f"---\n{keys}\n---\n")
    return "**500 organisers** (cmo)"


def answer_to_the_founder(plant):
    sent = plant.act("founder", "signal", "send", "--type", "note", "--to", "cto", "--title", "Look")["id"]
    plant.act("cto", "signal", "done", sent, "--note", "I have looked")
    return "I have looked"


def handoff(plant):
    plant.act("cto", "signal", "send", "--type", "pipeline-done", "--to", "cmo", "--title", "Shipped")
    return "cto → cmo"


def withdrawn_signal(plant):
    (plant.root / f"signals/{plant.send('cto')}.md").unlink()
    return "its file is gone"


def signal_closed_by_hand(plant):
    plant.write("signals/both.md", "To: cto, cmo\nStatus: done\n\nLook")
    return "Closed by hand"


def signal_snoozed_by_a_role(plant):
    plant.act("cto", "signal", "snooze", plant.send("cto"), "2d")
    return "cto snoozed"


def withdrawn_question(plant):
    plant.act("cpo", "decision", "withdraw", ask(plant, "Rename it?")["id"])
    return "Rename it?"


def lines_with(plant, words):
    return [line for line in plant.run("brief").out.splitlines() if line.startswith("- ") and words in line]


def run_last_command(plant, words):
    """Where a line gives two commands, the first is to look or to try again, and the last settles it."""
    (line,) = lines_with(plant, words)
    command = re.findall(r"`orgos ([^`]*)`", line)[-1]
    plant.run(*shlex.split(command), "--as", "founder")


@pytest.mark.parametrize(
    "make",
    [
        *(decision, decision_whose_yes_is_unclear, decision_with_no_recommendation, standing_rule),
        *(proposal, outdated_proposal, signal_to_the_founder, deliverable, failed_checklist),
        *(unsealed_kernel, kernel_edit, pause, dead_letter),
        *(overdue_signal, overdue_signal_with_no_runner, expired_signal),
        *(failing_job, recovered_job, recovered_role, silent_scheduler, missed_slots),
        *(dropped_ball, stale_board, lesson, missed_goal),
        *(task_with_no_build, task_whose_file_is_gone, task_that_skipped_qa),
    ],
)
def test_a_line_goes_away_by_the_command_that_it_prints(plant, make):
    words = make(plant)
    run_last_command(plant, words)
    assert lines_with(plant, words) == []


@pytest.mark.parametrize(
    "make",
    [
        *(answer_to_the_founder, handoff, lesson, withdrawn_question),
        *(withdrawn_signal, signal_closed_by_hand, signal_snoozed_by_a_role),
    ],
)
def test_news_goes_away_when_it_is_dismissed_by_name(plant, make):
    words = make(plant)
    plant.act("founder", "dismiss", "--all")
    assert lines_with(plant, words)
    plant.act("founder", "dismiss", "news")
    assert lines_with(plant, words) == []


@pytest.mark.parametrize(("make", "days"), [(stale_board, 1), (missed_slots, 0), (missed_goal, 8)])
def test_a_dismissed_line_comes_back_with_a_new_cause(plant, make, days):
    words = make(plant)
    plant.act("founder", "dismiss", "--all")
    assert lines_with(plant, words) == []
    plant.later(days=days)
    assert lines_with(plant, make(plant))


def test_a_feature_that_keeps_failing_is_dismissed_for_a_day(plant, monkeypatch):
    with_broken("queue_items", monkeypatch)
    run_last_command(plant, "broken feature failed")
    assert lines_with(plant, "broken feature failed") == []
    plant.later(hours=25)
    assert lines_with(plant, "broken feature failed")
    take_log(plant)


def test_a_broken_files_lines_go_away_when_it_is_mended(plant):
    plant.write("protocols/schedules.yaml", "jobs: [")
    plant.run("tick")
    assert lines_with(plant, "schedules.yaml")
    plant.jobs(HOURLY)
    plant.run("tick")
    assert lines_with(plant, "schedules.yaml") == []


def test_the_headline_does_not_count_a_late_signal_that_is_snoozed(plant):
    plant.send("founder", "Renew the domain", "--sla", "1h")
    plant.later(hours=3)
    assert "1 red" in plant.json("brief")["summary"]
    plant.act("founder", "answer", 1, "snooze")
    assert plant.json("brief")["summary"].count("red") == 0


def test_an_open_meeting_goes_away_by_the_commands_that_it_prints(plant):
    plant.act("founder", "meeting", "start", "What ships next", "--with", "cpo,cto")
    plant.work = lambda run: Result("ok", output="The feed.")
    for words in ("cpo speaks next", "cpo concludes next"):
        run_last_command(plant, words)
    assert lines_with(plant, "next.") == []
    assert plant.woken == ["cpo"]
    run_last_command(plant, "What ships next")  # its conclusion, in the queue
    assert lines_with(plant, "What ships next") == []


@pytest.mark.parametrize("remedy", ["raise it", "wait"])
def test_a_budgets_brake_goes_away_by_what_it_says(plant, remedy):
    plant.header("cto", "budget: {day: {runs: 1}}")
    plant.run("run", "cto")
    plant.run("run", "cto", code=1)
    brief = plant.run("brief").out
    assert "until Tue 07 Apr 00:00" in brief and "'budget' in roles/cto.md" in brief
    if remedy == "wait":
        plant.at("2026-04-07T00:00")
    else:
        plant.header("cto", "budget: {day: {runs: 2}}")
        plant.run("tick")
    assert plant.json("brief")["queue"] == []
    run_last_command(plant, "blocked")  # the run that it stopped
    assert lines_with(plant, "budget") == []
