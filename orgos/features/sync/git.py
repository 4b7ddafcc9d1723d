"""The git program, run in a company's folder. Paths are from the company's root, so `../x` lies outside it."""

import os
import posixpath
from collections.abc import Container, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from orgos.core.state import clone
from orgos.files.errors import OrgosError
from orgos.files.git import GitError, raw

# The exit codes that a call accepts.
SUCCESS = (0,)
OR_NOT_FOUND = (0, 1)

_PLAIN_FILE = "100644"


class Blob(NamedTuple):
    """One version of a file, as git stores it."""

    mode: str
    id: str

    @property
    def is_regular_file(self) -> bool:
        """False for a link or a submodule."""
        return self.mode.startswith("100")


class Change(NamedTuple):
    """None is a file that is not there."""

    old: Blob | None
    new: Blob | None


class Git:
    def __init__(self, root: Path, machine: str) -> None:
        self.root = root
        self._env: dict[str, str] = {}
        try:
            lines = self.run("rev-parse", "--absolute-git-dir", "--show-prefix").split("\n")
        except GitError as error:
            if "not a git repository" not in str(error):
                raise
            raise OrgosError(
                "the company is not in a git repository. Run: git init && git remote add origin URL"
            ) from None
        self.folder = Path(lines[0])  # `.git`
        self.prefix = lines[1]  # the company's root, from the repository's top
        entries = (entry.partition("\n") for entry in self.fields("config", "--list", "-z"))
        self.config = {key: value for key, _, value in entries}
        if not self.config.keys() >= {"user.name", "user.email"}:
            self._env = _stand_in_identity(machine)

    def raw(self, *words: str, stdin: bytes = b"", index: str = "", ok: Container[int] = SUCCESS) -> bytes:
        """`index` is a file to use in place of the repository's own index."""
        env = dict(self._env)
        if index:
            env["GIT_INDEX_FILE"] = index
        return raw(self.root, *words, stdin=stdin, env=env, ok=ok)

    def run(self, *words: str, stdin: str = "", index: str = "", ok: Container[int] = SUCCESS) -> str:
        output = self.raw(*words, stdin=os.fsencode(stdin), index=index, ok=ok)
        return os.fsdecode(output).removesuffix("\n")

    def fields(self, *words: str) -> list[str]:
        """The output of a command that was given -z."""
        return self.run(*words).split("\0")[:-1]

    def find_commit(self, name: str) -> str:
        """Its id, or "" if there is no such commit."""
        return self.run("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", ok=OR_NOT_FOUND)

    def merge_base(self, one: str, other: str) -> str:
        """The newest commit in the history of both, or "" if they share none."""
        return self.run("merge-base", one, other, ok=OR_NOT_FOUND)

    def from_root(self, path: str) -> str:
        """A path from the repository's top, as one from the company's root."""
        if path.startswith(self.prefix):
            return path.removeprefix(self.prefix)
        return posixpath.relpath(f"/{path}", f"/{self.prefix}")

    def changes(self, old: str, new: str) -> dict[str, Change]:
        """By path alone: rename detection would take a new `x.md` for the archived one."""
        fields = self.fields("diff-tree", "-r", "-z", "--no-renames", old, new)
        changes = {}
        # Two fields for each file: `:OLD_MODE NEW_MODE OLD_ID NEW_ID STATUS`, and then its path.
        for summary, path in zip(fields[::2], fields[1::2], strict=True):
            old_mode, new_mode, old_id, new_id, *_ = summary.removeprefix(":").split()
            changes[self.from_root(path)] = Change(old=_blob(old_mode, old_id), new=_blob(new_mode, new_id))
        return changes

    def list_files(self, commit: str, *folders: str) -> list[str]:
        return self.fields("ls-tree", "-r", "-z", "--name-only", commit, "--", *folders)

    def read(self, blob: Blob | None) -> bytes:
        return self.raw("cat-file", "blob", blob.id) if blob else b""

    def store(self, data: bytes, mode: str = _PLAIN_FILE) -> Blob:
        blob_id = self.raw("hash-object", "-w", "--stdin", stdin=data).decode().strip()
        return Blob(mode=mode, id=blob_id)

    def build_commit(self, parents: list[str], files: Mapping[str, Blob | None], message: str) -> str:
        """A commit of the first parent's files with these changed. No branch, index or file is touched."""
        # To `update-index`, mode 0 removes a path. The id must still be as long as this repository's ids.
        removal = Blob(mode="0", id="0" * len(parents[0]))
        entries = []
        # Removals come first, since a file may take the place of a folder.
        for path in sorted(files, key=lambda path: files[path] is not None):
            blob = files[path] or removal
            entries.append(f"{blob.mode} {blob.id}\t{posixpath.normpath(self.prefix + path)}\0")
        with TemporaryDirectory(dir=self.root / clone.OWN) as folder:
            index = f"{folder}/index"
            self.run("read-tree", parents[0], index=index)
            self.run("update-index", "-z", "--index-info", stdin="".join(entries), index=index)
            tree = self.run("write-tree", index=index)
        return self.run("commit-tree", tree, *(f"-p{parent}" for parent in parents), stdin=message)


def _blob(mode: str, blob_id: str) -> Blob | None:
    """git gives the mode 000000 to a file that is not there."""
    return Blob(mode=mode, id=blob_id) if int(mode) else None


def _stand_in_identity(machine: str) -> dict[str, str]:
    """git commits nothing without a name and an address, and a fresh server has neither."""
    name = f"orgos on {machine}"
    email = f"orgos@{machine}.invalid"
    defaults = {
        "GIT_AUTHOR_NAME": name,
        "GIT_AUTHOR_EMAIL": email,
        "GIT_COMMITTER_NAME": name,
        "GIT_COMMITTER_EMAIL": email,
    }
    return {variable: os.environ.get(variable) or default for variable, default in defaults.items()}
