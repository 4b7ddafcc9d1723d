"""This clone's copies of files: a git repository in `.orgos/` with no branch, and an index for each folder.

The user's own repository is never written to.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Collection, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import NamedTuple

from orgos.files import git, lock, text, write
from orgos.files.stored import Stored

FOLDER = "captures"
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"  # git knows it without storing it
PLAIN = "100644"
EXECUTABLE = "100755"
LINK = "120000"
_ABSENT = "000000"
_BLOCK = 4096  # bytes that the smallest file takes on disk

# These outrank the user's own settings, which must neither run a program nor alter a byte.
_CONFIG = """\
[core]
repositoryformatversion = 0
bare = false
filemode = true
symlinks = true
ignorecase = {ignores_case}
autocrlf = false
fsmonitor = false
hooksPath = /dev/null
splitIndex = false
sparseCheckout = false
untrackedCache = false
preloadIndex = false
looseCompression = 1
[index]
version = 4
"""
_ATTRIBUTES = "* -text -filter -ident -working-tree-encoding !eol !diff\n"
# With no commit every copied file has a line that starts "A ". A second space means that it is unchanged.
_STATUS_LINE = re.compile(rb"\0.([^ \0]) ([^\0]+)")


class Version(Stored):
    """One state of a file, as git names it."""

    mode: str
    blob: str


class Difference(Stored):
    """None where the file is not there."""

    path: str
    before: Version | None = None
    after: Version | None = None


class Status(NamedTuple):
    """How a folder differs from its index. Paths start at its top, and a folder's ends in a slash."""

    written: list[str]
    removed: list[str]
    ignored: list[str]


def blob_id(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


class Store:
    def __init__(self, own: Path) -> None:
        self.path = own / FOLDER

    def locked(self) -> AbstractContextManager[None]:
        """Hold it to use an `Index` or to prune. Never take the company's lock inside it."""
        return lock.hold(self.path / "lock")

    def prepare(self) -> None:
        """Make the repository, if there is none. By hand, which spares a process and the user's templates."""
        if (self.path / "HEAD").exists():
            return
        self.path.chmod(mode=0o700)  # it has copies of files that others may not be allowed to read
        for name in ("objects", "refs", "indexes"):
            (self.path / name).mkdir(exist_ok=True)
        ignores_case = (self.path / "OBJECTS").exists()
        write.replace(self.path / "config", _CONFIG.format(ignores_case=ignores_case))
        write.replace(self.path / "info/attributes", _ATTRIBUTES)
        write.replace(self.path / "HEAD", "ref: refs/heads/none\n")

    def has(self, object_id: str) -> bool:
        """Nothing is ever packed, so each object is a file."""
        return object_id == EMPTY_TREE or (self.path / "objects" / object_id[:2] / object_id[2:]).exists()

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """The content of each blob that is still kept."""
        kept = [blob for blob in dict.fromkeys(blobs) if self.has(blob)]
        if not kept:
            return {}
        output = self._git("cat-file", "--batch", stdin="\n".join(kept).encode())
        contents = {}
        position = 0
        for blob in kept:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            end = start + int(size) if size.isdigit() else start - 1
            # A power cut can leave an object that is empty or cut short.
            if blob_id(output[start:end]) == blob:
                contents[blob] = output[start:end]
            position = end + 1
        return contents

    def compare(self, before: str, after: str) -> list[Difference]:
        """The files that differ between two trees."""
        if before == after:
            return []
        fields = os.fsdecode(self._git("diff-tree", "-r", "-z", "--no-renames", before, after)).split("\0")
        differences = []
        for summary, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old_blob, new_blob, _ = summary.removeprefix(":").split()
            old = None if old_mode == _ABSENT else Version(mode=old_mode, blob=old_blob)
            new = None if new_mode == _ABSENT else Version(mode=new_mode, blob=new_blob)
            differences.append(Difference(path=path, before=old, after=new))
        return differences

    @property
    def growth(self) -> int:
        """About how many bytes were added since the last pruning."""
        with suppress(OSError, ValueError):
            return int((self.path / "growth").read_bytes())
        return 0

    def note_growth(self, size: int, files: int) -> None:
        (self.path / "growth").write_text(str(self.growth + size + files * _BLOCK))

    def keep_only(self, trees: Collection[str]) -> int:
        """Drop every copy that neither these trees nor an index holds. Gives the bytes that are left."""
        present = [tree for tree in trees if self.has(tree)]
        for index in (self.path / "indexes").iterdir():
            present.append(self._git("write-tree", index=index).decode().strip())
        self._git("prune", "--expire=now", "--", *present)
        (self.path / "growth").unlink(missing_ok=True)
        return sum(max(file.stat().st_size, _BLOCK) for file in self.path.glob("objects/*/*"))

    def drop_indexes(self) -> None:
        shutil.rmtree(self.path / "indexes")
        (self.path / "indexes").mkdir()

    def _git(self, *words: str, stdin: bytes = b"", index: Path | None = None) -> bytes:
        env = {"GIT_DIR": str(self.path), "GIT_INDEX_FILE": str(index or self.path / "index")}
        return git.raw(self.path, *words, stdin=stdin, env=env)


class Index:
    """What the store last saw of one folder. `top` is the folder from which its ignore rules are read."""

    def __init__(self, store: Store, folder: Path, top: Path) -> None:
        self._store = store
        self._folder = folder
        self._top = top
        self.file = store.path / "indexes" / text.digest(f"{folder} {top}")

    def status(self, never_entered: Iterable[str]) -> Status:
        """`never_entered` are patterns to ignore, besides the folder's own."""
        rules = "".join(f"{pattern}\n" for pattern in never_entered).encode()
        with suppress(OSError):
            rules = (self._top / ".git/info/exclude").read_bytes() + b"\n" + rules
        (self._store.path / "info/exclude").write_bytes(rules)
        options = ("--porcelain", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames")
        output = self._git(self._folder, "status", *options, "--", ".")
        status = Status(written=[], removed=[], ignored=[])
        by_code = {b"D": status.removed, b"!": status.ignored}
        for code, path in _STATUS_LINE.findall(b"\0" + output):
            by_code.get(code, status.written).append(os.fsdecode(path))
        return status

    def update(self, *, copy: Collection[str], drop: Collection[str]) -> str:
        """Copy these files and forget those. Gives the tree of all that it then holds."""
        if drop:
            self._git(self._top, "update-index", "--force-remove", "-z", "--stdin", paths=drop)
        if copy:
            # With --remove, a file that has gone in the meantime is no error.
            self._git(
                self._top, "update-index", "--add", "--remove", "--replace", "-z", "--stdin", paths=copy
            )
        return self._git(self._top, "write-tree").decode().strip()

    def forget(self) -> None:
        """Start afresh. The copies stay, so only their hashes are worked out again."""
        self.file.unlink(missing_ok=True)
        self.file.with_suffix(".lock").unlink(missing_ok=True)

    def _git(self, folder: Path, *words: str, paths: Iterable[str] = ()) -> bytes:
        env = {
            "GIT_DIR": str(self._store.path),
            "GIT_WORK_TREE": str(self._top),
            "GIT_INDEX_FILE": str(self.file),
            "GIT_OPTIONAL_LOCKS": "1",  # `status` may save what it learns, or it reads touched files each time
        }
        return git.raw(folder, *words, stdin=b"".join(os.fsencode(path) + b"\0" for path in paths), env=env)
