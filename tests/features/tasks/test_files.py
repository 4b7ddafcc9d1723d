"""Task files as people write them, and edits that leave them as they were."""

import pytest

from orgos.features.tasks import header_edits
from orgos.features.tasks.board import load_board
from orgos.files import write
from tests.features.tasks.steps import add, do, ready, refused, show, told

PATH = "company/tasks/feed.md"


@pytest.mark.parametrize(
    "written",
    [
        "---\ntitle: Fix: login #12\nstatus: {}\n---\nstatus: new\n",
        "\ufeff---\r\nTitle: Feed\r\nStatus:   {}   # by Ann\r\nx:\r\n  status: kept\r\n---\r\nBody",
        "\n\n# Feed\n\n---\nstatus: '{}'\nnotes: |\n  status: kept\n---\n",
        '---\nstate: "{}"\nassignee: [@cto]\ndepends_on:\n---\n\n\n',
        "---\n  title: Feed\n  status: {}\n---\n",
        "---\rtitle: Feed\rstatus: {}\r---\r",
        "---\nstatus：{}\n---\n# 日历\u2028订阅\n",
        "**Status:** {}\n\n**Priority:** High\n\nThe feed.\n",
        "\ufeffStatus: {}\nPriority: P1\n\nThe feed.",
    ],
)
def test_a_move_changes_one_value_and_no_other_byte(team, written):
    file = team.write(PATH, written.format("new").encode())
    file.chmod(mode=0o640)
    assert do(team, "cpo", "move", "feed", "approved")["status"] == "approved"
    assert file.read_bytes() == written.format("approved").encode()
    assert file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("before", "key", "value", "after"),
    [
        ("---\r\na: 1\r\n---\r\nB", "pr", "#7", '---\r\na: 1\r\npr: "#7"\r\n---\r\nB'),
        ("\ufeff# Feed\n", "pr", "7", "\ufeff---\npr: 7\n---\n# Feed\n"),
        ("---\n---\nB\n", "pr", "7", "---\npr: 7\n---\nB\n"),
        ("Priority: low", "pr", "7", "Priority: low\npr: 7\n"),
        ("---\npr:\n---\n", "pr", "7", "---\npr: 7\n---\n"),
        ("---\npr: # soon\n---\n", "pr", "7", "---\npr: 7 # soon\n---\n"),
        ("---\npr: #6\n---\n", "pr", "7", "---\npr: 7\n---\n"),
        (
            "---\ndependsOn:\n- a\n# why\n- b\nz: 1\n---\n",
            "depends_on",
            ("c",),
            "---\ndependsOn: [c]\n# why\nz: 1\n---\n",
        ),
        ("---\ntitle: PR #1\n  and more\n---\n", "title", "New", "---\ntitle: New\n---\n"),
        ("---\na: 1\nassignee: cto\n---\n", "assignee", "", "---\na: 1\n---\n"),
    ],
)
def test_a_key_is_added_replaced_or_removed_in_place(before, key, value, after):
    assert header_edits.set_key(before, key, value) == after


@pytest.mark.parametrize(
    ("typed", "status"), [("priority: low\nstatus: new", "approved"), ("status: pending", "pending")]
)
def test_an_edit_saved_just_before_the_replacement_is_kept(team, monkeypatch, typed, status):
    file = team.write(PATH, "---\nstatus: new\n---\nOld\n")
    staged = write._staged

    def person_saves(path, text):
        if path == file and "Old" in file.read_text():
            file.write_text(f"---\n{typed}\n---\nNew\n")
        return staged(path, text)

    monkeypatch.setattr(write, "_staged", person_saves)
    do(team, "cpo", "move", "feed", "approved")
    assert file.read_text() == f"---\n{typed.replace('new', status)}\n---\nNew\n"
    assert team.events("task.moved")[-1]["status"] == status


def test_ready_is_unblocked_work_by_priority_then_age_and_closing_says_what_it_unblocked(team):
    low = add(team, "Z", "--priority", "P3")
    first = add(team, "Y")
    second = add(team, "X", "--assignee", "cmo")
    both = add(team, "W", "--priority", "urgent", "--depends-on", f"{first},{low}")
    assert ready(team) == [first, second, low]
    assert ready(team, "--for", "cto") == [first, low]
    assert f"blocked by {first}, {low}" in refused(team, "cto", "claim", both)
    assert do(team, "cto", "close", low, "--summary", "ok")["unblocked"] == []
    assert f"Unblocked {both}: W" in team.run("task", "close", first, "--summary", "ok", "--as", "cto").out
    assert ready(team) == [both, second]


def test_a_cycle_is_refused_and_printed(team):
    a = add(team, "A")
    b = add(team, "B", "--depends-on", a)
    c = add(team, "C", "--depends-on", b)
    before = team.tree()
    assert f"{a} -> {c} -> {b} -> {a}" in refused(team, "cpo", "edit", a, "--depends-on", c)
    assert f"{a} -> {a}" in refused(team, "cpo", "edit", a, "--depends-on", a)
    assert team.tree() == before


