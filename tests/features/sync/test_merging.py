"""Two machines change the same thing, and nobody has to mend it."""

import pytest

pytestmark = pytest.mark.slow  # each test syncs several clones through git


def shared(fleet, path, text):
    fleet.a.write(path, text)
    fleet.converge()


def told(clone):
    return [signal for signal in clone.signals().values() if signal["type"] == "conflict"]


def titles(clone):
    return sorted(signal["title"] for signal in clone.signals().values())


def test_both_consume_and_the_follow_up_exists_once(fleet, pair):
    shared(fleet, "protocols/signals.yaml", "types:\n  built: {to: cto, then: launch}\n  launch: {to: cmo}\n")
    a, b = pair
    key = a.send("cto", "Feed", "--type", "built")
    fleet.converge()
    b.skew = -200
    for clone in pair:
        clone.act("cto", "signal", "done", key, "--note", f"by {clone.name}")
    fleet.converge()
    assert sorted((s["type"], s["state"]) for s in b.signals("--all").values()) == [
        ("built", "done"),
        ("launch", "open"),
    ]


def test_work_done_outranks_an_expiry_by_a_fast_clock(fleet, pair):
    a, b = pair
    key = a.send("cto", "Soon", "--expires", "1h")
    fleet.converge()
    a.skew = 7200
    a.run("tick")
    b.act("cto", "signal", "done", key)
    fleet.converge()
    assert [signal["state"] for signal in a.signals("--all").values()] == ["done"]
    assert a.json("brief")["expired_unhandled"] == []


def test_a_new_file_under_an_archived_name_is_kept_apart(fleet, pair):
    a, b = pair
    text = "To: cto\n\n# {}\n" + "The same long text.\n" * 30
    shared(fleet, "signals/x.md", text.format("Old"))
    a.act("cto", "signal", "done", "x")
    b.write("signals/x.md", text.format("New"))
    fleet.converge()
    assert titles(a) == ["New"]
    assert "# Old" in a.read("signals/archive/2026-04/x.md")


def test_closing_by_hand_what_was_archived_opens_nothing(fleet, pair):
    a, b = pair
    shared(fleet, "signals/x.md", "---\nto: cto\n---\nHello\n")
    a.act("cto", "signal", "done", "x")
    b.replace("signals/x.md", "to: cto", "to: cto\nstatus: done")
    fleet.converge()
    assert list(a.signals("--all")) == ["x"]


@pytest.mark.parametrize("consumed", [False, True])
def test_two_signals_under_one_name_are_both_delivered(fleet, pair, consumed):
    a, b = pair
    a.write("signals/todo.md", "To: cto\n\nFrom a\n")
    b.write("signals/todo.md", "To: cmo\n\nFrom b\n")
    if consumed:
        b.act("cmo", "signal", "done", "todo")
    fleet.converge()
    assert (
        sorted((s["title"], s["to"]) for s in a.signals().values())
        == [("From a", ["cto"]), ("From b", ["cmo"])][: 2 - consumed]
    )


def test_two_different_replies_both_arrive(fleet, pair):
    a, _ = pair
    key = a.act("cto", "signal", "send", "--to", "founder", "--title", "Which?")["id"]
    fleet.converge()
    for clone in pair:
        clone.act("founder", "signal", "reply", key, f"Answer of {clone.name}")
    fleet.converge()
    assert sorted(signal["body"] for signal in a.signals().values()) == ["Answer of a", "Answer of b"]


def test_daily_notes_and_lessons_merge(fleet, pair):
    a, _ = pair
    for round in ("first", "second"):
        for clone in pair:
            clone.act("cto", "remember", f"Note {round} of {clone.name}")
            clone.act("cto", "lesson", "add", f"Lesson {round} of {clone.name}")
        fleet.converge()
    notes = a.read("company/memory/cto/2026-04-06.md")
    role = a.read("roles/cto.md")
    for words in ("first of a", "first of b", "second of a", "second of b"):
        assert (notes.count(f"Note {words}"), role.count(f"Lesson {words}")) == (1, 1)
    assert role.count("<!-- orgos:lessons -->") == 1
    assert told(a) == []


def test_task_keys_merge(fleet, pair):
    a, b = pair
    path = "company/tasks/feed.md"
    shared(fleet, path, "---\ntitle: Feed\npriority: low\nassignee: cto\n---\nBuild it.\n")
    a.replace(path, "low", "high\npr: 12")
    b.replace(path, "assignee: cto", "assignee: cpo\nrelease: v1")
    fleet.converge()
    assert {"priority: high", "assignee: cpo", "pr: 12", "release: v1"} < set(a.read(path).splitlines())
    assert told(a) == []


def test_the_board_takes_the_later_focus(fleet, pair):
    a, b = pair
    a.act("founder", "state", "set", "--stage", "Alpha")
    b.send("cto")
    b.act("founder", "state", "set", "--stage", "Beta")
    fleet.converge()
    board = a.read("company/COMPANY-STATE.md")
    assert ("Alpha" in board, "Beta" in board, told(a)) == (False, True, [])


def test_edits_to_neighbouring_lines_merge_whatever_the_line_endings(fleet, pair):
    a, b = pair
    shared(fleet, "roles/cto.md", "One.\nTwo.\nThree.\n")
    a.write("roles/cto.md", b"ONE.\r\nTwo.\r\nThree.\r\n")
    b.write("roles/cto.md", "One.\nTWO.\nThree.")
    fleet.converge()
    assert (a.read("roles/cto.md").split(), told(a)) == (["ONE.", "TWO.", "Three."], [])


@pytest.mark.parametrize("path", ["roles/cto.md", "company/context/identity.md", "company/logo.png"])
def test_the_same_lines_keep_both_versions_and_tell_the_founder(fleet, pair, path):
    binary = b"\xff\0" * path.endswith(".png")
    shared(fleet, path, binary + b"Base.\n")
    for clone in pair:
        clone.write(path, binary + f"Version {clone.name}.\n".encode())
    fleet.converge()
    first, second = fleet.clones
    (copy,) = (name for name in first.tree() if name.startswith("company/conflicts/"))
    assert first.tree()[path].endswith(f"Version {first.name}.\n".encode())
    assert first.tree()[copy].endswith(f"Version {second.name}.\n".encode())
    (signal,) = told(first)
    assert (signal["to"], path in signal["title"], copy in signal["body"]) == (["founder"], True, True)
    assert path in second.run("brief").out
    assert "=======" not in second.run("boot", "cto").out
    (second.root / copy).unlink()
    fleet.converge()
    assert told(first) == []


def test_an_edit_outlives_a_deletion(fleet, pair):
    a, b = pair
    (a.root / "roles/cmo.md").unlink()
    b.append("roles/cmo.md", "And more.\n")
    fleet.converge()
    assert a.read("roles/cmo.md").endswith("And more.\n")


def test_two_briefs_of_one_day_are_both_kept(fleet, pair):
    a, b = pair
    b.send("cto")
    for clone in pair:
        clone.run("brief", "--save")
    fleet.converge()
    assert (len(list((a.root / "company/briefs").iterdir())), told(a)) == (2, [])


def test_what_a_clock_a_year_ahead_has_expired_comes_back_on_every_clone(fleet, pair):
    a, b = pair
    key = a.send("cto", "Fresh")
    a.skew = 365 * 86400
    a.run("tick")
    fleet.converge()
    assert b.signals() == {}
    a.skew = 0
    a.run("tick")
    fleet.converge()
    assert (list(b.signals()), b.json("brief")["expired_unhandled"]) == ([key], [])
