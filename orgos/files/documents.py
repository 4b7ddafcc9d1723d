"""Files as validated records: every file is looked at on each call, and parsed only when it has changed."""

import os
import re
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from orgos.files import folders, text
from orgos.files.cache import Cache
from orgos.files.code_stamps import code_stamp
from orgos.files.errors import OrgosError, Problem
from orgos.files.records import InvalidError, Source

R = TypeVar("R")
_NAME_LIMIT = 240  # bytes, which leaves room for a number when a file is archived
_CLOCK_TICK = 2  # seconds: the coarsest step in which a file system tells the time
_SAVE_TIME = 5  # seconds for which an editor may leave a file empty


class Document(NamedTuple, Generic[R]):
    """One file. `record` is None where it cannot be read, and `problems` then says why."""

    record: R | None
    problems: tuple[Problem, ...] = ()
    digest: str = ""  # of its text
    mtime: float = 0
    stamp: int | None = None  # changes whenever the file does; None while that is not sure

    @property
    def error(self) -> Problem | None:
        return next((problem for problem in self.problems if problem.severity == "error"), None)

    def need(self) -> R:
        """The record, for a caller that cannot go on without it. Raises the file's error."""
        if self.record is None:
            raise OrgosError.from_problem(self.error or self.problems[0])
        return self.record


def parse(content: str, path: str, read: Callable[[Source], R]) -> Document[R]:
    """Never raises for a mistake in the text: the document carries it."""
    source = Source(content, path)
    record = None
    try:
        _refuse_garbled(content, path)
        record = read(source)
    except OrgosError as error:
        source.problems.append(error.problem._replace(path=path))
    except InvalidError:
        pass  # it has reported its reasons
    return Document(record=record, problems=tuple(source.problems), digest=text.digest(content))


