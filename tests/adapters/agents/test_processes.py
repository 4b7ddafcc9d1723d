"""Timeouts, process groups, logs, `expects` and worktrees."""

import os
import subprocess

import pytest

from orgos.core.runner import logs, output
from orgos.files import lock
from tests.adapters.agents.contract import holding, until


def test_stopping_sends_sigint_first_and_ends_children_in_other_groups(office):
    held = office.root / "held"
    child = f"trap '' INT TERM; exec {holding(held)}"
    office.agent(f"""
        subprocess.Popen({child!r}, shell=True, start_new_session=True)
        try:
            time.sleep(600)
        except KeyboardInterrupt:
            open(os.environ["ORGOS_USAGE"], "w").write('{{"tokens": 7}}')
    """)
    with office.spawn("run", "cto") as scheduler:
        until(lambda: lock.is_held(held))
        scheduler.terminate()
    until(lambda: not lock.is_held(held), seconds=30)
    assert [(run["outcome"], run["tokens"]) for run in office.json("runs")] == [("interrupted", 7)]


def test_a_timeout_is_its_own_outcome(office):
    office.write("roles/cto.md", "---\ntimeout: 1s\n---\nYou build it.\n")
    office.agent("time.sleep(600)")
    assert office.json("run", "cto", code=1)["outcome"] == "timeout"


def test_a_log_keeps_the_start_and_the_end_of_a_flood(office):
    office.agent("print('first'); print('x' * 5_000_000); print('last')")
    log = office.json("runs", "show", office.json("run", "cto")["id"])["log"]
    assert log.startswith("first")
    assert log.rstrip().endswith("last")
    assert len(log) < output.LOG_LIMIT + 100


def test_the_oldest_logs_go_and_their_runs_stay(office, monkeypatch):
    monkeypatch.setattr(logs, "KEPT_RUNS", 2)
    office.agent("print('hello')")
    for age in range(3):
        os.utime(office.root / ".orgos/runs" / office.json("run", "cto")["id"], (age, age))
    shown = [office.json("runs", "show", run["id"]) for run in office.json("runs")]
    assert [(run["log"], run["output"]) for run in shown] == [(None, "hello"), *[("hello\n", "hello")] * 2]


def test_a_printed_key_reaches_no_file(office, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "sk-" + "not-a-real-key")
    office.agent("print(os.environ['ACME_API_KEY']); sys.exit(os.environ['ACME_API_KEY'])")
    assert office.json("run", "cto", code=1)["reason"] == "exit 1: [ACME_API_KEY]"
    assert not [it for it in office.root.rglob("*") if it.is_file() and b"not-a-real-key" in it.read_bytes()]


def slot(office, job):
    office.write("protocols/schedules.yaml", f"jobs:\n  daily: {{cron: '1 9 * * *', {job}}}\n")
    office.run("tick")
    office.later(minutes=1)
    office.run("tick")
    return office.events("slot.ended")[-1]


@pytest.mark.parametrize(
    ("expects", "work", "reason"),
    [
        ("out/new.md", "open('out/new.md', 'w')", None),
        ("out/old.md", "open('out/old.md', 'a').write('more')", None),
        ("{File: 'out/*.md'}", "open('out/new.md', 'w')", None),
        ("out/old.md", "", "was not written in this run"),
        ("[out/new.md, out/other.md]", "open('out/new.md', 'w')", "out/other.md, which does not exist"),
        ("{command: [test, -f, out/new.md]}", "open('out/new.md', 'w')", None),
        ("{command: test -f out/new.md}", "", "`test -f out/new.md` to pass: exit 1"),
        ("{comand: 'true'}", "", "'expects' cannot be read"),
    ],
)
def test_a_run_without_its_evidence_has_failed(office, expects, work, reason):
    office.write("out/old.md", "old")
    office.agent(work)
    ended = slot(office, f"role: cto, prompt: Report., expects: {expects}")
    assert ended["outcome"] == ("failed" if reason else "ok")
    assert (reason or "") in ended.get("reason", "")


def test_a_command_job_is_held_to_its_evidence_too(office):
    assert slot(office, "command: ['true'], expects: backup.tar")["outcome"] == "failed"


@pytest.mark.parametrize(
    ("writer", "outcome"), [("growth-lead", "ok"), ("analyst", "ok"), ("nobody", "failed")]
)
def test_any_role_of_a_department_may_give_the_evidence(office, writer, outcome):
    office.agent(f"role == {writer!r} and open('report.md', 'w')")
    assert slot(office, "department: growth, prompt: Report., expects: report.md")["outcome"] == outcome


def git(folder, *arguments):
    argv = ["git", "-C", folder, "-c", "user.name=t", "-c", "user.email=t@example.com", *arguments]
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout


@pytest.fixture
def isolated(office):
    """Run a shell line as a role with a worktree of `app`. Gives the run's data."""
    office.write("../app/src/main.py", "print()\n")
    for step in (["init"], ["add", "."], ["commit", "-m", "Start"]):
        git(office.root.parent / "app", *step)
    office.write("roles/cto.md", "---\nworkdir: ../app/src\nisolation: worktree\n---\nYou build it.\n")
    office.append(
        "company/company.yaml", "runners:\n  default: {command: [sh, -c, '. $ORGOS_ROOT/work.sh']}\n"
    )

    def run(line):
        office.write("work.sh", line.replace("git ", "git -c user.name=t -c user.email=t@example.com "))
        office.run("run", "cto")
        assert (office.read("../app/src/main.py"), git(office.root.parent / "app", "status", "-s")) == (
            "print()\n",
            "",
        )
        return office.events("run.ended")[-1]["data"]

    return run


def test_an_unused_worktree_leaves_nothing(office, isolated):
    assert "branch" not in isolated("test -f main.py")
    assert len(git(office.root.parent / "app", "branch").splitlines()) == 1


def test_commits_stay_on_the_runs_branch(office, isolated):
    data = isolated("echo new > main.py && git commit -qam Change")
    assert git(office.root.parent / "app", "show", f"{data['branch']}:src/main.py") == "new\n"
    assert "worktree" not in data


@pytest.mark.parametrize("then", ["", "&& git checkout -q --detach && git commit -qam Change"])
def test_work_on_no_branch_keeps_the_worktree_and_is_in_the_brief(office, isolated, then):
    path = isolated(f"echo new > main.py {then}")["worktree"]
    assert office.read(f"{path}/src/main.py") == "new\n"
    assert "left its worktree" in office.run("brief").out


def test_isolation_outside_git_is_refused(office):
    office.write("roles/cto.md", "---\nisolation: worktree\n---\nYou build it.\n")
    office.agent("")
    assert "needs a git repository" in office.json("run", "cto", code=1)["reason"]