def test_each_bad_file_is_named_with_its_line_and_spares_the_rest(team):
    for name, header in {
        "a": "depends_on: b",
        "b": "depends_on: [[a]]",
        "c": "title: C\nstatus: finishd",
        "d": "depends_on: goo",
        "e": "depends_on: [c]",
        "f": "pr: soon",
        "good": "status: To Do\nassignee: ann",
    }.items():
        team.write(f"company/tasks/{name}.md", f"---\n{header}\n---\n")
    before = team.tree()
    assert ready(team) == ["good"]
    assert "a -> b -> a" in team.run("task", "ready", "--for", "cto").err
    found = {
        (p["path"][14:], p["line"], p["severity"]): p["message"]
        for p in team.json("check", code=1)["problems"]
    }
    assert "a -> b -> a" in found.pop(("a.md", 2, "error"))
    assert set(found) == {
        ("c.md", 3, "error"),
        ("d.md", 2, "error"),
        ("f.md", 2, "error"),
        ("good.md", 3, "warning"),
    }
    assert "c.md:3" in team.refused("task", "show", "c")
    assert team.tree() == before


def test_ids_are_not_reused_and_a_deleted_open_task_is_reported(team):
    done = add(team)
    dropped = add(team)
    later = add(team, "Later", "--depends-on", done)
    do(team, "cto", "close", done, "--summary", "ok")
    for key in (done, dropped):
        (team.root / f"company/tasks/{key}.md").unlink()
    assert f"open task {dropped} is gone" in team.run("brief").out
    assert ready(team) == [later]
    assert add(team) not in (done, dropped)
    brief = team.run("brief").out
    assert f"open task {dropped} is gone" in brief
    assert done not in brief


def test_text_stays_text(team):
    title = "a: b #c\nstatus: done"
    key = add(team, title, "--body", "---\nstatus: done\n---")
    do(team, "cto", "claim", key)
    do(team, "cto", "heartbeat", key, "--checkpoint", 'one\n---\n## Step 7\n"two"')
    task = show(team, key)
    assert (task["title"], task["status"]) == ("a: b #c status: done", "in_progress")
    assert task["checkpoint"] == 'one\n---\n## Step 7\n"two"'
    assert "> ## Step 7\n" in team.run("boot", "cto").out


def test_many_files_at_once_are_one_signal(team):
    for n in range(40):
        team.write(f"company/tasks/t{n}.md", f"# Task {n}\n")
    team.run("tick")
    team.run("tick")
    assert told(team) == [("task-new", "cpo")]
    assert [signal["title"] for signal in team.signals().values()] == ["40 tasks are now new"]


def test_needs_is_a_dependency(team):
    first = add(team, "Parser")
    team.write(PATH, f"---\ntitle: Feed\nneeds: {first}\n---\nDepends on: {first}\n")
    assert ready(team) == [first]
    assert "ignored" not in team.run("check").out


@pytest.mark.parametrize(
    ("rest", "said"),
    [
        ("blocks: login\n---\n", "'blocks' is ignored"),
        ("requires:\n  - login\n---\n", "'requires' is ignored"),
        ("---\nDepends on: login\n", "'Depends on' is ignored"),
        ("---\n\n# Feed\n\n- **Blocked by:** login\n", "'Blocked by' is ignored"),
        ("---\nAssignee: cto\n", "'Assignee' is ignored"),
    ],
)
def test_what_looks_like_a_key_and_is_not_read_is_a_warning(team, rest, said):
    team.write(PATH, f"---\ntitle: Feed\n{rest}")
    assert team.run("check").out.count(said) == 1


def test_a_transaction_sees_each_task_file_that_it_adds_edits_or_moves(office):
    office.write("company/tasks/feed.md", "---\ntitle: Feed\n---\n")
    office.write("company/tasks/import.md", "---\ntitle: Import\n---\n")

    def titles(tx):
        return sorted(task.title for task in load_board(tx).tasks.values())

    with office.company.write("founder") as tx:
        assert titles(tx) == ["Feed", "Import"]
        tx.edit("company/tasks/feed.md", lambda content: content.replace("Feed", "News"))
        assert titles(tx) == ["Import", "News"]
        tx.create("company/tasks/search.md", "---\ntitle: Search\n---\n")
        assert titles(tx) == ["Import", "News", "Search"]
        tx.move("company/tasks/import.md", "company/tasks/archive/import.md")
        assert titles(tx) == ["News", "Search"]
        office.write("company/tasks/search.md", "---\ntitle: Find\n---\n")
        tx.reread_files()
        assert titles(tx) == ["Find", "News"]
