"""A run does random things. Its undo leaves the company as it was, and loses none of the edits made since."""

import itertools
import random
import shutil

import pytest

from tests import crash

SLOW = pytest.mark.slow
PATHS = [
    f"{folder}/{name}" for folder in ("notes", "notes/深 er", "src") for name in ("a.md", "b c.txt", "-d")
]
TYPES = "types:\n  spec: {to: cto, then: launch}\n  launch: {to: cmo}\n"
VIEWS = (
    ("signal", "list"),
    ("signal", "list", "--for", "cto"),
    ("signal", "list", "--for", "cmo"),
    ("task", "list"),
    ("task", "ready"),
    ("decision", "list"),
)
# These tell what has happened to a thing, which is the journal's to keep.
HISTORY_KEYS = ("notes", "since")


class Story:
    def __init__(self, shop, seed):
        self.shop = shop
        self.rng = random.Random(seed)
        shop.write("protocols/signals.yaml", TYPES)
        for path in self.rng.sample(PATHS, k=6):
            shop.write(path, self.rng.randbytes(20))
            (shop.root / path).chmod(0o600 if path.endswith(".md") else 0o644)
        self.signals = [shop.send(to, f"To {to}") for to in ("cto", "cto", "cto,cmo")]
        self.signals.append(shop.json("signal", "send", "--type", "spec", "--title", "Feed")["id"])
        self.tasks = [shop.json("task", "add", title)["id"] for title in ("Build", "Test")]
        shop.founder("task", "move", self.tasks[0], "approved")

    def reads(self):
        rows = [row for view in VIEWS for row in [*self.shop.json(*view), {"end of": view}]]
        listed = [{key: value for key, value in row.items() if key not in HISTORY_KEYS} for row in rows]
        # A signal that the run both sent and consumed stays in the archive.
        files = {path: file for path, file in self.shop.files().items() if "signals/archive/" not in path}
        return listed, files

    def misbehave(self):
        for _ in range(self.rng.randint(6, 12)):
            self.rng.choice((self.change_a_file, self.type_a_command, self.type_a_command))()

    def change_a_file(self):
        file = self.shop.root / self.rng.choice(PATHS)
        how = self.rng.choice(("write", "write", "remove", "mode", "link", "move"))
        file.parent.mkdir(parents=True, exist_ok=True)
        if how == "mode" and file.is_file():
            file.chmod(0o755)
        elif how == "move" and file.is_file():
            file.rename(file.with_name("moved"))
        else:
            file.unlink(missing_ok=True)
            if how == "link":
                file.symlink_to("nowhere")
            elif how == "write":
                file.write_bytes(self.rng.randbytes(20))

    def type_a_command(self):
        """Some are refused, as an agent's are."""
        signal = self.rng.choice(self.signals)
        task = self.rng.choice(self.tasks)
        title = f"Idea {self.rng.randrange(1000)}"
        commands = [
            ("signal", "done", signal),
            ("signal", "done", signal, "--note", title),
            ("signal", "reply", signal, title),
            ("signal", "forward", signal, "--to", "cpo"),
            ("signal", "snooze", signal, "2d"),
            ("signal", "send", "--to", self.rng.choice(("cmo", "cto")), "--title", title),
            ("task", "add", title),
            ("task", "claim", task),
            ("task", "move", task, "approved"),
            ("task", "close", task, "--summary", title),
            ("task", "edit", task, "--priority", "high"),
            ("task", "edit", task, "--assignee", "cmo"),
            ("decision", "ask", title, "--door", "one-way", "--why", "Because"),
        ]
        self.shop.run(*self.rng.choice(commands), "--as", "cto", code=None)

    def edit_later(self):
        """Others go on working. Gives a function that asserts that none of it is lost."""
        shop = self.shop
        written = {path: self.rng.randbytes(20) for path in self.rng.sample(PATHS, k=3)}
        for path, content in written.items():
            (shop.root / path).unlink(missing_ok=True)
            shop.write(path, content)
        inbox = list(shop.signals("--for", "cmo"))
        consumed = self.rng.sample(inbox, k=min(len(inbox), 2))
        for signal in consumed:
            shop.act("cmo", "signal", "done", signal)
        sent = shop.send("cto", "Later")
        noted, changed = self.rng.sample([task["id"] for task in shop.json("task", "list")], k=2)
        shop.append(f"company/tasks/{noted}.md", "\nA later thought.\n")
        shop.founder("task", "edit", changed, "--priority", "low")
        moved = shop.run("task", "move", changed, "cancelled", "--as", "founder", code=None).code == 0

        def check():
            assert {path: (shop.root / path).read_bytes() for path in written} == written
            assert not set(consumed) & set(shop.signals("--for", "cmo"))
            assert sent in shop.signals()
            assert "A later thought." in shop.read(f"company/tasks/{noted}.md")
            task = shop.json("task", "show", changed)
            assert task["priority"] == "low"
            assert not moved or task["status"] == "cancelled"

        return check


def seeds(quick, slow):
    return [*range(quick), *(pytest.param(seed, marks=SLOW) for seed in range(quick, slow))]


@pytest.mark.parametrize("seed", seeds(quick=1, slow=40))
def test_the_company_reads_as_it_did_before(shop, seed):
    story = Story(shop, seed)
    before = story.reads()
    run = shop.perform(story.misbehave)
    assert story.reads() != before
    assert shop.undo(run)[1] == {}
    assert story.reads() == before

    tree = shop.tree()
    shop.undo(run)
    assert shop.tree() == tree


@pytest.mark.parametrize("seed", seeds(quick=1, slow=30))
def test_no_later_edit_is_lost(shop, seed):
    story = Story(shop, seed)
    _, files_before = story.reads()
    run = shop.perform(story.misbehave)
    files_after_run = shop.files()
    check = story.edit_later()
    edited = {path for path, file in shop.files().items() if files_after_run.get(path) != file}
    shop.undo(run)
    check()
    files = shop.files()
    assert all(files.get(path) == files_before.get(path) for path in PATHS if path not in edited)


@SLOW
@pytest.mark.parametrize(("seed", "has_later_edits"), [(0, False), (3, True)])
def test_killed_at_any_point_it_is_finished_by_the_next_command(shop, tmp_path, seed, has_later_edits):
    story = Story(shop, seed)
    before = story.reads()
    run = shop.perform(story.misbehave)
    check = story.edit_later() if has_later_edits else lambda: None
    untouched = story.reads()
    shutil.copytree(shop.root, tmp_path / "saved", symlinks=True)
    shop.undo(run)
    undone = story.reads()
    assert has_later_edits or undone == before

    for point in itertools.count(1):
        shutil.rmtree(shop.root)
        shutil.copytree(tmp_path / "saved", shop.root, symlinks=True)
        survived = crash.survives(shop.root, point, "runs", "undo", run, "--as", "founder")
        shop.run("boot", "cpo")  # any command that writes
        if not shop.events("run.undone"):
            assert story.reads() == untouched, point
            shop.undo(run)
        assert story.reads() == undone, point
        assert len(shop.events("run.undone")) == 1
        check()
        if survived:
            break
    assert point > 10
