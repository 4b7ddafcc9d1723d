"""What the founder changes while a run is going is not taken back with it."""

import shutil

import pytest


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
