"""One commit for each change to a role's lessons, holding that change and nothing else.

Git's plumbing builds it on HEAD's copy of the file, so whatever the founder has staged or half written, in
that file or any other, stays out of it and stays as it was.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path

from orgos.files.errors import OrgosError
from orgos.files.git import UNFINISHED, git


class Repository:
    """The repository around one file. Every method raises OrgosError with git's own reason."""

    def __init__(self, file: Path) -> None:
        self._file = file.resolve()
        self._top = self._file.parent
        self._top = Path(self._git("rev-parse", "--show-toplevel").strip())
        self._path = self._file.relative_to(self._top).as_posix()

    def ignores(self) -> bool:
        return bool(self._git("ls-files", "--others", "--ignored", "--exclude-standard", "--", self._path))

    def committed(self) -> str | None:
        """The file as HEAD has it."""
        entry = self._entry("ls-tree", "HEAD") if self._head() else None
        return entry[1] if entry else None

    def commit(self, change: Callable[[str], str], message: str, author: str) -> str:
        """Commit `change` of HEAD's copy, or of the file itself if git does not know it yet."""
        own = Path(self._git("rev-parse", "--absolute-git-dir").strip())
        if any((own / mark).exists() for mark in UNFINISHED):
            raise OrgosError("a merge or a rebase is under way")
        head = self._head()
        base = (head and self._entry("ls-tree", head)) or ("100644", self._file.read_bytes().decode())
        staged = self._entry("ls-files", "--stage") or base
        names = {"NAME": author, "EMAIL": "orgos@localhost"}
        env = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in names.items()}
        with tempfile.TemporaryDirectory() as folder:
            env["GIT_INDEX_FILE"] = f"{folder}/index"
            self._git("read-tree", head or "--empty", env=env)
            self._stage(base, change, env)
            tree = self._git("write-tree", env=env).strip()
        made = self._git("commit-tree", tree, *(["-p", head] if head else []), given=message, env=env).strip()
        self._stage(staged, change, {})  # first: if the index is locked, HEAD must not move
        self._git("update-ref", "-m", "orgos: lesson", "HEAD", made, head)
        return made

    def _head(self) -> str:
        return self._git("rev-parse", "--revs-only", "HEAD").strip()

    def _entry(self, *listing: str) -> tuple[str, str] | None:
        """The file's mode and text, in a tree or the index."""
        fields = self._git(*listing, "--", self._path).partition("\t")[0].split()
        return (fields[0], self._git("cat-file", "blob", max(fields, key=len))) if fields else None

    def _stage(self, entry: tuple[str, str], change: Callable[[str], str], env: dict[str, str]) -> None:
        blob = self._git("hash-object", "-w", "--stdin", given=change(entry[1])).strip()
        self._git("update-index", "--add", "--cacheinfo", f"{entry[0]},{blob},{self._path}", env=env)

    def _git(self, *words: str, given: str = "", env: dict[str, str] | None = None) -> str:
        return git(self._top, "--literal-pathspecs", *words, stdin=given, env=env)
