"""A capture looks only at what was touched since the last, and must miss nothing by that."""

import os
import random
import shutil
import stat
import time

import pytest

from orgos.features.receipts import captures, folders, on_disk
from orgos.features.receipts.store import Store


def mode_of(shop, path):
    return stat.S_IMODE((shop.root / path).stat().st_mode)


@pytest.mark.parametrize("count", [3, 150])
def test_new_files_among_old_ones_and_ignored_ones(shop, count):
    shop.write(".gitignore", "*.log\n")
    shop.write("notes/old.md", "old")
    added = [f"notes/[{number}]*.md" for number in range(count)] + [":odd\nname", "new/deep/a.md"]

    def work():
        for path in (*added, "notes/a.log", "logs/b.log"):
            shop.write(path, "new")

    run = shop.perform(work)
    assert shop.changed(run) == dict.fromkeys(added, "added")
    assert {entry["path"] for entry in shop.receipt(run)["unseen"]} == {"notes/a.log", "logs/b.log"}


def test_a_file_that_is_only_touched_is_unchanged_and_one_of_the_same_size_is_not(shop):
    shop.write("touched.md", "same")
    shop.write("swapped.md", "1234")

    def work():
        os.utime(shop.root / "touched.md", (1, 1))
        shop.write("swapped.md", "4321")

    assert shop.changed(shop.perform(work)) == {"swapped.md": "changed"}


def test_what_changed_between_two_runs_is_neithers(shop):
    for path in ("a.md", "b.md"):
        shop.write(path, "old")
    shop.perform(lambda: shop.write("a.md", "the first run's"))
    shop.write("a.md", "mine")
    shop.write("c.md", "mine")
    (shop.root / "b.md").unlink()
    run = shop.perform(lambda: shop.write("a.md", "the second run's"))
    assert shop.undo(run) == ({"a.md"}, {})
    assert shop.read("a.md") == "mine"


def test_a_folder_that_the_run_makes_a_repository_is_still_seen(shop):
    shop.write("site/old.md", "old")

    def work():
        shop.git("init", "-q", folder="site")
        shop.write("site/new.md", "new")

    assert shop.changed(shop.perform(work)) == {"site/new.md": "added"}


def test_a_folder_that_becomes_a_link_to_itself_comes_back(shop):
    shop.write("notes/a.md", "old")

    def work():
        shutil.rmtree(shop.root / "notes")
        (shop.root / "notes").symlink_to("notes")

    assert shop.undo(shop.perform(work)) == ({"notes", "notes/a.md"}, {})
    assert shop.read("notes/a.md") == "old"


def test_a_file_that_the_run_starts_ignoring_is_not_copied_again(shop):
    shop.write("keys.txt", "none yet")

    def work():
        shop.write(".gitignore", "keys.txt\n")
        shop.write("keys.txt", "hunter2")

    shop.perform(work)
    shop.perform(lambda: None)
    assert "hunter2" not in shop.git(
        "--git-dir=.orgos/captures", "cat-file", "--batch-all-objects", "--batch"
    )


def test_a_workdir_that_was_empty_and_one_that_the_run_removes(shop):
    (shop.root.parent / "site").mkdir()
    shop.header("cto", "workdir: ../site")
    assert shop.changed(shop.perform(lambda: shop.write("../site/a.md", "x"))) == {"../site/a.md": "added"}
    shop.undo(shop.perform(lambda: shutil.rmtree(shop.root.parent / "site")))
    assert shop.read("../site/a.md") == "x"


def test_without_the_list_from_before_no_file_is_taken_for_new(shop):
    run = shop.perform(lambda: next(shop.root.glob(".orgos/runs/*/index-0")).unlink())
    assert shop.changed(run) == {}
    assert "from before the run is gone" in shop.receipt(run)["gaps"][0]


def test_a_pruning_keeps_what_a_run_that_is_going_will_need(shop, monkeypatch):
    monkeypatch.setattr(captures, "PRUNE_AFTER_BYTES", 0)
    shop.header("cmo", "reports_to: cto")
    shop.write("a.md", "old")

    def work():
        shop.write("a.md", "new")
        shop.work = lambda run: None
        shop.do("run", "cmo")

    shop.undo(shop.perform(work))
    assert shop.read("a.md") == "old"


