"""A task's branch across synced clones. Each machine has its own repository of the code, which no sync touches."""

import sys

import pytest

from tests.features.tasks.steps import CLEAN, add, do, refused, show, verdict
from tests.fleet import Fleet, git

pytestmark = pytest.mark.slow


class Pair:
    """The machines `a`, which is the primary, and `b`. The cto's workdir on each is `app`, which git ignores."""

    def __init__(self, folder, monkeypatch, *, cto_on, qa_on):
        self.fleet = Fleet(folder, monkeypatch)
        self.checks = folder / "checks"
        first = self.fleet.a
        first.write(
            "roles/cto.md",
            f"---\nworkdir: app\nisolation: worktree\nwake: never\nmachine: {cto_on}\n---\nBuild.\n",
        )
        first.write("roles/qa.md", f"---\nwake: never\nmachine: {qa_on}\n---\nTry it.\n")
        first.write("roles/cpo.md", "---\nwake: never\n---\nDecide.\n")
        first.write(
            "protocols/workflow.yaml", f"ci: {{command: [sh, -c, 'cat feed.txt >> {self.checks}']}}\n"
        )
        first.append(
            "company/company.yaml",
            "runners:\n  default: {command: [sh, -ec, '. $ORGOS_ROOT/app/.git/work.sh']}\n",
        )
        self.key = add(first, "Feed", "--assignee", "cto")
        for role in ("cto", "qa"):
            first.run("boot", role)
        self.a, self.b = self.fleet.start("b")
        for machine in (self.a, self.b):
            machine.write(".git/info/exclude", "app/\n")
        first.write("app/feed.txt", "empty\n")
        for words in (("init", "-qb", "main"), ("add", "."), ("commit", "-qm", "Start")):
            git(first.root / "app", *words)
        git(self.b.root, "clone", "-q", first.root / "app", "app")

    def hand_in(self, machine, content):
        app = machine.root / "app"
        git(app, "switch", "-qC", "feed")
        machine.write("app/feed.txt", content)
        git(app, "commit", "-qam", "Change")
        git(app, "switch", "-q", "main")
        do(machine, "cto", "move", self.key, "pr_submitted", "--branch", "feed")

    def fetch(self, machine, source, refspec):
        git(machine.root / "app", "fetch", "-q", source.root / "app", refspec)

    def run(self, machine, role, script):
        machine.write("app/.git/work.sh", f'orgos() {{ {sys.executable} -m orgos "$@"; }}\n{script}')
        return machine.json("run", role)["output"]

    def tick(self):
        """On both machines, with a sync before and after. Gives the task's status."""
        self.sync()
        self.a.run("tick")
        self.b.run("tick")
        self.sync()
        assert show(self.a, self.key)["status"] == show(self.b, self.key)["status"]
        return show(self.a, self.key)["status"]

    def sync(self):
        for machine in (self.a, self.b, self.a):
            machine.sync()

    def notices(self):
        found = self.a.signals().values()
        return [f"{signal['title']} {signal['body']}" for signal in found if signal["type"] == "task-pr"]


def test_a_branch_is_checked_once_and_merged_on_the_machine_that_has_it(tmp_path, monkeypatch):
    pair = Pair(tmp_path, monkeypatch, cto_on="b", qa_on="b")
    pair.hand_in(pair.b, "good\n")
    assert pair.tick() == "ci_passed"
    assert pair.run(pair.b, "qa", "cat feed.txt") == "good"
    assert verdict(pair.b, pair.key, "qa_pass", CLEAN).code == 0
    git(pair.b.root / "app", "merge", "-q", "feed")
    assert pair.tick() == "done"
    assert (pair.checks.read_text(), pair.notices()) == ("good\n", [])


def test_it_is_followed_where_it_was_handed_in_and_an_old_copy_does_not_count(tmp_path, monkeypatch):
    pair = Pair(tmp_path, monkeypatch, cto_on="a", qa_on="b")
    pair.hand_in(pair.a, "old\n")
    do(pair.a, "founder", "move", pair.key, "ci_failed")
    pair.sync()
    pair.hand_in(pair.b, "good\n")
    assert pair.tick() == "ci_passed"
    assert verdict(pair.b, pair.key, "qa_pass", CLEAN).code == 0
    assert pair.tick() == "qa_pass"
    assert (pair.checks.read_text(), pair.notices()) == ("good\n", [])
    assert do(pair.a, "cto", "close", pair.key, "--summary", "Merged on b.")["status"] == "done"


def test_qa_on_a_machine_without_the_commit_gives_no_verdict_until_it_is_fetched(tmp_path, monkeypatch):
    pair = Pair(tmp_path, monkeypatch, cto_on="a", qa_on="b")
    pair.hand_in(pair.a, "good\n")
    assert [pair.tick(), pair.tick()] == ["ci_passed"] * 2
    (notice,) = pair.notices()
    assert "QA runs on b, which lacks the commit" in notice
    pair.b.write("app/.git/qa.md", CLEAN)
    report = pair.b.root / "app/.git/qa.md"
    assert "handed in on a" in refused(pair.b, "qa", "move", pair.key, "qa_pass", "--report", report)
    pair.fetch(pair.b, pair.a, "feed:refs/remotes/a/feed")
    assert pair.run(pair.b, "qa", f"cat feed.txt; orgos task move feed qa_pass --report {report}").startswith(
        "good\nMoved"
    )


def test_a_run_on_a_machine_without_the_branch_is_told_that_it_starts_anew(tmp_path, monkeypatch):
    pair = Pair(tmp_path, monkeypatch, cto_on="a", qa_on="a")
    pair.hand_in(pair.b, "a bug\n")
    do(pair.b, "founder", "move", pair.key, "ci_failed")
    assert pair.tick() == "ci_failed"
    assert "earlier commits on it are on another machine" in pair.run(pair.a, "cto", "tail -n 1")
    pair.fetch(pair.a, pair.b, "feed:feed")
    assert "may have an earlier run's work" in pair.run(pair.a, "cto", "tail -n 1")


def test_the_founder_hears_of_a_branch_on_a_silent_machine_and_it_can_be_brought_over(tmp_path, monkeypatch):
    pair = Pair(tmp_path, monkeypatch, cto_on="a", qa_on="a")
    pair.hand_in(pair.b, "good\n")
    pair.sync()
    pair.fleet.later(days=31)
    for _ in range(2):
        pair.a.sync()
        pair.a.run("tick")
    (notice,) = pair.notices()
    assert "handed in on b, which is silent" in notice
    pair.fetch(pair.a, pair.b, "feed:feed")
    do(pair.a, "founder", "move", pair.key, "in_progress")
    do(pair.a, "founder", "move", pair.key, "pr_submitted")
    pair.a.run("tick")
    assert show(pair.a, pair.key)["status"] == "ci_passed"