class Documents:
    """The one reader. `allowed` gives the folders outside `root` that a link may lead into: the vaults."""

    def __init__(self, root: Path, cache: Cache, allowed: Callable[[], Sequence[Path]]) -> None:
        self.root = root
        self._cache = cache
        self._allowed = allowed
        self._listed: dict[str, dict[str, Document[Any]]] = {}  # by folder: what `folder_once` last gave
        self._written: set[str] = set()  # the paths that orgos has changed since then

    def file(self, path: str, record: type[R], read: Callable[[Source], R] | None = None) -> Document[R]:
        """A YAML file as `record`, or any file through `read`. A missing file is a record of defaults."""
        known = self._cached(path, record).get(path)
        try:
            status = (self.root / path).stat()
        except OSError:
            return self._missing(path, record)
        if known and not status.st_size and time.time() - status.st_ctime < _SAVE_TIME:
            return known  # an editor empties a file just before it writes it
        read = read or (lambda source: source.yaml(record))
        document = self._load(path, status, known, read, text.MIB)
        if document is not known:
            self._keep(path, record, {path: document})
        return document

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
        """Each Markdown file by path: its header as `record`, or through `read`. Other files carry a warning.

        `deep` takes in the folders below, `skip` names one entry to leave out, and `limit` is in bytes a file.
        """
        known = self._cached(folder, record)
        read = read or (lambda source: source.header(record))
        documents = {}
        changed = False
        for path, entry in folders.listing(self.root, folder, deep=deep, skip=skip, known=known):
            old = known.get(path)
            try:
                status = entry.stat()
                # Where a link leads is checked every time, since the vaults may have changed.
                if old and old.stamp == file_stamp(status) and not entry.is_symlink():
                    documents[path] = old
                    continue
                new = self._refusal(path, entry) or self._load(path, status, old, read, limit)
            except OSError as error:
                if not os.path.lexists(self.root / path):
                    continue  # it was deleted just now
                new = _refused(path, f"cannot be read: {error.strerror}.")
            documents[path] = new
            changed = changed or (new is not old and new != old)
        if changed or len(documents) != len(known):
            self._keep(folder, record, documents)
        return documents

    def folder_once(
        self, folder: str, record: type[R], read: Callable[[Source], R], *, skip: str
    ) -> dict[str, Document[R]]:
        """As `folder`, for a large flat one. After the first call it looks only at what `note_write` has named."""
        written = {path for path in self._written if path.rpartition("/")[0] == folder}
        self._written -= written
        listed = self._listed.get(folder)
        # A file that was added or removed calls for a new listing. One that was edited is only read again.
        if listed is None or not all(path in listed and (self.root / path).exists() for path in written):
            listed = self.folder(folder, record, read, deep=False, skip=skip)
        elif written:
            listed = dict(listed)  # whoever has the earlier listing keeps it as it was
            for path in written:
                listed[path] = self._load(path, (self.root / path).stat(), listed[path], read, text.MIB)
            self._keep(folder, record, listed)
        self._listed[folder] = listed
        return listed

    def note_write(self, *paths: str) -> None:
        """Name each file that orgos adds, changes or removes."""
        self._written.update(paths)

    def forget_listings(self) -> None:
        """Have the next `folder_once` look at every file again."""
        self._listed.clear()

    def text(self, path: str, limit: int = 16 * text.MIB) -> str:
        """A file's text, refused if a link or `..` takes it out of the company and its vaults."""
        self.confine(path)
        content = text.read(self.root, path, limit)
        _refuse_garbled(content, path)
        return content

    def confine(self, path: str) -> None:
        """Raise if `path` leads out of the company and its vaults."""
        real = os.path.realpath(self.root / path)
        if real.startswith(f"{self.root}/"):
            return  # as nearly always, and text is compared far more quickly than paths
        if not any(map(Path(real).is_relative_to, (self.root, *self._allowed()))):
            raise OrgosError(
                "leads outside the company. Copy it in, or name its folder under 'vaults'.", path
            )

    def _cached(self, where: str, record: type[R]) -> dict[str, Document[R]]:
        return self._cache.get(_shelf_name(where, record)) or {}

    def _keep(self, where: str, record: type[R], documents: dict[str, Document[R]]) -> None:
        self._cache.put(_shelf_name(where, record), documents)

    def _missing(self, path: str, record: type[R]) -> Document[R]:
        """The defaults, unless someone seems to have meant the file to be there."""
        misnamed = path.removesuffix(".yaml") + ".yml"
        if os.path.lexists(self.root / misnamed):
            return _refused(misnamed, f"is not read. Rename it to {path}.")
        if os.path.lexists(self.root / path):
            return _refused(path, "is a link that leads nowhere. Mend or remove it.")
        return Document(record())

    def _refusal(self, path: str, entry: os.DirEntry[str]) -> Document[Any] | None:
        """Why this entry is not to be opened, if there is a reason."""
        if len(os.fsencode(entry.name)) > _NAME_LIMIT or re.search("[\x00-\x1f\ud800-\udfff]", path):
            escaped = ascii(path)[1:-1]  # without its quotes
            return _refused(escaped, "has a name that is too long, or is not plain UTF-8 text. Rename it.")
        if not path.lower().endswith(text.MARKDOWN):
            advice = "If it is meant to be, end its name in .md."
            if entry.is_dir():
                advice = "Move its files up a level."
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
        """The file is read only if its stamp has changed since `old`, and parsed only if its text has."""
        stamp = file_stamp(status)
        if old and old.stamp == stamp:
            return old
        try:
            content = text.read(self.root, path, limit)
        except OrgosError as error:
            return Document(None, (error.problem,), mtime=status.st_mtime)
        new = old if old and old.digest == text.digest(content) else parse(content, path, read)
        # A second edit within the file system's tick would leave the same stamp, so a fresh one is not trusted.
        is_fresh = time.time() - status.st_ctime <= _CLOCK_TICK
        return new._replace(mtime=status.st_mtime, stamp=None if is_fresh else stamp)


def _shelf_name(where: str, record: type) -> str:
    """Several records may read one file, and each has a shelf of its own for each version of its code."""
    return f"files {record.__module__}.{record.__name__} {code_stamp(record.__module__)} {where}"


def _refuse_garbled(content: str, path: str) -> None:
    # UTF-16 without a byte-order mark is valid UTF-8, with a NUL beside each letter.
    if "\0" in content[:4]:
        raise OrgosError("is not UTF-8 text. Save it again as UTF-8.", path, 1)
    if line := text.conflict_line(content):
        remedy = "Keep the lines that you want; to quote a conflict, put it between ``` lines."
        raise OrgosError(f"has git's conflict markers. {remedy}", path, line)


def file_stamp(status: os.stat_result) -> int:
    """Changes whenever the file does. A program can set a file's mtime back, but not its ctime."""
    return hash((status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino))


def _refused(path: str, message: str) -> Document[Any]:
    return Document(None, (Problem(path, None, "error", message),))
