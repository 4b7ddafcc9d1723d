"""Moves, who is told, releases, and strict QA."""

import shutil

import pytest

from orgos.features.tasks import workflow
from orgos.features.tasks.qa_objections import objections
from tests import crash
from tests.features.tasks.steps import CLEAN, FLAWED, add, do, ready, refused, show, submitted, told, verdict


def retype(office, key, old, new):
    path = f"company/tasks/{key}.md"
    office.write(path, office.read(path).replace(f"status: {old}", f"status: {new}"))


def test_the_examples_file_says_what_the_default_is(example):
    with example.company.read() as snap:
        written = snap.docs.file(workflow.PATH, workflow.WorkflowFile).need()
    states = {name: state._replace(lines={}) for name, state in written.states.items()}
    assert written._replace(states=states, lines={}) == workflow.WorkflowFile(states=workflow.DEFAULT)


def test_a_company_without_pm_or_qa_passes_check_and_the_founder_stands_in(office):
    office.run("init", office.root / "small")
    office.run("check", "--root", office.root / "small")
    (office.root / "roles/cpo.md").unlink()
    office.run("boot", "cto")
    do(office, "cto", "move", submitted(office), "ci_passed")
    assert told(office) == [("task-new", "founder"), ("task-ci-passed", "founder")]


def test_a_move_wakes_who_is_told_and_consumes_the_signal_before_it(team):
    key = add(team)
    do(team, "cpo", "move", key, "approved", "--assignee", "cto", "--proposal", "spec.md", "--note", "Small.")
    (signal,) = team.signals().values()
    assert (signal["to"], signal["title"]) == (["cto"], "Approved: Feed")
    assert "spec.md" in signal["body"]
    assert "wake: yes" in team.read(signal["path"])


def test_moves_that_the_workflow_lacks_are_refused(team):
    key = add(team)
    assert "It can go to: pending, approved" in refused(team, "cto", "move", key, "ci_passed")
    assert "Did you mean 'approved'" in refused(team, "cto", "move", key, "aproved")
    assert "--pr" in refused(team, "cto", "move", key, "pr_submitted")
    assert "not a pull request" in refused(team, "cto", "move", key, "pr_submitted", "--pr", "soon")
    do(team, "cto", "edit", key, "--pr", "acme/calendar#7")
    assert "only after qa_pass" in refused(team, "cto", "close", key, "--summary", "ok")
    assert "skips QA" in refused(team, "cto", "edit", key, "--pr", "")


def test_a_status_changed_by_hand_is_routed_once_each_time(team):
    key = add(team, "Feed", "--assignee", "cto")
    for old, new in (("new", "Approved"), ("Approved", "pending"), ("pending", "approved")):
        retype(team, key, old, new)
        team.run("tick")
        shutil.rmtree(team.root / ".orgos")
        team.run("tick")
    assert told(team) == [("task-new", "cpo"), ("task-approved", "cto"), ("task-approved", "cto")]


def test_a_move_undone_by_hand_stays_undone(team):
    key = add(team, "Feed", "--assignee", "cto")
    do(team, "cpo", "move", key, "approved")
    retype(team, key, "approved", "new")
    team.run("tick")
    assert show(team, key)["status"] == "new"


@pytest.mark.slow
def test_a_kill_at_any_point_of_a_move_leaves_all_of_it_or_none(team):
    point = 0
    finished = False
    while not finished:
        point += 1
        key = add(team)
        before = len(told(team))
        finished = crash.survives(
            team.root, point, "task", "move", key, "approved", "--assignee", "cto", "--as", "cpo"
        )
        seen = show(team, key)
        team.run("boot", "cmo")
        text = team.read(f"company/tasks/{key}.md")
        moved = seen["status"] == "approved"
        assert ("status: approved" in text, "assignee: cto" in text) == (moved, moved)
        assert told(team)[before:] == [("task-approved", "cto")] * moved
    assert point > 4


def test_a_workflow_of_ones_own(team):
    team.write(
        "protocols/workflow.yaml",
        """
        states:
          Idea: {to: writing, ready: yes}
          writing: {to: in review, acts_as: in_progress}
          In Review: {to: [published], tell: [cmo, growth]}
          published: {acts_as: done}
        """,
    )
    key = add(team)
    assert do(team, "cto", "claim", key)["status"] == "writing"
    do(team, "cto", "move", key, "in-review")
    assert do(team, "cmo", "close", key, "--summary", "Out.")["status"] == "published"
    assert told(team) == [("task-in-review", "cmo", "growth")]


