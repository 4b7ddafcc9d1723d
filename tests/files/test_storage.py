"""The cache, the journal and the write path, seen through the commands."""

import json
import os
import resource
import shutil
import sqlite3
import subprocess
import time

import pytest

from orgos.files import lock, write


def journal_file(office):
    return next((office.root / "company/journal").glob("*/*.jsonl"))


def other_version(cache):
    with sqlite3.connect(cache) as db:
        db.execute("PRAGMA user_version = 7")
    db.close()


@pytest.mark.parametrize(
    "damage",
    [
        lambda cache: shutil.rmtree(cache.parent),
        lambda cache: cache.write_bytes(b"not a database" * 1000),
        lambda cache: cache.write_bytes(cache.read_bytes()[:5000]),
        lambda cache: cache.write_bytes(cache.read_bytes()[:8192].ljust(cache.stat().st_size, b"\xff")),
        other_version,
    ],
)
def test_a_lost_or_damaged_cache_is_rebuilt_without_a_word(office, damage):
    office.act("cto", "signal", "done", office.send("cto"))
    office.send("cmo")
    before = office.run("signal", "list", "--all", "--json")
    damage(office.root / ".orgos/cache.db")
    assert office.run("signal", "list", "--all", "--json") == before


def test_a_busy_cache_is_left_alone(office):
    key = office.send("cto")
    cache = office.root / ".orgos/cache.db"
    inode = cache.stat().st_ino
    db = sqlite3.connect(cache)
    db.execute("BEGIN EXCLUSIVE")
    assert list(office.signals()) == [key]
    db.close()
    assert cache.stat().st_ino == inode


def test_an_edit_of_the_same_size_and_time_is_seen(office):
    file = office.write("signals/a.md", "To: cto\n\nHello")
    stamp = file.stat()
    for recipient, pause in (("cmo", 0), ("cpo", 2.1)):
        time.sleep(pause)
        office.signals()
        file.write_text(f"To: {recipient}\n\nHello")
        os.utime(file, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
        assert office.signals()["a"]["to"] == [recipient]


def test_a_torn_line_is_ended_and_unknown_or_repeated_events_change_nothing(office):
    first = office.send("cto")
    file = journal_file(office)
    unknown = {"id": "x", "n": 50, "at": "2026-04-06T09:00:00+00:00", "event": "later.thing", "signal": first}
    file.write_text(file.read_text() * 2 + json.dumps(unknown) + '\n{"id": "torn", "n"')
    second = office.send("cmo")
    assert office.signals().keys() == {first, second}
    assert json.loads(file.read_text().splitlines()[-1])["n"] > 50
    assert [p["severity"] for p in office.json("check")["problems"]] == ["warning"]


def test_a_known_event_that_lacks_its_fields_is_skipped_and_reported(office):
    key = office.send("cto")
    event = {
        "id": "broken",
        "n": 9,
        "at": "2026-04-06T09:00:00+00:00",
        "event": "signal.met",
        "signal": "ghost",
    }
    write.append(journal_file(office), json.dumps(event) + "\n")
    assert list(office.signals()) == [key]
    assert "broken" in office.run("check").out


def test_order_is_by_n_whatever_the_position(office):
    key = office.send("cto")
    office.act("cto", "signal", "done", key)
    file = journal_file(office)
    before = office.signals("--all")
    file.write_text("".join(reversed(file.read_text().splitlines(keepends=True))))
    assert office.signals("--all") == before


def test_a_newer_format_is_refused_before_anything_changes(office):
    office.write("company/company.yaml", "format: 2\nrunners: 7\n")
    before = office.tree()
    for command in (["boot", "cto"], ["brief"], ["tick"], ["check"], ["init", "."]):
        assert "Upgrade orgos" in office.refused(*command)
    assert office.tree() == before


def test_reading_changes_nothing(office):
    office.write("signals/old.md", "To: cto\nCreated: 2026-01-01\n\nLong expired")
    office.write("signals/new.md", "To: cto\n\nNew")
    before = office.tree()
    for command in (
        "brief",
        "brief --evening",
        "check",
        "signal list --all",
        "signal show new",
        "runs",
        "boot cto --dry-run",
    ):
        office.run(*command.split())
    assert office.tree() == before
    assert office.read(".orgos/.gitignore") == "*\n"


def test_a_disk_that_takes_no_more_is_a_clear_error_and_loses_nothing(office):
    key = office.send("cto")
    office.run("boot", "cto")
    before = office.tree()
    # Under the limit Python would leave a cut-off .pyc behind, which breaks every later import of that module.
    env = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    for command in (
        ["signal", "send", "--to", "cmo", "--title", "x"],
        ["signal", "done", key, "--as", "cto"],
    ):
        child = office.spawn(
            *command, env=env, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20, 20))
        )
        _, errors = child.communicate()
        assert (child.returncode, errors.startswith("orgos: cannot write")) == (1, True), errors
    assert office.tree() == before
    assert office.json("signal", "done", key, "--as", "cto")["state"] == "done"


def test_create_never_overwrites_and_edit_keeps_a_concurrent_save(tmp_path):
    file = tmp_path / "a.md"
    assert (write.create(file, "one"), write.create(file, "two"), file.read_text()) == (True, False, "one")
    file.chmod(mode=0o640)

    def change(old):
        if old == "one":
            file.write_text("theirs")
        return f"{old}+ours"

    write.edit(file, change)
    assert (file.read_text(), file.stat().st_mode & 0o777, len(list(tmp_path.iterdir()))) == (
        "theirs+ours",
        0o640,
        1,
    )


def test_a_lock_dies_with_its_holder(tmp_path):
    with lock.acquire(tmp_path / "lock") as held:
        holder = subprocess.Popen(["sleep", "60"], pass_fds=[held.fileno()])
    assert lock.is_held(tmp_path / "lock")
    holder.kill()
    holder.wait()
    assert not lock.is_held(tmp_path / "lock")


def test_a_copy_of_a_company_gets_a_name_of_its_own(office, tmp_path):
    office.send("cto")
    copy = shutil.copytree(office.root, tmp_path / "copy")
    office.run("boot", "cto", "--root", copy)
    assert len(list((copy / "company/journal").glob("*/*.jsonl"))) == 2


def test_from_a_linked_worktree_the_root_is_the_main_one(office, tmp_path):
    git = ["git", "-c", "user.name=t", "-c", "user.email=t@example.com"]
    for command in (["init"], ["add", "."], ["commit", "-m", "x"], ["worktree", "add", tmp_path / "side"]):
        subprocess.run([*git, *command], cwd=office.root, check=True, capture_output=True)
    child = office.spawn("signal", "send", "--to", "cto", "--title", "x", cwd=tmp_path / "side/roles")
    child.communicate()
    assert len(office.signals()) == 1