@pytest.mark.parametrize("seconds_before", [0, pytest.param(2.1, marks=pytest.mark.slow)])
def test_a_chmod_between_runs_is_known_when_the_file_comes_back(shop, seconds_before):
    shop.write("vault/inner/key", "old")
    time.sleep(seconds_before)  # within a second or two git cannot see it, and later only git does
    for _ in range(2):
        shop.perform(lambda: None)
    (shop.root / "vault/inner/key").chmod(0o600)
    (shop.root / "vault").chmod(0o700)
    shop.perform(lambda: None)
    shop.undo(shop.perform(lambda: shutil.rmtree(shop.root / "vault")))
    assert (mode_of(shop, "vault/inner/key"), mode_of(shop, "vault")) == (0o600, 0o700)


def test_permissions_that_were_lost_are_read_again(shop):
    shop.write("key", "old")
    (shop.root / "key").chmod(0o600)
    shop.perform(lambda: None)
    shutil.rmtree(shop.root / ".orgos/captures/permissions")
    shop.undo(shop.perform((shop.root / "key").unlink))
    assert mode_of(shop, "key") == 0o600


def change_at_random(rng, folder):
    """With so few names, files, folders and links keep taking each other's places."""
    path = folder.joinpath(*rng.choices(("a", "b c", "x.log"), k=rng.randint(1, 3)))
    for parent in reversed(path.relative_to(folder).parents):
        if (folder / parent).is_symlink() or (folder / parent).is_file():
            (folder / parent).unlink()
        (folder / parent).mkdir(exist_ok=True)
    how = rng.choice(("write", "write", "write", "chmod", "remove", "link"))
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    elif how in ("remove", "link") or path.is_symlink():
        path.unlink(missing_ok=True)
    if how == "link":
        path.symlink_to(rng.choice(("a", "b c", "nowhere")))
    elif how == "write":
        path.write_bytes(rng.randbytes(4))
    elif how == "chmod" and path.exists():
        path.chmod(rng.choice((0o600, 0o644, 0o755)))


def read_all(top, folder):
    """Each file that is not ignored, found the slow way."""
    paths = (
        os.path.relpath(f"{inside}/{name}", top)
        for inside, folder_names, file_names in os.walk(folder)
        for name in (*folder_names, *file_names)
    )
    return {path: file for path in paths if "x.log" not in path and (file := on_disk.read(top / path))}


@pytest.mark.parametrize("inside", [".", "deep/in side"])
@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))])
def test_captures_agree_with_reading_every_file(tmp_path, seed, inside):
    rng = random.Random(seed)
    top = tmp_path / "top"
    folder = top / inside
    (top / ".git/info").mkdir(parents=True)
    (top / ".git/info/exclude").write_text("*.log\n")
    folder.mkdir(parents=True, exist_ok=True)
    store = Store(tmp_path / "own")
    saved_index = tmp_path / "saved"
    with store.locked():
        store.prepare()
        for _ in range(12):
            for _ in range(rng.randint(0, 4)):
                change_at_random(rng, folder)
            old = read_all(top, folder)
            before = folders.capture_before(store, folder, top, saved_index=saved_index)
            for _ in range(rng.randint(0, 6)):
                change_at_random(rng, folder)
            (folder.parent / "outside").write_bytes(rng.randbytes(4))
            new = read_all(top, folder)
            after = folders.capture_after(store, folder, top, saved_index=saved_index)

            expected = {
                path: tuple(file and file.version for file in (old.get(path), new.get(path)))
                for path in {*old, *new}
            }
            assert {each.path: (each.before, each.after) for each in after.differences} == {
                path: versions for path, versions in expected.items() if versions[0] != versions[1]
            }
            private = {path for path, file in old.items() if file.permissions == 0o600}
            assert private == {path for path in old if before.permissions.get(path) == 0o600}