@pytest.mark.parametrize(
    ("written", "said"),
    [
        ("lease: 30\n", "has no unit"),
        ("states:\n  a: {to: b}\n", "unknown state 'b'"),
        ("states: {a: {}}", "finishes"),
    ],
)
def test_a_broken_workflow_suspends_tasks_and_nothing_else(team, written, said):
    key = add(team)
    team.write("protocols/workflow.yaml", written)
    retype(team, key, "new", "approved")
    assert said in team.refused("task", "ready")
    assert said in team.run("check", code=1).out
    team.run("boot", "cto")
    (team.root / "protocols/workflow.yaml").unlink()
    team.run("tick")
    assert (ready(team), len(told(team))) == ([key], 2)


def test_a_release_is_told_once_when_its_last_task_closes(team):
    team.write("protocols/signals.yaml", "types:\n  pipeline-done: {to: cmo}\n")
    a, b, c = (add(team, title, "--release", "v2") for title in "ABC")
    for key in (a, b, add(team, "Chore")):
        do(team, "cto", "close", key, "--summary", "ok")
    assert ("pipeline-done", "cmo") not in told(team)
    do(team, "cpo", "move", c, "cancelled")
    do(team, "cpo", "move", a, "new")
    do(team, "cto", "close", a, "--summary", "again")
    assert told(team).count(("pipeline-done", "cmo")) == 1


def test_a_verdict_needs_a_report_and_a_pass_a_clean_one_from_someone_else(team):
    key = submitted(team)
    do(team, "cto", "move", key, "ci_passed")
    for status in ("qa_pass", "qa_fail"):
        assert "needs a Markdown report" in refused(team, "qa", "move", key, status)
        assert "needs a Markdown report" in verdict(team, key, status, " \n").err
        assert "not a Markdown report" in verdict(team, key, status, CLEAN, "qa.txt").err
    assert "line 2 is a P1 or P2 finding" in verdict(team, key, "qa_pass", FLAWED).err
    assert "impossible" in refused(team, "founder", "move", key, "qa_pass", "--report", "qa.md")
    team.write("qa.md", CLEAN)
    assert "someone else" in refused(team, "cto", "move", key, "qa_pass", "--report", "qa.md")
    assert verdict(team, key, "qa_pass", CLEAN, "../outside.md").code == 0
    assert team.read(show(team, key)["report"]) == CLEAN


def test_a_pass_typed_by_hand_does_not_count_without_a_clean_report(team):
    key = submitted(team)
    do(team, "cto", "move", key, "ci_passed")
    retype(team, key, "ci_passed", "qa_pass")
    assert "does not count" in team.run("check", code=1).out
    assert "only after qa_pass" in refused(team, "cto", "close", key, "--summary", "ok")
    assert verdict(team, key, "qa_pass", CLEAN).code == 0
    assert told(team).count(("task-qa-pass", "cto")) == 1


@pytest.mark.parametrize(
    "line",
    [
        "- P1: loses data",
        "1. **[P2]** the button is dead",
        "### p2 — crash",
        "| Crash | P1 | open |",
        "Severity: P0",
        "## P1\n- loses data",
        "## P2 findings\n### Crash on save",
        "No P1 findings, but one P2.",
        "- P1: none of the events load",
        "- P1: no feed is made",
        "- P2: not fixed",
        "- [ ] P1 crash",
        "- [x] P1 checked, and still there",
        "- P1: un-fixed",
        "Verdict: FAIL",
        "P1: 0, P2: 1",
        "P1：数据丢失",
        "Tests: missing",
        "**Tests:** none",
        "tests_missing: true",
        "Missing tests: the parser",
        "## Missing tests\n- the parser",
        "There are no tests for the parser.",
        "Unit tests are missing.",
        "## Verdict\n\nFAIL\n\nTests: 3 passed",
        "**Final verdict**\n❌ Rejected",
        "| Result | FAILED |",
        "Overall: needs changes",
        "FAIL",
        "Do not merge.",
        "The PR does not include any tests.",
        "It doesn’t have unit tests.",
        "I did not run the tests.",
        "I couldn't run the test suite.",
        "Tests were not run.",
        "The tests haven't been run.",
        "I skipped the tests.",
        "Tests: 3 passed, 9 failed",
        "## Tests\n3 passed, 9 failed",
        "Tests: 3 passed, 2 errors",
        "Tests: passed: 3, failed: 9",
        "Tests: 3/12 passed",
        "Two tests are failing.",
        "The tests do not pass.",
        "10 tests failed",
        "Tests: 0 passed",
    ],
)
def test_what_makes_a_pass_impossible(line):
    assert len(list(objections(f"# QA\nRan the tests.\n{line}\n"))) == 1


