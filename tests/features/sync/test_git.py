"""What `orgos sync` does with the repository, and what it leaves alone."""

import shutil

import pytest

from orgos.features.sync.remote import Remote
from tests.fleet import Fleet, git

pytestmark = pytest.mark.slow  # each test syncs several clones through git


def test_a_signal_goes_there_and_its_answer_comes_back(fleet):
    a, b = fleet.start("b")
    key = a.send("cto")
    assert f"signals/{key}.md" in a.sync()["committed"]
    assert f"signals/{key}.md" in b.sync()["pulled"]
    b.act("cto", "signal", "done", key)
    fleet.converge()
    assert a.signals("--all")[key]["state"] == "done"
    assert f"signals/archive/2026-04/{key}.md" in b.tree()
    assert a.run("sync").out == "a: up to date.\n"


def test_a_commit_names_the_role_the_run_and_the_machine(fleet):
    fleet.a.agent("orgos('signal', 'send', '--to', 'cmo', '--title', 'Shipped')")
    (a,) = fleet.start()
    run = a.json("run", "cto")["id"]
    a.sync()
    message = a.git("log", "-1", "--format=%B")
    assert message.startswith(f"cto on a, run {run}: ")
    assert message.endswith(f"Orgos-Role: cto\nOrgos-Run: {run}\nOrgos-Machine: a")


def test_offline_work_is_committed_and_catches_up(fleet):
    a, b = fleet.start("b")
    b.connect(False)
    key = b.send("cto")
    assert "offline" in b.refused("sync")
    assert b.git("status", "--porcelain") == ""
    assert "has not been able to sync" in b.run("brief").out
    b.connect(True)
    fleet.converge()
    assert key in a.signals()
    assert "has not been able to sync" not in b.run("brief").out


def test_a_lost_push_is_merged_and_tried_again(fleet, monkeypatch):
    a, b = fleet.start("b")
    a.write("company/context/late.md", "Late.\n")
    a.git("add", ".")
    a.git("commit", "-m", "Late")
    push = Remote.push
    monkeypatch.setattr(Remote, "push", lambda *given: a.git("push", check=False) or push(*given))
    b.send("cto")
    assert b.sync()["pulled"] == ["company/context/late.md"]
    assert git(fleet.remote, "rev-parse", "main") == b.git("rev-parse", "HEAD")


def test_syncs_at_the_same_moment_all_land(fleet):
    clones = fleet.start("b", "c")
    keys = {clone.send("cto") for clone in clones}
    children = [clone.spawn("sync") for clone in (*clones, *clones)]
    assert [(child.communicate()[1], child.returncode) for child in children] == [("", 0)] * 6
    fleet.converge()
    assert set(fleet.a.signals()) == keys


@pytest.mark.parametrize("inside", ["", "ops/the company"])
def test_staged_work_and_other_files_are_left_alone(tmp_path, monkeypatch, inside):
    fleet = Fleet(tmp_path, monkeypatch, inside)
    a, b = fleet.start("b")
    for path in (
        "src/staged.py",
        "company/context/draft.md",
        "src/loose.py",
        "roles/.cto.md.swp",
        "company/.env",
    ):
        b.write(path, "mine\n")
    (tmp_path / "b/top.txt").write_text("mine\n")
    b.git("add", "src/staged.py", "company/context/draft.md")
    before = b.git("status", "--porcelain", "-uall")
    keys = {a.send("cto"), b.send("cmo")}
    a.sync()
    assert list(b.sync()["held"]) == ["company/context/draft.md"]
    assert b.git("status", "--porcelain", "-uall") == before
    a.sync()
    assert set(a.signals()) == keys
    assert b"mine\n" not in a.tree().values()


def test_a_pull_waits_rather_than_overwrite_uncommitted_work(fleet):
    a, b = fleet.start("b")
    a.write("app.py", "theirs\n")
    a.git("add", "app.py")
    a.git("commit", "-m", "App")
    a.sync()
    b.write("app.py", "mine\n")
    assert "app.py" in b.refused("sync")
    assert b.read("app.py") == "mine\n"


def test_sync_paths_adds_files(fleet):
    fleet.a.append("company/company.yaml", "sync_paths: [agent.py, absent]\n")
    fleet.a.write("agent.py", "pass\n")
    assert fleet.start("b")[1].read("agent.py") == "pass\n"


