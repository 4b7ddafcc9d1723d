"""Code without GitHub: a real repository, a shell script for each role, and a real check."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from orgos.files import lock
from tests import crash
from tests.adapters.agents.contract import holding, until
from tests.features.tasks.steps import CLEAN, FLAWED, add, do, refused, show, told, verdict

CHECK = "sh -c 'cat feed.txt; test ! -e litter && ! grep -q bug feed.txt'"


class Shop:
    """A company whose cto works in the repository `app`, and the task Feed."""

    def __init__(self, team):
        self.team = team
        self.app = team.root.parent / "app"
        team.write("../app/feed.txt", "empty\n")
        self.git("init -q -b main", "add .", "commit -qm Start")
        team.write("roles/cto.md", "---\nworkdir: ../app\nisolation: worktree\nwake: never\n---\nBuild.\n")
        team.write("roles/qa.md", "---\nwake: never\n---\nTry it.\n")
        team.write("roles/cpo.md", "---\nwake: never\n---\nDecide.\n")
        team.append(
            "company/company.yaml", "runners:\n  default: {command: [sh, -ec, '. $ORGOS_ROOT/work.sh']}\n"
        )
        self.check(CHECK)
        self.key = add(team, "Feed", "--assignee", "cto")

    def check(self, command, timeout="5m"):
        self.team.write(
            "protocols/workflow.yaml", f"ci: {json.dumps({'command': command, 'timeout': timeout})}\n"
        )

    def git(self, *lines):
        script = " && ".join(f"git {line}" for line in lines)
        return subprocess.run(
            ["sh", "-c", script], cwd=self.app, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, content):
        """As a person would, on the branch `feed`."""
        self.git("switch -q feed" if "feed" in self.git("branch") else "switch -qc feed")
        (self.app / "feed.txt").write_text(content)
        self.git("commit -qam Change", "switch -q main")

    def hand_in(self, content):
        self.commit(content)
        do(self.team, "cto", "move", self.key, "pr_submitted", "--branch", "feed")

    def run(self, role, script):
        self.team.write("work.sh", f'orgos() {{ {sys.executable} -m orgos "$@"; }}\n{script}')
        return self.team.json("run", role)["output"]

    def tick(self):
        self.team.run("tick")
        return show(self.team, self.key)["status"]

    def signal(self, role):
        return "\n".join(f"{it['title']}\n{it['body']}" for it in self.team.signals("--for", role).values())

    def passed(self):
        self.hand_in("good")
        assert self.tick() == "ci_passed"
        assert verdict(self.team, self.key, "qa_pass", CLEAN).code == 0


@pytest.fixture
def shop(team, monkeypatch):
    for who in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{who}_NAME", "t")
        monkeypatch.setenv(f"GIT_{who}_EMAIL", "t@example.com")
    return Shop(team)


def test_a_failed_check_a_rejection_and_a_merge(shop):
    team = shop.team
    shop.hand_in("a bug")
    team.write("../app/litter", "which a clean checkout lacks")
    assert shop.tick() == "ci_failed"
    assert "exited with 1. The end of its log:\n> a bug" in shop.signal("cto")
    assert "runs the check" in refused(team, "cto", "move", shop.key, "ci_passed")
    shop.commit("better")
    assert shop.tick() == "ci_passed"
    verdict(team, shop.key, "qa_fail", FLAWED)
    do(team, "cto", "move", shop.key, "pr_submitted")
    assert [shop.tick(), shop.tick()] == ["pr_submitted"] * 2
    assert shop.signal("cto").count("QA rejected this very build") == 1
    shop.commit("good")
    assert shop.tick() == "ci_passed"
    assert "RE-VERIFICATION" in shop.signal("qa")
    verdict(team, shop.key, "qa_pass", CLEAN)
    assert "Merge its branch feed" in shop.signal("cto")
    assert shop.tick() == "qa_pass"
    shop.git("merge -q --no-ff -m Merge feed", "branch -d feed")
    assert shop.tick() == "done"
    assert told(team)[-1][0] == "pipeline-done"


def test_every_run_on_a_task_has_the_earlier_ones_commits_and_qa_sees_them(shop):
    assert "worktree on the branch orgos/feed-" in shop.run(
        "cto", "echo one > feed.txt; git commit -qam One; cat"
    )
    branch = show(shop.team, shop.key)["branch"]
    shop.run("cto", "echo two >> feed.txt; git commit -qam Two; orgos task move feed pr_submitted")
    assert shop.git(f"show {branch}:feed.txt") == "one\ntwo\n"
    assert shop.tick() == "ci_passed"
    shop.team.write("report.txt", CLEAN)
    judging = "cat feed.txt; cp $ORGOS_ROOT/report.txt qa.md; orgos task move feed qa_pass --report qa.md"
    assert shop.run("qa", judging).startswith("one\ntwo\nMoved")
    assert (shop.git("status -s"), len(shop.git("worktree list").splitlines())) == ("", 1)


def test_a_task_without_commits_gets_no_branch_and_closes_as_ever(shop):
    shop.run("cto", "true")
    assert (show(shop.team, shop.key)["branch"], shop.git("branch")) == (None, "* main\n")
    assert do(shop.team, "cto", "close", shop.key, "--summary", "No code was needed.")["status"] == "done"


def test_a_commit_after_the_pass_starts_it_over(shop):
    shop.passed()
    shop.commit("a bug")
    assert "goes round again" in refused(shop.team, "cto", "close", shop.key, "--summary", "Done.")
    shop.git("merge -q feed")
    assert shop.tick() == "ci_failed"
    assert "Merged without QA's pass" in shop.signal("founder")


def test_what_cannot_be_handed_in_or_closed_is_refused(shop):
    move = (shop.team, "cto", "move", shop.key, "pr_submitted")
    assert "needs a pull request or a branch" in refused(*move)
    assert "no branch 'fed'" in refused(*move, "--branch", "fed")
    assert "not a branch's name" in refused(*move, "--branch=--force")
    assert "no commit that main lacks" in refused(*move, "--branch", "main")
    do(shop.team, "cto", "edit", shop.key, "--branch", "feed")
    assert "only after qa_pass" in refused(shop.team, "cto", "close", shop.key, "--summary", "Done.")
    assert "only the founder" in refused(shop.team, "cto", "edit", shop.key, "--branch", "")
    shop.team.write("company/tasks/old.md", "---\ntitle: Old\nbranch: the Lisbon office\n---\n")
    assert "not a branch's name" in shop.team.run("check").out


@pytest.mark.slow
class TestAtLength:
    def test_a_squash_is_a_merge(self, shop):
        shop.passed()
        shop.git("merge -q --squash feed", "commit -qm Squash", "branch -D feed")
        assert shop.tick() == "done"

    def test_a_branch_that_is_deleted_unmerged_is_told_once(self, shop):
        shop.passed()
        shop.git("branch -D feed")
        assert [shop.tick(), shop.tick()] == ["qa_pass"] * 2
        assert shop.signal("cto").count("No such branch") == 1

    @pytest.mark.parametrize(
        ("command", "said"), [("sleep 60", "was stopped after 1s"), ("no-such-program", "no-such-program")]
    )
    def test_a_check_that_hangs_or_cannot_start_fails(self, shop, command, said):
        shop.check(command, timeout="1s")
        shop.hand_in("good")
        assert shop.tick() == "ci_failed"
        assert said in shop.signal("cto")

    def test_the_check_gets_and_tells_no_secret(self, shop, monkeypatch):
        monkeypatch.setenv("POLLING", "for orgos alone")
        monkeypatch.setenv("NPM_TOKEN", "npm_0123456789abcdef")
        shop.team.append("company/company.yaml", "github: {repo: acme/calendar, token_env: POLLING}\n")
        shop.check("sh -c 'echo \"($POLLING) $NPM_TOKEN\"; false'")
        shop.hand_in("good")
        shop.tick()
        assert "() [NPM_TOKEN]" in shop.signal("cto")

    def test_without_a_command_the_move_says_who_checks(self, shop):
        (shop.team.root / "protocols/workflow.yaml").unlink()
        shop.commit("good")
        moved = shop.team.run("task", "move", "feed", "pr_submitted", "--branch", "feed", "--as", "cto")
        assert "orgos runs no check" in moved.err
        assert shop.tick() == "pr_submitted"
        do(shop.team, "cto", "move", shop.key, "ci_passed")
        assert shop.run("qa", "cat feed.txt") == "good"

    def test_one_run_works_on_two_tasks_each_on_its_own_branch(self, shop):
        other = add(shop.team, "Zones", "--priority", "low")
        work = "orgos task claim {0}; touch {0}.py; git add .; git commit -qm {0}; orgos task move {0} pr_submitted\n"
        shop.run("cto", work.format("feed") + work.format("zones"))
        assert shop.git(f"diff --name-only main orgos/{other}") == "zones.py\n"
        assert shop.git(f"diff --name-only main orgos/{shop.key}") == "feed.py\n"
        shop.tick()
        shop.team.write("qa.md", CLEAN)
        judge = "orgos task move zones qa_pass --report $ORGOS_ROOT/qa.md"
        said = shop.run("qa", f"{judge} 2>&1 || true; orgos task claim zones; ls; {judge}")
        assert "which your worktree does not have" in said
        assert "feed.txt\nzones.py\nMoved" in said

    def test_uncommitted_work_is_not_handed_in_and_the_next_run_goes_on_with_it(self, shop):
        first = "echo one > feed.txt; git commit -qam One; echo two >> feed.txt"
        assert "would not see" in shop.run("cto", f"{first}; orgos task move feed pr_submitted 2>&1 || true")
        assert "left its worktree" in shop.team.run("brief").out
        assert shop.run("cto", "git commit -qam Two; cat feed.txt") == "one\ntwo"
        assert "left its worktree" not in shop.team.run("brief").out

    def test_a_worktree_that_was_deleted_by_hand_does_not_hold_the_branch(self, shop):
        shop.run("cto", "echo one > feed.txt; git commit -qam One; touch litter")
        shutil.rmtree(shop.app / ".worktrees")
        assert shop.run("cto", "git branch --show-current") == f"orgos/{shop.key}"

    def test_a_branch_that_a_person_has_checked_out_is_left_to_them(self, shop):
        shop.commit("one\n")
        do(shop.team, "cto", "edit", shop.key, "--branch", "feed")
        shop.git("switch -q feed")
        shop.run("cto", "echo two >> feed.txt; git commit -qam Two")
        assert shop.git(f"show {show(shop.team, shop.key)['branch']}:feed.txt") == "one\ntwo\n"
        assert (shop.git("status -s"), (shop.app / "feed.txt").read_text()) == ("", "one\n")

    def test_a_check_holds_no_lock_and_is_run_again_after_a_kill(self, shop):
        held = shop.team.root.parent / "held"
        shop.check(holding(held))
        shop.hand_in("good")
        with shop.team.spawn("tick") as scheduler:
            try:
                until(lambda: lock.is_held(held))
                assert shop.tick() == "pr_submitted"
            finally:
                scheduler.kill()
        left = Path(shop.team.read(".orgos/branches/ci/checkout"))
        until(lambda: not lock.is_held(shop.team.root / ".orgos/branches/ci/lock"))
        shop.check(CHECK)
        assert shop.tick() == "ci_passed"
        assert not left.exists()

    def test_a_slow_check_keeps_no_job_and_no_wake_waiting(self, shop):
        held = shop.team.root.parent / "held"
        shop.check(holding(held))
        shop.team.write("work.sh", "touch $ORGOS_ROOT/ran-$ORGOS_ROLE\n")
        shop.team.write("roles/cmo.md", "Announce.\n")
        shop.team.write(
            "protocols/schedules.yaml", "jobs:\n  hourly: {cron: '0 * * * *', role: cpo, prompt: Go.}\n"
        )
        shop.tick()
        (shop.team.root / "ran-cpo").unlink(missing_ok=True)
        shop.team.later(hours=1)
        shop.hand_in("good")
        with shop.team.spawn("tick") as scheduler:
            try:
                until(lambda: lock.is_held(held))
                until((shop.team.root / "ran-cpo").exists)
                shop.team.write("signals/now.md", "---\nto: cmo\npriority: urgent\n---\nNow.\n")
                until((shop.team.root / "ran-cmo").exists)
            finally:
                scheduler.terminate()
        assert not lock.is_held(held)
        assert show(shop.team, shop.key)["status"] == "pr_submitted"

    def test_the_tick_that_ran_the_check_wakes_qa(self, shop):
        shop.team.write("roles/qa.md", "Try it.\n")
        shop.team.write("work.sh", "cat feed.txt")
        shop.hand_in("good")
        assert [run["role"] for run in shop.team.json("tick")["runs"]] == ["qa"]
        assert shop.team.json("runs", "show", "qa")["output"] == "good"

    def test_a_result_for_a_commit_that_was_overtaken_does_not_count(self, shop):
        shop.hand_in("good")
        overtake = f"git -C {shop.app} update-ref refs/heads/feed $(git -C {shop.app} commit-tree -p feed -m x feed:)"
        shop.check(["sh", "-c", overtake])
        assert shop.tick() == "pr_submitted"

    def test_a_tick_killed_at_any_point_tells_of_the_failure_once(self, shop):
        shop.hand_in("a bug")
        point = 1
        while not crash.survives(shop.team.root, point, "tick"):
            point += 1
        until(lambda: not lock.is_held(shop.team.root / ".orgos/branches/ci/lock"))
        assert shop.tick() == "ci_failed"
        assert told(shop.team).count(("task-ci-failed", "cto")) == 1

    def test_serve_runs_the_check_too(self, shop):
        shop.team.at(None)
        shop.team.run("boot", "cto")
        shop.hand_in("good")
        with shop.team.spawn("serve") as server:
            try:
                until(lambda: show(shop.team, shop.key)["status"] == "ci_passed")
            finally:
                server.terminate()


def test_the_folder_of_worktrees_is_not_on_a_runs_receipt(shop):
    shop.run("cto", "true")
    assert (shop.app / ".worktrees/.gitignore").exists()
    assert shop.team.json("runs", "show", "cto")["receipt"]["unseen"] == []


def test_a_base_that_the_repository_lacks_is_named(shop):
    shop.hand_in("feed\n")
    shop.team.append("protocols/workflow.yaml", "base: mian\n")
    said = shop.team.run("check").out
    assert "workflow.yaml:2" in said
    assert "has no branch 'mian', so its tasks count as merged once they are in main" in said
    shop.git("branch mian")
    assert "mian" not in shop.team.run("check").out
