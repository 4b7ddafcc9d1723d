"""What the founder changes while a run is going is not taken back with it."""

import os
import pty
import shutil
import time

import pytest

from orgos.features.receipts import founder_edits


@pytest.mark.slow
def test_a_file_that_no_call_of_the_agents_names_is_kept(shop):
    for path in ("mine.md", "old/a.md", "logs/b.txt", "logs/mine.md"):
        shop.write(path, "old")
    task = shop.json("task", "add", "Build")["id"]
    task_file = f"company/tasks/{task}.md"
    signal = shop.send("cto")

    def work():
        assert shop.gate("Write", file_path=str(shop.root / "new.md"), content="new")
        shop.write("new.md", "new")
        assert shop.gate("Bash", command="cat mine.md; mv old older; cd logs && rm *.txt")
        shutil.move(shop.root / "old", shop.root / "older")
        (shop.root / "logs/b.txt").unlink()
        assert not shop.gate("Bash", command="echo > mine.md; git push --force")
        shop.do("decision", "ask", "Charge", "--door", "one-way", "--why", "Costs")
        # The founder, in an editor:
        shop.write("mine.md", "mine")
        shop.write("logs/mine.md", "mine")
        shop.write(task_file, shop.read(task_file).replace("status: new", "status: cancelled"))
        signal_file = f"signals/{signal}.md"
        shop.write(signal_file, shop.read(signal_file).replace("---\n", "---\nstatus: done\n", 1))

    run = shop.perform(work)
    undone, kept = shop.undo(run)
    assert {"new.md", "old/a.md", "logs/b.txt"} < undone
    assert not (shop.root / "older/a.md").exists()
    assert "none of the agent's calls names it" in kept["mine.md"]
    assert (shop.read("mine.md"), shop.read("logs/mine.md")) == ("mine", "mine")
    assert shop.json("task", "show", task)["status"] == "cancelled"
    assert signal not in shop.signals()
    assert shop.json("decision", "list") == []
    assert shop.undo(run, "--file", "mine.md")[0] == {"mine.md"}


@pytest.mark.slow
def test_a_file_that_both_changed_is_kept(shop, monkeypatch):
    monkeypatch.setattr(founder_edits, "WRITE_SECONDS", 2)
    paths = ("before.md", "between.md", "after.md", "after-shell.md", "twice.md", "slow.md")
    for path in paths:
        shop.write(path, "old\n")

    def agent_edits(path):
        assert shop.gate("Edit", file_path=str(shop.root / path), old_string="old", new_string="new")
        shop.append(path, "the agent's\n")

    def work():
        time.sleep(0.05)  # the clock of files is coarse
        shop.append("before.md", "mine\n")
        for path in ("before.md", "between.md", "after.md", "twice.md"):
            agent_edits(path)
        assert shop.gate("Bash", command="echo new >> after-shell.md")
        shop.append("after-shell.md", "new\n")
        assert shop.gate("Bash", command="./count > slow.md")
        time.sleep(founder_edits.WRITE_SECONDS + 0.1)
        shop.write("slow.md", "the command's")
        for path in ("between.md", "after.md", "after-shell.md"):
            shop.append(path, "mine\n")
        for path in ("between.md", "twice.md"):
            agent_edits(path)

    run = shop.perform(work)
    assert "cannot tell your edit from the agent's" in shop.run("runs", "undo", run, "--dry-run").out
    undone, kept = shop.undo(run)
    assert (undone, set(kept)) == ({"twice.md", "slow.md"}, set(paths[:4]))
    assert all("while no call of the agent's was writing it" in why for why in kept.values())
    assert all("mine" in shop.read(path) for path in kept)


@pytest.mark.slow
def test_a_line_typed_into_a_task_that_the_run_moved_is_kept(shop):
    typed, rewritten = (shop.json("task", "add", title)["id"] for title in ("Build", "Test"))

    def work():
        assert shop.gate("Bash", command="orgos task move build approved")
        shop.do("task", "move", typed, "approved")
        shop.do("task", "edit", rewritten, "--body", "The agent's words.")
        shop.append(f"company/tasks/{typed}.md", "\nMy thought.\n")

    assert list(shop.undo(shop.perform(work))[1]) == [f"company/tasks/{typed}.md"]
    task = shop.json("task", "show", typed)
    assert (task["status"], task["body"].strip()) == ("new", "My thought.")
    assert "agent's words" not in shop.read(f"company/tasks/{rewritten}.md")


def test_without_a_gate_the_dry_run_says_what_cannot_be_known(shop):
    run = shop.perform(lambda: shop.write("a.md", "whose?"))
    said = shop.run("runs", "undo", run, "--dry-run").out
    assert (
        "An edit of yours from that time counts as the run's. To leave a file as it is, add: --keep" in said
    )
    assert shop.json("runs", "undo", run, "--dry-run")["unwatched"] == ["a.md"]
    assert shop.json("runs", "undo", run, "--dry-run", "--keep", "a.md")["caution"] is None


@pytest.mark.slow
def test_without_a_gate_a_terminal_asks_first(shop):
    def work():
        shop.write("a.md", "the run's")
        shop.write("b.md", "mine")

    run = shop.perform(work)
    ours, theirs = pty.openpty()
    child = shop.spawn("runs", "undo", run, "--as", "founder", stdin=theirs, stderr=theirs)
    os.write(ours, b"n\ny\nn\n")
    child.communicate()
    assert b"No gate watched this run" in os.read(ours, 4096)
    assert [file.name for file in shop.root.glob("?.md")] == ["b.md"]


def test_without_a_gate_files_are_doubtful_if_the_founder_was_at_work(shop):
    def work():
        shop.write("a.md", "whose?")
        shop.founder_meanwhile("signal", "send", "--to", "cmo", "--title", "Hello")

    run = shop.perform(work)
    assert shop.undo(run) == (
        set(),
        {"a.md": "possibly the founder's own edit, since they were using orgos at the time"},
    )


@pytest.mark.slow
def test_pausing_the_role_is_no_sign_of_an_edit(shop):
    def work():
        shop.write("a.md", "the run's")
        shop.founder_meanwhile("pause", "cto")

    assert shop.undo(shop.perform(work)) == ({"a.md"}, {})


def test_a_file_that_the_founder_keeps_stays_until_it_is_named(shop):
    def work():
        shop.write("a.md", "the run's")
        shop.write("mine/b.md", "mine")

    run = shop.perform(work)
    assert shop.undo(run, "--keep", "mine") == ({"a.md"}, {"mine/b.md": "the founder said to keep it"})
    assert shop.undo(run, "--all-files")[0] == set()
    assert shop.undo(run, "--file", "mine/b.md")[0] == {"mine/b.md"}