def test_many_files_with_odd_names_arrive(fleet):
    a, b = fleet.start("b")
    for name in (*range(300), "a b", "*", ":x", "日本語", 'q"uote'):
        a.write(f"company/library/{name}.md", f"{name}\n")
    a.write("company/library/staged.md", "mine\n")
    a.git("add", "company/library/staged.md")
    a.sync()
    assert len([path for path in b.sync()["pulled"] if "library" in path]) == 305


@pytest.mark.parametrize("answer", ["accept", "restore"])
def test_a_pull_that_deletes_most_stops_and_asks(fleet, answer):
    a, b = fleet.start("b")
    a.git("rm", "-r", "roles", "company/context")
    a.git("commit", "-m", "Oops")
    a.git("push")
    before = b.tree()
    assert "would delete 7 of" in b.refused("sync")
    assert b.tree() == before
    assert "would delete" in b.run("brief").out
    b.sync("--deletions", answer)
    fleet.converge()
    assert ("roles/cto.md" in a.tree()) == (answer == "restore")


def test_archiving_is_no_mass_deletion(fleet):
    a, _ = fleet.start("b")
    for number in range(30):
        a.write(f"signals/s{number}.md", f"To: cto\nExpires: 1h\n\nNumber {number}\n")
    fleet.converge()
    fleet.later(hours=2)
    fleet.converge()
    assert sum(path.startswith("signals/archive/") for path in a.tree()) == 30


def test_markers_that_a_person_left_do_not_spread(fleet):
    a, b = fleet.start("b")
    a.write("roles/cto.md", "<<<<<<< HEAD\nOne.\n=======\nTwo.\n>>>>>>> main\n")
    assert "conflict markers" in a.run("sync").err
    b.sync()
    assert b.read("roles/cto.md") == "You build it.\n"


def test_no_path_of_a_machine_is_stored(fleet):
    fleet.a.write("protocols/schedules.yaml", 'jobs:\n  where: {cron: "* * * * *", command: [pwd]}\n')
    a, b = fleet.start("b")
    a.run("tick")
    for clone in (a, b):
        clone.run("boot", "cto")
        clone.run("brief", "--save")
    fleet.converge()
    assert a.json("runs")[0]["outcome"] == "ok"
    assert str(fleet.folder) not in git(fleet.remote, "log", "--patch", "--all")


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        (("remote", "remove", "origin"), "git remote add origin"),
        (("switch", "--detach"), "git switch"),
        (("switch", "-c", "feature"), "git push -u origin feature"),
    ],
)
def test_a_repository_that_is_not_ready_gets_a_remedy(fleet, words, remedy):
    (a,) = fleet.start()
    a.git(*words)
    assert remedy in a.refused("sync")


def test_a_company_without_git_stays_as_it_is(fleet):
    shutil.rmtree(fleet.a.root / ".git")
    before = fleet.a.tree()
    assert "git init" in fleet.a.refused("sync")
    assert fleet.a.tree() == before


def test_an_ignored_journal_is_refused(fleet):
    fleet.a.write(".gitignore", "*.jsonl\n")
    assert "git ignores" in fleet.a.refused("sync")


def test_another_company_is_not_merged_in(fleet):
    _, b = fleet.start("b")
    shutil.rmtree(b.root / ".git")
    b.git("init", "--initial-branch=main")
    b.git("remote", "add", "origin", fleet.remote)
    assert "shares no history" in b.refused("sync")


def test_a_refused_push_says_why(fleet):
    (a,) = fleet.start()
    hook = fleet.remote / "hooks/pre-receive"
    hook.write_text("#!/bin/sh\necho the branch is protected\nexit 1\n")
    hook.chmod(mode=0o755)
    a.send("cto")
    assert "the branch is protected" in a.refused("sync")


def test_tick_syncs_where_the_setting_says_so_and_goes_on_offline(fleet):
    fleet.a.append("company/company.yaml", "sync: yes\n")
    fleet.a.write("protocols/schedules.yaml", "jobs:\n" + fleet.counting_job("hourly"))
    a, b = fleet.start("b")
    a.run("tick")
    b.run("tick")
    assert [run["machine"] for run in b.json("runs")] == ["a"]
    a.connect(False)
    fleet.later(hours=1)
    a.run("tick")
    assert len(fleet.ran()) == 2