@pytest.mark.parametrize(
    "line",
    [
        "- P3: a typo",
        "No P1 or P2 findings.",
        "No P1/P2 issues found.",
        "P1: none. P2: 0",
        "| P1 | 0 |",
        "## P1\nNone.\n## P2\n## P3\n- a typo",
        "- [x] P1: loses data",
        "- P2: dead button (fixed)",
        "The p2p mode and top1 are fine; p10 latency too.",
        "No missing tests.",
        "Missing tests: none",
        "tests_missing: false",
        "No tests failed; 10 tests added.",
        "No test failures.",
        "## Tests\n12 passed",
        "Tests: 12 passed, 0 failed",
        "No P1 or P2 findings. Tests were added.",
        "## Verdict\n\nPASS",
        "Tests: 12/12 passed, 1 xfailed, 2 skipped, 0 errors",
        "Tests: 12 passed, failed: 0",
        "Tests failed: 0",
        "0 tests failed.",
        "None of the tests failed.",
        "I did not see any test failures.",
        "The new test fails without the fix and passes with it.",
        "The 2 failing tests now pass.",
        "It locks after 3 failed logins.",
        "Result: failures are now logged.",
        "## Failed tests\nNone.",
    ],
)
def test_what_does_not(line):
    assert list(objections(f"# QA\nRan the tests.\n{line}\n")) == []


def test_a_report_that_is_silent_on_tests_is_no_pass():
    assert "nothing of tests" in next(objections("Looks good.\n"))


def test_giving_a_task_away_does_not_let_its_author_pass_it(team):
    key = submitted(team)
    do(team, "cto", "edit", key, "--assignee", "cmo")
    do(team, "cto", "move", key, "ci_passed")
    team.write("qa.md", CLEAN)
    assert "someone else" in refused(team, "cto", "move", key, "qa_pass", "--report", "qa.md")
    assert verdict(team, key, "qa_pass", CLEAN).code == 0


@pytest.mark.parametrize("passed", [False, True])
def test_done_typed_by_hand_is_routed_once_and_the_brief_says_if_it_skipped_qa(team, passed):
    team.write("protocols/signals.yaml", "types:\n  pipeline-done: {to: cmo}\n")
    key = submitted(team)
    do(team, "cto", "move", key, "ci_passed")
    if passed:
        verdict(team, key, "qa_pass", CLEAN)
    retype(team, key, "qa_pass" if passed else "ci_passed", "done")
    for _ in range(3):
        assert team.run("brief").out.count("skipped QA") == (not passed)
        team.run("tick")
    assert told(team).count(("pipeline-done", "cmo")) == 1
    (signal,) = team.signals("--for", "cmo").values()
    assert ("skipped QA" in signal["body"]) != passed


def test_a_new_assignee_is_told_in_place_of_the_old(team):
    def waiting():
        team.run("tick")
        return [(signal["type"], *signal["waiting_on"]) for signal in team.signals().values()]

    key = add(team, "Feed", "--assignee", "cto")
    do(team, "cpo", "move", key, "approved")
    for role in ("cmo", "cto", "cmo", "cmo"):
        do(team, "cpo", "edit", key, "--assignee", role)
        assert waiting() == [("task-approved", role)]
    path = f"company/tasks/{key}.md"
    team.write(path, team.read(path).replace("assignee: cmo", "assignee: qa"))
    assert waiting() == waiting() == [("task-approved", "qa")]
    assert [to for _, to in told(team)] == ["cpo", "cto", "cmo", "cto", "cmo", "qa"]


def test_a_proposal_that_is_not_there_is_a_warning(team):
    moved = team.run("task", "move", add(team), "approved", "--proposal", "nosuch.md", "--as", "cpo")
    assert "no file 'nosuch.md'" in moved.err
    assert "no file 'nosuch.md'" in team.run("check").out
    team.write("nosuch.md", "A plan.")
    assert "nosuch.md" not in team.run("check").out


def test_a_move_to_done_needs_a_summary(team):
    assert "needs a note" in refused(team, "cto", "move", add(team), "done")
