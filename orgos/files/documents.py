"""Files as validated records: every file is looked at on each call, and parsed only when it has changed."""

import os
import re
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from orgos.files import text
from orgos.files.cache import Cache
from orgos.files.code_stamps import code_stamp
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import Invalid, Source

R = TypeVar("R")
_LEFTOVER = re.compile(
    r"(?i)^[.#]|^~\$|~$|\.(sw[a-p]|bak|orig|rej|tmp)$|___jb_|^(readme(\..*)?|4913|thumbs\.db|desktop\.ini)$"
)


class Document(NamedTuple, Generic[R]):
    """One file. `record` is None where it cannot be read, and `problems` then says why."""

    record: R | None
    problems: tuple[Problem, ...] = ()
    digest: str = ""
    mtime: float = 0
    stamp: int | None = None

    @property
    def error(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.severity == "error"), None)

    def need(self) -> R:
        if self.record is None:
            raise OrgosError.from_problem(self.error or self.problems[0])
        return self.record


def parse(content: str, path: str, read: Callable[[Source], R]) -> Document[R]:
    source, record = Source(content, path), None
    try:
        _refuse_garbled(content, path)
        record = read(source)
    except OrgosError as error:
        source.problems.append(error.problem._replace(path=path))
    except Invalid:
        pass
    return Document(record, tuple(source.problems), text.digest(content))


def listing(root: Path, folder: str, *, deep: bool, skip: str = "") -> Iterator[tuple[str, os.DirEntry[str]]]:
    """The entries of a folder with their paths, without READMEs, dot-files and editors' leftovers.

    Each is good only until the next: it is stat-ed through the open folder, which spares a walk from the root.
    """
    try:
        opened = os.open(root / folder, os.O_RDONLY | os.O_DIRECTORY)
    except (FileNotFoundError, NotADirectoryError):
        return
    try:
        with os.scandir(opened) as entries:
            for entry in entries:
                name = entry.name
                ordinary = name.endswith(".md") and name[0] not in ".#~Rr"  # spares most files the pattern
                if ordinary or not (_LEFTOVER.search(name) or name == skip):
                    if deep and entry.is_dir(follow_symlinks=False):
                        yield from listing(root, f"{folder}/{name}", deep=True)
                    else:
                        yield f"{folder}/{name}", entry
    finally:
        os.close(opened)


class Documents:
    """The one reader. `allowed` are the folders that a link may lead into."""

    def __init__(self, root: Path, cache: Cache, allowed: Callable[[], Sequence[Path]]) -> None:
        self.root, self._cache, self._allowed = root, cache, allowed

    def file(self, path: str, record: type[R], read: Callable[[Source], R] | None = None) -> Document[R]:
        """A YAML file as `record`, or any file through `read`. A missing file is a record of defaults."""
        shelf, known = self._shelf(path, record)
        try:
            status = os.stat(self.root / path)
        except OSError:
            twin = path.removesuffix(".yaml") + ".yml"
            if os.path.lexists(self.root / twin):
                return Document(None, (Problem(twin, None, "error", f"is not read. Rename it to {path}."),))
            if not os.path.lexists(self.root / path):
                return Document(record())
            return _refused(path, "is a link that leads nowhere. Mend or remove it.")
        found = self._load(
            path, status, known.get(path), read or (lambda source: source.yaml(record)), text.MIB
        )
        if path in known and not status.st_size and time.time() - status.st_ctime < 5:
            return known[path]  # an editor empties a file just before it writes it
        if found is not known.get(path):
            self._cache.put(shelf, (code_stamp(record.__module__), {path: found}))
        return found

    def folder(
        self,
        folder: str,
        record: type[R],
        read: Callable[[Source], R] | None = None,
        *,
        deep: bool = True,
        skip: str = "",
        limit: int = text.MIB,
    ) -> dict[str, Document[R]]:
        """Each Markdown file by path: its header as `record`, or through `read`. Other files carry a warning."""
        shelf, known = self._shelf(folder, record)
        read = read or (lambda source: source.header(record))
        found, changed = {}, False
        for path, entry in listing(self.root, folder, deep=deep, skip=skip):
            old = known.get(path)
            try:
                status = entry.stat()
                if old and old.stamp == _stamp(status) and not entry.is_symlink():
                    found[path] = old
                    continue
                new = self._entry(path, entry) or self._load(path, status, old, read, limit)
            except OSError as error:
                if not os.path.lexists(self.root / path):
                    continue
                new = _refused(path, f"cannot be read: {error.strerror}.")
            found[path] = new
            changed = changed or (new is not old and new != old)
        if changed or len(found) != len(known):
            self._cache.put(shelf, (code_stamp(record.__module__), found))
        return found

    def text(self, path: str, limit: int = 16 * text.MIB) -> str:
        """A file's text, refused if a link or `..` takes it out of the company and its vaults."""
        self.confine(path)
        content = text.read(self.root, path, limit)
        _refuse_garbled(content, path)
        return content

    def confine(self, path: str) -> None:
        real = Path(os.path.realpath(self.root / path))
        if not real.is_relative_to(self.root) and not any(map(real.is_relative_to, self._allowed())):
            raise OrgosError(
                "leads outside the company. Copy it in, or name its folder under 'vaults'.", path
            )

    def _shelf(self, where: str, record: type) -> tuple[str, dict[str, Document[Any]]]:
        name = f"files {record.__module__}.{record.__name__} {where}"
        stamp, known = self._cache.get(name) or (None, {})
        return name, known if stamp == code_stamp(record.__module__) else {}

    def _entry(self, path: str, entry: os.DirEntry[str]) -> Document[Any] | None:
        """Why this entry is not to be opened, if there is a reason."""
        if len(os.fsencode(entry.name)) > 240 or re.search("[\x00-\x1f\ud800-\udfff]", path):
            return _refused(
                ascii(path)[1:-1], "has a name that is too long, or is not plain UTF-8 text. Rename it."
            )
        if not path.endswith(".md") and not path.lower().endswith(text.MARKDOWN):
            advice = (
                "Move its files up a level."
                if entry.is_dir()
                else "If it is meant to be, end its name in .md."
            )
            return Document(None, (Problem(path, None, "warning", f"is not read. {advice}"),))
        if entry.is_symlink():
            try:
                self.confine(path)
            except OrgosError as error:
                return Document(None, (error.problem,))
        return None

    def _load(
        self,
        path: str,
        status: os.stat_result,
        old: Document[R] | None,
        read: Callable[[Source], R],
        limit: int,
    ) -> Document[R]:
        stamp = _stamp(status)
        if old and old.stamp == stamp:
            return old
        try:
            content = text.read(self.root, path, limit)
        except OrgosError as error:
            return Document(None, (error.problem,), mtime=status.st_mtime)
        new = old if old and old.digest == text.digest(content) else parse(content, path, read)
        # A second edit within the file system's tick would leave the same stamp, so a fresh one is not trusted.
        return new._replace(mtime=status.st_mtime, stamp=stamp if time.time() - status.st_ctime > 2 else None)


def _refuse_garbled(content: str, path: str) -> None:
    if "\0" in content[:4]:
        raise OrgosError("is not UTF-8 text. Save it again as UTF-8.", path, 1)
    if line := text.conflict_line(content):
        remedy = "Keep the lines that you want; to quote a conflict, put it between ``` lines."
        raise OrgosError(f"has git's conflict markers. {remedy}", path, line)


def _stamp(status: os.stat_result) -> int:
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def _refused(path: str, message: str) -> Document[Any]:
    return Document(None, (Problem(path, None, "error", message),))
