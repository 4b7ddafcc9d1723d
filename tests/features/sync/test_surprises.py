"""What would otherwise go missing or break between two machines without a word."""

import shutil

import pytest

from tests.features.sync.test_merging import shared, told

pytestmark = pytest.mark.slow  # each test syncs several clones through git

SETTINGS = "company/company.yaml"


def test_an_ignored_signal_travels_and_other_ignored_files_are_named(fleet):
    a, b = fleet.start("b")
    a.write(".gitignore", "*-draft.md\nlibrary/\n__pycache__/\n.env\n*.pem\n")
    a.write("signals/review-draft.md", "To: cto\n\nx\n")
    for path in ("company/library/note.md", "signals/key.pem", "skills/__pycache__/x.pyc", "company/.env"):
        a.write(path, "x\n")
    a.run("tick")
    assert sorted(a.sync()["held"]) == ["company/library/note.md", "signals/key.pem"]
    assert "note.md is not synced: it is ignored" in a.run("status").out
    b.sync()
    assert b.signals()["review-draft"]["state"] == "open"
    assert not (b.root / "signals/key.pem").exists()


@pytest.mark.parametrize("before_git", [False, True])
def test_the_name_outlives_the_cache(fleet, before_git):
    a = fleet.a
    away = fleet.folder / "away"
    a.name = ""
    if before_git:
        (a.root / ".git").rename(away)
    a.run("machine", "name", "laptop")
    if before_git:
        away.rename(a.root / ".git")
    a.sync()
    shutil.rmtree(a.root / ".orgos")
    assert [(row["name"], row["here"], row["primary"]) for row in a.json("machine")] == [
        ("laptop", True, True)
    ]


def test_an_edit_follows_a_role_that_moved(fleet, pair):
    a, b = pair
    shared(fleet, "roles/scout.md", "# Scout\n")
    a.write("roles/growth/scout.md", "# Scout\n")
    (a.root / "roles/scout.md").unlink()
    b.append("roles/scout.md", "More.\n")
    fleet.converge()
    assert (b.read("roles/growth/scout.md"), told(b)) == ("# Scout\nMore.\n", [])
    assert "More." in b.run("boot", "scout").out


def test_one_role_id_in_two_folders_is_a_conflict(fleet, pair):
    for clone in pair:
        clone.write(f"roles/team-{clone.name}/scout.md", f"Scout of {clone.name}.\n")
    fleet.converge()
    first, second = fleet.clones
    assert f"Scout of {first.name}." in second.run("boot", "scout").out
    copies = (first.root / "company/conflicts").rglob("*.md")
    assert ([copy.read_text() for copy in copies], len(told(first))) == ([f"Scout of {second.name}.\n"], 1)


@pytest.mark.parametrize("key", ["quiet_hours: 2{}:00-07:00\n", "sync_every: {}m\n"])
def test_a_key_added_twice_is_a_conflict(fleet, pair, key):
    first, second = fleet.clones
    before = first.read(SETTINGS)
    first.write(SETTINGS, key.format(1) + before)
    second.append(SETTINGS, key.format(2))
    fleet.converge()
    assert (second.read(SETTINGS), len(told(second))) == (key.format(1) + before, 1)


def test_a_script_that_does_not_travel_is_named(fleet):
    a, b = fleet.start("b")
    a.write("agent.py", "print()\n")
    a.write("protocols/schedules.yaml", 'jobs:\n  x: {cron: "0 7 * * *", command: [python, ./agent.py]}\n')
    assert "sync_paths" in a.sync()["held"]["agent.py"]
    a.append(SETTINGS, "sync_paths: [agent.py]\n")
    assert a.sync()["held"] == {}
    b.sync()
    assert b.read("agent.py") == "print()\n"
