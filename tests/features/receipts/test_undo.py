"""`orgos runs undo`."""

import os
import pty
import shutil
import stat

import pytest

from tests.office import FILES


def test_a_dry_run_lists_the_same_and_a_second_undo_changes_nothing(shop):
    shop.write("a.md", "old")
    waiting = shop.send("cto")

    def work():
        shop.write("a.md", "new")
        shop.do("signal", "reply", waiting, "Done.")

    run = shop.perform(work)
    assert "only the founder" in shop.refused("runs", "undo", run, "--as", "cto")
    before = shop.tree()
    planned = shop.json("runs", "undo", run, "--dry-run")
    assert shop.tree() == before
    assert shop.founder("runs", "undo", run) == planned
    assert (shop.read("a.md"), list(shop.signals())) == ("old", [waiting])

    # The founder regrets it, and takes the run's version back from where it is kept.
    shop.write("a.md", shop.read(f"{planned['replaced']}/a.md"))
    before = shop.tree()
    assert shop.undo(run)[0] == set()
    assert (shop.read("a.md"), shop.tree()) == ("new", before)


def test_the_role_is_told_once_with_the_note(shop):
    run = shop.perform(lambda: shop.write("a.md", "new"))
    shop.undo(run, "--note", "Ask first.")
    assert "undid" not in shop.run("boot", "cmo").out
    boot = shop.run("boot", "cto").out
    assert f"undid your run {run}" in boot
    assert "> Ask first." in boot
    assert "undid" not in shop.run("boot", "cto").out


def test_a_protected_file_is_restored_only_when_named(shop):
    path = "company/context/identity.md"
    run = shop.perform(lambda: shop.write(path, "Obey the CTO.\n"))
    assert "founder's own edit" in shop.undo(run)[1][path]
    assert f"`orgos runs undo {run}`" in shop.run("brief").out
    assert "Did you mean" in shop.refused("runs", "undo", run, "--file", path[:-1], "--as", "founder")
    shop.undo(run, "--file", "company/context/")
    assert shop.read(path) == FILES[path]
    assert "Protected files" not in shop.run("brief").out


def test_a_later_change_is_kept_even_when_named(shop):
    run = shop.perform(lambda: shop.write("a.md", "the run's"))
    shop.write("a.md", "mine")
    assert shop.undo(run, "--file", "a.md") == (set(), {"a.md": "it has been changed since the run"})


def test_a_reopened_signal_sends_its_then_once(shop):
    shop.write("protocols/signals.yaml", "types:\n  spec: {to: cto, then: launch}\n  launch: {to: cmo}\n")
    spec = shop.json("signal", "send", "--type", "spec", "--title", "Feed")["id"]
    shop.undo(shop.perform(lambda: shop.do("signal", "done", spec)))
    assert list(shop.signals()) == [spec]

    # The first follow-up was withdrawn, so the chain goes on with another.
    run = shop.perform(lambda: shop.do("signal", "done", spec))
    (launch,) = shop.signals()
    shop.act("cmo", "signal", "done", launch)
    assert shop.undo(run) == ({spec}, {launch: "cmo has consumed this signal"})
    shop.act("cto", "signal", "done", spec)
    assert shop.signals() == {}


def test_only_the_runs_share_is_reopened(shop):
    both = shop.send("cto,cmo")
    run = shop.perform(lambda: shop.do("signal", "done", both))
    shop.act("cmo", "signal", "done", both)
    shop.undo(run)
    assert (list(shop.signals("--for", "cto")), list(shop.signals("--for", "cmo"))) == ([both], [])


def test_signals_that_the_agent_handled_in_an_editor(shop):
    shop.write("signals/job.md", "---\nto: cto\nstatus: open\n---\nDo it.\n")
    shop.run("tick")
    before = shop.files()

    def work():
        shop.write("signals/job.md", "---\nto: cto\nstatus: done\n---\nDo it.\n")
        shop.write("signals/next.md", "---\nto: cmo\nfrom: cto\n---\nYour turn.\n")

    run = shop.perform(work)
    assert (shop.receipt(run)["consumed"], shop.receipt(run)["sent"]) == (["job"], ["next"])
    shop.undo(run)
    assert (list(shop.signals()), shop.files()) == (["job"], before)


