"""This clone's copies of files: a git repository in `.orgos/` that has only blobs, and an index for each folder.

The user's own repository is never written to.
"""

import hashlib
from collections.abc import Container, Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from orgos.files import git, lock, text, write
from orgos.files.stored import Stored

FOLDER = "captures"
PLAIN = "100644"
EXECUTABLE = "100755"
LINK = "120000"
_BLOCK = 4096  # bytes that the smallest file takes on disk

# These outrank the user's own settings, which must not run a program, alter a byte or hide a change.
_CONFIG = """\
[core]
repositoryformatversion = 0
bare = false
filemode = true
symlinks = true
ignorecase = {ignores_case}
autocrlf = false
trustctime = true
checkStat = default
ignoreStat = false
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


class Version(Stored):
    """One state of a file, as git names it."""

    mode: str
    blob: str


class Difference(Stored):
    """None where the file is not there."""

    path: str
    before: Version | None = None
    after: Version | None = None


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

    def index_file(self, folder: Path, top: Path) -> Path:
        return self.path / "indexes" / text.digest(f"{folder} {top}")

    def permissions_file(self, index_file: Path) -> Path:
        return self.path / "permissions" / index_file.name

    def index_files(self) -> list[Path]:
        return list(self.path.glob("indexes/*"))

    def set_ignore_rules(self, top: Path, patterns: Iterable[str]) -> None:
        """Ignore these patterns, and what the user's repository at `top` excludes, until the next call."""
        rules = "".join(f"{pattern}\n" for pattern in patterns).encode()
        with suppress(OSError):
            rules = (top / ".git/info/exclude").read_bytes() + b"\n" + rules
        (self.path / "info/exclude").write_bytes(rules)

    def has(self, blob: str) -> bool:
        """Nothing is ever packed, so each is a file."""
        return (self.path / "objects" / blob[:2] / blob[2:]).exists()

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """The content of each blob that is still kept."""
        kept = [blob for blob in dict.fromkeys(blobs) if self.has(blob)]
        if not kept:
            return {}
        wanted = "\n".join(kept).encode()
        output = git.raw(self.path, "cat-file", "--batch", stdin=wanted, env={"GIT_DIR": str(self.path)})
        contents = {}
        position = 0
        # Each answer is a line that ends in the size, and then the content and a line break.
        for blob in kept:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():  # the line says "missing", and nothing follows it
                position = start
                continue
            end = start + int(size)
            # A power cut can leave an object that is empty or cut short.
            if blob_id(output[start:end]) == blob:
                contents[blob] = output[start:end]
            position = end + 1
        return contents

    @property
    def growth(self) -> int:
        """About how many bytes were added since the last pruning."""
        with suppress(OSError, ValueError):
            return int((self.path / "growth").read_bytes())
        return 0

    def note_growth(self, size: int, files: int) -> None:
        (self.path / "growth").write_text(str(self.growth + size + files * _BLOCK))

    def keep_only(self, blobs: Container[str]) -> int:
        """Drop every other copy. Gives the bytes that are left."""
        left = 0
        for file in list(self.path.glob("objects/*/*")):
            if file.parent.name + file.name in blobs:
                left += max(file.stat().st_size, _BLOCK)
            else:
                file.unlink()
        (self.path / "growth").unlink(missing_ok=True)
        return left

    def drop_indexes(self) -> None:
        for file in (*self.index_files(), *self.path.glob("permissions/*")):
            file.unlink()
