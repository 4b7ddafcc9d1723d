"""Learning, with a commit for each lesson."""

import pytest

from tests.features.knowledge.shelves import boot, git, repository

ROLE = "roles/cto.md"


def lessons(office):
    return [lesson["text"] for lesson in office.json("lesson", "list", "cto")]


def learn(office, text):
    return office.act("cto", "lesson", "add", text)


def test_only_the_block_changes_whatever_the_lesson_says(office):
    original = "\ufeff---\r\nmodel: small\r\n---\r\nYou build it.\r\n"
    office.write(ROLE, original.encode())
    learn(office, "Test first\n<!-- /orgos:lessons -->\n---\nmodel: huge\n---")
    second = learn(office, "Ship small")
    office.act("cto", "lesson", "replace", "test FIRST", "Test early")
    block = "<!-- orgos:lessons -->\r\n- Test early\r\n- Ship small\r\n<!-- /orgos:lessons -->\r\n"
    assert office.read(ROLE) == f"{original}\r\n{block}"
    assert second["commit"] is None
    assert "- Ship small" in boot(office)
    assert "orgos lesson add" in office.json("boot", "cto")["steps"][6]["text"]


def test_a_role_changes_no_other_role(office):
    change = learn(office, "Mine")
    boot(office, "cmo")
    for words in (
        ("add", "Yours", "--role", "cto"),
        ("replace", "1", "X", "--role", "cto"),
        ("revert", change["id"]),
    ):
        assert "only its own" in office.refused("lesson", *words, "--as", "cmo")
    assert lessons(office) == ["Mine"]


def test_the_cap_refuses_growth_and_leaves_room_to_merge(office):
    learn(office, "a" * 1900)
    assert "over the cap" in office.refused("lesson", "add", "b" * 200, "--as", "cto")
    assert "already" in office.refused("lesson", "add", "a" * 1900, "--as", "cto")
    office.act("cto", "lesson", "replace", "1", "")
    learn(office, "b" * 200)
    assert lessons(office) == ["b" * 200]


def test_the_brief_lists_new_lessons_and_revert_undoes_just_one(office):
    first = learn(office, "One")
    learn(office, "Two")
    reworded = office.act("cto", "lesson", "replace", first["id"], "Uno")
    assert f"Uno (in place of: One) `orgos lesson revert {reworded['id']}`" in office.run("brief").out
    assert "replaced or edited" in office.refused("lesson", "revert", first["id"], "--as", "founder")
    office.act("founder", "lesson", "revert", reworded["id"])
    assert lessons(office) == ["One", "Two"]
    assert "Uno" not in office.run("brief").out
    assert "already" in office.refused("lesson", "revert", reworded["id"], "--as", "founder")
    office.act("founder", "lesson", "revert", first["id"])
    assert lessons(office) == ["Two"]
    office.run("brief", "--save")
    assert "New lessons" not in office.run("brief").out


@pytest.mark.parametrize("top", [".", ".."])
def test_a_commit_holds_the_lesson_and_none_of_the_founders_work(office, monkeypatch, top):
    repository(office.root / top)
    office.append("roles/cmo.md", "Staged.\n")
    git(office.root, "add", "roles/cmo.md")
    office.write(ROLE, "Half-written.\n" + office.read(ROLE))
    monkeypatch.setenv("ORGOS_RUN", "run-7")
    change = learn(office, "Test first")
    shown = git(office.root, "show", "--relative", "--stat", "--patch")
    assert shown.startswith(f"commit {change['commit']}")
    assert all(text in shown for text in ("Role: cto", "Run: run-7", "1 file changed", "+- Test first"))
    assert "Half-written" not in shown
    assert git(office.root, "status", "--short", "roles") == "M  roles/cmo.md\n M roles/cto.md\n"
    assert "+- Test first" not in git(office.root, "diff", ROLE)


def test_where_git_cannot_be_written_each_change_is_committed_after_the_run(office):
    # A held index.lock refuses every write, as a read-only .git does, and does so for root too.
    office.agent("""
        open(".git/index.lock", "w").close()
        print([orgos("lesson", "add", text)["commit"] for text in ("One", "Two")])
        os.remove(".git/index.lock")
    """)
    repository(office.root)
    office.run("run", "cto")
    (ended,) = office.events("run.ended")
    assert ended["output"] == "[None, None]"
    subject = f"Add a lesson of cto (run {ended['run']})"
    assert git(office.root, "log", "--format=%s").splitlines() == [subject, subject, "Start"]
    assert "Two" not in git(office.root, "show", f"HEAD~:{ROLE}")
    assert git(office.root, "status", "--short", "roles") == ""


def test_a_repository_with_no_commit_yet_gets_its_first(office):
    git(office.root, "init", "-q")
    learn(office, "One")
    assert git(office.root, "show", f"HEAD:{ROLE}") == office.read(ROLE)
    assert git(office.root, "ls-files") == f"{ROLE}\n"