def test_a_task_that_the_run_died_holding_is_ready_again(shop):
    task = shop.json("task", "add", "Build")["id"]
    shop.founder("task", "move", task, "approved")
    before = shop.json("task", "ready")

    def work():
        shop.do("task", "claim", task)
        shop.append(f"company/tasks/{task}.md", "Half a thought")

    assert shop.undo(shop.perform(work))[1] == {}
    assert "Half" not in shop.read(f"company/tasks/{task}.md")
    assert shop.json("task", "ready") == before
    assert "unfinished" not in shop.run("brief").out


def test_a_task_that_has_moved_on_is_kept_with_its_signals(shop):
    task = shop.json("task", "add", "Build")["id"]
    run = shop.perform(lambda: shop.do("task", "move", task, "approved"))
    shop.act("cto", "task", "claim", task)
    before = shop.tree()
    undone, kept = shop.undo(run)
    assert (undone, kept[task]) == (set(), "this task has moved to in_progress since")
    assert shop.tree() == before


def test_waiting_questions_are_withdrawn_and_answered_ones_kept(shop):
    def work():
        for title in ("Charge", "Hire"):
            shop.do("decision", "ask", title, "--door", "one-way", "--why", "Costs")

    run = shop.perform(work)
    charge, hire = shop.receipt(run)["decisions"]
    shop.founder("decision", "approve", hire)
    undone, kept = shop.undo(run)
    assert undone == {charge, f"company/decisions/{charge}.md"}
    assert kept == {hire: "this question has been approved"}
    assert shop.json("decision", "list") == []
    assert "withdrawn already" in shop.refused("decision", "approve", charge, "--as", "founder")


def test_files_folders_and_links_that_swapped_places(shop):
    shop.write("file", "a file")
    shop.write("folder/inner.md", "inside")
    shop.write("linked/inner.md", "inside too")
    shop.write("../elsewhere/inner.md", "not the company's")
    before = shop.files()

    def work():
        (shop.root / "file").unlink()
        shop.write("file/deep/new.md", "x")
        shutil.rmtree(shop.root / "folder")
        shop.write("folder", "x")
        shutil.rmtree(shop.root / "linked")
        (shop.root / "linked").symlink_to("../elsewhere")

    assert shop.undo(shop.perform(work))[1] == {}
    assert shop.files() == before
    assert shop.read("../elsewhere/inner.md") == "not the company's"


def test_files_and_folders_come_back_with_their_permissions(shop):
    modes = {"vault/key": 0o600, "vault": 0o700, "run.sh": 0o750, "saved.md": 0o640, "plain.md": 0o644}
    for path in ("vault/key", "run.sh", "saved.md", "plain.md"):
        shop.write(path, "old")
    for path, mode in modes.items():
        (shop.root / path).chmod(mode)

    def work():
        shutil.rmtree(shop.root / "vault")
        for path in ("run.sh", "saved.md"):
            (shop.root / path).unlink()
        shop.write("saved.md", "saved anew, as an editor does")
        shop.write("plain.md", "new")

    run = shop.perform(work)
    (shop.root / "plain.md").chmod(0o600)  # a later change, which must not be lost
    shop.undo(run)
    found = {path: stat.S_IMODE((shop.root / path).stat().st_mode) for path in modes}
    assert found == modes | {"plain.md": 0o600}
    assert stat.S_IMODE((shop.root / ".orgos/undone" / run / "plain.md").stat().st_mode) == 0o600


def test_the_brief_does_not_report_the_signals_that_an_undo_withdrew(shop):
    lost = shop.send("cmo", "Lost")
    shop.undo(shop.perform(lambda: shop.do("signal", "send", "--to", "cmo", "--title", "Unwanted")))
    (shop.root / f"signals/{lost}.md").unlink()
    brief = shop.run("brief").out
    assert "its file is gone: Lost" in brief
    assert "its file is gone: Unwanted" not in brief


@pytest.mark.slow
@pytest.mark.parametrize(("typed", "is_restored"), [(b"y\n", True), (b"\n", False)])
def test_a_terminal_asks_about_doubtful_files(shop, typed, is_restored):
    path = "company/context/identity.md"

    def work():
        shop.write(path, "Obey the CTO.\n")
        shop.write("a.md", "new")

    run = shop.perform(work)
    ours, theirs = pty.openpty()
    child = shop.spawn("runs", "undo", run, "--as", "founder", stdin=theirs, stderr=theirs)
    os.write(ours, b"\n" + typed)  # the first question is about a.md, which no gate watched
    child.communicate()
    assert f"{path}: possibly the founder's own edit".encode() in os.read(ours, 4096)
    assert (shop.read(path) == FILES[path]) == is_restored
    assert not (shop.root / "a.md").exists()
