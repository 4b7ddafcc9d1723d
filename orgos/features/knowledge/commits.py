"""One commit for each change to a role's lessons, holding that change and nothing else.

Git's plumbing builds it on HEAD's copy of the file, so whatever the founder has staged or half written, in
that file or any other, stays out of it and stays as it was.
"""

import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from orgos.files import paths
from orgos.files.errors import OrgosError
from orgos.files.git import UNFINISHED, git

_PLAIN_FILE = "100644"  # git's mode
_EMAIL = "orgos@localhost"

Edit = Callable[[str], str]


class _Version(NamedTuple):
    """The file as a commit or the index has it."""

    mode: str
    text: str


class Repository:
    """The repository around one file. Every method raises OrgosError with git's own reason."""

    def __init__(self, file: Path) -> None:
        self._file = paths.resolve(file)
        self._top = Path(git(self._file.parent, "rev-parse", "--show-toplevel").strip())
        self._path = self._file.relative_to(self._top).as_posix()

    def ignores_file(self) -> bool:
        return bool(self._git("ls-files", "--others", "--ignored", "--exclude-standard", "--", self._path))

    def committed_text(self) -> str | None:
        """The file as HEAD has it."""
        version = self._version_in(self._head())
        return version.text if version else None

    def commit(self, edit: Edit, message: str, author: str) -> str:
        """Commit an edit of HEAD's copy, or of the file itself if git does not know it yet."""
        git_folder = Path(self._git("rev-parse", "--absolute-git-dir").strip())
        if any((git_folder / mark).exists() for mark in UNFINISHED):
            raise OrgosError("a merge or a rebase is under way")
        head = self._head()
        base = self._version_in(head) or _Version(mode=_PLAIN_FILE, text=self._file.read_bytes().decode())
        staged = self._listed_version("ls-files", "--stage") or base
        tree = self._tree_with(head, _Version(mode=base.mode, text=edit(base.text)))
        parent = ["-p", head] if head else []
        commit = self._git("commit-tree", tree, *parent, stdin=message, env=_signed_by(author)).strip()
        # The founder's index gets the edit too, or their next commit would take the lesson out again.
        # It comes first: if it is locked, HEAD must not move.
        self._stage(_Version(mode=staged.mode, text=edit(staged.text)))
        # Given the old HEAD, git refuses if someone has committed meanwhile.
        self._git("update-ref", "-m", "orgos: lesson", "HEAD", commit, head)
        return commit

    def _head(self) -> str:
        """Empty before the first commit."""
        return self._git("rev-parse", "--revs-only", "HEAD").strip()

    def _version_in(self, commit: str) -> _Version | None:
        return self._listed_version("ls-tree", commit) if commit else None

    def _listed_version(self, *listing: str) -> _Version | None:
        fields = self._git(*listing, "--", self._path).partition("\t")[0].split()
        if not fields:
            return None
        blob = max(fields, key=len)  # ls-tree and ls-files put the hash in different columns
        return _Version(mode=fields[0], text=self._git("cat-file", "blob", blob))

    def _tree_with(self, head: str, version: _Version) -> str:
        """HEAD's tree with this version of the file, built in an index of its own."""
        with tempfile.TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": f"{folder}/index"}
            self._git("read-tree", head or "--empty", env=env)
            self._stage(version, env)
            return self._git("write-tree", env=env).strip()

    def _stage(self, version: _Version, env: dict[str, str] | None = None) -> None:
        blob = self._git("hash-object", "-w", "--stdin", stdin=version.text).strip()
        self._git("update-index", "--add", "--cacheinfo", f"{version.mode},{blob},{self._path}", env=env)

    def _git(self, *words: str, stdin: str = "", env: dict[str, str] | None = None) -> str:
        # Without the flag, git would read * or [ in a file's name as a pattern.
        return git(self._top, "--literal-pathspecs", *words, stdin=stdin, env=env)


def _signed_by(author: str) -> dict[str, str]:
    return {
        "GIT_AUTHOR_NAME": author,
        "GIT_AUTHOR_EMAIL": _EMAIL,
        "GIT_COMMITTER_NAME": author,
        "GIT_COMMITTER_EMAIL": _EMAIL,
    }
