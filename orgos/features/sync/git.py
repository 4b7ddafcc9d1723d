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


class Blob(NamedTuple):
    mode: str
    id: str


class Change(NamedTuple):
    """None is a file that is not there."""

    old: Blob | None
    new: Blob | None


class Git:
    def __init__(self, root: Path, machine: str) -> None:
        self.root = root
        self._env: dict[str, str] = {}
        try:
            folder, self.prefix = self.run("rev-parse", "--absolute-git-dir", "--show-prefix").split("\n")[:2]
        except GitError as error:
            if "not a git repository" not in str(error):
                raise
            raise OrgosError(
                "the company is not in a git repository. Run: git init && git remote add origin URL"
            ) from None
        self.folder = Path(folder)
        self.config = dict(entry.partition("\n")[::2] for entry in self.fields("config", "--list", "-z"))
        if not self.config.keys() >= {"user.name", "user.email"}:
            ours = {"NAME": f"orgos on {machine}", "EMAIL": f"orgos@{machine}.invalid"}
            names = {f"GIT_{who}_{key}": ours[key] for who in ("AUTHOR", "COMMITTER") for key in ours}
            self._env = {name: os.environ.get(name) or value for name, value in names.items()}

    def raw(self, *words: str, given: bytes = b"", index: str = "", ok: Container[int] = (0,)) -> bytes:
        env = self._env | ({"GIT_INDEX_FILE": index} if index else {})
        return raw(self.root, *words, stdin=given, env=env, ok=ok)

    def run(self, *words: str, given: str = "", index: str = "", ok: Container[int] = (0,)) -> str:
        return os.fsdecode(self.raw(*words, given=os.fsencode(given), index=index, ok=ok)).removesuffix("\n")

    def fields(self, *words: str) -> list[str]:
        """The output of a command that was given -z."""
        return self.run(*words).split("\0")[:-1]

    def commit(self, name: str) -> str:
        """Its id, or "" if there is no such commit."""
        return self.run("rev-parse", "--quiet", "--verify", f"{name}^{{commit}}", ok=(0, 1))

    def local(self, path: str) -> str:
        """A path from the repository's top, as one from the company's root."""
        inside = path.startswith(self.prefix)
        return path.removeprefix(self.prefix) if inside else posixpath.relpath(f"/{path}", f"/{self.prefix}")

    def changes(self, old: str, new: str) -> dict[str, Change]:
        """By path alone: rename detection would take a new `x.md` for the archived one."""
        found = self.fields("diff-tree", "-r", "-z", "--no-renames", old, new)
        rows = ((line[1:].split(), path) for line, path in zip(found[::2], found[1::2], strict=True))
        return {self.local(path): Change(_blob(row[0], row[2]), _blob(row[1], row[3])) for row, path in rows}

    def files(self, commit: str, *folders: str) -> list[str]:
        return self.fields("ls-tree", "-r", "-z", "--name-only", commit, "--", *folders)

    def read(self, blob: Blob | None) -> bytes:
        return self.raw("cat-file", "blob", blob.id) if blob else b""

    def store(self, data: bytes, mode: str = "100644") -> Blob:
        return Blob(mode, self.raw("hash-object", "-w", "--stdin", given=data).decode().strip())

    def build(self, parents: list[str], files: Mapping[str, Blob | None], message: str) -> str:
        """A commit of the first parent's files with these changed. No branch, index or file is touched."""
        with TemporaryDirectory(dir=self.root / clone.OWN) as folder:
            index, gone = f"{folder}/index", Blob("0", "0" * len(parents[0]))
            self.run("read-tree", parents[0], index=index)
            entries = (
                f"{' '.join(blob or gone)}\t{posixpath.normpath(self.prefix + path)}\0"
                for path, blob in sorted(files.items(), key=lambda pair: pair[1] is not None)
            )
            self.run("update-index", "-z", "--index-info", given="".join(entries), index=index)
            tree = self.run("write-tree", index=index)
        return self.run("commit-tree", tree, *(f"-p{parent}" for parent in parents), given=message)


def _blob(mode: str, key: str) -> Blob | None:
    return Blob(mode, key) if int(mode) else None
